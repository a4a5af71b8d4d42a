#include "net/client/dial.h"

#include "base/memory.h"
#include "base/thread.h"
#include "net/socket/tls.h"

#include <openssl/x509v3.h>
#include <string.h>

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443
};

static void take_addresses(struct dial *dial, const struct address_list *found)
{
    dial->addresses = addresses_allowed(found, dial->allow_local);
    if (dial->addresses.count == 0)
        dial->fault = found->count ? FAULT_ADDRESS : FAULT_NAME;
}

static void on_resolved(void *context)
{
    struct net *net = context;
    LOCKED(&net->lock);
    net_stir(net);
}

void dial_start(struct dial *dial, struct net *net, const struct url *url, bool allow_local,
                int64_t deadline)
{
    *dial =
        (struct dial){.net = net, .url = *url, .allow_local = allow_local, .deadline = deadline};
    LIST_INSERT_HEAD(&net->dials, dial, link);
    struct address_list numeric = {.count = 1};
    if (!url_is_allowed(url, allow_local, NULL))
        dial->fault = FAULT_ADDRESS;
    else if (address_parse(&numeric.items[0], url->host))
        take_addresses(dial, &numeric);
    else
        dial->lookup = lookup_new(net->setup.resolve, url->host, on_resolved, net);
    if (!dial->fault && url->tls && !net->tls)
        net->tls = tls_context_new();
}

void dial_clear(struct dial *dial)
{
    LIST_REMOVE(dial, link);
    channel_clear(&dial->channel);
    if (dial->lookup)
        lookup_free(TAKE(dial->lookup));
}

/* Its handshake fails unless the certificate is for the URL's host. NULL if it can't be made. */
static SSL *tls_for(const struct dial *dial)
{
    SSL *tls = dial->net->tls ? SSL_new(dial->net->tls) : NULL;
    if (!tls)
        return NULL;
    SSL_set_mode(tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_read_ahead(tls, true);
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    struct url url = dial->url;
    bool is_named = address_parse(&(struct address){0}, url.host)
                        ? X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), url.host)
                        : SSL_set1_host(tls, url.host) && SSL_set_tlsext_host_name(tls, url.host);
    if (is_named)
        return tls;
    SSL_free(tls);
    return NULL;
}

/* The socket is given the checked address, so the name is never resolved a second time. */
static void try_next_address(struct dial *dial)
{
    channel_clear(&dial->channel);
    SSL *tls = dial->url.tls ? tls_for(dial) : NULL;
    if (dial->url.tls && !tls) {
        dial->fault = FAULT_CERTIFICATE;
        return;
    }
    channel_open(&dial->channel, &dial->addresses.items[dial->tried++], dial->url.port, tls);
    dial->address_deadline = clock_ms() + dial->net->setup.address_ms;
}

static bool has_spare_address(const struct dial *dial)
{
    return !dial->fault && dial->channel.stage != CHANNEL_OPEN &&
           dial->tried < dial->addresses.count;
}

void dial_advance(struct dial *dial)
{
    struct channel *channel = &dial->channel;
    struct address_list found;
    if (dial->lookup && lookup_result(dial->lookup, &found)) {
        lookup_free(TAKE(dial->lookup));
        take_addresses(dial, &found);
    }
    channel_advance(channel);
    dial->tls_failed |= channel->has_ended && channel->stage == CHANNEL_SECURING;
    while (has_spare_address(dial) && (channel->has_ended || clock_ms() >= dial->address_deadline))
        try_next_address(dial);

    if (!dial->fault && channel->has_ended && channel->stage != CHANNEL_OPEN)
        dial->fault = dial->tls_failed ? FAULT_CERTIFICATE : FAULT_CONNECT;
    if (!dial->fault && clock_ms() >= dial->deadline)
        dial->fault = dial->lookup ? FAULT_NAME : FAULT_SILENT;
}

int64_t dial_flush(struct dial *dial)
{
    channel_flush(&dial->channel);
    if (channel_has_work(&dial->channel))
        return 0;
    return min_int64(dial->deadline, has_spare_address(dial) ? dial->address_deadline : NEVER);
}

void dial_begin_request(struct dial *dial, const char *method, const char *target)
{
    struct buf *out = &dial->channel.output;
    const struct url *url = &dial->url;
    buf_addf(out, "%s %s HTTP/1.1\r\nHost: ", method, target);
    buf_addf(out, strchr(url->host, ':') ? "[%s]" : "%s", url->host);
    if (url->port != (url->tls ? HTTPS_PORT : HTTP_PORT))
        buf_addf(out, ":%d", url->port);
    buf_add_text(out, "\r\nUser-Agent: " PACKAGE "\r\n");
}

bool dials_wait(struct net *net, int bell, int64_t due)
{
    AUTO_FREE struct pollfd *watched = NULL;
    size_t count = 0;
    struct dial *dial;
    ARRAY_PUSH(watched, count, ((struct pollfd){.fd = bell, .events = POLLIN}));
    LIST_FOREACH (dial, &net->dials, link)
        ARRAY_PUSH(watched, count, channel_interest(&dial->channel));
    int64_t ms = due == NEVER ? -1 : min_int64(max_int64(0, due - clock_ms()), INT32_MAX);
    poll(watched, count, (int)ms);
    const struct pollfd *next = watched + 1;
    LIST_FOREACH (dial, &net->dials, link)
        dial->channel.is_ready |= (next++)->revents != 0;
    return watched->revents != 0;
}
