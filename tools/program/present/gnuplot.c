/* Speaks to gnuplot. */
#include "tools/program/present/gnuplot.h"

#include "tools/program/present/format.h"
#include "workloads/support/file.h"
#include "workloads/support/subprocess.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Any font has the Latin letters and these signs of ours. For the rest, fontconfig knows. */
static bool has_glyph(gunichar character)
{
    if (character < 0x180 || g_utf8_strchr("–−…", -1, character))
        return true;
    static GHashTable *answers;
    if (!answers)
        answers = g_hash_table_new(NULL, NULL);
    void *key = GUINT_TO_POINTER(character);
    if (!g_hash_table_contains(answers, key)) {
        g_autofree char *pattern = g_strdup_printf(":charset=%x", character);
        struct subprocess query = {.arguments = ARGUMENTS("fc-list", "--quiet", pattern)};
        struct failure no_such_font;
        g_hash_table_insert(answers, key, GINT_TO_POINTER(subprocess_run(&query, &no_such_font)));
    }
    return g_hash_table_lookup(answers, key) != NULL;
}

/*
 * Within double quotes, gnuplot runs `commands`, expands @macros and interprets backslashes. An
 * octal escape is decoded after all that. gnuplot 5 would take a fourth digit as part of it and 6
 * would not, so the string is broken before a digit.
 */
static char *quoted(const char *plain, bool for_png)
{
    GString *literal = g_string_new("\"");
    for (const char *c = plain; *c; c = g_utf8_next_char(c)) {
        gunichar character = g_utf8_get_char(c);
        if (strchr("\"'`\\@#", *c))
            g_string_append_printf(literal, "\\%03o%s", character,
                                   g_ascii_isdigit(c[1]) ? "\" . \"" : "");
        else if (for_png && !has_glyph(character))
            g_string_append_printf(literal, "[U+%04X]", character);
        else
            g_string_append_unichar(literal, character);
    }
    return g_string_free(g_string_append_c(literal, '"'), false);
}

/*
 * For a character that no font has, gnuplot draws a box larger than the whole PNG. The SVG keeps
 * the character, since its reader's fonts draw it.
 */
char *gnuplot_text(const char *text)
{
    g_autofree char *plain = format_plain(text);
    g_autofree char *in_png = quoted(plain, true);
    g_autofree char *in_svg = quoted(plain, false);
    if (strcmp(in_png, in_svg) == 0)
        return g_steal_pointer(&in_svg);
    return g_strdup_printf("(drawing_png ? %s : %s)", in_png, in_svg);
}

size_t gnuplot_width(const char *text)
{
    g_autofree char *plain = format_plain(text);
    size_t width = format_width(plain);
    for (const char *c = plain; *c; c = g_utf8_next_char(c))
        width += has_glyph(g_utf8_get_char(c)) ? 0 : strlen("[U+0000]");
    return width;
}

bool gnuplot_is_installed(struct failure *why)
{
    g_autofree char *program = subprocess_find("gnuplot");
    return program ||
           failed(why, "gnuplot is not installed, so no plots were drawn; install it "
                       "(gnuplot-nox on Debian) and run `collatzbench plot` on the results");
}

bool gnuplot_is_able(void)
{
    struct subprocess trial = {
        .arguments = ARGUMENTS("gnuplot", "--default-settings", "-e",
                               "array a[1]; set terminal svg; set terminal pngcairo")};
    struct failure ignored;
    return subprocess_run(&trial, &ignored);
}

static const struct picture {
    const char *extension;
    const char *last_words; /* within the last few bytes of a whole file */
} pictures[] = {{"png", "IEND"}, {"svg", "</svg>"}};

/* gnuplot ignores a write that fails. Writing on from where it stopped tells the cause. */
static bool is_whole(const char *draft, const struct picture *picture)
{
    static const char more[64 * 1024];
    int file = open(draft, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0)
        return false;
    char tail[12];
    bool ends_well = lseek(file, -(off_t)sizeof tail, SEEK_END) >= 0 &&
                     read(file, tail, sizeof tail) == (ssize_t)sizeof tail &&
                     memmem(tail, sizeof tail, picture->last_words, strlen(picture->last_words));
    if (!ends_well && descriptor_write(file, more, sizeof more))
        errno = EIO;
    bool whole = ends_well && fdatasync(file) == 0;
    int cause = errno;
    close(file);
    errno = cause;
    return whole;
}

bool gnuplot_draw(const char *directory, const char *name, struct failure *why)
{
    /* A file name can be a command to gnuplot, so it works in the directory and sees only ours. */
    g_autofree char *script = g_strdup_printf("%s.gp", name);
    g_autofree char *draft_name = g_strdup_printf(".%s.%08x.new", name, g_random_int());
    g_autofree char *setting = g_strdup_printf("picture = '%s'", draft_name);
    struct subprocess gnuplot = {
        .arguments = ARGUMENTS("gnuplot", "--default-settings", "-e", setting, script),
        .directory = directory,
        .environment = ARGUMENTS("LC_ALL=C.UTF-8")};
    bool drawn = subprocess_run(&gnuplot, why) || failed_while(why, "cannot draw %s", script);
    for (const struct picture *picture = pictures; picture < pictures + G_N_ELEMENTS(pictures);
         picture++) {
        g_autofree char *draft =
            g_strdup_printf("%s/%s.%s", directory, draft_name, picture->extension);
        g_autofree char *path = g_strdup_printf("%s/%s.%s", directory, name, picture->extension);
        if (drawn && (!is_whole(draft, picture) || rename(draft, path) != 0))
            drawn = failed_errno(why, "cannot write %s", path);
        if (!drawn)
            (void)unlink(draft);
    }
    return drawn;
}
