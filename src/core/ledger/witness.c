#include "core/ledger/witness.h"

#define WITNESS_TAG "qs"

struct digest witness_digest(const struct event *event)
{
    return event_hash(event, WITNESS_TAG);
}

const char *witness_domain(enum kind kind)
{
    return kind == KIND_BLOCK ? "lb-block/3" : "lb-seal/3";
}

struct digest witness_message(enum kind kind, const struct digest *digest)
{
    return digest_of_fields(witness_domain(kind), digest_hex(digest).text, NULL);
}

void witness_add(struct draft *draft, const struct key *witness, const struct signature *signature)
{
    draft_tag(draft, WITNESS_TAG, key_hex(witness).text, signature_hex(signature).text, NULL);
}

bool witness_wrote_digest(const struct event *event, const struct office *office,
                          struct digest *digest)
{
    size_t index = office_signer_index(office, &event->author);
    if (index == office->signer_count)
        return false;
    struct event_hashes hashes = event_hashes(event, WITNESS_TAG);
    *digest = hashes.without;
    return digest_equal(&hashes.whole, &event->id) &&
           verifier_accepts(&office->verifiers[index], &event->signature, &event->id);
}

bool witness_wrote(const struct event *event, const struct office *office)
{
    struct digest unused;
    return witness_wrote_digest(event, office, &unused);
}

static size_t count_up_to(const struct event *event, const struct office *office,
                          const struct digest *message, size_t enough)
{
    bool tried[SIGNERS_MAX] = {0};
    size_t count = 0;
    for (size_t i = 0; i < event->tag_count && count < enough; i++) {
        const struct tag *tag = &event->tags[i];
        struct key key;
        if (!tag_is(tag, WITNESS_TAG) || !key_from_hex(&key, tag_value(tag, 1)))
            continue;
        size_t index = office_signer_index(office, &key);
        if (index == office->signer_count || tried[index])
            continue;
        tried[index] = true;
        struct signature signature;
        count += signature_from_hex(&signature, tag_value(tag, 2)) &&
                 verifier_accepts(&office->verifiers[index], &signature, message);
    }
    return count;
}

size_t witness_count(const struct event *event, const struct office *office,
                     const struct digest *message)
{
    return count_up_to(event, office, message, office->signer_count);
}

bool witness_quorum(const struct event *event, const struct office *office,
                    const struct digest *message)
{
    return count_up_to(event, office, message, office->quorum) == office->quorum;
}
