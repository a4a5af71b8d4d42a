#include "node/trade/settlement.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/query.h"
#include "node/trade/remote.h"
#include "reader/stream/stream.h"

enum {
    STEP_MS = 30000,
    DAYS_MAX = 8,
    SEALING_DAYS_S = 2 * SECONDS_PER_DAY, /* an office this much earlier may have sealed them */
    SEALS_ASKED = 100
};

struct sealed_days {
    struct day first;
    size_t count;
    struct seal seals[DAYS_MAX];
    bool found[DAYS_MAX];
};

static struct patience next_step(const struct settlement *settlement)
{
    return patience_for(STEP_MS, settlement->cancel);
}

static int64_t window_start(const struct settlement *settlement)
{
    return min_int64(settlement->sent_at, settlement->note->created_at) - NOTE_EARLY_S;
}

/* The zone only says which seals to ask for: what they cover is checked by their own times. */
static bool name_days(const struct settlement *settlement, struct sealed_days *days,
                      struct error *error)
{
    const struct office *first = reader_office_at(settlement->reader, 1);
    OWNED(zone) *zone = zone_load(first->tz, error);
    if (!zone)
        return false;
    int64_t start = max_int64(window_start(settlement), first->at);
    days->first = day_of(zone, first->morning, start);
    struct day last = day_of(zone, first->morning, max_int64(settlement->note->expires, start));
    days->count = min_size((size_t)(last.number - days->first.number) + 1, DAYS_MAX);
    return true;
}

static bool take_seal(struct sealed_days *days, const struct seal *seal, struct error *error)
{
    size_t index = (size_t)(seal->name.day.number - days->first.number);
    if (index >= days->count)
        return true;
    if (days->found[index] && !digest_equal(&days->seals[index].name.digest, &seal->name.digest))
        return failf(error, ERROR_FORK, _("That circle has two different seals for %s."),
                     day_text(seal->name.day).text);
    days->seals[index] = *seal;
    days->found[index] = true;
    return true;
}

static bool fetch_seals(const struct settlement *settlement, struct sealed_days *days,
                        struct error *error)
{
    struct reader *reader = settlement->reader;
    const struct office *office = reader_office(reader);
    SCOPED(filter) filter = query_seals(&office->pin.id, days->first, days->count, SEALS_ASKED);
    for (;; office = reader_office_at(reader, office->height)) {
        for (size_t i = 0; i < office->signer_count; i++)
            filter_add_author(&filter, &office->signers[i]);
        if (office->height == 1 || office->at < window_start(settlement) - SEALING_DAYS_S)
            break;
    }
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, next_step(settlement), &found, error))
        return false;
    for (size_t i = 0; i < found.count; i++) {
        struct seal seal;
        if (remote_seal(reader, found.items[i], &seal) && !take_seal(days, &seal, error))
            return false;
    }
    return true;
}

static bool seal_follows(const struct seal *seal, const struct seal *before)
{
    return seal->has_prev && digest_equal(&seal->prev.digest, &before->name.digest) &&
           seal->from == before->until && seal->first_height == before->last_height + 1;
}

static bool check_cover(const struct settlement *settlement, const struct sealed_days *days,
                        struct error *error)
{
    for (size_t i = 0; i < days->count; i++) {
        const struct seal *seal = &days->seals[i];
        bool starts_well = i > 0
                               ? seal_follows(seal, seal - 1)
                               : seal->first_height == 1 || seal->from <= window_start(settlement);
        bool ends_well = i + 1 < days->count || seal->until > settlement->note->expires;
        if (!days->found[i] || !starts_well || !ends_well)
            return failf(error, ERROR_INCOMPLETE, _("That circle's seal for %s is missing."),
                         day_text((struct day){days->first.number + (int64_t)i}).text);
    }
    return true;
}

static bool matches_seals(const struct sealed_days *days, const struct block *block)
{
    for (size_t i = 0; i < days->count; i++)
        if (days->seals[i].last_height == block->head.height &&
            !digest_equal(&days->seals[i].head, &block->head.digest))
            return false;
    return true;
}

/* Idle days have no block of their own, and are tied to the chain by their head. */
static bool read_blocks(const struct settlement *settlement, const struct sealed_days *days,
                        int64_t *answered, struct findings *findings, struct error *error)
{
    const struct digest *note = &settlement->note->id;
    int64_t last = days->seals[days->count - 1].last_height;
    int64_t first = max_int64(min_int64(days->seals[0].first_height, last), 1);
    OWNED(stream) *stream = stream_new(settlement->reader, first, next_step(settlement), error);
    if (!stream)
        return false;
    if (stream_tip(stream) < last)
        return fail(error, ERROR_INCOMPLETE);
    while (stream_height(stream) <= last) {
        SCOPED(streamed) streamed = {0};
        if (!stream_next(stream, next_step(settlement), &streamed, error))
            return false;
        const struct block *block = streamed.block;
        if (!matches_seals(days, block))
            return failf(error, ERROR_FORK,
                         _("That circle's seals name another block %lld than its relays hold."),
                         (long long)block->head.height);
        /* An xin has paid the receiver, whatever else is booked for the note. */
        if (block_entry(block, ENTRY_XIN, note) ||
            (*answered == 0 && block_entry(block, ENTRY_REJ, note)))
            *answered = block->head.height;
        if (block->head.height == last && *answered == 0)
            findings_rest_on(findings, settlement->reader, block);
    }
    return true;
}

bool settlement_read(const struct settlement *settlement, int64_t *answered,
                     struct findings *findings, struct error *error)
{
    struct sealed_days days = {0};
    *answered = 0;
    if (!name_days(settlement, &days, error) || !fetch_seals(settlement, &days, error) ||
        !check_cover(settlement, &days, error) ||
        !read_blocks(settlement, &days, answered, findings, error))
        return false;
    if (*answered > 0)
        return true;
    findings->reason = ERROR_EXPIRED;
    for (size_t i = 0; i < days.count; i++)
        ARRAY_PUSH(findings->seals, findings->seal_count, days.seals[i].name);
    return true;
}
