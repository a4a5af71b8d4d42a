#include "node/witness/follower.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/witness.h"
#include "core/wire/query.h"
#include "core/wire/record.h"
#include "node/sync/publisher.h"

#include <string.h>

enum {
    INQUIRY_EVERY_MS = 1000,
    HEIGHTS_ASKED = 32,
    SEALS_ASKED = 4,
    ACTS_LOOK_BACK_S = 3600,
    EARLY_A_SIGNER_MAX = 2 * HEIGHTS_ASKED,

    /* A message often overtakes the block below it, which is then no reason to ask. */
    OVERTAKEN_MS = 100
};

static struct ledger *ledger_of(const struct follower *follower)
{
    return follower->parts->desk->ledger;
}

static const struct key *key_of(const struct follower *follower)
{
    return signer_key(keyset_proposer(follower->parts->keyset));
}

void follower_clear(struct follower *follower)
{
    for (size_t i = 0; i < follower->early_count; i++)
        event_free(follower->early[i].event);
    free(follower->early);
    witness_channel_release(&follower->channel);
}

static void add_by_signers(struct filter_list *list, struct filter filter,
                           const struct office *office, const struct key *but)
{
    for (size_t i = 0; i < office->signer_count; i++)
        if (!but || !key_equal(&office->signers[i], but))
            filter_add_author(&filter, &office->signers[i]);
    ARRAY_PUSH(list->items, list->count, filter);
}

static void add_seals(struct filter_list *list, const struct office *office)
{
    add_by_signers(list, query_newest_seals(&office->pin.id, SEALS_ASKED), office, NULL);
    add_by_signers(list, query_heads(&office->pin.id, 1), office, NULL);
}

void follower_listen(struct follower *follower)
{
    const struct office *office = ledger_of(follower)->state.office;
    SCOPED(filter_list) filters = {0};
    add_by_signers(&filters, query_tip(&office->pin.id, 1), office, NULL);
    add_seals(&filters, office);
    struct filter records = query_records(&office->pin.id, 1);
    filter_add_author(&records, &office->circle_key);
    ARRAY_PUSH(filters.items, filters.count, records);
    if (office->signer_count > 1 && office_has_signer(office, key_of(follower))) {
        struct filter messages = {0};
        filter_add_kind(&messages, KIND_WITNESS_MESSAGE);
        filter_add_tag(&messages, 'c', digest_hex(&office->pin.id).text);
        add_by_signers(&filters, messages, office, key_of(follower));
    }
    witness_channel_release(&follower->channel);
    follower->channel = witness_channel_new(follower->parts->desk->setup, office,
                                            keyset_proposer(follower->parts->keyset), &filters);
    follower->asked_up_to = 0;
}

static void release(struct follower *follower, int64_t height)
{
    const struct ledger *ledger = ledger_of(follower);
    follower->released = max_int64(follower->released, height);
    publisher_hold_back(follower->parts->publisher, follower->released,
                        relays_of_witness(&ledger->state, key_of(follower)));
    publisher_announce(follower->parts->publisher, ledger->db);
}

void follower_start_spreading(struct follower *follower)
{
    const struct ledger *ledger = ledger_of(follower);
    follower->is_spreading = true;
    publisher_hold_back(follower->parts->publisher, 0, 0);
    publisher_set_office(follower->parts->publisher, ledger->state.office, ledger->db);
    release(follower, ledger->state.tip.height);
}

void follower_hold(struct follower *follower, const struct event *event, int64_t height)
{
    size_t own = 0;
    size_t oldest = 0;
    for (size_t i = follower->early_count; i-- > 0;) {
        const struct event *held = follower->early[i].event;
        if (digest_equal(&held->id, &event->id))
            return;
        if (key_equal(&held->author, &event->author)) {
            own++;
            oldest = i;
        }
    }
    if (!witness_wrote(event, ledger_of(follower)->state.office))
        return;
    if (follower->early_count == 0)
        follower->inquiry_due = max_int64(follower->inquiry_due, clock_ms() + OVERTAKEN_MS);
    if (own == EARLY_A_SIGNER_MAX) {
        event_free(follower->early[oldest].event);
        follower->early_count--;
        memmove(&follower->early[oldest], &follower->early[oldest + 1],
                (follower->early_count - oldest) * sizeof *follower->early);
    }
    struct early early = {event_copy(event), height};
    ARRAY_PUSH(follower->early, follower->early_count, early);
}

struct event *follower_take_held(struct follower *follower)
{
    int64_t open = ledger_of(follower)->state.tip.height + 1;
    const struct event *chosen = NULL;
    for (size_t i = 0; i < follower->early_count; i++) {
        const struct early *early = &follower->early[i];
        if (early->height == open && (!chosen || early->event->kind == KIND_BLOCK))
            chosen = early->event;
    }
    struct event *taken = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < follower->early_count; i++) {
        struct early early = follower->early[i];
        if (early.event == chosen)
            taken = early.event;
        else if (early.height < open)
            event_free(early.event);
        else
            follower->early[kept++] = early;
    }
    follower->early_count = kept;
    return taken;
}

static bool has_quorum(const struct event *event, const struct office *office,
                       struct digest *digest)
{
    if (!witness_wrote_digest(event, office, digest))
        return false;
    struct digest message = witness_message(KIND_BLOCK, digest);
    return witness_quorum(event, office, &message);
}

static void credit(struct follower *follower, const struct heard *heard, int64_t height)
{
    if (!heard)
        return;
    follower->shown = max_int64(follower->shown, height);
    witness_channel_know_block(follower->channel, heard, height);
    publisher_credit(follower->parts->publisher, heard->relay, height);
}

static bool fail_as_rival(int64_t height, struct error *error)
{
    return failf(error, ERROR_FORK,
                 _("The relays hold another block %lld than this home does. If the stewards have "
                   "recovered that height, move ledger.db away and run \"krog-node restore "
                   "LINK\"."),
                 (long long)height);
}

static bool compare_with_ledger(struct follower *follower, const struct event *event,
                                int64_t height, const struct heard *heard, struct error *error)
{
    struct db *db = ledger_of(follower)->db;
    struct digest ours = books_tip(db, height).digest;
    struct digest digest = block_digest(event);
    if (digest_equal(&digest, &ours)) {
        credit(follower, heard, height);
        return true;
    }

    /* Witnesses that have left office can sign another past, and mustn't stop the present so. */
    const struct state *state = &ledger_of(follower)->state;
    if (height <= state->office->height &&
        (height < state->tip.height || follower->shown >= height))
        return true;
    OWNED(office) *office = height > 1 ? books_office_after(db, height - 1, NULL) : NULL;
    return db_check(db, error) &&
           (!office || !has_quorum(event, office, &digest) || fail_as_rival(height, error));
}

/* `digest` has a quorum. What was judged as a proposal needn't be judged again. */
static bool commit_next(struct follower *follower, struct height *height, const struct event *event,
                        const struct digest *digest, struct error *error)
{
    const struct ledger *ledger = ledger_of(follower);
    struct motion *motion = height->sitting ? sitting_motion(height->sitting, digest) : NULL;
    OWNED(motion) *judged = NULL;
    struct digest prev;
    if (digest_from_hex(&prev, tag_value(tags_one(event_tags(event), "prev"), 2)) &&
        !digest_equal(&prev, &ledger->state.tip.digest))
        return fail_as_rival(ledger->state.tip.height, error);
    if (!motion) {
        motion = judged = xcalloc(1, sizeof *judged);
        judged->block = block_verify_proposed(ledger->state.office, event, &height->payers, error);
        if (!judged->block || !rules_judge(&ledger->state, judged->block, &judged->effect, error))
            return db_check(ledger->db, error) &&
                   failf(error, ERROR_FORK, _("The witnesses have signed a wrong block %lld: %s"),
                         (long long)ledger->state.tip.height + 1, error->message);
        judged->entry_count = judged->block->entry_count;
    }
    /* Another's block can be fetched again, and the next vote takes it to the disk. */
    bool is_mine = key_equal(&event->author, key_of(follower));
    struct commit commit = {event, &motion->effect, motion->block,
                            is_mine ? DB_DURABLE : DB_REPEATABLE};
    if (!db_check(ledger->db, error) ||
        !booker_commit(follower->parts, &commit, motion->entry_count, error))
        return false;
    if (motion->effect.office && follower->is_spreading)
        publisher_set_office(follower->parts->publisher, motion->effect.office, ledger->db);
    if (follower->is_spreading)
        release(follower, is_mine ? ledger->state.tip.height : 0);
    return true;
}

bool follower_take_block(struct follower *follower, struct height *height,
                         const struct event *event, const struct heard *heard, struct error *error)
{
    const struct state *state = &ledger_of(follower)->state;
    int64_t number = block_claimed_height(event, &state->office->pin.id);
    struct digest digest;
    if (number > state->tip.height + 1)
        follower_hold(follower, event, number);
    else if (number > 0 && number <= state->tip.height)
        return compare_with_ledger(follower, event, number, heard, error);
    if (number != state->tip.height + 1 || !has_quorum(event, state->office, &digest))
        return true;
    if (!commit_next(follower, height, event, &digest, error))
        return false;
    if (state->office->height == number)
        follower_listen(follower);
    else
        credit(follower, heard, number);
    if (heard)
        follower->shown = number;
    return true;
}

void follower_take_record(struct follower *follower, const struct event *event)
{
    const struct ledger *ledger = ledger_of(follower);
    OWNED(event) *ours = notices_newest(ledger->db, KIND_RECORD, NULL);
    if ((!ours || (!digest_equal(&ours->id, &event->id) && event_replaces(event, ours))) &&
        record_holds(event, ledger->state.office))
        notices_add(ledger->db, event);
}

static void inquire(struct follower *follower)
{
    const struct state *state = &ledger_of(follower)->state;
    const struct office *office = state->office;
    int64_t heights[HEIGHTS_ASKED];
    for (size_t i = 0; i < HEIGHTS_ASKED; i++)
        heights[i] = state->tip.height + (int64_t)i + (follower->is_spreading ? 1 : 0);
    SCOPED(filter_list) filters = {0};
    add_by_signers(&filters,
                   query_heights(&office->pin.id, heights, HEIGHTS_ASKED, FILTER_RESULTS_MIN),
                   office, NULL);
    add_seals(&filters, office);
    if (office_is_governed(office)) {
        struct filter acts = {.since = state->tip.at - ACTS_LOOK_BACK_S, .limit = FILTER_LIMIT_MAX};
        filter_add_kind(&acts, KIND_ACT);
        filter_add_tag(&acts, 'c', digest_hex(&office->pin.id).text);
        for (size_t i = 0; i < office->stewards.count; i++)
            filter_add_author(&acts, &office->stewards.keys[i]);
        ARRAY_PUSH(filters.items, filters.count, acts);
    }
    witness_channel_inquire(follower->channel, &filters);
    follower->asked_up_to = heights[HEIGHTS_ASKED - 1];
    follower->asked_at = clock_ms();
    follower->inquiry_due = follower->asked_at + INQUIRY_EVERY_MS;
}

void follower_work(struct follower *follower, bool is_wanted)
{
    int64_t now = clock_ms();
    int64_t tip = ledger_of(follower)->state.tip.height;
    bool has_more = tip >= follower->asked_up_to && now < follower->asked_at + INQUIRY_EVERY_MS &&
                    witness_channel_answered(follower->channel, follower->asked_at);
    if (follower->asked_up_to == 0 || has_more ||
        ((is_wanted || follower->early_count > 0) && now >= follower->inquiry_due))
        inquire(follower);

    if (!follower->is_spreading || now < follower->tips_due)
        return;
    if (follower->tips[0] > follower->released)
        release(follower, follower->tips[0]);
    memmove(follower->tips, follower->tips + 1, sizeof follower->tips - sizeof *follower->tips);
    follower->tips[SPREAD_AFTER_S - 1] = tip;
    follower->tips_due = now + MS_PER_SECOND;
}
