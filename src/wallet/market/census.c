#include "wallet/market/census.h"

#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/ask/calls.h"
#include "reader/prove/blocks.h"
#include "store/evidence.h"
#include "wallet/people/members.h"

enum {
    NAME_KEPT_S = 7 * SECONDS_PER_DAY
};

void census_enter(struct db *db, const struct digest *circle, const struct key *key)
{
    db_run(db,
           "INSERT INTO roll (account, circle) VALUES (?1, ?2)"
           " ON CONFLICT DO UPDATE SET asked_name_at = 0 WHERE asked_name_at != 0",
           db_text(key_hex(key).text), db_digest(circle));
}

static void mark(struct db *db, const struct digest *circle, const char *account, int64_t height,
                 bool is_member)
{
    db_run(db,
           "UPDATE roll SET height = ?3, is_member = ?4"
           " WHERE account = ?1 AND circle = ?2 AND height < ?3",
           db_text(account), db_digest(circle), db_int(height), db_int(is_member));
}

void census_mark(struct db *db, const struct digest *circle, const struct key *key,
                 const struct balance *balance)
{
    mark(db, circle, key_hex(key).text, balance->height, balance_is_members(balance));
}

/* The keys that are yet to be proven against the tip. */
struct roll_muster {
    struct db *db;
    struct reader *reader;
    const struct digest *circle;
    struct stored_block tip;
    struct key *keys;
    size_t count;
};

static void roll_muster_clear(struct roll_muster *muster)
{
    free(muster->keys);
}

static void take_keys(struct roll_muster *muster, struct rows rows)
{
    muster->count = 0;
    for (struct key key; rows_next(&rows);)
        if (key_from_hex(&key, rows_text(&rows, 0)))
            ARRAY_PUSH(muster->keys, muster->count, key);
    rows_clear(&rows);
}

static void list_unproven(struct roll_muster *muster)
{
    take_keys(muster, db_query(muster->db,
                               "SELECT account FROM roll WHERE circle = ?1 AND height < ?2"
                               " ORDER BY is_member DESC",
                               db_digest(muster->circle), db_int(muster->tip.head.height)));
}

/* Whoever has no line in the blocks since their proof stands as they did. */
static void climb_blocks(const struct roll_muster *muster, struct patience patience)
{
    int64_t tip = muster->tip.head.height;
    int64_t reach = (int64_t)min_size(muster->count, QUERY_VALUES_MAX);
    int64_t low =
        db_number(muster->db, "SELECT min(height) FROM roll WHERE circle = ?1 AND height >= ?2",
                  db_digest(muster->circle), db_int(max_int64(tip - reach, 1)));
    int64_t heights[QUERY_VALUES_MAX];
    size_t count = 0;
    for (int64_t height = low + 1; low > 0 && height <= tip; height++)
        heights[count++] = height;
    if (count == 0 || !blocks_fetch(muster->reader, heights, count, patience, NULL))
        return;
    db_begin(muster->db, DB_REPEATABLE);
    for (size_t i = 0; i < count; i++) {
        OWNED(block) *block = reader_block(muster->reader, heights[i]);
        if (!block) {
            db_rollback(muster->db);
            return;
        }
        for (size_t line = 0; line < block->line_count; line++)
            db_run(muster->db,
                   "UPDATE roll SET is_member = ?3"
                   " WHERE account = ?1 AND circle = ?2 AND height >= ?4 AND height < ?5",
                   db_text(block->lines[line].account.name), db_digest(muster->circle),
                   db_int(!block->lines[line].left), db_int(low), db_int(heights[i]));
    }
    db_run(muster->db,
           "UPDATE roll SET height = ?3 WHERE circle = ?1 AND height >= ?2 AND height < ?3",
           db_digest(muster->circle), db_int(low), db_int(tip));
    if (!db_commit(muster->db, NULL))
        return;
}

struct proving {
    const struct roll_muster *muster;
    enum proof_verdict *verdicts; /* PROOF_ABSENT also for one who has left */
};

static struct api_request ask_for_proof(void *context, size_t index)
{
    const struct roll_muster *muster = ((const struct proving *)context)->muster;
    return (struct api_request){.call = API_PROOF,
                                .account = account_of_key(&muster->keys[index]),
                                .height = muster->tip.head.height};
}

static void take_proof(void *context, size_t index, const struct api_answer *answer)
{
    const struct proving *proving = context;
    const struct roll_muster *muster = proving->muster;
    struct account account = account_of_key(&muster->keys[index]);
    if (answer->type != ANSWER_PROOF || answer->proof->height != muster->tip.head.height)
        return;
    enum proof_verdict verdict = proof_check(answer->proof, &account, &muster->tip.root);
    proving->verdicts[index] =
        verdict == PROOF_PRESENT && answer->proof->line.left ? PROOF_ABSENT : verdict;
}

static bool prove_each(const struct roll_muster *muster, struct patience patience,
                       struct error *error)
{
    AUTO_FREE enum proof_verdict *verdicts = xcalloc(muster->count, sizeof *verdicts);
    struct calls calls = {muster->count, &(struct proving){muster, verdicts}, ask_for_proof,
                          take_proof};
    if (!calls_run(muster->reader, &calls, patience_share(patience, NEVER), NULL) &&
        cancel_is_raised(patience.cancel))
        return fail(error, ERROR_CANCELLED);
    db_begin(muster->db, DB_REPEATABLE);
    for (size_t i = 0; i < muster->count; i++)
        if (verdicts[i] == PROOF_PRESENT || verdicts[i] == PROOF_ABSENT)
            mark(muster->db, muster->circle, key_hex(&muster->keys[i]).text,
                 muster->tip.head.height, verdicts[i] == PROOF_PRESENT);
    if (!db_commit(muster->db, error))
        return false;

    /* The relays can prove what the node won't, though one key at a time. */
    for (size_t i = 0; i < muster->count; i++) {
        if (verdicts[i] == PROOF_PRESENT || verdicts[i] == PROOF_ABSENT)
            continue;
        struct balance balance = balance_prove(muster->reader, &muster->keys[i], patience);
        if (!balance_is_present(&balance))
            return fail_as(error, &balance.why);
        census_mark(muster->db, muster->circle, &muster->keys[i], &balance);
    }
    return true;
}

/* A name decides nothing, so one that doesn't come is only asked for again. */
static void fetch_names(struct roll_muster *muster, struct wallet *wallet, struct patience patience)
{
    int64_t now = clock_now();
    take_keys(muster, db_query(muster->db,
                               "SELECT account FROM roll WHERE circle = ?1 AND is_member"
                               " AND asked_name_at NOT BETWEEN ?2 AND ?3",
                               db_digest(muster->circle), db_int(now - NAME_KEPT_S), db_int(now)));
    if (muster->count > 0 &&
        members_fetch(wallet, muster->reader, muster->keys, muster->count, patience, NULL))
        db_run(muster->db,
               "UPDATE roll SET asked_name_at = ?3 WHERE circle = ?1 AND is_member"
               " AND asked_name_at NOT BETWEEN ?2 AND ?3",
               db_digest(muster->circle), db_int(now - NAME_KEPT_S), db_int(now));
}

bool census_prove(struct wallet *wallet, struct reader *reader, int64_t tip,
                  struct patience patience, struct error *error)
{
    SCOPED(roll_muster) muster = {wallet->db, reader, .circle = &reader_evidence(reader)->pin.id};
    if (!evidence_find(reader_evidence(reader), tip, &muster.tip) || !muster.tip.valid)
        return fail(error, ERROR_BROKEN);
    list_unproven(&muster);
    if (muster.count > 0) {
        climb_blocks(&muster, patience_share(patience, STEP_MS));
        list_unproven(&muster);
    }
    bool is_proven = muster.count == 0 || prove_each(&muster, patience, error);
    fetch_names(&muster, wallet, patience);
    return db_check(wallet->db, error) && is_proven;
}
