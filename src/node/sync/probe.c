#include "node/sync/probe.h"

#include "base/i18n.h"
#include "core/nostr/draft.h"
#include "core/wire/query.h"

enum {
    PROBE_MS = 6000,
    TRIAL_MS = 20000, /* once it has answered, since a slow moment mustn't pass for a refusal */
    REACH_TRIES = 3,
    KIND_EPHEMERAL = 24391,
    LONG_AGO = 1500000000,

    /* What a lively minute brings. Each question is two messages, with its CLOSE. */
    BURST_EVENTS = 30,
    BURST_QUESTIONS = 120,
    QUESTIONS_AT_ONCE = 8
};

#define TRIAL_NAME "krog-doctor"

/* The message that ends the request, or a fault. */
static struct message await_end(const struct relay_probe *probe, net_ticket ticket, int64_t ms)
{
    struct patience patience = patience_for(ms, probe->cancel);
    struct message message = {0};
    while (net_wait(probe->mailbox, patience, &message)) {
        if (message.type != MESSAGE_EVENT)
            return message;
        message_clear(&message);
    }
    net_close(probe->mailbox, ticket);
    return (struct message){.type = MESSAGE_FAULT, .fault = FAULT_SILENT};
}

static net_ticket ask_heights(const struct relay_probe *probe, size_t filter_count,
                              size_t value_count)
{
    const struct digest no_circle = {0};
    int64_t heights[FILTER_VALUES_MAX];
    for (size_t i = 0; i < value_count; i++)
        heights[i] = (int64_t)i + 1;
    struct filter filters[FILTERS_MAX] = {0};
    for (size_t i = 0; i < filter_count; i++)
        filters[i] = query_heights(&no_circle, heights, i == 0 ? value_count : 1, 1);
    net_ticket ticket = net_query(probe->mailbox, probe->relay, filters, filter_count);
    for (size_t i = 0; i < filter_count; i++)
        filter_clear(&filters[i]);
    return ticket;
}

enum fault probe_reach(const struct relay_probe *probe, int64_t *round_trip_ms)
{
    int64_t start = clock_ms();
    SCOPED(message) end = await_end(probe, ask_heights(probe, 1, 1), PROBE_MS);
    if (round_trip_ms)
        *round_trip_ms = clock_ms() - start;
    return end.fault;
}

/* The name of a limit in its NIP-11 document that is too tight for a ledger, or NULL. */
static const char *stated_limit(const struct relay_probe *probe)
{
    static const struct {
        const char *name;
        int64_t least;
    } needs[] = {
        {"max_message_length", EVENT_WRITTEN_MAX},
        {"max_content_length", EVENT_WRITTEN_MAX},
        {"max_event_tags", EVENT_TAGS_MAX},
        {"max_limit", FILTER_RESULTS_MIN},
        {"max_filters", FILTERS_MAX},
    };
    static const char *const barriers[] = {"auth_required", "payment_required"};

    SCOPED(message) end = await_end(probe, net_describe(probe->mailbox, probe->relay), PROBE_MS);
    OWNED(cJSON) *document = json_parse(buf_text(&end.body), end.body.length);
    const cJSON *limits = json_get(document, "limitation");
    int64_t stated;
    for (size_t i = 0; i < ARRAY_LEN(needs); i++)
        if (json_int(json_get(limits, needs[i].name), &stated) && stated < needs[i].least)
            return needs[i].name;
    for (size_t i = 0; i < ARRAY_LEN(barriers); i++)
        if (cJSON_IsTrue(json_get(limits, barriers[i])))
            return barriers[i];
    return NULL;
}

/* Why it refuses an event of this kind and time, with at least `size` bytes of content. */
static enum fault try_event(const struct relay_probe *probe, const struct signer *signer, int kind,
                            int64_t at, size_t size)
{
    SCOPED(draft) draft = {.kind = (enum kind)kind, .created_at = at};
    draft_tag(&draft, "d", TRIAL_NAME, NULL);
    while (draft.content.length < size)
        buf_add_char(&draft.content, '.');
    OWNED(event) *event = draft_event(&draft, signer_key(signer));
    signer_sign_event(signer, event);
    SCOPED(message) end =
        await_end(probe, net_publish(probe->mailbox, probe->relay, event), TRIAL_MS);
    return end.fault;
}

/* Asks for the trial event by a part of its tag. Such a relay gives block 10 for block 1. */
static bool matches_parts(const struct relay_probe *probe, const struct signer *signer)
{
    SCOPED(filter) filter = {.limit = 1};
    filter_add_kind(&filter, KIND_APPLICATION_DATA);
    filter_add_author(&filter, signer_key(signer));
    filter_add_tag(&filter, 'd', "krog-doc");
    net_ticket ticket = net_query(probe->mailbox, probe->relay, &filter, 1);
    SCOPED(message) first = {0};
    bool matches = net_wait(probe->mailbox, patience_for(TRIAL_MS, probe->cancel), &first) &&
                   first.type == MESSAGE_EVENT &&
                   key_equal(&first.event->author, signer_key(signer));
    net_close(probe->mailbox, ticket);
    return matches;
}

/* Whether it says that a burst is too much. Other faults aren't this trial's business. */
static bool limits_rate(const struct relay_probe *probe, const struct signer *signer)
{
    enum fault fault = FAULT_NONE;
    for (size_t sent = 1; sent <= BURST_EVENTS && !fault; sent++)
        fault = try_event(probe, signer, KIND_EPHEMERAL, clock_now(), sent);
    if (fault == FAULT_RATE_LIMITED)
        return true;

    fault = FAULT_NONE;
    for (size_t asked = 0; asked < BURST_QUESTIONS && !fault; asked += QUESTIONS_AT_ONCE) {
        net_ticket tickets[QUESTIONS_AT_ONCE];
        for (size_t i = 0; i < QUESTIONS_AT_ONCE; i++)
            tickets[i] = ask_heights(probe, 1, 1);
        for (size_t i = 0; i < QUESTIONS_AT_ONCE && !fault; i++) {
            SCOPED(message) end = await_end(probe, 0, TRIAL_MS);
            fault = end.fault;
        }
        for (size_t i = 0; i < QUESTIONS_AT_ONCE; i++)
            net_close(probe->mailbox, tickets[i]);
    }
    return fault == FAULT_RATE_LIMITED;
}

#define UNFIT(why, ...) (error_setf(why, ERROR_NOT_PUBLISHED, __VA_ARGS__), RELAY_UNFIT)
#define DOUBTFUL(why, ...) (error_setf(why, ERROR_NOT_PUBLISHED, __VA_ARGS__), RELAY_DOUBTFUL)

enum fitness probe_rules(const struct relay_probe *probe, const struct signer *signer,
                         struct error *why)
{
    SCOPED(message) large =
        await_end(probe, ask_heights(probe, FILTERS_MAX, FILTER_VALUES_MAX - 1), TRIAL_MS);
    enum fault small = try_event(probe, signer, KIND_EPHEMERAL, clock_now(), 0);
    enum fault full =
        small ? small : try_event(probe, signer, KIND_EPHEMERAL, clock_now(), EVENT_WRITTEN_MAX);
    enum fault old = try_event(probe, signer, KIND_APPLICATION_DATA, LONG_AGO, 0);
    enum fault kept = old ? try_event(probe, signer, KIND_APPLICATION_DATA, clock_now(), 0) : old;

    if (!kept && matches_parts(probe, signer))
        return UNFIT(why, _("It matches a tag by any part of its text, so wallets would miss "
                            "blocks. Use another relay; khatru does this only on SQLite."));
    if (full == FAULT_RATE_LIMITED || limits_rate(probe, signer))
        return UNFIT(why,
                     _("Its rate limit is too tight for a ledger: it refuses %d events and %d "
                       "questions in a row. Ask its operator to lift it."),
                     BURST_EVENTS, BURST_QUESTIONS);
    if (large.fault)
        return UNFIT(why,
                     _("It refuses a request of %d filters and %d values, as wallets send. %s Ask "
                       "its operator to allow that."),
                     FILTERS_MAX, FILTER_VALUES_MAX, fault_text(large.fault));
    if (small)
        return DOUBTFUL(why, _("It refuses a small trial event, so its limits are unknown. %s"),
                        fault_text(small));
    if (full == FAULT_SILENT)
        return UNFIT(why,
                     _("It doesn't answer an event of %d bytes, as full blocks are. Try again, or "
                       "raise its maxEventSize."),
                     EVENT_WRITTEN_MAX);
    if (full)
        return UNFIT(
            why, _("It refuses events of %d bytes, as full blocks are. Raise its maxEventSize."),
            EVENT_WRITTEN_MAX);
    const char *tight = stated_limit(probe);
    if (tight)
        return DOUBTFUL(
            why, _("The %s that it states is too tight for a ledger. Ask its operator to lift it."),
            tight);
    if (old)
        return DOUBTFUL(why, _("It refuses old events, so in time it can't be refilled. Raise its "
                               "rejectEventsOlderThanSeconds."));
    return RELAY_FIT;
}

bool probe_candidate(const struct relay_probe *probe, const struct signer *signer,
                     struct error *error)
{
    struct error why;
    enum fault fault = FAULT_SILENT;
    for (size_t tries = 0; fault == FAULT_SILENT && tries < REACH_TRIES; tries++)
        fault = probe_reach(probe, NULL);
    if (fault)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s can't be used. %s Check its URL, or choose another relay."),
                     probe->relay->text, fault_text(fault));
    return probe_rules(probe, signer, &why) != RELAY_UNFIT ||
           failf(error, ERROR_NOT_PUBLISHED, _("%s can't be used. %s"), probe->relay->text,
                 why.message);
}
