#include "workloads/extracts/global.h"

#include <string.h>

enum {
    /* A number is 0.DIGITS times a power of ten. These are GT.M's limits. */
    MOST_DIGITS = 18,
    LEAST_EXPONENT = -42,
    GREATEST_EXPONENT = 47,

    TAG_ZERO = 0x7f,
    TAG_STRING = 0xf0,
    ESCAPE = 0x01,
};

struct number {
    bool is_negative;
    int exponent;
    size_t count;
    char digits[MOST_DIGITS + 2]; /* neither the first nor the last is 0 */
};

size_t global_name_length(const char *text)
{
    size_t length = g_ascii_isalpha(*text) || *text == '%';
    while (length > 0 && g_ascii_isalnum(text[length]))
        length++;
    return length;
}

void global_begin(GString *key, const char *name, size_t length)
{
    g_string_append_len(g_string_assign(key, "^"), name, (gssize)length);
    g_string_append_c(key, 0);
}

/* Canonical: no plus sign, no exponent, and no zero or point that could be left out. Not 0. */
static bool parse_canonical(const GString *text, struct number *number)
{
    const char *whole = text->str + (text->str[0] == '-');
    size_t whole_digits = strspn(whole, "0123456789");
    bool has_point = whole[whole_digits] == '.';
    const char *fraction = whole + whole_digits + has_point;
    const char *end = fraction + strspn(fraction, "0123456789");
    if (end != text->str + text->len || end == whole || *whole == '0' ||
        (has_point && (end == fraction || end[-1] == '0')) || whole_digits > GREATEST_EXPONENT)
        return false;

    size_t leading_zeros = whole_digits == 0 ? strspn(fraction, "0") : 0;
    if (leading_zeros > -LEAST_EXPONENT)
        return false;
    *number = (struct number){.is_negative = whole != text->str,
                              .exponent = (int)whole_digits - (int)leading_zeros};
    while (end[-1] == '0')
        end--;
    for (const char *at = whole_digits > 0 ? whole : fraction + leading_zeros; at < end; at++) {
        if (*at == '.')
            continue;
        if (number->count == MOST_DIGITS)
            return false;
        number->digits[number->count++] = *at;
    }
    return true;
}

/* Complementing every byte reverses the order, which is what negative numbers need. */
static void add_number(GString *key, const struct number *number)
{
    int flip = number->is_negative ? 0xff : 0;
    int distance = 1 + number->exponent - LEAST_EXPONENT;
    g_string_append_c(key, (char)(TAG_ZERO + (number->is_negative ? -distance : distance)));
    for (size_t i = 0; i < number->count; i += 2) {
        int units = i + 1 < number->count ? number->digits[i + 1] - '0' : 0;
        g_string_append_c(key, (char)((1 + 10 * (number->digits[i] - '0') + units) ^ flip));
    }
    g_string_append_c(key, (char)flip);
}

static bool is_zero(const GString *text)
{
    return text->len == 1 && text->str[0] == '0';
}

void global_add_subscript(GString *key, const GString *subscript)
{
    struct number number;
    if (is_zero(subscript)) {
        g_string_append_c(key, TAG_ZERO);
    } else if (parse_canonical(subscript, &number)) {
        add_number(key, &number);
    } else {
        g_string_append_c(key, (char)TAG_STRING);
        for (size_t i = 0; i < subscript->len; i++) {
            bool needs_escape = (unsigned char)subscript->str[i] <= ESCAPE;
            if (needs_escape)
                g_string_append_c(key, ESCAPE);
            g_string_append_c(key, (char)(subscript->str[i] + needs_escape));
        }
        g_string_append_c(key, 0);
    }
}

bool global_take_name(struct global_rest *rest, GString *name)
{
    const unsigned char *end = memchr(rest->at, 0, (size_t)(rest->end - rest->at));
    if (!end || *rest->at != '^')
        return false;
    g_string_assign(name, (const char *)rest->at + 1);
    rest->at = end + 1;
    return name->len > 0 && name->len <= GLOBAL_NAME_MAX &&
           global_name_length(name->str) == name->len;
}

static void decode_string(const unsigned char *at, const unsigned char *end, GString *text)
{
    for (; at < end && *at != 0; at++) {
        bool is_escaped = *at == ESCAPE && at + 1 < end;
        at += is_escaped;
        g_string_append_c(text, (char)(*at - is_escaped));
    }
}

static void decode_number(const unsigned char *at, const unsigned char *end, GString *text)
{
    int flip = *at < TAG_ZERO ? 0xff : 0;
    int exponent = ABS(*at - TAG_ZERO) - 1 + LEAST_EXPONENT;
    for (int zeros = exponent; zeros < 0; zeros++)
        g_string_append_c(text, '0');
    for (at++; at < end && *at != flip; at++) {
        int pair = (*at ^ flip) - 1;
        g_string_append_c(text, (char)('0' + pair / 10));
        g_string_append_c(text, (char)('0' + pair % 10));
    }
    if (text->len > 0 && text->str[text->len - 1] == '0')
        g_string_truncate(text, text->len - 1);
    while ((int)text->len < exponent)
        g_string_append_c(text, '0');
    if ((int)text->len > exponent)
        g_string_insert_c(text, MAX(exponent, 0), '.');
    if (flip)
        g_string_prepend_c(text, '-');
}

/* It decodes whatever is there, and believes that only if it encodes to the same bytes again. */
bool global_take_subscript(struct global_rest *rest, GString *subscript, bool *is_number)
{
    g_string_truncate(subscript, 0);
    *is_number = *rest->at != TAG_STRING;
    if (!*is_number)
        decode_string(rest->at + 1, rest->end, subscript);
    else if (*rest->at == TAG_ZERO)
        g_string_assign(subscript, "0");
    else
        decode_number(rest->at, rest->end, subscript);

    g_autoptr(GString) again = g_string_new("");
    global_add_subscript(again, subscript);
    if (again->len > (size_t)(rest->end - rest->at) ||
        memcmp(again->str, rest->at, again->len) != 0)
        return false;
    rest->at += again->len;
    return true;
}
