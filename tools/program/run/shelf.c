/* A balanced tree from a run's place to its text. */
#include "tools/program/run/shelf.h"

#include <malloc.h>
#include <stdlib.h>

static uint64_t place_of(uint32_t case_index, uint32_t round)
{
    return (uint64_t)case_index << 32 | round;
}

static int compare_places(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

GTree *shelf_new(void)
{
    return g_tree_new_full(compare_places, NULL, g_free, free);
}

void shelf_put(GTree *shelf, uint32_t case_index, uint32_t round, const json_t *run)
{
    uint64_t *place = g_new(uint64_t, 1);
    *place = place_of(case_index, round);
    g_tree_insert(shelf, place, json_dumps(run, JSON_COMPACT));
}

bool shelf_has(GTree *shelf, uint32_t case_index, uint32_t round)
{
    return g_tree_lookup(shelf, &(uint64_t){place_of(case_index, round)}) != NULL;
}

static gboolean append_run(void *place, void *text, void *runs)
{
    (void)place;
    json_array_append_new(runs, json_loads(text, 0, NULL));
    return false;
}

void shelf_unpack(GTree *shelf, json_t *runs)
{
    g_tree_foreach(shelf, append_run, runs);
}

void shelf_discard(json_t *runs)
{
    json_array_clear(runs);
    malloc_trim(0);
}
