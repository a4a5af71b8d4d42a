#include "reader/audit/audit_seals.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/seal.h"
#include "core/wire/query.h"
#include "reader/ask/state.h"
#include "reader/prove/relays.h"

enum {
    DAYS_A_PAGE = 100,
    /* A day that ended less long ago may still get its seal. */
    SEALING_S = SECONDS_PER_HOUR
};

struct inspection {
    struct reader *reader;
    struct audit_file *file;
    struct audit *audit;
    struct seal *seals; /* that agree with the blocks */
    size_t count;
};

static void inspection_clear(struct inspection *inspection)
{
    free(inspection->seals);
}

static bool agrees(const struct inspection *inspection, const struct seal *seal,
                   const struct milestone *last)
{
    return seal->from % MILESTONE_S == 0 && seal->until % MILESTONE_S == 0 &&
           audit_file_milestone(inspection->file, seal->from).height + 1 == seal->first_height &&
           last->height == seal->last_height && digest_equal(&last->digest, &seal->head) &&
           digest_equal(&last->root, &seal->root);
}

static bool inspect(struct inspection *inspection, const struct event *event, struct error *error)
{
    struct reader *reader = inspection->reader;
    const struct office *office = reader_office_at(reader, seal_claimed_height(event) + 1);
    struct seal seal;
    if (!seal_verify(&seal, event, office))
        return true;
    struct milestone last = audit_file_milestone(inspection->file, seal.until);
    bool is_past_tip = seal.last_height > last.height && last.height == inspection->audit->blocks;
    /* Retired witnesses can still sign for a later day, by claiming a height of their own time. */
    if (is_past_tip || office != reader_office_at(reader, last.height + 1))
        return true;
    if (!agrees(inspection, &seal, &last)) {
        inspection->audit->height = max_int64(last.height, 1);
        return failf(error, ERROR_BROKEN,
                     _("The seal of %s contradicts the blocks of that day, which end at %lld."),
                     day_text(seal.name.day).text, (long long)last.height);
    }
    ARRAY_PUSH(inspection->seals, inspection->count, seal);
    return true;
}

static bool inspect_days(struct inspection *inspection, struct day first, size_t count,
                         struct patience patience, struct error *error)
{
    struct reader *reader = inspection->reader;
    SCOPED(filter) filter = query_seals(&reader->link.pin.id, first, count, FILTER_LIMIT_MAX);
    reader_add_signers(reader, &filter, 1);
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, patience, &found, error))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (!inspect(inspection, found.items[i], error))
            return false;
    return true;
}

/* Any seal of that day if `digest` is NULL. */
static bool has_seal(const struct inspection *inspection, struct day day,
                     const struct digest *digest)
{
    for (size_t i = 0; i < inspection->count; i++) {
        const struct seal_name *name = &inspection->seals[i].name;
        if (name->day.number == day.number && (!digest || digest_equal(&name->digest, digest)))
            return true;
    }
    return false;
}

/* If a later seal names this day's as its `prev`, no other will do. */
static bool is_sealed(const struct inspection *inspection, struct day day)
{
    for (size_t i = 0; i < inspection->count; i++) {
        const struct seal *later = &inspection->seals[i];
        if (later->has_prev && later->prev.day.number == day.number)
            return has_seal(inspection, day, &later->prev.digest);
    }
    return has_seal(inspection, day, NULL);
}

static void count_days(const struct inspection *inspection, struct day first, struct day today,
                       struct day overdue_before)
{
    struct audit *audit = inspection->audit;
    for (struct day day = first; day.number <= today.number; day.number++) {
        if (is_sealed(inspection, day))
            audit->seals++;
        else if (day.number < overdue_before.number && audit->unsealed_days++ == 0)
            audit->first_unsealed = day;
    }
}

bool audit_seals(struct reader *reader, struct audit_file *file, struct patience patience,
                 struct audit *audit, struct error *error)
{
    const struct office *office = reader_office_at(reader, 1);
    /* The zone only says which days to ask for, so without it UTC is near enough. */
    OWNED(zone) *zone = zone_load(office->tz, NULL);
    if (!zone && !(zone = zone_load("UTC", error)))
        return false;
    struct day first = day_of(zone, office->morning, office->at);
    struct day today = day_of(zone, office->morning, clock_now());

    SCOPED(inspection) inspection = {.reader = reader, .file = file, .audit = audit};
    for (struct day day = first; day.number <= today.number; day.number += DAYS_A_PAGE)
        if (!inspect_days(&inspection, day, DAYS_A_PAGE, patience, error))
            return false;
    count_days(&inspection, first, today, day_of(zone, office->morning, clock_now() - SEALING_S));
    return true;
}
