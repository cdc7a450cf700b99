/* The options of all engines together: one table, describing struct store_settings. */
#ifndef WORKLOADS_STORES_SETTINGS_H
#define WORKLOADS_STORES_SETTINGS_H

#include "workloads/store.h"

const struct setting *store_settings_table(void);

/* The defaults of every engine, with the one of this name chosen. */
struct store_settings store_default_settings(const char *engine);

/* The options that apply, each with its value as a user would type it. */
json_t *store_settings_save(const struct store_settings *settings);
/* Reads them back; any other option gets its default. `saved` must outlive the settings. */
bool store_settings_load(json_t *saved, struct store_settings *settings, struct failure *why);

/* The structure that the engine's own rows describe. */
void *store_own_settings(const struct store_settings *settings, const struct store_engine *engine);

/* Whether the option changes what the chosen engine does. */
bool store_setting_applies(const struct store_settings *settings, const char *name);

/* For the `applies` of a row. */
bool store_is_journaled(const struct setting *setting, const void *settings);

#endif
