#include "node/serve/instruction.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/home/bell.h"
#include "node/home/schema.h"
#include "node/serve/node.h"
#include "node/sync/publisher.h"

enum {
    INSTRUCTION_MS = 30000,
    POLL_MS = 10
};

const char instructions_schema_2[] = "ALTER TABLE instructions ADD stewards BLOB;"
                                     "ALTER TABLE instructions ADD required INTEGER;"
                                     "ALTER TABLE instructions ADD notice INTEGER;"
                                     "ALTER TABLE instructions ADD writes_off INTEGER;";

static int64_t place(struct db *db, const struct instruction *instruction, struct error *error)
{
    db_begin(db, DB_DURABLE);
    int64_t number = db_number(
        db,
        "INSERT INTO instructions (type, key, credit, url, operator) VALUES (?1, ?2, ?3, ?4, ?5)"
        "  RETURNING number",
        db_int(instruction->type), db_key(&instruction->key),
        instruction->has_limit ? db_amount(instruction->limit) : db_text(NULL),
        db_text(instruction->url ? instruction->url->text : NULL),
        db_text(instruction->relay_operator));
    const struct appointment *heart = instruction->appointment;
    if (heart)
        db_run(db,
               "UPDATE instructions SET stewards = ?2, required = ?3, notice = ?4, writes_off = ?5"
               "  WHERE number = ?1",
               db_int(number), db_blob(heart->stewards.keys, heart->stewards.count * KEY_SIZE),
               db_int((int64_t)heart->stewards.required), db_int(heart->notice_s),
               db_int(heart->writes_off));
    return db_commit(db, error) ? number : 0;
}

/* False while it isn't done. */
static bool read_outcome(struct db *db, int64_t number, int64_t *height, struct error *outcome)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT outcome, message, height, final FROM instructions"
                                 "  WHERE number = ?1 AND outcome IS NOT NULL",
                                 db_int(number));
    if (!rows_next(&rows))
        return false;
    *height = rows_int(&rows, 2);
    error_setf(outcome, error_from_name(rows_text(&rows, 0)), "%s", rows_text(&rows, 1));
    if (!outcome->code && !rows_int(&rows, 3))
        error_setf(outcome, ERROR_NOT_FINAL,
                   _("It is booked in block %lld, which too few relays hold yet. The node sends it "
                     "on while it runs: see \"krog-node status\"."),
                   (long long)*height);
    return true;
}

/* An instruction that nobody has taken is withdrawn, so that it can't surprise anyone later. */
static bool give_up(struct db *db, int64_t number, const struct error *why, struct error *error)
{
    if (db_run(db, "DELETE FROM instructions WHERE number = ?1 AND NOT taken", db_int(number)))
        return failf(error, why->code, _("Nothing was booked. %s"), why->message);
    return failf(error, ERROR_TIMEOUT,
                 _("The node has the instruction, but hasn't finished it. Run this again to see."));
}

struct instruction_wait {
    struct node_home *home;
    const struct node_setup *setup;
    struct db *db;
    struct node *own; /* started for this instruction */
};

/* False if no node will take the instruction. */
static bool see_to_node(struct instruction_wait *waiting, struct error *why)
{
    if (waiting->own)
        return desk_is_signing(waiting->own->desk, why) || !why->code;
    if (node_home_lock(waiting->home, patience_for(0, NULL), NULL)) {
        waiting->own = node_start(waiting->setup, why);
        return waiting->own != NULL;
    }
    struct bell_answer answer = bell_ring(waiting->home);
    *why = answer.trouble;
    return answer.signs || !why->code;
}

static bool await_outcome(struct instruction_wait *waiting, int64_t number, struct cancel *cancel,
                          int64_t *height, struct error *error)
{
    struct patience patience = patience_for(INSTRUCTION_MS, cancel);
    struct error why;
    while (!read_outcome(waiting->db, number, height, &why)) {
        if (!see_to_node(waiting, &why))
            return give_up(waiting->db, number, &why, error);
        if (!patience_sleep(patience, POLL_MS)) {
            error_set(&why, cancel_is_raised(cancel) ? ERROR_CANCELLED : ERROR_TIMEOUT);
            return give_up(waiting->db, number, &why, error);
        }
    }
    db_run(waiting->db, "DELETE FROM instructions WHERE number = ?1", db_int(number));
    return !why.code || fail_as(error, &why);
}

bool instruction_carry_out(const struct instruction *instruction, struct node_home *home,
                           struct db *db, const struct node_setup *setup, struct cancel *cancel,
                           int64_t *height, struct error *error)
{
    int64_t number = place(db, instruction, error);
    if (number == 0)
        return false;
    struct instruction_wait waiting = {.home = home, .setup = setup, .db = db};
    bool done = await_outcome(&waiting, number, cancel, height, error);
    if (waiting.own) {
        publisher_linger(waiting.own->parts.publisher, patience_for(LINGER_MS, cancel));
        node_free(waiting.own);
    }
    node_home_unlock(home);
    return done;
}
