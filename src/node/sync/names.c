#include "node/sync/names.h"

#include "core/nostr/event.h"
#include "core/wire/home_record.h"
#include "core/wire/query.h"
#include "node/ledger/books.h"
#include "node/ledger/notices.h"

enum {
    ANSWER_MS = 10000,
    KEYS_AT_ONCE = FILTER_RESULTS_MIN / 2 /* some relays keep two versions of each */
};

static struct event *stored_name(struct db *db, const struct key *member, int kind)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT event FROM names JOIN notices ON number = notice WHERE "
                                 "key = ?1 AND names.kind = ?2",
                                 db_key(member), db_int(kind));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

/* A profile is ours to keep only if its author has made a home here. */
static bool is_news(const struct name_source *source, const struct event *event)
{
    struct home_record home;
    struct profile profile;
    OWNED(event) *old = stored_name(source->db, &event->author, event->kind);
    if (old && (digest_equal(&old->id, &event->id) || !event_replaces(event, old)))
        return false;
    bool belongs = event->kind == KIND_HOME
                       ? home_record_from_event(&home, event) &&
                             pin_equal(&home.pin, source->pin) &&
                             books_has_joined(source->db, &event->author)
                       : profile_from_event(&profile, event) &&
                             db_number(source->db, "SELECT count(*) FROM names WHERE key = ?1",
                                       db_key(&event->author)) > 0;
    return belongs && event_size(event) <= EVENT_WRITTEN_MAX && event_is_authentic(event);
}

static void store(struct name_source *source, const struct event *event)
{
    struct db *db = source->db;
    db_begin(db, DB_REPEATABLE);
    bool is_new = is_news(source, event); /* another thread may have been quicker */
    if (is_new) {
        db_run(db,
               "DELETE FROM notices WHERE number ="
               "  (SELECT notice FROM names WHERE key = ?1 AND kind = ?2)",
               db_key(&event->author), db_int(event->kind));
        db_run(db, "INSERT OR REPLACE INTO names VALUES (?1, ?2, ?3)", db_key(&event->author),
               db_int(event->kind), db_int(notices_add_foreign(db, event)));
    }
    source->stored += db_commit(db, NULL) && is_new;
}

static enum fault gather_some(struct name_source *source, const struct key *keys, size_t count)
{
    struct filter filters[] = {query_homes(keys, count), query_profiles(keys, count)};
    net_ticket ticket = net_query(source->mailbox, source->relay, filters, ARRAY_LEN(filters));
    SCOPED(event_list) found = {0};
    SCOPED(message) message = {0};
    struct patience patience = patience_for(ANSWER_MS, source->cancel);
    while (net_wait(source->mailbox, patience, &message) && message.type == MESSAGE_EVENT) {
        if (filter_matches(&filters[0], message.event) ||
            filter_matches(&filters[1], message.event))
            event_list_add(&found, TAKE(message.event));
        message_clear(&message);
    }
    net_close(source->mailbox, ticket);

    for (size_t i = 0; i < ARRAY_LEN(filters); i++) {
        for (size_t j = 0; j < found.count; j++)
            if (filter_matches(&filters[i], found.items[j]) && is_news(source, found.items[j]))
                store(source, found.items[j]);
        filter_clear(&filters[i]);
    }
    return message.ticket ? message.fault : FAULT_SILENT;
}

static size_t members_after(struct db *db, struct key after, struct key keys[KEYS_AT_ONCE])
{
    size_t count = 0;
    SCOPED(rows) rows =
        db_query(db, "SELECT key FROM joins WHERE key > ?1 ORDER BY key", db_key(&after));
    while (count < KEYS_AT_ONCE && rows_next(&rows))
        keys[count++] = rows_key(&rows, 0);
    return count;
}

enum fault names_gather(struct name_source *source)
{
    struct key keys[KEYS_AT_ONCE];
    enum fault fault = FAULT_NONE;
    for (size_t count = members_after(source->db, (struct key){0}, keys); count > 0 && !fault;
         count = members_after(source->db, keys[count - 1], keys))
        fault = gather_some(source, keys, count);
    return fault;
}

enum fault names_follow(struct name_source *source, const struct event *home)
{
    return home->kind == KIND_HOME && is_news(source, home) ? gather_some(source, &home->author, 1)
                                                            : FAULT_NONE;
}

bool names_lack_profiles(struct db *db)
{
    return db_number(db, "SELECT 1 FROM names GROUP BY key HAVING count(*) = 1");
}
