/* Reads /proc/PID/stat and /proc/PID/io; see proc(5). */
#include "workloads/support/process_use.h"

#include "workloads/support/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of the fields that follow the command's name. */
enum {
    STAT_STATE = 0,
    STAT_PARENT = 1,
    STAT_FIRST_TIME = 11, /* user, system, and the same two of its children */
    STAT_FIELDS = 15,
};

/* "" if the process has gone. */
static char *read_entry(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* NULL if the process has gone. The name may hold spaces and brackets. */
static GStrv stat_fields(const char *directory)
{
    g_autofree char *line = read_entry(directory, "stat");
    const char *name_end = g_strrstr(line, ") ");
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end + 2 : "", " ", STAT_FIELDS + 1);
    return g_strv_length(fields) > STAT_FIELDS ? g_steal_pointer(&fields) : NULL;
}

static uint64_t figure_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static bool any_thread_waits(const char *directory)
{
    struct failure ignored;
    g_autofree char *tasks = g_build_filename(directory, "task", NULL);
    g_auto(GStrv) threads = strv_new();
    directory_list(tasks, &threads, &ignored);
    for (char **thread = threads; *thread; thread++) {
        g_autofree char *task = g_build_filename(tasks, *thread, NULL);
        g_auto(GStrv) fields = stat_fields(task);
        if (fields && *fields[STAT_STATE] == 'D')
            return true;
    }
    return false;
}

static void add_use(struct process_use *use, pid_t process)
{
    g_autofree char *directory = g_strdup_printf("/proc/%d", process);
    g_auto(GStrv) fields = stat_fields(directory);
    for (int i = STAT_FIRST_TIME; fields && i < STAT_FIELDS; i++)
        use->cpu_s += strtod(fields[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    g_autofree char *io = read_entry(directory, "io");
    use->read_bytes += figure_after(io, "\nread_bytes:");
    use->written_bytes += figure_after(io, "\nwchar:");
    use->dirtied_bytes += figure_after(io, "\nwrite_bytes:");
    use->waits_for_device |= any_thread_waits(directory);
}

struct process_use process_use_of(pid_t process)
{
    struct process_use use = {0};
    add_use(&use, process);
    return use;
}

struct kinship {
    pid_t child, parent;
};

static void add_family(struct process_use *use, pid_t ancestor, const GArray *everybody)
{
    add_use(use, ancestor);
    for (size_t i = 0; i < everybody->len; i++)
        if (g_array_index(everybody, struct kinship, i).parent == ancestor)
            add_family(use, g_array_index(everybody, struct kinship, i).child, everybody);
}

struct process_use process_family_use(pid_t ancestor)
{
    g_autoptr(GArray) everybody = g_array_new(false, false, sizeof(struct kinship));
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *directory = g_build_filename("/proc", name, NULL);
        g_auto(GStrv) fields = g_ascii_isdigit(*name) ? stat_fields(directory) : NULL;
        if (!fields)
            continue;
        struct kinship one = {(pid_t)strtol(name, NULL, 10),
                              (pid_t)strtol(fields[STAT_PARENT], NULL, 10)};
        g_array_append_val(everybody, one);
    }
    struct process_use use = {0};
    add_family(&use, ancestor, everybody);
    return use;
}
