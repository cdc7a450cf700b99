/* Reads the statistics views and the log. */
#include "workloads/pgbench/statistics.h"

#include "workloads/pgbench/installation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_MAJOR_WITH_CHECKPOINTER_VIEW = 17,
    EPOCHS_LISTED_MAX = 1000,
};

static const char bgwriter_view[] = "pg_stat_bgwriter";

static const char bgwriter_view_rebuilt[] =
    "(SELECT buffers_written AS buffers_checkpoint, num_timed AS checkpoints_timed,"
    "        num_requested AS checkpoints_req, buffers_clean, maxwritten_clean, buffers_alloc,"
    "        (SELECT sum(writes) FROM pg_stat_io WHERE object = 'relation'"
    "         AND backend_type NOT IN ('checkpointer', 'background writer')) AS buffers_backend"
    " FROM pg_stat_bgwriter, pg_stat_checkpointer) AS as_before";

/* The checkpointer and the background writer publish their counts only when they wake, and the
 * first also keeps the clients' count. Reloading the configuration wakes both. */
#define COUNTERS_QUERY                                                                             \
    "SELECT pg_reload_conf(), pg_sleep(0.1);"                                                      \
    "SELECT json_build_object("                                                                    \
    "  'blocks_written_by_epoch', buffers_checkpoint,"                                             \
    "  'blocks_written_by_background', buffers_clean,"                                             \
    "  'blocks_written_by_client', buffers_backend,"                                               \
    "  'blocks_written', buffers_checkpoint + buffers_clean + buffers_backend,"                    \
    "  'buffers_allocated', buffers_alloc,"                                                        \
    "  'epochs_timed', checkpoints_timed,"                                                         \
    "  'epochs_requested', checkpoints_req,"                                                       \
    "  'background_rounds_stopped', maxwritten_clean,"                                             \
    "  'journal_bytes', pg_current_wal_insert_lsn() - '0/1000000'::pg_lsn)" /* where the WAL       \
                                                                               begins */           \
    " FROM %s"

json_t *statistics_counters(struct cluster *cluster, struct failure *why)
{
    const struct installation *installation = installation_find(why);
    if (!installation)
        return NULL;
    g_autofree char *query =
        g_strdup_printf(COUNTERS_QUERY, installation->major < FIRST_MAJOR_WITH_CHECKPOINTER_VIEW
                                            ? bgwriter_view
                                            : bgwriter_view_rebuilt);
    return cluster_query(cluster, query, why);
}

json_t *statistics_settings(struct cluster *cluster, struct failure *why)
{
    return cluster_query(
        cluster,
        "SELECT jsonb_object_agg(name, current_setting(name)) FROM pg_settings"
        " WHERE source = 'configuration file' OR name IN"
        " ('fsync', 'full_page_writes', 'wal_level', 'autovacuum', 'data_checksums')",
        why);
}

json_t *statistics_epochs(const char *server_log, double origin_s, double elapsed_s)
{
    json_t *epochs = json_array(), *under_way = NULL;
    g_auto(GStrv) lines = g_strsplit(server_log, "\n", -1);
    for (char **line = lines; *line; line++) {
        double t_s = strtod(*line, NULL) - origin_s;
        if (under_way && strstr(*line, " checkpoint complete")) {
            json_set_real(under_way, "end_s", fmin(t_s, elapsed_s));
            under_way = NULL;
        } else if (strstr(*line, " checkpoint starting") && t_s >= 0 && t_s < elapsed_s &&
                   json_array_size(epochs) < EPOCHS_LISTED_MAX) {
            under_way = json_pack("{sfsf}", "start_s", t_s, "end_s", elapsed_s);
            json_array_append_new(epochs, under_way);
        }
    }
    return epochs;
}
