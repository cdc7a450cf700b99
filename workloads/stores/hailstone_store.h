/* For the commands that open a run's hailstone database directly. */
#ifndef WORKLOADS_STORES_HAILSTONE_STORE_H
#define WORKLOADS_STORES_HAILSTONE_STORE_H

#include "hailstone.h"
#include "workloads/store.h"

/* The database's name in a store's directory. */
#define HAILSTONE_STORE_FILE "store.hail"

hail_options hailstone_options(const struct store_settings *settings);

#endif
