#include "relay/gate.h"

#include "base/clock.h"
#include "base/memory.h"
#include "core/ledger/block.h"
#include "core/ledger/seal.h"
#include "core/wire/record.h"
#include "core/wire/statement.h"

#include <string.h>

enum {
    OFFICES_KEPT = 16
};

const char gate_schema_1[] =
    /* The ledger's events by other keys than its own, which a deletion could reach. */
    "CREATE TABLE guarded (author BLOB, id BLOB, until INTEGER, PRIMARY KEY (author, id))"
    "  WITHOUT ROWID;"
    "CREATE INDEX guarded_by_end ON guarded (until) WHERE until IS NOT NULL;"
    "CREATE TABLE stated_forks (pair BLOB PRIMARY KEY) WITHOUT ROWID;"
    /* Each event moves the time on by its share of the period. */
    "CREATE TABLE rations (ration INTEGER, holder BLOB, paid_until_ms INTEGER NOT NULL,"
    "  PRIMARY KEY (ration, holder)) WITHOUT ROWID;"
    "CREATE TABLE first_seen (circle BLOB PRIMARY KEY, founder BLOB NOT NULL UNIQUE, genesis BLOB)"
    "  WITHOUT ROWID;";

struct gate {
    struct db *db;
    struct write_rules rules;
    bool keeps_events;
    struct kept_office {
        struct digest block;
        struct office *office;
    } offices[OFFICES_KEPT];
    size_t office_count; /* ever kept; they go round */
};

struct gate *gate_new(struct db *db, struct write_rules rules, bool keeps_events)
{
    struct gate *gate = xmalloc(sizeof *gate);
    *gate = (struct gate){.db = db, .rules = rules, .keeps_events = keeps_events};
    return gate;
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < OFFICES_KEPT; i++)
        office_release(&gate->offices[i].office);
    free(gate);
}

/* An event on its way through. */
struct passage {
    const struct event *event;
    struct hosted_circle hosted; /* if facts.circle is set */
    struct write_facts facts;
    struct key receiver;
    struct digest relied_as;
    struct digest pair;
};

static bool find_hosted(struct db *db, const struct digest *id, struct hosted_circle *circle)
{
    return hosted_find(db, id, circle) && circle->hosting != HOSTING_ENDED;
}

/* A note names two, and the payer's comes first. A deletion is judged across all circles. */
static bool find_named(struct db *db, const struct event *event, struct hosted_circle *circle)
{
    if (event->kind == KIND_DELETION || event->kind == KIND_VANISH)
        return false;
    size_t tried = 0;
    for (size_t i = 0; i < event->tag_count && tried < 2; i++) {
        if (!tag_is(&event->tags[i], event->kind == KIND_RECORD ? "d" : "c"))
            continue;
        struct digest id = event->id;
        tried++;
        if ((digest_from_hex(&id, tag_value(&event->tags[i], 1)) || event->kind == KIND_ACT) &&
            find_hosted(db, &id, circle))
            return true;
    }
    return false;
}

/* Two blocks at one height, or one whose `prev` contradicts the other. */
static bool proves_new_fork(struct db *db, struct passage *passage)
{
    struct statement said;
    if (!statement_from_event(&said, passage->event, &passage->hosted.pin.id))
        return false;
    size_t first = memcmp(&said.digests[0], &said.digests[1], DIGEST_SIZE) > 0;
    struct digest ordered[] = {said.digests[first], said.digests[1 - first]};
    passage->pair = digest_of(ordered, sizeof ordered);
    return db_number(db,
                     "SELECT 1 FROM heights a, heights b"
                     "  WHERE (a.circle, a.height, a.digest) = (?1, ?2, ?3)"
                     "    AND (b.circle, b.height, b.digest) = (?1, ?4, ?5)"
                     "    AND (?2 = ?4 AND ?3 != ?5 OR ?2 + 1 = ?4 AND b.prev != ?3"
                     "      OR ?4 + 1 = ?2 AND a.prev != ?5)"
                     "    AND NOT EXISTS (SELECT 1 FROM stated_forks WHERE pair = ?6)",
                     db_int(passage->hosted.number), db_int(said.heights[0]),
                     db_digest(&said.digests[0]), db_int(said.heights[1]),
                     db_digest(&said.digests[1]), db_digest(&passage->pair));
}

static bool aims_at_guarded(struct db *db, const struct event *event)
{
    struct db_value author = db_key(&event->author);
    if (!db_number(db, "SELECT 1 FROM guarded WHERE author = ?1", author))
        return false;
    for (size_t i = 0; i < event->tag_count; i++) {
        struct digest id;
        if (!tag_is(&event->tags[i], "e"))
            continue;
        /* Another relay may read an id that isn't in lower-case hex all the same. */
        if (!digest_from_hex(&id, tag_value(&event->tags[i], 1)) ||
            db_number(db, "SELECT 1 FROM guarded WHERE author = ?1 AND id = ?2", author,
                      db_digest(&id)))
            return true;
    }
    return event->kind == KIND_VANISH;
}

static struct first_seen look_up_first_seen(struct db *db, const struct event *event)
{
    struct first_seen seen = {0};
    struct digest circle = event->id;
    struct key founder = event->author;
    struct tags tags = event_tags(event);
    if (event->kind != KIND_ACT && !digest_from_hex(&circle, tags_text(tags, "d")))
        return seen;
    seen.founder_has_another =
        (event->kind == KIND_ACT || tags_key(tags, "founder", &founder)) &&
        db_number(db, "SELECT 1 FROM first_seen WHERE founder = ?1 AND circle != ?2",
                  db_key(&founder), db_digest(&circle));
    SCOPED(rows) rows = db_query(db, "SELECT founder, genesis FROM first_seen WHERE circle = ?1",
                                 db_digest(&circle));
    if (rows_next(&rows)) {
        seen.has_founder = true;
        seen.founder = rows_key(&rows, 0);
        seen.has_genesis = !rows_is_null(&rows, 1);
        seen.genesis = rows_digest(&rows, 1);
    }
    return seen;
}

static void gather(struct gate *gate, struct passage *passage)
{
    struct db *db = gate->db;
    const struct event *event = passage->event;
    struct write_facts *facts = &passage->facts;
    const struct hosted_circle *circle =
        find_named(db, event, &passage->hosted) ? &passage->hosted : NULL;
    facts->circle = circle ? &circle->pin : NULL;
    facts->author = hosted_standing(db, circle, &event->author);
    if ((event->kind == KIND_NOTE || event->kind == KIND_WRAP) &&
        tags_key(event_tags(event), "p", &passage->receiver))
        facts->receiver_is_member =
            hosted_standing(db, circle, &passage->receiver).until[ROLE_MEMBER] == NEVER;
    if (event->kind == KIND_STATEMENT && circle)
        facts->proves_new_fork = proves_new_fork(db, passage);
    if (event->kind == KIND_DELETION || event->kind == KIND_VANISH)
        facts->aims_at_guarded = aims_at_guarded(db, event);
    if (gate->rules.is_root && kind_is_of_ledger(event->kind))
        facts->first_seen = look_up_first_seen(db, event);
}

/* For a row of `offices` whose first columns are its digest and its rowid. */
static const struct office *office_of_row(struct gate *gate, const struct pin *pin,
                                          const struct rows *row)
{
    struct digest digest = rows_digest(row, 0);
    for (size_t i = 0; i < OFFICES_KEPT; i++)
        if (gate->offices[i].office && digest_equal(&gate->offices[i].block, &digest))
            return gate->offices[i].office;
    SCOPED(rows) rows =
        db_query(gate->db, "SELECT block FROM offices WHERE rowid = ?1", db_int(rows_int(row, 1)));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    OWNED(block) *block = event ? block_reopen(pin, event, 0) : NULL;
    if (!block)
        return NULL;
    struct kept_office *kept = &gate->offices[gate->office_count++ % OFFICES_KEPT];
    office_release(&kept->office);
    *kept = (struct kept_office){digest, TAKE(block->office)};
    return kept->office;
}

/* The height of the office that the event claims, or 0. */
static int64_t claimed_office(struct db *db, const struct passage *passage)
{
    const struct event *event = passage->event;
    int64_t height = seal_claimed_height(event);
    if (height > 0)
        return db_number(db, "SELECT max(height) FROM offices WHERE circle = ?1 AND height <= ?2",
                         db_int(passage->hosted.number), db_int(height));
    if (event->kind == KIND_BLOCK && tags_int(event_tags(event), "mirror_of", &height))
        return height;
    return record_claimed_height(event);
}

/* After a fork there may be several offices at that height, and any of them will do. */
static struct write_verdict judge(struct gate *gate, struct passage *passage)
{
    const struct event *event = passage->event;
    struct write_facts *facts = &passage->facts;
    int64_t height = facts->circle ? claimed_office(gate->db, passage) : 0;
    SCOPED(rows) rows = {0};
    if (height > 0)
        rows = db_query(gate->db,
                        "SELECT digest, rowid, (SELECT max(height) FROM offices"
                        "    WHERE circle = ?1 AND parent = ?2)"
                        "  FROM offices WHERE circle = ?1 AND height = ?2",
                        db_int(passage->hosted.number), db_int(height));
    while (rows_next(&rows)) {
        facts->office = office_of_row(gate, facts->circle, &rows);
        facts->office_last_height = rows_is_null(&rows, 2) ? NEVER : rows_int(&rows, 2);
        struct write_verdict verdict = write_policy_judge(event, facts);
        if (verdict.type)
            return verdict;
    }
    facts->office = NULL;
    if (event->kind == KIND_BLOCK || event->kind == KIND_QUOTE) {
        passage->relied_as = event->kind == KIND_BLOCK ? block_digest(event) : event->id;
        facts->is_relied_on = db_number(gate->db,
                                        "SELECT 1 FROM reliances CROSS JOIN hosted"
                                        "  WHERE digest = ?1 AND number = circle AND hosting != ?2",
                                        db_digest(&passage->relied_as), db_int(HOSTING_ENDED));
    }
    return write_policy_judge(event, facts);
}

struct share {
    struct db_value holder;
    int64_t bytes;
    int64_t period_s;
    int64_t paid_until_ms;
};

static struct db_value holder_of(const struct passage *passage, enum ration ration)
{
    switch (ration) {
    case RATION_AUTHOR:
        return db_key(&passage->event->author);
    case RATION_RECEIVER:
        return db_key(&passage->receiver);
    case RATION_RELIANCE:
        return db_digest(&passage->relied_as);
    default:
        return passage->facts.circle ? db_digest(&passage->facts.circle->id) : db_text("all");
    }
}

/* Charges the holder and the client, or neither. */
static bool draw_ration(struct db *db, const struct passage *passage, enum ration ration,
                        struct bearer bearer)
{
    if (ration == RATION_NONE || (ration == RATION_AUTHOR && bearer.is_own))
        return true;
    struct ration_terms terms = ration_terms(ration);
    struct share shares[] = {
        {holder_of(passage, ration), terms.bytes, terms.period_s, 0},
        {db_int(bearer.client), terms.client_bytes, SECONDS_PER_DAY, 0},
    };
    size_t count = terms.client_bytes > 0 && !bearer.is_own ? 2 : 1;
    int64_t now_ms = passage->facts.now * MS_PER_SECOND;
    int64_t size = (int64_t)event_size(passage->event);
    for (struct share *share = shares; share < shares + count; share++) {
        int64_t period_ms = share->period_s * MS_PER_SECOND;
        int64_t before =
            db_number(db, "SELECT paid_until_ms FROM rations WHERE ration = ?1 AND holder = ?2",
                      db_int(ration), share->holder);
        share->paid_until_ms = max_int64(before, now_ms) + size * period_ms / share->bytes;
        if (share->paid_until_ms > now_ms + period_ms)
            return false;
    }
    for (struct share *share = shares; share < shares + count; share++)
        db_run(db, "INSERT OR REPLACE INTO rations VALUES (?1, ?2, ?3)", db_int(ration),
               share->holder, db_int(share->paid_until_ms));
    return true;
}

static void pin_first_seen(struct db *db, const struct event *event)
{
    struct tags tags = event_tags(event);
    struct pin pin;
    if (event->kind == KIND_ACT)
        db_run(db, "INSERT OR IGNORE INTO first_seen VALUES (?1, ?2, NULL)", db_digest(&event->id),
               db_key(&event->author));
    if (event->kind == KIND_RECORD && digest_from_hex(&pin.id, tags_text(tags, "d")) &&
        digest_from_hex(&pin.genesis, tags_text(tags, "g")))
        db_run(db, "UPDATE first_seen SET genesis = ?2 WHERE circle = ?1", db_digest(&pin.id),
               db_digest(&pin.genesis));
}

static void learn(struct gate *gate, const struct passage *passage,
                  const struct write_verdict *verdict)
{
    struct db *db = gate->db;
    const struct event *event = passage->event;
    const struct write_facts *facts = &passage->facts;
    if (event->kind == KIND_BLOCK && verdict->ration == RATION_NONE)
        hosted_learn(db, &passage->hosted, event, gate->keeps_events);
    else if (verdict->is_guarded && !standing_has_ledger_key(&facts->author))
        db_run(db, "INSERT OR IGNORE INTO guarded VALUES (?1, ?2, ?3)", db_key(&event->author),
               db_digest(&event->id),
               verdict->expires == NEVER ? db_text(NULL) : db_int(verdict->expires));
    if (verdict->ration == RATION_RELIANCE && gate->keeps_events)
        db_run(db, "UPDATE reliances SET is_kept = 1 WHERE digest = ?1",
               db_digest(&passage->relied_as));
    if (event_is_offer(event))
        hosted_note_candidate(db, &passage->hosted, &event->author, verdict->expires);
    if (facts->proves_new_fork)
        db_run(db, "INSERT INTO stated_forks VALUES (?1)", db_digest(&passage->pair));
    if (verdict->ration == RATION_DIRECTORY ||
        (facts->circle && digest_equal(&event->id, &facts->circle->id)))
        pin_first_seen(db, event);
}

struct write_verdict gate_admit(struct gate *gate, const struct event *event, struct bearer bearer,
                                int64_t now)
{
    struct passage passage = {.event = event, .facts = {.rules = gate->rules, .now = now}};
    gather(gate, &passage);
    struct write_verdict verdict = judge(gate, &passage);
    if (verdict.type != WRITE_TAKEN)
        return verdict;
    if (!draw_ration(gate->db, &passage, verdict.ration, bearer))
        return (struct write_verdict){.reason = "rate-limited: its quota is used up for now"};
    learn(gate, &passage, &verdict);
    return verdict;
}

void gate_tidy(struct gate *gate, int64_t now)
{
    db_run(gate->db, "DELETE FROM guarded WHERE until < ?1", db_int(now));
    db_run(gate->db, "DELETE FROM rations WHERE paid_until_ms < ?1", db_int(now * MS_PER_SECOND));
    db_run(gate->db,
           "DELETE FROM standings WHERE circle IN (SELECT number FROM hosted) AND role = ?1"
           "  AND until < ?2",
           db_int(ROLE_CANDIDATE), db_int(now));
}
