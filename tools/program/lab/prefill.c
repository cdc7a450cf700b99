/* Fills the filesystem almost to the brim, then deletes files at random until the wanted share
 * remains. The free space is then scattered in pieces of every size, as after long use. */
#include "tools/program/lab/prefill.h"

#include "tools/program/cli/interrupt.h"
#include "tools/program/machine/filesystem.h"
#include "tools/program/machine/page_cache.h"
#include "workloads/support/file.h"
#include "workloads/support/number.h"
#include "workloads/support/random.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define BRIM_SHARE 0.92
#define SMALLEST_FILE_BYTES (16 * KIB)
#define LARGEST_FILE_BYTES (4 * MIB)
#define FILE_UNIT_BYTES (4 * KIB)

struct filler {
    const char *directory;
    bool preallocates;
    struct random random;
    void *noise;        /* LARGEST_FILE_BYTES that do not compress */
    GArray *file_bytes; /* of uint64_t */
    uint64_t total_bytes;
};

static char *file_path(const struct filler *filler, size_t index)
{
    return g_strdup_printf("%s/%zu", filler->directory, index);
}

/* Evenly spread on a log scale. */
static uint64_t next_size(struct filler *filler)
{
    double spread = (double)LARGEST_FILE_BYTES / SMALLEST_FILE_BYTES;
    uint64_t bytes = (uint64_t)(SMALLEST_FILE_BYTES * pow(spread, random_unit(&filler->random)));
    return bytes - bytes % FILE_UNIT_BYTES;
}

/* Only where the blocks lie matters, so allocating them is enough. Returns an errno. */
static int add_file(struct filler *filler)
{
    uint64_t bytes = next_size(filler);
    g_autofree char *path = file_path(filler, filler->file_bytes->len);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool done = file >= 0 && (filler->preallocates ? fallocate(file, 0, 0, (off_t)bytes) == 0
                                                   : descriptor_write(file, filler->noise, bytes));
    int error = done ? 0 : errno;
    if (file >= 0)
        close(file);
    if (done) {
        g_array_append_val(filler->file_bytes, bytes);
        filler->total_bytes += bytes;
    } else {
        unlink(path);
    }
    return error;
}

static bool fill(struct filler *filler, double goal_bytes, struct failure *why)
{
    while ((double)filler->total_bytes < goal_bytes) {
        if (interrupt_count() > 0)
            return failed(why, "interrupted");
        errno = add_file(filler);
        if (errno == ENOSPC)
            break;
        if (errno != 0)
            return failed_errno(why, "cannot fill %s", filler->directory);
    }
    return true;
}

static bool thin_out(struct filler *filler, double goal_bytes, struct failure *why)
{
    size_t *order = g_new(size_t, filler->file_bytes->len + 1);
    random_permutation(&filler->random, order, filler->file_bytes->len);
    bool done = true;
    for (size_t i = 0;
         done && i < filler->file_bytes->len && (double)filler->total_bytes > goal_bytes; i++) {
        g_autofree char *path = file_path(filler, order[i]);
        done = unlink(path) == 0 || failed_errno(why, "cannot remove %s", path);
        filler->total_bytes -= g_array_index(filler->file_bytes, uint64_t, order[i]);
    }
    g_free(order);
    return done;
}

/* A filesystem chooses the blocks of new data, and frees those of deleted data, when it syncs. */
static bool settle(const char *directory, struct failure *why)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool done = (descriptor >= 0 && syncfs(descriptor) == 0) ||
                failed_errno(why, "cannot sync %s", directory);
    if (descriptor >= 0)
        close(descriptor);
    return done;
}

bool prefill(const char *mount_point, double percent, struct failure *why)
{
    struct filesystem filesystem;
    if (!filesystem_describe(mount_point, &filesystem, why))
        return false;
    g_autofree char *directory = g_build_filename(mount_point, "prefill", NULL);
    g_autofree void *noise = g_malloc(LARGEST_FILE_BYTES);
    g_autoptr(GArray) file_bytes = g_array_new(false, false, sizeof(uint64_t));
    struct filler filler = {.directory = directory,
                            .preallocates = filesystem.preallocates,
                            .random = random_seeded(0, 0),
                            .noise = noise,
                            .file_bytes = file_bytes};
    random_fill(&filler.random, filler.noise, LARGEST_FILE_BYTES);
    double space_bytes = (double)filesystem.free_bytes;
    bool done = directory_create(directory, why) && fill(&filler, BRIM_SHARE * space_bytes, why) &&
                settle(directory, why) && thin_out(&filler, percent / 100 * space_bytes, why) &&
                settle(directory, why) && (filler.preallocates || page_cache_evict(directory, why));
    return done;
}
