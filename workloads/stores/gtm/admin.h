/* Creates and recovers a GT.M database with GT.M's own programs, GDE and MUPIP.
 * Call gtm_set_environment() first. */
#ifndef WORKLOADS_STORES_GTM_ADMIN_H
#define WORKLOADS_STORES_GTM_ADMIN_H

#include "workloads/store.h"
#include "workloads/support/failure.h"

bool gtm_create_database(const struct store_config *config, struct failure *why);

/* Does nothing to a database that was closed. Otherwise removes the shared memory and semaphores
 * that its dead processes left, and recovers it from its before-images. */
bool gtm_recover_database(const struct store_config *config, struct failure *why);

/* The System V objects of an open database. */
struct gtm_ipc {
    int memory_id;
    int semaphores_id;
    int file_semaphores_id;
};

bool gtm_find_ipc(const struct store_config *config, struct gtm_ipc *ipc, struct failure *why);

/* For when its last process has left: if that could not flush, GT.M leaves the objects behind. */
void gtm_remove_leftover_ipc(const struct gtm_ipc *ipc);

/* The step by which its files grow. */
uint64_t gtm_extension_bytes(const struct store_config *config);

/* Why GT.M cannot take this configuration, or NULL. */
const char *gtm_refusal(const struct store_config *config);

#endif
