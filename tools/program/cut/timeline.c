/* Chooses the moments at which the power fails. */
#include "tools/program/cut/timeline.h"

#include "workloads/support/clock.h"
#include "workloads/support/json.h"
#include "workloads/support/random.h"

enum {
    /* The filesystem's own writes come shortly before and after the engine's. */
    EVENTS_BEFORE_LANDMARK = 8,
    EVENTS_AFTER_LANDMARK = 12,
    FLUSH_SOUGHT_WITHIN = 64,
};

enum aim {
    AIM_EPOCH,
    AIM_COMMIT,
    AIM_ANYWHERE,
    AIM_SWITCH,
    AIMS,
};

static const char *const landmark_keys[LANDMARK_KINDS] = {"switches", "epochs"};

void timeline_add_landmark(struct timeline *timeline, enum landmark_kind kind, uint64_t from,
                           uint64_t to)
{
    struct landmarks *landmarks = &timeline->landmarks[kind];
    uint64_t index = landmarks->count++;
    if (index < TIMELINE_LANDMARKS_MAX) {
        landmarks->stretches[index].from = from;
        landmarks->stretches[index].to = MAX(from, to);
    }
}

static uint64_t landmark_count(const struct landmarks *landmarks)
{
    uint64_t count = landmarks->count;
    return MIN(count, TIMELINE_LANDMARKS_MAX);
}

static uint64_t random_between(struct random *random, uint64_t first, uint64_t last)
{
    return first + random_below(random, last - first + 1);
}

static uint64_t near_landmark(const struct landmarks *landmarks, struct random *random)
{
    uint64_t index = random_below(random, landmark_count(landmarks));
    uint64_t from = landmarks->stretches[index].from;
    return random_between(random, from - MIN(from, EVENTS_BEFORE_LANDMARK),
                          landmarks->stretches[index].to + EVENTS_AFTER_LANDMARK);
}

static struct moment take_aim(const struct timeline *timeline, enum aim aim, struct random *random)
{
    const struct landmarks *switches = &timeline->landmarks[LANDMARK_SWITCH];
    const struct landmarks *epochs = &timeline->landmarks[LANDMARK_EPOCH];
    struct moment moment = {.description = "at a request to the disk"};
    if (aim == AIM_COMMIT) {
        moment.description = "just after a commit";
        moment.position =
            timeline->commits[random_between(random, 1, TIMELINE_COMMITS)].returned_at;
    } else if (aim == AIM_SWITCH && switches->count) {
        moment.description = "around a journal switch";
        moment.position = near_landmark(switches, random);
    } else if (aim != AIM_ANYWHERE && epochs->count) {
        moment.description = "around an epoch";
        moment.position = near_landmark(epochs, random);
    } else {
        moment.position = random_between(random, timeline->first, timeline->last);
    }
    moment.position = CLAMP(moment.position, timeline->first, timeline->last);
    return moment;
}

/* Just before a flush, the cache holds the most that it can lose. */
static uint64_t before_nearby_flush(const struct record *record, uint64_t position, uint64_t last)
{
    for (uint64_t at = position; at < MIN(last, position + FLUSH_SOUGHT_WITHIN); at++)
        if (record_event(record, at)->kind == EVENT_FLUSH)
            return at;
    return position;
}

struct moment timeline_choose(const struct timeline *timeline, const struct record *record,
                              uint64_t seed)
{
    struct random random = random_seeded(seed, UINT64_MAX); /* the disks use the low streams */
    enum aim aim = (enum aim)(seed % AIMS);
    struct moment moment = take_aim(timeline, aim, &random);
    if (aim != AIM_COMMIT && random_below(&random, 2))
        moment.position = before_nearby_flush(record, moment.position, timeline->last);
    for (uint64_t number = 1; number <= TIMELINE_COMMITS; number++) {
        const struct acknowledgement *commit = &timeline->commits[number];
        if (commit->returned_at && commit->returned_at <= moment.position)
            moment.acknowledged = number;
        if (commit->promised_at && commit->promised_at <= moment.position)
            moment.promised = number;
    }
    return moment;
}

double timeline_seconds_between(const struct timeline *timeline, uint64_t kept,
                                uint64_t acknowledged)
{
    if (kept >= acknowledged)
        return 0;
    /* Two writers may hear of their commits out of order. */
    uint64_t from_ns = timeline->commits[kept].time_ns, to_ns = from_ns;
    for (uint64_t number = kept + 1; number <= acknowledged; number++) {
        from_ns = MIN(from_ns, timeline->commits[number].time_ns);
        to_ns = MAX(to_ns, timeline->commits[number].time_ns);
    }
    return seconds_from_ns(to_ns - from_ns);
}

json_t *timeline_to_json(const struct timeline *timeline)
{
    json_t *saved = json_object();
    json_set_count(saved, "first", timeline->first);
    json_set_count(saved, "last", timeline->last);
    for (size_t i = 0; i <= TIMELINE_COMMITS; i++) {
        const struct acknowledgement *commit = &timeline->commits[i];
        json_array_append_new(json_child_array(saved, "commits"),
                              json_pack("[III]", (json_int_t)commit->returned_at,
                                        (json_int_t)commit->promised_at,
                                        (json_int_t)commit->time_ns));
    }
    for (enum landmark_kind kind = 0; kind < LANDMARK_KINDS; kind++) {
        const struct landmarks *landmarks = &timeline->landmarks[kind];
        json_t *stretches = json_child_array(saved, landmark_keys[kind]);
        for (size_t i = 0; i < landmark_count(landmarks); i++)
            json_array_append_new(stretches,
                                  json_pack("[II]", (json_int_t)landmarks->stretches[i].from,
                                            (json_int_t)landmarks->stretches[i].to));
    }
    return saved;
}

static uint64_t count_at(const json_t *row, size_t column)
{
    return (uint64_t)json_integer_value(json_array_get(row, column));
}

bool timeline_from_json(json_t *saved, const struct record *record, struct timeline *timeline)
{
    const json_t *commits = json_object_get(saved, "commits");
    size_t index;
    json_t *row;
    memset(timeline, 0, sizeof *timeline);
    timeline->first = json_get_count(saved, "first");
    timeline->last = json_get_count(saved, "last");
    if (json_array_size(commits) != G_N_ELEMENTS(timeline->commits))
        return false;
    json_array_foreach (commits, index, row)
        timeline->commits[index] =
            (struct acknowledgement){count_at(row, 0), count_at(row, 1), count_at(row, 2)};
    for (enum landmark_kind kind = 0; kind < LANDMARK_KINDS; kind++)
        json_array_foreach (json_object_get(saved, landmark_keys[kind]), index, row)
            timeline_add_landmark(timeline, kind, count_at(row, 0), count_at(row, 1));
    return timeline->first <= timeline->last && timeline->last <= record_position(record);
}
