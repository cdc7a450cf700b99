/* Talks to the other ranks through the relay. A message is a line of compact JSON. */
#include "tools/program/run/ranks.h"

#include "workloads/support/child.h"
#include "workloads/support/file.h"
#include "workloads/support/json.h"
#include "workloads/support/number.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool started_by_mpirun(void)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        struct failure ignored;
        uint64_t size;
        const char *text = getenv(sizes[i]);
        if (text && parse_count(text, &size, &ignored))
            return size > 1;
    }
    return false;
}

/* The relay lies beside the program, in a build directory and in an installation alike. */
static char *relay_path(struct failure *why)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    char *path = g_strdup_printf("%s-mpi", program ? program : "collatzbench");
    if (access(path, X_OK) == 0)
        return path;
    failure_set(why, 0,
                "this build has no MPI: %s is missing. Install libopenmpi-dev (or openmpi-devel), "
                "and build again",
                path);
    free(path);
    return NULL;
}

static bool start_relay(struct ranks *ranks, const char *path, struct failure *why)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failed_errno(why, "cannot make a socket for MPI");
    ranks->relay = child_fork();
    if (ranks->relay == 0) {
        if (dup2(ends[1], STDIN_FILENO) >= 0)
            execl(path, path, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    bool started = ranks->relay > 0 || failed_errno(why, "cannot start %s", path);
    close(ends[1]);
    if (started)
        ranks->socket = ends[0];
    else
        close(ends[0]);
    return started;
}

/* The relay sends nothing after a reply until it is asked again, so reading ahead is safe. */
static json_t *receive(int socket)
{
    g_autoptr(GString) line = g_string_new("");
    char piece[4096];
    for (ssize_t got = 1; got && !g_str_has_suffix(line->str, "\n");) {
        got = read(socket, piece, sizeof piece);
        if (got < 0 && errno != EINTR)
            break;
        if (got > 0)
            g_string_append_len(line, piece, got);
    }
    return json_loads(line->str, 0, NULL);
}

/* Takes `message`, and returns the array of all ranks' messages; NULL on failure. */
static json_t *exchange(struct ranks *ranks, json_t *message, struct failure *why)
{
    g_autofree char *line = json_dumps(message, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(message);
    bool sent = line && descriptor_write(ranks->socket, line, strlen(line)) &&
                descriptor_write(ranks->socket, "\n", 1);
    json_t *reply = sent ? receive(ranks->socket) : NULL;
    json_t *messages = json_incref(json_object_get(reply, "messages"));
    if (messages) {
        ranks->rank = (unsigned)json_get_count(reply, "rank");
        ranks->count = (unsigned)json_array_size(messages);
    } else {
        failure_set(why, 0, "lost contact with the other MPI ranks");
    }
    json_decref(reply);
    return messages;
}

static json_t *host_name(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    return json_text(gethostname(name, HOST_NAME_MAX) == 0 ? name : "unknown");
}

bool ranks_join(struct ranks *ranks, struct failure *why)
{
    *ranks = (struct ranks){.count = 1, .on_this_host = 1};
    if (!started_by_mpirun())
        return true;
    char *path = relay_path(why);
    json_t *hosts =
        path && start_relay(ranks, path, why) ? exchange(ranks, host_name(), why) : NULL;
    free(path);
    if (!hosts)
        return false;
    ranks->on_this_host = 0;
    for (size_t i = 0; i < ranks->count; i++)
        ranks->on_this_host +=
            json_equal(json_array_get(hosts, i), json_array_get(hosts, ranks->rank)) != 0;
    json_decref(hosts);
    return true;
}

void ranks_leave(struct ranks *ranks)
{
    if (ranks->relay <= 0)
        return;
    shutdown(ranks->socket, SHUT_RDWR);
    close(ranks->socket);
    while (waitpid(ranks->relay, NULL, 0) < 0 && errno == EINTR)
        continue;
    ranks->relay = 0;
}

bool ranks_agree(struct ranks *ranks, bool fine, struct failure *why)
{
    if (ranks->count == 1)
        return fine;
    json_t *reasons = exchange(ranks, json_text(fine ? NULL : why->text), why);
    bool agreed = reasons != NULL;
    for (size_t rank = 0; agreed && rank < ranks->count; rank++) {
        const char *reason = json_string_value(json_array_get(reasons, rank));
        agreed = !reason || failed(why, "rank %zu: %s", rank, reason);
    }
    json_decref(reasons);
    return agreed;
}

bool ranks_meet(struct ranks *ranks, struct failure *why)
{
    return ranks_agree(ranks, true, why);
}

bool ranks_merge(struct ranks *ranks, json_t **run, struct failure *why)
{
    if (ranks->count == 1)
        return true;
    json_t *own = json_copy(*run);
    json_set_count(own, "rank", ranks->rank);
    json_object_set_new(own, "hostname", host_name());
    json_t *runs = exchange(ranks, own, why);
    if (!runs)
        return false;
    json_decref(*run);
    *run = ranks_total(runs);
    json_decref(runs);
    return true;
}
