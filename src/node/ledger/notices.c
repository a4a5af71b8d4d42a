#include "node/ledger/notices.h"

#include "core/wire/record.h"

int64_t track_end(struct db *db, enum track track)
{
    if (track == TRACK_BLOCKS)
        return db_number(db, "SELECT max(height) FROM blocks");
    return db_number(db, "SELECT max(number) FROM notices");
}

static int64_t add_notice(struct db *db, const struct event *event, bool ours)
{
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, event);
    db_run(db, "INSERT OR IGNORE INTO notices VALUES (NULL, ?1, ?2, ?3, ?4, ?5)",
           db_digest(&event->id), db_int(event->kind), db_int(ours), db_int(event->created_at),
           db_text(text.data));
    return db_number(db, "SELECT number FROM notices WHERE id = ?1", db_digest(&event->id));
}

int64_t notices_add(struct db *db, const struct event *event)
{
    if (event->kind == KIND_HEAD || event->kind == KIND_RECORD)
        db_run(db, "DELETE FROM notices WHERE kind = ?1 AND ours", db_int(event->kind));
    return add_notice(db, event, true);
}

int64_t notices_add_foreign(struct db *db, const struct event *event)
{
    return event ? add_notice(db, event, false) : 0;
}

void notices_add_record(struct db *db, const struct keyset *keyset, const struct office *office)
{
    /* A relay replaces it only with one of a later second. */
    OWNED(event) *last = notices_newest(db, KIND_RECORD, NULL);
    OWNED(signer) *circle_key = keyset_circle_key(keyset, office);
    if (!circle_key || (last && record_claimed_height(last) > office->height))
        return;
    int64_t at = last ? max_int64(office->at, last->created_at + 1) : office->at;

    struct digest genesis = record_genesis_message(&office->pin);
    struct signature by_founder;
    if (keyset->founder)
        by_founder = signer_sign(keyset->founder, &genesis);
    else if (!last || record_holds(last, office) ||
             !signature_from_hex(&by_founder, tag_value(tags_one(event_tags(last), "g"), 2)))
        return;
    OWNED(event) *record = record_to_event(office, &by_founder, at);
    signer_sign_event(circle_key, record);
    notices_add(db, record);
}

struct event *notices_newest(struct db *db, enum kind kind, int64_t *number)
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
