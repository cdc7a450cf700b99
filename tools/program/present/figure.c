/* Writes a figure's data and script, and has gnuplot draw it. */
#include "tools/program/present/figure.h"

#include "tools/program/build_info/resource.h"
#include "tools/program/present/format.h"
#include "tools/program/present/output.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/memory.h"
#include "workloads/support/subprocess.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How every NAME.gp begins. */
#define FIGURE_SIGNATURE "# Made by collatzbench."

struct figure {
    char *directory;
    char *name;
    char *script;
    json_t *variables; /* each a gnuplot literal, or an array of them */
    struct output data;
    bool in_block;
    bool block_has_rows;
};

/*
 * Within double quotes, gnuplot runs `commands`, expands @macros and interprets backslashes. An
 * octal escape is decoded after all that. With a leading zero it takes exactly four digits.
 */
static json_t *text_literal(const char *text)
{
    char *plain = format_plain(text);
    char *literal = text_copy("\"");
    for (const char *c = plain; *c; c++)
        if (strchr("\"'`\\@#", *c))
            text_append(&literal, "\\%04o", (unsigned)*c);
        else
            text_append(&literal, "%c", *c);
    text_append(&literal, "\"");
    json_t *result = json_string(literal);
    free(literal);
    free(plain);
    return result;
}

static json_t *number_literal(double value)
{
    return isfinite(value) ? json_sprintf("%.15g", value) : json_string("NaN");
}

struct figure *figure_new(const char *directory, const char *name, const char *script)
{
    struct figure *figure = memory_allocate(1, sizeof *figure);
    figure->directory = text_copy(directory);
    figure->name = text_copy(name);
    figure->script = text_format("plots/%s.gp", script);
    figure->variables = json_object();
    output_open(&figure->data);

    char *data = text_format("%s.dat", name);
    figure_text(figure, "name", name);
    figure_text(figure, "data", data);
    figure_size(figure, 960, 600);
    free(data);
    return figure;
}

void figure_size(struct figure *figure, int width, int height)
{
    figure_number(figure, "width", width);
    figure_number(figure, "height", height);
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
            fprintf(figure->data.stream, "%.15g", values[i]);
        else
            fputs("NaN", figure->data.stream);
        fputc(i + 1 < count ? '\t' : '\n', figure->data.stream);
    }
    figure->in_block = figure->block_has_rows = true;
}

/* gnuplot would not count an empty block, and every later one would get the wrong name. */
static void finish_block(struct figure *figure)
{
    if (figure->in_block && !figure->block_has_rows)
        FIGURE_ROW(figure, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN);
}

void figure_block(struct figure *figure, const char *title)
{
    finish_block(figure);
    char *plain = format_plain(title);
    fprintf(figure->data.stream, "%s# %s\n", figure->in_block ? "\n\n" : "", plain);
    free(plain);
    figure->in_block = true;
    figure->block_has_rows = false;
}

static void print_variables(FILE *out, json_t *variables)
{
    const char *name;
    const json_t *value;
    json_object_foreach (variables, name, value) {
        if (!json_is_array(value)) {
            fprintf(out, "%s = %s\n", name, json_string_value(value));
            continue;
        }
        fprintf(out, "array %s[%zu] = [", name, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            fprintf(out, "%s%s", i == 0 ? "" : (i % 4 ? ", " : ", \\\n    "),
                    json_string_value(json_array_get(value, i)));
        fputs("]\n", out);
    }
}

static bool save_script(const struct figure *figure, const char *path, struct failure *why)
{
    const char *const parts[] = {"plots/terminal.gp", "plots/style.gp", figure->script};
    struct output script;
    output_open(&script);
    fprintf(script.stream, FIGURE_SIGNATURE " To redraw it, in this directory: gnuplot %s.gp\n\n",
            figure->name);
    fputs("set encoding utf8\n", script.stream);
    print_variables(script.stream, figure->variables);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const struct resource *part = resource_find(parts[i]);
        if (!part) {
            output_discard(&script);
            return failed(why, "this program was built without %s", parts[i]);
        }
        fprintf(script.stream, "\n%s", part->text);
    }
    return output_save(&script, path, why);
}

static bool run_gnuplot(const struct figure *figure, struct failure *why)
{
    char *program = subprocess_find("gnuplot");
    if (!program)
        return failed(why, "gnuplot is not installed, so no plots were drawn; install it "
                           "(gnuplot-nox on Debian) and run `collatzbench plot` on the results");

    /* A file name can be a command to gnuplot, so it works in the directory and sees only ours. */
    char *script = text_format("%s.gp", figure->name);
    struct subprocess gnuplot = {.arguments = ARGUMENTS(program, "--default-settings", script),
                                 .directory = figure->directory,
                                 .environment = ARGUMENTS("LC_ALL=C.UTF-8")};
    bool drawn = subprocess_run(&gnuplot, why) || failed_while(why, "cannot draw %s", script);
    free(script);
    free(program);
    return drawn;
}

enum {
    SCRIPT,
    DATA,
    SVG,
    PNG,
    FILE_COUNT
};

static const char *const extensions[FILE_COUNT] = {"gp", "dat", "svg", "png"};

/* The script is written first and is signed, so it vouches for the other three files. */
static bool make_way(char *const paths[FILE_COUNT], struct failure *why)
{
    bool ours = output_is_signed(paths[SCRIPT], FIGURE_SIGNATURE);
    for (int i = 0; i < FILE_COUNT; i++) {
        if (!ours && path_exists(paths[i]))
            return output_refuse(paths[i], why);
        /* An old picture must not outlive its data, and gnuplot would follow a symlink. */
        if (i >= SVG && unlink(paths[i]) != 0 && errno != ENOENT)
            return failed_errno(why, "cannot replace %s", paths[i]);
    }
    return true;
}

bool figure_draw(struct figure *figure, struct failure *why)
{
    char *paths[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        paths[i] = text_format("%s/%s.%s", figure->directory, figure->name, extensions[i]);

    finish_block(figure);
    bool written = make_way(paths, why) && save_script(figure, paths[SCRIPT], why) &&
                   output_save(&figure->data, paths[DATA], why);
    bool drawn = written && run_gnuplot(figure, why);
    for (int i = SVG; written && !drawn && i <= PNG; i++)
        (void)unlink(paths[i]); /* half a picture */

    for (int i = 0; i < FILE_COUNT; i++)
        free(paths[i]);
    figure_discard(figure);
    return drawn;
}

void figure_discard(struct figure *figure)
{
    output_discard(&figure->data);
    json_decref(figure->variables);
    free(figure->script);
    free(figure->name);
    free(figure->directory);
    free(figure);
}

bool figures_list(const char *directory, struct text_list *names, struct failure *why)
{
    g_auto(GStrv) files = strv_new();
    bool listed = directory_list(directory, &files, why);
    for (size_t i = 0; files[i]; i++) {
        char *file = files[i];
        char *path = path_join(directory, file);
        if (text_ends_with(file, ".gp") && output_is_signed(path, FIGURE_SIGNATURE)) {
            *strrchr(file, '.') = '\0';
            text_list_add(names, file);
        }
        free(path);
    }
    return listed;
}

bool figures_remove(const char *directory, struct failure *why)
{
    struct text_list names = {0};
    bool removed = figures_list(directory, &names, why);
    for (size_t i = 0; i < names.count; i++)
        for (int file = FILE_COUNT - 1; removed && file >= SCRIPT; file--) { /* the voucher last */
            char *path = text_format("%s/%s.%s", directory, names.items[i], extensions[file]);
            if (unlink(path) != 0 && errno != ENOENT)
                removed = failed_errno(why, "cannot remove %s", path);
            free(path);
        }
    text_list_free(&names);
    return removed;
}
