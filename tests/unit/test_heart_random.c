/* Random acts, notes and clock steps, checked by a tally of its own that knows only signatures. */
#include "base/memory.h"
#include "support/commune_checks.h"
#include "support/seeded.h"

enum {
    PEOPLE = 14,
    FIRST_TOKEN = 20,
    STEPS = 700
};

struct run {
    struct commune *commune;
    uint64_t seed;
    struct link neighbour;
    struct digest *proposals;
    size_t proposal_count;
    struct event **sent; /* across circles */
    size_t sent_count;
};

static int64_t below(struct run *run, int64_t bound)
{
    return seeded_below(&run->seed, bound);
}

static size_t anyone(struct run *run)
{
    return (size_t)below(run, PEOPLE);
}

/* Now and then it isn't one. */
static size_t a_steward(struct run *run)
{
    const struct stewards *stewards = &run->commune->state.office->stewards;
    const struct key *key = &stewards->keys[below(run, (int64_t)stewards->count)];
    for (size_t who = 0; who < PEOPLE; who++)
        if (key_equal(signer_key(run->commune->people[who]), key))
            return below(run, 10) ? who : anyone(run);
    return 0;
}

static struct digest a_proposal(struct run *run)
{
    size_t count = run->proposal_count;
    return count ? run->proposals[count - 1 - (size_t)below(run, (int64_t)min_size(count, 4))]
                 : (struct digest){0};
}

static void act_on_a_project(struct run *run, struct act act)
{
    size_t count;
    AUTO_FREE struct heart_project *projects = heart_projects(&run->commune->state, &count);
    const struct heart_project *project = count ? &projects[count - 1] : NULL;
    for (size_t who = 0; project && who < PEOPLE; who++) {
        act.subject = project->id;
        if (key_equal(signer_key(run->commune->people[who]), &project->lead))
            commune_act(run->commune, who, act);
    }
}

static void act_at_random(struct run *run)
{
    struct commune *commune = run->commune;
    size_t who = a_steward(run);
    size_t other = anyone(run);
    size_t token = FIRST_TOKEN + (size_t)below(run, 6);
    struct act act = {
        (enum act_type)below(run, ACT_WITNESSES),
        .subject = a_proposal(run),
        .member = KEY(other),
        .invite = KEY(token),
        .amount = {1 + below(run, COMMUNE_LIMIT / 8)},
        .until = commune->now + below(run, 99999),
        .expires = commune->now + 9,
        .link = run->neighbour,
        .url = run->neighbour.hints[below(run, 2)],
        .relay_operator = "neighbour",
        .param = PARAM_OPEN,
        .value = below(run, 3),
        .salt = {{(uint8_t)below(run, 9)}},
        .stewards = {{KEY(other), KEY((other + 1) % PEOPLE), KEY((other + 2) % PEOPLE)}, 3, 2}};
    if (act.type == ACT_PROJECT_PAY || act.type == ACT_PROJECT_CLOSE) {
        act.amount.minor = 1 + act.amount.minor / 4;
        act_on_a_project(run, act);
        return;
    }
    if (act.type == ACT_JOIN || act.type == ACT_LEAVE || act.type == ACT_OBJECT)
        who = other;
    if (act.type == ACT_JOIN && below(run, 2))
        act = commune_invited(commune, who, token, 0);
    if (act.type == ACT_LEAVE)
        act.amount.minor = max_int64(BALANCE(who), 0);
    if (act.type == ACT_REKEY)
        act = commune_rekey(commune, other, anyone(run));
    if (!commune_act(commune, who, act) && act_is_proposal(act.type))
        ARRAY_PUSH(run->proposals, run->proposal_count, commune->act->id);
}

static void pay_at_random(struct run *run)
{
    struct commune *commune = run->commune;
    size_t payer = anyone(run);
    int64_t amount = 1 + below(run, COMMUNE_LIMIT / 4);
    struct note note;
    if (below(run, 4)) {
        commune_pay(commune, payer, (payer + 1 + (size_t)below(run, PEOPLE - 1)) % PEOPLE, amount);
    } else if (run->sent_count == 0 || below(run, 3)) {
        OWNED(event) *event =
            commune_note(commune, &note, payer, 0, 1 + amount / 99, &run->neighbour);
        if (!BOOK(NULL, ENTRY_XOUT, .note = &note, .note_event = event))
            ARRAY_PUSH(run->sent, run->sent_count, TAKE(event));
    } else {
        const struct event *event = run->sent[below(run, (int64_t)run->sent_count)];
        assert_true(note_from_event(&note, event, NULL));
        assert_int_not_equal(BOOK(NULL, ENTRY_XUNDO, .note = &note, .note_event = event,
                                  .leg = {run->neighbour.pin}, .reason = ERROR_EXPIRED),
                             REFUSAL_NEVER_SENT);
    }
}

static void book_a_block(struct run *run)
{
    struct commune *commune = run->commune;
    for (int64_t i = below(run, 3); i > 0; i--)
        act_at_random(run);
    for (int64_t i = below(run, 4); i > 0; i--)
        commune_vote(commune, a_steward(run), a_proposal(run), below(run, 6) > 0);
    struct digest relay = a_proposal(run);
    if (rules_book_decision(commune->trial, &relay))
        rules_book_due(commune->trial);
    for (int64_t i = below(run, 3); i > 0; i--)
        pay_at_random(run);
    commune_wait(commune,
                 below(run, 60) ? below(run, COMMUNE_NOTICE_S / 2) : below(run, HEART_WINDOW_S));
}

/*
 * Whether the blocks up to this one hold the proposal, with k stewards' word for it, and in time.
 */
static bool has_passed(const struct commune *commune, size_t last, const struct office *office,
                       const struct digest *id, const struct key *debited)
{
    const struct act *proposed = NULL;
    int64_t proposed_at = 0;
    bool is_for[STEWARDS_MAX] = {0};
    for (size_t i = 0; i <= last; i++) {
        const struct block *block = commune->blocks[i];
        for (size_t j = 0; j < block->entry_count; j++) {
            const struct act *act = block->entries[j].act;
            bool proposes = act && digest_equal(&act->id, id);
            if (proposes) {
                proposed = act;
                proposed_at = block->at;
            }
            if (proposes || (act && act->type == ACT_VOTE && digest_equal(&act->subject, id)))
                for (size_t k = 0; k < office->stewards.count; k++)
                    if (key_equal(&office->stewards.keys[k], &act->author))
                        is_for[k] = proposes || act->is_for;
        }
    }
    size_t votes = 0;
    for (size_t k = 0; k < STEWARDS_MAX; k++)
        votes += is_for[k];
    return proposed && votes >= office->stewards.required &&
           commune->blocks[last]->at >= proposed_at + COMMUNE_NOTICE_S &&
           (proposed->type == ACT_FEE || key_equal(debited, &proposed->member) ||
            key_equal(debited, &proposed->key));
}

static void check_debits(const struct commune *commune, size_t index, const struct office *office)
{
    const struct block *block = commune->blocks[index];
    for (const struct entry *entry = block->entries; entry < block->entries + block->entry_count;
         entry++) {
        for (size_t i = 0; i < entry->move_count; i++) {
            struct key key;
            if (!account_key(&entry->moves[i].from, &key))
                continue;
            const struct event *order = entry->note ? entry->note_event : entry->act_event;
            if (order) {
                assert_true(key_equal(&order->author, &key));
                continue;
            }
            assert_true(heart_explains(&commune->followed, entry, block->head.height, &key));
            if (entry->type == ENTRY_FORWARD)
                assert_int_equal(entry[-1].moves[0].amount.minor, entry->moves[i].amount.minor);
            else
                assert_true(has_passed(commune, index, office, &entry->proposal, &key));
        }
    }
}

static void check_ledger(const struct commune *commune, size_t *seen)
{
    SCOPED(state) replayed = {0};
    for (size_t i = 0; i < commune->block_count; i++) {
        const struct block *block = commune->blocks[i];
        check_debits(commune, i, replayed.office);
        assert_true(rules_apply(&replayed, block, NULL));
        for (size_t j = 0; j < block->entry_count; j++)
            seen[block->entries[j].type]++;
        for (size_t j = 0; j < replayed.office->stewards.count; j++) {
            struct account steward = account_of_key(&replayed.office->stewards.keys[j]);
            assert_false(tree_line(replayed.tree, &steward)->left);
        }
    }
    struct digest roots[] = {tree_root(replayed.tree), tree_root(commune->state.tree)};
    assert_true(digest_equal(&roots[0], &roots[1]));
    size_t count;
    AUTO_FREE const struct line **lines = tree_lines(replayed.tree, &count);
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += lines[i]->balance.minor;
        assert_true(!lines[i]->left || lines[i]->balance.minor == 0);
        assert_true(!text_starts_with(lines[i]->account.name, "project:") ||
                    lines[i]->balance.minor >= 0);
    }
    assert_int_equal(sum, 0);
}

TEST(the_sum_is_zero_every_debit_has_authority_and_a_replay_agrees)
{
    size_t seen[ENTRY_TYPE_COUNT] = {0};
    for (uint64_t seed = 1; seed <= 3; seed++) {
        OWNED(commune) *commune = commune_new_governed();
        struct run run = {commune, seed, .neighbour = commune_neighbour(1)};
        for (size_t i = 0; i < STEPS; i++)
            book_a_block(&run);
        check_ledger(commune, seen);
        for (size_t i = 0; i < run.sent_count; i++)
            event_free(run.sent[i]);
        free(run.sent);
        free(run.proposals);
    }
    for (enum entry_type type = ENTRY_ACT; type < ENTRY_TYPE_COUNT; type++)
        if (seen[type] == 0)
            fail_msg("no run has booked a \"%s\"", entry_type_name(type));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sum_is_zero_every_debit_has_authority_and_a_replay_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
