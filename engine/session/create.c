#include "engine/session/create.h"

#include "engine/tree/edit.h"

#include <inttypes.h>
#include <stdlib.h>

/* The caller knows the file only by the name that it asked for. */
static void leave_out_of_message(hail_db *db, const char *suffix)
{
    char *at = strstr(db->error.message, suffix);
    if (at != NULL)
        memmove(at, at + strlen(suffix), strlen(at) - strlen(suffix) + 1);
}

int draft_begin(hail_db *db, struct file *draft, const char *path)
{
    uint64_t random = 0;
    char draft_path[PATH_MAX];
    TRY(handle_random(db, &random));
    TRY(path_format(db, draft_path, "%s.%08" PRIx32 ".new", path, (uint32_t)random));
    int result = db->control.is_open
                     ? file_create_like_database(db, draft, draft_path, 0)
                     : file_open(db, draft, draft_path, HAIL_OPEN_WRITE | HAIL_OPEN_NEW);
    if (result != HAIL_OK)
        leave_out_of_message(db, draft_path + strlen(path));
    return result;
}

int draft_finish(hail_db *db, struct file *draft, const char *path, int result)
{
    if (!draft->is_open)
        return result;
    result = file_close_after(db, draft, result);
    if (result == HAIL_OK) {
        int renamed = SYSTEM(db, rename, draft->path, path);
        if (renamed == 0)
            return file_sync_name(db, path, HAIL_FOR_HEADER);
        result = fail_system(&db->error, renamed, "create", path);
    }
    (void)SYSTEM(db, remove, draft->path); /* the first failure is the one to report */
    return result;
}

static int write_empty_database(hail_db *db, struct file *file, struct node *root)
{
    uint32_t block_bytes = db->options.block_bytes;
    struct block *packed = (void *)((uint8_t *)root + block_bytes);
    root->block.number = HAIL_ROOT_BLOCK;
    node_format(root, block_bytes, 0, (hail_bytes){0}, (hail_bytes){0});
    block_pack(packed, &root->block, block_bytes);
    block_seal(packed);
    TRY(file_write(db, file, packed, block_bytes, block_offset(block_bytes, HAIL_ROOT_BLOCK),
                   HAIL_FOR_HEADER));

    struct header header = {
        .version = HAIL_FORMAT_VERSION,
        .block_bytes = block_bytes,
        .journal_mode = HAIL_JOURNAL_BEFORE,
        .checkpoint = {.mark.generation = 1, .block_count = HAIL_ROOT_BLOCK},
        .oldest_generation = 1,
    };
    return header_write(db, file, &header);
}

int create_database(hail_db *db, const char *path)
{
    char resolved[PATH_MAX];
    if (db->options.journal_directory != NULL) /* or a mistake in it would leave a file behind */
        TRY(path_resolve(db, db->options.journal_directory, resolved));
    struct node *two_blocks = calloc(2, db->options.block_bytes);
    if (two_blocks == NULL)
        return FAIL(db, HAIL_ENOMEM, "out of memory");
    struct file draft = {.kind = HAIL_FILE_DATABASE};
    int result = draft_begin(db, &draft, path);
    if (result == HAIL_OK)
        result = write_empty_database(db, &draft, two_blocks);
    free(two_blocks);
    return draft_finish(db, &draft, path, result);
}
