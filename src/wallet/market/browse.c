#include "wallet/market/browse.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/prove/blocks.h"
#include "wallet/market/adverts.h"
#include "wallet/market/census.h"
#include "wallet/market/partners.h"
#include "wallet/pay/plan.h"
#include "wallet/people/members.h"

enum {
    DELETERS_MAX = 2 * (FILTER_VALUES_MAX - 1),
    STRANGERS_LISTINGS_MAX = 1000,
    EXPIRED_KEPT_S = 365 * SECONDS_PER_DAY /* by their owner, who may yet renew them */
};

/* One circle's listings on their way into the home. */
struct browse_reading {
    struct wallet *wallet;
    const struct digest *circle;
    struct harvest harvest;
    struct event_list deletions; /* wait for the listings that they may name */
    struct error trouble;
};

static void browse_reading_clear(struct browse_reading *reading)
{
    harvest_clear(&reading->harvest);
    event_list_clear(&reading->deletions);
}

static void take_events(void *context, struct event_list *events)
{
    struct browse_reading *reading = context;
    struct error why;
    db_begin(reading->wallet->db, DB_REPEATABLE);
    adverts_store(reading->wallet->db, reading->circle, events);
    if (!db_commit(reading->wallet->db, &why))
        reading->trouble = why;
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i]->kind == KIND_DELETION)
            event_list_add(&reading->deletions, event_copy(events->items[i]));
}

/* A deletion should name the kind. For clients that don't, the latest listers are asked by name. */
static bool start(struct browse_reading *reading, struct reader *reader, struct error *error)
{
    struct filter filters[TRAWL_FILTERS_MAX] = {0};
    filter_add_kind(&filters[0], KIND_LISTING);
    filter_add_tag(&filters[0], 'c', digest_hex(reading->circle).text);
    filter_add_kind(&filters[1], KIND_DELETION);
    filter_add_tag(&filters[1], 'k', tag_number(KIND_LISTING).text);
    filter_add_kind(&filters[2], KIND_DELETION);
    SCOPED(rows) rows =
        db_query(reading->wallet->db,
                 "SELECT DISTINCT author FROM listings WHERE circle = ?1"
                 " AND expires > ?2 ORDER BY published_at DESC LIMIT ?3",
                 db_digest(reading->circle), db_int(clock_now()), db_int(DELETERS_MAX));
    for (struct key key; rows_next(&rows);)
        if (key_from_hex(&key, rows_text(&rows, 0)))
            filter_add_author(&filters[2], &key);
    struct trawl_terms terms = {filters, ARRAY_LEN(filters) - (filters[2].author_count == 0),
                                .context = reading, .take = take_events};
    bool has_started = harvest_start(&reading->harvest, reading->wallet, reader, "listings",
                                     LISTING_LATE_S, terms, error);
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
    return has_started;
}

static bool finish(const struct browse_reading *reading, struct haul haul, struct error *error)
{
    struct db *db = reading->wallet->db;
    if (reading->trouble.code)
        return fail_as(error, &reading->trouble);
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < reading->deletions.count; i++)
        adverts_delete(db, reading->deletions.items[i]);
    harvest_note(&reading->harvest, haul);
    return db_commit(db, error);
}

/* Anyone can fill a public relay, so few listings are kept of those who may yet join. */
static void sweep(struct db *db, const struct digest *circle)
{
    db_run(db,
           "DELETE FROM listings WHERE expires BETWEEN 1 AND ?2 OR listing IN (SELECT listing"
           " FROM roll r CROSS JOIN listings l ON author = account AND l.circle = r.circle"
           " WHERE r.circle = ?1 AND height > 0 AND NOT is_member"
           " ORDER BY listing DESC LIMIT -1 OFFSET ?3)",
           db_digest(circle), db_int(clock_now() - EXPIRED_KEPT_S), db_int(STRANGERS_LISTINGS_MAX));
}

/* The tip is sought while the relays send the listings, so both take one round trip. */
static bool read_circle(struct wallet *wallet, struct reader *reader, struct patience patience,
                        struct haul *haul, struct error *error)
{
    const struct office *office = circle_office(reader, patience, error);
    if (!office)
        return false;
    SCOPED(browse_reading) reading = {wallet, .circle = &office->pin.id};
    int64_t tip;
    if (!start(&reading, reader, error) || !blocks_find_tip(reader, patience, &tip, error))
        return false;
    if (reader_office(reader) != office) {
        harvest_clear(&reading.harvest);
        if (!start(&reading, reader, error))
            return false;
    }
    *haul = trawl_haul(reading.harvest.trawl, patience_share(patience, NEVER));
    if (!finish(&reading, *haul, error) || !census_prove(wallet, reader, tip, patience, error))
        return false;
    sweep(wallet->db, reading.circle);
    return db_check(wallet->db, error) && haul_check(*haul, patience, error);
}

/* A rate that can't be had now isn't shown at all. */
static void fetch_rate(struct wallet *wallet, struct reader *reader, struct patience patience)
{
    SCOPED(plan) plan = {.from = office_share(wallet_office(wallet)),
                         .to = office_share(reader_office(reader))};
    if (!currency_equal(&plan.from->currency, &plan.to->currency) &&
        plan_fetch_quote(&plan, reader, patience_share(patience, STEP_MS), NULL))
        db_run(wallet->db, "INSERT OR REPLACE INTO exchanges VALUES (?1, ?2, ?3)",
               db_digest(&plan.to->pin.id), db_int(plan.rate.exchange.from_ppm),
               db_int(plan.rate.exchange.to_ppm));
    else
        db_run(wallet->db, "DELETE FROM exchanges WHERE circle = ?1", db_digest(&plan.to->pin.id));
}

bool market_read_partners(struct wallet *wallet, struct patience patience, struct error *error)
{
    struct reader *own = wallet_reader(wallet, error);
    if (!own || !circle_office(own, patience, error))
        return false;
    bool is_whole = partners_learn(wallet, patience, error);
    SCOPED(link_list) partners = {0};
    partners_list(wallet, &partners);
    for (size_t i = 0; i < partners.count; i++) {
        struct patience share = i + 1 < partners.count ? patience_share(patience, NEVER) : patience;
        struct error why;
        struct haul haul;
        struct reader *reader = wallet_reader_for(wallet, &partners.items[i], &why);
        if (reader && read_circle(wallet, reader, share, &haul, &why))
            fetch_rate(wallet, reader, share);
        else
            is_whole = failf(error, ERROR_INCOMPLETE, _("%s couldn't be read: %s"),
                             circle_label(wallet, &partners.items[i].pin.id).text, why.message);
    }
    return is_whole;
}

bool market_read(struct wallet *wallet, bool with_partners, struct patience patience,
                 struct haul *haul, struct error *error)
{
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    struct haul unwanted;
    struct reader *reader = wallet_reader(wallet, error);
    return reader && read_circle(wallet, reader, patience, haul ? haul : &unwanted, error) &&
           (!with_partners || market_read_partners(wallet, patience, error));
}
