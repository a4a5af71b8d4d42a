#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/history/feed.h"
#include "wallet/home/network.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

enum {
    NAMES_MS = 1000 /* an entry waits no longer for its name */
};

static void put_balance(struct buf *out, const struct balance *balance, const struct office *office)
{
    bool is_shown = balance->has_line && balance->status != BALANCE_UNKNOWN;
    json_put_text(out, "status", balance_status_name(balance->status));
    json_put_amount_if(out, "balance", balance->line.balance, is_shown);
    json_put_amount_if(out, "limit", balance->line.limit, is_shown);
    json_put_text(out, "currency", office ? office->currency.code : NULL);
    json_put_height(out, "height", balance->status == BALANCE_UNKNOWN ? 0 : balance->height);
    json_put_count(out, "answered", balance->answered, true);
    json_put_count(out, "relays", balance->relays, office != NULL);
    json_put_bool(out, "left", is_shown && balance->line.left);
    json_put_bool(out, "alarm", balance->alarm);
    if (!balance_is_present(balance)) {
        json_put_text(out, "reason", error_name(balance->why.code));
        json_put_text(out, "message", balance->why.message);
    }
}

static void say_balance(const struct call *call, const struct balance *balance,
                        const struct office *office)
{
    if (office)
        say(call, "%s · %s", office->name, phrase_witnesses(office).text);
    if (office && balance->has_line)
        say(call,
            balance_is_present(balance) ? _("Balance %s · %s") : _("Last known balance %s · %s"),
            phrase_money(balance->line.balance, &office->currency).text,
            phrase_spendable(&balance->line, &office->currency).text);
    say(call, "%s", phrase_balance(balance).text);
    if (balance->status == BALANCE_NOT_MEMBER)
        say(call, "%s", _("Ask to become one with \"krog join\"."));
    if (!balance_is_present(balance))
        say(call, "%s", balance->why.message);
    if (balance->alarm && balance->status != BALANCE_FORK)
        say(call, "%s", phrase_dismissed());
}

static bool run_balance(struct call *call, struct error *error)
{
    if (!wallet_reader(call->wallet, error))
        return false;
    struct balance balance = wallet_balance(call->wallet, call->patience);
    put_balance(&call->out, &balance, wallet_office(call->wallet));
    say_balance(call, &balance, wallet_office(call->wallet));
    call->outcome = balance_outcome(&balance);
    return true;
}

static struct phrase posting_line(const struct posting *posting, const struct currency *currency)
{
    return phrase_format("%11s %s %12s %12s  %s · %s%s%s", phrase_date(posting->at).text,
                         phrase_time(posting->at).text,
                         phrase_change(posting->amount, currency).text,
                         phrase_amount(posting->balance, currency).text, phrase_posting(posting),
                         phrase_party(&posting->other, posting->name).text,
                         *posting->memo ? " · " : "", posting->memo);
}

static bool print_posting(struct call *call, const struct posting *posting, struct error *error)
{
    if (!call->json) {
        say(call, "%s", posting_line(posting, &wallet_office(call->wallet)->currency).text);
        return output_flush(error);
    }
    SCOPED(buf) line = {0};
    json_open_object(&line, NULL);
    json_put_posting(&line, posting);
    json_close_object(&line);
    buf_add_char(&line, '\n');
    return output_write(call, line.data, line.length, error);
}

/* Asks for the names in this entry and in those that came with it. */
static void look_up_names(struct call *call, struct posting *posting)
{
    struct wallet *wallet = call->wallet;
    if (!members_update(wallet, posting->seq - 1, patience_within(call->patience, NAMES_MS), NULL))
        return;
    const struct digest *circle = posting_circle(posting, wallet);
    text_copy(posting->name, sizeof posting->name,
              person_name(wallet, circle, &posting->other).text);
}

/* Says when it becomes live, and when it no longer is. `said` is the last thing that it said. */
static void remark_state(const struct feed_news *news, struct phrase *said)
{
    struct phrase state = phrase_of(_("Live: each entry is shown when it is final."));
    if (!balance_is_present(&news->balance))
        state = phrase_format(_("Not live: %s"), news->balance.why.message);
    else if (news->live == 0)
        return;
    if (!text_equal(state.text, said->text))
        remark("%s", state.text);
    *said = state;
}

static bool print_feed(struct call *call, struct feed *feed, struct error *error)
{
    struct phrase said = {""};
    bool has_names = false;
    struct feed_news news;
    while (feed_next(feed, call->patience, &news)) {
        if (news.balance.status == BALANCE_FORK)
            return failf(error, ERROR_FORK, "%s", news.balance.why.message);
        if (news.type == NEWS_STATE) {
            remark_state(&news, &said);
            has_names = false;
            continue;
        }
        if (!has_names && !*news.posting.name) {
            look_up_names(call, &news.posting);
            has_names = true;
        }
        if (!print_posting(call, &news.posting, error))
            return false;
    }
    return true;
}

static bool run_watch(struct call *call, struct error *error)
{
    const char *typed = call_option(call, "after");
    int64_t after = FEED_FROM_NOW;
    if (typed && !text_to_int(typed, JSON_INT_MAX, &after))
        return failf(error, ERROR_USAGE,
                     _("--after takes an entry's number, or 0 for all of them."));
    OWNED(feed) *feed = feed_new(call->wallet, after, error);
    if (!feed)
        return false;
    call->has_printed = true;
    return print_feed(call, feed, error);
}

static void put_relay(struct buf *out, const struct office_relay *relay,
                      const struct relay_report *report)
{
    const struct relay_health *health = &report->health;
    AUTO_FREE char *operator_name = text_safe(relay->operator_name);
    json_open_object(out, NULL);
    json_put_text(out, "url", relay->url.text);
    json_put_text(out, "operator", operator_name);
    if (report->is_awaited)
        json_put_null(out, "answering");
    else
        json_put_bool(out, "answering", relay_is_answering(report));
    json_put_count(out, "round_trip_ms", (size_t)health->round_trip_ms, health->round_trip_ms >= 0);
    json_put_height(out, "height", report->newest_block);
    json_put_text(out, "fault", health->fault ? fault_name(health->fault) : NULL);
    json_put_count(out, "fault_at", (size_t)health->fault_at, health->fault != FAULT_NONE);
    json_close_object(out);
}

static void say_relay(const struct call *call, const struct office_relay *relay,
                      const struct relay_report *report)
{
    const struct relay_health *health = &report->health;
    AUTO_FREE char *operator_name = text_safe(relay->operator_name);
    say(call, "  %s · %s", relay->url.text, operator_name);
    if (report->is_awaited)
        say(call, "%s", _("    no answer yet · --wait waits for it"));
    if (relay_is_answering(report))
        say(call, _("    answers in %lld ms · newest block %lld"), (long long)health->round_trip_ms,
            (long long)report->newest_block);
    if (health->fault != FAULT_NONE)
        say(call, _("    last fault, %s: %s"), phrase_ago(health->fault_at, clock_now()).text,
            fault_text(health->fault));
}

static void show_relays(struct call *call, const struct network_report *report)
{
    say(call, "\n%s", _("Relays"));
    json_open_array(&call->out, "relays");
    for (size_t i = 0; i < report->office->relay_count; i++) {
        put_relay(&call->out, &report->office->relays[i], &report->relays[i]);
        say_relay(call, &report->office->relays[i], &report->relays[i]);
    }
    json_close_array(&call->out);
}

static void show_witnesses(struct call *call, const struct network_report *report)
{
    const struct office *office = report->office;
    const struct shares *shares = &report->shares;
    say(call, "\n%s", _("Witnesses"));
    json_put_count(&call->out, "quorum", office->quorum, true);
    json_put_count(&call->out, "recent_blocks", shares->blocks, true);
    json_open_array(&call->out, "witnesses");
    for (size_t i = 0; i < office->signer_count; i++) {
        AUTO_FREE char *operator_name = text_safe(office->signer_operators[i]);
        json_open_object(&call->out, NULL);
        json_put_key(&call->out, "key", &office->signers[i]);
        json_put_text(&call->out, "operator", operator_name);
        json_put_count(&call->out, "signed", shares->signed_by[i], true);
        json_close_object(&call->out);
        say(call, _("  %s · %s · signed %zu of %zu recent blocks"),
            key_fingerprint(&office->signers[i]).text, operator_name, shares->signed_by[i],
            shares->blocks);
    }
    json_close_array(&call->out);
}

static void show_steps(struct call *call, const struct network_report *report)
{
    struct phrases steps = phrase_proof_steps(report);
    say(call, "\n%s", _("How the balance is proven"));
    json_open_array(&call->out, "steps");
    for (size_t i = 0; i < steps.count; i++) {
        json_put_text(&call->out, NULL, steps.lines[i].text);
        say(call, "  %zu. %s", i + 1, steps.lines[i].text);
    }
    json_close_array(&call->out);
}

static bool run_network(struct call *call, struct error *error)
{
    SCOPED(network_report) report = {0};
    if (!network_probe(call->wallet, call_flag(call, "wait"), call->patience, &report, error))
        return false;
    json_put_text(&call->out, "status", balance_status_name(report.balance.status));
    json_put_height(&call->out, "height", report.balance.height);
    json_put_count(&call->out, "answered", report.balance.answered, true);
    say(call, "%s · %s", report.office->name, phrase_witnesses(report.office).text);
    say(call, "%s", phrase_balance(&report.balance).text);
    show_relays(call, &report);
    show_witnesses(call, &report);
    show_steps(call, &report);
    call->outcome = balance_outcome(&report.balance);
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "balance",
        .syntax.help = N_("prove your balance"),
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_balance,
    },
    {
        .syntax.name = "watch",
        .syntax.help = N_("print each entry of yours as it becomes final"),
        .syntax.options = {{"after", "SEQ", N_("start with the entries numbered above SEQ")}},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .is_endless = true,
        .run = run_watch,
    },
    {
        .syntax.name = "network",
        .syntax.help = N_("show the relays, the witnesses and the proof"),
        .syntax.options = {{"wait", NULL, N_("wait until every relay has answered or failed")}},
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_network,
    },
};

const struct command_group balance_commands = {N_("Reading"), commands, ARRAY_LEN(commands)};
