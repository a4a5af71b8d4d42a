#include "node/sync/filler.h"

#include "base/memory.h"
#include "core/rules/heart.h"
#include "node/errands/desk.h"
#include "node/sync/roster.h"

enum {
    TICK_MS = 500,
    RETRY_MOST_MS = 60000
};

static bool fill_and_list(struct desk *desk, struct db *db, const struct act *proposal,
                          struct error *error)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    if (!url_is_allowed(&proposal->url, desk->setup->allow_local, error) ||
        !roster_fill_relay(desk->setup, db, office, &proposal->url, desk->stop, error))
        return false;
    struct errand *errand = errand_new(ERRAND_LISTING);
    errand->proposal = proposal->id;
    *error = desk_ask(desk, errand).error;
    return !error->code;
}

/* False if a relay that is due stays unlisted. */
static bool fill_due_relays(struct desk *desk, struct db *db, struct error *error)
{
    struct state state = books_state(db);
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&state, &count);
    bool all_listed = true;
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal proposal;
        struct error why;
        if (agenda[i].type == ACT_RELAY_ADD && agenda[i].due > 0 && agenda[i].due <= clock_now() &&
            heart_proposal(&proposal, &state, &agenda[i].id) &&
            !fill_and_list(desk, db, &proposal.act, &why))
            all_listed = fail_as(error, &why);
    }
    return db_check(db, error) && all_listed;
}

void *filler_run(void *argument)
{
    struct desk *desk = argument;
    OWNED(db) *db = setup_connect(desk->setup);
    for (size_t failures = 0; db && desk_await_signing(desk);) {
        struct error error;
        failures = fill_due_relays(desk, db, &error) ? 0 : failures + 1;
        if (failures == 1 && !cancel_is_raised(desk->stop))
            setup_log(desk->setup, "%s", error.message);
        patience_sleep(desk_patience(desk, NEVER), backoff_ms(failures, TICK_MS, RETRY_MOST_MS));
    }
    return NULL;
}
