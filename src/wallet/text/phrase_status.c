/* What is said of a circle, a balance, a plan and a payment. */
#include "wallet/text/phrase.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/text/moment.h"

enum {
    RATE_DIGITS = 4,
    RATE_SCALE = 10000,
    SOURCE_COLUMNS_MAX = 32
};

static void add(struct phrases *phrases, struct phrase line)
{
    if (phrases->count < PHRASES_MAX)
        phrases->lines[phrases->count++] = line;
}

struct phrase phrase_witnesses(const struct office *office)
{
    size_t count = office->signer_count;
    if (count == 1)
        return phrase_of(_("one witness · not yet decentralised"));
    return phrase_format(ngettext("%zu witness", "%zu witnesses", count), count);
}

const char *phrase_bootstrap(const struct office *office)
{
    return office->bootstrap
               ? _("This circle is starting up: two operators may hold all its relays.")
               : "";
}

const char *phrase_public(void)
{
    return _("Payments and balances in a circle are public, for ever.");
}

const char *phrase_dismissed(void)
{
    return _("This circle has forked. The wallet follows the branch that it verified first.");
}

struct phrase phrase_balance(const struct balance *balance)
{
    long long height = balance->height;
    switch (balance->status) {
    case BALANCE_PROVEN:
        return phrase_format(_("Proven at block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_NOT_MEMBER:
        return phrase_format(_("Not a member · proven at block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_STALE:
        return phrase_format(_("Stale · as of block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_BROKEN:
        return phrase_of(_("Broken · the newest block breaks the rules"));
    case BALANCE_FORK:
        return phrase_of(_("Fork alarm · the witnesses signed two different ledgers"));
    default:
        return phrase_format(_("Not known yet · answered %zu of %zu"), balance->answered,
                             balance->relays);
    }
}

struct phrase phrase_spendable(const struct line *line, const struct currency *currency)
{
    if (line->left)
        return phrase_of(_("You have left this circle"));
    return phrase_format(_("You can spend %s (limit %s)"),
                         phrase_amount(line_spendable(line), currency).text,
                         phrase_amount(line->limit, currency).text);
}

const char *phrase_status(enum payment_status status)
{
    static const char *const words[] = {
        [PAYMENT_PENDING] = N_("Pending"),   [PAYMENT_BOOKED] = N_("Booked"),
        [PAYMENT_HELD] = N_("Held"),         [PAYMENT_PAID] = N_("Paid"),
        [PAYMENT_REFUSED] = N_("Refused"),   [PAYMENT_EXPIRED] = N_("Expired"),
        [PAYMENT_RETURNED] = N_("Returned"),
    };
    return _(words[status]);
}

struct phrase phrase_payment(const struct payment *payment)
{
    long long height = payment->height;
    const struct copies *copies = &payment->copies;
    if (payment->is_post_dated)
        return phrase_format(_("Pending · post-dated to %s"),
                             moment_phrase(payment->note.created_at).text);
    switch (payment->status) {
    case PAYMENT_PAID:
        return phrase_format(
            _("Paid · block %lld · public on %zu of %zu relays · confirmed by %zu of %zu"), height,
            copies->count, copies->relays, payment->confirmed, payment->witnesses);
    case PAYMENT_BOOKED:
        return phrase_format(_("Booked · block %lld · not final yet · public on %zu of %zu relays"),
                             height, copies->count, copies->relays);
    case PAYMENT_HELD:
        return phrase_format(_("Held · block %lld · waiting for the receiver's circle"), height);
    case PAYMENT_REFUSED:
        return phrase_of(payment->is_superseded ? _("Refused · its token had paid already")
                                                : _("Refused · proven: no money moved"));
    case PAYMENT_EXPIRED:
        return phrase_of(_("Expired · proven: no money moved"));
    case PAYMENT_RETURNED:
        return phrase_of(_("Returned · the other circle didn't take it, and the money is back"));
    default:
        return phrase_format(
            _("Pending · the outcome isn't known yet · it can be booked until %s"),
            phrase_when(payment->note.expires + SECONDS_PER_MINUTE - 1, clock_now()).text);
    }
}

/* A code's usual text ends in advice such as "try again", which is wrong while a note is open. */
const char *phrase_waiting(enum error_code reason)
{
    switch (reason) {
    case ERROR_NONE:
    case ERROR_NOT_FINAL:
        return _("It is on its way.");
    case ERROR_CLOCK:
        return _("The node says that this machine's clock is ahead. Set the clock.");
    case ERROR_UNREACHABLE:
    case ERROR_BAD_ANSWER:
        return _("The circle's node gives no usable answer, so the note was left on the relays.");
    case ERROR_NOT_PUBLISHED:
        return _("Neither the node nor any relay has taken the note. Check your connection.");
    case ERROR_TOO_FEW_ANSWERS:
        return _("Too few relays answer. Check your connection.");
    case ERROR_RATE_LIMITED:
        return _("The circle's relays limit how often they may be used, so it takes longer.");
    case ERROR_INCOMPLETE:
        return _("A block that would tell is missing from the relays.");
    case ERROR_BUSY:
        return _("The circle's node is busy.");
    case ERROR_DUPLICATE:
        return _("The node says that it was booked before, but no final block shows that.");
    case ERROR_NO_COVER:
        return _("The node said no, for lack of cover, but could still book it.");
    case ERROR_NO_PARTNER:
        return _("The node said that the two circles can't trade, but could still book it.");
    default:
        return error_is_refusal(reason) ? _("The node said no, but that is no proof.")
                                        : error_text(reason);
    }
}

struct phrase phrase_payment_advice(const struct payment *payment)
{
    if (payment->is_post_dated)
        return phrase_of(
            _("It is post-dated. Send it when it is due, or keep the home screen open."));
    if (payment_status_is_open(payment->status))
        return phrase_format("%s %s", phrase_waiting(payment->reason),
                             _("Don't pay again: \"krog payments\" will show how it ends."));
    if (payment->reason == ERROR_NONE)
        return phrase_of("");
    if (payment->reason == ERROR_DUPLICATE && !payment->is_superseded)
        return phrase_of(
            _("The node called it a duplicate, but it was never booked. You can pay again."));
    return phrase_of(error_text(payment->reason));
}

/* What one unit of the cheaper currency costs would lose its digits, so the dearer comes first. */
static struct phrase exchange_phrase(const struct plan *plan)
{
    struct exchange exchange = plan->rate.exchange;
    bool from_first = exchange.to_ppm >= exchange.from_ppm;
    /* A rate has at most 15 digits, so with four more it just fits when unsigned. */
    uint64_t more = (uint64_t)max_int64(exchange.from_ppm, exchange.to_ppm);
    uint64_t less = (uint64_t)min_int64(exchange.from_ppm, exchange.to_ppm);
    uint64_t scaled = (more * RATE_SCALE + less / 2) / less;
    return phrase_format(
        "1 %s = %lld%s%0*d %s", (from_first ? plan->from : plan->to)->currency.code,
        (long long)(scaled / RATE_SCALE), phrase_number_style().decimal, RATE_DIGITS,
        (int)(scaled % RATE_SCALE), (from_first ? plan->to : plan->from)->currency.code);
}

struct phrase phrase_rate_source(const struct plan *plan, int64_t now)
{
    AUTO_FREE char *source = text_fitted(plan->to->rate_description, SOURCE_COLUMNS_MAX);
    return phrase_format("%s · %s, %s", exchange_phrase(plan).text, source,
                         phrase_short_date(plan->rate.source_at, now).text);
}

struct phrase phrase_rate(const struct plan *plan)
{
    /* TRANSLATORS: the rate with its source and date, and the minutes and seconds left. */
    return phrase_format(_("%s · good for %s"), phrase_rate_source(plan, plan_now(plan)).text,
                         phrase_countdown(plan->rate.expires - plan_now(plan)).text);
}

struct phrases phrase_plan_warnings(const struct plan *plan)
{
    struct phrases warnings = {0};
    const struct order *order = &plan->order;
    if (order->to.amount.minor > 0 && order->to.amount.minor != order->price.minor)
        add(&warnings, phrase_format(_("The request asks for %s, which isn't what you are paying."),
                                     phrase_money(order->to.amount, &plan->to->currency).text));
    if (plan->paid_before.minor > 0)
        add(&warnings, phrase_format(_("You have paid %s to this request before."),
                                     phrase_money(plan->paid_before, &plan->from->currency).text));
    if (plan->rate.is_old)
        add(&warnings, phrase_format(_("The exchange rate is old: it is from %s."),
                                     phrase_date(plan->rate.source_at).text));
    if (plan->clock_behind_s > 0)
        add(&warnings,
            phrase_format(_("This machine's clock is at least %lld min behind. Set the clock."),
                          (long long)plan->clock_behind_s / SECONDS_PER_MINUTE));
    if (clock_now() - dating_now(plan->dating) > NOTE_EARLY_S)
        add(&warnings, phrase_format(_("This machine's clock is ahead: the circle's node says %s, "
                                       "and the note is dated by that. Set the clock."),
                                     moment_phrase(plan_now(plan)).text));
    if (plan->payer.alarm)
        add(&warnings, phrase_of(phrase_dismissed()));
    if (plan->crosses && plan->to->bootstrap)
        add(&warnings, phrase_of(phrase_bootstrap(plan->to)));
    return warnings;
}

static struct phrase method_phrase(const struct balance *balance)
{
    long long line = balance->line.height;
    if (!balance->has_line)
        return phrase_of(_("Your key is proven absent from that block's accounts."));
    if (balance->method == BY_TIP)
        return phrase_of(_("That block holds your line itself."));
    if (balance->method == BY_PROOF)
        return phrase_format(_("A Merkle proof ties your line from block %lld to its root."), line);
    if (balance->method == BY_SNAPSHOT)
        return phrase_of(_("A sealed snapshot and the blocks after it give your line."));
    return phrase_format(_("The blocks after %lld, read whole, hold no newer line of yours."),
                         line);
}

struct phrases phrase_proof_steps(const struct network_report *report)
{
    struct phrases steps = {0};
    const struct balance *balance = &report->balance;
    const struct office *office = report->office;
    add(&steps, phrase_format(_("Block 1 has the digest that the link pins (%.8s…)."),
                              digest_hex(&office->pin.genesis).text));
    add(&steps, phrase_format(_("Block %lld names today's witnesses: %zu of %zu must sign."),
                              (long long)office->height, office->quorum, office->signer_count));
    if (balance->height > 0) {
        add(&steps,
            phrase_format(_("Block %lld is signed by %zu, and public on %zu of %zu relays."),
                          (long long)balance->height, report->confirmed, report->copies.count,
                          report->copies.relays));
        add(&steps, method_phrase(balance));
    }
    if (balance_is_present(balance))
        add(&steps, phrase_format(_("%zu of %zu relays answered, and have nothing newer."),
                                  balance->answered, balance->relays));
    else
        add(&steps, phrase_of(balance->why.message));
    return steps;
}

struct phrases phrase_fork(const struct statement *blocks)
{
    struct phrases lines = {0};
    add(&lines, phrase_of(_("The witnesses signed two blocks that contradict each other:")));
    for (size_t i = 0; i < ARRAY_LEN(blocks->heights); i++)
        add(&lines, phrase_format(_("block %lld %s"), (long long)blocks->heights[i],
                                  digest_hex(&blocks->digests[i]).text));
    add(&lines,
        phrase_of(_("Members may be seeing different balances. Tell the circle's stewards.")));
    return lines;
}
