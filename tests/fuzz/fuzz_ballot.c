/* The tags of a witnesses' message. What is read is written again, and heard by an agreement. */
#include "consensus/agreement.h"
#include "consensus/ballot.h"
#include "fuzz/fuzz.h"
#include "fuzz/valley.h"

static struct signature no_signature(void *context, const struct witness_vote *vote)
{
    (void)context, (void)vote;
    return (struct signature){0};
}

static struct draft write_again(const struct ballot *ballot, const struct office *office)
{
    const struct votes *votes = &ballot->votes;
    if (ballot->proposed)
        return ballot_of_proposal(&ballot->slot, votes->items, ballot->proposed, 0);
    if (votes->items[0].step == STEP_SIGN)
        return ballot_of_sign(office, votes->items, 0);
    return ballot_of_votes(office, &ballot->slot, votes->items, votes->count, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct office *office = valley_once()->replay.office;
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    struct event event = {.kind = KIND_WITNESS_MESSAGE, .content = ""};
    AUTO_FREE struct tag *tags = event.tags = tags_from_json(json, &event.tag_count);
    SCOPED(ballot) ballot = {0};
    if (!ballot_read(&ballot, &event, office) || ballot.votes.count == 0)
        return 0;

    SCOPED(draft) draft = write_again(&ballot, office);
    OWNED(event) *written = draft_event(&draft, &office->proposer);
    SCOPED(ballot) again = {0};
    INSIST(ballot_read(&again, written, office) && again.votes.count == ballot.votes.count);
    struct seating seating = {.signer_count = office->signer_count};
    OWNED(agreement) *agreement = agreement_new(&seating, NULL, 0, no_signature, NULL);
    for (size_t i = 0; i < again.votes.count; i++) {
        struct digest first = vote_message(&office->pin.id, &ballot.slot, &ballot.votes.items[i]);
        struct digest second = vote_message(&office->pin.id, &again.slot, &again.votes.items[i]);
        INSIST(digest_equal(&first, &second));
        agreement_hear(agreement, &again.votes.items[i]);
    }
    return 0;
}
