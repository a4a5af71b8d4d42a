/* Writing blocks: against the vectors' digests, and against the verifier. */
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/ledger/builder.h"
#include "core/ledger/mirror.h"
#include "support/seeded.h"
#include "support/verdicts.h"

enum {
    MEMBERS = 200
};

static struct day day_of_block(const struct block *block)
{
    OWNED(zone) *zone = zone_load("UTC", NULL);
    return day_of(zone, 4, block->at);
}

static void assert_closes_as(const struct builder *builder, const struct block *block)
{
    SCOPED(proposal) proposal = builder_close_by(builder, &block->event->author);
    assert_string_equal(proposal.draft.content.data, block->event->content);
    struct chain_tip tip = chain_tip_of(block);
    assert_same(proposal.tip, tip);
}

static void assert_rebuilds(const char *name)
{
    SCOPED(replay) replay = replay_of(name);
    SCOPED(state) state = {0};
    for (size_t i = 1; i < replay.block_count; i++) {
        assert_true(rules_apply(&state, replay.blocks[i - 1], NULL));
        const struct block *block = replay.blocks[i];
        if (block->entry_count > 0 && block->entries[0].type == ENTRY_UNKNOWN)
            continue;
        OWNED(builder) *builder =
            builder_new(state.office, &state.tip, state.tree, block->at, day_of_block(block));
        for (size_t j = 0; j < block->entry_count; j++)
            assert_int_equal(builder_put(builder, &block->entries[j], 1, EVENT_WRITTEN_MAX),
                             BUILDER_ADDED);
        assert_closes_as(builder, block);
    }
}

TEST(the_vectors_blocks_are_rebuilt_to_the_byte)
{
    assert_rebuilds("valley");
    assert_rebuilds("harbour");
}

static struct charter charter_of(const struct office *office)
{
    return (struct charter){.code = tags_text(office->mirror, "code"),
                            .name = office->name,
                            .currency = office->currency,
                            .tz = office->tz,
                            .tzdata = tags_text(office->mirror, "tzdata"),
                            .morning = office->morning,
                            .circle_key = office->circle_key,
                            .rate_source = office->rate_source,
                            .rate_description = office->rate_description,
                            .roster = mirror_roster(office)};
}

TEST(valley_is_founded_and_amended_to_the_byte)
{
    SCOPED(replay) valley = replay_of("valley");
    const struct block *first = valley.blocks[0];
    OWNED(cJSON) *content = json_parse(first->event->content, strlen(first->event->content));
    OWNED(event) *found = vector_event(vector_at(content, "entries")->child, "found");
    assert_rewritten(act_found(&found->author, &first->office->proposer, found->created_at), found);
    struct charter charter = charter_of(first->office);
    OWNED(office) *office = mirror_found(found, &charter, NULL);
    OWNED(builder) *builder = builder_new_first(office, found, first->at, day_of_block(first));
    assert_closes_as(builder, first);

    struct roster roster = mirror_roster(valley.office);
    OWNED(office) *amended = mirror_amend(first->office, &roster, valley.office->height, NULL);
    assert_int_equal(amended->mirror.count, valley.office->mirror.count);
    for (size_t i = 0; i < amended->mirror.count; i++)
        assert_true(tag_equal(&amended->mirror.items[i], &valley.office->mirror.items[i]));
}

static bool may_amend(const struct office *office, const struct roster *roster)
{
    OWNED(office) *amended = mirror_amend(office, roster, 20, NULL);
    return amended != NULL;
}

TEST(a_roster_must_keep_the_rules)
{
    SCOPED(replay) valley = replay_of("valley");
    struct roster roster = mirror_roster(valley.office);
    roster.relays[0].operator_name = roster.relays[1].operator_name =
        roster.relays[2].operator_name;
    assert_false(may_amend(valley.office, &roster));
    roster.bootstrap = true;
    OWNED(office) *office = mirror_amend(valley.office, &roster, 20, NULL);
    assert_false(office_copies_suffice(office, 0x7) || office_copies_suffice(office, 0x9));
    assert_true(office_copies_suffice(office, 0xb));
    assert_int_equal(office_answers_needed(office), 2);
    roster.relays[3].operator_name = "not \xff text";
    assert_false(may_amend(valley.office, &roster));
    roster = mirror_roster(valley.office);
    roster.signers[1].key = valley.office->circle_key;
    assert_false(may_amend(valley.office, &roster));
    roster.signer_count = 1;
    assert_true(may_amend(valley.office, &roster));
}

/* Harbour goes on with random bookings. */
struct harbour {
    struct replay replay;
    struct signer *witness;
    struct signer *members[MEMBERS];
    uint64_t seed;
    int64_t largest; /* payment, and limit */
};

static void harbour_clear(struct harbour *harbour)
{
    replay_clear(&harbour->replay);
    signer_free(harbour->witness);
    for (size_t i = 0; i < MEMBERS; i++)
        signer_free(harbour->members[i]);
}

static enum refusal book_at_random(struct harbour *harbour, struct trial *trial)
{
    int64_t index = seeded_below(&harbour->seed, MEMBERS);
    const struct signer *payer = harbour->members[index];
    struct account account = account_of_key(signer_key(payer));
    const struct line *line = trial_line(trial, &account);
    if (!line || line_spendable(line).minor == 0 || seeded_below(&harbour->seed, 50) == 0)
        return rules_book(
            trial,
            &(struct entry){.type = line ? ENTRY_LIMIT : ENTRY_JOIN,
                            .key = *signer_key(payer),
                            .limit = {seeded_below(&harbour->seed, harbour->largest)}},
            NULL);
    index = (index + 1 + seeded_below(&harbour->seed, MEMBERS - 1)) % MEMBERS;
    struct note note = {.payer = *signer_key(payer),
                        .receiver = *signer_key(harbour->members[index]),
                        .from_circle = harbour->replay.office->pin.id,
                        .amount = {1 + seeded_below(&harbour->seed, line_spendable(line).minor)},
                        .created_at = harbour->replay.state.tip.at,
                        .expires = harbour->replay.state.tip.at + 1};
    memcpy(note.salt.bytes, &harbour->seed, sizeof harbour->seed);
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(payer, event);
    note.id = event->id;
    return rules_book(trial, &(struct entry){ENTRY_PAY, .note = &note, .note_event = event}, NULL);
}

/* Returns the size of the block's event. */
static size_t fill_and_verify(struct harbour *harbour)
{
    struct state *state = &harbour->replay.state;
    const struct office *office = harbour->replay.office;
    OWNED(trial) *trial = trial_new(state, state->tip.at, (struct day){0});
    for (size_t refusals = 0; refusals < 20;)
        refusals += book_at_random(harbour, trial) == REFUSAL_NEXT_BLOCK;
    SCOPED(effect) effect = {0};
    SCOPED(proposal) proposal = trial_close(trial, &office->proposer, &effect);
    struct signature signature = signer_sign(harbour->witness, &proposal.to_sign);
    witness_add(&proposal.draft, &office->proposer, &signature);
    OWNED(event) *event = draft_event(&proposal.draft, &proposal.author);
    signer_sign_event(harbour->witness, event);
    SCOPED(judgement) judgement = block_verify(office, event, NULL);
    if (!judgement.block || !rules_apply(state, judgement.block, &judgement.why))
        fail_msg("block %lld: %s", (long long)proposal.tip.height, judgement.why.message);
    assert_same(proposal.tip, state->tip);
    return event_size(event);
}

TEST(full_blocks_are_valid_and_within_the_size)
{
    SCOPED(harbour) harbour = {.replay = replay_of("harbour"), .seed = 3};
    harbour.witness = vector_signer(&harbour.replay.office->proposer);
    for (size_t i = 0; i < MEMBERS; i++)
        harbour.members[i] = signer_generate(NULL);
    for (size_t i = 0; i < 24; i++) {
        harbour.largest = i < 8 ? 50000 : AMOUNT_MAX;
        assert_in_range(fill_and_verify(&harbour), EVENT_WRITTEN_MAX * 3 / 4,
                        EVENT_WRITTEN_MAX - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vectors_blocks_are_rebuilt_to_the_byte),
        cmocka_unit_test(valley_is_founded_and_amended_to_the_byte),
        cmocka_unit_test(a_roster_must_keep_the_rules),
        cmocka_unit_test(full_blocks_are_valid_and_within_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
