/* `db load`: stores the records of an extract. */
#include "tools/program/db/db.h"
#include "workloads/extracts/extract.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct load {
    FILE *in;
    const char *name;
    off_t start;
    uint64_t block_bytes;
    uint64_t records;
};

/* Without a database, it only checks. */
static bool load_record(const struct load *load, hail_db *db, hail_bytes key, hail_bytes value,
                        struct failure *why)
{
    return db_record_fits(key, value, load->block_bytes, why) &&
           (!db || hail_put(db, key, value) == HAIL_OK || failed(why, "%s", hail_message(db)));
}

static int load_pass(struct load *load, hail_db *db)
{
    if (fseeko(load->in, load->start, SEEK_SET) != 0)
        return command_error(EXIT_FAILED, "cannot read %s: %s", load->name, strerror(errno));
    g_auto(extract_reader) reader = {.lines.in = load->in};
    struct failure why;
    bool loaded = true;
    for (load->records = 0; loaded && extract_next(&reader, &why); load->records++)
        loaded = load_record(load, db, db_bytes(reader.key), db_bytes(reader.value), &why);
    if (!loaded || reader.lines.has_failed)
        return command_error(EXIT_FAILED, "%s, line %" PRIu64 ": %s. %s was loaded.", load->name,
                             reader.lines.number, why.text, db ? "Only part" : "Nothing");
    /* Probably left by an export that failed: even an empty database's extract has two lines. */
    if (load->records == 0 && !reader.has_header)
        return command_error(EXIT_FAILED, "%s is empty. Nothing was loaded.", load->name);
    return EXIT_OK;
}

static int store_records(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)invocation;
    return load_pass(context, db);
}

/* A pipe can be read only once, so it is copied to a nameless file. NULL on failure. */
static FILE *copy_of_stream(FILE *in)
{
    FILE *copy = tmpfile();
    if (!copy)
        return NULL;
    char buffer[BUFSIZ];
    while (!feof(in) && !ferror(in) && !ferror(copy))
        fwrite(buffer, 1, fread(buffer, 1, sizeof buffer, in), copy);
    if (!ferror(in) && fflush(copy) == 0 && !ferror(copy))
        return copy;
    fclose(copy);
    return NULL;
}

/* Reads the text twice, so that a file with a mistake in it changes nothing. */
static int check_and_store(const struct invocation *invocation, struct load *load)
{
    int code = db_block_bytes(invocation, &load->block_bytes);
    if (code == EXIT_OK)
        code = load_pass(load, NULL);
    if (code == EXIT_OK)
        code = db_run(invocation, DB_CREATE, store_records, load);
    if (code == EXIT_OK)
        printf("Loaded %s record%s.\n", format_count(load->records).text,
               load->records == 1 ? "" : "s");
    return code;
}

static int load_main(const struct invocation *invocation)
{
    const char *path = db_text_path(invocation);
    FILE *source = path ? fopen(path, "re") : stdin;
    if (!source)
        return command_error(EXIT_FAILED, "cannot open %s: %s", path, strerror(errno));
    struct load load = {.in = source, .name = path ? path : "standard input"};
    load.start = ftello(source);
    if (load.start < 0) {
        load.in = copy_of_stream(source);
        load.start = 0;
    }
    int code = load.in ? check_and_store(invocation, &load)
                       : command_error(EXIT_FAILED, "cannot keep a temporary copy of %s: %s",
                                       load.name, strerror(errno));
    if (load.in && load.in != source)
        fclose(load.in);
    if (path)
        fclose(source);
    return code;
}

static const struct setting load_options[] = {
    DB_NUMBERS_OPTION, DB_JOURNAL_FS_OPTION, DB_JOURNAL_KEEP_OPTION, DB_BLOCK_SIZE_OPTION, {0}};

const struct command db_load_command = {
    .name = "load",
    .summary = "Store the records of an extract, creating the database if need be",
    .operands = "DATABASE [FILE]",
    .description = "Reads standard input unless a file is named. It takes what `db extract` "
                   "writes, GT.M's ZWR and GO extracts, and the text of mdb_dump, and tells them "
                   "apart by itself. The whole text is checked before anything is stored.",
    .examples = "collatzbench db load copy.hail shop.txt\n"
                "collatzbench db load site.hail site.zwr",
    .min_operands = 1,
    .max_operands = 2,
    .options = load_options,
    .options_bytes = sizeof(struct db_options),
    .main = load_main,
};
