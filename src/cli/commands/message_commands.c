#include "base/console.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/market_commands.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "keys/signer.h"
#include "wallet/home/keyring.h"
#include "wallet/market/bills.h"
#include "wallet/market/inbox.h"
#include "wallet/market/partners.h"
#include "wallet/pay/post.h"
#include "wallet/people/contacts.h"
#include "wallet/people/members.h"

enum {
    MS_A_BILL = 50
};

static struct phrase label_of(struct wallet *wallet, const struct link *to)
{
    struct person person = person_recall(wallet, &to->pin.id, &to->receiver);
    return person_label(&person);
}

/* Nothing is reviewed before it is sent, so the mere start of a name chooses nobody. */
static bool read_receiver(struct call *call, struct link *to, struct error *error)
{
    const char *typed = call->line.arguments[0];
    if (!partners_address(call->wallet, typed, call->patience, to, error))
        return false;
    struct person person = person_recall(call->wallet, &to->pin.id, &to->receiver);
    return !members_can_search(typed) || contacts_address(call->wallet, typed, to, NULL) ||
           words_are_in(typed, person.attested) ||
           failf(error, ERROR_BAD_KEY,
                 _("Nobody is called that, so nothing was sent. If you mean %s, type whole words."),
                 person_label(&person).text);
}

static void send_all(struct call *call, const struct signer *signer)
{
    post_send(call->wallet, call->patience);
    if (call->net)
        post_announce(call->wallet, signer, call->patience);
}

static void show_sent(struct call *call, const struct link *to, const struct digest *id)
{
    size_t copies = post_copies(call->wallet, id);
    json_put_digest(&call->out, "id", id);
    json_put_key(&call->out, "to", &to->receiver);
    json_put_int(&call->out, "public", (int64_t)copies);
    say(call,
        copies > 0 ? _("Sent to %s.")
                   : _("No relay has taken it for %s yet. It is kept, and \"krog messages\" sends "
                       "it later."),
        label_of(call->wallet, to).text);
    if (copies == 0)
        call->outcome = OUTCOME_UNKNOWN;
}

static bool run_message(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    SCOPED(buf) typed = {0};
    for (size_t i = 1; i < call->line.argument_count; i++)
        buf_addf(&typed, " %s", call->line.arguments[i]);
    AUTO_FREE char *text = post_text_from_typed(typed.data, LETTER_TEXT_MAX, &wallet->key, error);
    struct link to;
    if (!text || !keyring_can_sign(wallet, error) || !read_receiver(call, &to, error))
        return false;
    OWNED(signer) *signer = prompt_signer(call, error);
    struct digest id;
    if (!signer || !post_write(wallet, signer, &to, text, &id, error))
        return false;
    send_all(call, signer);
    show_sent(call, &to, &id);
    return true;
}

static void show_billing(struct call *call, const struct billing *billing)
{
    AUTO_FREE char *link = request_link(call->wallet, &billing->request);
    struct currency currency = wallet_currency(call->wallet);
    json_put_text(&call->out, "ref", billing->request.ref.text);
    json_put_text(&call->out, "link", link);
    json_put_amount(&call->out, "amount", billing->terms.amount);
    json_put_optional(&call->out, "memo", billing->terms.memo);
    json_put_text(&call->out, "status", request_status_name(billing->request.status));
    say(call, _("Bill for %s · %s"), phrase_money(billing->terms.amount, &currency).text,
        billing->request.ref.text);
    if (billing->is_repeat)
        say(call, "%s%s", _("(billed already) "),
            request_phrase(&billing->request, &currency).text);
    show_sent(call, &billing->to, &billing->id);
}

static bool send_bills(struct call *call, struct billing *billings, size_t count,
                       struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!request_set_expiry(&billings[i].terms, call_option(call, "expires"), clock_now(),
                                error))
            return false;
    OWNED(signer) *signer = prompt_signer(call, error);
    if (!signer || !billings_write(billings, count, call->wallet, signer, error))
        return false;
    call_renew_patience(call);
    if (!call_flag(call, "timeout"))
        call->patience.deadline += (int64_t)count * MS_A_BILL;
    send_all(call, signer);
    return true;
}

static bool learn_currency(struct call *call, struct error *error)
{
    struct reader *reader = wallet_reader(call->wallet, error);
    return keyring_can_sign(call->wallet, error) && reader &&
           circle_office(reader, call->patience, error);
}

static bool run_bill(struct call *call, struct error *error)
{
    struct billing billing = {0};
    const char *memo = call_option(call, "memo");
    if (!learn_currency(call, error) ||
        !billing_set_terms(&billing, call->wallet, call->line.arguments[1], memo ? memo : "",
                           error) ||
        !read_receiver(call, &billing.to, error) || !send_bills(call, &billing, 1, error))
        return false;
    show_billing(call, &billing);
    return true;
}

static bool run_bill_batch(struct call *call, struct error *error)
{
    SCOPED(billings) billings = {0};
    if (!learn_currency(call, error) || !prompt_can_confirm(call, error) ||
        !billings_read(&billings, call->wallet, call_option(call, "batch"),
                       call_option(call, "encoding"), call_option(call, "round"), error))
        return false;
    for (size_t i = 0; !call_flag(call, "yes") && i < billings.count; i++)
        remark("%s", billing_phrase(&billings.items[i], call->wallet).text);
    if (!prompt_confirm(call, _("Send these bills?"), error) ||
        !send_bills(call, billings.items, billings.count, error))
        return false;
    json_open_array(&call->out, "bills");
    for (size_t i = 0; i < billings.count; i++) {
        json_open_object(&call->out, NULL);
        json_put_bool(&call->out, "repeat", billings.items[i].is_repeat);
        show_billing(call, &billings.items[i]);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
    if (*billings_repeats(&billings).text)
        say(call, "%s %s", billings_repeats(&billings).text,
            _("To bill them anew, name a new round, like --round 2027-01."));
    say(call, "%s", _("\"krog requests\" shows who has paid."));
    return true;
}

/* The key is asked for only if there is something to open, and someone to ask. */
static bool fetch_and_open(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    SCOPED(inbox) inbox = {0};
    struct error trouble;
    bool is_whole =
        !call->net || inbox_fetch(&inbox, wallet, NULL, false, call->patience, &trouble);
    OWNED(signer) *signer = NULL;
    if (wallet->can_sign && (inbox_sealed(wallet) > 0 || inbox.haul.guarded) &&
        (call_flag(call, "passphrase-file") || prompt_can_confirm(call, NULL))) {
        signer = prompt_signer(call, error);
        if (!signer)
            return false;
        if (inbox.haul.guarded)
            is_whole = inbox_fetch(&inbox, wallet, signer, false, call->patience, &trouble);
        if (!inbox_open(wallet, signer, call->patience.cancel, error))
            return false;
    }
    if (call->net) {
        call_renew_patience(call);
        if (is_whole)
            is_whole = inbox_place_senders(wallet, call->patience, &trouble);
        post_send(wallet, patience_share(call->patience, STEP_MS));
        if (signer)
            post_announce(wallet, signer, call->patience);
    }
    if (is_whole)
        trouble.code = ERROR_NONE;
    if (inbox.haul.guarded && !inbox.haul.is_enough && trouble.code != ERROR_CANCELLED)
        error_setf(&trouble, ERROR_INCOMPLETE,
                   _("The relays show messages only to an unlocked key. Run this where the key "
                     "is, with its passphrase."));
    size_t sealed = inbox_sealed(wallet);
    json_put_int(&call->out, "sealed", (int64_t)sealed);
    if (sealed > 0)
        say(call,
            ngettext("%zu message waits for your key.", "%zu messages wait for your key.", sealed),
            sealed);
    return show_haul(call, inbox.haul, &trouble, error);
}

static void put_bill(struct buf *out, const struct bill *bill)
{
    AUTO_FREE char *link = link_text(&bill->link);
    json_open_object(out, "bill");
    json_put_amount(out, "amount", bill->link.amount);
    json_put_optional(out, "currency", bill->currency.code);
    json_put_optional(out, "ref", bill->link.ref.text);
    json_put_key(out, "to", &bill->link.receiver);
    json_put_text(out, "status", bill_status_name(bill->status));
    json_put_bool(out, "pays_another", bill->pays_another);
    json_put_text(out, "link", link);
    json_close_object(out);
}

static void put_letter(struct call *call, const struct kept_letter *kept)
{
    const struct letter *letter = &kept->letter;
    struct digest circle = person_circle(call->wallet, &letter->from);
    struct account author = account_of_key(&letter->from);
    json_open_object(&call->out, NULL);
    json_put_digest(&call->out, "id", &letter->id);
    json_put_key(&call->out, "from", &letter->from);
    json_put_key(&call->out, "to", &letter->to);
    json_put_optional(&call->out, "name", person_name(call->wallet, &circle, &author).text);
    json_put_text(&call->out, "text", letter->text);
    json_put_int(&call->out, "at", letter->at);
    json_put_digest(&call->out, "note", letter->has_note ? &letter->note : NULL);
    json_put_bool(&call->out, "unread", !kept->is_read);
    struct bill bill;
    if (bill_of(&bill, call->wallet, kept))
        put_bill(&call->out, &bill);
    else
        json_put_null(&call->out, "bill");
    json_close_object(&call->out);
}

static void say_letter(const struct call *call, const struct kept_letter *kept)
{
    say(call, "%s", letter_heading(call->wallet, kept).text);
    AUTO_FREE char *words = bill_words(kept);
    const char *rest = words;
    for (char *line; (line = prose_next_line(&rest)); free(line))
        say(call, "  > %s", line);
    struct bill bill;
    if (!bill_of(&bill, call->wallet, kept))
        return;
    say(call, "  %s", bill_phrase(&bill, call->wallet).text);
    if (*bill_warning(&bill, call->wallet).text)
        say(call, _("  Warning: %s"), bill_warning(&bill, call->wallet).text);
    if (!bill.is_mine && bill.status == BILL_OPEN)
        say(call, _("  Pay it with \"krog bills pay %.*s\"."), BILL_ID_MIN,
            digest_hex(&bill.id).text);
}

static bool show_letters(struct call *call, const char *key, const struct numbers *list,
                         struct error *error)
{
    json_open_array(&call->out, key);
    for (size_t i = 0; i < list->count; i++) {
        SCOPED(kept_letter) kept = {0};
        if (!letter_load(call->wallet, list->items[i], &kept))
            continue;
        if (call->json)
            put_letter(call, &kept);
        else
            say_letter(call, &kept);
    }
    json_close_array(&call->out);
    letters_mark_read(call->wallet, list);
    return db_check(call->wallet->db, error);
}

static bool read_who(struct call *call, struct link *who, struct error *error)
{
    AUTO_FREE char *typed = call_joined_arguments(call, call->line.argument_count);
    return partners_address(call->wallet, typed, call->patience, who, error);
}

static bool run_messages(struct call *call, struct error *error)
{
    struct link who;
    bool is_with_one = call->line.argument_count > 0;
    bool of_strangers = call_flag(call, "strangers");
    if (!fetch_and_open(call, error) || (is_with_one && !read_who(call, &who, error)))
        return false;
    SCOPED(numbers) list = {0};
    letters_list(call->wallet, is_with_one ? &who.receiver : NULL, of_strangers, &list);
    bills_catch_up(call->wallet, call->patience);
    if (list.count == 0)
        say(call, "%s", _("No messages to show. Write one with \"krog message TO TEXT\"."));
    if (!show_letters(call, "messages", &list, error))
        return false;
    SCOPED(correspondents) strangers = {0};
    correspondents_list(call->wallet, true, &strangers);
    json_put_int(&call->out, "strangers", (int64_t)strangers.count);
    if (strangers.count > 0 && !of_strangers && !is_with_one)
        say(call, "%s", _("Strangers have written too. --strangers shows their messages."));
    return true;
}

static bool run_block(struct call *call, struct error *error)
{
    bool blocks = !strstr(call->command->syntax.name, "unblock");
    struct link who;
    if (!read_who(call, &who, error))
        return false;
    letters_block(call->wallet, &who.receiver, blocks);
    json_put_key(&call->out, "key", &who.receiver);
    json_put_bool(&call->out, "blocked", blocks);
    say(call, blocks ? _("%s is blocked.") : _("%s is no longer blocked."),
        label_of(call->wallet, &who).text);
    return db_check(call->wallet->db, error);
}

static bool run_bills(struct call *call, struct error *error)
{
    if (!fetch_and_open(call, error))
        return false;
    bills_catch_up(call->wallet, call->patience);
    SCOPED(numbers) list = {0};
    bills_list(call->wallet, &list);
    if (list.count == 0)
        say(call, "%s", _("Nobody has sent you a bill."));
    return show_letters(call, "bills", &list, error);
}

static bool run_pay_bill(struct call *call, struct error *error)
{
    struct bill bill;
    struct order order = {0};
    bills_catch_up(call->wallet, call->patience);
    if (!bill_find(&bill, call->wallet, call->line.arguments[0], error) ||
        !bill_order(&order, &bill, call->wallet, error) || !pay_read_options(call, &order, error))
        return false;
    if (bill.pays_another)
        remark(_("Warning: %s"), bill_warning(&bill, call->wallet).text);
    return pay_order(call, &order, error);
}

#define EXPIRES_OPTION OPTION("expires", "TIME", N_("let it expire after 90s, 15m, 2h or 7d, say"))

static const struct command commands[] = {
    {
        .syntax.name = "message",
        .syntax.arguments = "TO TEXT",
        .syntax.help = N_("write to someone, in private"),
        .syntax.least = 2,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_message,
    },
    {
        .syntax.name = "messages",
        .syntax.arguments = "[WHO]",
        .syntax.help = N_("read your messages"),
        .syntax.most = COMMAND_WORDS_MAX,
        .syntax.options = {{"strangers", NULL, N_("those of people who are no members")}},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_messages,
    },
    {
        .syntax.name = "messages block",
        .syntax.arguments = "WHO",
        .syntax.help = N_("hide what someone writes"),
        .syntax.least = 1,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_MEMBER,
        .run = run_block,
    },
    {
        .syntax.name = "messages unblock",
        .syntax.arguments = "WHO",
        .syntax.help = N_("show it again"),
        .syntax.least = 1,
        .syntax.most = COMMAND_WORDS_MAX,
        .needs = NEEDS_MEMBER,
        .run = run_block,
    },
    {
        .syntax.name = "bill",
        .syntax.arguments = "TO AMOUNT",
        .syntax.help = N_("send a request for payment as a message"),
        .syntax.least = 2,
        .syntax.most = 2,
        .syntax.options = {{"memo", "TEXT", N_("say what it is for")}, EXPIRES_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_bill,
    },
    {
        .syntax.name = "bill --batch",
        .syntax.help = N_("bill each row of a CSV with to, amount and memo"),
        .syntax.options = {{"batch", "FILE", N_("the bills, as a spreadsheet saves them")},
                           {"round", "NAME", N_("bill the rows anew, once under this name")},
                           YES_OPTION,
                           EXPIRES_OPTION,
                           ENCODING_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_bill_batch,
    },
    {
        .syntax.name = "bills",
        .syntax.help = N_("list the bills that you were sent"),
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_bills,
    },
    {
        .syntax.name = "bills pay",
        .syntax.arguments = "ID",
        .syntax.help = N_("pay one, at most once"),
        .syntax.least = 1,
        .syntax.most = 1,
        .syntax.options = {YES_OPTION, MAX_OPTION, MEMO_OPTION, MESSAGE_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_pay_bill,
    },
};

const struct command_group message_commands = {N_("Messages and bills"), commands,
                                               ARRAY_LEN(commands)};
