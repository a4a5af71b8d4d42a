#include "core/ledger/mirror.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/nostr/draft.h"

#define DEFINITIONS "0.3.0"

static void keep(struct draft *draft, struct tags old, const char *name)
{
    for (size_t i = 0; i < old.count; i++)
        if (tag_is(&old.items[i], name))
            draft_copy_tag(draft, &old.items[i]);
}

/* Since when the key has this role: as the old mirror says, or else `since`. */
static const char *held_since(struct tags old, const char *role, const struct key *key,
                              size_t index, const char *since)
{
    for (size_t i = 0; i < old.count; i++) {
        const struct tag *tag = &old.items[i];
        if (tag_is(tag, role) && text_equal(tag_value(tag, 1), key_hex(key).text) &&
            tag_value(tag, index))
            return tag_value(tag, index);
    }
    return since;
}

static void write_signers(struct draft *draft, struct tags old, const struct roster *roster,
                          int64_t height)
{
    struct tag_text since = tag_number(height == 1 ? 1 : height + 1);
    for (size_t i = 0; i < roster->signer_count; i++) {
        const struct roster_signer *signer = &roster->signers[i];
        draft_tag(draft, "signer", key_hex(&signer->key).text, signer->operator_name,
                  held_since(old, "signer", &signer->key, 3, since.text), "", NULL);
    }
    int64_t count = (int64_t)roster->signer_count;
    draft_tag(draft, "quorum", tag_number(count / 3 * 2 + 1).text, tag_number(count).text, NULL);
    draft_tag(draft, "proposer", key_hex(&roster->proposer).text,
              held_since(old, "proposer", &roster->proposer, 2, since.text), NULL);
}

static void write_archives(struct draft *draft, struct tags old, const struct roster *roster)
{
    for (size_t i = 0; i < old.count; i++) {
        const char *text = tag_value(&old.items[i], 1);
        struct url url;
        if (tag_is(&old.items[i], "archive") &&
            !(roster->archive && text && url_parse(&url, text, URL_RELAY, NULL) &&
              url_equal(&url, roster->archive)))
            draft_copy_tag(draft, &old.items[i]);
    }
    if (roster->archive && roster->lists_archive)
        draft_tag(draft, "archive", roster->archive->text, NULL);
}

/* What the roster doesn't say is taken from the old tags. */
static void write_mirror(struct draft *draft, struct tags old, const struct roster *roster,
                         int64_t height)
{
    static const char *const first[] = {"d", "code", "name", "currency", "tz", "tzdata", "morning"};
    for (size_t i = 0; i < ARRAY_LEN(first); i++)
        keep(draft, old, first[i]);
    draft_tag(draft, "mirror_of", tag_number(height).text, NULL);
    keep(draft, old, "founder");
    keep(draft, old, "parent");
    if (roster->circle_key)
        draft_tag(draft, "circle_key", key_hex(roster->circle_key).text, NULL);
    else
        keep(draft, old, "circle_key");
    write_signers(draft, old, roster, height);
    if (params_are_governed(&roster->params)) {
        stewards_to_tags(draft, &roster->stewards);
    } else {
        keep(draft, old, "steward");
        keep(draft, old, "stewards_required");
    }
    for (size_t i = 0; i < roster->relay_count; i++)
        draft_tag(draft, "relay", roster->relays[i].url, roster->relays[i].operator_name, NULL);
    write_archives(draft, old, roster);
    if (roster->bootstrap)
        draft_tag(draft, "bootstrap", BOOTSTRAP_MARK, NULL);
    keep(draft, old, "rate_source");
    draft_tag(draft, "api", roster->api, NULL);
    draft_tag(draft, "definitions", DEFINITIONS, NULL);
    draft_tag(draft, "v", PROTOCOL_VERSION, NULL);
}

static bool is_well_spelled(struct tags mirror, const struct roster *roster, struct error *error)
{
    struct url url;
    for (size_t i = 0; i < roster->relay_count; i++)
        if (!url_parse(&url, roster->relays[i].url, URL_RELAY, error))
            return false;
    SCOPED(buf) json = {0};
    json_put_tags(&json, NULL, mirror);
    if (!text_is_utf8(json.data, json.length) || !tags_are_plain(mirror))
        return failf(error, ERROR_USAGE,
                     _("A name has a control character or isn't UTF-8. Type it as plain text."));
    return url_parse(&url, roster->api, URL_API, error);
}

static bool keeps_keys_apart(const struct office *office, struct error *error)
{
    if (key_equal(&office->circle_key, &office->founder) ||
        office_has_signer(office, &office->circle_key) ||
        stewards_have(&office->stewards, &office->circle_key))
        return failf(error, ERROR_USAGE, _("The circle key must be a key of its own."));
    if (!office_has_signer(office, &office->proposer))
        return failf(error, ERROR_USAGE, _("The proposer must be one of the witnesses."));
    return true;
}

static struct office *office_of(struct tags old, const struct roster *roster, int64_t height,
                                const struct digest *genesis, struct error *error)
{
    for (enum param param = 0; params_are_governed(&roster->params) && param < PARAM_COUNT;
         param++) {
        const struct param_rule *rule = param_rule(param);
        if (rule->is_of_heart && !param_allows(param, params_get(&roster->params, param))) {
            error_setf(error, ERROR_USAGE, _("%s must be from %lld to %lld."), rule->name,
                       (long long)rule->least, (long long)rule->most);
            return NULL;
        }
    }
    SCOPED(draft) draft = {0};
    write_mirror(&draft, old, roster, height);
    if (!is_well_spelled(draft_tags(&draft), roster, error))
        return NULL;
    struct error why;
    OWNED(office) *office =
        office_from_mirror(draft_tags(&draft), roster->params, genesis, 0, &why);
    if (!office)
        error_setf(error, ERROR_USAGE, "%s", why.message);
    return office && keeps_keys_apart(office, error) ? TAKE(office) : NULL;
}

struct office *mirror_found(const struct event *found_act, const struct charter *charter,
                            struct error *error)
{
    SCOPED(draft) facts = {0};
    draft_tag(&facts, "d", digest_hex(&found_act->id).text, NULL);
    draft_tag(&facts, "code", charter->code, NULL);
    draft_tag(&facts, "name", charter->name, NULL);
    draft_tag(&facts, "currency", charter->currency.code, NULL);
    draft_tag(&facts, "tz", charter->tz, NULL);
    draft_tag(&facts, "tzdata", charter->tzdata, NULL);
    draft_tag(&facts, "morning", tag_number(charter->morning).text, NULL);
    draft_tag(&facts, "founder", key_hex(&found_act->author).text, NULL);
    draft_tag(&facts, "circle_key", key_hex(&charter->circle_key).text, NULL);
    draft_tag(&facts, "steward", key_hex(&found_act->author).text, NULL);
    draft_tag(&facts, "stewards_required", "1", NULL);
    draft_tag(&facts, "rate_source", charter->rate_source, charter->rate_description, NULL);
    return office_of(draft_tags(&facts), &charter->roster, 1, &(struct digest){0}, error);
}

struct roster mirror_roster(const struct office *office)
{
    struct roster roster = {.signer_count = office->signer_count,
                            .proposer = office->proposer,
                            .relay_count = office->relay_count,
                            .bootstrap = office->bootstrap,
                            .api = office->api.text,
                            .params = office->params,
                            .stewards = office->stewards};
    for (size_t i = 0; i < office->signer_count; i++)
        roster.signers[i] = (struct roster_signer){office->signers[i], office->signer_operators[i]};
    for (size_t i = 0; i < office->relay_count; i++)
        roster.relays[i] =
            (struct roster_relay){office->relays[i].url.text, office->relays[i].operator_name};
    return roster;
}

bool roster_set_relay(struct roster *roster, const struct url *relay, const char *operator_name)
{
    size_t index = 0;
    for (struct url url; index < roster->relay_count; index++)
        if (url_parse(&url, roster->relays[index].url, URL_RELAY, NULL) && url_equal(&url, relay))
            break;
    bool is_listed = index < roster->relay_count;
    if (operator_name && index == RELAYS_MAX)
        return false;
    if (operator_name) {
        roster->relays[index] = (struct roster_relay){relay->text, operator_name};
        roster->relay_count += !is_listed;
    } else if (is_listed) {
        roster->relay_count--;
        memmove(&roster->relays[index], &roster->relays[index + 1],
                (roster->relay_count - index) * sizeof *roster->relays);
    }
    return true;
}

struct office *mirror_amend(const struct office *office, const struct roster *roster,
                            int64_t height, struct error *error)
{
    return office_of(office->mirror, roster, height, &office->pin.genesis, error);
}
