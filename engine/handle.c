#include "engine/handle.h"

#include "engine/access/transaction.h"
#include "engine/pool/flush.h"
#include "engine/tree/hints.h"
#include "engine/tree/search.h"

#include <stdlib.h>

const char *hail_message(const hail_db *db)
{
    return db == NULL ? "" : db->error.message;
}

int handle_new(const hail_options *options, hail_db **db, hail_error *error)
{
    hail_db *fresh = aligned_alloc(CACHE_LINE_BYTES, sizeof *fresh);
    if (fresh == NULL)
        return FAIL_INTO(error, HAIL_ENOMEM, "out of memory");
    memset(fresh, 0, sizeof *fresh);
    fresh->options = options != NULL ? *options : hail_default_options();
    fresh->system = fresh->options.system != NULL ? fresh->options.system : hail_linux_system();
    fresh->slot = &fresh->private_slot;
    fresh->read_only = fresh->options.read_only;
    fresh->vectors = !fresh->options.portable && search_has_vectors();
    fresh->journal.kind = HAIL_FILE_JOURNAL;
    *db = fresh;
    return HAIL_OK;
}

int handle_allocate_buffers(hail_db *db, uint32_t block_bytes)
{
    size_t scratch_bytes =
        round_up((size_t)SCRATCH_COUNT * block_bytes + OVERREAD_BYTES, PAGE_BYTES);
    db->block_bytes = block_bytes;
    db->scratch = aligned_alloc(PAGE_BYTES, scratch_bytes);
    db->write_buffer = aligned_alloc(PAGE_BYTES, WRITE_BUFFER_BYTES);
    db->string_moves = malloc(block_bytes * sizeof *db->string_moves);
    db->hints = calloc(1, sizeof *db->hints);
    db->transaction = calloc(1, sizeof *db->transaction);
    if (db->scratch == NULL || db->write_buffer == NULL || db->string_moves == NULL ||
        db->hints == NULL || db->transaction == NULL)
        return FAIL(db, HAIL_ENOMEM, "out of memory");
    memset(db->scratch, 0, scratch_bytes);
    return HAIL_OK;
}

int handle_free(hail_db *db, int result, hail_error *error)
{
    result = file_close_after(db, &db->journal, result);
    result = file_close_after(db, &db->data, result);
    if (!db->is_helper) /* it only borrows the mapping */
        result = first_failure(result, region_detach(db));
    db->slot = &db->private_slot;
    result = file_close_after(db, &db->control, result);
    if (error != NULL)
        *error = result == HAIL_OK ? (hail_error){0} : db->error;
    if (result != HAIL_OK && result != db->error.code)
        error_describe(error, result, "%s", hail_strerror(result));

    if (db->transaction != NULL)
        transaction_free_buffers(db->transaction);
    free(db->transaction);
    free(db->hints);
    free(db->string_moves);
    free(db->write_buffer);
    free(db->scratch);
    free(db);
    return result;
}

int handle_random(hail_db *db, uint64_t *number)
{
    int result = SYSTEM(db, random, number, sizeof *number);
    *number |= UINT64_C(1) << 63; /* so that 0 can mean none */
    return result < 0 ? fail_system(&db->error, result, "get", "a random number") : HAIL_OK;
}
