/* Asking for money, and giving it back. */
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "wallet/history/lookup.h"
#include "wallet/history/refund.h"
#include "wallet/pay/payment.h"
#include "wallet/people/membership.h"
#include "wallet/shop/requests.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    QR_MARGINS = 8, /* modules */
    PROMPT_ROWS = 2
};

static void put_request(struct buf *out, const struct payment_request *request, const char *link)
{
    const struct request_terms *terms = &request->terms;
    json_put_text(out, "link", link);
    json_put_text(out, "ref", request->ref.text);
    json_put_amount_if(out, "amount", terms->amount, terms->amount.minor > 0);
    json_put_amount(out, "received", request->received);
    json_put_text(out, "status", request_status_name(request->status));
    json_put_optional(out, "memo", terms->memo);
    json_put_int(out, "created_at", request->created_at);
    json_put_count(out, "expires", (size_t)terms->expires, terms->expires > 0);
}

static void say_request(const struct call *call, const struct payment_request *request)
{
    struct currency currency = wallet_currency(call->wallet);
    say(call, "%s  %s %s  %s · %s%s%s", request->ref.text, phrase_date(request->created_at).text,
        phrase_time(request->created_at).text, request_asked(request, &currency).text,
        request_phrase(request, &currency).text, *request->terms.memo ? " · " : "",
        request->terms.memo);
}

/* A pipe gets no code; a window that is too small gets a picture file and a hint. */
static void say_code(const struct call *call, const char *link)
{
    struct winsize window;
    SCOPED(qr) qr = {0};
    if (call->json || ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || !qr_encode(&qr, link, NULL))
        return;
    size_t width = qr.size + QR_MARGINS;
    size_t height = (width + 1) / 2 + PROMPT_ROWS;
    if (width <= window.ws_col && height <= window.ws_row &&
        text_equal(nl_langinfo(CODESET), "UTF-8")) {
        SCOPED(buf) blocks = {0};
        qr_add_blocks(&blocks, &qr);
        say(call, "%.*s", (int)blocks.length - 1, blocks.data);
        return;
    }
    say(call, _("The QR code needs a UTF-8 window of %zu by %zu."), width, height);
    AUTO_FREE char *path = call_option(call, "qr") ? NULL : request_picture(call->wallet, &qr);
    if (path)
        say(call, _("It is in %s; --qr FILE puts it elsewhere."), path);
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
    call->outcome = request->status == REQUEST_EXPIRED ? OUTCOME_FAILED : OUTCOME_DONE;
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
    put_request(&call->out, request, link);
    say_request(call, request);
    if (!request_has_ended(request)) {
        say(call, "%s", link);
        say_code(call, link);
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
    return save_picture(call, &request, error) && request_store(call->wallet, &request, error) &&
           show_request(call, &request, error);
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
            continue;
        }
        AUTO_FREE char *link = request_link(call->wallet, &request);
        json_open_object(&call->out, NULL);
        put_request(&call->out, &request, link);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
    if (list.count == 0)
        say(call, "%s", _("No requests yet. Make one with \"krog request AMOUNT\"."));
    return db_check(call->wallet->db, error);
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
    if (!request_find(call->wallet, ref, &request))
        return failf(error, ERROR_NOT_FOUND,
                     _("This home has no request with that ref. \"krog requests\" lists them."));
    return save_picture(call, &request, error) && show_request(call, &request, error);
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
        .syntax.help = N_("ask for a payment, with a link and a QR code"),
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
                {"link", "LINK", N_("the payer's circle, if this home doesn't know it")},
                MEMO_OPTION,
            },
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_refund,
    },
};

const struct command_group shop_commands = {N_("Getting paid"), commands, ARRAY_LEN(commands)};
