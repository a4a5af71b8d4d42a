#include "node/sync/tally.h"

#include "base/clock.h"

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
