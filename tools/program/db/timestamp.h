/* Moments as `db journal` prints them and `db recover` takes them: ISO 8601. */
#ifndef TOOLS_DB_TIMESTAMP_H
#define TOOLS_DB_TIMESTAMP_H

#include "workloads/support/number.h"

/* 2031-05-17T09:30:00.000000000Z */
struct formatted timestamp_format(int64_t unix_ns);

/* A space may stand for the T; seconds and their fraction are optional. Without Z or an offset such
 * as +02:00, the time is local. */
bool timestamp_parse(const char *text, int64_t *unix_ns, struct failure *why);

#endif
