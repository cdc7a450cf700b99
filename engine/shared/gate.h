/*
 * Every change to the tree is made inside the gate. Any number of writers can be inside at once,
 * and entering writes only to the writer's own slot. Whoever closes the gate waits for them to
 * leave, and then has a database that stands still. Readers ignore it.
 */
#ifndef HAIL_GATE_H
#define HAIL_GATE_H

#include "hailstone.h"

/* The handle that has closed the gate may enter too. */
int gate_enter(hail_db *db);
void gate_leave(hail_db *db);

int gate_close(hail_db *db);
void gate_open(hail_db *db);

#endif
