/* Writes numbers as people read them: three significant digits and a unit. */
#include "workloads/support/number.h"

#include <math.h>
#include <stdio.h>

static struct formatted digits_of(uint128 value, bool grouped)
{
    struct formatted reversed, result = {{0}};
    size_t length = 0;
    do {
        if (grouped && length % 4 == 3)
            reversed.text[length++] = ',';
        reversed.text[length++] = (char)('0' + (int)(value % 10));
        value /= 10;
    } while (value);
    for (size_t i = 0; i < length; i++)
        result.text[i] = reversed.text[length - 1 - i];
    return result;
}

struct formatted format_uint128(uint128 value)
{
    return digits_of(value, false);
}

struct formatted format_count(uint64_t count)
{
    return digits_of(count, true);
}

static struct formatted with_unit(double value, double step, const char *const *units, size_t count)
{
    struct formatted result;
    size_t unit = 0;
    for (; fabs(value) >= step - 0.5 && unit + 1 < count; unit++)
        value /= step;
    if (fabs(value) >= 999.5)
        snprintf(result.text, sizeof result.text, "%.0f%s", value, units[unit]);
    else
        snprintf(result.text, sizeof result.text, "%.3g%s", value, units[unit]);
    return result;
}

struct formatted format_brief(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    return with_unit(count, 1000, units, G_N_ELEMENTS(units));
}

struct formatted format_size(uint64_t bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return with_unit((double)bytes, 1024, units, G_N_ELEMENTS(units));
}

struct formatted format_seconds(double seconds)
{
    static const char *const units[] = {" ns", " µs", " ms", " s"};
    if (seconds <= 0)
        return (struct formatted){"0 s"};
    if (seconds < 120)
        return with_unit(seconds * 1e9, 1000, units, G_N_ELEMENTS(units));
    struct formatted result;
    long whole = lround(seconds);
    if (whole < 3600)
        snprintf(result.text, sizeof result.text, "%ldm %02lds", whole / 60, whole % 60);
    else
        snprintf(result.text, sizeof result.text, "%ldh %02ldm", whole / 3600, whole / 60 % 60);
    return result;
}
