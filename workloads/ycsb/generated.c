/*
 * YCSB's own records. A value is its fields, laid out as YCSB's binding for RocksDB does it: for
 * each the name's length, the name, the text's length and the text, with lengths in four bytes.
 *
 * A text is printable. Its first character is drawn at each write, and the rest is a slice of
 * random filler that follows from the key, the field and that character. So any reader can check
 * it.
 */
#include "workloads/ycsb/dataset.h"

#include <inttypes.h>
#include <string.h>

enum {
    LENGTH_BYTES = 4,
    FILLER_BYTES = 1 << 20,
    PRINTABLE_CHARACTERS = 95,
    HASH_DIGITS = 19,
};

/* Writes a number so that it ends at `end`, and returns where it begins. */
static char *write_backwards(uint64_t number, char *end)
{
    do
        *--end = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    return end;
}

static size_t digits_of(uint64_t number)
{
    size_t digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

static bool measure(const struct ycsb_settings *settings, const struct ycsb_spec *spec,
                    struct dataset_size *size, struct failure *why)
{
    (void)settings;
    uint64_t names_bytes = 0;
    for (uint64_t field = 0; field < spec->fields; field++)
        names_bytes += 2 * (size_t)LENGTH_BYTES + strlen(spec->field_prefix) + digits_of(field);
    uint64_t usual_field = spec->field_lengths == YCSB_CONSTANT
                               ? spec->longest_field
                               : (spec->shortest_field + spec->longest_field + 1) / 2;
    uint64_t key_bytes = strlen("user") + MAX(spec->key_digits, HASH_DIGITS);
    *size = (struct dataset_size){
        .records = spec->records,
        .bytes = spec->records * (key_bytes + names_bytes + spec->fields * usual_field),
        .largest_value_bytes = names_bytes + spec->fields * spec->longest_field,
        .shared_bytes = FILLER_BYTES + spec->longest_field,
    };
    return size->largest_value_bytes <= STORE_LARGE_VALUE_MAX ||
           failed(why,
                  "fieldcount and fieldlength make records of %" PRIu64
                  " bytes; the limit is 1 MiB",
                  size->largest_value_bytes);
}

static bool prepare(const struct trial *trial, const struct ycsb_spec *spec, void *shared,
                    struct dataset_size *size, struct failure *why)
{
    (void)spec;
    (void)why;
    struct random random = random_seeded(trial->seed, UINT64_MAX);
    for (size_t i = 0; i < size->shared_bytes; i++)
        ((char *)shared)[i] = (char)(' ' + random_below(&random, PRINTABLE_CHARACTERS));
    return true;
}

static struct store_bytes key_of(struct dataset *dataset, uint64_t record)
{
    char *end = dataset->key + sizeof dataset->key;
    char *start = write_backwards(dataset->spec->is_ordered ? record : ycsb_hash(record), end);
    while ((uint64_t)(end - start) < dataset->spec->key_digits)
        *--start = '0';
    static const char prefix[] = {'u', 's', 'e', 'r'};
    start = memcpy(start - sizeof prefix, prefix, sizeof prefix);
    return (struct store_bytes){start, (size_t)(end - start)};
}

static const char *slice_of(const struct dataset *dataset, uint64_t key_digest, uint64_t field,
                            unsigned char first)
{
    return (const char *)dataset->shared +
           random_mix(key_digest + (field << 8) + first) % FILLER_BYTES;
}

static unsigned char *put_length(unsigned char *at, size_t length)
{
    uint32_t big_endian = GUINT32_TO_BE((uint32_t)length);
    return mempcpy(at, &big_endian, LENGTH_BYTES);
}

static unsigned char *put_field(struct dataset *dataset, uint64_t key_digest, uint64_t field,
                                unsigned char *at)
{
    size_t prefix_bytes = strlen(dataset->spec->field_prefix), digits = digits_of(field);
    at = mempcpy(put_length(at, prefix_bytes + digits), dataset->spec->field_prefix, prefix_bytes);
    write_backwards(field, (char *)at + digits);
    size_t length = choose_field_length(dataset->spec, dataset->chooser);
    at = put_length(at + digits, length);
    if (length == 0)
        return at;
    *at = (unsigned char)(' ' + random_below(&dataset->chooser->random, PRINTABLE_CHARACTERS));
    return mempcpy(at + 1, slice_of(dataset, key_digest, field, *at), length - 1);
}

static struct store_bytes first_value(struct dataset *dataset, uint64_t record,
                                      struct store_bytes key)
{
    (void)record;
    uint64_t key_digest = ycsb_digest(key, 0);
    unsigned char *end = dataset->value;
    for (uint64_t field = 0; field < dataset->spec->fields; field++)
        end = put_field(dataset, key_digest, field, end);
    return (struct store_bytes){dataset->value, (size_t)(end - dataset->value)};
}

/* Takes a length, and that many bytes, off the front of `rest`. */
static bool take_part(struct store_bytes *rest, struct store_bytes *part)
{
    uint32_t length = 0;
    if (rest->size < LENGTH_BYTES)
        return false;
    memcpy(&length, rest->data, LENGTH_BYTES);
    *part = (struct store_bytes){(const char *)rest->data + LENGTH_BYTES, GUINT32_FROM_BE(length)};
    if (part->size > rest->size - LENGTH_BYTES)
        return false;
    *rest = (struct store_bytes){(const char *)part->data + part->size,
                                 rest->size - LENGTH_BYTES - part->size};
    return true;
}

static bool take_field(struct store_bytes *rest, struct store_bytes *text)
{
    struct store_bytes name;
    return take_part(rest, &name) && take_part(rest, text);
}

static struct store_bytes updated_value(struct dataset *dataset, struct store_bytes key,
                                        struct store_bytes old)
{
    if (dataset->spec->writes_all_fields)
        return first_value(dataset, YCSB_ANY_RECORD, key);
    uint64_t field = random_below(&dataset->chooser->random, dataset->spec->fields);
    struct store_bytes rest = old, text;
    for (uint64_t before = 0; before < field; before++)
        take_field(&rest, &text);
    unsigned char *end = mempcpy(dataset->value, old.data, old.size - rest.size);
    take_field(&rest, &text);
    end = mempcpy(put_field(dataset, ycsb_digest(key, 0), field, end), rest.data, rest.size);
    return (struct store_bytes){dataset->value, (size_t)(end - dataset->value)};
}

static bool check(struct dataset *dataset, uint64_t record, struct store_bytes key,
                  struct store_bytes value)
{
    (void)record;
    const struct ycsb_spec *spec = dataset->spec;
    uint64_t key_digest = ycsb_digest(key, 0);
    uint64_t wanted =
        spec->reads_all_fields ? 0 : random_below(&dataset->chooser->random, spec->fields);
    for (uint64_t field = 0; field < spec->fields; field++) {
        struct store_bytes text;
        if (!take_field(&value, &text) || text.size > spec->longest_field)
            return false;
        const unsigned char *bytes = text.data;
        if ((spec->reads_all_fields || field == wanted) && text.size > 0 &&
            memcmp(bytes + 1, slice_of(dataset, key_digest, field, *bytes), text.size - 1) != 0)
            return false;
    }
    return value.size == 0;
}

const struct dataset_kind generated_dataset = {
    .measure = measure,
    .prepare = prepare,
    .key = key_of,
    .first_value = first_value,
    .updated_value = updated_value,
    .check = check,
};
