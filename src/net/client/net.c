/* The net's thread: it takes requests, lets the library move bytes, and tends what is open. */
#include "base/memory.h"
#include "base/thread.h"
#include "net/client/call.h"
#include "net/client/connection.h"
#include "net/client/dial.h"

enum {
    SOCKETS_MAX = 1024,
    WITHOUT_WAITING = -1
};

static const struct lws_protocols protocols[] = {WIRE_PROTOCOL(dial_callback), {0}};

struct net_setup net_usual_setup(void)
{
    return (struct net_setup){.resolve = resolve_by_system,
                              .address_ms = 6000,
                              .connect_ms = 20000,
                              .call_ms = 30000,
                              .clogged_ms = 2000,
                              .idle_ms = 150000};
}

void net_stir(struct net *net)
{
    if (net->has_news)
        return;
    net->has_news = true;
    pthread_cond_signal(&net->stirred);
    lws_cancel_service(net->context);
}

struct news {
    struct request_list requests;
    bool has_closures;
    bool stopping;
};

static bool has_sockets(const struct net *net)
{
    return !LIST_EMPTY(&net->connections) || !LIST_EMPTY(&net->calls);
}

/* With nothing open it sleeps here, since the library would wake up for its own chores. */
static void take_news(struct net *net, struct news *news)
{
    LOCKED(&net->lock);
    while (!net->has_news && !has_sockets(net))
        pthread_cond_wait(&net->stirred, &net->lock);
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

struct wake_up {
    lws_sorted_usec_list_t timer; /* first, so that it leads back to the alarm */
    struct lws_context *context;
};

static void ring(lws_sorted_usec_list_t *timer)
{
    lws_cancel_service(((struct wake_up *)timer)->context);
}

/* lws_service() ignores its time-out, and doesn't return for a timer either. */
static void serve_until(struct net *net, int64_t due)
{
    struct wake_up wake_up = {.context = net->context};
    if (due != NEVER)
        lws_sul_schedule(net->context, 0, &wake_up.timer, ring,
                         max_int64(0, due - clock_ms()) * LWS_US_PER_MS);
    lws_service(net->context, 0);
    lws_sul_cancel(&wake_up.timer);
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
        if (has_sockets(net))
            serve_until(net, due);
    }
    lws_service(net->context, WITHOUT_WAITING); /* for the last CLOSEs */
    connections_close(net);
    return NULL;
}

static void destroy(struct net *net)
{
    if (net->context)
        lws_context_destroy(net->context);
    SSL_CTX_free(net->tls);
    pthread_cond_destroy(&net->stirred);
    pthread_mutex_destroy(&net->lock);
    free(net);
}

struct net *net_new_with(const struct net_setup *setup, struct error *error)
{
    struct net *net = xmalloc(sizeof *net);
    *net = (struct net){
        .setup = *setup, .lock = PTHREAD_MUTEX_INITIALIZER, .stirred = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&net->inbox);

    int64_t longest_ms = max_int64(setup->connect_ms, setup->call_ms);
    struct lws_context_creation_info settings =
        wire_settings(protocols, SOCKETS_MAX, longest_ms / MS_PER_SECOND + 1);
    net->context = lws_create_context(&settings);
    net->vhost = net->context ? lws_create_vhost(net->context, &settings) : NULL;
    if (!net->vhost) {
        destroy(net);
        error_set(error, ERROR_SYSTEM);
        return NULL;
    }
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
    destroy(net);
}
