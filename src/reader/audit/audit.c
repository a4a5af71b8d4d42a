#include "reader/audit/audit.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/rules/rules.h"
#include "reader/ask/state.h"
#include "reader/audit/audit_seals.h"
#include "reader/stream/stream.h"
#include "store/forks.h"

enum {
    REPORT_MS = 200,
    SAVE_MS = 15000,
    TRACES_IN_MEMORY_MAX = 150000,
    /* A younger block may still be on its way to a relay, so its copies aren't counted. */
    SPREADING_S = 10,
};

struct audit_replay {
    struct reader *reader;
    const struct audit_setup *setup;
    struct audit *audit;
    struct audit_file *file;
    struct state state;
    struct block *last; /* the newest that was applied since the last save */
    int64_t started_ms;
    int64_t reported_ms;
    int64_t saved_ms;
};

static void audit_replay_clear(struct audit_replay *replay)
{
    block_free(replay->last);
    state_clear(&replay->state);
    if (replay->file)
        audit_file_free(replay->file);
}

const char *audit_status_name(enum audit_status status)
{
    static const char *const names[] = {[AUDIT_INCOMPLETE] = "incomplete",
                                        [AUDIT_BROKEN] = "broken",
                                        [AUDIT_FORK] = "fork",
                                        [AUDIT_OK] = "ok"};
    return names[status];
}

static void tally_add(struct tally *tally, int64_t height)
{
    if (tally->count++ == 0)
        tally->first = height;
}

static void count_copies(struct audit_replay *replay, const struct streamed *streamed)
{
    const struct block *block = streamed->block;
    int64_t age_s = clock_now() - block->at;
    bool has_spread = age_s < 0 || age_s >= SPREADING_S;
    for (size_t i = 0; i < replay->audit->relay_count; i++) {
        struct audit_relay *relay = &replay->audit->relays[i];
        if (streamed->holders >> i & 1)
            relay->held++;
        else if (has_spread && streamed->answered >> i & 1)
            tally_add(&relay->lacking, block->head.height);
    }
    if (has_spread && !office_copies_suffice(reader_office(replay->reader), streamed->holders))
        tally_add(&replay->audit->thin, block->head.height);
}

/* The block to resume after goes into the store, as evidence should a later one contradict it. */
static bool save(struct audit_replay *replay, struct error *error)
{
    OWNED(block) *last = TAKE(replay->last);
    enum block_verdict verdict;
    bool saved = (!last || reader_take(replay->reader, last->event, &verdict, error)) &&
                 audit_file_save(replay->file, &replay->state, replay->audit, error);
    replay->saved_ms = clock_ms();
    return saved;
}

static void report(struct audit_replay *replay, int64_t tip, int64_t now_ms)
{
    int64_t height = replay->state.tip.height;
    double ms_a_block =
        (double)(now_ms - replay->started_ms) / (double)(height - replay->audit->resumed);
    struct audit_progress progress = {
        height, tip, (int64_t)(ms_a_block * (double)(tip - height) / MS_PER_SECOND)};
    replay->setup->report(replay->setup->context, &progress);
    replay->reported_ms = now_ms;
}

static bool apply_next(struct audit_replay *replay, struct stream *stream, struct patience patience,
                       struct error *error)
{
    SCOPED(streamed) streamed = {0};
    if (!stream_next(stream, patience, &streamed, error))
        return false;
    if (!replay->state.office && replay->state.tip.height > 0)
        replay->state.office =
            office_share(reader_office_at(replay->reader, streamed.block->head.height));
    if (!rules_apply(&replay->state, streamed.block, error))
        return failf(error, error->code, _("Block %lld is broken. %s"),
                     (long long)streamed.block->head.height, error->message);
    count_copies(replay, &streamed);
    audit_file_pass(replay->file, streamed.block);
    block_free(replay->last);
    replay->last = TAKE(streamed.block);

    int64_t now_ms = clock_ms();
    if (replay->setup->report && now_ms - replay->reported_ms >= REPORT_MS)
        report(replay, stream_tip(stream), now_ms);
    bool is_due =
        now_ms - replay->saved_ms >= SAVE_MS || replay->state.traces.count >= TRACES_IN_MEMORY_MAX;
    return !is_due || save(replay, error);
}

static void list_relays(struct audit *audit, const struct office *office)
{
    audit->relay_count = office->relay_count;
    for (size_t i = 0; i < office->relay_count; i++)
        audit->relays[i].url = office->relays[i].url;
}

static bool replay_to_tip(struct audit_replay *replay, struct patience patience,
                          struct error *error)
{
    OWNED(stream) *stream =
        stream_new(replay->reader, replay->state.tip.height + 1, patience, error);
    if (!stream)
        return false;
    list_relays(replay->audit, reader_office(replay->reader));
    audit_file_load_tallies(replay->file, replay->audit);
    replay->started_ms = replay->reported_ms = replay->saved_ms = clock_ms();
    while (stream_height(stream) <= stream_tip(stream))
        if (!apply_next(replay, stream, patience, error))
            return false;
    return true;
}

/* A fork stays the verdict after its alarm has been dismissed. */
static void note_fork(struct reader *reader, struct audit *audit)
{
    SCOPED(fork) fork = {0};
    if (!forks_first(reader_evidence(reader), &fork))
        return;
    audit->height = min_int64(fork.blocks.heights[0], fork.blocks.heights[1]);
    if (audit->why.code == ERROR_NONE)
        error_setf(&audit->why, ERROR_FORK,
                   _("The ledger forked at block %lld. The branch that was kept is sound."),
                   (long long)audit->height);
    else if (audit->why.code != ERROR_FORK)
        error_setf(&audit->why, ERROR_FORK, _("The ledger forked at block %lld. %s"),
                   (long long)audit->height, audit->why.message);
}

/* False if the error says nothing about the ledger, nor that its relays couldn't be read. */
static bool status_of(enum error_code code, enum audit_status *status)
{
    switch (code) {
    case ERROR_NONE:
        *status = AUDIT_OK;
        return true;
    case ERROR_BROKEN:
        *status = AUDIT_BROKEN;
        return true;
    case ERROR_FORK:
        *status = AUDIT_FORK;
        return true;
    default:
        *status = AUDIT_INCOMPLETE;
        return code != ERROR_STORAGE && code != ERROR_SYSTEM;
    }
}

bool audit_run(struct reader *reader, const struct audit_setup *setup, struct patience patience,
               struct audit *audit, struct error *error)
{
    *audit = (struct audit){0};
    SCOPED(audit_replay) replay = {.reader = reader, .setup = setup, .audit = audit};
    if (!reader->net)
        return fail(error, ERROR_OFFLINE);
    replay.file = audit_file_open(setup->folder, error);
    if (!replay.file ||
        !audit_file_load(replay.file, &reader->link.pin, setup->full, &replay.state, error))
        return false;
    audit->resumed = replay.state.tip.height;

    struct error why = {0};
    bool is_sound = replay_to_tip(&replay, patience, &why);
    audit->blocks = replay.state.tip.height;
    audit->entries = replay.state.tip.entries;
    audit->height = audit->blocks + !is_sound;
    if (why.code != ERROR_FORK && !save(&replay, &why))
        is_sound = false;
    if (!is_sound || !audit_seals(reader, replay.file, patience, audit, &why))
        audit->why = why;
    note_fork(reader, audit);
    return status_of(audit->why.code, &audit->status) || fail_as(error, &why);
}
