/* Draws Zipfian ranks by inverting an approximation of their cumulative distribution. */
#include "workloads/support/zipf.h"

#include <math.h>

struct zipf zipf_of_weight(uint64_t ranks, double skew, double total_weight)
{
    struct zipf zipf = {.ranks = ranks,
                        .skew = skew,
                        .total_weight = total_weight,
                        .first_two_weight = 1 + pow(0.5, skew),
                        .exponent = 1 / (1 - skew)};
    if (ranks > 2)
        zipf.slope = (1 - pow(2 / (double)ranks, 1 - skew)) /
                     (1 - zipf.first_two_weight / zipf.total_weight);
    return zipf;
}

void zipf_grow(struct zipf *zipf, uint64_t ranks)
{
    double added = 0;
    for (uint64_t rank = ranks; rank > zipf->ranks; rank--)
        added += pow((double)rank, -zipf->skew);
    if (ranks > zipf->ranks)
        *zipf = zipf_of_weight(ranks, zipf->skew, zipf->total_weight + added);
}

struct zipf zipf_prepare(uint64_t ranks, double skew)
{
    struct zipf zipf = zipf_of_weight(0, skew, 0);
    zipf_grow(&zipf, ranks);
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
