#include "engine/session/helper.h"

#include "engine/session/session.h"
#include "engine/session/timed_work.h"

#include <signal.h>
#include <stdlib.h>
#include <uv.h>

enum {
    MAX_TICK_MS = 50
};

struct helper {
    hail_db *db;
    uv_thread_t thread;
    _Atomic uint32_t must_stop;
};

static uint64_t tick_ns(const hail_options *settings)
{
    uint64_t tick_ms = min_u64(MAX_TICK_MS, settings->flush_interval_ms / 4);
    tick_ms = min_u64(tick_ms, settings->epoch_interval_ms / 4);
    if (settings->background_max_blocks > 0)
        tick_ms = min_u64(tick_ms, settings->background_delay_ms);
    return max_u64(tick_ms, 1) * NS_PER_MS;
}

static void run(void *argument)
{
    struct helper *helper = argument;
    hail_db *db = helper->db;
    while (atomic_load(&helper->must_stop) == 0) {
        SYSTEM(db, wait, &helper->must_stop, 0, tick_ns(&db->region->settings));
        /* Nobody is here to be told, so a failure must reach the others as a stop. */
        if (atomic_load(&helper->must_stop) == 0 && region_stop_on(db, timed_work(db)) != HAIL_OK)
            return;
    }
}

/* The program's signals are for the program's threads. */
static int start_thread(hail_db *db, struct helper *helper)
{
    sigset_t all;
    sigset_t before;
    int result = sigfillset(&all) == 0 ? -pthread_sigmask(SIG_SETMASK, &all, &before) : -EINVAL;
    if (result == 0) {
        result = uv_thread_create(&helper->thread, run, helper);
        (void)pthread_sigmask(SIG_SETMASK, &before, NULL); /* fails only for a bad first argument */
    }
    return result < 0 ? fail_system(&db->error, result, "start", "the helper thread") : HAIL_OK;
}

static int open_and_start(hail_db *db, struct helper *helper)
{
    hail_db *own = helper->db;
    own->is_helper = true;
    own->region = db->region;
    own->arrays = db->arrays;
    TRY(session_open_file(own, db->control.path, HAIL_OPEN_WRITE));
    if (own->control.status.inode != db->control.status.inode)
        return FAIL(own, HAIL_EBUSY, "%s was replaced while it was open", db->control.path);
    TRY(session_open_blocks(own));
    TRY(slot_take(own));
    return start_thread(own, helper);
}

int helper_start(hail_db *db)
{
    struct helper *helper = calloc(1, sizeof *helper);
    if (helper == NULL)
        return FAIL(db, HAIL_ENOMEM, "out of memory");
    int result = handle_new(&db->options, &helper->db, &db->error);
    if (result == HAIL_OK && (result = open_and_start(db, helper)) != HAIL_OK)
        (void)handle_free(helper->db, result, &db->error);
    if (result != HAIL_OK) {
        free(helper);
        return result;
    }
    db->helper = helper;
    return HAIL_OK;
}

int helper_stop(hail_db *db)
{
    struct helper *helper = db->helper;
    if (helper == NULL)
        return HAIL_OK;
    atomic_store(&helper->must_stop, 1);
    SYSTEM(db, wake_all, &helper->must_stop);
    int joined = uv_thread_join(&helper->thread);
    int result = slot_give_up(helper->db, HAIL_OK);
    if (joined < 0)
        result = fail_system(&helper->db->error, joined, "join", "the helper thread");
    result = handle_free(helper->db, result, &db->error);
    free(helper);
    db->helper = NULL;
    return result;
}
