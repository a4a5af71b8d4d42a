#include "reader/prove/deliver.h"

#include <string.h>

enum {
    LOAD_MAX = 50,
    LOAD_MS = 10000,
    REST_MS = 500 /* once one relay holds a whole load, the others are worth this much longer */
};

/* One load on its way to one relay: each event is sent, and then all are asked for. */
struct drop {
    const struct url *url;
    net_ticket tickets[LOAD_MAX];
    bool accepted[LOAD_MAX];
    bool held[LOAD_MAX];
    size_t owed;
    net_ticket check;
    bool is_over;
};

struct load {
    struct mailbox *mailbox;
    struct event *const *events;
    size_t count;
    struct drop drops[RELAYS_MAX];
};

static void hear_check(const struct load *load, struct drop *drop, const struct message *message)
{
    drop->is_over = message->type != MESSAGE_EVENT;
    bool is_guarded = message->fault == FAULT_RESTRICTED || message->body.length > 0;
    for (size_t i = 0; i < load->count; i++)
        drop->held[i] |= drop->is_over ? is_guarded && drop->accepted[i]
                                       : event_equal(message->event, load->events[i]);
}

static void hear(const struct load *load, struct drop *drop, const struct message *message)
{
    if (message->ticket == drop->check)
        hear_check(load, drop, message);
    for (size_t i = 0; i < load->count; i++) {
        if (message->ticket != drop->tickets[i])
            continue;
        drop->accepted[i] = message->type == MESSAGE_OK && message->accepted;
        if (--drop->owed > 0)
            return;
        SCOPED(filter) filter = {.limit = load->count};
        for (size_t j = 0; j < load->count; j++)
            filter_add_id(&filter, &load->events[j]->id);
        drop->check = net_query(load->mailbox, drop->url, &filter, 1);
    }
}

/* Gives the relays that saw it through, since a silent one isn't worth waiting for again. */
static relay_set carry(struct load *load, const struct office *office, relay_set relays,
                       struct patience patience)
{
    for (size_t relay = 0; relay < office->relay_count; relay++) {
        struct drop *drop = &load->drops[relay];
        *drop = (struct drop){.url = &office->relays[relay].url, .owed = load->count};
        for (size_t i = 0; (relays >> relay & 1) && i < load->count; i++)
            drop->tickets[i] = net_publish(load->mailbox, drop->url, load->events[i]);
    }
    relay_set over = 0;
    patience = patience_within(patience, LOAD_MS);
    while (over != relays) {
        SCOPED(message) message = {0};
        if (!net_wait(load->mailbox, patience, &message))
            break;
        for (size_t relay = 0; relay < office->relay_count; relay++) {
            struct drop *drop = &load->drops[relay];
            hear(load, drop, &message);
            over |= (relay_set)drop->is_over << relay;
            if (drop->is_over && !memchr(drop->held, false, load->count))
                patience = patience_within(patience, REST_MS);
        }
    }
    return over;
}

void relays_deliver(struct reader *reader, struct event *const *events, size_t count,
                    size_t *holders, struct patience patience)
{
    const struct office *office = reader_office(reader);
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, NULL);
    relay_set relays = mailbox ? ((relay_set)1 << office->relay_count) - 1 : 0;
    for (size_t done = 0; done < count; done += LOAD_MAX) {
        struct load load = {mailbox, events + done, .count = min_size(count - done, LOAD_MAX)};
        relays = carry(&load, office, relays, patience);
        for (size_t i = 0; i < load.count; i++) {
            holders[done + i] = 0;
            for (size_t relay = 0; relay < office->relay_count; relay++)
                holders[done + i] += load.drops[relay].held[i];
        }
    }
}
