#include "node/witness/sealing.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/snapshot.h"
#include "node/ledger/sealer.h"
#include "node/sync/publisher.h"
#include "node/witness/journal.h"

enum {
    AUTHOR_MS = 10000 /* that a decided seal is waited for, before the next day's is begun */
};

static struct ledger *ledger_of(const struct sealing *sealing)
{
    return sealing->parts->desk->ledger;
}

static void close_sitting(struct sitting **sitting, struct tree **tree)
{
    sitting_release(sitting);
    *sitting = NULL;
    tree_free(TAKE(*tree));
}

void sealing_clear(struct sealing *sealing)
{
    close_sitting(&sealing->open, &sealing->tree);
    close_sitting(&sealing->decided, &sealing->decided_tree);
}

int64_t sealing_next_until(struct sealing *sealing)
{
    if (sealing->next_until == 0)
        sealing->next_until = sealer_next(ledger_of(sealing)).until;
    return sealing->next_until;
}

static struct event *seal_by(struct seal seal, const struct office *office,
                             const struct key *author)
{
    SCOPED(draft) draft = seal_draft(&seal, office, seal.until);
    return draft_event(&draft, author);
}

static bool read_chunk_count(size_t *count, const struct event *event)
{
    int64_t number;
    bool is_read = tags_int(event_tags(event), "chunks", &number) && number <= SNAPSHOT_CHUNKS_MAX;
    *count = is_read ? (size_t)number : 0;
    return is_read;
}

/*
 * The chunks can be counted only while the day's last state is kept, so that is left to the check.
 */
static bool judge_seal(void *context, const struct slot *slot, struct motion *motion)
{
    const struct ledger *ledger = ledger_of(context);
    const struct event *event = motion->event;
    struct seal seal = sealer_next(ledger);
    if (slot->day.number != seal.name.day.number)
        return sealer_has_decided(ledger->db, &(struct seal_name){slot->day, event->id});
    OWNED(office) *office = books_office_after(ledger->db, seal.last_height, NULL);
    if (!office || !office_has_signer(office, &event->author) ||
        !read_chunk_count(&seal.chunk_count, event))
        return false;
    OWNED(event) *expected = seal_by(seal, office, &event->author);
    return digest_equal(&expected->id, &event->id);
}

/* The author of the block that has passed the day's end was there, and so leads first. */
static struct sitting *open_sitting(struct sealing *sealing, struct day day, int64_t last_height,
                                    struct error *error)
{
    struct db *db = ledger_of(sealing)->db;
    OWNED(office) *office = books_office_after(db, last_height, error);
    if (!office)
        return NULL;
    struct key author = books_author(db, last_height + 1);
    struct sitting_setup setup = {
        .node = sealing->parts->desk->setup,
        .db = db,
        .signer = keyset_proposer(sealing->parts->keyset),
        .office = office,
        .slot = {KIND_SEAL, .day = day},
        .first_leader = office_signer_index(office, &author) % office->signer_count,
        .judge = judge_seal,
        .context = sealing,
    };
    return sitting_new(&setup, error);
}

bool sealing_resume(struct sealing *sealing, struct error *error)
{
    struct ledger *ledger = ledger_of(sealing);
    struct seal next = sealer_next(ledger);
    SCOPED(votes) written =
        journal_votes(ledger->db, &(struct slot){KIND_SEAL, .day = next.prev.day});
    if (!next.has_prev || written.count == 0 || sealer_holds_seal(ledger->db, next.from))
        return db_check(ledger->db, error);
    sealing->decided = open_sitting(sealing, next.prev.day, next.first_height - 1, error);
    sealing->decided_tree = ledger_share_tree(ledger, next.first_height - 1);
    sealing->decided_at = clock_ms();
    return sealing->decided != NULL;
}

static bool is_about(const struct sitting *sitting, struct day day)
{
    return sitting && sitting_setup(sitting)->slot.day.number <= day.number;
}

/* Whoever hears of a seal keeps it, so that it is repaired like the blocks. */
static void take_seal(struct sealing *sealing, const struct event *event)
{
    const struct booker_setup *parts = sealing->parts;
    struct db *db = ledger_of(sealing)->db;
    int64_t height = seal_claimed_height(event);
    if (height < 1 || height > ledger_of(sealing)->state.tip.height ||
        db_number(db, "SELECT 1 FROM notices WHERE id = ?1", db_digest(&event->id)))
        return;
    OWNED(office) *office = books_office_after(db, height, NULL);
    struct seal seal;
    if (!office || !seal_verify(&seal, event, office))
        return;
    sealer_adopt(db, event, &seal);
    publisher_announce(parts->publisher, db);
    sealing->next_until = 0;
    if (is_about(sealing->open, seal.name.day))
        close_sitting(&sealing->open, &sealing->tree);
    if (is_about(sealing->decided, seal.name.day))
        close_sitting(&sealing->decided, &sealing->decided_tree);
    if (event->kind == KIND_SEAL)
        setup_log(parts->desk->setup, _("Sealed %s at block %lld."), day_text(seal.name.day).text,
                  (long long)seal.last_height);
}

void sealing_hear(struct sealing *sealing, const struct event *event)
{
    if (event->kind != KIND_WITNESS_MESSAGE) {
        take_seal(sealing, event);
        return;
    }
    struct sitting *sittings[] = {sealing->open, sealing->decided};
    for (size_t i = 0; i < ARRAY_LEN(sittings); i++) {
        SCOPED(ballot) ballot = {0};
        if (sittings[i] && ballot_read(&ballot, event, sitting_setup(sittings[i])->office))
            sitting_hear(sittings[i], &ballot, &event->author);
    }
}

static bool begin_due_day(struct sealing *sealing, struct error *error)
{
    struct ledger *ledger = ledger_of(sealing);
    if (sealing->open || ledger->state.tip.at < sealing_next_until(sealing) ||
        (sealing->decided && clock_ms() < sealing->decided_at + AUTHOR_MS))
        return true;
    struct seal seal = sealer_next(ledger);
    if (!publisher_await_block(sealing->parts->publisher, seal.last_height + 1,
                               patience_for(0, NULL)))
        return true;
    sealing->open = open_sitting(sealing, seal.name.day, seal.last_height, error);
    if (!sealing->open)
        return false;
    sealing->tree = ledger_share_tree(ledger, seal.last_height);
    SCOPED(event_list) chunks =
        sealer_chunks(sitting_setup(sealing->open)->office, sealing->tree, &seal);
    sealing->chunk_count = chunks.count;
    sitting_wake(sealing->open);
    return true;
}

static void take_part(struct sealing *sealing)
{
    struct sitting *sitting = sealing->open;
    const struct sitting_setup *setup = sitting_setup(sitting);
    if (sitting_is_my_turn(sitting)) {
        struct seal seal = sealer_next(ledger_of(sealing));
        seal.chunk_count = sealing->chunk_count;
        struct motion *motion = xcalloc(1, sizeof *motion);
        motion->event = seal_by(seal, setup->office, signer_key(setup->signer));
        sitting_propose(sitting, motion);
    }
    const struct motion *motion = sitting_to_check(sitting);
    if (!motion)
        return;
    size_t count;
    const struct key *leader = sitting_leader(sitting, agreement_round(sitting_agreement(sitting)));
    sitting_checked(sitting, key_equal(&motion->event->author, leader) &&
                                 read_chunk_count(&count, motion->event) &&
                                 (!sealing->tree || count == sealing->chunk_count));
}

/* The next day follows the decision, whether or not its author ever publishes it. */
static bool note_decision(struct sealing *sealing, const struct motion *decision,
                          struct error *error)
{
    struct db *db = ledger_of(sealing)->db;
    struct seal seal = sealer_next(ledger_of(sealing));
    seal.name.digest = decision->event->id;
    db_begin(db, DB_DURABLE);
    sealer_remember(db, &seal);
    close_sitting(&sealing->decided, &sealing->decided_tree);
    sealing->decided = TAKE(sealing->open);
    sealing->decided_tree = TAKE(sealing->tree);
    sealing->decided_at = clock_ms();
    sealing->next_until = 0;
    return db_commit(db, error);
}

static bool publish(struct sealing *sealing, const struct event *event, struct error *error)
{
    const struct sitting_setup *setup = sitting_setup(sealing->decided);
    struct seal seal;
    if (!seal_verify(&seal, event, setup->office))
        return fail(error, ERROR_BROKEN);
    SCOPED(event_list) chunks = sealer_chunks(setup->office, sealing->decided_tree, &seal);
    if (!sealer_store(setup->db, setup->signer, event, &seal, &chunks, error))
        return false;
    setup_log(setup->node, _("Sealed %s at block %lld."), day_text(seal.name.day).text,
              (long long)seal.last_height);
    publisher_announce(sealing->parts->publisher, setup->db);
    close_sitting(&sealing->decided, &sealing->decided_tree);
    return true;
}

bool sealing_work(struct sealing *sealing, struct witness_channel *channel, struct error *error)
{
    if (!begin_due_day(sealing, error))
        return false;
    if (sealing->open) {
        take_part(sealing);
        if (!sitting_work(sealing->open, channel, error))
            return false;
        const struct motion *decision = sitting_decision(sealing->open);
        if (decision && !note_decision(sealing, decision, error))
            return false;
    }
    if (!sealing->decided)
        return true;
    if (sealing->open)
        sitting_prompt(sealing->decided);
    if (!sitting_work(sealing->decided, channel, error))
        return false;
    const struct motion *decision = sitting_decision(sealing->decided);
    bool is_mine = decision && key_equal(&decision->event->author,
                                         signer_key(keyset_proposer(sealing->parts->keyset)));
    if (!is_mine && clock_ms() >= sealing->decided_at + AUTHOR_MS)
        sitting_quieten(sealing->decided, true);
    OWNED(event) *event = sitting_finish(sealing->decided);
    return !event || publish(sealing, event, error);
}

int64_t sealing_deadline(const struct sealing *sealing)
{
    return min_int64(sealing->open ? sitting_deadline(sealing->open) : NEVER,
                     sealing->decided ? sitting_deadline(sealing->decided) : NEVER);
}

int64_t sealing_busy_since(const struct sealing *sealing)
{
    return sealing->open ? sitting_busy_since(sealing->open) : NEVER;
}
