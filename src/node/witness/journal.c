#include "node/witness/journal.h"

#include "base/memory.h"
#include "node/home/schema.h"

enum {
    DOUBLE_VOTES_KEPT = 20 /* of one key: the first convict it as well as more would */
};

/* A slot is `kind`, `number` (a height or a day) and `recovery`. */
const char journal_schema_2[] =
    "CREATE TABLE votes ("
    "  kind INTEGER NOT NULL, number INTEGER NOT NULL, recovery BLOB NOT NULL,"
    "  step INTEGER NOT NULL, round INTEGER NOT NULL, digest BLOB NOT NULL,"
    "  signature BLOB NOT NULL, valid_round INTEGER NOT NULL,"
    "  signer INTEGER NOT NULL, is_valid INTEGER NOT NULL, proposed TEXT);"
    "CREATE TABLE recoveries ("
    "  height INTEGER NOT NULL, lost BLOB NOT NULL, act TEXT NOT NULL, PRIMARY KEY (height, lost));"
    "CREATE TABLE double_votes ("
    "  key BLOB NOT NULL, kind INTEGER NOT NULL, number INTEGER NOT NULL, recovery BLOB NOT NULL,"
    "  step INTEGER NOT NULL, round INTEGER NOT NULL, digest BLOB NOT NULL,"
    "  signature BLOB NOT NULL, valid_round INTEGER NOT NULL, rival_digest BLOB NOT NULL,"
    "  rival_signature BLOB NOT NULL, rival_valid_round INTEGER NOT NULL,"
    "  UNIQUE (key, kind, number));"
    "CREATE TABLE attendance ("
    "  key BLOB PRIMARY KEY, voted_height INTEGER NOT NULL DEFAULT 0,"
    "  voted_at INTEGER NOT NULL DEFAULT 0, held_height INTEGER NOT NULL DEFAULT 0,"
    "  pinged_at INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;";

static int64_t number_of(const struct slot *slot)
{
    return slot->kind == KIND_BLOCK ? slot->height : slot->day.number;
}

#define SLOT_VALUES(slot) \
    db_int((slot)->kind), db_int(number_of(slot)), db_digest(&(slot)->recovery)
#define WORD_VALUES(vote)                                                    \
    db_digest(&(vote)->digest), db_blob(&(vote)->signature, SIGNATURE_SIZE), \
        db_int((vote)->valid_round)

/* Its step and round, and from column `word` on what WORD_VALUES wrote. */
static struct witness_vote read_vote(const struct rows *rows, int word)
{
    struct witness_vote vote = {
        .step = (enum step)rows_int(rows, 0),
        .round = rows_int(rows, 1),
        .digest = rows_digest(rows, word),
        .valid_round = rows_int(rows, word + 2),
    };
    rows_blob(rows, word + 1, &vote.signature, SIGNATURE_SIZE);
    return vote;
}

void journal_write(struct db *db, const struct slot *slot, const struct witness_vote *vote,
                   const struct event *proposed)
{
    SCOPED(buf) text = {0};
    if (proposed)
        json_put_event(&text, NULL, proposed);
    db_run(db, "INSERT INTO votes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
           SLOT_VALUES(slot), db_int(vote->step), db_int(vote->round), WORD_VALUES(vote),
           db_int((int64_t)vote->signer), db_int(vote->is_valid), db_text(text.data));
}

void journal_forget_before(struct db *db, const struct slot *slot)
{
    db_run(db, "DELETE FROM votes WHERE kind = ?1 AND number < ?2", db_int(slot->kind),
           db_int(number_of(slot) - (slot->kind == KIND_SEAL)));
}

struct votes journal_votes(struct db *db, const struct slot *slot)
{
    struct votes votes = {0};
    SCOPED(rows) rows =
        db_query(db,
                 "SELECT step, round, digest, signature, valid_round, signer, is_valid FROM votes"
                 "  WHERE kind = ?1 AND number = ?2 AND recovery = ?3 ORDER BY rowid",
                 SLOT_VALUES(slot));
    while (rows_next(&rows)) {
        struct witness_vote vote = read_vote(&rows, 2);
        vote.signer = (size_t)rows_int(&rows, 5) % SIGNERS_MAX;
        vote.is_valid = rows_int(&rows, 6);
        ARRAY_PUSH(votes.items, votes.count, vote);
    }
    return votes;
}

struct event *journal_proposed(struct db *db, const struct slot *slot, const struct digest *digest)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT proposed FROM votes WHERE kind = ?1 AND number = ?2"
                                 "  AND recovery = ?3 AND digest = ?4 AND proposed IS NOT NULL",
                                 SLOT_VALUES(slot), db_digest(digest));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

void journal_set_recovery(struct db *db, int64_t height, const struct digest *lost,
                          const struct event *act)
{
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, act);
    db_run(db, "REPLACE INTO recoveries VALUES (?1, ?2, ?3)", db_int(height), db_digest(lost),
           db_text(text.data));
}

struct event *journal_recovery(struct db *db, int64_t height, const struct digest *lost)
{
    SCOPED(rows) rows = db_query(db, "SELECT act FROM recoveries WHERE height = ?1 AND lost = ?2",
                                 db_int(height), db_digest(lost));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

bool journal_accuse(struct db *db, const struct slot *slot, const struct key *witness,
                    const struct witness_vote *vote, const struct witness_vote *rival)
{
    return db_number(db, "SELECT count(*) FROM double_votes WHERE key = ?1", db_key(witness)) <
               DOUBLE_VOTES_KEPT &&
           db_run(db,
                  "INSERT OR IGNORE INTO double_votes"
                  "  VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
                  db_key(witness), SLOT_VALUES(slot), db_int(vote->step), db_int(vote->round),
                  WORD_VALUES(vote), WORD_VALUES(rival));
}

void journal_note_vote(struct db *db, const struct key *witness, int64_t height, int64_t at)
{
    db_run(db,
           "INSERT INTO attendance (key, voted_height, voted_at) VALUES (?1, ?2, ?3)"
           "  ON CONFLICT DO UPDATE SET voted_height = ?2, voted_at = ?3",
           db_key(witness), db_int(height), db_int(at));
}

void journal_note_ping(struct db *db, const struct key *witness, int64_t height, int64_t at)
{
    db_run(db,
           "INSERT INTO attendance (key, held_height, pinged_at) VALUES (?1, ?2, ?3)"
           "  ON CONFLICT DO UPDATE SET held_height = ?2, pinged_at = ?3",
           db_key(witness), db_int(height), db_int(at));
}

struct attendance journal_attendance(struct db *db, const struct key *witness)
{
    SCOPED(rows) rows = db_query(
        db, "SELECT voted_height, voted_at, held_height, pinged_at FROM attendance WHERE key = ?1",
        db_key(witness));
    if (!rows_next(&rows))
        return (struct attendance){0};
    return (struct attendance){rows_int(&rows, 0), rows_int(&rows, 1), rows_int(&rows, 2),
                               rows_int(&rows, 3)};
}

struct double_vote *journal_double_votes(struct db *db, size_t *count)
{
    struct double_vote *all = NULL;
    *count = 0;
    SCOPED(rows) rows =
        db_query(db, "SELECT step, round, digest, signature, valid_round, rival_digest,"
                     "  rival_signature, rival_valid_round, key, kind, number, recovery"
                     "  FROM double_votes ORDER BY rowid DESC");
    while (rows_next(&rows)) {
        int64_t number = rows_int(&rows, 10);
        struct double_vote one = {
            rows_key(&rows, 8),
            {(enum kind)rows_int(&rows, 9), number, {number}, rows_digest(&rows, 11)},
            {read_vote(&rows, 2), read_vote(&rows, 5)},
        };
        ARRAY_PUSH(all, *count, one);
    }
    return all;
}
