#include "reader/prove/balance.h"

#include "base/i18n.h"
#include "core/wire/query.h"
#include "reader/ask/call.h"
#include "reader/ask/sources.h"
#include "reader/prove/blocks.h"
#include "reader/prove/intake.h"
#include "reader/prove/snapshot.h"
#include "reader/prove/tip.h"
#include "store/forks.h"

#include <string.h>

enum {
    PROOF_HEAD_START_MS = 1000, /* then the blocks are read while the node may still answer */
    PAGE_SIZE = QUERY_VALUES_MAX,
};

const char *balance_status_name(enum balance_status status)
{
    static const char *const names[] = {
        [BALANCE_UNKNOWN] = "unknown", [BALANCE_STALE] = "stale",
        [BALANCE_PROVEN] = "proven",   [BALANCE_NOT_MEMBER] = "not_member",
        [BALANCE_BROKEN] = "broken",   [BALANCE_FORK] = "fork",
    };
    return names[status];
}

/* An account's standing on its way up to the tip. */
struct climb {
    struct reader *reader;
    const struct key *key; /* under which its standing is kept */
    struct account account;
    struct standing standing;
    struct sighting tip;
    struct node_call *call; /* for a proof, while it is awaited */
    int64_t call_height;
    bool proof_was_wrong;
};

static void climb_clear(struct climb *climb)
{
    if (climb->call)
        node_call_free(TAKE(climb->call));
}

static bool has_arrived(const struct climb *climb)
{
    return climb->standing.height >= climb->tip.height;
}

/* A block with the account's line proves it at that height, whatever lies below. */
static void jump_to_line(struct climb *climb, int64_t height)
{
    if (height <= climb->standing.height)
        return;
    OWNED(block) *block = reader_block(climb->reader, height);
    const struct line *line = block ? block_line(block, &climb->account) : NULL;
    if (!line)
        return;
    climb->standing.height = height;
    climb->standing.has_line = true;
    climb->standing.line = *line;
    climb->standing.method = BY_TIP;
}

/* Each stored block without a newer line carries the standing one height up. */
static void climb_stored_blocks(struct climb *climb)
{
    struct standing *standing = &climb->standing;
    jump_to_line(climb, climb->tip.height);
    while (!has_arrived(climb)) {
        OWNED(block) *block = reader_block(climb->reader, standing->height + 1);
        if (!block)
            return;
        const struct line *line = block_line(block, &climb->account);
        standing->height++;
        standing->method = BY_BLOCKS;
        standing->has_line |= line != NULL;
        if (line)
            standing->line = *line;
    }
}

static enum proof_verdict judge_proof(struct reader *reader, const struct api_answer *answer,
                                      const struct account *account, int64_t height)
{
    struct stored_block block;
    if (answer->type != ANSWER_PROOF || answer->proof->height != height ||
        !evidence_find(&reader->evidence, height, &block) || !block.valid ||
        (answer->proof->has_line && answer->proof->line.height > height))
        return PROOF_INVALID;
    return proof_check(answer->proof, account, &block.root);
}

static void ask_for_proof(struct climb *climb)
{
    climb_clear(climb);
    climb->call_height = climb->tip.height;
    struct api_request request = {API_PROOF, climb->account, .height = climb->call_height};
    climb->call = node_call_new(climb->reader, &request, NULL);
}

static void await_proof(struct climb *climb, struct patience patience)
{
    if (!climb->call || has_arrived(climb))
        return;
    SCOPED(api_answer) answer = {0};
    struct error why;
    if (!node_call_wait(climb->call, patience, &answer, &why) && why.code == ERROR_TIMEOUT)
        return;
    climb_clear(climb);
    enum proof_verdict verdict =
        judge_proof(climb->reader, &answer, &climb->account, climb->call_height);
    climb->proof_was_wrong |= verdict == PROOF_INVALID && answer.type == ANSWER_PROOF;
    if (verdict == PROOF_INVALID || climb->call_height <= climb->standing.height)
        return;
    climb->standing.height = climb->call_height;
    climb->standing.has_line = verdict == PROOF_PRESENT;
    climb->standing.line = answer.proof->line;
    climb->standing.method = BY_PROOF;
    climb_stored_blocks(climb);
}

static bool climb_one_page(struct climb *climb, struct patience patience, struct error *error)
{
    int64_t heights[PAGE_SIZE];
    int64_t last = min_int64(climb->tip.height, climb->standing.height + PAGE_SIZE);
    size_t count = 0;
    for (int64_t height = climb->standing.height + 1; height <= last; height++)
        heights[count++] = height;
    bool fetched = blocks_fetch(climb->reader, heights, count, patience, error);
    for (size_t i = count; i-- > 0;)
        jump_to_line(climb, heights[i]);
    climb_stored_blocks(climb);
    if (climb->standing.height >= last)
        return true;
    return fetched && fail_as_broken(climb->reader, climb->standing.height + 1, error);
}

static bool climb_by_snapshot(struct climb *climb, struct patience patience)
{
    if (!snapshot_prove(climb->reader, &climb->account, climb->tip.height, patience,
                        &climb->standing))
        return false;
    climb_stored_blocks(climb);
    return true;
}

/* The snapshot is tried once: first if the way is long, or else when a block is missing. */
static bool climb_by_relays(struct climb *climb, struct patience patience, struct error *error)
{
    bool snapshot_tried = climb->tip.height - climb->standing.height > PAGE_SIZE;
    if (snapshot_tried)
        climb_by_snapshot(climb, patience);
    while (!has_arrived(climb)) {
        if (climb_one_page(climb, patience, error)) {
            await_proof(climb, patience_within(patience, 0));
            continue;
        }
        if (error->code != ERROR_INCOMPLETE || snapshot_tried ||
            !climb_by_snapshot(climb, patience))
            return false;
        snapshot_tried = true;
    }
    return true;
}

static bool climb_to_tip(struct climb *climb, struct patience patience, struct error *error)
{
    await_proof(climb, patience_within(patience, PROOF_HEAD_START_MS));
    if (!has_arrived(climb) && climb->call_height != climb->tip.height) {
        ask_for_proof(climb);
        await_proof(climb, patience_within(patience, PROOF_HEAD_START_MS));
    }
    if (has_arrived(climb) || climb_by_relays(climb, patience, error))
        return true;
    if (error->code == ERROR_FORK)
        return false;
    await_proof(climb, patience);
    if (has_arrived(climb))
        return true;
    if (climb->proof_was_wrong)
        return failf(error, ERROR_BAD_PROOF, _("The node's proof is wrong. %s"), error->message);
    return false;
}

static bool prove_under_one_office(struct climb *climb, struct patience patience,
                                   struct error *error)
{
    struct reader *reader = climb->reader;
    /* It starts from the store again, since a change of office may have dropped blocks. */
    climb->standing = standings_recall(&reader->evidence, climb->key);
    jump_to_line(climb, climb->tip.account_height);
    climb_stored_blocks(climb);
    if (!has_arrived(climb))
        ask_for_proof(climb);
    if (!tip_confirm(reader, patience, &climb->tip, error))
        return false;
    struct stored_block tip;
    if (!evidence_find(&reader->evidence, climb->tip.height, &tip) || !tip.valid)
        return fail_as_broken(reader, climb->tip.height, error);
    climb_stored_blocks(climb);
    return climb_to_tip(climb, patience, error);
}

static bool prove(struct climb *climb, struct patience patience, struct error *error)
{
    struct reader *reader = climb->reader;
    for (;;) {
        const struct key *key = account_has_key(&climb->account) ? climb->key : NULL;
        if (!tip_sight(reader, key, patience, &climb->tip, error))
            return false;
        const struct office *office = reader_office(reader);
        bool proven = prove_under_one_office(climb, patience, error);
        if (reader_office(reader) == office)
            return proven;
        climb_clear(climb);
        *climb = (struct climb){.reader = reader, .key = climb->key, .account = climb->account};
    }
}

static struct balance describe(struct reader *reader, const struct standing *standing)
{
    const struct office *office = reader_office(reader);
    struct balance balance = {
        .status = standing->has_line ? BALANCE_STALE : BALANCE_UNKNOWN,
        .has_line = standing->has_line,
        .line = standing->line,
        .height = standing->height,
        .method = standing->method,
        .checked_at = standing->checked_at,
        .relays = office ? office->relay_count : 0,
        .alarm = forks_alarm(&reader->evidence) != ALARM_NONE,
    };
    struct stored_block block;
    if (evidence_find(&reader->evidence, standing->height, &block))
        balance.at = block.at;
    return balance;
}

/* A keyless account's standing is kept under the hash of its name. */
static struct key standing_key(const struct account *account)
{
    struct key key;
    if (!account_key(account, &key))
        memcpy(key.bytes, digest_of(account->name, strlen(account->name)).bytes, KEY_SIZE);
    return key;
}

struct balance balance_recall(struct reader *reader, const struct key *key)
{
    return balance_recall_account(reader, account_of_key(key));
}

struct balance balance_recall_account(struct reader *reader, struct account account)
{
    reader_load_offices(reader);
    struct key key = standing_key(&account);
    struct climb climb = {.reader = reader, .key = &key, .account = account};
    climb.standing = standings_recall(&reader->evidence, &key);
    jump_to_line(&climb, evidence_line_below(&reader->evidence, &key, INT64_MAX).height);

    struct balance balance = describe(reader, &climb.standing);
    if (forks_check(&reader->evidence, &balance.why))
        error_setf(&balance.why, ERROR_OFFLINE,
                   _("The relays haven't been asked, so this may be out of date."));
    if (balance.why.code == ERROR_FORK)
        balance.status = BALANCE_FORK;
    return balance;
}

static bool keep(struct climb *climb, struct error *error)
{
    struct reader *reader = climb->reader;
    db_begin(reader->evidence.db, DB_REPEATABLE);
    standings_store(&reader->evidence, climb->key, &climb->standing);
    sources_store_health(reader);
    return reader_commit(reader, error);
}

struct balance balance_prove(struct reader *reader, const struct key *key, struct patience patience)
{
    return balance_prove_account(reader, account_of_key(key), patience);
}

struct balance balance_prove_account(struct reader *reader, struct account account,
                                     struct patience patience)
{
    struct key key = standing_key(&account);
    SCOPED(climb) climb = {.reader = reader, .key = &key, .account = account};
    struct error why = {0};
    bool proven = prove(&climb, patience, &why);
    if (proven)
        climb.standing.checked_at = clock_now();
    /* What was reached is kept even if it isn't the present, so that the next try starts there. */
    proven &= keep(&climb, proven ? &why : NULL);

    struct balance balance =
        proven ? describe(reader, &climb.standing) : balance_recall_account(reader, account);
    balance.answered = climb.tip.answered;
    if (proven)
        balance.status = balance.has_line ? BALANCE_PROVEN : BALANCE_NOT_MEMBER;
    else if (balance.status != BALANCE_FORK)
        balance.why = why;
    if (balance.why.code == ERROR_BROKEN)
        balance.status = BALANCE_BROKEN;
    return balance;
}

bool balance_is_counting(const struct reader *reader, const struct balance *balance)
{
    const struct roll_call *roll_call = &reader->roll_call;
    return roll_call->answered > balance->answered ||
           (roll_call->question && question_count(roll_call->question, ANSWER_OWED) > 0);
}

bool balance_recount(struct reader *reader, struct balance *balance)
{
    questions_drain(reader);
    balance->answered = reader->roll_call.answered;
    return intake_answers(reader, NULL) && !reader->succession.event;
}

bool balance_fetch_proof(struct reader *reader, const struct key *key, int64_t height,
                         struct patience patience, struct proof *proof, struct error *error)
{
    struct api_request request = {API_PROOF, account_of_key(key), .height = height};
    SCOPED(api_answer) answer = {0};
    if (!call_node(reader, &request, patience, &answer, error))
        return false;
    if (answer.type != ANSWER_PROOF)
        return fail(error, ERROR_BAD_ANSWER);
    if (judge_proof(reader, &answer, &request.account, height) == PROOF_INVALID)
        return fail(error, ERROR_BAD_PROOF);
    *proof = *answer.proof;
    return true;
}
