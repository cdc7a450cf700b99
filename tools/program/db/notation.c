/* Keys and values as an operator types and reads them: as text, as numbers, or as globals. */
#include "tools/program/db/db.h"
#include "workloads/extracts/native.h"
#include "workloads/support/spelling.h"

#include <string.h>

bool db_parse_value(const char *text, const struct db_options *options, GString *value,
                    struct failure *why)
{
    if (!options->numbers) {
        g_string_assign(value, text);
        return true;
    }
    uint128 number = 0;
    if (text[strspn(text, "0123456789")] == '\0') {
        if (!parse_uint128(text, &number, why))
            return false;
    } else {
        uint64_t count = 0;
        if (!parse_count(text, &count, why))
            return false;
        number = count;
    }
    char spelling[SPELLING_ROOM];
    g_string_append_len(value, spelling, (gssize)spell_number(number, spelling));
    return true;
}

bool db_parse_key(const char *text, const struct db_options *options, GString *key,
                  struct failure *why)
{
    if (options->global && options->numbers)
        return failed(why, "it cannot be both --global and --numbers");
    return options->global ? zwr_parse_key(text, ZWR_BYTES, key, why)
                           : db_parse_value(text, options, key, why);
}

void db_print_value(hail_bytes value, const struct db_options *options)
{
    g_autoptr(GString) text = g_string_new("");
    if (options->global)
        zwr_write_string(text, ZWR_UTF8, value.data, value.size);
    else
        native_write_field(text, value.data, value.size, options->numbers);
    fputs(text->str, stdout);
}

void db_print_key(hail_bytes key, const struct db_options *options)
{
    g_autoptr(GString) text = g_string_new("");
    if (!options->global || !zwr_write_reference(text, ZWR_UTF8, key.data, key.size))
        native_write_field(text, key.data, key.size, options->numbers);
    fputs(text->str, stdout);
}

bool db_has_prefix(hail_bytes key, const GString *prefix)
{
    return key.size >= prefix->len &&
           (key.size == 0 || memcmp(key.data, prefix->str, prefix->len) == 0);
}
