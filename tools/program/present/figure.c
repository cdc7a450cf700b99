/* Writes a figure's data and script, and has gnuplot draw it. */
#include "tools/program/present/figure.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/present/format.h"
#include "tools/program/present/gnuplot.h"
#include "tools/program/present/output.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* How every NAME.gp begins. */
#define FIGURE_SIGNATURE "# Made by collatzbench."
#define FOOT_PIXELS 26

struct figure {
    char *directory;
    char *name;
    char *script;
    int width, height, foot_height;
    json_t *variables; /* each a gnuplot expression, or an array of them */
    GString *data;
    bool block_is_empty;
};

static json_t *text_literal(const char *text)
{
    g_autofree char *literal = gnuplot_text(text);
    return json_string(literal);
}

static json_t *number_literal(double value)
{
    return isfinite(value) ? json_sprintf("%.15g", value) : json_string("NaN");
}

struct figure *figure_new(const char *directory, const char *name, const char *script)
{
    struct figure *figure = g_new0(struct figure, 1);
    figure->directory = g_strdup(directory);
    figure->name = g_strdup(name);
    figure->script = g_strdup_printf("plots/%s.gp", script);
    figure->variables = json_object();
    figure->data = g_string_new("");
    figure_size(figure, 960, 600);
    return figure;
}

void figure_size(struct figure *figure, int width, int height)
{
    figure->width = width;
    figure->height = height;
}

void figure_foot(struct figure *figure, const char *text)
{
    figure->foot_height = *text ? FOOT_PIXELS : 0;
    figure_text(figure, "foot", text);
}

void figure_text(struct figure *figure, const char *variable, const char *text)
{
    json_object_set_new(figure->variables, variable, text_literal(text));
}

void figure_number(struct figure *figure, const char *variable, double value)
{
    json_object_set_new(figure->variables, variable, number_literal(value));
}

void figure_append_text(struct figure *figure, const char *array, const char *text)
{
    json_array_append_new(json_child_array(figure->variables, array), text_literal(text));
}

void figure_append_number(struct figure *figure, const char *array, double value)
{
    json_array_append_new(json_child_array(figure->variables, array), number_literal(value));
}

void figure_row(struct figure *figure, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i]))
            g_string_append_printf(figure->data, "%.15g", values[i]);
        else
            g_string_append(figure->data, "NaN");
        g_string_append_c(figure->data, i + 1 < count ? '\t' : '\n');
    }
    figure->block_is_empty = false;
}

/* gnuplot would not count an empty block, and every later one would get the wrong name. */
static void finish_block(struct figure *figure)
{
    if (figure->block_is_empty)
        FIGURE_ROW(figure, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN);
}

void figure_block(struct figure *figure, const char *title)
{
    finish_block(figure);
    g_autofree char *plain = format_plain(title);
    g_string_append_printf(figure->data, "%s# %s\n", figure->data->len ? "\n\n" : "", plain);
    figure->block_is_empty = true;
}

static void append_variables(GString *script, json_t *variables)
{
    const char *name;
    const json_t *value;
    g_string_append_c(script, '\n');
    json_object_foreach (variables, name, value) {
        if (!json_is_array(value)) {
            g_string_append_printf(script, "%s = %s\n", name, json_string_value(value));
            continue;
        }
        g_string_append_printf(script, "array %s[%zu] = [", name, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            g_string_append_printf(script, "%s%s", i == 0 ? "" : (i % 4 ? ", " : ", \\\n    "),
                                   json_string_value(json_array_get(value, i)));
        g_string_append(script, "]\n");
    }
}

static bool append_part(GString *script, const char *name, struct failure *why)
{
    const struct resource *part = resource_find(name);
    if (part)
        g_string_append_printf(script, "\n%s", part->text);
    return part || failed(why, "this program was built without %s", name);
}

static bool save_script(const struct figure *figure, const char *path, struct failure *why)
{
    g_autoptr(GString) script = g_string_new("");
    g_string_printf(script,
                    FIGURE_SIGNATURE " To redraw it, in this directory: gnuplot %s.gp\n\n"
                                     "name = \"%s\"\ndata = name . \".dat\"\n"
                                     "width = %d\nheight = %d\nfoot_height = %d.0\n",
                    figure->name, figure->name, figure->width, figure->height + figure->foot_height,
                    figure->foot_height);
    if (!append_part(script, "plots/terminal.gp", why))
        return false;
    append_variables(script, figure->variables);
    return append_part(script, "plots/style.gp", why) && append_part(script, figure->script, why) &&
           file_replace(path, script->str, script->len, why);
}

/* The script is signed, and vouches for the other files: it is written first and removed last. */
static const char *const extensions[] = {"png", "svg", "dat", "gp"};

static bool remove_files(const char *directory, const char *name, struct failure *why)
{
    g_autofree char *script = g_strdup_printf("%s/%s.gp", directory, name);
    bool ours = output_is_signed(script, FIGURE_SIGNATURE);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.%s", directory, name, extensions[i]);
        if (!ours && path_exists(path))
            return output_refuse(path, why);
        if (ours && unlink(path) != 0 && errno != ENOENT)
            return failed_errno(why, "cannot remove %s", path);
    }
    return true;
}

static bool write_files(const struct figure *figure, struct failure *why)
{
    g_autofree char *script = g_strdup_printf("%s/%s.gp", figure->directory, figure->name);
    g_autofree char *data = g_strdup_printf("%s/%s.dat", figure->directory, figure->name);
    /* An old picture must not outlive its data. */
    return remove_files(figure->directory, figure->name, why) && save_script(figure, script, why) &&
           file_replace(data, figure->data->str, figure->data->len, why);
}

bool figure_draw(struct figure *figure, struct failure *why)
{
    finish_block(figure);
    bool drawn = write_files(figure, why) && gnuplot_is_installed(why) &&
                 gnuplot_draw(figure->directory, figure->name, why);
    /* The script and data wait for a gnuplot. With one, they only take space that may be short. */
    struct failure ignored;
    if (!drawn && gnuplot_is_able())
        (void)remove_files(figure->directory, figure->name, &ignored);
    figure_discard(figure);
    return drawn;
}

void figure_discard(struct figure *figure)
{
    g_string_free(figure->data, true);
    json_decref(figure->variables);
    g_free(figure->script);
    g_free(figure->name);
    g_free(figure->directory);
    g_free(figure);
}

static int alphabetically(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *figures_list(const char *directory, bool drawn_only)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *file; entries && (file = g_dir_read_name(entries));) {
        if (!g_str_has_suffix(file, ".gp"))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(".gp"));
        g_autofree char *script = g_build_filename(directory, file, NULL);
        g_autofree char *picture = g_strdup_printf("%s/%s.svg", directory, name);
        if (output_is_signed(script, FIGURE_SIGNATURE) &&
            (!drawn_only || g_file_test(picture, G_FILE_TEST_IS_REGULAR)))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    g_ptr_array_sort(names, alphabetically);
    return names;
}

bool figures_remove(const char *directory, const char *spared_prefix, struct failure *why)
{
    g_autoptr(GPtrArray) names = figures_list(directory, false);
    for (size_t i = 0; i < names->len; i++)
        if (!g_str_has_prefix(names->pdata[i], spared_prefix) &&
            !remove_files(directory, names->pdata[i], why))
            return false;
    return true;
}
