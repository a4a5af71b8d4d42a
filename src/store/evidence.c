#include "store/evidence.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "store/forks.h"
#include "store/index.h"

bool evidence_open(struct evidence *evidence, struct db *db, const struct pin *pin,
                   struct error *error)
{
    *evidence = (struct evidence){.db = db, .pin = *pin};
    SCOPED(rows) rows =
        db_query(db, "SELECT circle, genesis FROM circles WHERE id = ?1", db_digest(&pin->id));
    if (!rows_next(&rows))
        return db_check(db, error);
    struct digest genesis = rows_digest(&rows, 1);
    if (!digest_equal(&genesis, &pin->genesis))
        return failf(error, ERROR_WRONG_GENESIS,
                     _("This circle is known here with another first block than the link names. "
                       "Ask a member for a new link."));
    evidence->circle = rows_int(&rows, 0);
    return true;
}

void evidence_reopen(struct evidence *evidence)
{
    evidence->circle =
        db_number(evidence->db, "SELECT circle FROM circles WHERE id = ?1 AND genesis = ?2",
                  db_digest(&evidence->pin.id), db_digest(&evidence->pin.genesis));
}

bool evidence_find(struct evidence *evidence, int64_t height, struct stored_block *found)
{
    SCOPED(rows) rows = db_query(evidence->db,
                                 "SELECT digest, prev, confirmed, problem, final, at, root,"
                                 " event_id, event_signature"
                                 " FROM blocks WHERE circle = ?1 AND height = ?2",
                                 db_int(evidence->circle), db_int(height));
    if (!rows_next(&rows))
        return false;
    *found = (struct stored_block){
        .head.height = height,
        .head.digest = rows_digest(&rows, 0),
        .head.has_prev = !rows_is_null(&rows, 1),
        .head.prev = rows_digest(&rows, 1),
        .head.confirmed = (size_t)rows_int(&rows, 2),
        .valid = rows_is_null(&rows, 3),
        .final = rows_int(&rows, 4),
        .at = rows_int(&rows, 5),
        .root = rows_digest(&rows, 6),
        .event_id = rows_digest(&rows, 7),
    };
    rows_blob(&rows, 8, &found->event_signature, sizeof found->event_signature);
    return true;
}

struct event *evidence_event(struct evidence *evidence, int64_t height)
{
    SCOPED(rows) rows =
        db_query(evidence->db, "SELECT event FROM block_events WHERE circle = ?1 AND height = ?2",
                 db_int(evidence->circle), db_int(height));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

struct block *evidence_block(struct evidence *evidence, int64_t height)
{
    struct stored_block stored;
    if (!evidence_find(evidence, height, &stored) || !stored.valid)
        return NULL;
    OWNED(event) *event = evidence_event(evidence, height);
    return event ? block_reopen(&evidence->pin, event, stored.head.confirmed) : NULL;
}

char *evidence_problem(struct evidence *evidence, int64_t height)
{
    SCOPED(rows) rows = db_query(
        evidence->db,
        "SELECT problem FROM blocks WHERE circle = ?1 AND height = ?2 AND problem IS NOT NULL",
        db_int(evidence->circle), db_int(height));
    return rows_next(&rows) ? xstrdup(rows_text(&rows, 0)) : NULL;
}

int64_t evidence_tip(struct evidence *evidence)
{
    return db_number(evidence->db, "SELECT max(height) FROM blocks WHERE circle = ?1",
                     db_int(evidence->circle));
}

/* How a block stands to the stored ones at and beside its height. */
struct fit {
    bool stored;
    bool tied; /* a digest joins it to a neighbour */
    bool contradicts;
    struct block_head other; /* that it contradicts */
};

static void fit_link(struct fit *fit, const struct block_head *lower,
                     const struct block_head *upper, const struct block_head *neighbour)
{
    if (!upper->has_prev)
        return;
    if (digest_equal(&upper->prev, &lower->digest)) {
        fit->tied = true;
    } else if (!fit->contradicts) {
        fit->contradicts = true;
        fit->other = *neighbour;
    }
}

static struct fit find_fit(struct evidence *evidence, const struct block_head *head)
{
    struct fit fit = {0};
    struct stored_block stored;
    if (evidence_find(evidence, head->height, &stored)) {
        if (digest_equal(&stored.head.digest, &head->digest))
            return (struct fit){.stored = true, .tied = true};
        fit = (struct fit){.contradicts = true, .other = stored.head};
    }
    if (evidence_find(evidence, head->height - 1, &stored))
        fit_link(&fit, &stored.head, head, &stored.head);
    if (evidence_find(evidence, head->height + 1, &stored))
        fit_link(&fit, head, &stored.head, &stored.head);
    return fit;
}

/* From a fork up, signatures no longer tell which branch a block is on. */
static bool may_be_of_rival_branch(struct evidence *evidence, const struct block_head *head,
                                   const struct fit *fit)
{
    int64_t fork_height = fit->tied ? 0 : forks_lowest_height(evidence);
    return fork_height > 0 && head->height >= fork_height;
}

bool evidence_admits(struct evidence *evidence, const struct block_head *head)
{
    struct fit fit = find_fit(evidence, head);
    return !fit.contradicts && !may_be_of_rival_branch(evidence, head, &fit);
}

static void record_fork(struct evidence *evidence, const struct block_head *kept,
                        const struct block_head *rival, const struct event *rival_event)
{
    SCOPED(fork) fork = {
        .blocks = {{kept->height, rival->height}, {kept->digest, rival->digest}},
        .events = {evidence_event(evidence, kept->height), event_copy(rival_event)},
        .found_at = clock_now(),
    };
    if (fork.events[0])
        forks_record(evidence, &fork);
}

static void insert_block(struct evidence *evidence, const struct event *event,
                         const struct judgement *judgement)
{
    const struct block_head *head = &judgement->head;
    const struct block *block = judgement->block;
    db_run(evidence->db,
           "INSERT INTO blocks (circle, height, digest, prev, confirmed, problem, at, root,"
           " books_office, event_id, event_signature)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?2 = 1, ?9, ?10)",
           db_int(evidence->circle), db_int(head->height), db_digest(&head->digest),
           db_digest(head->has_prev ? &head->prev : NULL), db_int((int64_t)head->confirmed),
           db_text(block ? NULL : judgement->why.message), db_int(event->created_at),
           db_digest(block ? &block->root : NULL), db_digest(&event->id),
           db_blob(&event->signature, sizeof event->signature));

    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, event);
    db_run(evidence->db, "INSERT INTO block_events VALUES (?1, ?2, ?3)", db_int(evidence->circle),
           db_int(head->height), db_text(json.data));
    if (block)
        index_block(evidence, block);
}

static bool ensure_circle(struct evidence *evidence)
{
    if (evidence->circle)
        return true;
    db_run(evidence->db, "INSERT OR IGNORE INTO circles (id, genesis) VALUES (?1, ?2)",
           db_digest(&evidence->pin.id), db_digest(&evidence->pin.genesis));
    evidence_reopen(evidence);
    return evidence->circle != 0;
}

bool evidence_put(struct evidence *evidence, const struct event *event,
                  const struct judgement *judgement)
{
    if (!ensure_circle(evidence))
        return false;
    struct fit fit = find_fit(evidence, &judgement->head);
    if (may_be_of_rival_branch(evidence, &judgement->head, &fit))
        return false;
    if (fit.contradicts)
        record_fork(evidence, &fit.other, &judgement->head, event);
    else if (!fit.stored)
        insert_block(evidence, event, judgement);
    return !fit.contradicts;
}

void evidence_apply_office(struct evidence *evidence, int64_t height)
{
    static const char *const steps[] = {
        "UPDATE blocks SET books_office = 1 WHERE circle = ?1 AND height = ?2",
        "DELETE FROM blocks WHERE circle = ?1 AND height > ?2",
        "DELETE FROM block_events WHERE circle = ?1 AND height > ?2",
        "DELETE FROM copies WHERE circle = ?1 AND height > ?2",
        "DELETE FROM lines WHERE circle = ?1 AND height > ?2",
        "DELETE FROM line_gaps WHERE circle = ?1 AND above > ?2",
        "DELETE FROM entries WHERE circle = ?1 AND height > ?2",
        "DELETE FROM bookings WHERE circle = ?1 AND height > ?2",
        "DELETE FROM standings WHERE circle = ?1 AND height > ?2",
    };
    for (size_t i = 0; i < ARRAY_LEN(steps); i++)
        db_run(evidence->db, steps[i], db_int(evidence->circle), db_int(height));
}

int64_t evidence_next_office(struct evidence *evidence, int64_t above)
{
    return db_number(evidence->db,
                     "SELECT height FROM blocks INDEXED BY offices"
                     " WHERE circle = ?1 AND height > ?2 AND books_office ORDER BY height LIMIT 1",
                     db_int(evidence->circle), db_int(above));
}
