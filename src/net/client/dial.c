#include "net/client/dial.h"

#include "base/memory.h"
#include "base/thread.h"
#include "net/socket/tls.h"

#include <string.h>

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
    /* libwebsockets cuts a longer one, and would check the certificate against what is left. */
    HOST_HEADER_MAX = 119
};

static char *host_header(const struct url *url)
{
    SCOPED(buf) header = {0};
    buf_addf(&header, strchr(url->host, ':') ? "[%s]" : "%s", url->host);
    if (url->port != (url->tls ? HTTPS_PORT : HTTP_PORT))
        buf_addf(&header, ":%d", url->port);
    return buf_take(&header);
}

static bool prepare_tls(struct net *net)
{
    if (net->tls)
        return true;
    net->tls = tls_context_new();
    struct lws_context_creation_info settings = {.options = LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT,
                                                 .provided_client_ssl_ctx = net->tls};
    return net->tls && lws_init_vhost_client_ssl(&settings, net->vhost) == 0;
}

static void hang_up(struct dial *dial)
{
    if (!dial->wsi)
        return;
    lws_set_opaque_user_data(dial->wsi, NULL);
    wire_close(TAKE(dial->wsi));
}

/* The library is given the checked address, so it never resolves the name a second time. */
static void try_next_address(struct dial *dial)
{
    struct address_text address = address_text(&dial->addresses.items[dial->tried++]);
    AUTO_FREE char *host = host_header(dial->url);
    struct lws_client_connect_info info = {
        .context = dial->net->context,
        .vhost = dial->net->vhost,
        .address = address.text,
        .port = dial->url->port,
        .host = host,
        .path = dial->target,
        .method = dial->method,
        .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (dial->url->tls ? LCCSCF_USE_SSL : 0),
        .alpn = "http/1.1",
        .local_protocol_name = "krog",
        .opaque_user_data = dial,
    };
    dial->stage = DIAL_CONNECTING;
    dial->address_deadline = clock_ms() + dial->net->setup.address_ms;
    dial->wsi = lws_client_connect_via_info(&info);
}

static bool allows_local(const struct dial *dial)
{
    return dial->allow_local || dial->url == &dial->net->side_door;
}

static void take_addresses(struct dial *dial, const struct address_list *found)
{
    dial->addresses = addresses_allowed(found, allows_local(dial));
    dial->stage = DIAL_CONNECTING;
    if (dial->addresses.count == 0)
        dial->fault = found->count ? FAULT_ADDRESS : FAULT_NAME;
}

static void on_resolved(void *context)
{
    struct net *net = context;
    LOCKED(&net->lock);
    net_stir(net);
}

static void take_side_door(struct dial *dial)
{
    struct net *net = dial->net;
    LOCKED(&net->lock);
    if (!dial->method && net->side_door.port && url_equal(dial->url, &net->rerouted))
        dial->url = &net->side_door;
}

static void start(struct dial *dial)
{
    take_side_door(dial);
    AUTO_FREE char *host = host_header(dial->url);
    if (!url_is_allowed(dial->url, allows_local(dial), NULL) || strlen(host) > HOST_HEADER_MAX) {
        dial->fault = FAULT_ADDRESS;
        return;
    }
    struct address_list numeric = {.count = 1};
    if (address_parse(&numeric.items[0], dial->url->host)) {
        take_addresses(dial, &numeric);
    } else {
        dial->stage = DIAL_RESOLVING;
        dial->lookup =
            lookup_new(dial->net->setup.resolve, dial->url->host, on_resolved, dial->net);
    }
    if (!dial->fault && dial->url->tls && !prepare_tls(dial->net))
        dial->fault = FAULT_CERTIFICATE;
}

static bool is_trying(const struct dial *dial)
{
    return !dial->fault && (dial->stage == DIAL_CONNECTING || dial->stage == DIAL_SECURING);
}

static bool has_spare_address(const struct dial *dial)
{
    return is_trying(dial) && dial->tried < dial->addresses.count;
}

static enum fault fault_of_loss(const struct dial *dial)
{
    if (!is_trying(dial))
        return FAULT_DROPPED;
    return dial->tls_failed ? FAULT_CERTIFICATE : FAULT_CONNECT;
}

int64_t dial_tend(struct dial *dial)
{
    struct address_list found;
    if (dial->stage == DIAL_NEW)
        start(dial);
    if (dial->stage == DIAL_RESOLVING && lookup_result(dial->lookup, &found))
        take_addresses(dial, &found);
    if (has_spare_address(dial) && clock_ms() >= dial->address_deadline)
        hang_up(dial);
    while (!dial->wsi && has_spare_address(dial))
        try_next_address(dial);

    if (!dial->fault && !dial->wsi && dial->stage != DIAL_RESOLVING)
        dial->fault = fault_of_loss(dial);
    if (!dial->fault && clock_ms() >= dial->deadline)
        dial->fault = dial->stage == DIAL_RESOLVING ? FAULT_NAME : FAULT_SILENT;
    return min_int64(dial->deadline, has_spare_address(dial) ? dial->address_deadline : NEVER);
}

void dial_clear(struct dial *dial)
{
    hang_up(dial);
    if (dial->lookup)
        lookup_free(TAKE(dial->lookup));
}

bool dial_add_headers(void *in, size_t length, const char *lines)
{
    char **cursor = in;
    if (strlen(lines) >= length)
        return false;
    *cursor = stpcpy(*cursor, lines);
    return true;
}

static void on_destroyed(struct dial *dial)
{
    dial->wsi = NULL;
    if (dial->stage == DIAL_SECURING && dial->url->tls)
        dial->tls_failed = true;
    /* If one of the library's timers closed it, lws_service() wouldn't return by itself. */
    lws_cancel_service(dial->net->context);
}

int dial_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t length)
{
    (void)user;
    struct dial *dial = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!dial)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_WSI_CREATE: /* for a client, when TCP has connected */
        dial->stage = DIAL_SECURING;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        on_destroyed(dial);
        return 0;
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        dial->stage = DIAL_ASKED;
        if (!dial_add_headers(in, length, "User-Agent: " PACKAGE "\r\n"))
            return -1;
        break;
    default:
        break;
    }
    dial->wsi = wsi; /* a callback can come before lws_client_connect_via_info() has returned */
    return dial->handle(dial->owner, reason, in, length) ? 0 : -1;
}
