#include "wallet/home/witnesses.h"

#include "core/ledger/witness.h"
#include "reader/prove/blocks.h"

#include <stdlib.h>

enum {
    ROLL_CALL_MS = 150000, /* over two of a witness's pings */
    PING_AGE_MAX_S = 300   /* so that no relay can replay an old one */
};

static size_t list_recent(struct reader *reader, int64_t heights[RECENT_BLOCKS])
{
    size_t count = 0;
    for (int64_t height = evidence_tip(reader_evidence(reader));
         count < RECENT_BLOCKS && height > reader_office(reader)->height; height--)
        heights[count++] = height;
    return count;
}

static bool has_signed(const struct event *block, const struct office *office, size_t signer,
                       const struct digest *message)
{
    for (const struct tag *tag = block->tags; tag < block->tags + block->tag_count; tag++) {
        struct key key;
        struct signature signature;
        if (tag_is(tag, "qs") && key_from_hex(&key, tag_value(tag, 1)) &&
            key_equal(&key, &office->signers[signer]))
            return signature_from_hex(&signature, tag_value(tag, 2)) &&
                   verifier_accepts(&office->verifiers[signer], &signature, message);
    }
    return false;
}

struct shares shares_recall(struct reader *reader)
{
    const struct office *office = reader_office(reader);
    struct shares shares = {0};
    int64_t heights[RECENT_BLOCKS];
    size_t count = list_recent(reader, heights);
    for (size_t i = 0; i < count; i++) {
        OWNED(event) *block = evidence_event(reader_evidence(reader), heights[i]);
        if (!block)
            continue;
        shares.blocks++;
        struct digest digest = witness_digest(block);
        struct digest message = witness_message(KIND_BLOCK, &digest);
        for (size_t signer = 0; signer < office->signer_count; signer++)
            shares.signed_by[signer] += has_signed(block, office, signer, &message);
    }
    return shares;
}

void shares_fetch(struct reader *reader, struct patience patience)
{
    int64_t heights[RECENT_BLOCKS];
    size_t count = reader_office(reader)->signer_count > 1 ? list_recent(reader, heights) : 0;
    __attribute__((unused)) bool has_all =
        blocks_fetch(reader, heights, count, patience, &(struct error){0});
}

void witnesses_listen(struct reader *reader, const char *topic, struct patience patience,
                      bool (*hear)(void *context, const struct event *message), void *context)
{
    const struct office *office = reader_office(reader);
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, NULL);
    if (!mailbox)
        return;
    SCOPED(filter) filter = {0};
    filter_add_kind(&filter, KIND_WITNESS_MESSAGE);
    filter_add_tag(&filter, 'c', digest_hex(&office->pin.id).text);
    if (topic)
        filter_add_tag(&filter, 't', topic);
    for (size_t i = 0; i < office->signer_count; i++)
        filter_add_author(&filter, &office->signers[i]);
    for (size_t i = 0; i < office->relay_count; i++)
        net_subscribe(mailbox, &office->relays[i].url, &filter, 1);
    for (;;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message) ||
            (message.type == MESSAGE_EVENT && filter_matches(&filter, message.event) &&
             event_is_authentic(message.event) && hear(context, message.event)))
            return;
    }
}

struct presence {
    const struct office *office;
    bool is_heard[SIGNERS_MAX];
    size_t count;
};

static bool hear_ping(void *context, const struct event *ping)
{
    struct presence *presence = context;
    bool *is_heard = &presence->is_heard[office_signer_index(presence->office, &ping->author)];
    if (!*is_heard && llabs(clock_now() - ping->created_at) < PING_AGE_MAX_S) {
        *is_heard = true;
        presence->count++;
    }
    return presence->count == presence->office->signer_count;
}

size_t witnesses_count_present(struct reader *reader, struct patience patience)
{
    struct presence presence = {.office = reader_office(reader)};
    witnesses_listen(reader, "ping", patience_within(patience, ROLL_CALL_MS), hear_ping, &presence);
    return presence.count;
}
