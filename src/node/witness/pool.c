#include "node/witness/pool.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum {
    WAITING_MAX = 4096,
    ANSWER_MS = 8000, /* outlasts the loss of a leader */
    ARRIVAL_MS = 60000,
    LEGS_A_BLOCK_MAX = 8, /* which the others can look up before their timers run out */
    PASS_AGAIN_FIRST_MS = 1000,
    PASS_AGAIN_MOST_MS = 8000,
    PASS_BYTES_MAX = 30000 /* before its last line and its escapes */
};

/* The order on a docket, which is that of a governed circle's block. */
enum rank {
    RANK_REPLY,
    RANK_ACT,
    RANK_DECISION,
    RANK_NOTE,
    RANK_COUNT
};

static enum rank rank_of(const struct errand *errand)
{
    switch (errand->type) {
    case ERRAND_ATTEST:
    case ERRAND_QUOTE:
    case ERRAND_APPLICANTS:
    case ERRAND_PARTNER:
        return RANK_REPLY;
    case ERRAND_LISTING:
    case ERRAND_SEATING:
    case ERRAND_DEPUTY:
        return RANK_DECISION;
    default:
        return errand->type <= ERRAND_CLOSING ? RANK_NOTE : RANK_ACT;
    }
}

bool errand_needs_outside(const struct errand *errand)
{
    return rank_of(errand) == RANK_DECISION ||
           (rank_of(errand) == RANK_NOTE && errand->note.crosses);
}

/* Each witness finds the rest for itself. */
static bool may_be_passed(const struct errand *errand)
{
    return errand->event && rank_of(errand) != RANK_REPLY && errand->type != ERRAND_CLOSING;
}

struct digest pool_subject_of_key(const struct key *key)
{
    return digest_of(key->bytes, KEY_SIZE);
}

static struct digest subject_of(const struct errand *errand)
{
    if (errand->type == ERRAND_DEPUTY)
        return pool_subject_of_key(&errand->key);
    return errand->event ? errand->event->id : errand->proposal;
}

struct digest pool_digest_of_seals(const struct seal_name *seals, size_t count)
{
    SCOPED(buf) text = {0};
    for (size_t i = 0; i < count; i++)
        buf_addf(&text, "%s %s ", day_text(seals[i].day).text, digest_hex(&seals[i].digest).text);
    return digest_of(buf_text(&text), text.length);
}

const struct warrant *pool_warrant(const struct pool *pool, enum errand_type type,
                                   const struct digest *subject)
{
    for (size_t back = 1; back <= min_size(pool->warrant_count, WARRANTS_KEPT); back++) {
        const struct warrant *warrant =
            &pool->warrants[(pool->warrant_count - back) % WARRANTS_KEPT];
        if (warrant->type == type && digest_equal(&warrant->subject, subject))
            return warrant;
    }
    return NULL;
}

static void note_warrant(struct pool *pool, const struct errand *errand)
{
    const struct findings *findings = &errand->findings;
    if (!findings->known && errand->type != ERRAND_CLOSING && rank_of(errand) != RANK_DECISION)
        return;
    pool->warrants[pool->warrant_count++ % WARRANTS_KEPT] = (struct warrant){
        .type = errand->type,
        .subject = subject_of(errand),
        .at = clock_ms(),
        .reason = findings->reason,
        .quote_expires = findings->quote_expires,
        .leg = findings->leg,
        .seals = pool_digest_of_seals(findings->seals, findings->seal_count),
    };
}

static bool holds(const struct pool *pool, enum errand_type type, const struct digest *subject)
{
    for (size_t i = 0; i < pool->count; i++) {
        const struct errand *errand = pool->items[i].errand;
        if (errand->type != type)
            continue;
        struct digest its = subject_of(errand);
        if (digest_equal(&its, subject))
            return true;
    }
    return false;
}

void pool_add(struct pool *pool, struct errand *errand)
{
    note_warrant(pool, errand);
    struct digest subject = subject_of(errand);
    if (pool->count == WAITING_MAX || (!errand->report && holds(pool, errand->type, &subject))) {
        errand_refuse(errand, ERROR_BUSY);
        return;
    }
    struct waiting waiting = {errand, .since = clock_ms()};
    waiting.pass_due = waiting.since + PASS_AGAIN_FIRST_MS;
    ARRAY_PUSH(pool->items, pool->count, waiting);
}

void pool_clear(struct pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        errand_refuse(pool->items[i].errand, ERROR_BUSY);
    free(pool->items);
    pool->items = NULL;
    pool->count = 0;
}

static void close_gaps(struct pool *pool)
{
    size_t kept = 0;
    for (size_t i = 0; i < pool->count; i++)
        if (pool->items[i].errand)
            pool->items[kept++] = pool->items[i];
    pool->count = kept;
}

/* False if the block has no room or no place for it. */
static bool judge(struct waiting *waiting, struct docket *docket)
{
    struct errand *errand = waiting->errand;
    enum error_code found = errand->findings.reason;
    enum ruling ruling = docket_rule(docket, errand);
    waiting->is_judged = true;
    if (ruling == RULING_HANDED_ON) {
        waiting->errand = NULL;
        return true;
    }
    const struct answer *answer = &errand->answer;
    bool is_answered = ruling == RULING_ANSWERED;
    bool needs_block = answer->track == TRACK_BLOCKS && answer->position >= docket->height;
    bool was_booked = !answer->error.code && answer->height > 0;
    if (is_answered && !needs_block &&
        (!docket->is_tentative || was_booked || rank_of(errand) == RANK_REPLY)) {
        ARRAY_PUSH(docket->answered, docket->answered_count, errand);
        waiting->errand = NULL;
        return true;
    }
    if (is_answered)
        waiting->is_bookable = needs_block;
    docket->is_tentative |= needs_block;
    errand->answer = (struct answer){0};
    errand->findings.reason = found;
    return is_answered;
}

void pool_sift(struct pool *pool, struct docket *docket, struct sifting how)
{
    size_t outside_left = how.takes_outside ? LEGS_A_BLOCK_MAX : 0;
    docket->is_tentative = how.is_unsettled;
    for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
        for (struct waiting *each = pool->items; each && each < pool->items + pool->count; each++) {
            if (!each->errand || rank_of(each->errand) != rank || (how.only_new && each->is_judged))
                continue;
            bool needs_outside = errand_needs_outside(each->errand);
            if (each->errand->type == ERRAND_SEATING && !how.takes_witnesses) {
                each->is_judged = true;
                each->is_bookable = false;
                continue;
            }
            if (needs_outside && outside_left == 0)
                continue;
            if (!judge(each, docket))
                break;
            outside_left -= needs_outside && each->errand && each->is_bookable;
        }
    }
    close_gaps(pool);
}

bool pool_has_new(const struct pool *pool)
{
    for (size_t i = pool->count; i-- > 0;)
        if (!pool->items[i].is_judged)
            return true;
    return false;
}

bool pool_has_bookable(const struct pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        if (pool->items[i].is_bookable)
            return true;
    return false;
}

/* A line of a `pass` is a call to the API: its path, a space, and its body. */
static void put_call(struct buf *out, const struct errand *errand)
{
    struct api_request request = {errand->type == ERRAND_NOTE ? API_NOTE : API_ACT,
                                  .event = errand->event};
    AUTO_FREE char *link = NULL;
    if (errand->type == ERRAND_ARRIVAL) {
        request.call = API_LEG;
        request.height = errand->origin_height;
        request.link = link = link_text(errand->origin);
    }
    AUTO_FREE char *path = api_request_path(&request);
    AUTO_FREE char *body = api_request_body(&request);
    buf_addf(out, "%s %s\n", path, body);
}

/* What has come by the API only this witness knows. The rest has been on the relays. */
static bool is_due_to_pass(const struct waiting *waiting, bool is_leader, int64_t now)
{
    const struct errand *errand = waiting->errand;
    if (!waiting->is_bookable || !may_be_passed(errand))
        return false;
    return now >= waiting->pass_due ||
           (waiting->passes == 0 && errand->report && (!is_leader || errand_needs_outside(errand)));
}

void pool_pass_on(struct pool *pool, struct witness_channel *channel, const struct digest *circle,
                  bool is_leader)
{
    int64_t now = clock_ms();
    for (size_t next = 0; next < pool->count;) {
        SCOPED(draft) draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = clock_now()};
        for (; next < pool->count && draft.content.length < PASS_BYTES_MAX; next++) {
            struct waiting *waiting = &pool->items[next];
            if (!is_due_to_pass(waiting, is_leader, now))
                continue;
            put_call(&draft.content, waiting->errand);
            waiting->pass_due =
                now + backoff_ms(++waiting->passes + 1, PASS_AGAIN_FIRST_MS, PASS_AGAIN_MOST_MS);
        }
        if (draft.content.length == 0)
            return;
        draft_tag(&draft, "step", "pass", NULL);
        draft_tag(&draft, "c", digest_hex(circle).text, NULL);
        draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
        witness_channel_say(channel, &draft);
    }
}

static void take_call(struct pool *pool, const struct desk *desk, const char *path,
                      const char *body)
{
    SCOPED(api_request) request = {0};
    if (!api_request_parse(&request, true, path, body, strlen(body)) ||
        (request.call != API_NOTE && request.call != API_ACT && request.call != API_LEG) ||
        (request.call == API_NOTE && holds(pool, ERRAND_NOTE, &request.event->id)))
        return;
    struct errand *errand =
        errand_of_request(&request, &desk->pin.id, desk->setup->allow_local, NULL);
    if (errand)
        pool_add(pool, errand);
}

void pool_take_passed(struct pool *pool, const struct desk *desk, const struct event *event)
{
    AUTO_FREE char *text = xstrdup(event->content);
    for (char *rest = text; rest;) {
        char *body = strsep(&rest, "\n");
        const char *path = strsep(&body, " ");
        if (body)
            take_call(pool, desk, path, body);
    }
}

void pool_expire(struct pool *pool)
{
    int64_t now = clock_ms();
    for (size_t i = 0; i < pool->count && now >= pool->items[i].since + ANSWER_MS; i++) {
        struct waiting *waiting = &pool->items[i];
        struct errand *errand = waiting->errand;
        if (!may_be_passed(errand) ||
            (errand->type == ERRAND_ARRIVAL && now >= waiting->since + ARRIVAL_MS)) {
            errand_refuse(TAKE(waiting->errand), ERROR_BUSY);
        } else if (errand->report) {
            error_set(&errand->answer.error, ERROR_BUSY);
            TAKE(errand->report)(errand->context, errand);
            errand->answer = (struct answer){0};
        }
    }
    close_gaps(pool);
}
