#include "node/sync/herald.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "core/wire/query.h"
#include "node/ledger/books.h"
#include "node/ledger/sealer.h"
#include "node/sync/parcel.h"

#include <string.h>

enum {
    ANSWER_MS = 10000,
    LOOK_EVERY_MS = 500,
    RETRY_FIRST_MS = 250,
    RETRY_MOST_MS = SECONDS_PER_HOUR * MS_PER_SECOND,
    BITS_A_BYTE = 8
};

/* What one root relay has been seen to hold. */
struct root {
    struct digest record;
    struct digest head;
    size_t failures;
    int64_t retry_at; /* by clock_ms() */
};

struct herald {
    const struct node_setup *setup;
    struct pin circle;
    struct root_relays relays;
    struct root roots[ROOT_RELAYS_MAX];
    struct cancel *stop;
    pthread_t thread;

    int64_t sealed_until; /* as last logged */
    struct event *head;   /* the newest that has come due, or NULL */
    int64_t head_until;
    size_t failures; /* to fetch the next */
    int64_t retry_at;
};

/* Each circle has a second of its own, so that all circles' heads spread over the day. */
static int64_t offset_of(const struct digest *circle)
{
    struct hex_text id = digest_hex(circle);
    struct digest digest = digest_of(id.text, strlen(id.text));
    uint32_t start = 0;
    for (size_t i = 0; i < sizeof start; i++)
        start = start << BITS_A_BYTE | digest.bytes[i];
    return start % SECONDS_PER_DAY;
}

/* Another witness may have written it, so it comes from the circle's relays. */
static void fetch_head(struct herald *herald, struct db *db, int64_t until)
{
    OWNED(office) *office = books_office(db, NULL);
    OWNED(mailbox) *mailbox = mailbox_new(herald->setup->net, herald->setup->allow_local);
    SCOPED(filter) filter = query_heads(&herald->circle.id, SIGNERS_MAX);
    for (size_t i = 0; office && i < office->signer_count; i++)
        filter_add_author(&filter, &office->signers[i]);
    for (size_t i = 0; office && i < office->relay_count; i++)
        net_query(mailbox, &office->relays[i].url, &filter, 1);
    struct patience patience = patience_for(ANSWER_MS, herald->stop);
    for (size_t owed = office ? office->relay_count : 0; owed > 0 && herald->head_until < until;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        owed -= message.type != MESSAGE_EVENT;
        if (message.type != MESSAGE_EVENT || message.event->kind != KIND_HEAD)
            continue;
        OWNED(office) *then = books_office_after(db, seal_claimed_height(message.event), NULL);
        struct seal seal;
        if (then && seal_verify(&seal, message.event, then) && seal.until >= until) {
            event_release(&herald->head);
            herald->head = TAKE(message.event);
            herald->head_until = seal.until;
        }
    }
}

/* If the node was off when one came due, the present head stands in for it. */
static void follow_seals(struct herald *herald, struct db *db)
{
    int64_t offset = offset_of(&herald->circle.id);
    int64_t newest = sealer_sealed_until(db);
    int64_t due = db_number(db, "SELECT until FROM seals WHERE until <= ?1 ORDER BY day DESC",
                            db_int(clock_now() - offset));
    if (newest > max_int64(due, herald->sealed_until))
        setup_log(herald->setup, _("The new head goes to the root relays by %s."),
                  clock_to_http(newest + offset).text);
    herald->sealed_until = newest;
    if (due <= herald->head_until || clock_ms() < herald->retry_at)
        return;
    fetch_head(herald, db, due);
    herald->failures = due <= herald->head_until ? 0 : herald->failures + 1;
    herald->retry_at = clock_ms() + backoff_ms(herald->failures + 1, RETRY_FIRST_MS, RETRY_MOST_MS);
}

/*
 * A root relay takes each only after the one before, and is sent all that it has lost. It may
 * rightly hold a newer record, from the witness that has the circle key.
 */
static enum fault announce(struct herald *herald, struct db *db, const struct url *url,
                           struct event *record)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT event FROM notices WHERE id = ?1", db_digest(&herald->circle.id));
    OWNED(event) *found = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    rows_clear(&rows);
    struct event *const events[] = {found, record, herald->head};
    OWNED(mailbox) *mailbox = mailbox_new(herald->setup->net, herald->setup->allow_local);
    enum fault refusal = FAULT_NONE;
    for (size_t i = 0; i < ARRAY_LEN(events); i++) {
        if (!events[i])
            continue;
        struct parcel borrowed = {.events = {events[i]}, .count = 1};
        enum fault fault = parcel_look_up(&borrowed, mailbox, url, herald->stop);
        if (fault || (fault = parcel_deliver(&borrowed, mailbox, url, herald->stop)))
            return fault;
        refusal = borrowed.held[0] ? FAULT_NONE : borrowed.refusal;
    }
    return refusal;
}

static void serve_root(struct herald *herald, struct db *db, size_t index, struct event *record)
{
    struct root *root = &herald->roots[index];
    const struct url *url = &herald->relays.urls[index];
    struct root wanted = {.record = record ? record->id : root->record,
                          .head = herald->head ? herald->head->id : root->head};
    if (clock_ms() < root->retry_at ||
        (digest_equal(&wanted.record, &root->record) && digest_equal(&wanted.head, &root->head)))
        return;
    enum fault fault = announce(herald, db, url, record);
    if (cancel_is_raised(herald->stop))
        return;
    if (!fault) {
        *root = wanted;
        setup_log(herald->setup,
                  herald->head ? _("The root relay %s holds the circle's head.")
                               : _("The root relay %s holds the circle's record."),
                  url->text);
        return;
    }
    if (root->failures++ == 0)
        setup_log(herald->setup, _("Can't publish to the root relay %s, and will try again. %s"),
                  url->text, fault_text(fault));
    root->retry_at = clock_ms() + backoff_ms(root->failures, RETRY_FIRST_MS, RETRY_MOST_MS);
}

static void *run(void *argument)
{
    struct herald *herald = argument;
    OWNED(db) *db = setup_connect(herald->setup);
    struct patience patience = {NEVER, herald->stop};
    while (db && !patience_is_over(patience)) {
        follow_seals(herald, db);
        OWNED(event) *record = notices_newest(db, KIND_RECORD, NULL);
        for (size_t i = 0; i < herald->relays.count && db_check(db, NULL); i++)
            serve_root(herald, db, i, record);
        patience_sleep(patience, LOOK_EVERY_MS);
    }
    return NULL;
}

struct herald *herald_new(const struct node_setup *setup, const struct pin *circle,
                          const struct root_relays *roots)
{
    struct herald *herald = xmalloc(sizeof *herald);
    *herald =
        (struct herald){.setup = setup, .circle = *circle, .relays = *roots, .stop = cancel_new()};
    herald->thread = thread_start(run, herald);
    return herald;
}

void herald_free(struct herald *herald)
{
    cancel_raise(herald->stop);
    pthread_join(herald->thread, NULL);
    cancel_free(herald->stop);
    event_release(&herald->head);
    free(herald);
}
