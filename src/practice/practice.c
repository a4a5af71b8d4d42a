#include "practice/practice.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "node/serve/endpoint.h"
#include "node/serve/node.h"
#include "node/trade/rates.h"
#include "practice/cast.h"
#include "practice/local.h"
#include "practice/stalls.h"

enum {
    NEWCOMER_LIMIT = 50000,
    PARTNER_LIMIT = 100000000,
    WITNESSES_MAX = 4
};

static const struct actor_part valley_parts[] = {
    {"Ana Novak (made up)", 0, ""},
    {"Bakery (made up)", 350, "bread"},
    {"Bor Kovač (made up)", 4000, "firewood"},
};

static const struct actor_part harbour_parts[] = {
    {"Bike Shop (made up)", 2000, "new tyre"},
    {"Mia Reed (made up)", 0, ""},
};

static const struct script {
    struct local_circle circle;
    const struct actor_part *parts;
    size_t part_count;
} scripts[PRACTICE_CIRCLES] = {
    {{"Practice Valley", {"EUR"}, WITNESSES_MAX}, valley_parts, ARRAY_LEN(valley_parts)},
    {{"Practice Harbour", {"USD"}, 1}, harbour_parts, ARRAY_LEN(harbour_parts)},
};

struct stage {
    struct endpoint *endpoint;
    struct link link;

    /* One of each for every witness. The first is the proposer's. */
    struct node_home *homes[WITNESSES_MAX];
    struct net *nets[WITNESSES_MAX];
    struct node *nodes[WITNESSES_MAX];
    struct cast *cast;
    struct stalls *stalls;
};

struct practice {
    char *folder;
    struct local_relays relays;
    struct stage stages[PRACTICE_CIRCLES];
};

/* Stores the sample rates, and learns the link. */
static bool store_sample_rates(struct stage *stage, struct error *error)
{
    struct quote rates = {.source_at = clock_now(), .rates = {{{"USD"}, 1085000}}, .rate_count = 1};
    OWNED(db) *db = node_home_open(stage->homes[0], error);
    OWNED(office) *office = db ? books_office(db, error) : NULL;
    if (!office)
        return false;
    stage->link = link_of_office(office, LINK_HINTS_MAX);
    return rates_store(db, &rates, error);
}

static bool build_stage(struct practice *practice, size_t index, struct error *error)
{
    struct stage *stage = &practice->stages[index];
    const struct local_circle *circle = &scripts[index].circle;
    for (size_t i = 0; i < circle->witnesses; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s-%zu", practice->folder, circle->currency.code, i);
        if (!(stage->homes[i] = node_home_new(path, error)) || !(stage->nets[i] = net_new(error)))
            return false;
    }
    stage->endpoint = endpoint_new("127.0.0.1", 0, NULL, error);
    return stage->endpoint &&
           local_circle_found(circle, &practice->relays, endpoint_port(stage->endpoint),
                              stage->homes[0], error) &&
           local_circle_share_out(stage->homes, circle->witnesses, error) &&
           store_sample_rates(stage, error);
}

static bool set_policy(const struct practice *practice, size_t index, const struct node_home *home,
                       struct error *error)
{
    size_t other = (index + 1) % PRACTICE_CIRCLES;
    AUTO_FREE char *name = xstrdup(scripts[other].circle.name);
    struct partner partner = {
        practice->stages[other].link, name, scripts[other].circle.currency, {PARTNER_LIMIT}};
    struct policy policy = {
        .open = true,
        .limit = {NEWCOMER_LIMIT},
        .unasked_limit = {NEWCOMER_LIMIT},
        .partners = &partner,
        .partner_count = 1,
    };
    return policy_save(&policy, home, error);
}

static bool open_stage(struct practice *practice, size_t index, FILE *log, struct cancel *cancel,
                       struct error *error)
{
    struct stage *stage = &practice->stages[index];

    /* The proposer comes last, so that the others hear its first block. */
    for (size_t i = scripts[index].circle.witnesses; i-- > 0;) {
        struct node_setup setup = {
            .home = stage->homes[i], .net = stage->nets[i], .allow_local = true, .serves = true};
        if (!set_policy(practice, index, setup.home, error) ||
            !(stage->nodes[i] = node_start(&setup, error)))
            return false;
    }
    struct desk *desk = stage->nodes[0]->desk;
    endpoint_serve(stage->endpoint, desk->ledger, desk->errands, true);
    stage->cast =
        cast_new(desk, scripts[index].parts, scripts[index].part_count, log, cancel, error);
    stage->stalls = stage->cast ? stalls_new(stage->cast, desk->setup, cancel, error) : NULL;
    return stage->stalls != NULL;
}

struct practice *practice_new(FILE *log, struct cancel *cancel, struct error *error)
{
    OWNED(practice) *practice = xcalloc(1, sizeof *practice);
    practice->folder = scratch_folder_new(error);
    if (!practice->folder || !local_relays_start(&practice->relays, error))
        return NULL;
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++)
        if (!build_stage(practice, i, error))
            return NULL;
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++)
        if (!open_stage(practice, i, log, cancel, error))
            return NULL;
    return TAKE(practice);
}

void practice_free(struct practice *practice)
{
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++) {
        struct stage *stage = &practice->stages[i];
        stalls_release(&stage->stalls);
        cast_release(&stage->cast);
        endpoint_release(&stage->endpoint);
        for (size_t witness = 0; witness < WITNESSES_MAX; witness++)
            if (stage->nodes[witness])
                cancel_raise(stage->nodes[witness]->desk->stop);
        for (size_t witness = 0; witness < WITNESSES_MAX; witness++) {
            node_release(&stage->nodes[witness]);
            net_release(&stage->nets[witness]);
            node_home_release(&stage->homes[witness]);
        }
    }
    local_relays_clear(&practice->relays);
    if (practice->folder)
        folder_remove(practice->folder);
    free(practice->folder);
    free(practice);
}

struct link practice_link(const struct practice *practice, size_t circle)
{
    return practice->stages[circle].link;
}

struct cast *practice_cast(const struct practice *practice, size_t circle)
{
    return practice->stages[circle].cast;
}

bool practice_take_request(struct practice *practice, const char *text, struct error *error)
{
    struct link link;
    if (!link_parse(&link, text, true, error))
        return false;
    if (link.expires > 0 && link.expires < clock_now())
        return fail(error, ERROR_REQUEST_EXPIRED);
    for (size_t i = 0; i < PRACTICE_CIRCLES && link.has_receiver; i++) {
        if (pin_equal(&link.pin, &practice->stages[i].link.pin)) {
            cast_take_request(practice->stages[i].cast, &link);
            return true;
        }
    }
    return failf(error, ERROR_BAD_LINK,
                 _("That isn't a request in a practice circle. Make one with \"krog request\"."));
}

void practice_tick(struct practice *practice)
{
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++) {
        stalls_tick(practice->stages[i].stalls);
        cast_tick(practice->stages[i].cast);
    }
}
