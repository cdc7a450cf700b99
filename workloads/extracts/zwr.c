#include "workloads/extracts/zwr.h"

#include "workloads/extracts/global.h"

#include <stdint.h>
#include <string.h>

enum {
    MOST_CODES_IN_A_LIST = 256 /* that M's $CHAR() takes */
};

static void skip_blanks(const char **text)
{
    *text += strspn(*text, " \t");
}

static bool take(const char **text, const char *wanted)
{
    skip_blanks(text);
    bool found = g_ascii_strncasecmp(*text, wanted, strlen(wanted)) == 0;
    *text += found ? strlen(wanted) : 0;
    return found;
}

/* ---- Reading ---- */

static bool parse_quoted(const char **text, GString *bytes, struct failure *why)
{
    for (;;) {
        const char *quote = strchr(*text, '"');
        if (!quote)
            return failed(why, "the closing quote is missing");
        bool is_doubled = quote[1] == '"';
        g_string_append_len(bytes, *text, quote - *text + is_doubled);
        *text = quote + 1 + is_doubled;
        if (!is_doubled)
            return true;
    }
}

static bool parse_codes(const char **text, bool are_bytes, GString *bytes, struct failure *why)
{
    do {
        skip_blanks(text);
        if (!g_ascii_isdigit(**text))
            return failed(why, "expected a character's code");
        char *end = NULL;
        uint64_t code = g_ascii_strtoull(*text, &end, 10);
        *text = end;
        if (are_bytes && code > UINT8_MAX)
            return failed(why, "a code above 255 needs an extract whose label ends in UTF-8");
        if (code > 0x10ffff || !g_unichar_validate((gunichar)code))
            return failed(why, "a code is that of no character");
        if (are_bytes)
            g_string_append_c(bytes, (char)code);
        else
            g_string_append_unichar(bytes, (gunichar)code);
    } while (take(text, ","));
    return take(text, ")") || failed(why, "expected ) after the codes");
}

/* As MUPIP LOAD does, it keeps a bare number as it is written, canonical or not. */
static bool parse_number(const char **text, GString *bytes, struct failure *why)
{
    const char *digits = *text + (**text == '-');
    const char *end = digits + strspn(digits, "0123456789");
    bool has_point = *end == '.';
    if (has_point)
        end += 1 + strspn(end + 1, "0123456789");
    if (end == digits + has_point)
        return failed(why, "expected a number, text in straight double quotes, or $C()");
    g_string_append_len(bytes, *text, end - *text);
    *text = end;
    return true;
}

static bool parse_piece(const char **text, enum zwr_mode mode, GString *bytes, struct failure *why)
{
    if (take(text, "\""))
        return parse_quoted(text, bytes, why);
    if (take(text, "$C(") || take(text, "$CHAR("))
        return parse_codes(text, mode == ZWR_BYTES, bytes, why);
    if (take(text, "$ZCH(") || take(text, "$ZCHAR("))
        return parse_codes(text, true, bytes, why);
    return parse_number(text, bytes, why);
}

bool zwr_parse_string(const char **text, enum zwr_mode mode, GString *bytes, struct failure *why)
{
    g_string_truncate(bytes, 0);
    do {
        if (!parse_piece(text, mode, bytes, why))
            return false;
    } while (take(text, "_"));
    return true;
}

bool zwr_parse_reference(const char **text, enum zwr_mode mode, GString *key, struct failure *why)
{
    size_t length = take(text, "^") ? global_name_length(*text) : 0;
    if (length == 0)
        return failed(why, "expected a global, such as ^NAME(1,\"x\")");
    if (length > GLOBAL_NAME_MAX)
        return failed(why, "a global's name has at most %d characters", GLOBAL_NAME_MAX);
    global_begin(key, *text, length);
    *text += length;
    if (!take(text, "("))
        return true;

    g_autoptr(GString) subscript = g_string_new("");
    do {
        if (!zwr_parse_string(text, mode, subscript, why))
            return false;
        global_add_subscript(key, subscript);
    } while (take(text, ","));
    if (!take(text, ")"))
        return failed(why, "expected , or ) after a subscript");
    skip_blanks(text);
    return true;
}

bool zwr_parse_key(const char *text, enum zwr_mode mode, GString *key, struct failure *why)
{
    return zwr_parse_reference(&text, mode, key, why) &&
           (*text == '\0' || failed(why, "unexpected text after the global"));
}

/* ---- Writing ---- */

enum piece {
    NO_PIECE,
    QUOTED,
    CHARACTERS,
    BYTES,
};

struct character {
    enum piece piece; /* that it belongs in */
    gunichar code;
    size_t size;
};

static struct character first_character(enum zwr_mode mode, const char *at, size_t left)
{
    gunichar code = (unsigned char)*at;
    if (mode == ZWR_BYTES || code < 0x80) {
        bool shows = (code >= ' ' && code <= '~') || (code >= 0xa0 && code < 0xff);
        return (struct character){shows ? QUOTED : CHARACTERS, code, 1};
    }
    gunichar whole = g_utf8_get_char_validated(at, (gssize)left);
    bool is_noncharacter = (whole & 0xfffe) == 0xfffe || (whole >= 0xfdd0 && whole <= 0xfdef);
    if (!g_unichar_validate(whole) || is_noncharacter)
        return (struct character){BYTES, code, 1};
    bool shows = g_unichar_isprint(whole) && whole != 0x2028 && whole != 0x2029 &&
                 g_unichar_type(whole) != G_UNICODE_PRIVATE_USE;
    return (struct character){shows ? QUOTED : CHARACTERS, whole,
                              (size_t)(g_utf8_next_char(at) - at)};
}

void zwr_write_string(GString *out, enum zwr_mode mode, const void *bytes, size_t size)
{
    static const char *const openings[] = {"", "\"", "$C(", "$ZCH("};
    static const char *const closings[] = {"", "\"_", ")_", ")_"};
    enum piece open = NO_PIECE;
    size_t codes = 0;
    for (const char *at = bytes; at < (const char *)bytes + size;) {
        struct character next =
            first_character(mode, at, size - (size_t)(at - (const char *)bytes));
        if (next.piece != open || codes == MOST_CODES_IN_A_LIST) {
            g_string_append(g_string_append(out, closings[open]), openings[next.piece]);
            open = next.piece;
            codes = 0;
        }
        if (open != QUOTED)
            g_string_append_printf(out, "%s%u", codes++ > 0 ? "," : "", next.code);
        else if (*at == '"')
            g_string_append(out, "\"\"");
        else
            g_string_append_len(out, at, (gssize)next.size);
        at += next.size;
    }
    g_string_append(out, open == NO_PIECE ? "\"\"" : open == QUOTED ? "\"" : ")");
}

bool zwr_write_reference(GString *out, enum zwr_mode mode, const void *key, size_t size)
{
    struct global_rest rest = {key, (const unsigned char *)key + size};
    g_autoptr(GString) part = g_string_new("");
    if (!global_take_name(&rest, part))
        return false;
    size_t start = out->len;
    g_string_append(g_string_append_c(out, '^'), part->str);
    for (char before = '('; rest.at < rest.end; before = ',') {
        bool is_number = false;
        if (!global_take_subscript(&rest, part, &is_number)) {
            g_string_truncate(out, start);
            return false;
        }
        g_string_append_c(out, before);
        if (is_number)
            g_string_append(out, part->str);
        else
            zwr_write_string(out, mode, part->str, part->len);
        if (rest.at == rest.end)
            g_string_append_c(out, ')');
    }
    return true;
}
