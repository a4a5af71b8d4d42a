#include "wallet/market/offering.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "keys/signer.h"
#include "reader/prove/relays.h"
#include "wallet/market/adverts.h"
#include "wallet/market/browse.h"
#include "wallet/market/census.h"
#include "wallet/people/name_forms.h"
#include "wallet/shop/requests.h"

#include <sodium.h>

enum {
    ID_BYTES = 4
};

static bool prove_member(struct wallet *wallet, struct patience patience, struct error *error)
{
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    struct balance balance = wallet_balance(wallet, patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    census_enter(wallet->db, &wallet->link.pin.id, &wallet->key);
    census_mark(wallet->db, &wallet->link.pin.id, &wallet->key, &balance);
    return balance_is_members(&balance) ||
           failf(error, ERROR_NOT_MEMBER, _("Only members' listings are shown. Join first."));
}

bool offering_begin(struct listing *listing, struct wallet *wallet, bool is_want,
                    struct patience patience, struct error *error)
{
    if (!prove_member(wallet, patience, error))
        return false;
    int64_t now = clock_now();
    *listing = (struct listing){
        .author = wallet->key,
        .circle = wallet->link.pin.id,
        .is_want = is_want,
        .currency = wallet_currency(wallet),
        .published_at = now,
        .created_at = now,
        .expires = now + LISTING_LIFE_S,
    };
    uint8_t id[ID_BYTES];
    randombytes_buf(id, sizeof id);
    hex_encode(listing->id, id, sizeof id);
    return true;
}

bool offering_recall(struct listing *listing, struct wallet *wallet, const char *id,
                     struct patience patience, struct error *error)
{
    struct advert advert;
    if (!market_read(wallet, false, patience, NULL, error))
        return false;
    if (!advert_load(wallet, advert_find_own(wallet, id), &advert))
        return failf(error, ERROR_NOT_FOUND,
                     _("You have no listing with that id. \"krog market --mine\" lists yours."));
    *listing = advert.listing;
    listing->created_at = max_int64(clock_now(), listing->created_at + 1);
    return true;
}

static bool set_text(char *out, size_t size, const char *typed, char *(*tidy)(const char *),
                     const char *what, struct error *error)
{
    if (!typed)
        return true;
    AUTO_FREE char *text = tidy(typed);
    if (strlen(text) >= size)
        return failf(error, ERROR_TOO_LARGE, _("%s: at most %zu bytes fit. Shorten it."), what,
                     size - 1);
    text_copy(out, size, text);
    return true;
}

static bool set_categories(struct listing *listing, const char *typed, struct error *error)
{
    if (!typed)
        return true;
    AUTO_FREE char *copy = xstrdup(typed);
    listing->category_count = 0;
    for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
        char category[CATEGORY_SIZE];
        if (!set_text(category, sizeof category, word, name_tidied, _("Category"), error))
            return false;
        if (!*category || text_equal(category, "offer") || text_equal(category, "want"))
            continue;
        if (listing->category_count == CATEGORIES_MAX)
            return failf(error, ERROR_TOO_LARGE,
                         _("A listing has at most %d categories. Leave some out."), CATEGORIES_MAX);
        text_copy(listing->categories[listing->category_count++], CATEGORY_SIZE, category);
    }
    return true;
}

static bool set_price(struct listing *listing, const struct offering_terms *terms,
                      struct error *error)
{
    if (terms->price) {
        listing->has_price = *terms->price;
        if (*terms->price && !amount_from_typed(&listing->price, terms->price, &listing->currency,
                                                AMOUNT_OR_ZERO, error))
            return false;
    }
    if (terms->per)
        listing->per = price_unit_from_name(terms->per);
    if (terms->per && *terms->per && (listing->per == PER_ITEM || !listing->has_price))
        return failf(error, ERROR_USAGE,
                     _("Give a price, and what it is per: hour, day, week or month."));
    return true;
}

static bool set_life(struct listing *listing, const char *typed, struct error *error)
{
    int64_t now = listing->created_at;
    struct request_terms terms = {0};
    if (!request_set_expiry(&terms, typed, now, NULL))
        return failf(error, ERROR_BAD_TIME,
                     _("Say how long the listing lasts, like 12h or 90d, up to ten years."));
    if (typed || listing->expires <= now)
        listing->expires = terms.expires ? terms.expires : now + LISTING_LIFE_S;
    return true;
}

struct event *offering_draft(struct listing *listing, struct wallet *wallet,
                             const struct offering_terms *terms, struct error *error)
{
    if (!set_text(listing->title, sizeof listing->title, terms->title, name_tidied, _("Title"),
                  error) ||
        !set_text(listing->text, sizeof listing->text, terms->text, prose_safe, _("Description"),
                  error) ||
        !set_text(listing->place, sizeof listing->place, terms->place, name_tidied, _("Place"),
                  error) ||
        !set_categories(listing, terms->categories, error) || !set_price(listing, terms, error) ||
        !set_life(listing, terms->life, error))
        return NULL;
    if (!*listing->title) {
        error_setf(error, ERROR_USAGE, _("A listing needs a title, such as \"Bike repair\"."));
        return NULL;
    }
    AUTO_FREE char *all = xasprintf("%s %s %s %s", listing->title, listing->text, listing->place,
                                    listing_categories(listing).text);
    SCOPED(rows) rows = db_query(wallet->db, "SELECT event FROM listings WHERE listing = ?1",
                                 db_int(advert_find_own(wallet, listing->id)));
    OWNED(event) *old = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    return text_keeps_secrets(all, &listing->author, error) ? listing_replacing(listing, old)
                                                            : NULL;
}

bool offering_publish(struct wallet *wallet, const struct event *event, struct patience patience,
                      struct error *error)
{
    if (clock_now() - event->created_at > LISTING_LATE_S)
        return failf(error, ERROR_TOO_OLD,
                     _("It was prepared more than a day ago, and some wallets would miss it. "
                       "Prepare it again."));
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !circle_office(reader, patience, error))
        return false;
    if (!relays_publish(reader, event, patience, NULL, error))
        return false;
    SCOPED(event_list) events = {0};
    event_list_add(&events, event_copy(event));
    db_begin(wallet->db, DB_REPEATABLE);
    if (event->kind == KIND_DELETION)
        adverts_delete(wallet->db, event);
    else
        adverts_store(wallet->db, &wallet->link.pin.id, &events);
    return db_commit(wallet->db, error);
}
