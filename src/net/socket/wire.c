#include "net/socket/wire.h"

#include "base/memory.h"

#include <netinet/tcp.h>
#include <pthread.h>
#include <string.h>

enum {
    /* So that one busy socket doesn't keep the others waiting. */
    FLUSH_BYTES_MAX = 1 << 18
};

/* lws_write() puts a frame's header before the bytes, and masks them in place. */
struct outgoing {
    STAILQ_ENTRY(outgoing) link;
    size_t length;
    unsigned char room[];
};

static void silence_library(void)
{
    lws_set_log_level(0, NULL);
}

struct lws_context_creation_info wire_settings(const struct lws_protocols *protocols,
                                               size_t sockets_max, int64_t patience_s)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    unsigned int timeout_s = (unsigned int)patience_s + 1;
    return (struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .http_proxy_address = "", /* with NULL it would obey http_proxy */
        .fd_limit_per_thread = (unsigned int)sockets_max,
        .pt_serv_buf_size = WIRE_BUFFER_SIZE,
        .max_http_header_data = WIRE_HEADERS_MAX,
        .timeout_secs = timeout_s,
        .connect_timeout_secs = timeout_s,
        .timeout_secs_ah_idle = timeout_s,
        .keepalive_timeout = (int)timeout_s,
    };
}

void wire_set_reading(struct lws *wsi, bool reading)
{
    int change = reading ? LWS_RXFLOW_REASON_APPLIES_ENABLE : LWS_RXFLOW_REASON_APPLIES_DISABLE;
    lws_rx_flow_control(wsi,
                        change | LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
}

void wire_close(struct lws *wsi)
{
    lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static struct outgoing *outgoing_new(const char *bytes, size_t length)
{
    struct outgoing *parcel = xmalloc(sizeof *parcel + LWS_PRE + length);
    parcel->length = length;
    memcpy(parcel->room + LWS_PRE, bytes, length);
    return parcel;
}

static bool parcel_write(struct outgoing *parcel, struct lws *wsi, enum lws_write_protocol as)
{
    return lws_write(wsi, parcel->room + LWS_PRE, parcel->length, as) >= 0;
}

bool wire_write(struct lws *wsi, const char *bytes, size_t length)
{
    AUTO_FREE struct outgoing *parcel = outgoing_new(bytes, length);
    return parcel_write(parcel, wsi, LWS_WRITE_HTTP);
}

void outbox_init(struct outbox *outbox)
{
    STAILQ_INIT(&outbox->parcels);
    outbox->bytes = 0;
}

static struct outgoing *take_first(struct outbox *outbox)
{
    struct outgoing *parcel = STAILQ_FIRST(&outbox->parcels);
    STAILQ_REMOVE_HEAD(&outbox->parcels, link);
    outbox->bytes -= parcel->length;
    return parcel;
}

void outbox_clear(struct outbox *outbox)
{
    while (!STAILQ_EMPTY(&outbox->parcels))
        free(take_first(outbox));
}

void outbox_add(struct outbox *outbox, struct lws *wsi, const char *text, size_t length)
{
    if (STAILQ_EMPTY(&outbox->parcels))
        lws_callback_on_writable(wsi);
    struct outgoing *parcel = outgoing_new(text, length);
    STAILQ_INSERT_TAIL(&outbox->parcels, parcel, link);
    outbox->bytes += length;
}

/* While corked, the kernel joins small writes into full packets. */
static void cork(struct lws *wsi, int corked)
{
    setsockopt(lws_get_socket_fd(wsi), IPPROTO_TCP, TCP_CORK, &corked, sizeof corked);
}

static bool write_some(struct outbox *outbox, struct lws *wsi)
{
    size_t written = 0;
    while (!STAILQ_EMPTY(&outbox->parcels) && written < FLUSH_BYTES_MAX &&
           !lws_partial_buffered(wsi)) {
        AUTO_FREE struct outgoing *parcel = take_first(outbox);
        if (!parcel_write(parcel, wsi, LWS_WRITE_TEXT))
            return false;
        written += parcel->length;
    }
    return true;
}

bool outbox_flush(struct outbox *outbox, struct lws *wsi)
{
    const struct outgoing *first = STAILQ_FIRST(&outbox->parcels);
    bool several = first && STAILQ_NEXT(first, link);
    if (several)
        cork(wsi, true);
    bool alive = write_some(outbox, wsi);
    if (several)
        cork(wsi, false);
    if (!STAILQ_EMPTY(&outbox->parcels))
        lws_callback_on_writable(wsi);
    return alive;
}
