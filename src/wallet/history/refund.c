#include "wallet/history/refund.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "wallet/history/history.h"
#include "wallet/history/lookup.h"
#include "wallet/home/circle.h"
#include "wallet/pay/follow.h"
#include "wallet/pay/plan.h"
#include "wallet/people/people.h"

static struct phrase token_of(const struct digest *note, size_t turn)
{
    return phrase_format("refund/%s/%zu", digest_hex(note).text, turn);
}

/* One that came back from another circle has used its turn, but refunded nothing. */
static void count_booked(struct refunds *refunds, struct wallet *wallet, int64_t height,
                         const struct digest *id)
{
    struct reader *reader = wallet->own_reader;
    int64_t returned = evidence_bookings(reader_evidence(reader), id).xundo;
    if (returned > 0 && returned <= history_final_height(wallet))
        return;
    struct note note;
    if (!booked_note(reader, height, id, &note))
        note = (struct note){.amount = {AMOUNT_MAX}}; /* a damaged store must not allow more */
    refunds->paid.minor = min_int64(refunds->paid.minor + note.amount.minor, AMOUNT_MAX);
    refunds->delivered.minor =
        min_int64(refunds->delivered.minor + note.to_amount.minor, AMOUNT_MAX);
}

static struct salt salt_of(const struct wallet *wallet, const struct digest *note, size_t turn)
{
    return salt_from_token(&wallet->link.pin.id, &wallet->key, token_of(note, turn).text);
}

int64_t refund_booking(struct wallet *wallet, const struct digest *note, size_t turn,
                       struct digest *id)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    struct salt salt = salt_of(wallet, note, turn);
    return reader ? evidence_salt_booking(reader_evidence(reader), &wallet->key, &salt, id) : 0;
}

struct refunds refunds_recall(struct wallet *wallet, const struct digest *note)
{
    struct refunds refunds = {.next = 1};
    struct digest id;
    for (int64_t height; (height = refund_booking(wallet, note, refunds.next, &id));) {
        count_booked(&refunds, wallet, height, &id);
        refunds.height = height;
        refunds.next++;
    }
    struct salt salt = salt_of(wallet, note, refunds.next);
    refunds.is_pending =
        db_number(wallet->db, "SELECT 1 FROM payments WHERE salt = ?1 AND status = 0",
                  db_blob(salt.bytes, SALT_SIZE));
    return refunds;
}

bool refund_is_possible(const struct posting *posting)
{
    return posting->amount.minor > 0 &&
           (text_equal(posting->type, "pay") || text_equal(posting->type, "xin"));
}

/* Refunds that stay unseen here are harmless: their turns are taken on the ledger. */
static bool read_ledger(struct wallet *wallet, const struct refund_wish *wish,
                        struct patience patience, struct posting *posting, struct error *error)
{
    struct balance balance = wallet_balance(wallet, patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    if (!lookup_posting(wallet, &wish->note, posting) || !refund_is_possible(posting))
        return failf(error, ERROR_USAGE,
                     _("Only a payment that you received can be refunded, and this is none."));
    struct reader *reader = wallet->own_reader;
    if (!lines_fetch(reader, balance.line.height, posting->at, NULL, patience, error))
        return false;
    if (!blocks_await_final(reader, posting->height, patience_within(patience, STEP_MS), error))
        return false;
    return !refunds_recall(wallet, &wish->note).is_pending ||
           payments_move_on(wallet, patience_share(patience, STEP_MS), NULL, error);
}

/*
 * The entry pins the payer's circle, but names none of its relays. Our node knows those of
 * its partners, and needn't be trusted; else the circle is sought on ours, and in the directory.
 */
static bool seek_payers_circle(struct order *order, struct wallet *wallet, int64_t height,
                               const struct note *original, struct patience patience,
                               struct error *error)
{
    OWNED(block) *block = reader_block(wallet->own_reader, height);
    const struct entry *entry = block ? block_entry(block, ENTRY_XIN, &original->id) : NULL;
    if (!entry)
        return fail(error, ERROR_STORAGE);
    struct api_request request = {.call = API_PARTNER, .circle = original->from_circle};
    SCOPED(api_answer) answer = {0};
    struct link link;
    if (!call_node(wallet->own_reader, &request, patience_share(patience, STEP_MS), &answer,
                   NULL) ||
        answer.type != ANSWER_PARTNER || !link_parse(&link, answer.link, wallet->allow_local, NULL))
        link = circle_link(wallet);
    link.pin = entry->leg.circle;
    order->to = link_to_member(&link, &original->payer);
    return order_office(order, wallet, patience_share(patience, STEP_MS), NULL) ||
           failf(error, ERROR_BAD_LINK,
                 _("The relays of the payer's circle (%s) weren't found. Ask them for their link, "
                   "and give it with --link."),
                 scope_hex(&original->from_circle).text);
}

static bool address_by_link(struct order *order, struct wallet *wallet, const struct note *original,
                            const char *typed_link, struct error *error)
{
    struct link link;
    if (!link_parse(&link, typed_link, wallet->allow_local, error))
        return false;
    if (!digest_equal(&link.pin.id, &original->from_circle))
        return failf(error, ERROR_BAD_LINK,
                     _("That link isn't of the payer's circle (%s). Ask them for theirs."),
                     scope_hex(&original->from_circle).text);
    order->to = link_to_member(&link, &original->payer);
    return true;
}

/* Lowers `most` to what the order's `max` buys at today's rate. */
static bool limit_by_rate(struct amount *most, const struct order *order, struct wallet *wallet,
                          const struct office *theirs, struct patience patience,
                          struct error *error)
{
    SCOPED(plan) plan = {.from = office_share(wallet_office(wallet)), .to = office_share(theirs)};
    struct reader *reader = wallet_reader_for(wallet, &order->to, error);
    if (!reader || !reader_discover(reader, patience, error) ||
        !plan_fetch_quote(&plan, reader, patience, error))
        return false;
    struct amount bought = {0};
    most->minor = exchange_convert(&bought, plan.rate.exchange, order->max)
                      ? min_int64(most->minor, bought.minor)
                      : 0;
    return true;
}

static bool set_price(struct order *order, const char *typed, struct amount most,
                      const struct currency *currency, struct error *error)
{
    order->price = most;
    if (typed && !order_set_price(order, typed, currency, error))
        return false;
    if (most.minor <= 0)
        return failf(error, ERROR_OVER_REFUND,
                     _("That payment has been refunded in full, so nothing more was paid."));
    if (order->price.minor > most.minor)
        return failf(error, ERROR_OVER_REFUND,
                     _("At most %s of that payment is left to refund, so nothing was paid."),
                     phrase_money(most, currency).text);
    return true;
}

/* A token switches the usual check for repeats off, so that is made before the order gets one. */
static bool take_turn(struct order *order, struct wallet *wallet, const struct refund_wish *wish,
                      const struct refunds *refunds, struct error *error)
{
    bool found;
    struct payment earlier;
    order->again = wish->again || refunds->is_pending;
    if (!order_recall_stored(order, wallet, &found, &earlier, error) ||
        !order_set_token(order, token_of(&wish->note, refunds->next).text, error))
        return false;
    struct error why = {0};
    if (order_recall_stored(order, wallet, &found, &earlier, &why))
        return true;
    if (why.code != ERROR_TOKEN_REUSED)
        return fail_as(error, &why);
    return failf(error, ERROR_REPEAT,
                 _("Another refund of that payment is still open. See \"krog payments\", and try "
                   "again when it has ended."));
}

bool refund_order(struct order *order, struct wallet *wallet, const struct refund_wish *wish,
                  struct patience patience, struct error *error)
{
    struct posting posting;
    if (!read_ledger(wallet, wish, patience, &posting, error))
        return false;
    struct note original;
    if (!booked_note(wallet->own_reader, posting.height, &wish->note, &original))
        return fail(error, ERROR_STORAGE);
    bool is_addressed =
        wish->link
            ? address_by_link(order, wallet, &original, wish->link, error)
            : person_address(wallet, &original.from_circle, &original.payer, &order->to, NULL) ||
                  seek_payers_circle(order, wallet, posting.height, &original, patience, error);
    if (!is_addressed)
        return false;
    const struct office *theirs = order_office(order, wallet, patience, error);
    if (!theirs)
        return false;

    struct refunds refunds = refunds_recall(wallet, &wish->note);
    order->max.minor = original.to_amount.minor - refunds.paid.minor;
    struct amount most = {order->max.minor > 0 ? original.amount.minor - refunds.delivered.minor
                                               : 0};
    if (most.minor > 0 && original.has_quote &&
        !limit_by_rate(&most, order, wallet, theirs, patience, error))
        return false;
    text_copy(order->memo, sizeof order->memo,
              phrase_format(_("Refund of #%lld"), (long long)posting.seq).text);
    text_copy(order->message, sizeof order->message,
              phrase_format(_("Refund of your payment of %s"), phrase_date(posting.at).text).text);
    return db_check(wallet->db, error) &&
           set_price(order, wish->amount, most, &theirs->currency, error) &&
           take_turn(order, wallet, wish, &refunds, error);
}
