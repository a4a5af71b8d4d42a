#include "relay/write_policy.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/ledger/act.h"
#include "core/ledger/block.h"
#include "core/ledger/seal.h"
#include "core/wire/home_record.h"
#include "core/wire/record.h"
#include "core/wire/statement.h"

#include <stdlib.h>

enum {
    EPHEMERAL_FIRST = 20000,
    EPHEMERAL_LAST = 29999,
    LEDGER_LAST = 43925,
    DECIMAL = 10,
    BACKDATED_S_MAX = 2 * SECONDS_PER_DAY, /* as a wrapped message is */
    KB = 1 << 10,
    MB = 1 << 20,
    MONTH_S = 30 * SECONDS_PER_DAY
};

static const char not_authentic[] = "invalid: bad id or signature";

struct ration_terms ration_terms(enum ration ration)
{
    static const struct ration_terms terms[] = {
        [RATION_AUTHOR] = {64L * MB, MONTH_S, 0, false},
        [RATION_RECEIVER] = {32L * MB, 3L * MONTH_S, 64L * MB, true},
        [RATION_STRANGERS] = {8L * MB, MONTH_S, 256L * KB, true},
        [RATION_CANDIDATES] = {256L * MB, SECONDS_PER_DAY, 64L * MB, false},
        [RATION_RELIANCE] = {4L * EVENT_SIZE_MAX, MONTH_S, 0, false},
        [RATION_DIRECTORY] = {1024L * MB, MONTH_S, 4L * MB, false},
    };
    return terms[ration];
}

bool kind_is_of_ledger(int kind)
{
    return (kind >= KIND_RECORD && kind <= KIND_HOME) || (kind >= KIND_NOTE && kind <= LEDGER_LAST);
}

bool kind_is_ephemeral(int kind)
{
    return kind >= EPHEMERAL_FIRST && kind <= EPHEMERAL_LAST;
}

bool event_is_offer(const struct event *event)
{
    return event->kind == KIND_ACT && text_equal(tags_text(event_tags(event), "t"), "offer");
}

bool standing_has_ledger_key(const struct role_standing *standing)
{
    for (enum role role = ROLE_SIGNER; role < ROLE_COUNT; role++)
        if (standing->until[role])
            return true;
    return false;
}

static struct write_verdict refused(const char *reason)
{
    return (struct write_verdict){WRITE_REFUSED, .reason = reason};
}

static struct write_verdict taken(enum ration ration)
{
    return (struct write_verdict){WRITE_TAKEN, .ration = ration};
}

static struct write_verdict taken_if(bool is_entitled, enum ration ration, const char *otherwise)
{
    return is_entitled ? taken(ration) : refused(otherwise);
}

/* A key that has lost a role keeps it for what it wrote before. */
static bool wrote_as(const struct event *event, const struct write_facts *facts, enum role role)
{
    return facts->author.until[role] > 0 && event->created_at <= facts->author.until[role];
}

static bool is_now(const struct write_facts *facts, enum role role)
{
    return facts->author.until[role] > facts->now;
}

static bool block_has_quorum(const struct event *event, const struct write_facts *facts)
{
    int64_t height = block_claimed_height(event, &facts->circle->id);
    if (height == 1) {
        SCOPED(judgement) first = block_verify_first(facts->circle, event);
        return first.verdict != BLOCK_NOISE;
    }
    const struct office *office = facts->office;
    struct digest digest;
    if (!office || height <= office->height || height > facts->office_last_height ||
        !witness_wrote_digest(event, office, &digest))
        return false;
    struct digest message = witness_message(KIND_BLOCK, &digest);
    return witness_quorum(event, office, &message);
}

static struct write_verdict judge_act(const struct event *event, const struct write_facts *facts)
{
    struct key proposer;
    if (act_is_found(event, &facts->circle->id, &proposer))
        return taken(RATION_NONE);
    if (wrote_as(event, facts, ROLE_MEMBER) || wrote_as(event, facts, ROLE_SIGNER))
        return taken(RATION_AUTHOR);
    return taken_if(act_is_join(event, &facts->circle->id) || event_is_offer(event),
                    RATION_STRANGERS, "restricted: only a member signs such an act");
}

static struct write_verdict judge_note(const struct event *event, const struct write_facts *facts)
{
    struct note note;
    if (!note_from_event(&note, event, NULL))
        return refused("invalid: not a note");
    if (digest_equal(&note.from_circle, &facts->circle->id))
        return taken_if(wrote_as(event, facts, ROLE_MEMBER), RATION_AUTHOR,
                        "restricted: the payer is no member");
    return taken_if(facts->receiver_is_member, RATION_STRANGERS,
                    "restricted: the receiver is no member");
}

static struct write_verdict judge_statement(const struct event *event,
                                            const struct write_facts *facts)
{
    struct statement statement;
    if (!statement_from_event(&statement, event, &facts->circle->id))
        return refused("invalid: not a statement");
    if (facts->proves_new_fork)
        return taken(RATION_NONE);
    return taken(wrote_as(event, facts, ROLE_SIGNER) ? RATION_AUTHOR : RATION_STRANGERS);
}

static struct write_verdict judge_hosted(const struct event *event, const struct write_facts *facts)
{
    static const char no_quorum[] = "restricted: it has no quorum of the office that it names";
    static const char not_in_office[] = "restricted: its author doesn't hold that office";
    const struct office *office = facts->office;
    struct seal seal;
    switch (event->kind) {
    case KIND_BLOCK:
        return taken_if(block_has_quorum(event, facts), RATION_NONE, no_quorum);
    case KIND_SEAL:
    case KIND_HEAD:
        return taken_if(office && seal_verify(&seal, event, office), RATION_NONE, no_quorum);
    case KIND_RECORD:
        return taken_if(office && record_holds(event, office) &&
                            wrote_as(event, facts, ROLE_CIRCLE_KEY),
                        RATION_NONE, not_in_office);
    case KIND_SNAPSHOT:
    case KIND_REFERENCE:
        return taken_if(wrote_as(event, facts, ROLE_SIGNER), RATION_NONE, not_in_office);
    case KIND_QUOTE:
        return taken_if(wrote_as(event, facts, ROLE_PROPOSER), RATION_NONE, not_in_office);
    case KIND_HOME:
        return taken_if(facts->author.until[ROLE_MEMBER] > 0, RATION_AUTHOR,
                        "restricted: its author is no member");
    case KIND_ACT:
        return judge_act(event, facts);
    case KIND_NOTE:
        return judge_note(event, facts);
    case KIND_STATEMENT:
        return judge_statement(event, facts);
    default:
        return refused("blocked: that kind is retired or not in use");
    }
}

static struct write_verdict judge_root_record(const struct event *event,
                                              const struct first_seen *seen)
{
    struct tags tags = event_tags(event);
    struct pin pin;
    struct key founder;
    struct key circle_key;
    if (!digest_from_hex(&pin.id, tags_text(tags, "d")) ||
        !digest_from_hex(&pin.genesis, tags_text(tags, "g")) ||
        !tags_key(tags, "founder", &founder) || !tags_key(tags, "circle_key", &circle_key) ||
        !record_is_of(event, &pin, &circle_key))
        return refused("invalid: not a record by the circle key that it names");
    if ((seen->has_founder && !key_equal(&founder, &seen->founder)) ||
        (seen->has_genesis && !digest_equal(&pin.genesis, &seen->genesis)))
        return refused("blocked: that circle has another founder or genesis");
    return taken_if(!seen->founder_has_another, RATION_DIRECTORY,
                    "blocked: its founder has founded another circle");
}

/* For circles that it doesn't host, and so without their logs. */
static struct write_verdict judge_directory(const struct event *event,
                                            const struct first_seen *seen)
{
    struct pin pin = {.genesis = seen->genesis};
    struct home_record home;
    struct key key;
    if (event->kind == KIND_RECORD)
        return judge_root_record(event, seen);
    if (event->kind == KIND_HOME)
        return taken_if(home_record_from_event(&home, event), RATION_DIRECTORY,
                        "invalid: not a home");
    if (event->kind == KIND_HEAD)
        return taken_if(seen->has_genesis &&
                            digest_from_hex(&pin.id, tags_text(event_tags(event), "d")) &&
                            head_circle_key(&key, event, &pin),
                        RATION_DIRECTORY, "restricted: no such circle is pinned here");
    if (event->kind == KIND_ACT && act_is_found(event, &event->id, &key))
        return taken_if(!seen->founder_has_another, RATION_DIRECTORY,
                        "blocked: its founder has founded another circle");
    return refused("restricted: that circle isn't hosted here");
}

static struct write_verdict judge_ledger(const struct event *event, const struct write_facts *facts)
{
    if (!event_keeps_rules(event, (enum kind)event->kind))
        return refused("invalid: a ledger event has version 3, and no expiration or - tag");
    struct write_verdict verdict = refused("restricted: that circle isn't hosted here");
    if (facts->circle)
        verdict = judge_hosted(event, facts);
    else if (facts->rules.is_root)
        verdict = judge_directory(event, &facts->first_seen);
    if (!verdict.type && facts->is_relied_on)
        verdict = taken(RATION_RELIANCE);

    /* A name is its owner's to take back, except from the directory. */
    verdict.is_guarded = verdict.type && (event->kind != KIND_HOME || facts->rules.is_root);
    return verdict;
}

static bool aims_at_ledger_kind(const struct event *event, bool is_root)
{
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if ((!tag_is(tag, "a") && !tag_is(tag, "k")) || !tag_value(tag, 1))
            continue;
        long kind = strtol(tag_value(tag, 1), NULL, DECIMAL);
        if (kind <= KIND_MAX && kind_is_of_ledger((int)kind) && (kind != KIND_HOME || is_root))
            return true;
    }
    return false;
}

static struct write_verdict judge_others(const struct write_facts *facts)
{
    if (facts->rules.takes_others)
        return (struct write_verdict){.type = WRITE_LEFT_ALONE};
    return refused("restricted: this relay serves only the circles that it hosts");
}

/* What lives beside the ledger. */
static struct write_verdict judge_rest(const struct event *event, const struct write_facts *facts)
{
    bool is_member = wrote_as(event, facts, ROLE_MEMBER);
    bool was_member = facts->author.until[ROLE_MEMBER] > 0;
    bool is_signer = is_now(facts, ROLE_SIGNER);
    bool is_candidate = is_now(facts, ROLE_CANDIDATE);
    switch (event->kind) {
    case KIND_DELETION:
    case KIND_VANISH:
        if (standing_has_ledger_key(&facts->author) || facts->aims_at_guarded ||
            aims_at_ledger_kind(event, facts->rules.is_root))
            return refused("blocked: a ledger is kept for ever");
        return was_member && event->kind == KIND_DELETION ? taken(RATION_AUTHOR)
                                                          : judge_others(facts);
    case KIND_PROFILE:
    case KIND_INBOX:
        return was_member ? taken(RATION_AUTHOR) : judge_others(facts);
    case KIND_LISTING:
        return facts->circle && is_member ? taken(RATION_AUTHOR) : judge_others(facts);
    case KIND_WRAP:
        return facts->receiver_is_member ? taken(RATION_RECEIVER) : judge_others(facts);
    case KIND_WITNESS_MESSAGE:
        if (!facts->circle)
            return judge_others(facts);
        return taken_if(is_signer || is_candidate, is_signer ? RATION_NONE : RATION_CANDIDATES,
                        "restricted: its author is no witness");
    case KIND_PASSING_PROBE:
        if (is_signer || is_now(facts, ROLE_CIRCLE_KEY))
            return taken(RATION_NONE);
        return is_candidate ? taken(RATION_CANDIDATES) : judge_others(facts);
    case KIND_APPLICATION_DATA: /* a node's probes and invitations, and a project's title */
        return wrote_as(event, facts, ROLE_SIGNER) || is_now(facts, ROLE_CIRCLE_KEY) ||
                       (facts->circle && is_member)
                   ? taken(RATION_AUTHOR)
                   : judge_others(facts);
    default:
        return judge_others(facts);
    }
}

/* The words on time are strfry's, by which a node learns that its clock is wrong. */
static const char *objection_to_form(const struct event *event, const struct write_facts *facts)
{
    if (event->tag_count > EVENT_TAGS_MAX || event_size(event) > EVENT_SIZE_MAX)
        return "invalid: it passes 100,000 bytes or 1,000 tags";
    if (event->created_at > facts->now + AHEAD_S_MAX)
        return "invalid: created_at too late";
    if (kind_is_ephemeral(event->kind) && event->created_at < facts->now - EPHEMERAL_AGE_S_MAX)
        return "invalid: ephemeral event expired";
    if (!facts->rules.takes_others && !kind_is_of_ledger(event->kind) &&
        tags_count(event_tags(event), "-") > 0)
        return "blocked: this relay takes no protected event";
    return NULL;
}

/*
 * By NIP-40 or by its ration. Its own date counts, or relays would hand it back and forth for ever.
 */
static struct write_verdict with_expiry(struct write_verdict verdict, const struct event *event,
                                        int64_t now)
{
    struct ration_terms terms = ration_terms(verdict.ration);
    if (!tags_int(event_tags(event), "expiration", &verdict.expires))
        verdict.expires = NEVER;
    if (terms.is_passing)
        verdict.expires = min_int64(
            verdict.expires, min_int64(now, event->created_at + BACKDATED_S_MAX) + terms.period_s);
    return verdict.type && verdict.expires <= now ? refused("invalid: it has expired") : verdict;
}

/* The signature comes last, so that most of a flood is refused without it. */
struct write_verdict write_policy_judge(const struct event *event, const struct write_facts *facts)
{
    struct write_verdict verdict =
        kind_is_of_ledger(event->kind) ? judge_ledger(event, facts) : judge_rest(event, facts);
    if (verdict.type == WRITE_LEFT_ALONE)
        return verdict;
    const char *objection = objection_to_form(event, facts);
    if (objection)
        return refused(objection);
    bool was_checked = event->kind == KIND_BLOCK && verdict.ration == RATION_NONE;
    if (verdict.type == WRITE_TAKEN && !was_checked && !event_is_authentic(event))
        return refused(not_authentic);
    return with_expiry(verdict, event, facts->now);
}

struct write_verdict write_policy_take_any(const struct event *event, int64_t now)
{
    const char *objection = objection_to_form(event, &(struct write_facts){.now = now});
    if (objection || !event_is_authentic(event))
        return refused(objection ? objection : not_authentic);
    return with_expiry(taken(RATION_NONE), event, now);
}
