#include "net/client/call.h"

#include "base/memory.h"
#include "base/text.h"
#include "net/client/dial.h"
#include "net/client/response.h"

enum {
    STATUS_SUCCESS_FIRST = 200,
    STATUS_REDIRECT_FIRST = 300,
    STATUS_REDIRECT_LAST = 399
};

struct http_call {
    LIST_ENTRY(http_call) link;
    struct request *request; /* NULL while the connection waits for another */
    struct dial dial;
    struct response response;
    bool is_asked;
};

static void call_new(struct net *net, struct request *request, int64_t deadline)
{
    struct http_call *call = xcalloc(1, sizeof *call);
    call->request = request;
    request->may_resend = false;
    dial_start(&call->dial, net, &request->url, request->allow_local, deadline);
    LIST_INSERT_HEAD(&net->calls, call, link);
}

static void call_free(struct http_call *call)
{
    dial_clear(&call->dial);
    response_clear(&call->response);
    LIST_REMOVE(call, link);
    free(call);
}

/* The rights must be the same, or a request could ride on a connection that it may not open. */
static bool can_take(const struct http_call *call, const struct request *request)
{
    const struct url *url = &call->dial.url;
    return !call->request && call->dial.allow_local == request->allow_local &&
           url->tls == request->url.tls && url->port == request->url.port &&
           text_equal(url->host, request->url.host);
}

void calls_add(struct net *net, struct request *request)
{
    int64_t deadline = clock_ms() + net->setup.call_ms;
    struct http_call *call;
    LIST_FOREACH (call, &net->calls, link) {
        if (can_take(call, request)) {
            call->request = request;
            call->dial.deadline = deadline;
            request->may_resend = true;
            return;
        }
    }
    call_new(net, request, deadline);
}

static void ask(struct http_call *call)
{
    const struct request *request = call->request;
    struct buf *out = &call->dial.channel.output;
    dial_begin_request(&call->dial, request->posts ? "POST" : "GET", request->target);
    if (request->posts)
        buf_addf(out, "Content-Type: application/json\r\nContent-Length: %zu\r\n",
                 request->payload.length);
    buf_addf(out, "Accept: %s\r\n\r\n", request->accept);
    buf_add(out, request->payload.data, request->payload.length);
    call->is_asked = true;
}

/* Reads what has come, which may make the response whole or give the dial a fault. */
static void read_response(struct http_call *call)
{
    struct channel *channel = &call->dial.channel;
    struct response *response = &call->response;
    call->request->may_resend &= channel->input.length == 0;
    if (channel->input.length > 0)
        channel_consume(channel,
                        response_read(response, channel->input.data, channel->input.length));
    if (channel->has_ended && response->stage == RESPONSE_BODY)
        response_read(response, "", 0);

    int status = response->status;
    if (response->stage == RESPONSE_MALFORMED || (status && status < STATUS_SUCCESS_FIRST) ||
        (status >= STATUS_REDIRECT_FIRST && status <= STATUS_REDIRECT_LAST))
        call->dial.fault = FAULT_PROTOCOL;
    else if (response->stage == RESPONSE_HUGE)
        call->dial.fault = FAULT_FLOOD;
    else if (channel->has_ended && response->stage != RESPONSE_WHOLE)
        call->dial.fault = FAULT_DROPPED;
}

/* False if the connection is good for nothing more. */
static bool deliver(struct http_call *call)
{
    struct response *response = &call->response;
    AUTO_FREE char *header = response_header(response, "Date");
    struct http_date date;
    text_copy(date.text, sizeof date.text, header);
    int64_t at = clock_from_http(&date);
    int64_t epoch_ms = at > 0 ? at * MS_PER_SECOND - clock_ms() : 0;
    request_end(TAKE(call->request), (struct message){.type = MESSAGE_RESPONSE,
                                                      .status = response->status,
                                                      .epoch_ms = epoch_ms,
                                                      .body = response->body});
    bool stays = response->keeps_alive && call->dial.channel.output.length == 0;
    response->body = (struct buf){0};
    response_clear(response);
    call->is_asked = false;
    call->dial.deadline = clock_ms() + call->dial.net->setup.reuse_ms;
    return stays;
}

static bool is_spoilt(const struct http_call *call)
{
    return call->dial.channel.has_ended || call->dial.channel.input.length > 0;
}

/* False once the connection is over. */
static bool tend(struct http_call *call)
{
    struct dial *dial = &call->dial;
    dial_advance(dial);
    if (call->request && !dial->fault && dial->channel.stage == CHANNEL_OPEN) {
        if (call->is_asked)
            read_response(call);
        else if (call->request->may_resend && is_spoilt(call))
            dial->fault = FAULT_DROPPED;
        else
            ask(call);
    }
    if (!dial->fault && call->response.stage == RESPONSE_WHOLE && !deliver(call))
        return false;
    return !dial->fault && (call->request || !is_spoilt(call));
}

int64_t calls_tend(struct net *net, bool has_closures)
{
    int64_t due = NEVER;
    struct http_call *next;
    for (struct http_call *call = LIST_FIRST(&net->calls); call; call = next) {
        next = LIST_NEXT(call, link);
        if ((!call->request || !has_closures || request_is_wanted(call->request)) && tend(call)) {
            due = min_int64(due, dial_flush(&call->dial));
            continue;
        }
        struct request *request = call->request;
        if (request && request->may_resend && call->dial.fault == FAULT_DROPPED) {
            call_new(net, request, call->dial.deadline);
            due = 0;
        } else if (request) {
            request_fail(request, call->dial.fault);
        }
        call_free(call);
    }
    return due;
}

void calls_close(struct net *net)
{
    struct http_call *next;
    for (struct http_call *call = LIST_FIRST(&net->calls); call; call = next) {
        next = LIST_NEXT(call, link);
        call_free(call);
    }
}
