#include "cli/commands/people_commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/market_commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "keys/signer.h"
#include "wallet/home/keyring.h"
#include "wallet/market/browse.h"
#include "wallet/market/partners.h"
#include "wallet/pay/order.h"
#include "wallet/people/contacts.h"
#include "wallet/people/members.h"
#include "wallet/people/naming.h"
#include "wallet/people/portrait.h"

static void put_person(struct buf *out, const struct person *person, const char *name)
{
    struct phrases warnings = person_warnings(person);
    json_put_key(out, "key", &person->key);
    json_put_optional(out, "name", name);
    json_put_digest(out, "circle", &person->circle);
    json_put_optional(out, "contact", person->is_contact ? person->name : NULL);
    json_put_optional(out, "attested", person->attested);
    json_open_array(out, "warnings");
    for (size_t i = 0; i < warnings.count; i++)
        json_put_text(out, NULL, warnings.lines[i].text);
    json_close_array(out);
}

static void say_person(const struct call *call, const struct person *person)
{
    struct phrases warnings = person_warnings(person);
    say(call, "%s", person_label(person).text);
    if (*person->attested && !text_equal(person->attested, person->name))
        say(call, _("  Goes by %s"), person->attested);
    if (!digest_equal(&person->circle, &call->wallet->link.pin.id))
        say(call, _("  In %s"), circle_label(call->wallet, &person->circle).text);
    say(call, _("  Key %s"), key_hex(&person->key).text);
    for (size_t i = 0; i < warnings.count; i++)
        say(call, _("  Warning: %s"), warnings.lines[i].text);
}

void show_name(struct call *call)
{
    struct wallet *wallet = call->wallet;
    struct person me = person_recall(wallet, &wallet->link.pin.id, &wallet->key);
    put_person(&call->out, &me, me.attested);
    json_put_optional(&call->out, "about", portrait_recall(wallet, &me.circle, &me.key).about);
    if (!*me.attested) {
        say(call, "%s", _("You have no name here yet. Set one with \"krog name NAME\"."));
        return;
    }
    say(call, _("Members find you as %s."), person_label(&me).text);
    if (me.has_namesake)
        say(call, "%s", _("Someone else has a similar name, so those who pay you are warned."));
}

static bool set_name(struct call *call, const char *name, struct error *error)
{
    SCOPED(event_list) naming = {0};
    if (!keyring_can_sign(call->wallet, error) ||
        !naming_describe(&naming, call->wallet, name, call_option(call, "about"), call->patience,
                         error))
        return false;
    if (!call->json)
        remark("%s", naming_caution());
    OWNED(signer) *signer = prompt_signer(call, error);
    if (!signer)
        return false;
    signer_sign_events(signer, &naming);
    return naming_publish(&naming, call->wallet, call->patience, error);
}

void offer_invited_name(struct call *call, const struct signer *signer)
{
    struct wallet *wallet = call->wallet;
    const char *name = naming_suggested(wallet);
    if (!*name || call->json)
        return;
    remark(_("Your invitation calls you %s."), name);
    remark("%s", naming_caution());
    if (call_flag(call, "yes") || !prompt_can_confirm(call, NULL)) {
        remark("%s", _("To publish it, run \"krog name NAME\"."));
        return;
    }
    SCOPED(event_list) naming = {0};
    struct error why;
    if (!prompt_confirm(call, _("Publish this name?"), &why))
        return;
    call_renew_patience(call);
    bool is_drafted = naming_draft(&naming, wallet, name, call->patience, &why);
    if (is_drafted)
        signer_sign_events(signer, &naming);
    if (is_drafted && naming_publish(&naming, wallet, call->patience, &why))
        show_name(call);
    else
        remark("%s", why.message);
}

bool offer_public_match(struct call *call, const char *typed, struct order *order,
                        struct error *error)
{
    bool is_reviewed = text_equal(call->command->syntax.name, "pay") && !call_flag(call, "yes") &&
                       prompt_can_confirm(call, NULL);
    if (!is_reviewed || !members_can_search(typed) ||
        !partners_find_one(call->wallet, typed, call->patience, &order->to, error))
        return false;
    remark("%s", _("No contact has that name, but one member goes by it. Anyone can take a name, "
                   "so check the key."));
    return true;
}

static bool run_name(struct call *call, struct error *error)
{
    AUTO_FREE char *name = call_joined_arguments(call, call->line.argument_count);
    if (call->line.argument_count == 0 && call_flag(call, "about"))
        return failf(error, ERROR_USAGE, _("Give your name too: the two are published together."));
    if (call->line.argument_count > 0 && !set_name(call, name, error))
        return false;
    members_check_own(call->wallet, call->patience);
    show_name(call);
    return db_check(call->wallet->db, error);
}

static void show_people(struct call *call, const char *key, const struct person_list *people,
                        bool by_attested_name)
{
    json_open_array(&call->out, key);
    for (size_t i = 0; i < people->count; i++) {
        const struct person *person = &people->items[i];
        json_open_object(&call->out, NULL);
        put_person(&call->out, person, by_attested_name ? person->attested : person->name);
        say_person(call, person);
        /* A key alone is paid in the home's own circle. */
        struct link address;
        if (by_attested_name && !digest_equal(&person->circle, &call->wallet->link.pin.id) &&
            person_address(call->wallet, &person->circle, &person->key, &address, NULL)) {
            AUTO_FREE char *link = link_text(&address);
            json_put_text(&call->out, "link", link);
            say(call, "  %s", link);
        }
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
}

static bool run_find(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    AUTO_FREE char *typed = call_joined_arguments(call, call->line.argument_count);
    struct words words = {0};
    words_add(&words, typed);
    if (call->line.argument_count > 0 && words.count == 0)
        return failf(error, ERROR_BAD_NAME, _("Give a word of the name, such as Ana."));
    struct error why = {0};
    SCOPED(person_list) found = {0};
    if (partners_find(wallet, typed, call->patience, &found, &why))
        why.code = ERROR_NONE;
    else if (why.code != ERROR_INCOMPLETE)
        return fail_as(error, &why);
    show_people(call, "members", &found, true);
    json_put_bool(&call->out, "complete",
                  wallet->net && !why.code && found.count < PEOPLE_LISTED_MAX);
    if (why.code)
        say(call, "%s", why.message);
    else if (found.count == 0)
        say(call, "%s", _("No member was found. Try a whole word of their name."));
    else if (found.count == PEOPLE_LISTED_MAX)
        say(call, "%s", _("There may be more. Add a word to narrow the search."));
    if (why.code && found.count == 0)
        call->outcome = OUTCOME_UNKNOWN;
    return db_check(wallet->db, error);
}

static bool run_person(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    AUTO_FREE char *typed = call_joined_arguments(call, call->line.argument_count);
    struct link who;
    if (!partners_address(wallet, typed, call->patience, &who, error))
        return false;
    bool is_abroad = !digest_equal(&who.pin.id, &wallet->link.pin.id);
    struct haul haul = {0};
    struct error trouble = {0};
    if (!call->net || (portrait_fetch(wallet, &who, call->patience, &trouble) &&
                       market_read(wallet, is_abroad, call->patience, &haul, &trouble)))
        trouble.code = ERROR_NONE;
    if (!show_haul(call, haul, &trouble, error))
        return false;

    struct person person = person_recall(wallet, &who.pin.id, &who.receiver);
    struct portrait portrait = portrait_recall(wallet, &who.pin.id, &who.receiver);
    put_person(&call->out, &person, person.name);
    json_put_optional(&call->out, "about", portrait.about);
    json_put_height(&call->out, "height", portrait.height);
    json_put_amount_if(&call->out, "balance", portrait.balance, portrait.is_member);
    json_put_height(&call->out, "since", portrait.since);
    json_put_count(&call->out, "payers", portrait.payers, portrait.is_member);
    json_put_bool(&call->out, "all_payers", portrait.is_whole);
    SCOPED(summary) summary = {.title = xstrdup(person_label(&person).text)};
    if (*portrait.about)
        summary_add(&summary, TONE_FACT, _("About"), "%s", portrait.about);
    summary_add(&summary, TONE_FACT, _("Circle"), "%s", circle_label(wallet, &who.pin.id).text);
    summary_add(&summary, TONE_FACT, _("Key"), "%s", key_hex(&person.key).text);
    summary_add_portrait(&summary, &portrait, true);
    summary_warn(&summary, person_warnings(&person));
    say_summary(call, &summary);

    SCOPED(catalogue) catalogue = {0};
    catalogue_load(&catalogue, wallet,
                   &(struct advert_choice){.with_partners = is_abroad, .author = &who.receiver});
    catalogue_search(&catalogue, "");
    show_adverts(call, &catalogue);
    return db_check(wallet->db, error);
}

static bool run_contacts(struct call *call, struct error *error)
{
    struct error why;
    if (call->wallet->net && !members_update_contacts(call->wallet, call->patience, &why))
        remark("%s", _("The relays didn't answer, so changes of name may have been missed."));
    SCOPED(person_list) contacts = {0};
    contacts_list(call->wallet, &contacts);
    show_people(call, "contacts", &contacts, false);
    if (contacts.count == 0)
        say(call, "%s", _("No contacts yet. Save one with \"krog contacts add NAME TO\"."));
    return db_check(call->wallet->db, error);
}

static bool run_add(struct call *call, struct error *error)
{
    AUTO_FREE char *name = call_joined_arguments(call, call->line.argument_count - 1);
    struct order order = {0};
    if (!order_address(&order, call->wallet, call->line.arguments[call->line.argument_count - 1],
                       error))
        return false;
    members_check(call->wallet, &order.to, call->patience);
    if (!contacts_add(call->wallet, name, &order.to, error))
        return false;
    struct person contact = person_recall(call->wallet, &order.to.pin.id, &order.to.receiver);
    put_person(&call->out, &contact, contact.name);
    say_person(call, &contact);
    return true;
}

static bool run_remove(struct call *call, struct error *error)
{
    AUTO_FREE char *name = call_joined_arguments(call, call->line.argument_count);
    if (!contacts_remove(call->wallet, name, error))
        return false;
    json_put_bool(&call->out, "removed", true);
    say(call, "%s", _("The contact is removed."));
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "name",
        .syntax.arguments = "[NAME]",
        .syntax.help = N_("publish the name that members find you by"),
        .syntax.options = {{"about", "TEXT", N_("say who you are, in public too")}},
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_name,
    },
    {
        .syntax.name = "find",
        .syntax.arguments = "[WORDS]",
        .syntax.help = N_("find members by name"),
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_find,
    },
    {
        .syntax.name = "person",
        .syntax.arguments = "WHO",
        .syntax.help = N_("see a member's description, listings and balance"),
        .syntax.least = 1,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_person,
    },
    {
        .syntax.name = "contacts",
        .syntax.help = N_("list your own names for people"),
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_contacts,
    },
    {
        .syntax.name = "contacts add",
        .syntax.arguments = "NAME TO",
        .syntax.help = N_("save a key or a link under a name"),
        .syntax.least = 2,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_add,
    },
    {
        .syntax.name = "contacts remove",
        .syntax.arguments = "NAME",
        .syntax.help = N_("forget a contact"),
        .syntax.least = 1,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_CIRCLE,
        .run = run_remove,
    },
};

const struct command_group people_commands = {N_("People"), commands, ARRAY_LEN(commands)};
