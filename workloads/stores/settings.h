/* The engines' options: one table, describing struct store_settings. */
#ifndef WORKLOADS_STORES_SETTINGS_H
#define WORKLOADS_STORES_SETTINGS_H

#include "workloads/setting.h"
#include "workloads/store.h"

extern const struct setting store_settings_table[];

struct store_settings store_default_settings(enum store_kind engine);

#endif
