#include "node/serve/endpoint.h"

#include "base/memory.h"
#include "relay/relay.h"

#include <stdatomic.h>

enum {
    /* No request with a note is longer, however it is laid out. */
    NOTE_BODY_MAX = 8 * NOTE_SIZE_MAX
};

struct endpoint {
    struct server *server;
    bool has_relay;
    struct ledger *_Atomic ledger; /* the rest is set before it */
    struct queue *errands;
    struct digest circle;
    bool allow_local;
};

/* A request whose errand is on its way. */
struct open_call {
    struct ledger *ledger;
    struct reply *reply;
};

static void send_answer(struct reply *reply, const struct api_answer *answer)
{
    AUTO_FREE char *body = api_answer_body(answer);
    reply_send(reply, (int)api_answer_status(answer), body);
}

static void send_refusal(struct reply *reply, enum error_code code, int64_t height)
{
    struct api_answer answer = {
        .type = ANSWER_REFUSAL,
        .refusal = error_is_refusal(code) ? code : ERROR_BUSY,
        .height = height,
    };
    send_answer(reply, &answer);
}

static void send_booking(const struct open_call *call, const struct answer *answer)
{
    OWNED(office) *office = ledger_share_office(call->ledger);
    struct api_answer booked = {
        .type = ANSWER_BOOKED,
        .height = answer->height,
        .digest = answer->digest,
        .final = answer->final,
        .invitation = answer->invitation,
    };
    for (size_t i = 0; i < office->relay_count; i++)
        if (answer->holders & (1U << i))
            booked.relays[booked.relay_count++] = office->relays[i].url.text;
    send_answer(call->reply, &booked);
}

/* Neither `expired` nor a quote may be given before what stands behind it is out. */
static bool is_premature(const struct errand *errand)
{
    const struct answer *answer = &errand->answer;
    return !answer->final && (answer->error.code == ERROR_EXPIRED || errand->type == ERRAND_QUOTE);
}

static void report(void *context, const struct errand *errand)
{
    AUTO_FREE struct open_call *call = context;
    const struct answer *answer = &errand->answer;
    AUTO_FREE char *link = errand->type == ERRAND_PARTNER ? link_text(errand->origin) : NULL;
    if (is_premature(errand))
        send_refusal(call->reply, ERROR_BUSY, 0);
    else if (answer->why && errand->type >= ERRAND_JOIN && error_is_refusal(answer->error.code))
        send_answer(call->reply, &(struct api_answer){.type = ANSWER_REFUSAL,
                                                      .refusal = answer->error.code,
                                                      .why = answer->why,
                                                      .height = answer->height});
    else if (answer->error.code)
        send_refusal(call->reply, answer->error.code, answer->height);
    else if (answer->waiting)
        send_answer(call->reply,
                    &(struct api_answer){.type = ANSWER_WAITING, .invitation = answer->invitation});
    else if (answer->needs_opening)
        send_answer(call->reply,
                    &(struct api_answer){.type = ANSWER_OPENING, .opening = answer->opening});
    else if (errand->type == ERRAND_QUOTE)
        send_answer(call->reply,
                    &(struct api_answer){.type = ANSWER_QUOTE, .quote = errand->event});
    else if (errand->type == ERRAND_ATTEST)
        send_answer(call->reply, &(struct api_answer){.type = ANSWER_ATTESTATION,
                                                      .attestation = answer->attestation});
    else if (link)
        send_answer(call->reply, &(struct api_answer){.type = ANSWER_PARTNER, .link = link});
    else if (errand->type == ERRAND_APPLICANTS)
        send_answer(call->reply, &(struct api_answer){.type = ANSWER_APPLICANTS,
                                                      .applicants = errand->applicants});
    else
        send_booking(call, answer);
}

/*
 * What members need in order to pay is free, so nobody who shares their budget can hold them up.
 * Anyone can copy their old notes from the ledger, so those cost a little.
 */
static enum cost cost_of(const struct endpoint *endpoint, const struct api_request *request)
{
    struct key key;
    struct note note;
    if (request->call == API_PROOF)
        return account_key(&request->account, &key) && ledger_has_member(endpoint->ledger, &key)
                   ? COST_NONE
                   : COST_LIGHT;
    if (request->call != API_NOTE || !note_from_event(&note, request->event, NULL) ||
        !digest_equal(&note.from_circle, &endpoint->circle) ||
        !ledger_has_member(endpoint->ledger, &note.payer))
        return COST_FULL;
    return note.expires >= clock_now() ? COST_NONE : COST_LIGHT;
}

/* For a request that has only been charged `paid`, and turns out to be worthless. */
static void refuse_at_full_cost(struct reply *reply, enum error_code code, enum cost paid)
{
    send_refusal(reply, paid == COST_FULL || reply_afford(reply, COST_FULL) ? code : ERROR_BUSY, 0);
}

static void submit(const struct endpoint *endpoint, const struct api_request *request,
                   struct reply *reply, enum cost paid)
{
    struct error error = {.code = ERROR_BAD_REQUEST};
    struct errand *errand =
        errand_of_request(request, &endpoint->circle, endpoint->allow_local, &error);
    if (!errand) {
        refuse_at_full_cost(reply, error.code, paid);
        return;
    }
    struct open_call *call = xmalloc(sizeof *call);
    *call = (struct open_call){.ledger = endpoint->ledger, .reply = reply};
    errand->report = report;
    errand->context = call;
    queue_put(endpoint->errands, errand);
}

static void prove(struct ledger *ledger, const struct api_request *request, struct reply *reply)
{
    struct proof proof;
    struct error error;
    if (ledger_prove(ledger, &request->account, request->height, &proof, &error))
        send_answer(reply, &(struct api_answer){.type = ANSWER_PROOF, .proof = &proof});
    else
        send_refusal(reply, error.code, 0);
}

static void serve(const struct endpoint *endpoint, const struct api_request *request,
                  struct reply *reply, enum cost paid)
{
    enum cost cost = paid ? paid : cost_of(endpoint, request);
    if (!paid && !reply_afford(reply, cost))
        send_refusal(reply, ERROR_BUSY, 0);
    else if (request->call == API_PROOF)
        prove(endpoint->ledger, request, reply);
    else
        submit(endpoint, request, reply, cost);
}

/* The path with the two parameters that the API has, if both are given once. */
static char *path_of(const struct http_request *http)
{
    char account[ACCOUNT_SIZE];
    char height[ACCOUNT_SIZE];
    if (http_parameter(http, "acct", account, sizeof account) &&
        http_parameter(http, "height", height, sizeof height))
        return xasprintf("%s?acct=%s&height=%s", http->path, account, height);
    return xstrdup(http->path);
}

static void handle(void *context, const struct http_request *http, struct reply *reply)
{
    struct endpoint *endpoint = context;
    if (http->asks_about_relay && http->method == HTTP_GET && endpoint->has_relay) {
        relay_describe(reply);
        return;
    }
    /* A long body is paid for before it is read. */
    enum cost paid = http->body_length > NOTE_BODY_MAX ? COST_FULL : COST_NONE;
    if (!reply_afford(reply, paid)) {
        send_refusal(reply, ERROR_BUSY, 0);
        return;
    }
    AUTO_FREE char *path = path_of(http);
    SCOPED(api_request) request = {0};
    if (!api_request_parse(&request, http->method == HTTP_POST, path, http->body,
                           http->body_length))
        refuse_at_full_cost(reply, ERROR_BAD_REQUEST, paid);
    else if (!endpoint->ledger)
        send_refusal(reply, ERROR_BUSY, 0);
    else
        serve(endpoint, &request, reply, paid);
}

struct endpoint *endpoint_new(const char *address, uint16_t port, struct relay *relay,
                              struct error *error)
{
    AUTO_FREE struct endpoint *endpoint = xcalloc(1, sizeof *endpoint);
    struct server_setup setup = {
        .address = address,
        .port = port,
        .limits = server_usual_limits(),
        .request = handle,
        .context = endpoint,
        .sockets = relay ? relay_handlers(relay) : (struct socket_handlers){0},
        .has_side_door = relay != NULL,
    };
    endpoint->has_relay = relay != NULL;
    setup.limits.body_max = API_BODY_MAX;
    endpoint->server = server_new(&setup, error);
    return endpoint->server ? TAKE(endpoint) : NULL;
}

void endpoint_free(struct endpoint *endpoint)
{
    server_free(endpoint->server);
    free(endpoint);
}

uint16_t endpoint_port(const struct endpoint *endpoint)
{
    return server_port(endpoint->server);
}

uint16_t endpoint_side_port(const struct endpoint *endpoint)
{
    return server_side_port(endpoint->server);
}

void endpoint_serve(struct endpoint *endpoint, struct ledger *ledger, struct queue *errands,
                    bool allow_local)
{
    OWNED(office) *office = ledger_share_office(ledger);
    endpoint->errands = errands;
    endpoint->circle = office->pin.id;
    endpoint->allow_local = allow_local;
    endpoint->ledger = ledger;
}
