/* A list of turns of bounded length. */
#include "workloads/trial/turns.h"

#include <math.h>

void turns_add(struct turns *turns, struct turn_mark end)
{
    turns->latest = end;
    if (++turns->count % (UINT64_C(1) << turns->doublings) != 0)
        return;
    turns->ends[turns->listed++] = end;
    if (turns->listed < TURNS_MAX)
        return;
    turns->listed /= 2;
    turns->doublings++;
    for (size_t i = 0; i < turns->listed; i++)
        turns->ends[i] = turns->ends[2 * i + 1];
}

json_t *turns_to_json(const struct turns *turns)
{
    json_t *rates = json_array();
    struct turn_mark start = {0};
    for (const struct turn_mark *end = turns->ends; end < turns->ends + turns->listed; end++) {
        double rate_per_s = (double)(end->done - start.done) / fmax(end->t_s - start.t_s, 1e-9);
        json_array_append_new(rates, json_real(round(100 * rate_per_s) / 100));
        start = *end;
    }
    return rates;
}
