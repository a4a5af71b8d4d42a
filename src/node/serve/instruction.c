#include "node/serve/instruction.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/admin/health.h"
#include "node/home/schema.h"
#include "node/members/clearing.h"
#include "node/members/register.h"
#include "node/serve/node.h"
#include "node/sync/publisher.h"

enum {
    INSTRUCTION_MS = 30000,
    POLL_MS = 10,
    TICK_MS = 500,
    PAYOUT_RETRY_MS = 60000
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

struct waiting {
    struct node_home *home;
    const struct node_setup *setup;
    struct db *db;
    struct node *own; /* started for this instruction */
};

/* False if no node will take the instruction. */
static bool see_to_node(struct waiting *waiting, struct error *why)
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

static bool await_outcome(struct waiting *waiting, int64_t number, struct cancel *cancel,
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
    struct waiting waiting = {.home = home, .setup = setup, .db = db};
    bool done = await_outcome(&waiting, number, cancel, height, error);
    if (waiting.own) {
        publisher_linger(waiting.own->parts.publisher, patience_for(LINGER_MS, cancel));
        node_free(waiting.own);
    }
    node_home_unlock(home);
    return done;
}

static struct errand *take_oldest(struct db *db, int64_t *number)
{
    *number = db_number(db, "SELECT min(number) FROM instructions WHERE outcome IS NULL");
    if (*number == 0 ||
        !db_run(db, "UPDATE instructions SET taken = 1 WHERE number = ?1", db_int(*number)))
        return NULL;
    SCOPED(rows) rows = db_query(
        db,
        "SELECT type, key, credit, url, operator, stewards, length(stewards), required, notice,"
        "  writes_off FROM instructions WHERE number = ?1",
        db_int(*number));
    if (!rows_next(&rows))
        return NULL;

    OWNED(errand) *errand = errand_new((enum errand_type)rows_int(&rows, 0));
    errand->key = rows_key(&rows, 1);
    errand->has_limit = !rows_is_null(&rows, 2);
    errand->limit = rows_amount(&rows, 2);
    errand->relay_operator = rows_is_null(&rows, 4) ? NULL : xstrdup(rows_text(&rows, 4));
    if (errand->type == ERRAND_APPOINT) {
        struct appointment *heart = errand->appointment = xmalloc(sizeof *heart);
        *heart = (struct appointment){
            .stewards.count = min_size((size_t)rows_int(&rows, 6) / KEY_SIZE, STEWARDS_MAX),
            .stewards.required = (size_t)rows_int(&rows, 7),
            .notice_s = rows_int(&rows, 8),
            .writes_off = rows_int(&rows, 9),
        };
        rows_blob(&rows, 5, heart->stewards.keys, heart->stewards.count * KEY_SIZE);
    }
    enum url_use use = errand->type == ERRAND_API ? URL_API : URL_RELAY;
    if (!rows_is_null(&rows, 3) && !url_parse(&errand->url, rows_text(&rows, 3), use, NULL))
        return NULL;
    return TAKE(errand);
}

/* False if none could be carried out. */
static bool serve_oldest(struct node *node, struct db *db)
{
    int64_t number;
    struct errand *errand = take_oldest(db, &number);
    if (!errand)
        return false;
    struct answer answer = desk_ask(node->desk, errand);

    /* If this node's stopping cut it short, the next node finishes it. */
    if (cancel_is_raised(node->desk->stop))
        return false;
    publisher_store_progress(node->parts.publisher, db);
    db_run(db,
           "UPDATE instructions SET outcome = ?2, message = ?3, height = ?4, final = ?5"
           "  WHERE number = ?1",
           db_int(number), db_text(error_name(answer.error.code)), db_text(answer.error.message),
           db_int(answer.height), db_int(answer.final));
    return db_check(db, NULL);
}

struct clerk {
    struct node *node;
    struct db *db;
    struct cancel *rung;
    int64_t next_payout; /* by clock_ms() */
    bool lacks_room;
};

static void answer_bell(void *context, struct bell_answer *answer)
{
    struct clerk *clerk = context;
    answer->signs = desk_is_signing(clerk->node->desk, &answer->trouble);
    cancel_raise(clerk->rung);
}

/* Gives how long to wait for the next round. */
static int64_t do_round(struct clerk *clerk)
{
    struct node *node = clerk->node;
    struct error error;
    bool has_room = health_check_disk(node->setup.home, &error);
    if (!has_room && !clerk->lacks_room)
        setup_log(&node->setup, "%s", error.message);
    clerk->lacks_room = !has_room;

    if (!desk_is_signing(node->desk, &error))
        return error.code || node->desk->is_following ? TICK_MS : POLL_MS;
    while (!cancel_is_raised(node->desk->stop) && serve_oldest(node, clerk->db))
        continue;
    if (register_is_behind(clerk->db))
        queue_put(node->desk->errands, errand_new(ERRAND_REGISTER));
    if (node->keyset.clearing && clock_ms() >= clerk->next_payout &&
        !clearing_pay_out(node->desk, node->keyset.clearing, clerk->db))
        clerk->next_payout = clock_ms() + PAYOUT_RETRY_MS;
    if (!db_check(clerk->db, &error))
        setup_log(&node->setup, "%s", error.message);
    return TICK_MS;
}

void *clerk_run(void *argument)
{
    struct node *node = argument;
    if (node->keyset.was_exposed)
        setup_log(&node->setup, "%s", keyset_exposure_text());
    OWNED(db) *db = setup_connect(&node->setup);
    OWNED(cancel) *rung = cancel_new();
    struct clerk clerk = {.node = node, .db = db, .rung = rung};
    struct error error;
    OWNED(bell) *bell = bell_hang(node->setup.home, answer_bell, &clerk, &error);
    if (!bell)
        setup_log(&node->setup, "%s", error.message);
    while (db && !cancel_is_raised(node->desk->stop)) {
        cancel_lower(rung);
        patience_wait(desk_patience(node->desk, do_round(&clerk)), cancel_fd(rung));
    }
    return NULL;
}
