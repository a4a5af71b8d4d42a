#include "wallet/heart/reading.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/prove/blocks.h"
#include "reader/prove/survey.h"
#include "store/decided.h"
#include "store/forks.h"
#include "store/state_rows.h"
#include "wallet/heart/recoveries.h"

enum {
    OFFICE_LOOK_MS = 2000,
    FOLLOWED_AT_ONCE = 200 /* blocks in one transaction */
};

void heart_clear(struct heart *heart)
{
    state_clear(&heart->state);
}

/* False if the traces follow from a block that a change of office has since dropped. */
static bool load(struct heart *heart, struct reader *reader)
{
    struct evidence *evidence = reader_evidence(reader);
    SCOPED(rows) rows =
        db_query(evidence->db, "SELECT height, digest, whole_height, whole_at FROM heart");
    if (!rows_next(&rows))
        return true;
    struct chain_tip tip = {.height = rows_int(&rows, 0), .digest = rows_digest(&rows, 1)};
    struct stored_block stored;
    if (!evidence_find(evidence, tip.height, &stored) ||
        !digest_equal(&stored.head.digest, &tip.digest))
        return false;
    tip.at = stored.at;
    heart->state.tip = tip;
    heart->state.office = office_share(reader_office_at(reader, tip.height + 1));
    heart->state.archive = traces_archive(evidence->db);
    heart->height = rows_int(&rows, 2);
    heart->at = rows_int(&rows, 3);
    return true;
}

struct heart heart_recall(struct wallet *wallet)
{
    struct heart heart = {0};
    struct reader *reader = wallet_reader(wallet, &heart.why);
    if (!reader)
        return heart;
    const struct office *office = reader_office(reader);
    if (office)
        load(&heart, reader);
    if (office && !heart_governs(&heart)) {
        office_free(heart.state.office);
        heart.state.office = office_share(office);
    }
    recoveries_add(&heart, wallet);
    if (forks_check(reader_evidence(reader), &heart.why))
        error_setf(&heart.why, ERROR_OFFLINE,
                   _("The relays haven't been asked, so this may be out of date."));
    return heart;
}

static struct block *stored_block(struct reader *reader, int64_t height, struct error *error)
{
    OWNED(block) *block = reader_block(reader, height);
    if (block && block_line(block, &ACCOUNT_ORIGIN))
        return TAKE(block);
    error_setf(error, ERROR_BROKEN,
               _("Block %lld should hold an act or a decision, and is broken. Run \"krog audit\"."),
               (long long)height);
    return NULL;
}

/* The blocks that have yet to be followed, the newest first. */
struct trail {
    int64_t *heights;
    size_t count;
};

static void trail_clear(struct trail *trail)
{
    free(trail->heights);
}

/* Asking by time only saves round trips: `prev` shows what it has left out. */
static bool fetch_trail(struct trail *trail, struct reader *reader, const struct chain_tip *known,
                        int64_t height, struct patience patience, struct error *error)
{
    int64_t until = 0;
    int64_t asked_until = -1;
    while (height > known->height) {
        if (until != asked_until &&
            !evidence_find(reader_evidence(reader), height, &(struct stored_block){0})) {
            SCOPED(survey) survey = {.reader = reader};
            struct filter page = query_heart(&reader_office(reader)->pin.id, QUERY_VALUES_MAX);
            page.since = known->at;
            page.until = asked_until = until;
            survey_add(&survey, page, known->height + 1);
            if (!survey_run(&survey, patience, error))
                return false;
        }
        if (!blocks_fetch(reader, &height, 1, patience, error))
            return false;
        OWNED(block) *block = stored_block(reader, height, error);
        if (!block)
            return false;
        ARRAY_PUSH(trail->heights, trail->count, height);
        until = block->at;
        height = block_line(block, &ACCOUNT_ORIGIN)->prev;
    }
    return true;
}

/* Follows the oldest of the trail and takes them off it. Another process may have been quicker. */
static bool follow_some(struct trail *trail, struct reader *reader, struct error *error)
{
    struct db *db = reader_evidence(reader)->db;
    db_begin(db, DB_REPEATABLE);
    SCOPED(heart) heart = {0};
    if (!load(&heart, reader))
        db_run(db, "DELETE FROM traces");
    for (size_t taken = 0; trail->count > 0 && taken < FOLLOWED_AT_ONCE; taken++) {
        int64_t height = trail->heights[--trail->count];
        if (height <= heart.state.tip.height)
            continue;
        OWNED(block) *block = stored_block(reader, height, error);
        if (!block || !heart_follow(&heart.state, block, error)) {
            db_rollback(db);
            return false;
        }
    }
    traces_store(db, &heart.state.traces);
    db_run(db, "REPLACE INTO heart VALUES (1, ?1, ?2, ?3, ?4)", db_int(heart.state.tip.height),
           db_digest(&heart.state.tip.digest), db_int(heart.height), db_int(heart.at));
    return db_commit(db, error);
}

static bool keep_as_whole(struct reader *reader, const struct balance *origin, struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    db_begin(evidence->db, DB_REPEATABLE);
    SCOPED(heart) heart = {0};
    const struct office *office = reader_office_at(reader, origin->height + 1);
    /* In a governed circle each change of office is on the trail, and has a decision. */
    if (!load(&heart, reader) || heart.state.tip.height < origin->line.height ||
        !heart_governs(&heart) || heart.state.office->height < office->height) {
        db_rollback(evidence->db);
        return failf(error, ERROR_BROKEN,
                     _("The circle's roles were changed without a decision of its Heart. Run "
                       "\"krog audit\"."));
    }
    db_run(evidence->db,
           "UPDATE heart SET whole_height = ?1, whole_at = ?2 WHERE whole_height < ?1",
           db_int(origin->height), db_int(origin->at));
    decided_mark(evidence, &heart.state);
    return db_commit(evidence->db, error);
}

static bool catch_up(struct wallet *wallet, struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !circle_office(reader, patience, error))
        return false;
    SCOPED(heart) known = {0};
    load(&known, reader);
    if (!heart_governs(&known)) {
        if (!reader_discover(reader, patience, error))
            return false;
        if (!office_is_governed(reader_office(reader)))
            return true;
    }
    struct balance origin = balance_prove_account(reader, ACCOUNT_ORIGIN, patience);
    if (!balance_is_present(&origin))
        return fail_as(error, &origin.why);
    SCOPED(trail) trail = {0};
    if (!blocks_await_final(reader, origin.height, patience, error) ||
        !fetch_trail(&trail, reader, &known.state.tip, origin.line.height, patience, error))
        return false;
    while (trail.count > 0)
        if (!follow_some(&trail, reader, error))
            return false;
    return keep_as_whole(reader, &origin, error);
}

struct heart heart_read(struct wallet *wallet, struct patience patience)
{
    struct error why = {0};
    bool is_read = wallet->net && catch_up(wallet, patience, &why);
    if (is_read) {
        SCOPED(heart) booked = heart_recall(wallet);
        is_read = recoveries_fetch(wallet, &booked, patience, &why);
    }
    struct heart heart = heart_recall(wallet);
    if (wallet->net && heart.why.code == ERROR_OFFLINE) {
        heart.is_complete = is_read && db_check(wallet->db, &why);
        heart.why = heart.is_complete ? (struct error){0} : why;
    }
    return heart;
}

bool heart_governs(const struct heart *heart)
{
    return heart->state.office && office_is_governed(heart->state.office);
}

bool heart_has_steward(const struct heart *heart, const struct key *key)
{
    return heart_governs(heart) && stewards_have(&heart->state.office->stewards, key);
}

enum outcome heart_outcome(const struct heart *heart)
{
    if (heart->is_complete)
        return OUTCOME_DONE;
    return heart->why.code == ERROR_OFFLINE ? OUTCOME_UNKNOWN : error_outcome(heart->why.code);
}

void heart_listen(struct wallet *wallet, struct cancel *news, struct patience patience)
{
    const struct office *office = wallet_office(wallet);
    OWNED(mailbox) *mailbox = office ? reader_new_mailbox(wallet->own_reader, NULL) : NULL;
    if (!mailbox)
        return;
    SCOPED(filter) blocks = query_heart(&office->pin.id, 0);
    SCOPED(filter) acts = {0};
    filter_add_kind(&acts, KIND_ACT);
    for (size_t i = 0; i < office->signer_count; i++)
        filter_add_author(&blocks, &office->signers[i]);
    for (size_t i = 0; i < office->stewards.count; i++)
        filter_add_author(&acts, &office->stewards.keys[i]);
    for (size_t i = 0; i < office->relay_count; i++)
        net_subscribe(mailbox, &office->relays[i].url, (struct filter[]){blocks, acts}, 2);
    struct evidence *evidence = reader_evidence(wallet->own_reader);
    while (!patience_is_over(patience) && evidence_next_office(evidence, office->height) == 0) {
        SCOPED(message) message = {0};
        if (net_wait(mailbox, patience_within(patience, OFFICE_LOOK_MS), &message) &&
            message.type != MESSAGE_FAULT)
            cancel_raise(news);
    }
}

void heart_explain_entries(struct wallet *wallet, struct patience patience)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    struct error why;
    if (reader && wallet->net && decided_is_awaited(reader_evidence(reader)))
        catch_up(wallet, patience_within(patience, PROOF_STEP_MS), &why);
}

bool booked_act(struct reader *reader, int64_t height, const struct digest *id, struct act *act)
{
    OWNED(block) *block = reader_block(reader, height);
    for (size_t i = 0; block && i < block->entry_count; i++) {
        const struct act *embedded = block->entries[i].act;
        if (embedded && digest_equal(&embedded->id, id)) {
            *act = *embedded;
            return true;
        }
    }
    return false;
}
