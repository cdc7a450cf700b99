#include "engine/api/helper.h"

#include "engine/epoch/pacing.h"
#include "engine/pool/cleaner.h"
#include "engine/session/writer_session.h"

enum {
    MAX_TICK_MS = 50
};

struct helper {
    struct session session;
    void *thread;
    shared_u32 must_stop;
};

static uint64_t tick_ns(const hail_options *settings)
{
    uint64_t tick_ms = min_u64(MAX_TICK_MS, settings->flush_interval_ms / 4);
    tick_ms = min_u64(tick_ms, settings->epoch_interval_ms / 4);
    if (settings->background_max_blocks > 0)
        tick_ms = min_u64(tick_ms, settings->background_delay_ms);
    return max_u64(tick_ms, 1) * NS_PER_MS;
}

static int wait_for_tick(struct helper *helper)
{
    struct session *session = &helper->session;
    uint64_t tick = tick_ns(&session->region->settings);
    uint64_t now = now_ns(&session->os);
    for (uint64_t due = now + tick; now < due && !shared_load(&helper->must_stop);
         now = now_ns(&session->os)) {
        if (cleaner_take_job(&session->pool, 2 * tick))
            TRY(cleaner_await_and_clean(&session->pool, due - now));
        else
            SYSTEM(&session->os, wait, &helper->must_stop, false, due - now);
    }
    return HAIL_OK;
}

static void run(void *argument)
{
    struct helper *helper = argument;
    struct session *session = &helper->session;
    for (int result = HAIL_OK; result == HAIL_OK && !shared_load(&helper->must_stop);) {
        result = wait_for_tick(helper);
        if (result == HAIL_OK && !shared_load(&helper->must_stop))
            result = timed_work(&session->epoch);
        /* Nobody is here to be told, so a failure must reach the others as a stop. */
        (void)member_stop_on(&session->member, result);
    }
}

/* A failure is the master's to report. */
static int dismiss(hail_db *db, struct helper *helper, int result)
{
    result = session_close(&helper->session, result);
    if (result != HAIL_OK)
        os_of(db)->error = helper->session.os.error;
    os_free(os_of(db), helper);
    return result;
}

int helper_start(hail_db *db)
{
    struct helper *helper = os_allocate_zeroed(os_of(db), sizeof *helper);
    if (helper == NULL)
        return HAIL_ENOMEM;
    struct os *os = &helper->session.os;
    session_init(&helper->session, &db->session.options);
    int result = writer_session_enter_as_helper(&helper->session, &db->session);
    if (result == HAIL_OK && (result = SYSTEM(os, thread_start, run, helper, &helper->thread)) < 0)
        result = fail_system(&os->error, result, "start", "the helper thread");
    if (result != HAIL_OK)
        return dismiss(db, helper, result);
    db->helper = helper;
    db->session.pool.has_helper = true;
    return HAIL_OK;
}

int helper_stop(hail_db *db)
{
    struct helper *helper = db->helper;
    if (helper == NULL)
        return HAIL_OK;
    db->helper = NULL;
    shared_store(&helper->must_stop, true);
    SYSTEM(os_of(db), wake_all, &helper->must_stop);
    cleaner_wake(&db->session.pool);
    int result = SYSTEM(os_of(db), thread_join, helper->thread);
    if (result < 0)
        result = fail_system(&helper->session.os.error, result, "join", "the helper thread");
    return dismiss(db, helper, result);
}
