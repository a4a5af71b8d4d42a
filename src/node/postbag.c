#include "node/postbag.h"

#include "core/record.h"

static int64_t add_notice(struct db *db, const struct event *event, bool ours)
{
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, event);
    db_run(db, "INSERT OR IGNORE INTO notices VALUES (NULL, ?1, ?2, ?3, ?4, ?5)",
           db_digest(&event->id), db_int(event->kind), db_int(ours), db_int(event->created_at),
           db_text(text.data));
    return db_number(db, "SELECT number FROM notices WHERE id = ?1", db_digest(&event->id));
}

int64_t postbag_add(struct db *db, const struct event *event)
{
    if (event->kind == KIND_HEAD || event->kind == KIND_RECORD)
        db_run(db, "DELETE FROM notices WHERE kind = ?1 AND ours", db_int(event->kind));
    return add_notice(db, event, true);
}

void postbag_add_foreign(struct db *db, const struct event *event)
{
    if (event)
        add_notice(db, event, false);
}

void postbag_add_record(struct db *db, const struct keyset *keyset, const struct office *office)
{
    /* A relay replaces it only with one of a later second. */
    OWNED(event) *last = postbag_newest(db, KIND_RECORD, NULL);
    int64_t at = last ? max_int64(office->at, last->created_at + 1) : office->at;

    struct digest genesis = record_genesis_message(&office->pin);
    struct signature by_founder = signer_sign(keyset->founder, &genesis);
    OWNED(event) *record = record_to_event(office, &by_founder, at);
    signer_sign_event(keyset->circle, record);
    postbag_add(db, record);
}

struct event *postbag_newest(struct db *db, enum kind kind, int64_t *number)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT number, event FROM notices WHERE kind = ?1 AND ours = 1"
                                 "  ORDER BY number DESC LIMIT 1",
                                 db_int(kind));
    if (!rows_next(&rows))
        return NULL;
    if (number)
        *number = rows_int(&rows, 0);
    return rows_event(&rows, 1);
}

int64_t postbag_end(struct db *db, enum track track)
{
    if (track == TRACK_BLOCKS)
        return db_number(db, "SELECT max(height) FROM blocks");
    return db_number(db, "SELECT max(number) FROM notices");
}

void postbag_load(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                  int64_t last)
{
    static const char *const queries[TRACK_COUNT] = {
        [TRACK_BLOCKS] = "SELECT height, event FROM blocks WHERE height > ?1 AND height <= ?2"
                         "  ORDER BY height",
        [TRACK_NOTICES] = "SELECT number, event FROM notices WHERE number > ?1 AND number <= ?2"
                          "  ORDER BY number",
    };
    SCOPED(rows) rows = db_query(db, queries[track], db_int(after), db_int(last));
    while (parcel->count < PARCEL_MAX && rows_next(&rows)) {
        struct event *event = rows_event(&rows, 1);
        if (!event)
            return;
        parcel->events[parcel->count] = event;
        parcel->positions[parcel->count++] = rows_int(&rows, 0);
    }
}

struct relay_progress postbag_progress(struct db *db, const struct url *relay)
{
    SCOPED(rows) rows = db_query(db, "SELECT blocks, notices, fault FROM relays WHERE url = ?1",
                                 db_text(relay->text));
    if (!rows_next(&rows))
        return (struct relay_progress){0};
    return (struct relay_progress){
        .held = {[TRACK_BLOCKS] = rows_int(&rows, 0), [TRACK_NOTICES] = rows_int(&rows, 1)},
        .fault = (enum fault)rows_int(&rows, 2),
    };
}

void postbag_store_progress(struct db *db, const struct url *relay,
                            const struct relay_progress *progress)
{
    db_run(db, "INSERT OR REPLACE INTO relays VALUES (?1, ?2, ?3, ?4)", db_text(relay->text),
           db_int(progress->held[TRACK_BLOCKS]), db_int(progress->held[TRACK_NOTICES]),
           db_int(progress->fault));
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
