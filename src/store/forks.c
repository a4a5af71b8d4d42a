#include "store/forks.h"

#include "base/i18n.h"

void fork_clear(struct fork *fork)
{
    for (size_t i = 0; i < ARRAY_LEN(fork->events); i++)
        if (fork->events[i])
            event_free(TAKE(fork->events[i]));
}

enum alarm_state forks_alarm(struct evidence *evidence)
{
    SCOPED(rows) rows = db_query(
        evidence->db, "SELECT dismissed FROM forks WHERE circle = ?1 ORDER BY dismissed LIMIT 1",
        db_int(evidence->circle));
    if (!rows_next(&rows))
        return ALARM_NONE;
    return rows_int(&rows, 0) ? ALARM_DISMISSED : ALARM_RAISED;
}

bool forks_first(struct evidence *evidence, struct fork *fork)
{
    SCOPED(rows) rows = db_query(evidence->db,
                                 "SELECT kept_height, rival_height, kept_digest, rival_digest,"
                                 " kept, rival, found_at, dismissed, published FROM forks"
                                 " WHERE circle = ?1 ORDER BY dismissed, rival_height LIMIT 1",
                                 db_int(evidence->circle));
    if (!rows_next(&rows))
        return false;
    *fork = (struct fork){
        .blocks.heights = {rows_int(&rows, 0), rows_int(&rows, 1)},
        .blocks.digests = {rows_digest(&rows, 2), rows_digest(&rows, 3)},
        .events = {rows_event(&rows, 4), rows_event(&rows, 5)},
        .found_at = rows_int(&rows, 6),
        .dismissed = rows_int(&rows, 7),
        .published = rows_int(&rows, 8),
    };
    return true;
}

bool forks_check(struct evidence *evidence, struct error *error)
{
    SCOPED(fork) fork = {0};
    if (forks_alarm(evidence) != ALARM_RAISED || !forks_first(evidence, &fork))
        return db_check(evidence->db, error);
    const struct statement *blocks = &fork.blocks;
    return failf(error, ERROR_FORK,
                 _("The witnesses signed two different ledgers: block %lld (%s) and block %lld "
                   "(%s). Nothing is paid until you have seen \"krog alarm\"."),
                 (long long)blocks->heights[0], digest_hex(&blocks->digests[0]).text,
                 (long long)blocks->heights[1], digest_hex(&blocks->digests[1]).text);
}

void forks_dismiss(struct evidence *evidence)
{
    db_run(evidence->db, "UPDATE forks SET dismissed = 1 WHERE circle = ?1",
           db_int(evidence->circle));
}

void forks_record(struct evidence *evidence, const struct fork *fork)
{
    SCOPED(buf) kept = {0};
    SCOPED(buf) rival = {0};
    json_put_event(&kept, NULL, fork->events[0]);
    json_put_event(&rival, NULL, fork->events[1]);
    const struct statement *blocks = &fork->blocks;
    db_run(evidence->db,
           "INSERT OR IGNORE INTO forks (circle, kept_height, kept_digest, kept, rival_height,"
           " rival_digest, rival, found_at) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
           db_int(evidence->circle), db_int(blocks->heights[0]), db_digest(&blocks->digests[0]),
           db_text(kept.data), db_int(blocks->heights[1]), db_digest(&blocks->digests[1]),
           db_text(rival.data), db_int(fork->found_at));
}

bool forks_include(struct evidence *evidence, const struct statement *statement)
{
    return db_number(evidence->db,
                     "SELECT count(*) FROM forks WHERE circle = ?1"
                     " AND kept_digest IN (?2, ?3) AND rival_digest IN (?2, ?3)",
                     db_int(evidence->circle), db_digest(&statement->digests[0]),
                     db_digest(&statement->digests[1])) > 0;
}

int64_t forks_lowest_height(struct evidence *evidence)
{
    return db_number(evidence->db,
                     "SELECT min(min(kept_height, rival_height)) FROM forks WHERE circle = ?1",
                     db_int(evidence->circle));
}

void forks_mark_published(struct evidence *evidence, const struct fork *fork)
{
    db_run(evidence->db, "UPDATE forks SET published = 1 WHERE circle = ?1 AND rival_digest = ?2",
           db_int(evidence->circle), db_digest(&fork->blocks.digests[1]));
}
