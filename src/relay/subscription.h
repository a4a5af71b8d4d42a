/* A client's REQ or NEG-OPEN, answered a little at a time. For the server's thread. */
#pragma once

#include "net/server/server.h"
#include "relay/writer.h"

enum {
    REQ_FILTERS_MAX = 200,
    SUBSCRIPTION_NAME_MAX = 64,
    RECONCILED_MAX = 200000
};

/* What it is answered from, and to whom. */
struct counter {
    const struct shelf *shelf;
    struct peer *peer;
    bool vouches_for_all;
};

struct subscription {
    TAILQ_ENTRY(subscription) link;
    char *name;
    bool reconciles;
    enum {
        SUBSCRIPTION_SEARCHING,
        SUBSCRIPTION_SENDING,
        SUBSCRIPTION_WAITING, /* for live events, or for the next NEG-MSG */
        SUBSCRIPTION_ENDED,
    } stage;
    bool is_vouched; /* else what is held is followed by CLOSED, and not by EOSE */
    struct sieve *sieves;
    size_t sieve_count;
    size_t sieve_bytes;
    size_t searched; /* sieves */
    struct shelf_search search;
    struct negentropy_set found;
    size_t sent;
    char *message; /* of NIP-77, to be answered */
};

/* `first` and those after it are a REQ's filters, or a NEG-OPEN's filter and message. */
MUST_USE struct subscription *subscription_new(const struct counter *counter, const char *name,
                                               bool reconciles, const cJSON *first);
void subscription_free(struct subscription *subscription);

/* Tells the client why, with CLOSED or NEG-ERR. */
void subscription_end(struct subscription *subscription, struct peer *peer, const char *reason);

void subscription_take_message(struct subscription *subscription, struct peer *peer,
                               const char *message);

/* Whether subscription_work() would get on now, and so not while the client reads too slowly. */
bool subscription_has_work(const struct subscription *subscription, const struct peer *peer);

/* Takes about `steps` steps, each as much work as a row, and gives how many. */
size_t subscription_work(struct subscription *subscription, const struct counter *counter,
                         size_t steps);

/* Sends a new event if it is wanted. */
void subscription_offer(const struct subscription *subscription, struct peer *peer,
                        const struct writing *writing);

/* The memory that it takes. */
size_t subscription_size(const struct subscription *subscription);

/* Sends [type, subject, json, text], without the last two where they are NULL. */
void peer_say(struct peer *peer, const char *type, const char *subject, const char *json,
              const char *text);
