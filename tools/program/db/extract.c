/* `db extract`: a whole database as text, in our format or in that of GT.M or LMDB. */
#include "engine/os/system.h"
#include "tools/program/db/db.h"
#include "workloads/extracts/mdb.h"
#include "workloads/extracts/mupip.h"
#include "workloads/extracts/native.h"
#include "workloads/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum format {
    FORMAT_NATIVE,
    FORMAT_ZWR,
    FORMAT_ZWR_UTF8,
    FORMAT_MDB,
};

static const char *const format_names[] = {"hailstone", "zwr", "zwr-utf8", "mdb", NULL};

static enum zwr_mode mode_of(const struct db_options *options)
{
    return options->format == FORMAT_ZWR_UTF8 ? ZWR_UTF8 : ZWR_BYTES;
}

static void add_header(GString *text, const struct db_options *options, uint64_t database_bytes)
{
    /* LMDB shares no bytes between keys, so it may need many times our room. Its map is sparse. */
    if (options->format == FORMAT_MDB)
        mdb_write_header(text, (64 * database_bytes / GIB + 1) * GIB);
    else if (options->format == FORMAT_NATIVE)
        native_write_header(text);
    else
        mupip_write_header(text, mode_of(options));
}

/* NULL, or why the format cannot hold this key. */
static const char *add_record(GString *text, const struct db_options *options, hail_bytes key,
                              hail_bytes value)
{
    if (options->format == FORMAT_MDB) {
        if (key.size > MDB_KEY_BYTES_MAX)
            return "is longer than the 511 bytes that LMDB takes";
        mdb_write_field(text, key.data, key.size);
        mdb_write_field(text, value.data, value.size);
        return NULL;
    }
    if (options->format == FORMAT_NATIVE) {
        native_write_field(text, key.data, key.size, options->numbers);
        native_write_field(g_string_append(text, " = "), value.data, value.size, options->numbers);
    } else if (zwr_write_reference(text, mode_of(options), key.data, key.size)) {
        zwr_write_string(g_string_append_c(text, '='), mode_of(options), value.data, value.size);
    } else {
        return "is not a global, and ZWR holds nothing else";
    }
    g_string_append_c(text, '\n');
    return NULL;
}

static bool write_out(GString *text, FILE *out)
{
    bool written = fwrite(text->str, 1, text->len, out) == text->len;
    g_string_truncate(text, 0);
    return written;
}

/* A failed write stays in the stream, for the caller to report. */
static int write_records(hail_db *db, FILE *out, const struct db_options *options)
{
    hail_statistics statistics;
    hail_cursor *cursor = NULL;
    if (hail_get_statistics(db, &statistics) != HAIL_OK || hail_cursor_open(db, &cursor) != HAIL_OK)
        return db_failure(db);
    g_autoptr(GString) text = g_string_new("");
    add_header(text, options, statistics.database_bytes);
    hail_bytes key;
    hail_bytes value;
    const char *obstacle = NULL;
    int status = HAIL_OK;
    while (!obstacle && write_out(text, out) &&
           (status = hail_cursor_next(cursor, &key, &value)) == HAIL_OK)
        obstacle = add_record(text, options, key, value);

    int code = status == HAIL_OK || status == HAIL_ENOTFOUND ? EXIT_OK : db_failure(db);
    if (obstacle) {
        native_write_field(text, key.data, MIN(key.size, 60), false);
        code = command_error(EXIT_FAILED, "the key %s%s %s", text->str, key.size > 60 ? "..." : "",
                             obstacle);
    } else if (status == HAIL_ENOTFOUND) {
        if (options->format == FORMAT_NATIVE)
            native_write_end(text);
        else if (options->format == FORMAT_MDB)
            mdb_write_end(text);
        write_out(text, out);
    }
    hail_cursor_close(cursor);
    return code;
}

/* Nobody may read the text who may not read the database. False with errno set. */
static bool copy_access(const char *database, int descriptor)
{
    struct stat status;
    if (stat(database, &status) != 0)
        return false;
    mode_t mask = umask(0);
    umask(mask);
    struct hail_access access = {geteuid(), status.st_gid, status.st_mode & 0666 & ~mask};
    return (errno = -hail_linux_system()->grant(NULL, descriptor, &access)) == 0;
}

/* Closes the descriptor. */
static int write_draft(hail_db *db, const struct db_options *options, const char *database,
                       int descriptor, const char *name)
{
    FILE *out = copy_access(database, descriptor) ? fdopen(descriptor, "w") : NULL;
    int code = out ? write_records(db, out, options) : EXIT_FAILED;
    int failure = out && !ferror(out) && fflush(out) == 0 && fsync(descriptor) == 0 ? 0 : errno;
    if ((out ? fclose(out) : close(descriptor)) != 0 && !failure)
        failure = errno;
    return failure ? command_error(EXIT_FAILED, "cannot write %s: %s", name, strerror(failure))
                   : code;
}

static int extract(hail_db *db, const struct invocation *invocation, void *context)
{
    (void)context;
    const struct db_options *options = invocation->options;
    const char *path = db_text_path(invocation);
    if (!path)
        return write_records(db, stdout, options);

    if (path_exists(path))
        return command_error(EXIT_FAILED, "cannot create %s: %s", path, strerror(EEXIST));

    /* Drafted under another name, so that a failure leaves nothing in the way of the next try. */
    g_autofree char *database = db_file(invocation->operands[0]);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return command_error(EXIT_FAILED, "cannot create %s: %s", path, strerror(errno));
    int code = write_draft(db, options, database, descriptor, path);
    int failure = code == EXIT_OK ? -hail_linux_system()->rename(NULL, draft, path) : 0;
    if (failure)
        code = command_error(EXIT_FAILED, "cannot create %s: %s", path, strerror(failure));
    if (code != EXIT_OK && unlink(draft) != 0)
        command_error(EXIT_FAILED, "cannot remove %s: %s", draft, strerror(errno));
    return code;
}

static int extract_main(const struct invocation *invocation)
{
    return db_run(invocation, DB_READ, extract, NULL);
}

static const struct setting extract_options[] = {
    {CHOICE_SETTING("format", struct db_options, format), .choices = format_names,
     .preset = "hailstone",
     .help = "Ours; ZWR for GT.M, in its default or its UTF-8 mode; or that of LMDB's mdb_load"},
    DB_NUMBERS_OPTION,
    DB_JOURNAL_FS_OPTION,
    DB_JOURNAL_KEEP_OPTION,
    {0},
};

const struct command db_extract_command = {
    .name = "extract",
    .summary = "Write every key and value as text",
    .operands = "DATABASE [NEW-FILE]",
    .description = "Writes to standard output unless a file is named. While others write, it is "
                   "no snapshot: extract from a backup if you need one.",
    .examples = "collatzbench db extract memo.hail --numbers\n"
                "collatzbench db extract site.hail site.zwr --format zwr",
    .min_operands = 1,
    .max_operands = 2,
    .options = extract_options,
    .options_bytes = sizeof(struct db_options),
    .main = extract_main,
};
