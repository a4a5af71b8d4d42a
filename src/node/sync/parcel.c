#include "node/sync/parcel.h"

enum {
    ANSWER_MS = 10000,
    OK_MS = 5000,
    DELIVERY_TRIES = 5
};

void parcel_clear(struct parcel *parcel)
{
    for (size_t i = 0; i < parcel->count; i++)
        event_free(parcel->events[i]);
    *parcel = (struct parcel){0};
}

void parcel_load(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                 int64_t last)
{
    parcel_load_some(parcel, db, track, after, last, PARCEL_MAX);
}

void parcel_load_some(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                      int64_t last, size_t count)
{
    static const char *const queries[TRACK_COUNT] = {
        [TRACK_BLOCKS] = "SELECT height, event FROM blocks WHERE height > ?1 AND height <= ?2"
                         "  ORDER BY height",
        [TRACK_NOTICES] = "SELECT number, event FROM notices WHERE number > ?1 AND number <= ?2"
                          "  ORDER BY number",
    };
    SCOPED(rows) rows = db_query(db, queries[track], db_int(after), db_int(last));
    for (size_t added = 0; added < count && rows_next(&rows); added++) {
        struct event *event = rows_event(&rows, 1);
        if (!event)
            return;
        parcel->events[parcel->count] = event;
        parcel->positions[parcel->count++] = rows_int(&rows, 0);
    }
}

size_t parcel_missing(const struct parcel *parcel)
{
    size_t missing = 0;
    for (size_t i = 0; i < parcel->count; i++)
        missing += !parcel->held[i];
    return missing;
}

bool parcel_may_be_replaced(const struct event *event)
{
    return event->kind == KIND_PROFILE || event->kind == KIND_HOME || event->kind == KIND_HEAD ||
           event->kind == KIND_RECORD || event->kind == KIND_APPLICATION_DATA;
}

/* What is signed again after a restore has the same id and another signature. */
static bool is_copy(const struct event *copy, const struct event *event)
{
    return digest_equal(&copy->id, &event->id) &&
           (event_equal(copy, event) || event_is_authentic(copy));
}

static void mark_held(struct parcel *parcel, const struct event *copy)
{
    for (size_t i = 0; i < parcel->count; i++)
        parcel->held[i] = parcel->held[i] || is_copy(copy, parcel->events[i]);
}

static net_ticket ask_for_missing(const struct parcel *parcel, struct mailbox *mailbox,
                                  const struct url *relay)
{
    SCOPED(filter) filter = {.limit = PARCEL_MAX};
    for (size_t i = 0; i < parcel->count; i++)
        if (!parcel->held[i])
            filter_add_id(&filter, &parcel->events[i]->id);
    return net_query(mailbox, relay, &filter, 1);
}

enum fault parcel_look_up(struct parcel *parcel, struct mailbox *mailbox, const struct url *relay,
                          struct cancel *cancel)
{
    if (parcel_missing(parcel) == 0)
        return FAULT_NONE;
    net_ticket ticket = ask_for_missing(parcel, mailbox, relay);
    struct patience patience = patience_for(ANSWER_MS, cancel);
    for (;;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        if (message.type != MESSAGE_EVENT)
            return message.fault;
        size_t before = parcel_missing(parcel);
        mark_held(parcel, message.event);
        /* A slow line gets its time as long as it brings what was asked for. */
        if (parcel_missing(parcel) < before)
            patience = patience_for(ANSWER_MS, cancel);
    }
    net_close(mailbox, ticket);
    if (!cancel_is_raised(cancel))
        net_hang_up(mailbox, relay);
    return FAULT_SILENT;
}

/* Sends those that aren't held. An OK proves nothing, but a refusal tells the reason. */
static enum fault send_missing(struct parcel *parcel, struct mailbox *mailbox,
                               const struct url *relay, struct cancel *cancel)
{
    net_ticket tickets[PARCEL_MAX];
    size_t sent = 0;
    for (size_t i = 0; i < parcel->count; i++)
        if (!parcel->held[i])
            tickets[sent++] = net_publish(mailbox, relay, parcel->events[i]);

    enum fault fault = FAULT_NONE;
    parcel->refusal = FAULT_NOT_KEPT;
    for (size_t ended = 0; ended < sent && !fault; ended++) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience_for(OK_MS, cancel), &message))
            break;
        if (message.type != MESSAGE_OK)
            fault = message.fault;
        else if (message.fault && parcel->refusal != FAULT_RATE_LIMITED)
            parcel->refusal = message.fault;
    }
    for (size_t i = 0; i < sent; i++)
        net_close(mailbox, tickets[i]);
    return fault;
}

enum fault parcel_deliver(struct parcel *parcel, struct mailbox *mailbox, const struct url *relay,
                          struct cancel *cancel)
{
    enum fault fault = FAULT_NONE;
    for (int try = 0; try < DELIVERY_TRIES && !fault && parcel_missing(parcel) > 0; try++) {
        /* What was refused twice will be refused again. */
        if (try > 1 && parcel->refusal != FAULT_NOT_KEPT)
            break;
        fault = send_missing(parcel, mailbox, relay, cancel);
        if (!fault)
            fault = parcel_look_up(parcel, mailbox, relay, cancel);
        if (!fault && parcel->refusal == FAULT_RATE_LIMITED && parcel_missing(parcel) > 0)
            fault = FAULT_RATE_LIMITED;
    }
    return fault;
}
