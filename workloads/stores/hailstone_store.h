/* For the commands that open a run's hailstone database directly. */
#ifndef WORKLOADS_STORES_HAILSTONE_STORE_H
#define WORKLOADS_STORES_HAILSTONE_STORE_H

#include "hailstone.h"
#include "workloads/store.h"

/* The database's name in a store's directory. */
#define HAILSTONE_STORE_FILE "store.hail"

extern const struct store_engine hailstone_engine;

/* What the options that only hailstone has are stored in. */
struct hailstone_settings {
    hail_options options;
    bool background_writer;
};

struct hailstone_settings *hailstone_settings(const struct store_settings *settings);

/* The engine's options for these settings, shared and own. */
hail_options hailstone_options(const struct store_settings *settings);

/* For hailstone_engine. */
extern const struct setting hailstone_table[];
void hailstone_preset(void *own_settings);

#endif
