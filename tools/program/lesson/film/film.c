#include "tools/program/lesson/film/film.h"

#include "tools/program/lesson/film/caption.h"
#include "tools/program/lesson/film/scene.h"

#include <glib.h>
#include <string.h>

enum {
    PROCESSES = 2,
    POLL_NS = 1000,
};

/* Records the steps of one machine: the run's, or a recovery's. */
struct camera {
    struct sim *sim;
    const struct os *os; /* of the latest note */
    json_t *steps;
    bool is_recovering, is_rolling;

    /* Of the run alone. */
    GPtrArray *machines; /* for each step, a copy for each luck */
    size_t issued, acknowledged, promised;
};

static const enum sim_luck lucks[] = {SIM_ALL_LOST, SIM_ALL_TORN, SIM_ALL_KEPT};
static const char *const luck_names[] = {"lost", "torn", "kept"};

static json_t *add_step(struct camera *camera, const char *kind, const char *function,
                        const char *text)
{
    json_t *step = json_pack("{sssssss[]so}", "kind", kind, "function", function, "text", text,
                             "blocks", "scene", scene_take(camera->sim, camera->os));
    json_array_append_new(camera->steps, step);
    if (camera->is_recovering)
        return step;
    json_set_count(step, "issued", camera->issued);
    json_set_count(step, "acknowledged", camera->acknowledged);
    json_set_count(step, "promised", camera->promised);
    for (size_t i = 0; i < G_N_ELEMENTS(lucks); i++)
        g_ptr_array_add(camera->machines, sim_copy_after_cut(camera->sim, lucks[i]));
    return step;
}

static void name_blocks(json_t *step, const char *caption)
{
    const json_t *blocks = json_object_get(step, "blocks");
    size_t count = json_array_size(blocks);
    g_autoptr(GString) names = g_string_new(count > 1 ? "blocks" : "block");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(names, "%s %d",
                               i == 0          ? ""
                               : i + 1 < count ? ","
                                               : " and",
                               (int)json_integer_value(json_array_get(blocks, i)));
    g_auto(GStrv) parts = g_strsplit(caption, "BLOCK", -1);
    g_autofree char *text = g_strjoinv(names->str, parts);
    json_set_text(step, "text", text);
}

static void film_note(void *context, const struct hail_note *note)
{
    struct camera *camera = context;
    struct caption caption = caption_for(note->kind, camera->is_recovering);
    camera->os = note->os;
    if (!caption.kind || !camera->is_rolling)
        return;
    /* The engine tells of a bundle's blocks one by one, after it has written them all. */
    json_t *step = json_array_get(camera->steps, json_array_size(camera->steps) - 1);
    if (note->kind == NOTE_WRITTEN && strcmp(json_get_text(step, "kind"), caption.kind) == 0)
        json_object_set_new(step, "scene", scene_take(camera->sim, camera->os));
    else
        step = add_step(camera, caption.kind, note->function, caption.text);
    if (note->block != 0)
        json_array_append_new(json_child_array(step, "blocks"), json_integer(note->block));
    name_blocks(step, caption.text);
}

/* ---- The run ---- */

struct stage {
    struct camera camera;
    const struct direction *script;
    size_t next, finished; /* directions */
    int processes_ready;
    json_t *updates;
    struct failure *why;
    bool has_failed;
};

static int carry_out(hail_db *db, const struct direction *direction)
{
    char value[FILM_VALUE_BYTES];
    hail_bytes key = {&direction->key, 1};
    /* Padding that differs from value to value, so that a tear in it shows. */
    memset(value, '!' + direction->value % 15, sizeof value);
    g_snprintf(value, sizeof value, "%d", direction->value);
    switch (direction->deed) {
    case PUT:
        return hail_put(db, key, (hail_bytes){value, sizeof value});
    case DELETE:
        return hail_delete(db, key);
    case SYNC:
        return hail_sync(db);
    default:
        return hail_epoch(db);
    }
}

static void announce(struct stage *stage, const struct direction *direction, const char *function)
{
    const char *who = direction->process == 0 ? "A" : "B";
    json_t *update = json_pack("{ss#}", "key", &direction->key, 1);
    if (direction->deed == PUT)
        json_object_set_new(update, "value", json_sprintf("%d", direction->value));
    if (direction->deed == PUT || direction->deed == DELETE) {
        json_array_append(stage->updates, update);
        stage->camera.issued++;
    }
    json_decref(update);
    g_autofree char *text =
        direction->deed == PUT
            ? g_strdup_printf("Process %s puts %c = %d. It will not wait for the disk.", who,
                              direction->key, direction->value)
        : direction->deed == DELETE
            ? g_strdup_printf("Process %s deletes %c. It will not wait for the disk.", who,
                              direction->key)
        : direction->deed == SYNC
            ? g_strdup_printf("Process %s asks that all updates so far be made durable, and waits.",
                              who)
            : g_strdup_printf("Process %s asks for an epoch, which is a checkpoint.", who);
    add_step(&stage->camera, "call", function, text);
}

static int perform(struct stage *stage, hail_db *db, const struct direction *direction)
{
    static const char *const functions[] = {
        [PUT] = "hail_put", [DELETE] = "hail_delete", [SYNC] = "hail_sync", [EPOCH] = "hail_epoch"};
    struct camera *camera = &stage->camera;
    announce(stage, direction, functions[direction->deed]);
    int status = carry_out(db, direction);
    camera->acknowledged = camera->issued;
    if (direction->deed == SYNC || direction->deed == EPOCH)
        camera->promised = camera->issued;
    if (direction->deed == SYNC) {
        bool has_shared =
            direction[1].deed == SYNC || (direction > stage->script && direction[-1].deed == SYNC);
        g_autofree char *text = g_strdup_printf(
            "Process %s is told that the updates are durable.%s",
            direction->process == 0 ? "A" : "B",
            has_shared ? " One sync served both processes: that is group commit." : "");
        add_step(camera, "return", "journal_group_commit", text);
    }
    return status;
}

static bool is_due(const struct stage *stage, int process)
{
    const struct direction *next = &stage->script[stage->next];
    bool joins_a_sync = next->deed == SYNC && stage->next > 0 && next[-1].deed == SYNC;
    return stage->processes_ready == PROCESSES && next->deed != END_OF_SCRIPT &&
           next->process == process && (stage->finished == stage->next || joins_a_sync);
}

/* A sim_process_body. Nobody closes the database: the film ends with it open. */
static void act(void *context, int process)
{
    struct stage *stage = context;
    struct camera *camera = &stage->camera;
    hail_options options = film_options(camera->sim);
    hail_db *db = NULL;
    hail_error error;
    int status = hail_open(FILM_DATABASE, &options, &db, &error);
    if (status == HAIL_OK)
        status = hail_get(db, (hail_bytes){"0", 1}, NULL); /* which is below every key */
    if (status != HAIL_ENOTFOUND)
        stage->has_failed = !failed(stage->why, "%s", db ? hail_message(db) : error.message);
    else if (++stage->processes_ready == PROCESSES)
        add_step(camera, "start", "hail_open",
                 "Two processes, A and B, have the database open. The root and the first leaf are "
                 "in the pool, and nothing is dirty.");
    camera->is_rolling = stage->processes_ready == PROCESSES;

    while (!stage->has_failed && stage->script[stage->finished].deed != END_OF_SCRIPT) {
        if (!is_due(stage, process)) {
            sim_sleep(camera->sim, POLL_NS);
            continue;
        }
        if (perform(stage, db, &stage->script[stage->next++]) != HAIL_OK)
            stage->has_failed = !failed(stage->why, "%s", hail_message(db));
        stage->finished++;
    }
}

static bool set_the_stage(struct sim *sim, const struct direction *setting, json_t *contents,
                          struct failure *why)
{
    hail_options options = film_options(sim);
    options.create = true;
    hail_db *db = NULL;
    hail_error error;
    if (hail_open(FILM_DATABASE, &options, &db, &error) != HAIL_OK)
        return failed(why, "%s", error.message);
    int status = HAIL_OK;
    for (; status == HAIL_OK && setting->deed != END_OF_SCRIPT; setting++)
        status = carry_out(db, setting);
    bool fine = (status == HAIL_OK && scene_read_contents(db, contents) == HAIL_OK) ||
                failed(why, "%s", hail_message(db));
    return (hail_close(db, NULL, &error) == HAIL_OK || failed(why, "%s", error.message)) && fine;
}

/* ---- The recoveries ---- */

static bool film_recovery(struct sim *sim, json_t *cut, struct failure *why)
{
    struct camera camera = {.sim = sim,
                            .steps = json_child_array(cut, "steps"),
                            .is_recovering = true,
                            .is_rolling = true};
    add_step(&camera, "cut", "sim_copy_after_cut",
             "The power has failed. The pool, the journal buffer and the page cache are gone; this "
             "is what the disk has.");
    hail_options options = film_options(sim);
    hail_db *db = NULL;
    hail_error error;
    sim_watch(sim, film_note, &camera);
    int status = hail_open(FILM_DATABASE, &options, &db, &error);
    camera.is_rolling = false;
    bool fine = status == HAIL_OK || failed(why, "%s", error.message);
    fine = fine && ((hail_integ(db, NULL) == HAIL_OK &&
                     scene_read_contents(db, json_child_object(cut, "survivors")) == HAIL_OK) ||
                    failed(why, "%s", hail_message(db)));
    fine = (hail_close(db, NULL, &error) == HAIL_OK || failed(why, "%s", error.message)) && fine;
    sim_watch(sim, NULL, NULL);
    return fine;
}

static bool film_recoveries(const struct camera *camera, struct failure *why)
{
    for (size_t i = 0; i < camera->machines->len; i++) {
        json_t *step = json_array_get(camera->steps, i / G_N_ELEMENTS(lucks));
        json_t *cut = json_pack("{ss}", "luck", luck_names[i % G_N_ELEMENTS(lucks)]);
        json_array_append_new(json_child_array(step, "cuts"), cut);
        if (!film_recovery(camera->machines->pdata[i], cut, why))
            return failed_while(why, "recovering from step %zu", i / G_N_ELEMENTS(lucks) + 1);
    }
    return true;
}

json_t *film_shoot(const struct direction *setting, const struct direction *script,
                   struct failure *why)
{
    json_auto_t *film = json_pack("{s{}s[]s[]}", "initial", "updates", "steps");
    g_autoptr(GPtrArray) machines = g_ptr_array_new_with_free_func((GDestroyNotify)sim_free);
    struct sim *sim = sim_new(&(struct sim_settings){.seed = 1});
    struct stage stage = {
        .camera = {.sim = sim, .steps = json_child_array(film, "steps"), .machines = machines},
        .script = script,
        .updates = json_child_array(film, "updates"),
        .why = why};
    bool fine = set_the_stage(sim, setting, json_child_object(film, "initial"), why);
    sim_watch(sim, film_note, &stage.camera);
    fine = fine && (sim_run(sim, PROCESSES, act, &stage) || failed(why, "the processes hung")) &&
           !stage.has_failed;
    sim_free(sim);
    return fine && film_recoveries(&stage.camera, why) ? json_incref(film) : NULL;
}
