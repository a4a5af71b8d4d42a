#include "node/sync/progress.h"

#include "base/i18n.h"

struct relay_progress progress_recall(struct db *db, const struct url *relay)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT blocks, notices, fault, lacking FROM relays WHERE url = ?1",
                 db_text(relay->text));
    if (!rows_next(&rows))
        return (struct relay_progress){0};
    return (struct relay_progress){
        .held = {[TRACK_BLOCKS] = rows_int(&rows, 0), [TRACK_NOTICES] = rows_int(&rows, 1)},
        .lacking = rows_int(&rows, 3),
        .fault = (enum fault)rows_int(&rows, 2),
    };
}

void progress_store(struct db *db, const struct url *relay, const struct relay_progress *progress)
{
    db_run(db, "INSERT OR REPLACE INTO relays VALUES (?1, ?2, ?3, ?4, ?5)", db_text(relay->text),
           db_int(progress->held[TRACK_BLOCKS]), db_int(progress->held[TRACK_NOTICES]),
           db_int(progress->fault), db_int(progress->lacking));
}

bool progress_is_sound(const struct relay_progress *progress, const struct url *relay,
                       struct error *error)
{
    if (progress->lacking > 0 && progress->fault)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s has lost block %lld, and can't be refilled: %s"), relay->text,
                     (long long)progress->lacking, fault_text(progress->fault));
    if (progress->lacking > 0)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s has lost block %lld. The node refills it while it runs."), relay->text,
                     (long long)progress->lacking);
    return !progress->fault || failf(error, ERROR_NOT_PUBLISHED, _("Can't publish to %s: %s"),
                                     relay->text, fault_text(progress->fault));
}

relay_set progress_holders(const struct office *office, const struct relay_progress *relays,
                           enum track track, int64_t position)
{
    relay_set holders = 0;
    for (size_t i = 0; i < office->relay_count; i++)
        if (relays[i].held[track] >= position)
            holders |= 1U << i;
    return holders;
}

int64_t progress_final(const struct office *office, const struct relay_progress *relays,
                       enum track track)
{
    int64_t final = 0;
    for (size_t i = 0; i < office->relay_count; i++) {
        int64_t held = relays[i].held[track];
        if (held > final &&
            office_copies_suffice(office, progress_holders(office, relays, track, held)))
            final = held;
    }
    return final;
}
