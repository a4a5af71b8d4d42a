/* The listening socket, and the server's thread. */
#include "base/i18n.h"
#include "base/memory.h"
#include "base/thread.h"
#include "net/server/peer.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ACCEPTS_AT_ONCE = 32,
    /* For the library's own sockets and those just dropped, and for the rest of the program. */
    SPARE_SOCKETS = 8 + 2 * ACCEPTS_AT_ONCE,
    SPARE_FILES = 256,
    /* The library gives each WebSocket a buffer of this size, and hands a message on in pieces. */
    PIECE_SIZE = 4096,
    /* The kernel would let a socket's buffer grow to megabytes for a client that reads nothing. */
    SEND_BUFFER_SIZE = 1 << 18,
    ACCEPT_PAUSE_US = 100000
};

struct server_limits server_usual_limits(void)
{
    return (struct server_limits){.body_max = 64 << 10,
                                  .message_max = 128 << 10,
                                  .backlog_max = 4 << 20,
                                  .memory_max = 48 << 20,
                                  .connections_max = 4096,
                                  .receive_s = 15,
                                  .answer_s = 25,
                                  .client_connections_max = 64,
                                  .client_requests_per_s = 50,
                                  .client_burst = 200,
                                  .unnamed_share = 10};
}

static void accept_some(struct server *server, struct lws *listener)
{
    for (size_t i = 0; i < ACCEPTS_AT_ONCE; i++) {
        struct sockaddr_storage from = {0};
        int socket = accept4(lws_get_socket_fd(listener), (struct sockaddr *)&from,
                             &(socklen_t){sizeof from}, SOCK_NONBLOCK | SOCK_CLOEXEC);
        struct address address;
        if (socket < 0 && (errno == EMFILE || errno == ENFILE)) {
            wire_set_reading(listener, false);
            lws_set_timer_usecs(listener, ACCEPT_PAUSE_US);
        }
        if (socket < 0)
            return;
        if (address_of_socket(&address, (struct sockaddr *)&from))
            peer_accept(server, socket, &address, listener == server->side_door);
        else
            close(socket);
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t length)
{
    (void)user;
    struct peer *peer = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (peer)
        return peer_handle(peer, reason, in, length) ? 0 : -1;
    if (reason == LWS_CALLBACK_RAW_RX_FILE) {
        struct server *server = lws_context_user(lws_get_context(wsi));
        if (wsi == server->bell)
            server->setup.sockets.rung(server->setup.sockets.context);
        else
            accept_some(server, wsi);
    }
    if (reason == LWS_CALLBACK_TIMER)
        wire_set_reading(wsi, true);
    return 0;
}

static const struct lws_protocols protocols[] = {
    {.name = "krog",
     .callback = on_event,
     .rx_buffer_size = PIECE_SIZE,
     .tx_packet_size = WIRE_BUFFER_SIZE},
    {0},
};

static void write_answers(struct server *server)
{
    for (struct reply *reply; (reply = replies_take(server->replies)); reply_free(reply))
        if (reply->peer)
            exchange_answer(reply->peer, reply->status, reply->json);
}

static void *run(void *argument)
{
    struct server *server = argument;
    while (!server->stopping) {
        lws_service(server->context, 0);
        write_answers(server);
    }
    write_answers(server);
    /* The peers end with the context, and by then their replies may be gone. */
    struct peer *peer;
    LIST_FOREACH (peer, &server->peers, link)
        exchange_clear(peer);
    return NULL;
}

static bool set_option(int socket, int level, int option)
{
    return setsockopt(socket, level, option, &(int){1}, sizeof(int)) == 0;
}

/* Accepted sockets inherit these options. */
static bool listen_at(int socket, const struct addrinfo *place)
{
    return set_option(socket, SOL_SOCKET, SO_REUSEADDR) &&
           set_option(socket, IPPROTO_TCP, TCP_NODELAY) &&
           setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_SIZE}, sizeof(int)) == 0 &&
           (place->ai_family != AF_INET6 || set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY)) &&
           bind(socket, place->ai_addr, place->ai_addrlen) == 0 && listen(socket, SOMAXCONN) == 0;
}

static uint16_t bound_port(int socket)
{
    struct sockaddr_in6 bound = {0}; /* IPv4 has its port in the same place */
    getsockname(socket, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    return ntohs(bound.sin6_port);
}

/* We bind it ourselves, since the library binds every address when IPv6 is on. -1 on failure. */
static int open_listener(const char *address, uint16_t number, struct error *error)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
    struct addrinfo *place;
    AUTO_FREE char *port = xasprintf("%d", number);
    if (getaddrinfo(address, port, &hints, &place) != 0) {
        error_setf(error, ERROR_USAGE,
                   _("The address to listen on must be numeric, such as 127.0.0.1 or ::1."));
        return -1;
    }
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || !listen_at(listener, place)) {
        error_setf(error, errno == EADDRINUSE ? ERROR_IN_USE : ERROR_SYSTEM,
                   _("Can't listen on port %s of %s: %s. Choose another address or port."), port,
                   address, strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(place);
    return listener;
}

static size_t connections_possible(size_t wanted)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return wanted;
    return min_size(wanted, files.rlim_cur - min_size(SPARE_FILES, files.rlim_cur / 2));
}

/* Takes the descriptor, which may be -1. NULL on failure. */
static struct lws *watch(struct server *server, int descriptor)
{
    if (descriptor < 0)
        return NULL;
    return lws_adopt_descriptor_vhost(server->vhost, LWS_ADOPT_RAW_FILE_DESC,
                                      (lws_sock_file_fd_type){.filefd = descriptor},
                                      protocols[0].name, NULL);
}

/* Takes the listener. */
static bool start_library(struct server *server, int listener)
{
    const struct server_limits *limits = &server->setup.limits;
    struct lws_context_creation_info settings = wire_settings(
        protocols, limits->connections_max + SPARE_SOCKETS, limits->receive_s + limits->answer_s);
    /* Pings keep an idle WebSocket open through a proxy, and find one that has died. */
    static const lws_retry_bo_t pings = {.secs_since_valid_ping = 50,
                                         .secs_since_valid_hangup = 170};
    settings.retry_and_idle_policy = &pings;
    settings.user = server;
    /* From 4.4 the library gives a request to the first vhost with our port, and has one itself. */
    settings.port = CONTEXT_PORT_NO_LISTEN_SERVER;
    server->context = lws_create_context(&settings);
    server->vhost = server->context ? lws_create_vhost(server->context, &settings) : NULL;
    if (!server->vhost) {
        close(listener);
        return false;
    }
    if (!watch(server, listener))
        return false;
    if (server->setup.has_side_door) {
        int door = open_listener("127.0.0.1", 0, NULL);
        server->side_port = door < 0 ? 0 : bound_port(door);
        server->side_door = watch(server, door);
    }
    const struct cancel *bell = server->setup.sockets.bell;
    if (bell)
        server->bell = watch(server, fcntl(cancel_fd(bell), F_DUPFD_CLOEXEC, 0));
    return (server->side_door || !server->setup.has_side_door) && (server->bell || !bell);
}

static void destroy(struct server *server)
{
    if (server->context)
        lws_context_destroy(server->context);
    throttle_free(server->throttle);
    free(server);
}

struct server *server_new(const struct server_setup *setup, struct error *error)
{
    int listener = open_listener(setup->address, setup->port, error);
    if (listener < 0)
        return NULL;
    struct server *server = xcalloc(1, sizeof *server);
    server->setup = *setup;
    server->setup.port = bound_port(listener);
    server->setup.limits.connections_max = connections_possible(setup->limits.connections_max);
    crowd_init(&server->crowd);
    server->throttle = throttle_new(&setup->limits);
    if (!start_library(server, listener)) {
        destroy(server);
        error_set(error, ERROR_SYSTEM);
        return NULL;
    }
    server->replies = replies_new(server->context);
    server->thread = thread_start(run, server);
    return server;
}

void server_free(struct server *server)
{
    server->stopping = true;
    lws_cancel_service(server->context);
    pthread_join(server->thread, NULL);
    replies_close(server->replies);
    destroy(server);
}

uint16_t server_port(const struct server *server)
{
    return server->setup.port;
}

uint16_t server_side_port(const struct server *server)
{
    return server->side_port;
}
