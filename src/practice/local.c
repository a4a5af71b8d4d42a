#include "practice/local.h"

#include "base/memory.h"
#include "node/home/keyset.h"

void local_relays_clear(struct local_relays *relays)
{
    for (size_t i = 0; i < LOCAL_RELAYS; i++)
        local_relay_release(&relays->items[i]);
    *relays = (struct local_relays){0};
}

bool local_relays_start(struct local_relays *relays, struct error *error)
{
    for (size_t i = 0; i < LOCAL_RELAYS; i++) {
        relays->items[i] = local_relay_new(error);
        if (!relays->items[i])
            return false;
    }
    return true;
}

bool local_circle_found(const struct local_circle *circle, const struct local_relays *relays,
                        uint16_t api_port, const struct node_home *home, struct error *error)
{
    static const char *const operators[LOCAL_RELAYS] = {"practice-1", "practice-2", "practice-3",
                                                        "practice-4"};
    AUTO_FREE char *api = xasprintf("http://127.0.0.1:%d", api_port);
    struct founding founding = {
        .name = circle->name,
        .currency = circle->currency,
        .tz = "UTC",
        .morning = USUAL_MORNING,
        .rate_source = "sample",
        .rate_description = "Sample rates",
        .roster = {.signer_count = circle->witnesses, .api = api, .params = PARAMS_DEFAULT},
    };
    for (size_t i = 0; i < LOCAL_RELAYS; i++)
        founding.roster.relays[founding.roster.relay_count++] =
            (struct roster_relay){local_relay_url(relays->items[i])->text, operators[i]};
    return founding_carry_out(&founding, &(struct policy){.allow_local = true}, home, error);
}

bool local_circle_share_out(struct node_home *const *homes, size_t count, struct error *error)
{
    OWNED(db) *db = node_home_open(homes[0], error);
    for (size_t i = 1; db && i < count; i++) {
        AUTO_FREE char *ledger = node_home_file(homes[i], "ledger.db");
        if (!keyset_give_away(homes[0], i, homes[i], error))
            return false;
        db_run(db, "VACUUM INTO ?1", db_text(ledger));
    }
    return db && db_check(db, error);
}
