#include "core/wire/api.h"

#include "base/hex.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/parameters.h"

enum {
    STATUS_CLASS = 100
};

static const struct {
    const char *path;
    const char *event_key; /* NULL if its body holds no event */
} calls[] = {
    [API_PROOF] = {"/proof"},
    [API_NOTE] = {"/note", "note"},
    [API_QUOTE] = {"/quote"},
    [API_ACT] = {"/act", "act"},
    [API_ATTEST] = {"/attest", "profile"},
    [API_LEG] = {"/leg", "note"},
    [API_PENDING] = {"/pending"},
    [API_PARTNER] = {"/partner"},
};

static const char *const invitation_states[] = {
    [INVITATION_OPEN] = "open",           [INVITATION_USED] = "used",
    [INVITATION_WITHDRAWN] = "withdrawn", [INVITATION_EXPIRED] = "expired",
    [INVITATION_UNKNOWN] = "unknown",
};

const char *invitation_state_name(enum invitation_state state)
{
    return invitation_states[state];
}

enum invitation_state invitation_state_from_name(const char *name)
{
    for (size_t state = 0; state < ARRAY_LEN(invitation_states); state++)
        if (text_equal(invitation_states[state], name))
            return (enum invitation_state)state;
    return INVITATION_OPEN;
}

void api_request_clear(struct api_request *request)
{
    event_free((struct event *)request->event);
    free((char *)request->link);
    *request = (struct api_request){0};
}

char *api_request_path(const struct api_request *request)
{
    struct buf path = {0};
    buf_add_text(&path, calls[request->call].path);
    if (request->call == API_PROOF) {
        buf_add_char(&path, '?');
        parameter_put(&path, "acct", request->account.name);
        parameter_put(&path, "height", tag_number(request->height).text);
    }
    return buf_take(&path);
}

static bool is_unsigned(const struct event *event)
{
    return memcmp(&event->signature, &(struct signature){0}, sizeof event->signature) == 0;
}

char *api_request_body(const struct api_request *request)
{
    if (request->call == API_PROOF)
        return NULL;
    const char *event_key = calls[request->call].event_key;
    struct buf body = {0};
    json_open_object(&body, NULL);
    if (request->call == API_QUOTE)
        json_put_text(&body, "from", request->from.code);
    if (request->call == API_PARTNER)
        json_put_text(&body, "circle", digest_hex(&request->circle).text);
    if (request->call == API_PENDING) {
        json_put_text(&body, "find", request->search.find);
        json_put_int(&body, "skip", request->search.skip);
    }
    if (request->call == API_LEG) {
        json_put_int(&body, "height", request->height);
        json_put_text(&body, "link", request->link);
    }
    if (event_key && is_unsigned(request->event))
        json_put_unsigned_event(&body, event_key, request->event);
    else if (event_key)
        json_put_event(&body, event_key, request->event);
    if (request->has_invite)
        json_put_hex(&body, "invite", request->invite.bytes, INVITE_SIZE);
    json_close_object(&body);
    return buf_take(&body);
}

static bool read_call(enum api_call *call, const char *path, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(calls); i++) {
        size_t wanted = strlen(calls[i].path);
        if (length >= wanted && text_starts_with(path + length - wanted, calls[i].path)) {
            *call = (enum api_call)i;
            return true;
        }
    }
    return false;
}

static bool read_proof_request(struct api_request *request, const char *query)
{
    SCOPED(parameters) parameters = {0};
    parameters_parse(&parameters, query, strlen(query));
    return account_parse(&request->account, parameters_get(&parameters, "acct")) &&
           text_to_int(parameters_get(&parameters, "height"), JSON_INT_MAX, &request->height);
}

static bool read_invite(struct api_request *request, const cJSON *invite)
{
    request->has_invite = invite && !cJSON_IsNull(invite);
    return !request->has_invite ||
           hex_decode(request->invite.bytes, INVITE_SIZE, json_text(invite));
}

static bool read_leg_request(struct api_request *request, const cJSON *body)
{
    const char *link = json_text(json_get(body, "link"));
    request->link = link ? xstrdup(link) : NULL;
    return link && json_int(json_get(body, "height"), &request->height);
}

static bool read_search(struct api_search *search, const cJSON *body)
{
    const cJSON *find = json_get(body, "find");
    const cJSON *skip = json_get(body, "skip");
    const char *text = find ? json_text(find) : "";
    if (!cJSON_IsObject(body) || !text || strlen(text) >= sizeof search->find)
        return false;
    text_copy(search->find, sizeof search->find, text);
    return !skip || json_int(skip, &search->skip);
}

static bool read_body(struct api_request *request, const cJSON *body)
{
    if (request->call == API_QUOTE)
        return currency_parse(&request->from, json_text(json_get(body, "from")));
    if (request->call == API_PARTNER)
        return digest_from_hex(&request->circle, json_text(json_get(body, "circle")));
    if (request->call == API_PENDING)
        return read_search(&request->search, body);
    const cJSON *event = json_get(body, calls[request->call].event_key);
    request->event =
        request->call == API_ATTEST ? event_from_unsigned_json(event) : event_from_json(event);
    return request->event &&
           (request->call != API_ACT || read_invite(request, json_get(body, "invite"))) &&
           (request->call != API_LEG || read_leg_request(request, body));
}

bool api_request_parse(struct api_request *request, bool is_post, const char *path,
                       const char *body, size_t length)
{
    *request = (struct api_request){0};
    const char *end = path + strcspn(path, "?");
    if (!read_call(&request->call, path, (size_t)(end - path)) ||
        is_post == (request->call == API_PROOF) || length > API_BODY_MAX)
        return false;
    if (request->call == API_PROOF)
        return *end && read_proof_request(request, end + 1);
    OWNED(cJSON) *json = json_parse(body, length);
    return read_body(request, json);
}

void api_applicants_clear(struct api_applicants *applicants)
{
    for (size_t i = 0; i < applicants->count; i++)
        event_free(applicants->items[i].act);
    free(applicants->items);
    *applicants = (struct api_applicants){0};
}

void api_answer_clear(struct api_answer *answer)
{
    api_applicants_clear(&answer->applicants);
    free((struct proof *)answer->proof);
    free((char *)answer->link);
    event_free((struct event *)answer->quote);
    *answer = (struct api_answer){0};
}

enum api_status api_answer_status(const struct api_answer *answer)
{
    if (answer->type == ANSWER_WAITING || answer->type == ANSWER_OPENING ||
        (answer->type == ANSWER_BOOKED && !answer->final))
        return API_ACCEPTED;
    if (answer->type != ANSWER_REFUSAL)
        return API_OK;
    if (answer->refusal == ERROR_BUSY)
        return API_BUSY;
    return answer->refusal == ERROR_TOO_OLD ? API_GONE : API_REFUSED;
}

static void put_booking(struct buf *out, const struct api_answer *answer)
{
    json_put_hex(out, "digest", answer->digest.bytes, DIGEST_SIZE);
    json_put_int(out, "height", answer->height);
    json_open_array(out, "relays");
    for (size_t i = 0; i < answer->relay_count; i++)
        json_put_text(out, NULL, answer->relays[i]);
    json_close_array(out);
}

static void put_attestation(struct buf *out, const struct attestation *attestation)
{
    SCOPED(draft) draft = {0};
    attestation_to_tags(&draft, attestation);
    json_put_tag(out, "attest", tags_one(draft_tags(&draft), "attest"));
    json_put_tag(out, "join", tags_one(draft_tags(&draft), "join"));
}

static void put_applicants(struct buf *out, const struct api_applicants *applicants)
{
    json_open_array(out, "applicants");
    for (size_t i = 0; i < applicants->count; i++) {
        const struct api_applicant *applicant = &applicants->items[i];
        json_open_object(out, NULL);
        json_put_event(out, "act", applicant->act);
        json_put_text(out, "invite",
                      applicant->has_invite ? key_hex(&applicant->invite).text : NULL);
        json_close_object(out);
    }
    json_close_array(out);
    json_put_bool(out, "more", applicants->has_more);
}

char *api_answer_body(const struct api_answer *answer)
{
    struct buf body = {0};
    if (answer->type == ANSWER_PROOF) {
        json_put_proof(&body, NULL, answer->proof);
        return buf_take(&body);
    }
    json_open_object(&body, NULL);
    if (answer->type == ANSWER_BOOKED)
        put_booking(&body, answer);
    else if (answer->type == ANSWER_WAITING)
        json_put_bool(&body, "waiting", true);
    else if (answer->type == ANSWER_OPENING)
        json_put_amount(&body, "opening", answer->opening);
    else if (answer->type == ANSWER_QUOTE)
        json_put_event(&body, "quote", answer->quote);
    else if (answer->type == ANSWER_ATTESTATION)
        put_attestation(&body, &answer->attestation);
    else if (answer->type == ANSWER_PARTNER)
        json_put_text(&body, "link", answer->link);
    else if (answer->type == ANSWER_APPLICANTS)
        put_applicants(&body, &answer->applicants);
    else
        json_put_text(&body, "error", error_name(answer->refusal));
    if (answer->type == ANSWER_REFUSAL && answer->refusal == ERROR_DUPLICATE)
        json_put_int(&body, "height", answer->height);
    if (answer->why)
        json_put_text(&body, "why", refusal_name(answer->why));
    if (answer->invitation != INVITATION_OPEN)
        json_put_text(&body, "invitation", invitation_state_name(answer->invitation));
    json_close_object(&body);
    return buf_take(&body);
}

/* A proxy in front of the node may answer 429 with a body of its own. */
static enum api_answer_type read_refusal(struct api_answer *answer, int status, const cJSON *body)
{
    const char *name = json_text(json_get(body, "error"));
    enum error_code code = name ? error_from_name(name) : ERROR_NONE;
    if (!error_is_refusal(code) && status != API_BUSY && status != API_GONE)
        return ANSWER_NONE;
    if (!error_is_refusal(code))
        code = status == API_BUSY ? ERROR_BUSY : ERROR_TOO_OLD;
    answer->refusal = code;
    answer->why = refusal_from_name(json_text(json_get(body, "why")));
    if (!json_int(json_get(body, "height"), &answer->height))
        answer->height = 0;
    return ANSWER_REFUSAL;
}

static enum api_answer_type read_booking(struct api_answer *answer, int status, const cJSON *body)
{
    answer->final = status == API_OK;
    bool holds = digest_from_hex(&answer->digest, json_text(json_get(body, "digest"))) &&
                 json_int(json_get(body, "height"), &answer->height) && answer->height > 0;
    return holds ? ANSWER_BOOKED : ANSWER_NONE;
}

static bool read_attestation(struct attestation *attestation, const cJSON *body)
{
    OWNED(cJSON) *list = cJSON_CreateArray();
    cJSON_AddItemReferenceToArray(list, (cJSON *)json_get(body, "attest"));
    cJSON_AddItemReferenceToArray(list, (cJSON *)json_get(body, "join"));
    size_t count = 0;
    AUTO_FREE struct tag *tags = tags_from_json(list, &count);
    return tags && attestation_from_tags(attestation, (struct tags){tags, count});
}

static bool read_applicants(struct api_applicants *applicants, const cJSON *body)
{
    const cJSON *list = json_get(body, "applicants");
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        struct api_applicant applicant = {.act = event_from_json(json_get(item, "act"))};
        if (!applicant.act)
            return false;
        applicant.has_invite = key_from_hex(&applicant.invite, json_text(json_get(item, "invite")));
        ARRAY_PUSH(applicants->items, applicants->count, applicant);
    }
    applicants->has_more = cJSON_IsTrue(json_get(body, "more"));
    return cJSON_IsArray(list);
}

static enum api_answer_type read_success(struct api_answer *answer, enum api_call call, int status,
                                         const cJSON *body)
{
    if (call == API_PROOF) {
        struct proof *proof = xmalloc(sizeof *proof);
        answer->proof = proof;
        return proof_from_json(proof, body) ? ANSWER_PROOF : ANSWER_NONE;
    }
    if (call == API_QUOTE) {
        answer->quote = event_from_json(json_get(body, "quote"));
        return answer->quote ? ANSWER_QUOTE : ANSWER_NONE;
    }
    if (call == API_ATTEST)
        return read_attestation(&answer->attestation, body) ? ANSWER_ATTESTATION : ANSWER_NONE;
    if (call == API_PARTNER) {
        const char *link = json_text(json_get(body, "link"));
        answer->link = link ? xstrdup(link) : NULL;
        return link ? ANSWER_PARTNER : ANSWER_NONE;
    }
    if (call == API_PENDING)
        return read_applicants(&answer->applicants, body) ? ANSWER_APPLICANTS : ANSWER_NONE;
    if (call != API_ACT)
        return read_booking(answer, status, body);
    answer->invitation = invitation_state_from_name(json_text(json_get(body, "invitation")));
    if (balance_from_wire(&answer->opening, json_text(json_get(body, "opening"))))
        return ANSWER_OPENING;
    return cJSON_IsTrue(json_get(body, "waiting")) ? ANSWER_WAITING
                                                   : read_booking(answer, status, body);
}

struct api_answer api_answer_parse(enum api_call call, int status, const char *body, size_t length)
{
    struct api_answer answer = {0};
    OWNED(cJSON) *json = length <= API_BODY_MAX ? json_parse(body, length) : NULL;
    if (status == API_OK || status == API_ACCEPTED)
        answer.type = read_success(&answer, call, status, json);
    else if (status / STATUS_CLASS == API_REFUSED / STATUS_CLASS)
        answer.type = read_refusal(&answer, status, json);
    if (answer.type == ANSWER_NONE)
        api_answer_clear(&answer);
    return answer;
}
