#include "node/admin/clerk.h"

#include "base/text.h"
#include "node/admin/clearing.h"
#include "node/admin/instruction.h"

#include <unistd.h>

enum {
    TICK_MS = 500,
    STARTING_TICK_MS = 10,
    PAYOUT_RETRY_MS = 60000,
    RINGS_READ = 256
};

struct clerk {
    struct node *node;
    struct db *db;
    int64_t next_payout; /* by clock_ms() */
};

bool clerk_recall_health(struct db *db, struct error *trouble)
{
    *trouble = (struct error){0};
    SCOPED(rows) rows = db_query(db, "SELECT signing, trouble, message FROM health");
    if (!rows_next(&rows))
        return false;
    error_setf(trouble, error_from_name(rows_text(&rows, 1)), "%s", rows_text(&rows, 2));
    return rows_int(&rows, 0);
}

static void store_health(struct db *db, bool signing, const struct error *trouble)
{
    struct error stored;
    if (clerk_recall_health(db, &stored) != signing || stored.code != trouble->code ||
        !text_equal(stored.message, trouble->message))
        db_run(db, "INSERT OR REPLACE INTO health VALUES (1, ?1, ?2, ?3)", db_int(signing),
               db_text(error_name(trouble->code)), db_text(trouble->message));
}

/* Gives how long to wait for the next round. */
static int64_t do_round(struct clerk *clerk)
{
    struct node *node = clerk->node;
    struct error trouble;
    bool signing = node_is_signing(node, &trouble);
    store_health(clerk->db, signing, &trouble);

    while (signing && !cancel_is_raised(node->stop) && instructions_serve_one(node, clerk->db))
        continue;
    if (signing && clock_ms() >= clerk->next_payout && !clearing_pay_out(node, clerk->db))
        clerk->next_payout = clock_ms() + PAYOUT_RETRY_MS;

    struct error error;
    if (!db_check(clerk->db, &error))
        node_log(node, "%s", error.message);
    return signing || trouble.code ? TICK_MS : STARTING_TICK_MS;
}

void *clerk_run(void *argument)
{
    struct node *node = argument;
    OWNED(db) *db = node_connect(node);
    if (!db)
        return NULL;

    /* Once the bell hangs, commands believe what is stored, so the last run's word must go. */
    struct error error = {0};
    store_health(db, false, &error);
    int bell = node_home_hang_bell(node->setup.home, &error);
    if (bell < 0)
        node_log(node, "%s", error.message);

    struct clerk clerk = {.node = node, .db = db};
    while (!cancel_is_raised(node->stop)) {
        char rings[RINGS_READ];
        if (patience_wait(node_patience(node, do_round(&clerk)), bell))
            while (read(bell, rings, sizeof rings) > 0)
                continue;
    }
    if (bell >= 0)
        close(bell);
    return NULL;
}
