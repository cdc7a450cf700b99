/* The keeper process, and the messages between it and the coordinator. */
#include "workloads/stores/gtm/keeper.h"
#include "workloads/stores/gtm/admin.h"
#include "workloads/support/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A request is an entry of store.m, or STOP, and two strings. The answer is DONE and the reply,
 * or REFUSED and the reason. */
enum {
    STOP = GTM_ENTRIES,
    DONE,
    REFUSED,
    KEEPER_SOCKET = 3,
};

struct message {
    int code;
    struct store_bytes parts[2];
};

/* GT.M's timers interrupt both of these. */
static bool send_all(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t received = recv(socket, (char *)data + done, bytes - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received < 0 ? 0 : (size_t)received;
    }
    return true;
}

static bool send_message(int socket, int code, struct store_bytes first, struct store_bytes second)
{
    size_t header[] = {(size_t)code, first.size, second.size};
    return send_all(socket, header, sizeof header) && send_all(socket, first.data, first.size) &&
           send_all(socket, second.data, second.size);
}

/* `space` holds two strings. */
static bool receive_message(int socket, char *space, struct message *message)
{
    size_t header[3];
    if (!receive_all(socket, header, sizeof header) || header[1] > GTM_STRING_MAX ||
        header[2] > GTM_STRING_MAX)
        return false;
    *message =
        (struct message){(int)header[0], {{space, header[1]}, {space + header[1], header[2]}}};
    return receive_all(socket, space, header[1] + header[2]);
}

static bool lock_file(const char *directory, const char *name, int *lock, int mode,
                      struct failure *why)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    *lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    return (*lock >= 0 && TEMP_FAILURE_RETRY(flock(*lock, mode)) == 0) ||
           failed_errno(why, "cannot lock %s", path);
}

bool gtm_keeper_detain(const char *directory, int *lock, struct failure *why)
{
    return lock_file(directory, "workers.lock", lock, LOCK_SH, why);
}

/* ---- In the keeper. ---- */

static void answer(bool succeeded, struct store_bytes reply, const struct failure *why)
{
    struct store_bytes text =
        succeeded ? reply : (struct store_bytes){why->text, strlen(why->text)};
    /* If the coordinator has gone, the next receive says so. */
    (void)send_message(KEEPER_SOCKET, succeeded ? DONE : REFUSED, text, (struct store_bytes){0});
}

/* Drops what the fork brought along: the session, signal handlers, and every other descriptor. */
static bool leave_parent(int socket)
{
    sigset_t none;
    for (int number = 1; number < NSIG; number++) {
        /* A request to end is the coordinator's to act on. Some signals cannot be set. */
        (void)signal(number,
                     number == SIGINT || number == SIGTERM || number == SIGHUP ? SIG_IGN : SIG_DFL);
    }
    int moved = fcntl(socket, F_DUPFD, KEEPER_SOCKET + 1);
    int nothing = open("/dev/null", O_RDWR);
    if (moved < 0 || nothing < 0 || setsid() < 0 || sigemptyset(&none) != 0 ||
        sigprocmask(SIG_SETMASK, &none, NULL) != 0)
        return false;
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (dup2(nothing, standard) < 0)
            return false;
    if (dup3(moved, KEEPER_SOCKET, O_CLOEXEC) < 0)
        return false;
    struct failure ignored;
    g_auto(GStrv) names = strv_new();
    bool listed = directory_list("/proc/self/fd", &names, &ignored);
    for (char **name = names; *name; name++) {
        int descriptor = (int)strtol(*name, NULL, 10);
        if (descriptor > KEEPER_SOCKET)
            (void)close(descriptor);
    }
    return listed;
}

static bool hold_database(const struct store_config *config, enum store_role role,
                          struct failure *why)
{
    const struct store_bytes none = {"", 0};
    struct store_bytes reply;
    int lock = -1; /* The keeper of a killed run may still be closing. Held until we exit. */
    return lock_file(config->directory, "keeper.lock", &lock, LOCK_EX, why) &&
           gtm_set_environment(config->directory, why) &&
           (role == STORE_CREATOR ? gtm_create_database(config, why)
                                  : gtm_recover_database(config, why)) &&
           gtm_start(why) && gtm_call(GTM_STATS, none, none, &reply, why);
}

static void serve(char *space)
{
    struct message request;
    while (receive_message(KEEPER_SOCKET, space, &request) && request.code != STOP) {
        struct failure why;
        struct store_bytes reply = {0};
        bool called = gtm_call((enum gtm_entry)request.code, request.parts[0], request.parts[1],
                               &reply, &why);
        answer(called, reply, &why);
    }
}

static _Noreturn void keep(const struct gtm_keeper *keeper, const struct store_config *config,
                           enum store_role role)
{
    const struct store_bytes none = {0};
    struct failure why;
    int workers = -1;
    struct gtm_ipc ipc = {-1, -1, -1};
    if (!leave_parent(keeper->socket))
        _exit(EXIT_FAILURE);
    /* Opened now, because the directory may be removed as soon as the coordinator is gone. */
    bool held = lock_file(config->directory, "workers.lock", &workers, LOCK_UN, &why) &&
                hold_database(config, role, &why) && gtm_find_ipc(config, &ipc, &why);
    answer(held, none, &why);
    if (held) {
        serve(keeper->reply);
        (void)TEMP_FAILURE_RETRY(flock(workers, LOCK_EX)); /* Leaving early beats staying. */
    }
    bool stopped = gtm_stop(&why);
    gtm_remove_leftover_ipc(&ipc);
    answer(stopped, none, &why);
    _exit(EXIT_SUCCESS);
}

/* ---- In the coordinator. ---- */

static bool await_answer(const struct gtm_keeper *keeper, struct store_bytes *reply,
                         struct failure *why)
{
    struct message message;
    if (!receive_message(keeper->socket, keeper->reply, &message))
        return failed(why, "the process that held the database has died");
    *reply = message.parts[0];
    return message.code == DONE || failed(why, "%.*s", (int)reply->size, (const char *)reply->data);
}

/* Returns whether the keeper left in good order. */
static bool reap(struct gtm_keeper *keeper)
{
    int status = 0;
    bool reaped = TEMP_FAILURE_RETRY(waitpid(keeper->process, &status, 0)) > 0;
    (void)close(keeper->socket);
    free(keeper->reply);
    return !reaped || (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS);
}

bool gtm_keeper_start(struct gtm_keeper *keeper, const struct store_config *config,
                      enum store_role role, struct failure *why)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return failed_errno(why, "cannot create a socket pair");
    keeper->reply = g_malloc0_n(2, GTM_STRING_MAX);
    keeper->process = fork();
    keeper->socket = sockets[keeper->process == 0];
    if (keeper->process == 0)
        keep(keeper, config, role);
    if (keeper->process < 0) {
        failure_set(why, errno, "cannot start a process");
        (void)close(sockets[0]);
        (void)close(sockets[1]);
        free(keeper->reply);
        return false;
    }
    (void)close(sockets[1]);
    struct store_bytes reply;
    if (await_answer(keeper, &reply, why))
        return true;
    reap(keeper);
    return false;
}

bool gtm_keeper_call(struct gtm_keeper *keeper, enum gtm_entry entry, struct store_bytes first,
                     struct store_bytes second, struct store_bytes *reply, struct failure *why)
{
    (void)send_message(keeper->socket, (int)entry, first, second); /* The answer will tell. */
    return await_answer(keeper, reply, why);
}

static bool ask_to_stop(struct gtm_keeper *keeper, struct failure *why)
{
    struct store_bytes none = {0};
    (void)send_message(keeper->socket, STOP, none, none);
    return await_answer(keeper, &none, why);
}

bool gtm_keeper_stop(struct gtm_keeper *keeper, const struct store_config *config,
                     struct failure *why)
{
    bool stopped = ask_to_stop(keeper, why);
    struct failure ignored;
    /* If it was killed, a second one clears what it left. */
    if (!reap(keeper) && gtm_keeper_start(keeper, config, STORE_REOPENER, &ignored)) {
        ask_to_stop(keeper, &ignored);
        reap(keeper);
    }
    return stopped;
}
