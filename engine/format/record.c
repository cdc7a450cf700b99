#include "engine/format/record.h"

bool record_take(hail_bytes *input, struct record *record)
{
    uint32_t head = 0;
    uint32_t value_size = 0;
    if (!take_varint(input, &head) || (head & 7) < RECORD_PUT || (head & 7) > RECORD_STEP)
        return false;
    record->type = (enum record_type)(head & 7);
    return (record->type != RECORD_PUT || take_varint(input, &value_size)) &&
           take_bytes(input, head >> 3, &record->body) &&
           take_bytes(input, value_size, &record->value);
}
