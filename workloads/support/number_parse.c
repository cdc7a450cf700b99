/* Reads numbers as people type them. Counts and sizes are worked out in integers, so that every
 * 64-bit value is exact. */
#include "workloads/support/number.h"

#include "workloads/support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* digits x 10^exponent, followed by a unit. */
struct decimal {
    uint128 digits;
    long exponent;
    bool too_long;
    bool looks_grouped; /* as 1.000 does, where a point groups the thousands */
    char unit[8];
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A comma, space or apostrophe groups digits only before exactly three: "1,5" is not fifteen. */
static bool is_grouping(const char *c)
{
    if (*c == '_')
        return is_digit(c[1]);
    return *c && strchr(", '", *c) && strspn(c + 1, "0123456789") == 3;
}

static void add_digit(struct decimal *number, char digit)
{
    number->too_long |= number->digits > UINT64_MAX;
    if (!number->too_long)
        number->digits = number->digits * 10 + (unsigned)(digit - '0');
}

static bool scan_decimal(const char *typed, struct decimal *number)
{
    g_autofree char *text = text_trimmed(typed);
    char *c = text + (*text == '+');
    *number = (struct decimal){0};
    bool has_digits = is_digit(c[0]) || (c[0] == '.' && is_digit(c[1]));
    for (; is_digit(*c) || (number->digits && is_grouping(c)); c++)
        if (is_digit(*c))
            add_digit(number, *c);
    if (*c == '.')
        for (c++; is_digit(*c); c++, number->exponent--)
            add_digit(number, *c);
    number->looks_grouped = number->exponent == -3 && number->digits >= 1000 &&
                            number->digits < 1000000 && tolower((unsigned char)*c) != 'e';
    if (tolower((unsigned char)*c) == 'e' && is_digit(c[c[1] == '+' || c[1] == '-' ? 2 : 1])) {
        long exponent = strtol(c + 1, &c, 10);
        number->too_long |= exponent > 99 || exponent < -99;
        number->exponent += number->too_long ? 0 : exponent;
    }
    c += strspn(c, " ");
    bool fits = strlen(c) < sizeof number->unit;
    for (size_t i = 0; i < sizeof number->unit - 1 && c[i]; i++)
        number->unit[i] = (char)tolower((unsigned char)c[i]);
    return has_digits && fits;
}

/* Multiplies by `base` once for k, twice for M and so on, and steps over that letter. */
static uint64_t take_multiplier(const char **unit, uint64_t base)
{
    static const char letters[] = "kmgtp";
    const char *letter = **unit ? strchr(letters, **unit) : NULL;
    if (!letter)
        return 1;
    uint64_t multiplier = base;
    for (; letter > letters; letter--)
        multiplier *= base;
    ++*unit;
    return multiplier;
}

static bool scale(const char *text, struct decimal number, uint64_t multiplier, bool may_round,
                  uint64_t *result, struct failure *why)
{
    if (number.looks_grouped && !*number.unit && number.digits % 1000 == 0)
        return failed(why, "'%s' could be %s or %s; write it without the point", text,
                      format_uint128(number.digits / 1000).text,
                      format_uint128(number.digits).text);
    uint128 value = number.digits * multiplier;
    for (; number.exponent > 0 && value <= UINT64_MAX; number.exponent--)
        value *= 10;
    for (; number.exponent < 0 && !number.too_long; number.exponent++, value /= 10)
        if (value % 10 && !may_round)
            return failed(why, "'%s' is not a whole number", text);
    if (number.too_long || value > UINT64_MAX)
        return failed(why, "'%s' is too large", text);
    *result = (uint64_t)value;
    return true;
}

bool parse_count(const char *text, uint64_t *count, struct failure *why)
{
    struct decimal number;
    const char *unit = number.unit;
    bool valid = scan_decimal(text, &number);
    uint64_t multiplier = take_multiplier(&unit, 1000);
    if (!valid || *unit)
        return failed(why, "'%s' is not a count such as 4, 1000 or 40M", text);
    return scale(text, number, multiplier, false, count, why);
}

bool parse_size(const char *text, uint64_t *bytes, struct failure *why)
{
    struct decimal number;
    const char *unit = number.unit;
    bool valid = scan_decimal(text, &number);
    uint64_t multiplier = take_multiplier(&unit, 1024);
    unit += multiplier > 1 && *unit == 'i';
    if (!valid || (*unit && strcmp(unit, "b") != 0 && strcmp(unit, "bytes") != 0))
        return failed(why, "'%s' is not a size such as 4096, 4k or 1.5G", text);
    return scale(text, number, multiplier, multiplier > 1, bytes, why);
}

static double real_value(const struct decimal *number)
{
    double power = pow(10, fabs((double)number->exponent));
    return number->exponent < 0 ? (double)number->digits / power : (double)number->digits * power;
}

bool parse_seconds(const char *text, double *seconds, struct failure *why)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},      {"s", 1},  {"sec", 1},  {"seconds", 1},  {"ms", 1e-3}, {"us", 1e-6},
                 {"µs", 1e-6}, {"m", 60}, {"min", 60}, {"minutes", 60}, {"h", 3600}};
    const double longest_s = 1e9; /* still fits 64 bits as nanoseconds */

    struct decimal number;
    bool valid = scan_decimal(text, &number) && !number.too_long;
    for (size_t i = 0; valid && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(number.unit, units[i].name) == 0) {
            *seconds = real_value(&number) * units[i].seconds;
            return *seconds <= longest_s || failed(why, "'%s' is too long a time", text);
        }
    }
    return failed(why, "'%s' is not a time such as 90, 1.5s, 200ms or 5m", text);
}

bool parse_real(const char *text, double *value, struct failure *why)
{
    struct decimal number;
    if (!scan_decimal(text, &number) || number.too_long ||
        (*number.unit && strcmp(number.unit, "%") != 0))
        return failed(why, "'%s' is not a number such as 2 or 0.5", text);
    *value = real_value(&number);
    return true;
}

bool parse_switch(const char *text, bool *on, struct failure *why)
{
    static const char *const words[] = {"off", "on", "no", "yes", "false", "true", "0", "1"};
    g_autofree char *word = text_trimmed(text);
    size_t i = 0;
    while (i < G_N_ELEMENTS(words) && !text_same_name(word, words[i]))
        i++;
    if (i == G_N_ELEMENTS(words))
        return failed(why, "'%s' is neither on nor off", text);
    *on = i % 2;
    return true;
}

bool parse_range(const char *text, struct range *range, struct failure *why)
{
    static const char *const separators[] = {":", "..", "-", "–"};
    const char *split = NULL, *last = text;
    for (size_t i = 0; !split && i < G_N_ELEMENTS(separators); i++) {
        split = strstr(text, separators[i]);
        last = split ? split + strlen(separators[i]) : text;
    }
    g_autofree char *first =
        split ? g_strdup_printf("%.*s", (int)(split - text), text) : g_strdup("1");
    bool valid = parse_count(first, &range->first, why) && parse_count(last, &range->last, why);
    if (!valid)
        return failed_while(why, "'%s' is not a range such as 1:40M", text);
    if (!split && strstr(text, "1 ") && range->last >= 1100 && range->last < 2000)
        return failed(why, "'%s' could be 1:%u or 1:%u; write one of those", text,
                      (unsigned)range->last - 1000, (unsigned)range->last);
    if (range->first == 0 || range->last == 0)
        return failed(why, "'%s' includes 0; ranges begin at 1 or above", text);
    if (range->first > range->last)
        return failed(why, "'%s' is reversed; the smaller number comes first", text);
    return true;
}

bool parse_uint128(const char *text, uint128 *value, struct failure *why)
{
    if (!*text || text[strspn(text, "0123456789")])
        return failed(why, "'%s' is not a whole number", text);
    *value = 0;
    for (const char *c = text; *c; c++) {
        unsigned digit = (unsigned)(*c - '0');
        if (*value > (~(uint128)0 - digit) / 10)
            return failed(why, "'%s' does not fit in 128 bits", text);
        *value = *value * 10 + digit;
    }
    return true;
}
