/* The inside of a net, where callers' threads and the net's own thread meet. For this folder. */
#pragma once

#include "net/client/setup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum request_type {
    REQUEST_QUERY,
    REQUEST_SUBSCRIPTION,
    REQUEST_RECONCILIATION,
    REQUEST_RANGES, /* the next message of one */
    REQUEST_PUBLICATION,
    REQUEST_CALL,
    REQUEST_HANG_UP,
};

/* Held by its mailbox until its last message is taken, and by the net's thread until it ends. */
struct request {
    atomic_int holders;

    /* Fixed once it is submitted */
    struct net *net;
    const struct mailbox *mailbox; /* only to compare: it may be gone */
    enum request_type type;
    net_ticket ticket;
    struct url url;
    bool allow_local;
    struct buf payload; /* filters, a whole EVENT frame, or a POST's body */
    size_t expected;    /* the sum of the filters' limits */
    size_t filter_count;
    struct digest event_id;
    net_ticket continues; /* of ranges */
    char *target;         /* of a call: its path and query */
    const char *accept;   /* of a call: a media type */
    bool posts;

    /* Under the net's lock */
    struct lane *lane; /* NULL once the caller is done with it */
    TAILQ_ENTRY(request) in_lane;

    /* For the net's thread, once it has left the inbox */
    TAILQ_ENTRY(request) link;
    int64_t subscription;
    bool may_resend;
    bool was_doubted; /* and so asked again */
    bool is_live;     /* past its EOSE */
    size_t events;
    size_t bytes;
};

TAILQ_HEAD(request_list, request);

struct net {
    struct net_setup setup;
    int bell; /* that wakes its thread */
    pthread_t thread;

    pthread_mutex_t lock;
    struct request_list inbox;
    LIST_HEAD(, mailbox) mailboxes;
    bool has_news;     /* the thread has been woken, and hasn't looked yet */
    bool has_closures; /* a caller has closed a request that hadn't ended */
    bool stopping;
    struct url rerouted; /* the relay that is reached at `side_door`, if that has a port */
    struct url side_door;

    /* For the net's thread */
    struct ssl_ctx_st *tls;
    LIST_HEAD(, dial) dials;
    LIST_HEAD(, connection) connections;
    LIST_HEAD(, http_call) calls;
};

/* Makes the net's thread look at everything again. The lock must be held. */
void net_stir(struct net *net);

/* For callers' threads. It takes the request, of which the fixed part is filled. */
net_ticket mailbox_submit(struct mailbox *mailbox, struct request *request);

/* Lets go of it. */
void request_drop(struct request *request);

/* The rest is for the net's thread. */

/* Takes the message's body, which for an event is its text. True if the mailbox is now full. */
bool request_deliver(struct request *request, struct message message);

/* Delivers its last message, and lets go of it. */
void request_end(struct request *request, struct message message);
void request_fail(struct request *request, enum fault fault);

bool request_is_wanted(struct request *request);

/* Whether too much from its relay waits in its mailbox. The net is stirred when that passes. */
bool request_is_clogged(struct request *request);

/* Wakes the callers for whom something was delivered: once for many messages. */
void mailboxes_wake(struct net *net);
