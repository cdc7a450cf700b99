/*
 * A segment that is marked for removal can still be attached by its id, vanishes with its last
 * user, and takes no room in /dev/shm.
 */
#include "engine/os/system_linux_region.h"

#include "engine/os/bytes.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* since Linux 6.1 */
#endif

/* A process killed between creating a segment and marking it leaves it behind, still empty. */
static void remove_orphans(void)
{
    struct shm_info usage;
    int last_index = shmctl(0, SHM_INFO, (void *)&usage);
    for (int index = 0; index <= last_index; index++) {
        struct shmid_ds segment;
        int id = shmctl(index, SHM_STAT, &segment);
        if (id >= 0 && segment.shm_perm.__key == IPC_PRIVATE && segment.shm_nattch == 0 &&
            segment.shm_perm.mode == NEWBORN_MODE && segment.shm_perm.cuid == geteuid() &&
            segment.shm_segsz % PAGE_BYTES == SIZE_SIGNATURE_BYTES && segment.shm_cpid > 0 &&
            kill(segment.shm_cpid, 0) != 0 && errno == ESRCH)
            (void)shmctl(id, IPC_RMID, NULL); /* somebody else may have been quicker */
    }
}

/* Whether our group is the kind that many systems give each user for themselves alone. */
static bool own_group_is_private(void)
{
    char user_text[4096];
    char group_text[4096];
    struct passwd user_entry;
    struct group group_entry;
    struct passwd *user = NULL;
    struct group *group = NULL;
    return getpwuid_r(geteuid(), &user_entry, user_text, sizeof user_text, &user) == 0 &&
           getgrgid_r(getegid(), &group_entry, group_text, sizeof group_text, &group) == 0 &&
           user != NULL && group != NULL && group->gr_mem[0] == NULL &&
           strcmp(user->pw_name, group->gr_name) == 0;
}

/* The raw call changes this thread alone, where setegid() would change them all. */
static bool set_thread_group(gid_t group)
{
    return syscall(SYS_setresgid, (gid_t)-1, group, (gid_t)-1) == 0;
}

/*
 * The kernel gives a segment's group permissions to its creator's group as well as to the group
 * that it is assigned. So we create it as the file's group if we can, and otherwise narrow `mode`
 * unless nobody else is in ours.
 */
static int create_segment(size_t size, gid_t file_group, uint32_t *mode)
{
    gid_t own_group = getegid();
    bool borrowed = own_group != file_group && set_thread_group(file_group);
    if (own_group != file_group && !borrowed && !own_group_is_private())
        *mode = mode_for_any_group(*mode);
    int id = shmget(IPC_PRIVATE, size, IPC_CREAT | NEWBORN_MODE);
    int result = id < 0 ? -errno : id;
    if (borrowed && !set_thread_group(own_group)) {
        result = -errno;
        if (id >= 0)
            (void)shmctl(id, IPC_RMID, NULL);
    }
    return result;
}

/* Like shmat, but at an address where huge pages can be mapped. */
static void *attach_aligned(int id, size_t size, int flags)
{
    size = round_up(size, (uint64_t)sysconf(_SC_PAGESIZE));
    uint8_t *room =
        mmap(NULL, size + HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    size_t lead = HUGE_PAGE_BYTES - (uintptr_t)room % HUGE_PAGE_BYTES;
    void *memory = shmat(id, room + lead, flags | SHM_REMAP);
    int failure = errno;
    /* What is left of the room is only address space, so a failure to return it loses nothing. */
    (void)munmap(room, memory == MAP_FAILED ? size + HUGE_PAGE_BYTES : lead);
    if (memory != MAP_FAILED && lead < HUGE_PAGE_BYTES)
        (void)munmap(room + lead + size, HUGE_PAGE_BYTES - lead);
    errno = failure;
    return memory;
}

static int create_doomed_segment(size_t size, gid_t file_group, uint32_t *mode, void **memory)
{
    int id = create_segment(size, file_group, mode);
    if (id < 0)
        return id;
    *memory = attach_aligned(id, size, 0);
    int attached = *memory == MAP_FAILED ? -errno : 0;
    int doomed = shmctl(id, IPC_RMID, NULL) != 0 ? -errno : 0;
    if (attached == 0 && doomed != 0)
        (void)shmdt(*memory);
    if (attached != 0)
        return attached;
    return doomed != 0 ? doomed : id;
}

int linux_region_create(void *context, size_t size, const struct hail_access *access, int *id,
                        void **memory)
{
    remove_orphans();
    size = round_up(size, PAGE_BYTES) + SIZE_SIGNATURE_BYTES;
    uint32_t mode = access->mode;
    *id = create_doomed_segment(size, access->group, &mode, memory);
    if (*id < 0)
        return *id;
    struct shmid_ds segment = {
        .shm_perm = {.uid = access->user, .gid = access->group, .mode = (mode | 0600U) & 0666U}};
    if (shmctl(*id, IPC_SET, &segment) != 0) {
        int failure = -errno;
        (void)linux_region_detach(context, *memory);
        return failure;
    }
    return 0;
}

int linux_region_attach(void *context, int id, bool writable, void **memory, size_t *size)
{
    /* Attached once, the id cannot pass to a segment of another size while we find it a place. */
    void *pin = shmat(id, NULL, SHM_RDONLY);
    if (pin == MAP_FAILED)
        return -errno;
    struct shmid_ds segment;
    int result = shmctl(id, IPC_STAT, &segment) == 0 ? 0 : -errno;
    if (result == 0) {
        *size = segment.shm_segsz;
        *memory = attach_aligned(id, *size, writable ? 0 : SHM_RDONLY);
        result = *memory == MAP_FAILED ? -errno : 0;
    }
    (void)linux_region_detach(context, pin); /* fails only for an address that is not attached */
    return result;
}

/* A kernel that cannot or will not leaves the pages small, which is only slower. */
void linux_region_make_huge(void *context, void *memory, size_t size)
{
    (void)context;
    for (size_t offset = 0; offset < size; offset += HUGE_PAGE_BYTES)
        (void)((volatile uint8_t *)memory)[offset]; /* it refuses a page with nothing in it yet */
    (void)madvise(memory, size, MADV_COLLAPSE);
}

int linux_region_detach(void *context, void *memory)
{
    (void)context;
    return shmdt(memory) == 0 ? 0 : -errno;
}
