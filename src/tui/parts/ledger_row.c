#include "tui/parts/ledger_row.h"

#include "base/ascii.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/app/session.h"
#include "wallet/people/people.h"

enum {
    DAY_WIDTH = -9,
    TIME_WIDTH = -5,
    DATE_WIDTH = -16, /* of both */
    PARTY_WIDTH_MIN = 8,
    PARTY_WIDTH_MAX = 40,
    PARTY_PERCENT = 35,
    BESIDE_PARTY_WIDTH = 31, /* the date, the amount and their gaps */
    AMOUNT_WIDTH = 9,
    DATED_FROM_WIDTH = 60,
    BALANCED_FROM_WIDTH = 100,
};

void ledger_add_party(struct row *row, const struct account *account, const char *name,
                      size_t width)
{
    /* In ASCII an ellipsis takes three columns. */
    size_t room = locale_is_unicode() ? width : width - min_size(width, 2);
    row_column(row, -(int)max_size(width, 1), STYLE_PLAIN, "%s",
               phrase_party_within(account, name, room).text);
}

/* A date that needs its year does without the time. */
static void add_when(struct row *row, int64_t at)
{
    struct phrase day = phrase_day(at, clock_now());
    bool is_long = text_width(day.text) > -DAY_WIDTH;
    row_column(row, is_long ? DATE_WIDTH : DAY_WIDTH, STYLE_QUIET, "%s", day.text);
    if (!is_long)
        row_column(row, TIME_WIDTH, STYLE_QUIET, "%s", phrase_time(at).text);
}

/* A name gives way to a long status, which may be a warning. A narrow window cuts the status. */
static size_t party_width(const char *status, size_t width)
{
    size_t wanted = min_size(width * PARTY_PERCENT / 100, PARTY_WIDTH_MAX);
    size_t others = BESIDE_PARTY_WIDTH + text_width(status);
    if (width >= others + PARTY_WIDTH_MIN)
        wanted = min_size(wanted, width - others);
    return max_size(wanted, PARTY_WIDTH_MIN);
}

struct movement {
    int64_t at;
    const struct account *account;
    const char *name;
    struct amount change;
    const char *status;
    enum style status_style;
    const char *memo;
};

static void add_movement(struct row *row, const struct movement *movement, size_t width)
{
    struct currency currency = session_currency();
    if (width >= DATED_FROM_WIDTH)
        add_when(row, movement->at);
    ledger_add_party(row, movement->account, movement->name, party_width(movement->status, width));
    row_column(row, AMOUNT_WIDTH, movement->change.minor > 0 ? STYLE_GOOD : STYLE_PLAIN, "%s",
               phrase_change(movement->change, &currency).text);
    row_add(row, movement->status_style, "%s", movement->status);
    if (movement->memo[0])
        row_add(row, STYLE_QUIET, " · %s", movement->memo);
}

void ledger_row_of_posting(struct row *row, const struct posting *posting, size_t width)
{
    struct currency currency = session_currency();
    struct phrase words = posting_words(posting);
    struct movement movement = {
        .at = posting->at,
        .account = &posting->other,
        .name = posting->name,
        .change = posting->amount,
        .status = phrase_posting(posting),
        .status_style = posting->is_unsigned ? STYLE_BAD : STYLE_PLAIN,
        .memo = words.text,
    };
    add_movement(row, &movement, width);
    if (width >= BALANCED_FROM_WIDTH)
        row_right(row, STYLE_QUIET, "%s", phrase_money(posting->balance, &currency).text);
}

void ledger_row_of_arrival(struct row *row, const struct posting *posting, bool is_stray,
                           size_t width)
{
    struct phrase words = posting_words(posting);
    struct movement movement = {
        .at = posting->at,
        .account = &posting->other,
        .name = posting->name,
        .change = posting->amount,
        .status = is_stray                    ? _("Unmatched")
                  : *posting->sale.text       ? _("Sale")
                  : posting->amount.minor < 0 ? _("Refund")
                                              : phrase_posting(posting),
        .status_style = is_stray ? STYLE_WARNING : STYLE_PLAIN,
        .memo = words.text,
    };
    add_movement(row, &movement, width);
}

enum style style_of_status(enum payment_status status)
{
    if (payment_status_is_open(status))
        return STYLE_WARNING;
    return status == PAYMENT_PAID ? STYLE_GOOD : STYLE_BAD;
}

static struct phrase receiver_name(const struct payment *payment)
{
    struct account account = account_of_key(&payment->note.receiver);
    return person_name(session_wallet(), &payment->note.to_circle.id, &account);
}

struct phrase ledger_receiver(const struct payment *payment)
{
    struct account account = account_of_key(&payment->note.receiver);
    return phrase_party(&account, receiver_name(payment).text);
}

void ledger_row_of_payment(struct row *row, const struct payment *payment, size_t width)
{
    struct account account = account_of_key(&payment->note.receiver);
    struct phrase name = receiver_name(payment);
    struct movement movement = {
        .at = payment->stored_at,
        .account = &account,
        .name = name.text,
        .change = amount_negated(payment->note.amount),
        .status = phrase_status(payment->status),
        .status_style = style_of_status(payment->status),
        .memo = payment->memo,
    };
    add_movement(row, &movement, width);
}
