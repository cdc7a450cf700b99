/* Reads and reports the parameters of a modelled disk. */
#include "tools/program/disk/model.h"

#include "workloads/support/json.h"
#include "workloads/support/number.h"
#include "workloads/support/text.h"

#include <string.h>

/* A desktop or nearline SATA disk. */
static const struct disk_model magnetic = {
    .rpm = 7200,
    .track_seek_s = 0.001,
    .full_seek_s = 0.015,
    .bytes_per_s = 150 * MIB,
    .cache_bytes = 16 * MIB,
    .queue = 32,
};

static bool within(bool is_within, const char *limits, struct failure *why)
{
    return is_within || failed(why, "it must be %s", limits);
}

static bool parse_seek(const char *text, double *seconds, struct failure *why)
{
    return parse_seconds(text, seconds, why) && within(*seconds <= 0.1, "from 0 to 100ms", why);
}

static bool refuse_parameter(struct failure *why)
{
    return failed(why, "the disk's parameters are rpm, track-seek, full-seek, rate, cache, queue "
                       "and span, as in magnetic+rpm=15000+cache=0");
}

static bool parse_parameter(const char *name, char *value, struct disk_model *model,
                            struct failure *why)
{
    if (text_same_name(name, "rpm"))
        return parse_count(value, &model->rpm, why) &&
               within(model->rpm >= 1000 && model->rpm <= 100000, "from 1000 to 100000", why);
    if (text_same_name(name, "track-seek"))
        return parse_seek(value, &model->track_seek_s, why);
    if (text_same_name(name, "full-seek"))
        return parse_seek(value, &model->full_seek_s, why);
    if (text_same_name(name, "rate")) {
        if (g_str_has_suffix(value, "/s"))
            value[strlen(value) - 2] = '\0';
        return parse_size(value, &model->bytes_per_s, why) &&
               within(model->bytes_per_s >= MIB && model->bytes_per_s <= GIB, "from 1M to 1G", why);
    }
    if (text_same_name(name, "cache"))
        return parse_size(value, &model->cache_bytes, why) &&
               within(model->cache_bytes <= GIB, "from 0 to 1G", why);
    if (text_same_name(name, "queue"))
        return parse_count(value, &model->queue, why) &&
               within(model->queue >= 1 && model->queue <= 256, "from 1 to 256", why);
    if (text_same_name(name, "span"))
        return parse_size(value, &model->span_bytes, why) &&
               within(model->span_bytes >= 16 * MIB, "16M or more", why);
    return refuse_parameter(why);
}

static bool parse_part(const char *part, struct disk_model *model, struct failure *why)
{
    g_auto(GStrv) sides = text_split(part, '=');
    bool valid = g_strv_length(sides) == 2 ? parse_parameter(sides[0], sides[1], model, why)
                                           : refuse_parameter(why);
    return valid || failed_while(why, "'%s'", part);
}

bool disk_model_parse(const char *text, struct disk_model *model, struct failure *why)
{
    g_auto(GStrv) parts = text_split(text, '+');
    const char *name = parts[0] ? parts[0] : "";
    *model = (struct disk_model){0};
    if ((text_same_name(name, "none") || text_same_name(name, "off")) && !parts[1])
        return true;
    if (!text_same_name(name, "magnetic") && !text_same_name(name, "hdd"))
        return failed(why,
                      "'%s' is no disk: give none, magnetic, or magnetic and its parameters, as in "
                      "magnetic+rpm=15000+cache=0",
                      text);
    *model = magnetic;
    for (char **part = parts + 1; *part; part++)
        if (!parse_part(*part, model, why))
            return false;
    return model->track_seek_s <= model->full_seek_s ||
           failed(why, "the disk's track-seek (%s) cannot be longer than its full-seek (%s)",
                  format_seconds(model->track_seek_s).text,
                  format_seconds(model->full_seek_s).text);
}

/* A seek grows with the square root of its distance (platter.c), and the mean square root of the
 * distance between two random points of a line of length 1 is 8/15. */
double disk_model_mean_seek_s(const struct disk_model *model)
{
    return model->track_seek_s + (model->full_seek_s - model->track_seek_s) * 8 / 15;
}

json_t *disk_model_to_json(const struct disk_model *model)
{
    json_t *object = json_object();
    json_set_text(object, "model", "magnetic");
    json_set_count(object, "rpm", model->rpm);
    json_set_real(object, "track_seek_s", model->track_seek_s);
    json_set_real(object, "full_seek_s", model->full_seek_s);
    json_set_count(object, "bytes_per_s", model->bytes_per_s);
    json_set_count(object, "cache_bytes", model->cache_bytes);
    json_set_count(object, "queue", model->queue);
    json_set_count(object, "span_bytes", model->span_bytes);
    return object;
}
