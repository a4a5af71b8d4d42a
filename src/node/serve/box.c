#include "node/serve/box.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "node/home/bell.h"
#include "node/sync/parcel.h"
#include "node/witness/enlist.h"
#include "relay/refill.h"
#include "relay/relay.h"

#define RELAY_FILE "relay.db"

enum {
    LOOK_EVERY_MS = 250,
    RETRY_FIRST_MS = 250,
    RETRY_MOST_MS = 30000
};

/* How far this run has got with a hosted circle. */
struct upkeep {
    bool has_caught_up;
    size_t failures;
    int64_t due; /* by clock_ms() */
};

struct box {
    struct node_setup setup;
    struct relay *relay;
    struct endpoint *endpoint;
    struct bell *bell; /* unless a node answers it */
    struct cancel *stop;
    pthread_t keeper;

    /* For the keeper */
    struct db *db;
    struct upkeep *upkeeps; /* by the circle's number */
    size_t upkeep_count;
    bool is_unwell;
};

struct db *box_open(const struct node_home *home, struct error *error)
{
    AUTO_FREE char *path = node_home_file(home, RELAY_FILE);
    return relay_db_open(path, error);
}

bool box_exists(const struct node_home *home)
{
    AUTO_FREE char *path = node_home_file(home, RELAY_FILE);
    return file_exists(path);
}

bool box_serves(const struct url *api, const struct url *relay)
{
    return text_equal(api->host, relay->host) && api->port == relay->port;
}

/*
 * A proxy may send another path of that host to another relay, unless the home has said it is ours.
 */
const struct url *box_own_relay(const struct node_home *home, const struct office *office)
{
    OWNED(db) *db = box_exists(home) ? box_open(home, NULL) : NULL;
    struct hosted_circle circle;
    struct url api;
    bool is_known = db && hosted_find(db, &office->pin.id, &circle);
    if (!witness_own_api(&api, home, office) ||
        (is_known && circle.hosting != HOSTING_FILLING && circle.hosting != HOSTING_FILLED))
        return NULL;
    for (size_t i = 0; i < office->relay_count; i++) {
        const struct url *relay = &office->relays[i].url;
        if (box_serves(&api, relay) && (is_known || text_equal(relay->path, api.path)))
            return relay;
    }
    return NULL;
}

bool box_pin(struct db *db, const struct link *link, bool allow_local, enum hosting hosting,
             struct hosted_circle *circle, struct error *error)
{
    bool is_pinned =
        hosted_add(db, link, allow_local, hosting) && hosted_find(db, &link->pin.id, circle);
    return db_check(db, error) && (is_pinned || fail(error, ERROR_WRONG_GENESIS));
}

/* The home's own ledger, if it is that circle's. */
static struct db *ledger_of(const struct node_home *home, const struct pin *pin)
{
    OWNED(db) *db = node_home_open(home, NULL);
    OWNED(office) *office = db ? books_office(db, NULL) : NULL;
    return office && pin_equal(&office->pin, pin) ? TAKE(db) : NULL;
}

static bool copy_ledger(struct db *ledger, const struct refill *refill, struct error *error)
{
    for (enum track track = 0; track < TRACK_COUNT; track++) {
        int64_t last = track_end(ledger, track);
        int64_t after =
            track == TRACK_BLOCKS ? hosted_first_gap(refill->db, &refill->circle, 1) - 1 : 0;
        while (after < last) {
            SCOPED(parcel) parcel = {0};
            parcel_load(&parcel, ledger, track, after, last);
            if (cancel_is_raised(refill->cancel))
                return fail(error, ERROR_CANCELLED);
            if (!writer_copy(refill->writer, parcel.events, parcel.count, NULL, error))
                return false;
            after = parcel.count > 0 ? parcel.positions[parcel.count - 1] : last;
        }
        /* A block is refused only if this machine's clock is far behind it. */
        if (track == TRACK_BLOCKS && hosted_first_gap(refill->db, &refill->circle, 1) <= last)
            return db_check(ledger, error) &&
                   failf(
                       error, ERROR_CLOCK,
                       _("This machine's clock is behind the circle's last block. Set the clock."));
    }
    return db_check(ledger, error);
}

/*
 * The node publishes nothing until its relays answer, so its own is filled from its ledger. Notes
 * in the database how it went, for `host` and `status` to read.
 */
static bool fill(const struct node_home *home, const struct refill *refill, struct error *error)
{
    const struct hosted_circle *circle = &refill->circle;
    OWNED(db) *ledger = circle->hosting != HOSTING_FILLED ? ledger_of(home, &circle->pin) : NULL;
    bool is_done = ledger ? copy_ledger(ledger, refill, error) : refill_run(refill, error);
    if (circle->hosting != HOSTING_FILLING || (!is_done && error->code == ERROR_CANCELLED))
        return is_done;
    hosted_set(refill->db, circle->number, is_done ? HOSTING_FILLED : HOSTING_FILLING,
               is_done ? NULL : error->message);
    return db_check(refill->db, error) && is_done;
}

bool box_fill(const struct node_setup *setup, const struct hosted_circle *circle,
              struct cancel *cancel, struct error *error)
{
    AUTO_FREE char *path = node_home_file(setup->home, RELAY_FILE);
    struct writer_setup writing = {.path = path,
                                   .keeps_nothing = circle->hosting == HOSTING_POLICY_ONLY};
    OWNED(db) *db = box_open(setup->home, error);
    OWNED(writer) *writer = db ? writer_new(&writing, error) : NULL;
    return writer &&
           fill(setup->home, &(struct refill){db, writer, setup->net, cancel, *circle}, error);
}

/* Even a filled one catches up once, on what was published while the box was off. */
static void keep_circle(struct box *box, const struct hosted_circle *circle)
{
    while (box->upkeep_count <= (size_t)circle->number)
        ARRAY_PUSH(box->upkeeps, box->upkeep_count, (struct upkeep){0});
    struct upkeep *upkeep = &box->upkeeps[circle->number];
    bool is_filling = circle->hosting == HOSTING_FILLING;
    if (!is_filling && (circle->hosting != HOSTING_FILLED || upkeep->has_caught_up))
        return;
    AUTO_FREE char *before = hosted_trouble(box->db, circle);
    bool is_asked_anew = is_filling && !*before && !box->is_unwell;
    if (clock_ms() < upkeep->due && !is_asked_anew)
        return;

    struct refill refill = {box->db, relay_writer(box->relay), box->setup.net, box->stop, *circle};
    struct error error;
    bool is_done = fill(box->setup.home, &refill, &error);
    upkeep->has_caught_up = is_done && !is_filling;
    upkeep->failures = is_done ? 0 : upkeep->failures + 1;
    upkeep->due = clock_ms() + backoff_ms(upkeep->failures + 1, RETRY_FIRST_MS, RETRY_MOST_MS);
    OWNED(office) *office = hosted_office(box->db, circle);
    if (is_filling && is_done && office)
        setup_log(&box->setup, _("The relay holds %s, up to block %lld."), office->name,
                  (long long)hosted_height(box->db, circle));
    else if (is_filling && !is_done && !cancel_is_raised(box->stop) &&
             !text_equal(before, error.message) && !box->is_unwell)
        setup_log(&box->setup, _("Can't fill the relay with circle %s: %s"),
                  scope_hex(&circle->pin.id).text, error.message);
}

static void *keep(void *argument)
{
    struct box *box = argument;
    do {
        for (struct hosted_circle circle = {0}; hosted_next(box->db, &circle);)
            keep_circle(box, &circle);
        struct error error;
        bool is_well =
            db_check(box->db, &error) && writer_is_well(relay_writer(box->relay), &error);
        if (!is_well && !box->is_unwell)
            setup_log(&box->setup, _("The relay takes no events: %s"), error.message);
        if (is_well && box->is_unwell)
            setup_log(&box->setup, _("The relay takes events again."));
        box->is_unwell = !is_well;
    } while (patience_sleep((struct patience){NEVER, box->stop}, LOOK_EVERY_MS));
    return NULL;
}

static bool host_own_circle(struct box *box, const struct office *office, struct error *error)
{
    const struct url *own = office ? box_own_relay(box->setup.home, office) : NULL;
    if (!own)
        return true;
    net_reroute(box->setup.net, own, endpoint_side_port(box->endpoint));
    struct hosted_circle circle;
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    return hosted_find(box->db, &link.pin.id, &circle) ||
           box_pin(box->db, &link, box->setup.allow_local, HOSTING_FILLING, &circle, error);
}

static void answer_bell(void *context, struct bell_answer *answer)
{
    struct box *box = context;
    answer->runs = true;
    writer_is_well(relay_writer(box->relay), &answer->trouble);
}

struct box *box_new(const struct node_setup *setup, const struct office *office,
                    const char *address, uint16_t port, struct error *error)
{
    OWNED(box) *box = xcalloc(1, sizeof *box);
    box->setup = *setup;
    AUTO_FREE char *path = node_home_file(setup->home, RELAY_FILE);
    box->relay = relay_new(&(struct writer_setup){.path = path}, error);
    box->db = box->relay ? box_open(setup->home, error) : NULL;
    box->endpoint = box->db ? endpoint_new(address, port, box->relay, error) : NULL;
    if (!box->endpoint || !host_own_circle(box, office, error))
        return NULL;
    if (!office && !(box->bell = bell_hang(setup->home, answer_bell, box, error)))
        return NULL;
    box->stop = cancel_new();
    box->keeper = thread_start(keep, box);
    return TAKE(box);
}

void box_free(struct box *box)
{
    if (box->stop) {
        cancel_raise(box->stop);
        pthread_join(box->keeper, NULL);
        cancel_free(box->stop);
    }
    bell_release(&box->bell);
    endpoint_release(&box->endpoint);
    relay_release(&box->relay);
    db_release(&box->db);
    free(box->upkeeps);
    free(box);
}

struct endpoint *box_endpoint(struct box *box)
{
    return box->endpoint;
}
