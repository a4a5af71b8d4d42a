/* The commands partner add and partner remove. */
#include "operator/commands.h"

#include "base/console.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "formats/amount_typed.h"
#include "node/admin/signposting.h"
#include "node/trade/remote.h"
#include "operator/typed.h"

enum {
    DISCOVERY_MS = 30000,
    ID_PREFIX_MIN = 8
};

static void add_partner(struct policy *policy, const void *partner)
{
    policy_add_partner(policy, partner);
}

/* The trade doesn't depend on it, so a failure is only told. */
static void tell_wallets(const struct task *task)
{
    struct error why;
    if (!signposting_publish(&task->setup, task->office, &task->policy, NULL, task->cancel, &why))
        remark(_("Wallets won't know of it until \"krog-node signpost\" succeeds: %s"),
               why.message);
}

static bool check_partner(const struct task *task, const struct link *link, struct error *error)
{
    if (!task_flag(task, "limit"))
        return failf(error, ERROR_USAGE,
                     _("Give --limit AMOUNT: how far trade with that circle may tip either way."));
    if (digest_equal(&link->pin.id, &task->office->pin.id))
        return failf(error, ERROR_USAGE, _("That is this circle's own link. Ask for the other's."));
    return task->policy.partner_count < PARTNERS_MAX ||
           policy_partner(&task->policy, &link->pin.id) ||
           failf(error, ERROR_TOO_LARGE, _("A circle has at most %d partners. Remove one first."),
                 PARTNERS_MAX);
}

bool task_partner_add(struct task *task, struct error *error)
{
    const struct currency *ours = &task->office->currency;
    struct partner partner = {0};
    if (!link_parse(&partner.link, task->line.arguments[0], task->setup.allow_local, error) ||
        !check_partner(task, &partner.link, error) ||
        !typed_limit(&partner.limit, task_option(task, "limit"), ours, error))
        return false;
    OWNED(db) *others = node_home_others(task->home, error);
    OWNED(reader) *reader = others ? remote_reader(&task->setup, others, &partner.link,
                                                   patience_for(DISCOVERY_MS, task->cancel), error)
                                   : NULL;
    if (!reader)
        return false;

    const struct office *theirs = reader_office(reader);
    AUTO_FREE char *name = xstrdup(theirs->name);
    partner = (struct partner){link_of_office(theirs, LINK_HINTS_MAX), name, theirs->currency,
                               partner.limit};
    if (!policy_change(&task->policy, task->home, task->db, add_partner, &partner, error))
        return false;
    tell_wallets(task);
    task_put_partner(task, &partner);
    task_say(task, _("%s (%s) is a partner, up to %s %s either way. It must list this circle too."),
             name, theirs->currency.code, amount_decimal(partner.limit).text, ours->code);
    if (theirs->signer_count == 1)
        task_say(task, _("It has one witness · not yet decentralised."));
    return true;
}

static bool is_named(const struct partner *partner, const char *text)
{
    struct link link;
    if (link_is_meant(text))
        return link_parse(&link, text, true, NULL) &&
               digest_equal(&link.pin.id, &partner->link.pin.id);
    AUTO_FREE char *typed = text_folded(text);
    AUTO_FREE char *name = text_folded(partner->name);
    return text_equal(typed, name) ||
           (strlen(typed) >= ID_PREFIX_MIN &&
            text_starts_with(digest_hex(&partner->link.pin.id).text, typed));
}

static void remove_partner(struct policy *policy, const void *circle)
{
    policy_remove_partner(policy, circle);
}

bool task_partner_remove(struct task *task, struct error *error)
{
    struct digest circle;
    size_t matches = 0;
    for (size_t i = 0; i < task->policy.partner_count; i++) {
        if (is_named(&task->policy.partners[i], task->line.arguments[0])) {
            circle = task->policy.partners[i].link.pin.id;
            matches++;
        }
    }
    if (matches != 1)
        return failf(error, ERROR_NOT_FOUND,
                     _("That doesn't name one partner. Give its link, or its id from \"krog-node "
                       "status\"."));
    if (!policy_change(&task->policy, task->home, task->db, remove_partner, &circle, error))
        return false;
    tell_wallets(task);
    json_put_text(&task->out, "circle", digest_hex(&circle).text);
    task_say(task, _("It is no longer a partner. Payments that are on their way will still end."));
    return true;
}
