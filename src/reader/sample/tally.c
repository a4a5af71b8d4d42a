#include "reader/sample/tally.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"

const char tally_schema_2[] =
    "CREATE TABLE relay_days ("
    "  url TEXT NOT NULL, day INTEGER NOT NULL, calls INTEGER NOT NULL, answered INTEGER NOT NULL,"
    "  asked INTEGER NOT NULL, held INTEGER NOT NULL, round_trip_ms INTEGER NOT NULL,"
    "  PRIMARY KEY (url, day)) WITHOUT ROWID;";

void tally_add(struct relay_tally *sum, const struct relay_tally *more)
{
    sum->calls += more->calls;
    sum->answered += more->answered;
    sum->asked += more->asked;
    sum->held += more->held;
    sum->round_trip_ms += more->round_trip_ms;
}

void tally_store(struct db *db, const struct url *relay, const struct relay_tally *tally)
{
    db_run(db,
           "INSERT INTO relay_days VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET"
           "  calls = calls + ?3, answered = answered + ?4, asked = asked + ?5, held = held + ?6,"
           "  round_trip_ms = round_trip_ms + ?7",
           db_text(relay->text), db_int(clock_now() / SECONDS_PER_DAY), db_int(tally->calls),
           db_int(tally->answered), db_int(tally->asked), db_int(tally->held),
           db_int(tally->round_trip_ms));
}

struct relay_tally tally_sum(struct db *db, const struct url *relay, struct day first,
                             struct day last)
{
    SCOPED(rows) rows =
        db_query(db,
                 "SELECT sum(calls), sum(answered), sum(asked), sum(held), sum(round_trip_ms)"
                 "  FROM relay_days WHERE url = ?1 AND day BETWEEN ?2 AND ?3",
                 db_text(relay->text), db_int(first.number), db_int(last.number));
    if (!rows_next(&rows))
        return (struct relay_tally){0};
    return (struct relay_tally){rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2),
                                rows_int(&rows, 3), rows_int(&rows, 4)};
}

char *tally_text(const struct relay_tally *tally)
{
    if (tally->calls == 0)
        return xstrdup(_("not sampled"));
    if (tally->answered == 0)
        return xasprintf(_("answered 0 of %lld"), (long long)tally->calls);
    return xasprintf(_("answered %lld of %lld · held %lld of %lld · %lld ms"),
                     (long long)tally->answered, (long long)tally->calls, (long long)tally->held,
                     (long long)tally->asked, (long long)(tally->round_trip_ms / tally->answered));
}
