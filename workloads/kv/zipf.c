/* Draws Zipfian ranks by inverting an approximation of their cumulative distribution. */
#include "workloads/kv/zipf.h"

#include <math.h>

struct zipf zipf_prepare(uint64_t ranks, double skew)
{
    struct zipf zipf = {
        .ranks = ranks, .first_two_weight = 1 + pow(0.5, skew), .exponent = 1 / (1 - skew)};
    for (uint64_t rank = ranks; rank > 0; rank--)
        zipf.total_weight += pow((double)rank, -skew);
    if (ranks > 2)
        zipf.slope = (1 - pow(2 / (double)ranks, 1 - skew)) /
                     (1 - zipf.first_two_weight / zipf.total_weight);
    return zipf;
}

uint64_t zipf_draw(const struct zipf *zipf, struct random *random)
{
    double unit = random_unit(random);
    double weight = unit * zipf->total_weight;
    if (weight < zipf->first_two_weight)
        return weight >= 1;
    double rank = (double)zipf->ranks * pow(1 - zipf->slope * (1 - unit), zipf->exponent);
    return rank < (double)zipf->ranks ? (uint64_t)rank : zipf->ranks - 1;
}
