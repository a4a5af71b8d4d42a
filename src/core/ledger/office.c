#include "core/ledger/office.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdatomic.h>

enum {
    RELAYS_MIN = 4,
    ANSWERS_MIN = 2,
    BOOTSTRAP_OPERATORS = 2,
    LAST_HOUR = 23,
    SIGNER_UNTIL = 4, /* the index in a signer's tag */
};

struct shared_office {
    struct office office;
    atomic_size_t references;
};

static struct shared_office *shared(const struct office *office)
{
    return (struct shared_office *)office;
}

struct office *office_share(const struct office *office)
{
    atomic_fetch_add(&shared(office)->references, 1);
    return &shared(office)->office;
}

void office_free(struct office *office)
{
    if (!office || atomic_fetch_sub(&shared(office)->references, 1) > 1)
        return;
    free((char *)office->name);
    free((char *)office->rate_description);
    free((struct tag *)office->mirror.items);
    free(office);
}

static bool has_required_tags(struct tags mirror)
{
    static const char *const required[] = {
        "code", "name", "tz", "tzdata", "rate_source", "stewards_required", "definitions"};
    for (size_t i = 0; i < ARRAY_LEN(required); i++)
        if (!tags_text(mirror, required[i]))
            return false;
    return tags_count(mirror, "parent") <= 1 && tags_count(mirror, "bootstrap") <= 1 &&
           text_equal(tags_text(mirror, "v"), PROTOCOL_VERSION);
}

static bool read_facts(struct office *office)
{
    struct tags mirror = office->mirror;
    const char *description = tag_value(tags_one(mirror, "rate_source"), 2);
    int64_t morning;
    if (!has_required_tags(mirror) || !description ||
        !text_to_int(tags_text(mirror, "morning"), LAST_HOUR, &morning))
        return false;
    office->morning = (int)morning;
    office->name = text_safe(tags_text(mirror, "name"));
    office->tz = tags_text(mirror, "tz");
    office->rate_source = tags_text(mirror, "rate_source");
    office->rate_description = text_safe(description);
    office->bootstrap = text_equal(tags_text(mirror, "bootstrap"), BOOTSTRAP_MARK);
    return digest_from_hex(&office->pin.id, tags_text(mirror, "d")) &&
           currency_parse(&office->currency, tags_text(mirror, "currency")) &&
           tags_int(mirror, "mirror_of", &office->height) &&
           tags_key(mirror, "founder", &office->founder) &&
           tags_key(mirror, "circle_key", &office->circle_key) &&
           tags_key(mirror, "proposer", &office->proposer) &&
           url_parse(&office->api, tags_text(mirror, "api"), URL_API, NULL);
}

static bool add_signer(struct office *office, const struct tag *tag)
{
    struct key key;
    if (tag->count <= SIGNER_UNTIL || !key_from_hex(&key, tag->values[1]))
        return false;
    if (tag->values[SIGNER_UNTIL][0])
        return true;
    if (office->signer_count == SIGNERS_MAX || office_has_signer(office, &key))
        return false;
    for (size_t i = 0; i < office->signer_count; i++)
        if (text_equal(office->signer_operators[i], tag->values[2]))
            return false;
    office->signers[office->signer_count] = key;
    office->verifiers[office->signer_count] = verifier_of(&key);
    office->signer_operators[office->signer_count++] = tag->values[2];
    return true;
}

static bool read_signers(struct office *office)
{
    struct tags mirror = office->mirror;
    for (size_t i = 0; i < mirror.count; i++)
        if (tag_is(&mirror.items[i], "signer") && !add_signer(office, &mirror.items[i]))
            return false;
    size_t faults = office->signer_count / 3;
    office->quorum = 2 * faults + 1;
    const struct tag *tag = tags_one(mirror, "quorum");
    int64_t quorum;
    int64_t count;
    return office->signer_count == 3 * faults + 1 && tag_int(tag, 1, &quorum) &&
           tag_int(tag, 2, &count) && quorum == (int64_t)office->quorum &&
           count == (int64_t)office->signer_count;
}

static bool add_relay(struct office *office, const struct tag *tag)
{
    struct office_relay relay = {.operator_name = tag_value(tag, 2),
                                 .operator_index = office->relay_count};
    if (office->relay_count == RELAYS_MAX || !relay.operator_name ||
        !url_parse(&relay.url, tag->values[1], URL_RELAY, NULL))
        return false;
    for (size_t i = 0; i < office->relay_count; i++) {
        if (url_equal(&office->relays[i].url, &relay.url))
            return false;
        if (text_equal(office->relays[i].operator_name, relay.operator_name))
            relay.operator_index = office->relays[i].operator_index;
    }
    office->relays[office->relay_count++] = relay;
    return true;
}

static bool read_relays(struct office *office)
{
    struct tags mirror = office->mirror;
    for (size_t i = 0; i < mirror.count; i++)
        if (tag_is(&mirror.items[i], "relay") && !add_relay(office, &mirror.items[i]))
            return false;
    return office->relay_count >= RELAYS_MIN && office_copies_suffice(office, ~(relay_set)0);
}

bool stewards_have(const struct stewards *stewards, const struct key *key)
{
    for (size_t i = 0; i < stewards->count; i++)
        if (key_equal(&stewards->keys[i], key))
            return true;
    return false;
}

bool stewards_can_decide(const struct stewards *stewards)
{
    return 2 * stewards->required > stewards->count && stewards->required <= stewards->count;
}

bool stewards_from_tags(struct stewards *stewards, struct tags tags)
{
    *stewards = (struct stewards){0};
    for (size_t i = 0; i < tags.count; i++) {
        struct key key;
        if (!tag_is(&tags.items[i], "steward"))
            continue;
        if (!key_from_hex(&key, tag_value(&tags.items[i], 1)) || stewards->count == STEWARDS_MAX ||
            stewards_have(stewards, &key))
            return false;
        stewards->keys[stewards->count++] = key;
    }
    int64_t required;
    if (!text_to_int(tags_text(tags, "stewards_required"), STEWARDS_MAX, &required))
        return false;
    stewards->required = (size_t)required;
    return true;
}

void stewards_to_tags(struct draft *draft, const struct stewards *stewards)
{
    for (size_t i = 0; i < stewards->count; i++)
        draft_tag(draft, "steward", key_hex(&stewards->keys[i]).text, NULL);
    draft_tag(draft, "stewards_required", tag_number((int64_t)stewards->required).text, NULL);
}

static bool read_mirror(struct office *office, struct error *error)
{
    if (tags_size(office->mirror) > MIRROR_SIZE_MAX || !tags_are_plain(office->mirror) ||
        !read_facts(office))
        return failf(error, ERROR_BROKEN,
                     _("The circle's description is incomplete, too long or malformed."));
    if (!read_signers(office))
        return failf(error, ERROR_BROKEN,
                     _("A circle needs 1, 4, 7 or up to 31 witnesses, each of another operator, "
                       "and a quorum above two thirds."));
    if (!read_relays(office))
        return failf(error, ERROR_BROKEN,
                     _("A circle needs 4 to 16 different relays, run by at least 3 operators, or "
                       "by 2 while it bootstraps."));
    if (office_is_governed(office) && !(stewards_from_tags(&office->stewards, office->mirror) &&
                                        stewards_can_decide(&office->stewards)))
        return failf(error, ERROR_BROKEN,
                     _("A Heart needs 1 to 31 different stewards, and the votes of more than half "
                       "of them."));
    return true;
}

struct office *office_from_mirror(struct tags mirror, struct params params,
                                  const struct digest *genesis, int64_t at, struct error *error)
{
    struct shared_office *made = xcalloc(1, sizeof *made);
    atomic_init(&made->references, 1);
    OWNED(office) *office = &made->office;
    office->pin.genesis = *genesis;
    office->at = at;
    office->params = params;
    office->mirror = (struct tags){tags_copy(mirror), mirror.count};
    return read_mirror(office, error) ? TAKE(office) : NULL;
}

bool office_may_succeed(const struct office *next, const struct office *office)
{
    static const char *const fixed[] = {"d", "currency", "founder", "tz", "tzdata", "morning"};
    for (size_t i = 0; i < ARRAY_LEN(fixed); i++)
        if (!text_equal(tags_text(next->mirror, fixed[i]), tags_text(office->mirror, fixed[i])))
            return false;
    return true;
}

bool office_says_the_same(const struct office *a, const struct office *b)
{
    return tags_equal(a->mirror, b->mirror) && params_equal(&a->params, &b->params);
}

bool office_is_governed(const struct office *office)
{
    return params_are_governed(&office->params);
}

size_t office_signer_index(const struct office *office, const struct key *key)
{
    size_t index = 0;
    while (index < office->signer_count && !key_equal(&office->signers[index], key))
        index++;
    return index;
}

bool office_has_signer(const struct office *office, const struct key *key)
{
    return office_signer_index(office, key) < office->signer_count;
}

bool office_copies_suffice(const struct office *office, relay_set holders)
{
    size_t copies = 0;
    relay_set operators = 0;
    for (size_t i = 0; i < office->relay_count; i++) {
        if (holders >> i & 1) {
            copies++;
            operators |= (relay_set)1 << office->relays[i].operator_index;
        }
    }
    return copies >= FINAL_COPIES &&
           relay_set_count(operators) >= (office->bootstrap ? BOOTSTRAP_OPERATORS : FINAL_COPIES);
}

size_t office_answers_needed(const struct office *office)
{
    return max_size(ANSWERS_MIN, office->relay_count - (FINAL_COPIES - 1));
}

size_t relay_set_count(relay_set relays)
{
    return (size_t)__builtin_popcount(relays);
}
