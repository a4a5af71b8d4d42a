#include "wallet/pay/order.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "core/ledger/quote.h"
#include "core/nostr/key_text.h"
#include "formats/amount_typed.h"
#include "keys/signer.h"
#include "wallet/pay/order_code.h"
#include "wallet/pay/post.h"
#include "wallet/people/contacts.h"

static bool address_key(struct link *to, struct wallet *wallet, const char *text,
                        struct error *error)
{
    *to = link_to_circle(&wallet->link);
    to->has_receiver = true;
    return key_from_typed(&to->receiver, text, error);
}

static bool address_link(struct link *to, struct wallet *wallet, const char *text,
                         struct error *error)
{
    if (!link_parse(to, text, wallet->allow_local, error))
        return false;
    if (!to->has_receiver)
        return failf(error, ERROR_BAD_LINK,
                     _("That is a circle's link, and names nobody to pay. Ask the receiver for "
                       "their own, which starts with lb:pay."));
    return true;
}

static bool address(struct link *to, struct wallet *wallet, const char *text, struct error *error)
{
    if (short_link_is_meant(text))
        return short_link_address(wallet, text, to, error);
    if (link_is_meant(text))
        return address_link(to, wallet, text, error);
    if (key_is_meant(text))
        return address_key(to, wallet, text, error);
    return contacts_address(wallet, text, to, error);
}

bool order_address(struct order *order, struct wallet *wallet, const char *text,
                   struct error *error)
{
    struct link *to = &order->to;
    if (!wallet_is_ready(wallet, error) || !address(to, wallet, text, error) ||
        !text_keeps_secrets(key_hex(&to->receiver).text, &wallet->key, error))
        return false;
    if (!order_crosses(order, wallet)) {
        if (!pin_equal(&to->pin, &wallet->link.pin))
            return fail(error, ERROR_WRONG_GENESIS);
        if (key_equal(&to->receiver, &wallet->key))
            return failf(error, ERROR_USAGE, _("That is your own key. Choose someone else."));
    }
    order->price = to->amount;
    text_copy(order->memo, sizeof order->memo, to->memo);
    return true;
}

bool order_crosses(const struct order *order, const struct wallet *wallet)
{
    return !digest_equal(&order->to.pin.id, &wallet->link.pin.id);
}

const struct office *order_office(const struct order *order, struct wallet *wallet,
                                  struct patience patience, struct error *error)
{
    struct reader *reader = order_crosses(order, wallet)
                                ? wallet_reader_for(wallet, &order->to, error)
                                : wallet_reader(wallet, error);
    return reader ? circle_office(reader, patience, error) : NULL;
}

bool order_set_max(struct order *order, struct wallet *wallet, const char *typed,
                   struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    const struct office *office = reader ? circle_office(reader, patience, error) : NULL;
    return office &&
           amount_from_typed(&order->max, typed, &office->currency, AMOUNT_POSITIVE, error);
}

bool order_set_price(struct order *order, const char *typed, const struct currency *currency,
                     struct error *error)
{
    if (typed)
        return amount_from_typed(&order->price, typed, currency, AMOUNT_POSITIVE, error);
    order->price = order->to.amount;
    if (order->price.minor == 0)
        return failf(error, ERROR_USAGE, _("How much? Give an amount in %s, like 12.50."),
                     currency->code);
    return true;
}

bool order_set_token(struct order *order, const char *token, struct error *error)
{
    size_t length = strlen(token);
    if (length == 0 || length >= sizeof order->token || !text_is_utf8(token, length))
        return failf(error, ERROR_USAGE,
                     _("A token is UTF-8 text of 1 to %d bytes, such as rent-2026-12."),
                     TOKEN_SIZE - 1);
    text_copy(order->token, sizeof order->token, token);
    return true;
}

bool order_set_memo(struct order *order, const char *memo, struct error *error)
{
    return memo_from_typed(order->memo, memo, error);
}

bool order_set_message(struct order *order, const char *message, const struct key *own,
                       struct error *error)
{
    AUTO_FREE char *line = text_safe(message);
    AUTO_FREE char *text = *line ? post_text_from_typed(line, MEMO_SIZE - 1, own, error) : NULL;
    text_copy(order->message, sizeof order->message, text ? text : "");
    return text || !*line;
}

/* Whether, at the note's own rate, it delivers the price and one minor unit less wouldn't. */
static bool was_written_for(const struct note *note, struct amount price)
{
    struct exchange own = {.from_ppm = note->amount.minor, .to_ppm = note->to_amount.minor};
    struct amount cost;
    return exchange_cost(&cost, own, price) && cost.minor == note->amount.minor;
}

bool order_matches(const struct order *order, const struct note *note, struct amount price)
{
    if (!key_equal(&order->to.receiver, &note->receiver) ||
        !digest_equal(&order->to.pin.id, &note->to_circle.id) ||
        !text_equal(order->to.ref.text, note->ref.text))
        return false;
    if (order->price.minor == note->to_amount.minor)
        return true;
    return price.minor > 0 ? order->price.minor == price.minor
                           : was_written_for(note, order->price);
}

struct order order_of_note(const struct note *note, const struct wallet *wallet)
{
    struct order order = {.to = link_of_note(note), .price = note->to_amount};
    if (!note->crosses)
        order.to.pin = wallet->link.pin;
    return order;
}
