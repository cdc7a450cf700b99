/* The PostgreSQL that is installed on this machine. */
#ifndef WORKLOADS_PGBENCH_INSTALLATION_H
#define WORKLOADS_PGBENCH_INSTALLATION_H

#include "workloads/support/failure.h"

struct installation {
    char *directory; /* of its programs */
    char *version;
    unsigned major;
};

/* The one in $COLLATZBENCH_POSTGRESQL; or else the one whose server is in PATH; or else the newest
 * that a package installed. NULL if there is none that will do. It looks only once. */
const struct installation *installation_find(struct failure *why);

#endif
