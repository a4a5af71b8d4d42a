/* Asking for money, and giving it back. */
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/commands/statement.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "wallet/history/lookup.h"
#include "wallet/history/refund.h"
#include "wallet/pay/payment.h"
#include "wallet/people/membership.h"
#include "wallet/shop/takings.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    QR_MARGINS = 4, /* modules */
    PROMPT_ROWS = 2
};

static void put_request(struct call *call, const struct payment_request *request)
{
    struct buf *out = &call->out;
    const struct request_terms *terms = &request->terms;
    AUTO_FREE char *link = request_link(call->wallet, request);
    json_put_text(out, "link", link);
    json_put_text(out, "ref", request->ref.text);
    json_put_optional(out, "code", request_pay_code(call->wallet, request).text);
    json_put_amount_if(out, "amount", terms->amount, terms->amount.minor > 0);
    json_put_amount(out, "received", request->received);
    json_put_amount(out, "refunded", request->refunded);
    json_put_text(out, "status", request_status_name(request->status));
    json_put_optional(out, "memo", terms->memo);
    json_put_int(out, "created_at", request->created_at);
    json_put_count(out, "expires", (size_t)terms->expires, terms->expires > 0);
    struct person billed;
    json_put_key(out, "billed_to",
                 billed_to(call->wallet, &request->ref, &billed) ? &billed.key : NULL);
    SCOPED(numbers) entries = {0};
    request_payments(call->wallet, request, &entries);
    json_open_array(out, "entries");
    for (size_t i = 0; i < entries.count; i++)
        json_put_int(out, NULL, entries.items[i]);
    json_close_array(out);
}

static void say_entry(const struct call *call, int64_t seq)
{
    struct currency currency = wallet_currency(call->wallet);
    struct posting posting;
    if (history_posting(call->wallet, seq, &posting))
        say(call, "  #%lld  %s %s  %s · %s", (long long)seq, phrase_date(posting.at).text,
            phrase_time(posting.at).text, phrase_money(posting.amount, &currency).text,
            phrase_party(&posting.other, posting.name).text);
}

static void say_request(const struct call *call, const struct payment_request *request)
{
    struct currency currency = wallet_currency(call->wallet);
    say(call, "%s  %s %s  %s · %s%s%s", request->ref.text, phrase_date(request->created_at).text,
        phrase_time(request->created_at).text, request_asked(request, &currency).text,
        request_phrase(request, &currency).text, *request->terms.memo ? " · " : "",
        request->terms.memo);
    struct person billed;
    if (billed_to(call->wallet, &request->ref, &billed))
        say(call, "  %s", phrase_format(_("billed to %s"), person_label(&billed).text).text);
}

static void say_payers(const struct call *call, const struct payment_request *request, size_t least)
{
    SCOPED(numbers) entries = {0};
    request_payments(call->wallet, request, &entries);
    for (size_t i = 0; entries.count >= least && i < entries.count; i++)
        say_entry(call, entries.items[i]);
}

/* False if the window can't show it; `needed` is then the size that could. */
static bool say_qr(const struct call *call, const struct qr *qr, struct winsize window,
                   struct winsize *needed)
{
    needed->ws_col = (unsigned short)(qr->size + QR_MARGINS);
    needed->ws_row = (unsigned short)((needed->ws_col + 1) / 2 + PROMPT_ROWS);
    if (needed->ws_col > window.ws_col || needed->ws_row > window.ws_row ||
        !text_equal(nl_langinfo(CODESET), "UTF-8"))
        return false;
    SCOPED(buf) blocks = {0};
    qr_add_blocks(&blocks, qr);
    say(call, "%.*s", (int)blocks.length - 1, blocks.data);
    return true;
}

/* A pipe gets no QR code; a small window gets the short link's, and the whole one as a picture. */
static void say_code(const struct call *call, const struct payment_request *request,
                     const char *link)
{
    struct winsize window;
    struct winsize needed;
    SCOPED(qr) qr = {0};
    SCOPED(qr) small = {0};
    if (call->json || ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 ||
        !qr_encode(&qr, link, NULL) || say_qr(call, &qr, window, &needed))
        return;
    AUTO_FREE char *path = call_option(call, "qr") ? NULL : request_picture(call->wallet, &qr);
    AUTO_FREE char *short_link = request_short_link(call->wallet, request);
    if (path)
        say(call, _("The whole link's QR code is in %s; --qr FILE puts it elsewhere."), path);
    if (!short_link || !qr_encode(&small, short_link, NULL) ||
        !say_qr(call, &small, window, &needed))
        say(call, _("The QR code needs a UTF-8 window of %zu by %zu."), (size_t)needed.ws_col,
            (size_t)needed.ws_row);
}

static void remark_payment(void *context, const struct payment_request *request)
{
    struct call *call = context;
    struct currency currency = wallet_currency(call->wallet);
    remark("%s", request_phrase(request, &currency).text);
}

/* Whoever waits needs the link first, so that is the output, and the exit status tells the end. */
static bool await_payment(struct call *call, struct payment_request *request, struct error *error)
{
    json_close_object(&call->out);
    buf_add_char(&call->out, '\n');
    if (!output_write(call, call->out.data, call->json ? call->out.length : 0, error))
        return false;
    remark("%s", _("Waiting for the payment…"));
    struct error why = {0};
    if (!request_await(call->wallet, request, remark_payment, call, call->patience, &why)) {
        remark("krog: %s", why.message);
        call->outcome = why.code == ERROR_FORK ? OUTCOME_FORK : OUTCOME_UNKNOWN;
        return true;
    }
    struct currency currency = wallet_currency(call->wallet);
    say(call, "%s", request_phrase(request, &currency).text);
    call->outcome = request->status == REQUEST_EXPIRED || request->status == REQUEST_CANCELLED
                        ? OUTCOME_FAILED
                        : OUTCOME_DONE;
    return true;
}

static bool save_picture(const struct call *call, const struct payment_request *request,
                         struct error *error)
{
    AUTO_FREE char *link = request_link(call->wallet, request);
    return !call_flag(call, "qr") || qr_save(call_option(call, "qr"), link, error);
}

static bool show_request(struct call *call, struct payment_request *request, struct error *error)
{
    AUTO_FREE char *link = request_link(call->wallet, request);
    struct pay_code code = request_pay_code(call->wallet, request);
    put_request(call, request);
    say_request(call, request);
    say_payers(call, request, 1);
    if (!request_has_ended(request)) {
        say(call, "%s", link);
        say_code(call, request, link);
        if (*code.text)
            say(call, _("Code to type: %s"), code.text);
    }
    return !call_flag(call, "wait") || await_payment(call, request, error);
}

static bool can_wait(const struct call *call, struct error *error)
{
    return !call_flag(call, "wait") || call->wallet->net || fail(error, ERROR_OFFLINE);
}

static bool run_request(struct call *call, struct error *error)
{
    struct request_terms terms = {0};
    struct currency currency = wallet_currency(call->wallet);
    const char *memo = call_option(call, "memo");
    if (!can_wait(call, error) ||
        !request_set_amount(&terms, call->line.arguments[0], &currency, error) ||
        !request_set_expiry(&terms, call_option(call, "expires"), clock_now(), error) ||
        (memo && !memo_from_typed(terms.memo, memo, error)))
        return false;
    if (membership_was_denied(call->wallet))
        remark("%s", _("You weren't a member when last checked, and only a member can be paid. See "
                       "\"krog join\"."));
    /* A picture that can't be written must leave no request behind. */
    struct payment_request request = request_draft(&terms);
    db_begin(call->wallet->db, DB_DURABLE);
    if (request_store(call->wallet, &request, error) && save_picture(call, &request, error))
        return db_commit(call->wallet->db, error) && show_request(call, &request, error);
    db_rollback(call->wallet->db);
    return false;
}

/* What isn't seen may be paid all the same, so doubt about the history is the command's. */
static void catch_up(struct call *call)
{
    struct error trouble;
    struct balance balance = history_sync(call->wallet, NULL, call->patience, &trouble);
    if (balance_is_present(&balance) && !requests_settle(call->wallet, call->patience, &trouble))
        remark("%s", trouble.message);
    SCOPED(coverage) coverage = {0};
    history_cover(call->wallet, &balance, ALL_TIME, &coverage);
    json_put_bool(&call->out, "complete", coverage.is_complete);
    if (coverage.is_complete)
        return;
    remark("%s", coverage_phrase(&coverage, &balance).text);
    call->outcome = coverage_outcome(&coverage, &balance);
}

static bool list_requests(struct call *call, struct error *error)
{
    SCOPED(numbers) list = {0};
    requests_list(call->wallet, SIZE_MAX, &list);
    json_open_array(&call->out, "requests");
    struct payment_request request;
    for (size_t i = list.count; i > 0 && request_load(call->wallet, list.items[i - 1], &request);
         i--) {
        if (!call->json) {
            say_request(call, &request);
            say_payers(call, &request, 2);
            continue;
        }
        json_open_object(&call->out, NULL);
        put_request(call, &request);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
    if (list.count == 0)
        say(call, "%s", _("No requests yet. Make one with \"krog request AMOUNT\"."));
    return db_check(call->wallet->db, error);
}

static bool find_request(struct call *call, struct payment_request *request, struct error *error)
{
    return request_find(call->wallet, call->line.arguments[0], request) ||
           failf(error, ERROR_NOT_FOUND,
                 _("This home has no request with that ref. \"krog requests\" lists them."));
}

static bool run_requests(struct call *call, struct error *error)
{
    const char *ref = call->line.arguments[0];
    if (!ref && (call_flag(call, "wait") || call_flag(call, "qr")))
        return failf(error, ERROR_USAGE, _("--wait and --qr need the REF of one request."));
    if (!can_wait(call, error))
        return false;
    if (!call_flag(call, "wait"))
        catch_up(call);
    if (!ref)
        return list_requests(call, error);
    struct payment_request request;
    return find_request(call, &request, error) && save_picture(call, &request, error) &&
           show_request(call, &request, error);
}

static bool run_cancel(struct call *call, struct error *error)
{
    struct payment_request request;
    if (!find_request(call, &request, error))
        return false;
    catch_up(call);
    call->outcome = OUTCOME_DONE; /* what it has missed will show as unmatched */
    return request_cancel(call->wallet, &request, error) && show_request(call, &request, error);
}

static bool run_match(struct call *call, struct error *error)
{
    struct payment_request request;
    int64_t seq;
    if (!find_request(call, &request, error))
        return false;
    catch_up(call);
    return lookup_entry(call->wallet, call->line.arguments[1], call->patience, &seq, error) &&
           request_match(call->wallet, &request, seq, error) && show_request(call, &request, error);
}

static bool run_unmatch(struct call *call, struct error *error)
{
    int64_t seq;
    if (!lookup_entry(call->wallet, call->line.arguments[0], call->patience, &seq, error) ||
        !request_unmatch(call->wallet, seq, error))
        return false;
    json_put_int(&call->out, "seq", seq);
    say(call, "%s", _("That payment is unmatched again."));
    return true;
}

static void show_unfinished(struct call *call, const struct takings *takings)
{
    struct payment_request request;
    struct posting posting;
    json_open_array(&call->out, "open");
    if (takings->open.count > 0)
        say(call, "\n%s", _("Still open"));
    for (size_t i = 0; i < takings->open.count; i++) {
        if (!request_load(call->wallet, takings->open.items[i], &request))
            continue;
        json_open_object(&call->out, NULL);
        put_request(call, &request);
        json_close_object(&call->out);
        say_request(call, &request);
    }
    json_close_array(&call->out);
    json_open_array(&call->out, "unmatched_entries");
    if (takings->strays.count > 0)
        say(call, "\n%s", _("Unmatched: \"krog requests match REF ENTRY\" gives one its sale"));
    for (size_t i = 0; i < takings->strays.count; i++) {
        if (!history_posting(call->wallet, takings->strays.items[i], &posting))
            continue;
        json_open_object(&call->out, NULL);
        json_put_posting(&call->out, &posting);
        json_close_object(&call->out);
        say_entry(call, posting.seq);
    }
    json_close_array(&call->out);
}

static bool run_takings(struct call *call, struct error *error)
{
    SCOPED(account_statement) statement = {0};
    SCOPED(takings) takings = {0};
    SCOPED(summary) summary = {0};
    struct error trouble;
    if (!statement_draw_up(call, &statement, "today", error))
        return false;
    if (balance_is_present(&statement.balance) &&
        !requests_settle(call->wallet, call->patience, &trouble))
        remark("%s", trouble.message);
    struct currency currency = wallet_currency(call->wallet);
    bool is_complete = statement.coverage.is_complete;
    takings_read(&takings, call->wallet, &statement.calendar, statement.period);
    json_put_optional(&call->out, "period", period_text(statement.period).text);
    json_put_bool(&call->out, "complete", is_complete);
    json_put_text(&call->out, "currency", currency.code);
    json_put_amount(&call->out, "sales", takings.sales);
    json_put_amount(&call->out, "refunds", takings.refunds);
    json_put_amount(&call->out, "net", takings.net);
    json_put_amount(&call->out, "unmatched", takings.unmatched);
    json_put_count(&call->out, "count", takings.sale_count, true);
    summary_of_takings(&summary, &takings, &currency);
    say_summary(call, &summary);
    show_unfinished(call, &takings);
    statement_remark_doubts(call, &statement);
    if (!call_flag(call, "output"))
        return db_check(call->wallet->db, error);
    SCOPED(buf) page = {0};
    takings_page(&page, &takings, call->wallet, &statement.calendar, is_complete);
    return db_check(call->wallet->db, error) && output_save(call, &page, error);
}

static bool run_refund(struct call *call, struct error *error)
{
    struct refund_wish wish = {
        .amount = call->line.arguments[1],
        .link = call_option(call, "link"),
        .again = call_flag(call, "again"),
    };
    const char *memo = call_option(call, "memo");
    struct order order = {0};
    if (!call->wallet->can_sign)
        return failf(error, ERROR_WATCH_ONLY,
                     _("This home only watches its key. Refund from the home that holds it."));
    if (!prompt_can_confirm(call, error) ||
        !lookup_note(call->wallet, call->line.arguments[0], call->patience, &wish.note, error))
        return false;
    if (refund_order(&order, call->wallet, &wish, call->patience, error))
        return (!memo || order_set_memo(&order, memo, error)) && pay_order(call, &order, error);
    return error->code == ERROR_OVER_REFUND && pay_show_refusal(call, error);
}

static bool run_till(struct call *call, struct error *error)
{
    struct screen_request request = call_screen_request(call);
    request.screen = "till";
    return call_screens(call, &request, error);
}

#define WAIT_OPTION OPTION("wait", NULL, N_("wait until it is paid, or has expired"))
#define QR_OPTION OPTION("qr", "FILE", N_("write the QR code to a .png or .svg file"))

static const struct command commands[] = {
    {
        .syntax.name = "request",
        .syntax.arguments = "[AMOUNT]",
        .syntax.help = N_("ask for a payment, with a code, a link and a QR code"),
        .syntax.most = 1,
        .syntax.options =
            {
                {"memo", "TEXT", N_("say what it is for, in the link only")},
                {"expires", "TIME", N_("let it expire after 90s, 15m, 2h or 7d, say")},
                WAIT_OPTION,
                QR_OPTION,
            },
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_request,
    },
    {
        .syntax.name = "requests",
        .syntax.arguments = "[REF]",
        .syntax.help = N_("see which requests are paid, or show one again"),
        .syntax.most = 1,
        .syntax.options = {WAIT_OPTION, QR_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_requests,
    },
    {
        .syntax.name = "requests cancel",
        .syntax.arguments = "REF",
        .syntax.help = N_("call off a request that was a mistake"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_cancel,
    },
    {
        .syntax.name = "requests match",
        .syntax.arguments = "REF ENTRY",
        .syntax.help = N_("count a payment without a ref for a request"),
        .syntax.least = 2,
        .syntax.most = 2,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_match,
    },
    {
        .syntax.name = "requests unmatch",
        .syntax.arguments = "ENTRY",
        .syntax.help = N_("take such a match back"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_unmatch,
    },
    {
        .syntax.name = "takings",
        .syntax.arguments = "[PERIOD]",
        .syntax.help = N_("add up today's sales and refunds, or a period's"),
        .syntax.most = 1,
        .syntax.options = {FROM_OPTION,
                           TO_OPTION,
                           {"output", "FILE", N_("write them as a page to print")}},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_takings,
    },
    {
        .syntax.name = "till",
        .syntax.help = N_("open the shop's till; a watched key is enough"),
        .needs = NEEDS_MEMBER,
        .run = run_till,
    },
    {
        .syntax.name = "refund",
        .syntax.arguments = "NOTE [AMOUNT]",
        .syntax.help = N_("pay back what you received, or part of it"),
        .syntax.least = 1,
        .syntax.most = 2,
        .syntax.options =
            {
                YES_OPTION,
                {"again", NULL, N_("refund although the same was just refunded")},
                {"link", "LINK", N_("the payer's circle, if it can't be found")},
                MEMO_OPTION,
            },
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_refund,
    },
};

const struct command_group shop_commands = {N_("Getting paid"), commands, ARRAY_LEN(commands)};
