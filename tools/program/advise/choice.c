/* From the races to a choice. Durable commits decide first, and 3n+1 among the targets that they
 * left tied. PostgreSQL is only a witness. */
#include "tools/program/advise/advisor.h"

static bool beats(const struct advisor *advisor, enum test test, size_t winner, size_t loser)
{
    return !advisor->candidates[winner].rejection &&
           advisor->races[test].runners[winner].against[loser].kind == VERDICT_FASTER;
}

static bool leads_at_commits(const struct advisor *advisor, size_t target)
{
    for (size_t other = 0; other < advisor->count; other++)
        if (beats(advisor, TEST_COMMITS, other, target))
            return false;
    return !advisor->candidates[target].rejection;
}

bool choice_is_finalist(const struct advisor *advisor, size_t target)
{
    for (size_t other = 0; other < advisor->count; other++)
        if (beats(advisor, TEST_MEMORY, other, target) && leads_at_commits(advisor, other))
            return false;
    return leads_at_commits(advisor, target);
}

int choice_target(const struct advisor *advisor)
{
    const struct runner *runners = advisor->races[TEST_COMMITS].runners;
    int best = -1;
    for (size_t target = 0; target < advisor->count; target++)
        if (choice_is_finalist(advisor, target) &&
            (best < 0 || runners[target].against[best].ratio.value > 1))
            best = (int)target;
    return best;
}

/* Only the journal's place is tried twice. What lost at commits cannot win later. */
json_t *choice_settings(const struct advisor *advisor, size_t target)
{
    json_t *settings = json_object();
    const struct race *commits = &advisor->races[TEST_COMMITS];
    for (const struct race *race = commits; race <= &advisor->races[TEST_MEMORY]; race++) {
        for (size_t i = 0; race->rounds && i < race->factor_count; i++) {
            const struct factor *factor = &race->factors[i];
            size_t level = race_best_level(race, target, i);
            bool is_decided = json_object_get(settings, factor->name) &&
                              (race_best_level(commits, target, i) ||
                               commits->runners[target].levels[i][level].kind == VERDICT_SLOWER);
            if (!is_decided)
                json_object_set_new(settings, factor->name,
                                    json_string_nocheck(factor->levels[level]));
        }
    }
    return settings;
}

void choice_add_words(const struct advisor *advisor, size_t target, GStrv *words)
{
    json_auto_t *settings = choice_settings(advisor, target);
    const char *name;
    json_t *level;
    json_object_foreach (settings, name, level)
        strv_take(words, g_strdup_printf("--%s=%s", name, json_string_value(level)));
}
