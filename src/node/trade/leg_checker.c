#include "node/trade/leg_checker.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "node/trade/remote.h"

enum {
    PARTNER_THREADS = 4,
    PARTNER_QUEUE = 256,
    STRANGER_QUEUE = 8,
    STRANGER_REJECTIONS_A_DAY = 100,
    INSPECTION_MS = 10000
};

struct leg_checkers {
    struct desk *desk;
    struct queue *partners;
    struct queue *strangers;
    pthread_t threads[PARTNER_THREADS + 1];
    size_t thread_count; /* 0 until they are first needed */
};

static bool inspect_outward(struct desk *desk, struct db *db, struct errand *errand,
                            struct patience patience, struct error *error)
{
    OWNED(office) *ours = ledger_share_office(desk->ledger);
    OWNED(reader) *theirs = remote_reader(desk->setup, db, errand->origin, patience, error);
    if (!theirs)
        return false;
    if (note_lives_within(&errand->note, reader_office(theirs)->params.note_ttl_s))
        return remote_judge_price(theirs, &errand->note, &ours->currency, patience,
                                  &errand->findings, error);
    errand->findings.reason = ERROR_BAD_NOTE;
    return true;
}

/* Our own quote is read from our relays as anyone's is, so that it outlasts a restore. */
static bool judge_arriving_price(struct desk *desk, struct db *db, struct errand *errand,
                                 const struct currency *paid_in, struct patience patience,
                                 struct error *error)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    OWNED(reader) *ours = remote_reader(desk->setup, db, &link, patience, error);
    return ours &&
           remote_judge_price(ours, &errand->note, paid_in, patience, &errand->findings, error);
}

static bool inspect_arrival(struct desk *desk, struct db *db, struct errand *errand,
                            struct patience patience, struct error *error)
{
    struct findings *findings = &errand->findings;
    OWNED(reader) *theirs = remote_reader(desk->setup, db, errand->origin, patience, error);
    OWNED(block) *block =
        theirs ? remote_final_block(theirs, errand->origin_height, patience, error) : NULL;
    if (!block)
        return false;
    if (!block_entry(block, ENTRY_XOUT, &errand->note.id))
        return fail(error, ERROR_BAD_NOTE);
    findings_rest_on(findings, theirs, block);

    if (!judge_arriving_price(desk, db, errand, &reader_office(theirs)->currency, patience, error))
        return false;
    if (findings->quote && block->at > findings->quote_expires)
        findings->reason = ERROR_STALE_QUOTE;
    return true;
}

/* False if the errand was refused. */
static bool inspect(struct desk *desk, struct db *db, struct errand *errand)
{
    struct error error;
    struct patience patience = desk_patience(desk, INSPECTION_MS);
    errand->findings.known = errand->type == ERRAND_NOTE
                                 ? inspect_outward(desk, db, errand, patience, &error)
                                 : inspect_arrival(desk, db, errand, patience, &error);
    if (errand->findings.known) {
        queue_put(desk->errands, errand);
        return true;
    }
    setup_log(desk->setup, _("Can't check a payment with circle %s: %s"),
              scope_hex(&errand->origin->pin.id).text, error.message);
    errand_refuse(errand, error.code == ERROR_BAD_NOTE ? ERROR_BAD_NOTE : ERROR_BUSY);
    return false;
}

/* NULL when the node stops. */
static struct errand *await_errand(const struct desk *desk, struct queue *queue)
{
    struct patience patience = desk_patience(desk, NEVER);
    struct errand *errand = NULL;
    while (!errand && !patience_is_over(patience) && queue_wait(queue, patience))
        errand = queue_take(queue);
    return errand;
}

static void *serve_partners(void *argument)
{
    struct leg_checkers *checkers = argument;
    struct desk *desk = checkers->desk;
    OWNED(db) *db = NULL;
    for (struct errand *errand; (errand = await_errand(desk, checkers->partners));) {
        if (!db)
            db = node_home_others(desk->setup->home, NULL);
        if (db)
            inspect(desk, db, errand);
        else
            errand_refuse(errand, ERROR_BUSY);
    }
    return NULL;
}

/*
 * A stranger's payment gets a public rej, which returns the money at once. Anyone can found a
 * circle, so only so many a day do, and the rest are left to their own circle's time-out.
 */
static void *serve_strangers(void *argument)
{
    struct leg_checkers *checkers = argument;
    struct desk *desk = checkers->desk;
    int64_t day = 0;
    size_t rejections = 0;
    for (struct errand *errand; (errand = await_errand(desk, checkers->strangers));) {
        if (day != clock_now() / SECONDS_PER_DAY)
            rejections = 0;
        day = clock_now() / SECONDS_PER_DAY;
        OWNED(db) *db = rejections < STRANGER_REJECTIONS_A_DAY ? remote_scratch(NULL) : NULL;
        if (db)
            rejections += inspect(desk, db, errand);
        else
            errand_refuse(errand, ERROR_NO_PARTNER);
    }
    return NULL;
}

struct leg_checkers *leg_checkers_new(struct desk *desk)
{
    struct leg_checkers *checkers = xcalloc(1, sizeof *checkers);
    checkers->desk = desk;
    checkers->partners = queue_new(PARTNER_QUEUE);
    checkers->strangers = queue_new(STRANGER_QUEUE);
    return checkers;
}

void leg_checkers_free(struct leg_checkers *checkers)
{
    for (size_t i = 0; i < checkers->thread_count; i++)
        pthread_join(checkers->threads[i], NULL);
    queue_free(checkers->partners);
    queue_free(checkers->strangers);
    free(checkers);
}

void leg_checkers_submit(struct leg_checkers *checkers, struct errand *errand, bool is_partner)
{
    for (size_t i = checkers->thread_count; i < ARRAY_LEN(checkers->threads); i++)
        checkers->threads[checkers->thread_count++] =
            thread_start(i < PARTNER_THREADS ? serve_partners : serve_strangers, checkers);
    queue_put(is_partner ? checkers->partners : checkers->strangers, errand);
}
