/* What the processes of the crash scenario do: seeded updates, with chores in between. */
#include "engine/sim/trial.h"

#include "engine/os/error.h"

enum {
    MAX_THINKING_NS = 100000,
    TICK_PERCENT = 30,
    READ_PERCENT = 20,
    RUN_PERCENT = 70,
    WATCHER_SCANS = 3,
};

struct actor {
    struct crash_trial *trial;
    int process;
    hail_db *db;
    hail_error error;
    struct update update;
    int last_key;
    bool has_reacted;
};

/* Only what a journaled database says is a promise. */
static void promise(struct actor *actor, const struct progress *durable)
{
    struct crash_trial *trial = actor->trial;
    if (trial->options.journal != HAIL_JOURNAL_OFF)
        ledger_promise(&trial->ledger, durable);
}

static void promise_own_updates(struct actor *actor)
{
    struct progress own = {0};
    own.of[actor->process] = actor->trial->ledger.histories[actor->process].acknowledged;
    promise(actor, &own);
}

/* A killed process's updates may have gone with its session, so no later sync speaks for them. */
static struct progress updates_a_sync_would_cover(const struct actor *actor)
{
    const struct crash_trial *trial = actor->trial;
    return sim_fault_has_struck(trial->sim) ? (struct progress){0}
                                            : ledger_acknowledged(&trial->ledger);
}

/* Keys mostly come in runs, so that whole leaves fill up and empty. */
static void add_write(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    struct update *update = &actor->update;
    int choices = trial->ledger.keys_per_process - 1;
    bool continues = update->write_count > 0 || dice_percent(&trial->dice, RUN_PERCENT);
    int key = 1 + (continues ? actor->last_key % choices : (int)dice_below(&trial->dice, choices));
    actor->last_key = key;
    update->keys[update->write_count] = key;
    update->deletes[update->write_count++] =
        trial->ledger.histories[actor->process].latest[key] != 0 &&
        dice_percent(&trial->dice, trial->delete_percent);
}

static void draw_update(struct actor *actor)
{
    struct dice *dice = &actor->trial->dice;
    struct update *update = &actor->update;
    *update = (struct update){0};
    add_write(actor);
    if (!dice_percent(dice, actor->trial->scenario->transaction_percent))
        return;
    for (uint64_t more = dice_below(dice, LEDGER_MAX_WRITES - 1); more > 0; more--)
        add_write(actor);
    update->keys[update->write_count++] = LEDGER_MARKER_KEY;
    update->payer = (int)dice_below(dice, LEDGER_ACCOUNTS);
    update->payee = (int)dice_below(dice, LEDGER_ACCOUNTS);
    update->amount = 1 + (int64_t)dice_below(dice, 1000000);
}

static int perform(hail_db *db, void *context)
{
    const struct actor *actor = context;
    return ledger_perform(&actor->trial->ledger, actor->process, &actor->update, db);
}

static int make_update(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    draw_update(actor);
    bool is_transaction = actor->update.amount != 0;
    bool varied = trial->scenario->chore_percent > 0;
    unsigned flags = varied && dice_percent(&trial->dice, 10) ? HAIL_EXCLUSIVE : 0;
    flags |= varied && dice_percent(&trial->dice, 30) ? HAIL_NOSYNC : 0;
    struct progress earlier = updates_a_sync_would_cover(actor);

    ledger_issue(&trial->ledger, actor->process, &actor->update);
    trial->may_be_changing[actor->process] = true;
    TRY(is_transaction ? hail_transact(actor->db, flags, perform, actor)
                       : perform(actor->db, actor));
    trial->may_be_changing[actor->process] = false;
    ledger_acknowledge(&trial->ledger, actor->process);
    if (is_transaction ? (flags & HAIL_NOSYNC) == 0 : trial->options.sync_commit) {
        promise(actor, &earlier);
        promise_own_updates(actor);
    }
    return HAIL_OK;
}

static int read_back(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    int key = (int)dice_below(&trial->dice, trial->ledger.keys_per_process);
    bool right = true;
    TRY(ledger_read_back(&trial->ledger, actor->process, key, actor->db, &right));
    if (!right)
        trial_complain(trial, SCENARIO_INCONSISTENT, "process %d misread its own key %d",
                       actor->process, key);
    return HAIL_OK;
}

static int sync_everything(struct actor *actor)
{
    struct progress earlier = updates_a_sync_would_cover(actor);
    TRY(hail_sync(actor->db));
    promise(actor, &earlier);
    return HAIL_OK;
}

static int back_up(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    if (trial->backup_begun)
        return HAIL_OK;
    trial->backup_begun = true;
    trial->before_backup = updates_a_sync_would_cover(actor);
    TRY(hail_backup(actor->db, TRIAL_LIVE_BACKUP));
    trial->backup_done = true;
    return HAIL_OK;
}

static int open_database(struct actor *actor)
{
    return hail_open(SCENARIO_DATABASE, &actor->trial->options, &actor->db, &actor->error);
}

static int close_database(struct actor *actor)
{
    hail_db *db = actor->db;
    actor->db = NULL;
    TRY(hail_close(db, NULL, &actor->error));
    promise_own_updates(actor);
    return HAIL_OK;
}

static int reopen(struct actor *actor)
{
    TRY(close_database(actor));
    return open_database(actor);
}

static int reorganise(struct actor *actor)
{
    actor->trial->may_be_changing[actor->process] = true;
    TRY(hail_reorg(actor->db, NULL));
    actor->trial->may_be_changing[actor->process] = false;
    return HAIL_OK;
}

/* A newcomer takes the first free slot, which is often the dead process's. */
static int react_to_death(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    if (actor->has_reacted || !trial->scenario->sequels || !sim_fault_has_struck(trial->sim))
        return HAIL_OK;
    actor->has_reacted = true;
    return dice_percent(&trial->dice, 50) ? reopen(actor) : HAIL_OK;
}

static int do_chore(struct actor *actor)
{
    switch (dice_below(&actor->trial->dice, 8)) {
    case 0:
    case 1:
        return hail_epoch(actor->db);
    case 2:
        return reorganise(actor);
    case 3:
        return back_up(actor);
    case 4:
        return reopen(actor);
    default:
        return sync_everything(actor);
    }
}

static int act(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    TRY(open_database(actor));
    for (int i = 0; i < trial->scenario->updates_per_process; i++) {
        sim_sleep(trial->sim, dice_below(&trial->dice, MAX_THINKING_NS));
        TRY(react_to_death(actor));
        TRY(make_update(actor));
        if (dice_percent(&trial->dice, READ_PERCENT))
            TRY(read_back(actor));
        if (!trial->scenario->helpers && dice_percent(&trial->dice, TICK_PERCENT))
            TRY(hail_tick(actor->db));
        if (dice_percent(&trial->dice, trial->scenario->chore_percent))
            TRY(do_chore(actor));
    }
    return close_database(actor);
}

/* The database may not be there yet, when the scenario begins with its creation. */
static int watch(struct actor *actor)
{
    struct crash_trial *trial = actor->trial;
    hail_options options = trial->options;
    options.read_only = true;
    sim_sleep(trial->sim, dice_below(&trial->dice, 100 * (uint64_t)MAX_THINKING_NS));
    int result = hail_open(SCENARIO_DATABASE, &options, &actor->db, &actor->error);
    if (result != HAIL_OK)
        return result == HAIL_ENOENT && trial->round <= 1 ? HAIL_OK : result;
    for (int scan = 0; scan < WATCHER_SCANS; scan++) {
        bool right = true;
        TRY(ledger_scan(&trial->ledger, actor->db, &right));
        if (!right)
            trial_complain(trial, SCENARIO_INCONSISTENT, "the watcher read what nobody wrote");
        sim_sleep(trial->sim, dice_below(&trial->dice, 300 * (uint64_t)MAX_THINKING_NS));
    }
    return close_database(actor);
}

/* The scenario knows which call each process is in, so it need not take the engine's word. */
static bool is_falsely_accused(const struct crash_trial *trial, const char *message)
{
    for (int process = 0; process < trial->scenario->processes; process++) {
        if (trial->may_be_changing[process] && sim_was_killed(trial->sim, process))
            return false;
    }
    return strstr(message, "died while it was changing") != NULL;
}

static bool fault_explains(const struct crash_trial *trial, int result, const char *message)
{
    if (!trial->faulty || !sim_fault_has_struck(trial->sim) || is_falsely_accused(trial, message))
        return false;
    enum sim_fault fault = trial->scenario->fault;
    return (result == HAIL_ERECOVER && fault != SIM_SHORT_CALLS) ||
           (result == HAIL_EIO && fault == SIM_IO_ERROR) ||
           (result == HAIL_ENOSPC && fault == SIM_DISK_FULL);
}

void trial_work(void *context, int process)
{
    struct actor actor = {.trial = context, .process = process};
    struct crash_trial *trial = actor.trial;
    bool is_watcher = process == trial->scenario->processes;
    int result = is_watcher ? watch(&actor) : act(&actor);
    const char *message = actor.db != NULL ? hail_message(actor.db) : actor.error.message;
    if (result == HAIL_OK && !is_watcher) {
        trial->finished++;
        trial->finished_after_fault += sim_fault_has_struck(trial->sim);
    } else if (result != HAIL_OK && !fault_explains(trial, result, message)) {
        trial_complain(trial, SCENARIO_MISBEHAVED, "process %d was told: %s: %s", process,
                       hail_strerror(result), message);
    }
    if (actor.db != NULL)
        (void)close_database(&actor);
}
