#include "cli/commands/circle_commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/pay_options.h"
#include "cli/commands/people_commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "core/ledger/act.h"
#include "keys/signer.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/home/circle.h"
#include "wallet/people/membership.h"

static void put_circle(struct buf *out, const struct pin *pin, const struct office *office)
{
    json_put_digest(out, "circle", &pin->id);
    json_put_digest(out, "genesis", &pin->genesis);
    json_put_text(out, "name", office ? office->name : NULL);
    json_put_text(out, "currency", office ? office->currency.code : NULL);
    json_put_count(out, "witnesses", office ? office->signer_count : 0, office != NULL);
    json_put_count(out, "relays", office ? office->relay_count : 0, office != NULL);
}

static const char *next_step(const struct wallet *wallet)
{
    if (!wallet->has_key)
        return _("Next: \"krog key new\", and then \"krog join\".");
    return wallet->can_sign
               ? _("Next: \"krog join\", unless you are a member already.")
               : _("Next: \"krog balance\". If the key is no member yet, \"krog prepare join\".");
}

static void say_added(const struct call *call, const struct office *office)
{
    if (!office) {
        say(call, "%s", _("The link is pinned. Nothing about the circle is verified yet."));
        return;
    }
    say(call,
        ngettext("Added %s · %s · %s · %zu relay", "Added %s · %s · %s · %zu relays",
                 office->relay_count),
        office->name, office->currency.code, phrase_witnesses(office).text, office->relay_count);
    if (office->bootstrap)
        say(call, "%s", phrase_bootstrap(office));
    say(call, "%s", phrase_public());
    struct amount opening = membership_opening(call->wallet);
    if (opening.minor != 0)
        say(call, "%s", membership_opening_phrase(opening, &office->currency).text);
    say(call, "%s", next_step(call->wallet));
}

/* A whole message may come on standard input, or unquoted as several words. */
static bool read_pasted(const struct call *call, struct buf *text, struct error *error)
{
    if (text_equal(call->line.arguments[0], "-"))
        return file_read("-", LINK_PASTE_MAX, text, error);
    AUTO_FREE char *words = call_joined_arguments(call, call->line.argument_count);
    buf_add_text(text, words);
    return true;
}

static bool run_add(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    bool allow_local = call_flag(call, "allow-local") || wallet->allow_local;
    SCOPED(buf) text = {0};
    struct link link;
    if (!read_pasted(call, &text, error) ||
        !circle_parse_link(&link, buf_text(&text), allow_local, error) ||
        !circle_add(wallet, &link, allow_local, call->patience, error))
        return false;
    put_circle(&call->out, &link.pin, wallet_office(wallet));
    json_put_amount(&call->out, "opening", membership_opening(wallet));
    say_added(call, wallet_office(wallet));
    return true;
}

void show_membership(struct call *call, enum membership membership)
{
    enum invitation_state invitation = membership_invitation(call->wallet);
    const char *advice = membership_invitation_advice(invitation);
    json_put_text(&call->out, "invitation", advice ? invitation_state_name(invitation) : NULL);
    if (advice)
        say(call, "%s", advice);
    if (membership == MEMBERSHIP_PROVEN) {
        json_put_text(&call->out, "status", "member");
        say(call, _("You are a member of %s."), wallet_office(call->wallet)->name);
        return;
    }
    struct waiting_code code = act_waiting_code(&call->wallet->link.pin.id, &call->wallet->key);
    json_put_text(&call->out, "status", "waiting");
    json_put_text(&call->out, "code", code.text);
    say(call,
        _("You are on the waiting list. Tell the circle's stewards your code, %s, and run "
          "this again later."),
        code.text);
    struct key lost;
    bool replaces = membership_replaced(call->wallet, &lost);
    json_put_key(&call->out, "replacing", replaces ? &lost : NULL);
    if (replaces)
        say(call, _("You ask for the account of %s. Show a steward your new key in person: %s"),
            member_label(call->wallet, &lost).text, key_hex(&call->wallet->key).text);
    call->outcome = OUTCOME_UNKNOWN;
}

static bool agree_to(struct call *call, struct amount opening, struct error *error)
{
    struct currency currency = wallet_currency(call->wallet);
    struct phrase terms = membership_opening_phrase(opening, &currency);
    if (opening.minor >= 0 || call_flag(call, "yes")) {
        if (opening.minor != 0)
            say(call, "%s", terms.text);
        return true;
    }
    if (!prompt_can_confirm(call, error))
        return failf(error, error->code, _("%s If that is right, run this again with --yes."),
                     terms.text);
    return prompt_confirm(call, phrase_format(_("%s Join?"), terms.text).text, error);
}

bool read_join_options(struct call *call, struct error *error)
{
    const char *lost = call_option(call, "replacing");
    const char *reference = call_option(call, "reference");
    bool replaces = lost && !text_equal(lost, "off");
    struct key key;
    if (replaces && reference && !text_equal(reference, "off"))
        return failf(error, ERROR_USAGE, _("A key that replaces another brings no reference."));
    return (!replaces || member_from_typed(&key, call->wallet, lost, call->patience, error)) &&
           (!lost ||
            membership_set_replaced(call->wallet, replaces ? &key : NULL, call->patience, error)) &&
           (!reference ||
            membership_set_reference(call->wallet, text_equal(reference, "off") ? NULL : reference,
                                     call->patience, error));
}

static bool run_join(struct call *call, struct error *error)
{
    enum membership membership;
    if (!membership_prove(call->wallet, call->patience, &membership, error))
        return false;
    if (membership_needs_act(call->wallet, membership)) {
        if (!read_join_options(call, error))
            return false;
        struct amount opening = membership_opening(call->wallet);
        OWNED(signer) *signer = agree_to(call, opening, error) ? prompt_signer(call, error) : NULL;
        if (!signer ||
            !membership_ask(call->wallet, signer, opening, call->patience, &membership, error))
            return false;
        if (membership == MEMBERSHIP_PROVEN)
            offer_invited_name(call, signer);
    }
    show_membership(call, membership);
    return true;
}

static bool run_link(struct call *call, struct error *error)
{
    struct link circle = circle_link(call->wallet);
    struct link address = circle;
    if (call->wallet->has_key && !circle_address(call->wallet, &address, error))
        return false;
    AUTO_FREE char *address_text = link_text(&address);
    AUTO_FREE char *circle_text = link_text(&circle);
    json_put_text(&call->out, "link", address_text);
    json_put_text(&call->out, "circle_link", circle_text);
    say(call, "%s", address_text);
    return true;
}

static void put_home(struct buf *out, const struct home *home)
{
    AUTO_FREE char *folder = text_safe(home->folder);
    json_open_object(out, NULL);
    json_put_text(out, "home", home->name);
    json_put_text(out, "folder", folder);
    json_put_digest(out, "circle", home->has_circle ? &home->pin.id : NULL);
    json_put_optional(out, "name", home->circle_name);
    json_put_optional(out, "currency", home->currency.code);
    json_put_key(out, "key", home->has_key ? &home->key : NULL);
    json_put_bool(out, "can_sign", home->can_sign);
    json_put_optional(out, "problem", home->problem.message);
    json_close_object(out);
}

static struct phrase home_summary(const struct home *home)
{
    if (home->problem.code != ERROR_NONE)
        return phrase_of(home->problem.message);
    struct phrase circle = phrase_format("%s · %s", home->circle_name, home->currency.code);
    if (!*home->currency.code)
        circle = phrase_of(home->has_circle ? _("not verified yet") : _("no circle yet"));
    if (!home->has_key)
        return phrase_format(_("%s · no key yet"), circle.text);
    return phrase_format(home->can_sign ? _("%s · key %s") : _("%s · watching %s"), circle.text,
                         key_fingerprint(&home->key).text);
}

static bool run_circles(struct call *call, struct error *error)
{
    (void)error;
    SCOPED(home_list) list = {0};
    AUTO_FREE char *chosen = homes_choose(call_screen_request(call).home, HOME_OPEN, NULL);
    homes_list(&list);
    homes_include(&list, chosen);
    json_open_array(&call->out, "circles");
    for (size_t i = 0; i < list.count; i++) {
        put_home(&call->out, &list.items[i]);
        say(call, "%-14s %s", list.items[i].name, home_summary(&list.items[i]).text);
    }
    json_close_array(&call->out);
    if (list.count == 0)
        say(call, "%s", _("There are no homes yet. Start one with \"krog add LINK\"."));
    return true;
}

static bool run_demo(struct call *call, struct error *error)
{
    if (call_flag(call, "offline"))
        return fail(error, ERROR_OFFLINE);
    SCOPED(demo) demo = {0};
    if (!demo_start(&demo, call->patience, error))
        return false;
    /* So that no screen can list or open a real home. */
    setenv("XDG_DATA_HOME", demo.scratch, 1);
    unsetenv("KROG_HOME");
    struct screen_request request = call_screen_request(call);
    request.home = (struct home_choice){0};
    request.link = demo.link;
    request.demo = &demo;
    request.passphrase_file = demo.passphrase_file;
    request.allow_local = true;
    return call_screens(call, &request, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "add",
        .syntax.arguments = "LINK",
        .syntax.help = N_("verify a circle and pin it to this home"),
        .syntax.least = 1,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_NEW_HOME,
        .uses_network = true,
        .run = run_add,
    },
    {
        .syntax.name = "join",
        .syntax.help = N_("ask to become a member"),
        .syntax.options = {YES_OPTION, REPLACING_OPTION, REFERENCE_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_join,
    },
    {
        .syntax.name = "link",
        .syntax.help = N_("show the link that others pay you by"),
        .needs = NEEDS_CIRCLE,
        .run = run_link,
    },
    {
        .syntax.name = "circles",
        .syntax.help = N_("list your homes, one for each circle"),
        .run = run_circles,
    },
    {
        .syntax.name = "demo",
        .syntax.help = N_("try the wallet on practice circles, in a scratch home"),
        .run = run_demo,
    },
};

const struct command_group circle_commands = {N_("Circles"), commands, ARRAY_LEN(commands)};
