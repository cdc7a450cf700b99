/* The server does the sums. */
#include "workloads/pgbench/audit.h"

#include "workloads/bank/bank.h"

#include <inttypes.h>

/* A table's columns begin with its initial: aid and abalance, tid and tbalance. */
static const char *const tables[BANK_TABLES] = {
    [BANK_ACCOUNTS] = "accounts", [BANK_BRANCHES] = "branches", [BANK_TELLERS] = "tellers"};

/* A compiler and parallel workers would not fit under a small --memory. */
static char *audit_query(void)
{
    GString *sql = g_string_new("SET jit = off; SET max_parallel_workers_per_gather = 0;"
                                "SELECT jsonb_build_object('lines', count(*),"
                                " 'total', coalesce(sum(delta), 0)");
    for (enum bank_table table = 0; table < BANK_TABLES; table++) {
        char initial = tables[table][0];
        g_string_append_printf(
            sql,
            ", '%s', (SELECT jsonb_build_object('rows', count(balance), 'wrong',"
            "         min(id) FILTER (WHERE balance IS DISTINCT FROM coalesce(paid, 0)))"
            " FROM (SELECT %cid AS id, %cbalance AS balance FROM pgbench_%s) AS held"
            " FULL JOIN (SELECT %cid AS id, sum(delta) AS paid FROM pgbench_history GROUP BY 1)"
            " AS history USING (id))",
            tables[table], initial, initial, tables[table], initial);
    }
    return g_string_free(g_string_append(sql, ") FROM pgbench_history"), false);
}

bool audit_balances(struct cluster *cluster, uint64_t scale, uint64_t committed, json_t *result,
                    struct failure *why)
{
    g_autofree char *query = audit_query();
    json_auto_t *found = cluster_query(cluster, query, why);
    if (!found)
        return false;
    if (json_get_count(found, "lines") != committed)
        return failed(why, "%" PRIu64 " transactions committed, but the history has %" PRIu64,
                      committed, json_get_count(found, "lines"));
    for (enum bank_table table = 0; table < BANK_TABLES; table++) {
        const json_t *sums = json_object_get(found, tables[table]);
        if (json_get_count(sums, "rows") != bank_rows(scale, table))
            return failed(why, "there are %" PRIu64 " %s, not %" PRIu32,
                          json_get_count(sums, "rows"), tables[table], bank_rows(scale, table));
        if (!json_is_null(json_object_get(sums, "wrong")))
            return failed(why, "the balance of %s %" PRIu64 " is not the sum of its history",
                          bank_table_names[table], json_get_count(sums, "wrong"));
    }
    json_object_set(result, "total_balance", json_object_get(found, "total"));
    return true;
}
