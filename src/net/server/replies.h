/* Answers on their way from any thread to a server's. It lasts until the last reply is sent. */
#pragma once

#include "net/server/server.h"
#include "net/socket/wire.h"

struct replies;

struct reply {
    STAILQ_ENTRY(reply) link;
    struct replies *replies;
    struct peer *peer; /* for the server's thread; NULL once nobody waits for it */
    int status;
    char *json;
};

MUST_USE struct replies *replies_new(struct lws_context *context);

/* From now on nothing is queued, and the context isn't touched. No peer may wait any more. */
void replies_close(struct replies *replies);

MUST_USE struct reply *reply_new(struct replies *replies, struct peer *peer);
void reply_free(struct reply *reply);
DEFINE_OWNED(reply)

/* The oldest that has been sent, or NULL. */
MUST_USE struct reply *replies_take(struct replies *replies);
