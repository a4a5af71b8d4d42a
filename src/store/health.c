#include "store/health.h"

struct relay_health health_recall(struct db *db, const struct url *relay)
{
    SCOPED(rows) rows = db_query(
        db,
        "SELECT failures, fault, fault_at, ifnull(round_trip_ms, -1) FROM relays WHERE url = ?1",
        db_text(relay->text));
    if (!rows_next(&rows))
        return (struct relay_health){.round_trip_ms = -1};
    return (struct relay_health){
        .failures = (size_t)rows_int(&rows, 0),
        .fault = (enum fault)rows_int(&rows, 1),
        .fault_at = rows_int(&rows, 2),
        .round_trip_ms = rows_int(&rows, 3),
    };
}

void health_store(struct db *db, const struct url *relay, const struct relay_health *health)
{
    db_run(db,
           "INSERT INTO relays (url, failures, fault, fault_at, round_trip_ms)"
           " VALUES (?1, ?2, ?3, ?4, nullif(?5, -1)) ON CONFLICT (url) DO UPDATE"
           " SET failures = ?2, fault = ?3, fault_at = ?4, round_trip_ms = nullif(?5, -1)",
           db_text(relay->text), db_int((int64_t)health->failures), db_int(health->fault),
           db_int(health->fault_at), db_int(health->round_trip_ms));
}

int64_t health_newest_block(struct evidence *evidence, const struct url *relay)
{
    return db_number(evidence->db,
                     "SELECT height FROM copies WHERE circle = ?1"
                     " AND relay = (SELECT relay FROM relays WHERE url = ?2)"
                     " ORDER BY height DESC LIMIT 1",
                     db_int(evidence->circle), db_text(relay->text));
}
