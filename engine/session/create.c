#include "engine/session/create.h"

#include "engine/format/edit.h"
#include "engine/format/header.h"
#include "engine/os/draft.h"

static int write_empty_database(struct os *os, struct file *file, struct node *root,
                                uint32_t block_bytes)
{
    struct block *packed = (void *)((uint8_t *)root + block_bytes);
    root->block.number = HAIL_ROOT_BLOCK;
    node_format(root, block_bytes, 0, (hail_bytes){0}, (hail_bytes){0});
    block_pack(packed, &root->block, block_bytes);
    block_seal(packed);
    TRY(file_write_at(os, file, packed, block_bytes, block_offset(block_bytes, HAIL_ROOT_BLOCK),
                      HAIL_FOR_HEADER));

    struct header header = {
        .block_bytes = block_bytes,
        .journal_mode = HAIL_JOURNAL_BEFORE,
        .checkpoint = {.mark.generation = 1, .block_count = HAIL_ROOT_BLOCK},
        .oldest_generation = 1,
    };
    return header_write(os, file, &header, false);
}

int create_database(struct os *os, const hail_options *options, const char *path)
{
    char resolved[PATH_MAX];
    if (options->journal_directory != NULL) /* or a mistake in it would leave a file behind */
        TRY(path_resolve(os, options->journal_directory, resolved));
    struct node *two_blocks = os_allocate_zeroed(os, 2 * (size_t)options->block_bytes);
    if (two_blocks == NULL)
        return HAIL_ENOMEM;
    struct file draft = {.kind = HAIL_FILE_DATABASE};
    int result = draft_begin(os, &draft, path, NULL);
    if (result == HAIL_OK)
        result = write_empty_database(os, &draft, two_blocks, options->block_bytes);
    os_free(os, two_blocks);
    return draft_finish(os, &draft, path, result);
}
