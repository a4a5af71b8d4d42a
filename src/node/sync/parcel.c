#include "node/sync/parcel.h"

#include <string.h>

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

size_t parcel_missing(const struct parcel *parcel)
{
    size_t missing = 0;
    for (size_t i = 0; i < parcel->count; i++)
        missing += !parcel->held[i];
    return missing;
}

size_t parcel_weight(const struct parcel *parcel)
{
    size_t weight = 0;
    for (size_t i = 0; i < parcel->count; i++)
        weight += strlen(parcel->events[i]->content);
    return weight;
}

/* What is signed again after a restore has the same id and another signature. */
static bool is_copy(const struct event *copy, const struct event *event)
{
    if (!digest_equal(&copy->id, &event->id))
        return false;
    bool is_signed_alike = memcmp(&copy->signature, &event->signature, SIGNATURE_SIZE) == 0;
    return is_signed_alike ? event_id_holds(copy) : event_is_authentic(copy);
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
    net_hang_up(mailbox, relay);
    return FAULT_SILENT;
}

enum fault parcel_send(const struct parcel *parcel, struct mailbox *mailbox,
                       const struct url *relay, struct cancel *cancel, bool *accepted)
{
    net_ticket tickets[PARCEL_MAX];
    size_t sent = 0;
    for (size_t i = 0; i < parcel->count; i++)
        if (!parcel->held[i])
            tickets[sent++] = net_publish(mailbox, relay, parcel->events[i]);

    enum fault fault = FAULT_NONE;
    size_t taken = 0;
    for (size_t ended = 0; ended < sent && !fault; ended++) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience_for(OK_MS, cancel), &message))
            break;
        fault = message.fault;
        taken += message.accepted;
    }
    for (size_t i = 0; i < sent; i++)
        net_close(mailbox, tickets[i]);
    *accepted = taken == sent;
    return fault;
}

enum fault parcel_deliver(struct parcel *parcel, struct mailbox *mailbox, const struct url *relay,
                          struct cancel *cancel)
{
    enum fault fault = FAULT_NONE;
    bool accepted = true;
    for (int try = 0; try < DELIVERY_TRIES && !fault && parcel_missing(parcel) > 0; try++) {
        /* What was refused twice will be refused again. */
        if (try > 1 && !accepted)
            break;
        parcel->was_resent |= try > 0;
        fault = parcel_send(parcel, mailbox, relay, cancel, &accepted);
        if (!fault)
            fault = parcel_look_up(parcel, mailbox, relay, cancel);
    }
    return fault;
}
