#include "node/serve/clerk.h"

#include "base/memory.h"
#include "node/admin/health.h"
#include "node/booking/booker.h"
#include "node/home/bell.h"
#include "node/members/clearing.h"
#include "node/members/register.h"
#include "node/sync/publisher.h"

enum {
    POLL_MS = 10,
    TICK_MS = 500,
    PAYOUT_RETRY_MS = 60000
};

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
static bool serve_oldest(const struct booker_setup *parts, struct db *db)
{
    int64_t number;
    struct errand *errand = take_oldest(db, &number);
    if (!errand)
        return false;
    struct answer answer = desk_ask(parts->desk, errand);

    /* If this node's stopping cut it short, the next node finishes it. */
    if (cancel_is_raised(parts->desk->stop))
        return false;
    publisher_store_progress(parts->publisher, db);
    db_run(db,
           "UPDATE instructions SET outcome = ?2, message = ?3, height = ?4, final = ?5"
           "  WHERE number = ?1",
           db_int(number), db_text(error_name(answer.error.code)), db_text(answer.error.message),
           db_int(answer.height), db_int(answer.final));
    return db_check(db, NULL);
}

struct clerk {
    const struct booker_setup *parts;
    struct db *db;
    struct cancel *rung;
    int64_t next_payout; /* by clock_ms() */
    bool lacks_room;
};

static void answer_bell(void *context, struct bell_answer *answer)
{
    struct clerk *clerk = context;
    answer->signs = desk_is_signing(clerk->parts->desk, &answer->trouble);
    cancel_raise(clerk->rung);
}

/* Gives how long to wait for the next round. */
static int64_t do_round(struct clerk *clerk)
{
    const struct booker_setup *parts = clerk->parts;
    struct error error;
    bool has_room = health_check_disk(parts->desk->setup->home, &error);
    if (!has_room && !clerk->lacks_room)
        setup_log(parts->desk->setup, "%s", error.message);
    clerk->lacks_room = !has_room;

    if (!desk_is_signing(parts->desk, &error))
        return error.code || parts->desk->is_following ? TICK_MS : POLL_MS;
    while (!cancel_is_raised(parts->desk->stop) && serve_oldest(parts, clerk->db))
        continue;
    if (register_is_behind(clerk->db))
        queue_put(parts->desk->errands, errand_new(ERRAND_REGISTER));
    if (parts->keyset->clearing && clock_ms() >= clerk->next_payout &&
        !clearing_pay_out(parts->desk, parts->keyset->clearing, clerk->db))
        clerk->next_payout = clock_ms() + PAYOUT_RETRY_MS;
    if (!db_check(clerk->db, &error))
        setup_log(parts->desk->setup, "%s", error.message);
    return TICK_MS;
}

void *clerk_run(void *argument)
{
    const struct booker_setup *parts = argument;
    if (parts->keyset->was_exposed)
        setup_log(parts->desk->setup, "%s", keyset_exposure_text());
    OWNED(db) *db = setup_connect(parts->desk->setup);
    OWNED(cancel) *rung = cancel_new();
    struct clerk clerk = {.parts = parts, .db = db, .rung = rung};
    struct error error;
    OWNED(bell) *bell = bell_hang(parts->desk->setup->home, answer_bell, &clerk, &error);
    if (!bell)
        setup_log(parts->desk->setup, "%s", error.message);
    while (db && !cancel_is_raised(parts->desk->stop)) {
        cancel_lower(rung);
        patience_wait(desk_patience(parts->desk, do_round(&clerk)), cancel_fd(rung));
    }
    return NULL;
}
