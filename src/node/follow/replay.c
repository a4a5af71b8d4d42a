#include "node/follow/replay.h"

#include "core/rules/rules.h"
#include "core/wire/query.h"
#include "core/wire/record.h"
#include "node/follow/commit.h"
#include "node/ledger/notices.h"
#include "node/ledger/sealer.h"
#include "node/members/register.h"
#include "node/sync/progress.h"
#include "node/trade/remote.h"
#include "reader/stream/stream.h"

enum {
    STEP_MS = 60000,
    HEADS_ASKED = 5
};

static struct patience next_step(const struct replay *replay)
{
    return patience_for(STEP_MS, replay->cancel);
}

static void keep_notice(struct db *db, struct reader *reader, const struct event *event)
{
    struct key proposer;
    struct seal seal;
    if (act_is_found(event, &reader_office(reader)->pin.id, &proposer)) {
        notices_add(db, event);
    } else if (record_holds(event, reader_office(reader))) {
        /* It has the founder's signature, for a home that lacks the founder's key. */
        OWNED(event) *ours = notices_newest(db, KIND_RECORD, NULL);
        if (!ours)
            notices_add(db, event);
    } else if (remote_seal(reader, event, &seal)) {
        sealer_adopt(db, event, &seal);
    }
}

static bool keep_found(const struct replay *replay, struct reader *reader,
                       const struct filter *filters, size_t count, struct error *error)
{
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, filters, count, next_step(replay), &found, error))
        return false;
    db_begin(replay->ledger->db, DB_REPEATABLE);
    for (size_t i = 0; i < found.count; i++)
        keep_notice(replay->ledger->db, reader, found.items[i]);
    return db_commit(replay->ledger->db, error);
}

/* The newest known seal that ends before `until`, and lacks the one before it. */
static bool find_gap(struct db *db, int64_t *until, int64_t *height)
{
    SCOPED(rows) seal = db_query(db,
                                 "SELECT until, last_height FROM seals AS seal WHERE until < ?1"
                                 " AND NOT EXISTS (SELECT 1 FROM seals WHERE day = seal.day - 1)"
                                 " ORDER BY day DESC LIMIT 1",
                                 db_int(*until));
    if (!rows_next(&seal))
        return false;
    *until = rows_int(&seal, 0);
    *height = rows_int(&seal, 1);
    return true;
}

/* A relay may give only a hundred at a time. */
static bool fetch_older_seals(const struct replay *replay, struct reader *reader,
                              struct error *error)
{
    for (int64_t until = INT64_MAX, height; find_gap(replay->ledger->db, &until, &height);) {
        const struct office *then = reader_office_at(reader, height + 1);
        const struct office *sealers[] = {then, reader_office_at(reader, then->height)};
        SCOPED(filter) filter = query_newest_seals(&then->pin.id, FILTER_LIMIT_MAX);
        filter.until = until - 1;
        for (size_t age = 0; age < ARRAY_LEN(sealers); age++)
            for (size_t i = 0; i < sealers[age]->signer_count; i++)
                filter_add_author(&filter, &sealers[age]->signers[i]);
        if (!keep_found(replay, reader, &filter, 1, error))
            return false;
    }
    return true;
}

/* So that the next seal follows the last, and a relay that is added later gets these too. */
static bool fetch_notices(const struct replay *replay, struct reader *reader, struct error *error)
{
    const struct office *office = reader_office(reader);
    struct filter filters[] = {
        query_event(&office->pin.id),
        query_records(&office->pin.id, HEADS_ASKED),
        query_heads(&office->pin.id, HEADS_ASKED),
        query_newest_seals(&office->pin.id, FILTER_LIMIT_MAX),
    };
    filter_add_author(&filters[1], &office->circle_key);

    /* The newest seal may be of the witnesses before these. */
    const struct office *sealers[] = {office, reader_office_at(reader, office->height)};
    for (size_t i = 2; i < ARRAY_LEN(filters); i++)
        for (size_t age = 0; age < ARRAY_LEN(sealers); age++)
            for (size_t signer = 0; signer < sealers[age]->signer_count; signer++)
                filter_add_author(&filters[i], &sealers[age]->signers[signer]);
    bool answered = keep_found(replay, reader, filters, ARRAY_LEN(filters), error);
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
    return answered && fetch_older_seals(replay, reader, error);
}

static bool fetch_register(const struct replay *replay, struct reader *reader, struct error *error)
{
    struct db *db = replay->ledger->db;
    struct digest circle = reader_office(reader)->pin.id;
    for (bool has_news = replay->keyset->clearing; has_news;) {
        SCOPED(filter) filter = register_filter(db, replay->keyset, &circle);
        SCOPED(event_list) found = {0};
        if (!relays_query(reader, &filter, 1, next_step(replay), &found, error))
            return false;
        has_news = false;
        for (size_t i = 0; i < found.count; i++)
            has_news |= register_take(db, replay->keyset, &circle, found.items[i]);
    }
    return db_check(db, error);
}

/* A relay that sent the block, and all before it, needn't be sent it. */
static void credit_holders(struct db *db, const struct office *office, relay_set holders,
                           int64_t height)
{
    for (size_t i = 0; i < office->relay_count; i++) {
        struct relay_progress progress = progress_recall(db, &office->relays[i].url);
        if (!(holders & (1U << i)) || progress.held[TRACK_BLOCKS] != height - 1)
            continue;
        progress.held[TRACK_BLOCKS] = height;
        progress_store(db, &office->relays[i].url, &progress);
    }
}

/* Days whose seals the relays have lost are sealed again while their state is at hand. */
static bool seal_days_before(const struct replay *replay, int64_t at, struct error *error)
{
    struct day sealed;
    while (sealer_is_due(replay->ledger, at) &&
           keyset_signs_alone(replay->keyset, replay->ledger->state.office))
        if (!sealer_seal_day(replay->ledger, replay->keyset, &sealed, error))
            return false;
    return true;
}

static bool apply(const struct replay *replay, const struct office *listed,
                  const struct streamed *streamed, struct error *error)
{
    struct ledger *ledger = replay->ledger;
    const struct block *block = streamed->block;
    SCOPED(effect) effect = {0};
    struct commit commit = {block->event, &effect, block, DB_REPEATABLE};
    if (!rules_judge(&ledger->state, block, &effect, error) || !db_check(ledger->db, error) ||
        !seal_days_before(replay, block->at, error) ||
        !commit_block(ledger, replay->keyset, &commit, error))
        return false;
    db_begin(ledger->db, DB_REPEATABLE);
    credit_holders(ledger->db, listed, streamed->holders, effect.tip.height);
    return db_commit(ledger->db, error);
}

static bool apply_all(const struct replay *replay, struct reader *reader, struct error *error)
{
    OWNED(stream) *stream =
        stream_new(reader, replay->ledger->state.tip.height + 1, next_step(replay), error);
    if (!stream)
        return false;
    while (stream_height(stream) <= stream_tip(stream)) {
        SCOPED(streamed) streamed = {0};
        if (!stream_next(stream, next_step(replay), &streamed, error) ||
            !apply(replay, reader_office(reader), &streamed, error))
            return false;
    }
    return true;
}

bool replay_from_relays(const struct replay *replay, const struct link *link, struct error *error)
{
    OWNED(db) *scratch = remote_scratch(error);
    OWNED(reader) *reader =
        scratch ? remote_reader(replay->setup, scratch, link, next_step(replay), error) : NULL;
    return reader && keyset_belongs(replay->keyset, reader_office(reader), error) &&
           fetch_notices(replay, reader, error) && fetch_register(replay, reader, error) &&
           apply_all(replay, reader, error);
}
