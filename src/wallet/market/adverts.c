#include "wallet/market/adverts.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"
#include "core/ledger/quote.h"
#include "wallet/market/census.h"

/* A listing that may be news, and all that can be worked out of it on any thread. */
struct advert_arrival {
    const struct event *event;
    const struct digest *circle;
    bool holds;
    bool is_want;
    int64_t published_at;
    int64_t expires;
    char *folded;
};

static void judge_arrival(void *context, size_t index)
{
    struct advert_arrival *arrival = &((struct advert_arrival *)context)[index];
    struct listing listing;
    arrival->holds = listing_from_event(&listing, arrival->event) &&
                     digest_equal(&listing.circle, arrival->circle) &&
                     event_is_authentic(arrival->event);
    if (!arrival->holds)
        return;
    AUTO_FREE char *words = xasprintf("%s %s %s %s", listing.title, listing.text, listing.place,
                                      listing_categories(&listing).text);
    arrival->folded = text_folded(words);
    arrival->is_want = listing.is_want;
    arrival->published_at = listing.published_at;
    arrival->expires = listing.is_sold ? 0 : listing.expires;
}

/* In SQL: whether a row gives way to the version ?3 of the time ?4. */
#define IS_OLDER "(created_at < ?4 OR (created_at = ?4 AND version > ?3))"

static void store_arrival(struct db *db, const struct advert_arrival *arrival)
{
    const struct event *event = arrival->event;
    SCOPED(buf) json = {0};
    if (arrival->expires > 0)
        json_put_event(&json, NULL, event);
    /* A date in the future must not keep a listing on top. */
    db_run(db,
           "INSERT INTO listings VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
           " ON CONFLICT DO UPDATE SET version = ?3, created_at = ?4, expires = ?5, circle = ?6,"
           " is_want = ?7, published_at = ?8, folded = ?9, event = ?10 WHERE " IS_OLDER,
           db_text(key_hex(&event->author).text), db_text(tags_text(event_tags(event), "d")),
           db_digest(&event->id), db_int(event->created_at), db_int(arrival->expires),
           db_digest(arrival->circle), db_int(arrival->is_want),
           db_int(min_int64(arrival->published_at, clock_now())), db_text(arrival->folded),
           db_text(json.data));
    census_enter(db, arrival->circle, &event->author);
}

void adverts_store(struct db *db, const struct digest *circle, const struct event_list *events)
{
    AUTO_FREE struct advert_arrival *arrivals = NULL;
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = events->items[i];
        if (event->kind == KIND_LISTING &&
            !db_number(db, "SELECT 1 FROM listings WHERE author = ?1 AND id = ?2 AND NOT " IS_OLDER,
                       db_text(key_hex(&event->author).text),
                       db_text(tags_text(event_tags(event), "d")), db_digest(&event->id),
                       db_int(event->created_at)))
            ARRAY_PUSH(arrivals, count, ((struct advert_arrival){event, .circle = circle}));
    }
    thread_spread(count, judge_arrival, arrivals);
    for (size_t i = 0; i < count; i++) {
        if (arrivals[i].holds)
            store_arrival(db, &arrivals[i]);
        free(arrivals[i].folded);
    }
}

/* What is deleted by its address stays as a marker, since a relay may bring the listing later. */
void adverts_delete(struct db *db, const struct event *deletion)
{
    struct hex_text author = key_hex(&deletion->author);
    if (!db_number(db, "SELECT 1 FROM roll WHERE account = ?1", db_text(author.text)) ||
        !event_is_authentic(deletion))
        return;
    for (size_t i = 0; i < deletion->tag_count; i++) {
        const struct tag *tag = &deletion->tags[i];
        const char *id = listing_named_by(tag, &deletion->author);
        struct digest version;
        if (id && strlen(id) < LISTING_ID_SIZE)
            db_run(db,
                   "INSERT INTO listings (author, id, version, created_at, expires)"
                   " VALUES (?1, ?2, x'', ?3, 0) ON CONFLICT DO UPDATE SET version = x'',"
                   " created_at = ?3, expires = 0, folded = NULL, event = NULL"
                   " WHERE created_at <= ?3",
                   db_text(author.text), db_text(id), db_int(deletion->created_at));
        else if (tag_is(tag, "e") && digest_from_hex(&version, tag_value(tag, 1)))
            db_run(db,
                   "UPDATE listings SET expires = 0, folded = NULL, event = NULL"
                   " WHERE author = ?1 AND version = ?2",
                   db_text(author.text), db_digest(&version));
    }
}

bool advert_load(struct wallet *wallet, int64_t number, struct advert *advert)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT event, from_ppm, to_ppm FROM listings"
                                 " LEFT JOIN exchanges USING (circle) WHERE listing = ?1",
                                 db_int(number));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    struct listing *listing = &advert->listing;
    if (!event || !listing_from_event(listing, event))
        return false;
    const struct office *office = circle_known_office(wallet, &listing->circle);
    listing->has_price &= office && currency_equal(&office->currency, &listing->currency);
    if (office)
        listing->currency = office->currency;
    struct account author = account_of_key(&listing->author);
    advert->number = number;
    advert->name = person_name(wallet, &listing->circle, &author);
    advert->is_abroad = !digest_equal(&listing->circle, &wallet->link.pin.id);
    advert->is_mine = !advert->is_abroad && key_equal(&listing->author, &wallet->key);
    advert->own_currency = wallet_currency(wallet);
    struct exchange exchange = {rows_int(&rows, 1), rows_int(&rows, 2)};
    advert->has_cost = listing->has_price && !rows_is_null(&rows, 1) &&
                       exchange_cost(&advert->cost, exchange, listing->price);
    return true;
}

int64_t advert_find_own(struct wallet *wallet, const char *id)
{
    return db_number(wallet->db,
                     "SELECT listing FROM listings WHERE author = ?1 AND id = ?2 AND circle = ?3"
                     " AND expires > 0",
                     db_text(key_hex(&wallet->key).text), db_text(id),
                     db_digest(&wallet->link.pin.id));
}

struct phrase advert_price(const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    if (!listing->has_price)
        return phrase_of("");
    if (listing->price.minor == 0)
        return phrase_of(_("free"));
    struct phrase money = phrase_money(listing->price, &listing->currency);
    if (advert->has_cost)
        money = phrase_format(_("%s (about %s)"), money.text,
                              phrase_money(advert->cost, &advert->own_currency).text);
    switch (listing->per) {
    case PER_HOUR:
        return phrase_format(_("%s an hour"), money.text);
    case PER_DAY:
        return phrase_format(_("%s a day"), money.text);
    case PER_WEEK:
        return phrase_format(_("%s a week"), money.text);
    case PER_MONTH:
        return phrase_format(_("%s a month"), money.text);
    default:
        return money;
    }
}

const char *advert_type(const struct advert *advert)
{
    return advert->listing.is_want ? _("Want") : _("Offer");
}

struct phrase advert_owner(const struct advert *advert)
{
    struct account author = account_of_key(&advert->listing.author);
    return phrase_party(&author, advert->name.text);
}

struct phrase listing_categories(const struct listing *listing)
{
    SCOPED(buf) joined = {0};
    for (size_t i = 0; i < listing->category_count; i++)
        buf_addf(&joined, "%s%s", i > 0 ? ", " : "", listing->categories[i]);
    return phrase_of(buf_text(&joined));
}

bool advert_is_expiring(const struct advert *advert, int64_t now)
{
    const struct listing *listing = &advert->listing;
    return advert->is_mine &&
           listing->expires - now <
               min_int64(REMINDED_S, (listing->expires - listing->created_at) / 2);
}

void summary_of_advert(struct summary *summary, struct wallet *wallet, const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    summary->title = xasprintf("%s: %s", advert_type(advert), listing->title);
    if (listing->has_price)
        summary_add(summary, TONE_FIGURE, _("Price"), "%s", advert_price(advert).text);
    if (*listing->place)
        summary_add(summary, TONE_FACT, _("Place"), "%s", listing->place);
    if (listing->category_count > 0)
        summary_add(summary, TONE_FACT, _("Categories"), "%s", listing_categories(listing).text);
    summary_add(summary, advert_is_expiring(advert, clock_now()) ? TONE_WARNING : TONE_FACT,
                _("Until"), "%s", phrase_date(listing->expires).text);
    summary_add(summary, TONE_FACT, _("By"), "%s", advert_owner(advert).text);
    if (advert->is_abroad)
        summary_add(summary, TONE_FACT, _("Circle"), "%s",
                    circle_label(wallet, &listing->circle).text);
}
