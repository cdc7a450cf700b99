/* `db extract` and `db load`: a whole database to text, and back. */
#include "engine/os/system.h"
#include "tools/program/db/db.h"
#include "tools/program/db/extract_format.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_records(hail_db *db, FILE *out, bool as_numbers)
{
    hail_cursor *cursor = NULL;
    if (hail_cursor_open(db, &cursor) != HAIL_OK)
        return db_failure(db);
    extract_write_start(out);
    hail_bytes key;
    hail_bytes value;
    int status = HAIL_OK;
    while (!ferror(out) && (status = hail_cursor_next(cursor, &key, &value)) == HAIL_OK) {
        db_print_bytes(out, key, as_numbers);
        fputs(" = ", out);
        db_print_bytes(out, value, as_numbers);
        putc('\n', out);
    }
    int code = status == HAIL_OK || status == HAIL_ENOTFOUND ? EXIT_OK : db_failure(db);
    if (status == HAIL_ENOTFOUND)
        extract_write_end(out);
    hail_cursor_close(cursor);
    return code;
}

/* The second operand, or NULL for the standard stream. */
static const char *text_path(const struct invocation *invocation)
{
    const char *path = invocation->operands[1];
    return path && strcmp(path, "-") != 0 ? path : NULL;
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
    int code = out ? write_records(db, out, options->numbers) : EXIT_FAILED;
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
    const char *path = text_path(invocation);
    if (!path)
        return write_records(db, stdout, options->numbers);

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

struct load {
    FILE *in;
    const char *name;
    off_t start;
    uint64_t block_bytes;
    uint64_t records;
};

static bool take_field(const struct extract_field *field, char spelling[SPELLING_ROOM],
                       hail_bytes *bytes, struct failure *why)
{
    *bytes = (hail_bytes){field->bytes, field->size};
    if (!field->is_number)
        return true;
    uint128 number = 0;
    if (!parse_uint128(field->bytes, &number, why))
        return false;
    *bytes = (hail_bytes){spelling, spell_number(number, spelling)};
    return true;
}

/* Without a database, it only checks. */
static bool load_record(const struct load *load, hail_db *db, const struct extract_field *key_field,
                        const struct extract_field *value_field, struct failure *why)
{
    char key_spelling[SPELLING_ROOM];
    char value_spelling[SPELLING_ROOM];
    hail_bytes key;
    hail_bytes value;
    if (!take_field(key_field, key_spelling, &key, why) ||
        !take_field(value_field, value_spelling, &value, why) ||
        !db_record_fits(key, value, load->block_bytes, why))
        return false;
    return !db || hail_put(db, key, value) == HAIL_OK || failed(why, "%s", hail_message(db));
}

static int load_pass(struct load *load, hail_db *db)
{
    if (fseeko(load->in, load->start, SEEK_SET) != 0)
        return command_error(EXIT_FAILED, "cannot read %s: %s", load->name, strerror(errno));
    struct extract_reader reader = {.in = load->in};
    struct extract_field key;
    struct extract_field value;
    struct failure why;
    enum extract_status status;
    load->records = 0;
    while ((status = extract_read(&reader, &key, &value)) == EXTRACT_RECORD &&
           load_record(load, db, &key, &value, &why))
        load->records++;
    extract_reader_free(&reader);
    /* Probably left by an export that failed: even an empty database's extract has two lines. */
    if (status == EXTRACT_DONE && load->records == 0 && !reader.has_version)
        return command_error(EXIT_FAILED, "%s is empty. Nothing was loaded.", load->name);
    if (status == EXTRACT_DONE)
        return EXIT_OK;
    return command_error(EXIT_FAILED, "%s, line %" PRIu64 ": %s. %s was loaded.", load->name,
                         reader.line_number, status == EXTRACT_ERROR ? reader.error : why.text,
                         db ? "Only part" : "Nothing");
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
    const char *path = text_path(invocation);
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

const struct command db_extract_command = {
    .name = "extract",
    .summary = "Write every key and value as text",
    .operands = "DATABASE [NEW-FILE]",
    .description = "Writes to standard output unless a file is named. While others write, it is "
                   "no snapshot: extract from a backup if you need one.",
    .examples = "collatzbench db extract memo.hail --numbers",
    .min_operands = 1,
    .max_operands = 2,
    .options = db_key_options,
    .options_bytes = sizeof(struct db_options),
    .main = extract_main,
};

const struct command db_load_command = {
    .name = "load",
    .summary = "Store the records of an extract, creating the database if need be",
    .operands = "DATABASE [FILE]",
    .description = "Reads standard input unless a file is named. Each line is \"key\" = \"value\"; "
                   "bare digits stand for a spelled number, with or without --numbers. The whole "
                   "text is checked before anything is stored.",
    .examples = "collatzbench db load copy.hail shop.txt",
    .min_operands = 1,
    .max_operands = 2,
    .options = db_creating_options,
    .options_bytes = sizeof(struct db_options),
    .main = load_main,
};
