#include "consensus/ballot.h"

#include "base/memory.h"
#include "core/ledger/witness.h"

#include <string.h>

/* Places in the first tag of a proposal. A recovery's id, if there is one, ends any first tag. */
enum {
    PROPOSE_ROUND = 2,
    PROPOSE_VALID_ROUND,
    PROPOSE_AUTHOR,
    PROPOSE_CREATED_AT,
    PROPOSE_SIGNATURE,
    PROPOSE_RECOVERY,
    VOTES_RECOVERY = 2,
};

static const char *const step_names[] = {
    [STEP_PROPOSE] = "propose",
    [STEP_PREVOTE] = "prevote",
    [STEP_PRECOMMIT] = "precommit",
    [STEP_SIGN] = "sign",
};

static bool value_is(const struct tag *tag, size_t index, const char *text)
{
    return tag_value(tag, index) && strcmp(tag_value(tag, index), text) == 0;
}

static struct hex_text hex_or_empty(const struct digest *digest)
{
    return digest_equal(digest, &NIL) ? (struct hex_text){""} : digest_hex(digest);
}

static struct tag_text valid_round_text(const struct witness_vote *proposal)
{
    return proposal->valid_round == NO_ROUND ? (struct tag_text){""}
                                             : tag_number(proposal->valid_round);
}

struct tag_text slot_text(const struct slot *slot)
{
    if (slot->kind == KIND_BLOCK)
        return tag_number(slot->height);
    struct tag_text text = {""};
    memcpy(text.text, day_text(slot->day).text, sizeof(struct day_text));
    return text;
}

bool slot_equal(const struct slot *a, const struct slot *b)
{
    return a->kind == b->kind && digest_equal(&a->recovery, &b->recovery) &&
           (a->kind == KIND_BLOCK ? a->height == b->height : a->day.number == b->day.number);
}

char *vote_text(const struct digest *circle, const struct slot *slot,
                const struct witness_vote *vote)
{
    if (vote->step == STEP_SIGN)
        return xasprintf("%s|%s", witness_domain(slot->kind), digest_hex(&vote->digest).text);
    SCOPED(buf) text = {0};
    buf_addf(&text, "lb-vote/3|%s|%s|%s|%s|%s", digest_hex(circle).text, slot_text(slot).text,
             tag_number(vote->round).text, step_names[vote->step],
             hex_or_empty(&vote->digest).text);
    if (vote->step == STEP_PROPOSE)
        buf_addf(&text, "|%s", valid_round_text(vote).text);
    if (!digest_equal(&slot->recovery, &NIL))
        buf_addf(&text, "|%s", digest_hex(&slot->recovery).text);
    return buf_take(&text);
}

struct digest vote_message(const struct digest *circle, const struct slot *slot,
                           const struct witness_vote *vote)
{
    AUTO_FREE char *text = vote_text(circle, slot, vote);
    return digest_of(text, strlen(text));
}

bool vote_is_authentic(const struct office *office, const struct slot *slot,
                       const struct witness_vote *vote)
{
    struct digest message = vote_message(&office->pin.id, slot, vote);
    return verifier_accepts(&office->verifiers[vote->signer], &vote->signature, &message);
}

void ballot_clear(struct ballot *ballot)
{
    votes_clear(&ballot->votes);
    if (ballot->proposed)
        event_free(ballot->proposed);
    *ballot = (struct ballot){0};
}

static bool read_round(const struct tag *tag, size_t index, int64_t *round)
{
    return tag_int(tag, index, round) && *round >= 0 && *round <= ROUND_MAX;
}

/* A block has an `h`, and a seal only an `m`. Votes name either in their `h`. */
static bool read_slot(struct slot *slot, struct tags tags, const struct digest *circle,
                      const char *recovery)
{
    const char *name = tags_count(tags, "h") ? "h" : "m";
    const char *values[] = {name, tag_unscoped(circle, tags_text(tags, name))};
    slot->kind = day_parse(&slot->day, values[1]) ? KIND_SEAL : KIND_BLOCK;
    return values[1] && (!recovery || digest_from_hex(&slot->recovery, recovery)) &&
           (slot->kind == KIND_SEAL || tag_int(&(struct tag){values, 2}, 1, &slot->height));
}

static bool read_proposal(struct ballot *ballot, const struct event *event,
                          const struct digest *circle)
{
    const struct tag *first = &event->tags[0];
    struct witness_vote vote = {.step = STEP_PROPOSE, .valid_round = NO_ROUND};
    struct event proposed = {
        .tags = event->tags + 1, .tag_count = event->tag_count - 1, .content = event->content};
    if (!read_slot(&ballot->slot, event_tags(event), circle, tag_value(first, PROPOSE_RECOVERY)) ||
        !read_round(first, PROPOSE_ROUND, &vote.round) ||
        !(value_is(first, PROPOSE_VALID_ROUND, "") ||
          read_round(first, PROPOSE_VALID_ROUND, &vote.valid_round)) ||
        !key_from_hex(&proposed.author, tag_value(first, PROPOSE_AUTHOR)) ||
        !tag_int(first, PROPOSE_CREATED_AT, &proposed.created_at) ||
        !signature_from_hex(&vote.signature, tag_value(first, PROPOSE_SIGNATURE)) ||
        tags_count(event_tags(event), "qs"))
        return false;
    proposed.kind = (int)ballot->slot.kind;
    vote.digest = proposed.id = event_hash(&proposed, NULL);
    ballot->proposed = event_copy(&proposed);
    ARRAY_PUSH(ballot->votes.items, ballot->votes.count, vote);
    return true;
}

/* Reads the key at `index` and the signature after it, and keeps the vote if a signer cast it. */
static bool read_signed(struct ballot *ballot, struct witness_vote vote, const struct tag *tag,
                        size_t index, const struct office *office)
{
    struct key key;
    if (!key_from_hex(&key, tag_value(tag, index)) ||
        !signature_from_hex(&vote.signature, tag_value(tag, index + 1)))
        return false;
    vote.signer = office_signer_index(office, &key);
    vote.valid_round = NO_ROUND;
    if (vote.signer < office->signer_count)
        ARRAY_PUSH(ballot->votes.items, ballot->votes.count, vote);
    return true;
}

static bool read_votes(struct ballot *ballot, const struct event *event,
                       const struct office *office)
{
    struct tags tags = event_tags(event);
    if (tags_count(tags, "vote") > BALLOT_VOTES_MAX ||
        !read_slot(&ballot->slot, tags, &office->pin.id, tag_value(tags.items, VOTES_RECOVERY)))
        return false;
    for (const struct tag *tag = tags.items; tag < tags.items + tags.count; tag++) {
        if (!tag_is(tag, "vote"))
            continue;
        struct witness_vote vote = {.step = value_is(tag, 1, "prevote") ? STEP_PREVOTE
                                                                        : STEP_PRECOMMIT};
        if (!value_is(tag, 1, step_names[vote.step]) || !read_round(tag, 2, &vote.round) ||
            !(value_is(tag, 3, "") || digest_from_hex(&vote.digest, tag_value(tag, 3))) ||
            !read_signed(ballot, vote, tag, 4, office))
            return false;
    }
    return true;
}

bool ballot_read(struct ballot *ballot, const struct event *event, const struct office *office)
{
    *ballot = (struct ballot){0};
    struct tags tags = event_tags(event);
    if (event->kind != KIND_WITNESS_MESSAGE || !tags_name_digest(tags, "c", &office->pin.id) ||
        !tag_is(tags.items, "step"))
        return false;
    if (value_is(tags.items, 1, "propose"))
        return read_proposal(ballot, event, &office->pin.id);
    if (value_is(tags.items, 1, "votes"))
        return read_votes(ballot, event, office);
    struct witness_vote sign = {.step = STEP_SIGN};
    return value_is(tags.items, 1, "sign") &&
           digest_from_hex(&sign.digest, tag_value(tags.items, 2)) &&
           read_signed(ballot, sign, tags_one(tags, "qs"), 1, office);
}

struct draft ballot_of_proposal(const struct slot *slot, const struct witness_vote *proposal,
                                const struct event *proposed, int64_t now)
{
    struct draft draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = now};
    struct hex_text recovery = hex_or_empty(&slot->recovery);
    draft_tag(&draft, "step", "propose", tag_number(proposal->round).text,
              valid_round_text(proposal).text, key_hex(&proposed->author).text,
              tag_number(proposed->created_at).text, signature_hex(&proposal->signature).text,
              recovery.text[0] ? recovery.text : NULL, NULL);
    for (size_t i = 0; i < proposed->tag_count; i++)
        draft_copy_tag(&draft, &proposed->tags[i]);
    buf_add_text(&draft.content, proposed->content);
    return draft;
}

struct draft ballot_of_votes(const struct office *office, const struct slot *slot,
                             const struct witness_vote *votes, size_t count, int64_t now)
{
    struct draft draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = now};
    struct hex_text recovery = hex_or_empty(&slot->recovery);
    draft_tag(&draft, "step", "votes", recovery.text[0] ? recovery.text : NULL, NULL);
    draft_tag(&draft, "c", digest_hex(&office->pin.id).text, NULL);
    draft_tag(&draft, "h", tag_scoped(&office->pin.id, slot_text(slot).text).text, NULL);
    for (const struct witness_vote *vote = votes; vote < votes + count; vote++)
        draft_tag(&draft, "vote", step_names[vote->step], tag_number(vote->round).text,
                  hex_or_empty(&vote->digest).text, key_hex(&office->signers[vote->signer]).text,
                  signature_hex(&vote->signature).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft;
}

struct draft ballot_of_sign(const struct office *office, const struct witness_vote *sign,
                            int64_t now)
{
    struct draft draft = {.kind = KIND_WITNESS_MESSAGE, .created_at = now};
    draft_tag(&draft, "step", "sign", digest_hex(&sign->digest).text, NULL);
    draft_tag(&draft, "c", digest_hex(&office->pin.id).text, NULL);
    witness_add(&draft, &office->signers[sign->signer], &sign->signature);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft;
}
