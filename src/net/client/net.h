/*
 * Talking to relays and nodes. One thread owns the sockets. A flow opens a mailbox, sends
 * requests that never block, and takes what comes of them with net_wait().
 *
 * Connections are opened on demand and shared by all mailboxes. Nothing is retried
 * behind the caller's back, except that a request which meets a reused connection that turns out
 * to be dead is sent once more on a new one, and so is a REQ whose answer a NOTICE has put in
 * doubt. Every address passes the guard.
 */
#pragma once

#include "base/clock.h"
#include "core/nostr/filter.h"
#include "core/nostr/url.h"

struct net;

/* Cheap: TLS is set up when it is first needed. */
MUST_USE struct net *net_new(struct error *error);

/* Every mailbox must be gone. Waits for no relay and no name server. */
void net_free(struct net *net);
DEFINE_OWNED(net)

/*
 * From now on one relay, the process's own, is reached at this port of 127.0.0.1 and without TLS.
 * Call it once, before anything is asked of that relay.
 */
void net_reroute(struct net *net, const struct url *relay, uint16_t port);

/* Used by one thread at a time. */
struct mailbox;

/* `allow_local` lets its requests, and only its own, reach loopback addresses without TLS. */
MUST_USE struct mailbox *mailbox_new(struct net *net, bool allow_local);

/* Closes its open requests. */
void mailbox_free(struct mailbox *mailbox);
DEFINE_OWNED(mailbox)

/* From now on an event comes as unread text in `body`, to be parsed on other threads. */
void mailbox_keep_text(struct mailbox *mailbox);

/* Why a request got no answer, in our own words. The values are stored: only append. */
enum fault {
    FAULT_NONE,
    FAULT_ADDRESS,     /* the guard refused it */
    FAULT_NAME,        /* it doesn't resolve */
    FAULT_CONNECT,     /* nobody is there */
    FAULT_CERTIFICATE, /* TLS failed */
    FAULT_BUSY,        /* 429 to the upgrade */
    FAULT_PROTOCOL,    /* not a relay, a redirect, or a cut body */
    FAULT_DROPPED,     /* the connection ended */
    FAULT_CLOSED,      /* the relay ended the subscription */
    FAULT_FLOOD,       /* past a limit on size or number */
    FAULT_SILENT,      /* no answer in time */

    /* A relay's refusals. FAULT_CLOSED stands for one whose reason is none of these. */
    FAULT_NOTICE,       /* a NOTICE in the place of an answer, or before its EOSE */
    FAULT_RATE_LIMITED, /* it will pass */
    FAULT_TOO_MANY,     /* filters, values or subscriptions */
    FAULT_RESTRICTED,   /* it wants payment, work, a login, or other authors or kinds */
    FAULT_INVALID,
    FAULT_AHEAD, /* the event's time, by the relay's clock */
    FAULT_TOO_OLD,

    FAULT_NOT_KEPT, /* for callers that read back what a relay has accepted */
};

/* For JSON, and translated for people. */
const char *fault_name(enum fault fault);
const char *fault_text(enum fault fault);

/* Names a request within its mailbox; never 0, and never used twice. */
typedef uint64_t net_ticket;

enum message_type {
    MESSAGE_FAULT,    /* ends any request */
    MESSAGE_EVENT,    /* of a subscription */
    MESSAGE_EOSE,     /* once, after the stored events */
    MESSAGE_OK,       /* ends a publication */
    MESSAGE_RANGES,   /* of a reconciliation: its hex is the `body` */
    MESSAGE_RESPONSE, /* ends an HTTP call */
};

struct message {
    enum message_type type;
    net_ticket ticket;
    enum fault fault;    /* of a fault, and of an OK that refuses */
    struct event *event; /* has an event's shape; it is unchecked, and may match no filter */
    bool accepted;       /* of an OK; "nobody was listening" to an ephemeral event is a yes */
    int status;          /* of a response */
    int64_t epoch_ms;    /* of a response: by its Date, the Unix time at clock_ms() 0; or 0 */
    struct buf body;     /* of a response, or the NIP-42 challenge at an EOSE or a CLOSED */
};

void message_clear(struct message *message);

/*
 * Asks for stored events. It ends by itself at its EOSE, and the relay is sent CLOSE. A filter with
 * too many values goes as several, each with the whole limit.
 */
net_ticket net_query(struct mailbox *mailbox, const struct url *relay, const struct filter *filters,
                     size_t count);

/* The same, but it stays open for events to come. Its EOSE comes even if every limit is 0. */
net_ticket net_subscribe(struct mailbox *mailbox, const struct url *relay,
                         const struct filter *filters, size_t count);

/* NIP-77: opens a reconciliation, and sends its later messages. It lasts until it is closed. */
net_ticket net_reconcile(struct mailbox *mailbox, const struct url *relay,
                         const struct filter *filter, const char *hex);
void net_reconcile_on(struct mailbox *mailbox, const struct url *relay, net_ticket ticket,
                      const char *hex);

/* Events reach one relay in the order of these calls. A KIND_AUTH goes as NIP-42 says. */
net_ticket net_publish(struct mailbox *mailbox, const struct url *relay, const struct event *event);

/*
 * Calls `path`, such as "/note", below `api`, or `api` itself if the path is empty: a POST of
 * `json`, or a GET if that is NULL.
 */
net_ticket net_call(struct mailbox *mailbox, const struct url *api, const char *path,
                    const char *json);

/* A call for the relay's NIP-11 document. */
net_ticket net_describe(struct mailbox *mailbox, const struct url *relay);

/* Ends a request; nothing more of it is delivered. One that has ended is fine. */
void net_close(struct mailbox *mailbox, net_ticket ticket);

/* Drops the connection to a relay that has gone quiet, so that the next request opens a new one. */
void net_hang_up(struct mailbox *mailbox, const struct url *relay);

/*
 * Fills `message` with the next one, for the caller to clear, or returns false when the patience
 * is over, even if messages wait. Relays take turns, so that a flood from one delays no other.
 */
MUST_USE bool net_wait(struct mailbox *mailbox, struct patience patience, struct message *message);

/* The same for a message that is there already. It never blocks, and gives up amid much rubbish. */
MUST_USE bool net_poll(struct mailbox *mailbox, struct message *message);
