#include "wallet/market/harvest.h"

#include "base/i18n.h"

enum {
    CLOCKS_APART_S = SECONDS_PER_HOUR,
    PAGES_MAX = 200
};

void harvest_clear(struct harvest *harvest)
{
    trawl_release(&harvest->trawl);
    office_release(&harvest->office);
    *harvest = (struct harvest){0};
}

bool harvest_start(struct harvest *harvest, struct wallet *wallet, struct reader *reader,
                   const char *topic, int64_t look_back_s, struct trawl_terms terms,
                   struct error *error)
{
    struct office *office = office_share(reader_office(reader));
    *harvest = (struct harvest){wallet, office, topic, .started_at = clock_now()};
    for (size_t i = 0; i < office->relay_count; i++) {
        /* A read in the future was dated by a clock that has since been set. */
        int64_t read_at = db_number(wallet->db,
                                    "SELECT read_at FROM harvests WHERE circle = ?1 AND topic = ?2"
                                    " AND relay = ?3 AND read_at <= ?4",
                                    db_digest(&office->pin.id), db_text(topic),
                                    db_text(office->relays[i].url.text), db_int(clock_now()));
        terms.since[i] = max_int64(0, read_at - look_back_s - CLOCKS_APART_S);
    }
    terms.pages_max = PAGES_MAX;
    harvest->trawl = trawl_new(reader, &terms, error);
    return harvest->trawl != NULL;
}

void harvest_note(const struct harvest *harvest, struct haul haul)
{
    const struct office *office = harvest->office;
    for (size_t i = 0; i < office->relay_count; i++)
        if ((haul.answered & ~haul.guarded) >> i & 1)
            db_run(harvest->wallet->db, "INSERT OR REPLACE INTO harvests VALUES (?1, ?2, ?3, ?4)",
                   db_digest(&office->pin.id), db_text(harvest->topic),
                   db_text(office->relays[i].url.text), db_int(harvest->started_at));
}

bool haul_check(struct haul haul, struct patience patience, struct error *error)
{
    if (haul.is_enough)
        return true;
    if (cancel_is_raised(patience.cancel))
        return fail(error, ERROR_CANCELLED);
    return failf(error, ERROR_TOO_FEW_ANSWERS,
                 _("Only %zu of %zu relays answered, so some may be missing. Try again later."),
                 relay_set_count(haul.answered), haul.relays);
}
