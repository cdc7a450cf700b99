/* Puts the choice into the fields and sentences that the terminal, the JSON and the pages share. */
#include "tools/program/advise/advisor.h"

#include "tools/program/results/duel.h"
#include "tools/program/results/field.h"

#include <math.h>
#include <string.h>

static const char *const test_keys[TESTS] = {"commits", "beyond_memory", "pgbench"};

static const char *name_of(const struct advisor *advisor, size_t target)
{
    return target_name(advisor->candidates[target].target);
}

static struct formatted format_change(double ratio)
{
    struct formatted change;
    if (ratio >= 2)
        g_snprintf(change.text, sizeof change.text, "%.1f×", ratio);
    else
        g_snprintf(change.text, sizeof change.text, "%+.0f%%", round(100 * (ratio - 1)) + 0.0);
    return change;
}

/* "+12%", "none" or, where it is not settled, "+3%?". */
static struct formatted format_effect(struct verdict verdict)
{
    struct formatted effect = format_change(verdict.ratio.value);
    if (verdict.kind == VERDICT_EQUAL)
        return (struct formatted){"none"};
    if (verdict.kind == VERDICT_UNSETTLED)
        g_strlcat(effect.text, "?", sizeof effect.text);
    return effect;
}

/* ---- The effects of the factors. ---- */

struct effect {
    json_t *entry;
    GString *text;
};

static struct effect effect_new(enum test test, const char *factor, const char *from,
                                const char *to)
{
    struct effect effect = {json_pack("{sssssoso}", "test", test_keys[test], "factor", factor,
                                      "from", json_text(from), "to", json_text(to)),
                            g_string_new("")};
    return effect;
}

static void describe_verdict(json_t *object, struct verdict verdict)
{
    json_object_set_new(object, "ratio", estimate_to_json(verdict.ratio));
    json_set_text(object, "verdict", verdict_name(verdict.kind));
}

static void effect_finish(struct advisor *advisor, struct effect effect)
{
    json_set_text(effect.entry, "text", effect.text->str);
    json_array_append_new(json_child_array(advisor->advice, "factors"), effect.entry);
    g_string_free(effect.text, true);
}

/* A factor as results.json spells it. Allocated. */
static char *key_of(const char *option)
{
    return g_strdelimit(g_strdup(option), "-", '_');
}

/* The entry's own ratio and verdict are those on the chosen target. */
static void add_level(struct advisor *advisor, enum test test, size_t which, size_t level,
                      size_t chosen)
{
    const struct race *race = &advisor->races[test];
    const struct factor *factor = &race->factors[which];
    if (isnan(race->runners[chosen].levels[which][level].ratio.value))
        return;
    g_autofree char *key = key_of(factor->name);
    g_autofree char *to = advisor_journal_name(advisor, factor->levels[level]);
    struct effect effect = effect_new(test, key, factor->levels[0], to);
    describe_verdict(effect.entry, race->runners[chosen].levels[which][level]);
    g_string_printf(effect.text, "%s %s, at %s:", key, to, test_names[test]);
    for (size_t target = 0; target < advisor->count; target++) {
        struct verdict verdict = race->runners[target].levels[which][level];
        if (isnan(verdict.ratio.value))
            continue;
        json_t *part = json_pack("{so}", "level", json_text(name_of(advisor, target)));
        describe_verdict(part, verdict);
        g_string_append_printf(effect.text, "%s %s on %s", field(effect.entry, "parts") ? "," : "",
                               format_effect(verdict).text, name_of(advisor, target));
        json_array_append_new(json_child_array(effect.entry, "parts"), part);
    }
    json_set_text(effect.entry, "depends_on", "fs");
    effect_finish(advisor, effect);
}

static void add_rival(struct advisor *advisor, enum test test, size_t other, size_t chosen)
{
    struct verdict verdict = advisor->races[test].runners[other].against[chosen];
    if (isnan(verdict.ratio.value) || advisor->candidates[other].rejection)
        return;
    struct effect effect =
        effect_new(test, "fs", name_of(advisor, chosen), name_of(advisor, other));
    describe_verdict(effect.entry, verdict);
    g_string_printf(effect.text, "%s against %s, at %s: %s", name_of(advisor, other),
                    name_of(advisor, chosen), test_names[test], format_effect(verdict).text);
    if (verdict.kind == VERDICT_FASTER || verdict.kind == VERDICT_SLOWER)
        g_string_append_printf(effect.text, " (%s to %s)", format_change(verdict.ratio.low).text,
                               format_change(verdict.ratio.high).text);
    effect_finish(advisor, effect);
}

static void add_open(GString *text, struct verdict verdict, const char *subject, double measured_s)
{
    if (verdict.kind != VERDICT_UNSETTLED || isnan(verdict.ratio.value))
        return;
    g_string_append_printf(text, "%s%s", text->len ? ", " : "", subject);
    if (isfinite(verdict.more))
        g_string_append_printf(text, " (%s more)", forecast_format(verdict.more * measured_s).text);
}

/* Only what could change the advice: the other finalists, and the chosen target's settings. */
static void note_unsettled(struct advisor *advisor, enum test test, size_t chosen)
{
    const struct race *race = &advisor->races[test];
    const struct runner *runner = &race->runners[chosen];
    double measured_s = advisor->measured_s[test];
    g_autoptr(GString) text = g_string_new("");
    for (size_t other = 0; other < advisor->count; other++)
        if (choice_is_finalist(advisor, other))
            add_open(text, runner->against[other], name_of(advisor, other), measured_s);
    for (size_t i = 0; i < race->factor_count; i++) {
        g_autofree char *key = key_of(race->factors[i].name);
        size_t levels = race_best_level(race, chosen, i) ? 0 : race->factors[i].level_count;
        for (size_t level = 1; level < levels; level++)
            add_open(text, runner->levels[i][level], key, measured_s);
    }
    if (text->len)
        advisor_note(advisor, "unsettled", "After %s of %s, these need a larger --budget: %s.",
                     format_seconds(ceil(measured_s)).text, test_names[test], text->str);
}

static void add_effects(struct advisor *advisor, enum test test, size_t chosen)
{
    const struct race *race = &advisor->races[test];
    for (size_t other = 0; other < advisor->count; other++)
        add_rival(advisor, test, other, chosen);
    for (size_t factor = 0; factor < race->factor_count; factor++)
        for (size_t level = 1; level < race->factors[factor].level_count; level++)
            add_level(advisor, test, factor, level, chosen);
    note_unsettled(advisor, test, chosen);
}

/* ---- The choice. ---- */

static void add_rejected(struct advisor *advisor, int chosen)
{
    const struct race *race = &advisor->races[TEST_COMMITS];
    for (size_t target = 0; target < advisor->count; target++) {
        if (!advisor->candidates[target].rejection)
            continue;
        g_autoptr(GString) reason = g_string_new(advisor->candidates[target].rejection);
        double ratio = chosen < 0 ? NAN : race->runners[target].against[chosen].ratio.value;
        if (ratio > 0)
            g_string_append_printf(reason, " It commits %.2f times as fast as %s.", ratio,
                                   name_of(advisor, (size_t)chosen));
        json_array_append_new(json_child_array(advisor->advice, "rejected"),
                              json_pack("{soso}", "label", json_text(name_of(advisor, target)),
                                        "reason", json_text(reason->str)));
    }
}

static void add_settings(struct advisor *advisor, size_t chosen, GString *sentence)
{
    json_auto_t *levels = choice_settings(advisor, chosen);
    json_t *settings = json_child_object(advisor->advice, "settings"), *value;
    const char *option;
    json_object_foreach (levels, option, value) {
        g_autofree char *key = key_of(option);
        g_autofree char *level = advisor_journal_name(advisor, json_string_value(value));
        bool is_journal = strcmp(option, FACTOR_JOURNAL) == 0, on = strcmp(level, "on") == 0;
        g_string_append(sentence, json_object_size(settings) ? ", " : ", with ");
        if (!is_journal)
            g_string_append_printf(sentence, "%s %s", key, level);
        else if (strcmp(level, JOURNAL_BESIDE) == 0)
            g_string_append(sentence, "the journal beside the database");
        else
            g_string_append_printf(sentence, "the journal on %s", level);
        bool is_switch = !is_journal && (on || strcmp(level, "off") == 0);
        json_object_set_new(settings, key, is_switch ? json_boolean(on) : json_text(level));
    }
}

static void add_choice(struct advisor *advisor, size_t chosen)
{
    g_autoptr(GString) sentence = g_string_new("");
    g_autoptr(GString) tied = g_string_new("");
    g_string_printf(sentence, "Use %s", name_of(advisor, chosen));
    add_settings(advisor, chosen, sentence);
    g_string_append_c(sentence, '.');
    for (size_t other = 0; other < advisor->count; other++) {
        if (other == chosen || !choice_is_finalist(advisor, other))
            continue;
        json_array_append_new(field(advisor->advice, "tied"), json_text(name_of(advisor, other)));
        g_string_append_printf(tied, "%s%s", tied->len ? ", " : "", name_of(advisor, other));
    }
    if (tied->len)
        g_string_append_printf(sentence, " %s could not be told from it.", tied->str);
    json_set_text(advisor->advice, "fs", name_of(advisor, chosen));
    json_set_text(advisor->advice, "choice", sentence->str);
}

/* Says where a target that was passed over did clearly better, and what PostgreSQL found. */
static void add_dissent(struct advisor *advisor, size_t chosen)
{
    size_t asked = 0, agreeing = 0, dissenting = 0;
    for (size_t other = 0; other < advisor->count; other++) {
        if (advisor->candidates[other].rejection)
            continue;
        if (advisor->races[TEST_MEMORY].runners[other].against[chosen].kind == VERDICT_FASTER)
            advisor_note(advisor, "reasons",
                         "Commits decided. Where the database is far larger than "
                         "memory and commits are few, %s is the faster.",
                         name_of(advisor, other));
        struct verdict witness = advisor->races[TEST_POSTGRES].runners[other].against[chosen];
        asked += witness.ratio.value > 0;
        agreeing += witness.kind == VERDICT_SLOWER || witness.kind == VERDICT_EQUAL;
        dissenting += witness.kind == VERDICT_FASTER;
    }
    if (!asked)
        return;
    json_set_text(advisor->advice, "confirmed",
                  dissenting          ? "no"
                  : agreeing == asked ? "yes"
                                      : "unsettled");
    advisor_note(advisor, "reasons", "PostgreSQL %s.",
                 dissenting ? "disagrees: pgbench was clearly faster on another target"
                 : agreeing == asked
                     ? "agrees: pgbench was faster on no other target"
                     : "neither confirms nor contradicts the choice: its runs were too few");
}

static void add_word(GString *line, const char *option, const char *value)
{
    g_autofree char *quoted = text_shell_quoted(value);
    g_string_append_printf(line, " --%s %s", option, quoted);
}

/* A lab's label is its recipe, with a number after a twin's. Allocated. */
static char *recipe_of(const char *label)
{
    const char *number = strstr(label, " (");
    return g_strndup(label, number ? (size_t)(number - label) : strlen(label));
}

static void add_targets(const struct advisor *advisor, bool needs_direct_io, GString *line)
{
    for (size_t i = 0; i < advisor->count; i++) {
        const struct target *target = advisor->candidates[i].target;
        g_autofree char *recipe = recipe_of(target_name(target));
        if (advisor->candidates[i].rejection || (needs_direct_io && !target->filesystem.direct_io))
            continue;
        add_word(line, *advisor->lab_words ? "mkfs" : "fs",
                 *advisor->lab_words ? recipe : target->path);
        if (target->label && !*advisor->lab_words)
            add_word(line, "fs-label", target->label);
    }
    for (char **word = advisor->lab_words; *word; word++) {
        g_autofree char *name = argument_name(*word);
        if (!g_str_has_suffix(name, "mkfs"))
            add_word(line, name, argument_value(*word));
    }
}

/* Durable commits on the safe targets, with the chosen settings. */
static void add_command(struct advisor *advisor, size_t chosen)
{
    bool in_lab = *advisor->lab_words != NULL;
    json_auto_t *levels = choice_settings(advisor, chosen);
    g_autoptr(GString) line = g_string_new(in_lab ? "collatzbench lab" : "collatzbench run");
    add_targets(advisor, field_is(levels, "sync-io", "on"), line);
    const char *option;
    json_t *value;
    json_object_foreach (levels, option, value) {
        g_autofree char *name = advisor_journal_name(advisor, json_string_value(value));
        g_autofree char *recipe = recipe_of(name);
        if (in_lab && strcmp(option, FACTOR_JOURNAL) == 0)
            add_word(line, "journal-mkfs", recipe);
        else
            add_word(line, option, json_string_value(value));
    }
    g_string_append(line, " --workload commit --commit sync --duration 1s --repeat auto");
    json_set_text(advisor->advice, "command", line->str);
}

void advice_write(struct advisor *advisor)
{
    static const char *const lists[] = {"tied", "factors", "reasons", "rejected", "unsettled"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        json_child_array(advisor->advice, lists[i]);
    json_child_object(advisor->advice, "settings");
    json_set_real(advisor->advice, "budget_s", advisor->budget_s);
    bool measured = advisor->races[TEST_COMMITS].rounds > 0;
    int best = measured ? choice_target(advisor) : -1;
    add_rejected(advisor, best);
    if (best < 0) {
        json_set_text(advisor->advice, "fs", NULL);
        json_set_text(advisor->advice, "choice", "No target can be recommended.");
        return;
    }
    size_t chosen = (size_t)best;
    add_choice(advisor, chosen);
    reasons_add(advisor, chosen);
    add_dissent(advisor, chosen);
    const char *cuts = advisor->candidates[chosen].cuts;
    advisor_note(
        advisor, "reasons", "%s",
        cuts ? cuts
             : "Nothing speaks against its safety, but the power was not cut: that needs root.");
    for (enum test test = 0; test < TESTS; test++)
        if (advisor->races[test].rounds)
            add_effects(advisor, test, chosen);
    add_command(advisor, chosen);
}
