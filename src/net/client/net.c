/* The net's thread: it takes requests, moves bytes, and tends what is open. */
#include "base/memory.h"
#include "base/thread.h"
#include "net/client/call.h"
#include "net/client/connection.h"
#include "net/client/dial.h"

#include <sys/eventfd.h>
#include <unistd.h>

struct net_setup net_usual_setup(void)
{
    return (struct net_setup){.resolve = resolve_by_system,
                              .address_ms = 6000,
                              .connect_ms = 20000,
                              .call_ms = 30000,
                              .clogged_ms = 2000,
                              .idle_ms = 150000,
                              .reuse_ms = 1500};
}

void net_stir(struct net *net)
{
    if (net->has_news)
        return;
    net->has_news = true;
    eventfd_write(net->bell, 1);
}

struct news {
    struct request_list requests;
    bool has_closures;
    bool stopping;
};

static void take_news(struct net *net, struct news *news)
{
    LOCKED(&net->lock);
    TAILQ_INIT(&news->requests);
    TAILQ_CONCAT(&news->requests, &net->inbox, link);
    news->has_closures = net->has_closures;
    news->stopping = net->stopping;
    net->has_news = net->has_closures = false;
}

/* Gives the time by which it must be called again. */
static int64_t act_on(struct net *net, struct news *news)
{
    struct request *next;
    for (struct request *request = TAILQ_FIRST(&news->requests); request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->type != REQUEST_HANG_UP && !request_is_wanted(request))
            request_drop(request);
        else if (request->type == REQUEST_CALL)
            calls_add(net, request);
        else
            connections_add(net, request);
    }
    int64_t due = connections_tend(net, news->has_closures);
    due = min_int64(due, calls_tend(net, news->has_closures));
    mailboxes_wake(net);
    return due;
}

static void *run(void *argument)
{
    struct net *net = argument;
    for (;;) {
        struct news news;
        take_news(net, &news);
        int64_t due = act_on(net, &news);
        if (news.stopping)
            break;
        if (dials_wait(net, net->bell, due))
            eventfd_read(net->bell, &(eventfd_t){0});
    }
    connections_close(net);
    calls_close(net);
    return NULL;
}

struct net *net_new_with(const struct net_setup *setup, struct error *error)
{
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) {
        error_set(error, ERROR_SYSTEM);
        return NULL;
    }
    struct net *net = xmalloc(sizeof *net);
    *net = (struct net){.setup = *setup, .bell = bell, .lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&net->inbox);
    net->thread = thread_start(run, net);
    return net;
}

struct net *net_new(struct error *error)
{
    struct net_setup setup = net_usual_setup();
    return net_new_with(&setup, error);
}

void net_reroute(struct net *net, const struct url *relay, uint16_t port)
{
    LOCKED(&net->lock);
    net->rerouted = *relay;
    net->side_door = (struct url){.host = "127.0.0.1", .path = "/", .port = port};
}

static void stop(struct net *net)
{
    LOCKED(&net->lock);
    net->stopping = true;
    net_stir(net);
}

void net_free(struct net *net)
{
    stop(net);
    pthread_join(net->thread, NULL);
    SSL_CTX_free(net->tls);
    close(net->bell);
    pthread_mutex_destroy(&net->lock);
    free(net);
}
