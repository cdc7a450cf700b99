#include "workloads/support/foreign.h"

#include <glib.h>
#include <stdio.h>

enum {
    BYTES_TO_LOOK_AT = 16384 /* YCSB's files open with long comments */
};

static const struct foreign_format formats[] = {
    {"\\A..GDS BINARY EXTRACT", "a binary extract of GT.M", "extract with -FORMAT=ZWR", "load",
     true},
    {"\\AGDSDYNUNX", "a database of GT.M", "extract it with mupip extract -FORMAT=ZWR", "load",
     true},
    {"\\A.{16}\\xde\\xc0\\xef\\xbe", "a database of LMDB", "dump it with mdb_dump", "load", true},
    {"\\ASQLite format 3", "a database of SQLite", "there is no reader for that", "load", true},
    {"\\Ahailstone (db|jnl)\\x00", "a file of hailstone's", "`collatzbench db` works on those",
     "db", true},
    {"\\A(\\x1f\\x8b|BZh[1-9]|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd|PK\\x03\\x04)", "compressed",
     "unpack it first", "load", true},
    {"\\A\\s*\\d[\\d,]*[ \\t]+\\d[\\d,]*[ \\t]+\\d[\\d,]*([ \\t]+\\d[\\d,]*)?[ \\t]*\\r?$",
     "input for the original 3n+1 program", "give it to `collatzbench threeen1` on standard input",
     "threeen1", false},
    {"^\\s*(workload\\s*=\\s*\\S*CoreWorkload|(record|operation)count\\s*=|readproportion\\s*=)",
     "a YCSB workload", "run it with `collatzbench --workload ycsb --ycsb FILE`", "--ycsb", false},
    {"^\\[.*^\\s*(rw|readwrite|ioengine|bs|iodepth)\\s*=", "a job for fio",
     "the nearest thing here is `collatzbench --workload io`", "", false},
    {"\\A[^\\n]*\\n[^\\n]*ZWR\\s*$|\\AVERSION=3\\s*$|\\AGT\\.M MUPIP EXTRACT",
     "an extract of a database",
     "give it to `collatzbench db load`, or to `--workload ycsb --data`", "load --data", false},
    {"\\A<\\?xml.*<Export", "an XML export of globals", "export them as ZWR or GO", "", false},
};

const struct foreign_format *foreign_format_of(const char *start, size_t bytes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GRegex) regex = g_regex_new(
            formats[i].pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_MULTILINE, 0, NULL);
        if (g_regex_match_full(regex, start, (gssize)MIN(bytes, BYTES_TO_LOOK_AT), 0, 0, NULL,
                               NULL))
            return &formats[i];
    }
    return NULL;
}

const struct foreign_format *foreign_format_of_file(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char start[BYTES_TO_LOOK_AT];
    size_t bytes = fread(start, 1, sizeof start, file);
    return fclose(file) == 0 ? foreign_format_of(start, bytes) : NULL;
}
