#include "node/sync/probe.h"

#include "core/nostr/draft.h"
#include "core/wire/query.h"

enum {
    PROBE_MS = 6000,
    KIND_EPHEMERAL = 24391,
    KIND_APPLICATION_DATA = 30078,
    LONG_AGO = 1500000000
};

/* The message that ends the request, or a fault. */
static struct message await_end(const struct relay_probe *probe, net_ticket ticket)
{
    struct patience patience = patience_for(PROBE_MS, probe->cancel);
    struct message message = {0};
    while (net_wait(probe->mailbox, patience, &message)) {
        if (message.type != MESSAGE_EVENT)
            return message;
        message_clear(&message);
    }
    net_close(probe->mailbox, ticket);
    return (struct message){.type = MESSAGE_FAULT, .fault = FAULT_SILENT};
}

enum fault probe_reach(const struct relay_probe *probe, int64_t *round_trip_ms)
{
    const struct digest no_circle = {0};
    int64_t heights[FILTER_VALUES_MAX];
    for (size_t i = 0; i < ARRAY_LEN(heights); i++)
        heights[i] = (int64_t)i + 1;
    struct filter filters[FILTERS_MAX];
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filters[i] = query_heights(&no_circle, heights, i == 0 ? ARRAY_LEN(heights) : 1, 1);

    int64_t start = clock_ms();
    SCOPED(message) end =
        await_end(probe, net_query(probe->mailbox, probe->relay, filters, ARRAY_LEN(filters)));
    if (round_trip_ms)
        *round_trip_ms = clock_ms() - start;
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
    return end.fault;
}

const char *probe_tight_limit(const struct relay_probe *probe)
{
    static const struct {
        const char *name;
        int64_t least;
    } needs[] = {
        {"max_message_length", EVENT_WRITTEN_MAX},
        {"max_content_length", EVENT_WRITTEN_MAX},
        {"max_event_tags", EVENT_TAGS_MAX},
        {"max_limit", FILTER_LIMIT_MAX},
        {"max_filters", FILTERS_MAX},
    };
    static const char *const barriers[] = {"auth_required", "payment_required"};

    SCOPED(message) end = await_end(probe, net_describe(probe->mailbox, probe->relay));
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

static bool is_accepted(const struct relay_probe *probe, const struct signer *signer,
                        struct draft *draft)
{
    draft_tag(draft, "d", "krog-doctor", NULL);
    OWNED(event) *event = draft_event(draft, signer_key(signer));
    signer_sign_event(signer, event);
    SCOPED(message) end = await_end(probe, net_publish(probe->mailbox, probe->relay, event));
    return end.type == MESSAGE_OK && end.accepted;
}

bool probe_takes(const struct relay_probe *probe, const struct signer *signer, int64_t at,
                 size_t size)
{
    SCOPED(draft) draft = {.kind = (enum kind)KIND_EPHEMERAL, .created_at = at};
    while (draft.content.length < size)
        buf_add_char(&draft.content, '.');
    return is_accepted(probe, signer, &draft);
}

bool probe_takes_old(const struct relay_probe *probe, const struct signer *signer)
{
    SCOPED(draft) draft = {.kind = (enum kind)KIND_APPLICATION_DATA, .created_at = LONG_AGO};
    return is_accepted(probe, signer, &draft);
}
