#include "net/server/replies.h"

#include "base/memory.h"
#include "base/thread.h"

#include <stdatomic.h>

struct replies {
    atomic_size_t holders; /* the server and each reply */
    pthread_mutex_t lock;
    struct lws_context *context; /* NULL once it is closed */
    STAILQ_HEAD(, reply) sent;
};

struct replies *replies_new(struct lws_context *context)
{
    struct replies *replies = xmalloc(sizeof *replies);
    *replies =
        (struct replies){.holders = 1, .lock = PTHREAD_MUTEX_INITIALIZER, .context = context};
    STAILQ_INIT(&replies->sent);
    return replies;
}

static void let_go(struct replies *replies)
{
    if (atomic_fetch_sub(&replies->holders, 1) > 1)
        return;
    pthread_mutex_destroy(&replies->lock);
    free(replies);
}

struct reply *reply_new(struct replies *replies, struct peer *peer)
{
    struct reply *reply = xmalloc(sizeof *reply);
    *reply = (struct reply){.replies = replies, .peer = peer};
    replies->holders++;
    return reply;
}

void reply_free(struct reply *reply)
{
    let_go(reply->replies);
    free(reply->json);
    free(reply);
}

static bool enqueue(struct replies *replies, struct reply *reply)
{
    LOCKED(&replies->lock);
    if (!replies->context)
        return false;
    if (STAILQ_EMPTY(&replies->sent))
        lws_cancel_service(replies->context);
    STAILQ_INSERT_TAIL(&replies->sent, reply, link);
    return true;
}

void reply_send(struct reply *reply, int status, const char *json)
{
    reply->status = status;
    reply->json = xstrdup(json);
    if (!enqueue(reply->replies, reply))
        reply_free(reply);
}

struct reply *replies_take(struct replies *replies)
{
    LOCKED(&replies->lock);
    struct reply *reply = STAILQ_FIRST(&replies->sent);
    if (reply)
        STAILQ_REMOVE_HEAD(&replies->sent, link);
    return reply;
}

static void stop_queueing(struct replies *replies)
{
    LOCKED(&replies->lock);
    replies->context = NULL;
}

void replies_close(struct replies *replies)
{
    stop_queueing(replies);
    for (struct reply *reply; (reply = replies_take(replies));)
        reply_free(reply);
    let_go(replies);
}
