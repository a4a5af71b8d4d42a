#include "net/client/call.h"

#include "base/memory.h"
#include "net/client/dial.h"

enum {
    READ_SIZE = 16384,
    STATUS_SUCCESS_FIRST = 200,
    STATUS_REDIRECT_FIRST = 300,
    STATUS_REDIRECT_LAST = 399
};

struct http_call {
    LIST_ENTRY(http_call) link;
    struct request *request;
    struct dial dial;
    int status;
    int64_t epoch_ms;
    bool is_chunked;
    bool is_complete;
    struct buf body;
};

static bool give_up(struct http_call *call, enum fault fault)
{
    if (!call->dial.fault)
        call->dial.fault = fault;
    return false;
}

static bool add_headers(struct http_call *call, void *in, size_t length)
{
    const struct request *request = call->request;
    SCOPED(buf) lines = {0};
    buf_addf(&lines, "Accept: %s\r\n", request->accept);
    if (request->posts)
        buf_addf(&lines, "Content-Type: application/json\r\nContent-Length: %zu\r\n",
                 request->payload.length);
    lws_client_http_body_pending(call->dial.wsi, request->payload.length > 0);
    return dial_add_headers(in, length, buf_text(&lines));
}

static bool write_body(struct http_call *call)
{
    struct buf *payload = &call->request->payload;
    if (payload->length == 0)
        return true;
    lws_client_http_body_pending(call->dial.wsi, false);
    bool written = wire_write(call->dial.wsi, payload->data, payload->length);
    buf_truncate(payload, 0);
    return written;
}

static bool read_head(struct http_call *call)
{
    call->dial.stage = DIAL_OPEN;
    call->status = (int)lws_http_client_http_response(call->dial.wsi);
    struct http_date date = {""};
    lws_hdr_copy(call->dial.wsi, date.text, sizeof date.text, WSI_TOKEN_HTTP_DATE);
    int64_t at = clock_from_http(&date);
    call->epoch_ms = at > 0 ? at * MS_PER_SECOND - clock_ms() : 0;
    call->is_chunked = lws_hdr_total_length(call->dial.wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0;
    if (call->status < STATUS_SUCCESS_FIRST ||
        (call->status >= STATUS_REDIRECT_FIRST && call->status <= STATUS_REDIRECT_LAST))
        return give_up(call, FAULT_PROTOCOL);
    return true;
}

static bool read_body(struct http_call *call)
{
    char room[LWS_PRE + READ_SIZE];
    char *start = room + LWS_PRE;
    int size = READ_SIZE;
    if (call->is_complete)
        return false;
    if (lws_http_client_read(call->dial.wsi, &start, &size) == 0)
        return true;
    /* The library calls any body without a length complete when the connection ends. */
    if (call->is_chunked)
        call->is_complete = false;
    return false;
}

static bool keep_body(struct http_call *call, const void *bytes, size_t length)
{
    if (length > CALL_BODY_MAX - call->body.length)
        return give_up(call, FAULT_FLOOD);
    buf_add(&call->body, bytes, length);
    return true;
}

static bool handle(void *owner, enum lws_callback_reasons reason, void *in, size_t length)
{
    struct http_call *call = owner;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_headers(call, in, length);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return write_body(call);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        return read_head(call);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
        return read_body(call);
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        return keep_body(call, in, length);
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        call->is_complete = true;
        return true;
    default:
        return true;
    }
}

void calls_add(struct net *net, struct request *request)
{
    struct http_call *call = xcalloc(1, sizeof *call);
    call->request = request;
    call->dial = (struct dial){.net = net,
                               .url = &request->url,
                               .allow_local = request->allow_local,
                               .method = request->posts ? "POST" : "GET",
                               .target = request->target,
                               .deadline = clock_ms() + net->setup.call_ms,
                               .handle = handle,
                               .owner = call};
    LIST_INSERT_HEAD(&net->calls, call, link);
}

static void finish(struct http_call *call)
{
    dial_clear(&call->dial);
    if (call->is_complete) {
        request_end(call->request, (struct message){.type = MESSAGE_RESPONSE,
                                                    .status = call->status,
                                                    .epoch_ms = call->epoch_ms,
                                                    .body = call->body});
    } else {
        bool is_cut = call->dial.fault == FAULT_DROPPED && call->dial.stage == DIAL_OPEN;
        request_fail(call->request, is_cut ? FAULT_PROTOCOL : call->dial.fault);
        buf_clear(&call->body);
    }
    LIST_REMOVE(call, link);
    free(call);
}

int64_t calls_tend(struct net *net, bool has_closures)
{
    int64_t due = NEVER;
    struct http_call *next;
    for (struct http_call *call = LIST_FIRST(&net->calls); call; call = next) {
        next = LIST_NEXT(call, link);
        bool is_wanted = !has_closures || request_is_wanted(call->request);
        int64_t deadline = is_wanted ? dial_tend(&call->dial) : NEVER;
        if (!is_wanted || call->is_complete || call->dial.fault)
            finish(call);
        else
            due = min_int64(due, deadline);
    }
    return due;
}
