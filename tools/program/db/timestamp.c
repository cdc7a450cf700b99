/* Converts between Unix time and ISO 8601. */
#include "tools/program/db/timestamp.h"

#include "workloads/support/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

struct formatted timestamp_format(int64_t unix_ns)
{
    struct formatted result = {"?"};
    time_t seconds = unix_ns / (int64_t)NS_PER_S;
    struct tm fields;
    if (unix_ns < 0 || !gmtime_r(&seconds, &fields))
        return result;
    size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &fields);
    snprintf(result.text + length, sizeof result.text - length, ".%09" PRId64 "Z",
             unix_ns % (int64_t)NS_PER_S);
    return result;
}

/* Returns what follows the date and time, or NULL if they are malformed. */
static const char *parse_fields(const char *text, struct tm *fields, int64_t *fraction_ns)
{
    const char *at = strptime(text, " %Y-%m-%d", fields);
    if (!at || *at == '\0' || !strchr("Tt ", *at))
        return NULL;
    at = strptime(at + 1, "%H:%M", fields);
    if (at && *at == ':')
        at = strptime(at + 1, "%S", fields);
    if (at && (*at == '.' || *at == ','))
        for (int64_t unit_ns = NS_PER_S / 10; isdigit((unsigned char)*++at); unit_ns /= 10)
            *fraction_ns += (*at - '0') * unit_ns;
    return at;
}

bool timestamp_parse(const char *text, int64_t *unix_ns, struct failure *why)
{
    struct tm fields = {.tm_isdst = -1};
    struct tm zone = {0};
    int64_t fraction_ns = 0;
    const char *rest = parse_fields(text, &fields, &fraction_ns);
    bool is_local = rest && rest[strspn(rest, " ")] == '\0';
    if (rest && !is_local)
        rest = strptime(rest, " %z", &zone);
    if (!rest || rest[strspn(rest, " ")] != '\0')
        return failed(why, "'%s' is not a time like 2031-05-17T09:30:00Z", text);

    int day = fields.tm_mday;
    time_t seconds = is_local ? mktime(&fields) : timegm(&fields) - zone.tm_gmtoff;
    if (fields.tm_mday != day)
        return failed(why, "'%s' is not in the calendar", text);
    if (seconds <= 0 || seconds >= INT64_MAX / (int64_t)NS_PER_S)
        return failed(why, "'%s' is not between the years 1970 and 2262", text);
    *unix_ns = seconds * (int64_t)NS_PER_S + fraction_ns;
    return true;
}
