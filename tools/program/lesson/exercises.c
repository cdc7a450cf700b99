/* `collatzbench exercises`: paper exercises in recovery, different for each student. */
#include "tools/program/cli/command.h"
#include "tools/program/lesson/film/film.h"
#include "workloads/support/random.h"

#include <inttypes.h>
#include <string.h>

enum {
    KEYS_AT_FIRST = 7,
    DIRECTIONS = 12,
    ATTEMPTS = 100,
};

struct exercise_options {
    uint64_t seed;
    uint64_t count;
    bool key;
};

/* ---- Making one ---- */

static char draw_key(struct random *random)
{
    return (char)('a' + random_below(random, 14));
}

/* Updates with syncs between them, and an epoch somewhere in the middle or at the end. */
static json_t *shoot_at_random(struct random *random, struct failure *why)
{
    struct direction setting[KEYS_AT_FIRST + 1] = {0}, script[DIRECTIONS + 1] = {0};
    bool is_there[128] = {0};
    int value = 10 + (int)random_below(random, 60);
    for (size_t i = 0; i < KEYS_AT_FIRST; i++) {
        setting[i] = (struct direction){0, PUT, draw_key(random), value++};
        is_there[(int)setting[i].key] = true;
    }
    size_t epoch = 3 + random_below(random, DIRECTIONS - 3);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        char key = draw_key(random);
        enum deed deed = i == epoch                                      ? EPOCH
                         : i % 4 == 3                                    ? SYNC
                         : is_there[(int)key] && random_below(random, 2) ? DELETE
                                                                         : PUT;
        script[i] = (struct direction){(int)(i % 2), deed, key, value++};
        if (deed == PUT || deed == DELETE)
            is_there[(int)key] = deed == PUT;
    }
    return film_shoot(setting, script, why);
}

static size_t count_steps(const json_t *cut, const char *kind)
{
    size_t count = 0, i;
    const json_t *step;
    json_array_foreach (json_object_get(cut, "steps"), i, step)
        count += strcmp(json_get_text(step, "kind"), kind) == 0;
    return count;
}

static const json_t *disk_after(const json_t *cut)
{
    return json_object_get(
        json_object_get(json_array_get(json_object_get(cut, "steps"), 0), "scene"), "disk");
}

/* One of the film's cuts that has something to undo and to redo; NULL if none has. */
static json_t *choose_cut(const json_t *film, struct random *random)
{
    json_t *chosen = NULL, *step, *cut;
    size_t seen = 0, i, j;
    json_array_foreach (json_object_get(film, "steps"), i, step) {
        /* Cuts in the middle of a write are few, and teach most. */
        size_t weight = strstr(json_get_text(step, "kind"), "write") ? 10 : 1;
        json_array_foreach (json_object_get(step, "cuts"), j, cut) {
            if (count_steps(cut, "undo") > 0 && count_steps(cut, "redo") >= 2 &&
                random_below(random, seen += weight) < weight)
                chosen = cut;
        }
    }
    return json_incref(chosen);
}

static json_t *make_exercise(struct random *random, struct failure *why)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        json_auto_t *film = shoot_at_random(random, why);
        json_t *cut = film ? choose_cut(film, random) : NULL;
        if (!film || cut)
            return cut;
    }
    failure_set(why, 0, "no run gave a cut that was worth setting");
    return NULL;
}

/* ---- Printing it ---- */

static void print_contents(const json_t *block)
{
    const json_t *children = json_object_get(block, "children"), *entry;
    size_t i;
    json_array_foreach (json_object_get(block, "entries"), i, entry) {
        const char *key = json_string_value(json_array_get(entry, 0));
        if (children)
            printf(" up to %s in block %d,", key,
                   (int)json_integer_value(json_array_get(children, i)));
        else
            printf(" %s=%s", key, json_string_value(json_array_get(entry, 1)));
    }
    if (children)
        printf(" the rest in block %d",
               (int)json_integer_value(json_array_get(children, json_array_size(children) - 1)));
    else if (json_array_size(json_object_get(block, "entries")) == 0)
        fputs(json_object_get(block, "torn") ? " (torn: its checksum is wrong)" : " (no keys)",
              stdout);
}

static void print_record(const json_t *record)
{
    const char *kind = json_get_text(record, "kind");
    printf("    %6" PRIu64 "  ", json_get_count(record, "position"));
    if (json_object_get(record, "image")) {
        printf("image of block %" PRIu64 ":", json_get_count(record, "block"));
        print_contents(json_object_get(record, "image"));
    } else {
        printf("%s%s%s%s%s", kind, *json_get_text(record, "key") ? " " : "",
               json_get_text(record, "key"), *json_get_text(record, "value") ? "=" : "",
               json_get_text(record, "value"));
    }
    putchar('\n');
}

static void print_question(const json_t *cut)
{
    const json_t *disk = disk_after(cut), *item;
    size_t i;
    printf("  The header names the epoch at position %" PRIu64 ". The database file holds:\n",
           json_get_count(disk, "epoch"));
    json_array_foreach (json_object_get(disk, "blocks"), i, item) {
        printf("    block %" PRIu64 ":", json_get_count(item, "number"));
        print_contents(item);
        putchar('\n');
    }
    puts("  The journal can be read this far, each record with the position at which it ends:");
    json_array_foreach (json_object_get(disk, "journal"), i, item)
        print_record(item);
    puts("  a) Which blocks does recovery put back from images?\n"
         "  b) How many updates does it redo?\n"
         "  c) Which keys does the database then hold, and with what values?");
}

static void print_answer(const json_t *cut)
{
    const json_t *step, *value;
    const char *key;
    size_t i;
    fputs("  a) blocks", stdout);
    json_array_foreach (json_object_get(cut, "steps"), i, step) {
        if (strcmp(json_get_text(step, "kind"), "undo") == 0)
            printf(" %d",
                   (int)json_integer_value(json_array_get(json_object_get(step, "blocks"), 0)));
    }
    printf("\n  b) %zu\n  c)", count_steps(cut, "redo"));
    json_object_foreach (json_object_get(cut, "survivors"), key, value)
        printf(" %s=%s", key, json_string_value(value));
    putchar('\n');
}

/* The same name gives the same sheet, in any case and with its accents typed either way. */
static uint64_t stream_of(const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    g_autofree char *normal = g_utf8_normalize(folded, -1, G_NORMALIZE_ALL);
    uint64_t stream = 0;
    for (const char *at = normal; *at; at++)
        stream = random_mix(stream + (unsigned char)*at);
    return stream;
}

static int exercises_main(const struct invocation *invocation)
{
    const struct exercise_options *options = invocation->options;
    for (GStrv student = invocation->operands; *student; student++) {
        g_autofree char *valid = g_utf8_make_valid(*student, -1);
        g_autofree char *name = text_trimmed(valid);
        struct random random = random_seeded(options->seed, stream_of(name));
        printf("%s%s for %s\n",
               student == invocation->operands ? ""
               : options->key                  ? "\n"
                                               : "\f\n",
               options->key ? "The key" : "Recovery: a sheet", name);
        if (!options->key)
            puts("\nIn each exercise the power has failed, and this is all that the disk has. "
                 "Block 1 is the root.");
        for (uint64_t number = 1; number <= options->count; number++) {
            struct failure why;
            json_auto_t *cut = make_exercise(&random, &why);
            if (!cut)
                return command_error(EXIT_FAILED, "%s", why.text);
            printf("\nExercise %" PRIu64 "\n", number);
            (options->key ? print_answer : print_question)(cut);
        }
    }
    return EXIT_OK;
}

static const struct setting exercise_settings[] = {
    {COUNT_SETTING("seed", struct exercise_options, seed), .preset = "1",
     .help = "The class's secret: whoever knows it can print the key"},
    {COUNT_SETTING("count", struct exercise_options, count), .preset = "2", .min = 1, .max = 20,
     .help = "Exercises on each sheet"},
    {FLAG_SETTING("key", struct exercise_options, key),
     .help = "Print the answers, in place of the questions"},
    {0},
};

const struct command exercises_command = {
    .name = "exercises",
    .summary = "Print paper exercises in recovery, different for each student",
    .operands = "STUDENT...",
    .description = "Each exercise is a disk after a power cut, from a real run of the engine. The "
                   "key is what the engine then recovered. A form feed parts the sheets.",
    .examples = "collatzbench exercises --seed 5813 1001 1002 1003\n"
                "collatzbench exercises --seed 5813 1001 1002 1003 --key",
    .min_operands = 1,
    .options = exercise_settings,
    .options_bytes = sizeof(struct exercise_options),
    .main = exercises_main,
};
