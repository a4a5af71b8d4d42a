/* The witnesses' agreement: its messages, its bounds, and its promises under simulation. */
#include "consensus/agreement.h"
#include "consensus/ballot.h"
#include "core/ledger/witness.h"
#include "support/simulation.h"
#include "support/unit.h"
#include "support/vectors.h"

#include <stdio.h>
#include <string.h>

/* In each run of four witnesses. A sanitizer finds its faults in fewer, and is slow. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SIMULATED_HEIGHTS 100
#else
#define SIMULATED_HEIGHTS 800
#endif

static struct signature no_signature(void *context, const struct witness_vote *vote)
{
    (void)context, (void)vote;
    return (struct signature){0};
}

static struct agreement *second_of_four(void)
{
    return agreement_new(&(struct seating){.signer_count = 4, .me = 1}, NULL, 0, no_signature,
                         NULL);
}

static void hear(struct agreement *agreement, size_t signer, enum step step, int64_t round,
                 uint8_t block)
{
    agreement_hear(agreement, &(struct witness_vote){.step = step,
                                                     .round = round,
                                                     .digest = {{block}},
                                                     .signer = signer,
                                                     .valid_round = NO_ROUND,
                                                     .is_valid = true});
}

TEST(an_idle_height_is_silent_until_work_or_two_votes_come)
{
    struct chore chore;
    OWNED(agreement) *woken = second_of_four();
    assert_false(agreement_next(woken, &chore));
    agreement_wake(woken);
    assert_true(agreement_next(woken, &chore) && chore.type == CHORE_TIMER);
    assert_int_equal(chore.ms, 3000);

    OWNED(agreement) *told = second_of_four();
    hear(told, 2, STEP_PREVOTE, 0, 0);
    assert_false(agreement_next(told, &chore));
    hear(told, 3, STEP_PREVOTE, 0, 0);
    assert_true(agreement_next(told, &chore) && chore.type == CHORE_TIMER);
}

TEST(leaders_take_turns_past_a_barred_one)
{
    struct seating seating = {.signer_count = 4, .first_leader = 2, .barred = 1U << 3};
    static const size_t leaders[] = {2, 0, 1, 2, 0};
    for (size_t round = 0; round < ARRAY_LEN(leaders); round++)
        assert_int_equal(seating_leader(&seating, (int64_t)round), leaders[round]);
}

TEST(a_liar_fills_no_memory_and_still_counts_for_what_others_back)
{
    OWNED(agreement) *agreement = second_of_four();
    for (uint8_t i = 1; i < 200; i++) {
        hear(agreement, 0, STEP_PRECOMMIT, 0, i);
        hear(agreement, 0, STEP_PREVOTE, i, i);
    }
    assert_int_equal(agreement_votes(agreement)->count, 3);
    assert_int_equal(agreement_round(agreement), 0);

    hear(agreement, 0, STEP_PROPOSE, 0, 77);
    hear(agreement, 2, STEP_PRECOMMIT, 0, 77);
    hear(agreement, 3, STEP_PRECOMMIT, 0, 77);
    assert_null(agreement_decision(agreement));
    hear(agreement, 0, STEP_PRECOMMIT, 0, 77);
    assert_int_equal(agreement_decision(agreement)->bytes[0], 77);
}

static void assert_signs_text(const struct digest *circle, const struct slot *slot,
                              const struct witness_vote *vote, const char *rest)
{
    char text[300];
    snprintf(text, sizeof text, "lb-vote/3|%s|%s", digest_hex(circle).text, rest);
    struct digest expected = digest_of(text, strlen(text));
    struct digest message = vote_message(circle, slot, vote);
    assert_true(digest_equal(&message, &expected));
}

#define ONE "0100000000000000000000000000000000000000000000000000000000000000"

TEST(a_vote_signs_its_slot_round_step_and_digest)
{
    struct digest circle = {{9}};
    struct slot slot = {.kind = KIND_BLOCK, .height = 7};
    struct witness_vote vote = {.step = STEP_PREVOTE, .round = 2, .valid_round = NO_ROUND};
    assert_signs_text(&circle, &slot, &vote, "7|2|prevote|");
    vote = (struct witness_vote){
        .step = STEP_PROPOSE, .round = 2, .digest = {{1}}, .valid_round = NO_ROUND};
    assert_signs_text(&circle, &slot, &vote, "7|2|propose|" ONE "|");
    vote.valid_round = 0;
    slot.recovery = vote.digest;
    assert_signs_text(&circle, &slot, &vote, "7|2|propose|" ONE "|0|" ONE);
    vote.step = STEP_PRECOMMIT;
    slot = (struct slot){.kind = KIND_SEAL, .day = {365}};
    assert_signs_text(&circle, &slot, &vote, "1971-01-01|2|precommit|" ONE);
}

TEST(a_proposal_carries_its_block_to_the_same_digest)
{
    SCOPED(replay) valley = replay_of("valley");
    const struct block *block = valley.blocks[valley.block_count - 1];
    struct event bare = *block->event;
    bare.tag_count -= tags_count(event_tags(&bare), "qs");
    struct slot slot = {.kind = KIND_BLOCK, .height = block->head.height};
    struct witness_vote vote = {.digest = block->head.digest, .round = 4, .valid_round = 3};
    OWNED(signer) *leader = vector_signer(&valley.office->signers[0]);
    struct digest message = vote_message(&valley.office->pin.id, &slot, &vote);
    vote.signature = signer_sign(leader, &message);

    SCOPED(draft) draft = ballot_of_proposal(&slot, &vote, &bare, 0);
    OWNED(event) *event = draft_event(&draft, &valley.office->signers[1]);
    SCOPED(ballot) ballot = {0};
    assert_true(ballot_read(&ballot, event, valley.office) && slot_equal(&ballot.slot, &slot));
    assert_true(digest_equal(&ballot.votes.items[0].digest, &block->head.digest));
    assert_true(vote_is_authentic(valley.office, &ballot.slot, ballot.votes.items));
    ballot.slot.height++;
    assert_false(vote_is_authentic(valley.office, &ballot.slot, ballot.votes.items));
}

TEST(the_promises_hold_in_every_weather_against_every_liar)
{
    for (uint64_t seed = 0; seed < 2 * (uint64_t)LIARS_COUNT; seed++) {
        struct scenario scenario = {.seed = seed,
                                    .witnesses = seed % 2 ? 7 : 4,
                                    .liars = (enum liars)(seed % LIARS_COUNT),
                                    .heights =
                                        seed % 2 ? SIMULATED_HEIGHTS / 5 : SIMULATED_HEIGHTS};
        struct findings findings = simulate(&scenario);
        assert_string_equal(findings.broken ? findings.broken : "", "");
        assert_true(findings.payments > 0 && findings.crashes > 0 && findings.highest_round > 0);
        assert_true(findings.recoveries > 0);
        assert_int_equal(findings.double_votes > 0, scenario.liars != LIARS_NONE);
    }
}

TEST(a_crash_at_any_one_write_changes_nothing)
{
    struct scenario scenario = {.witnesses = 4, .heights = 2, .crash_at_write = -1};
    int64_t writes = (int64_t)simulate(&scenario).writes;
    assert_true(writes > 20);
    for (scenario.crash_at_write = 1; scenario.crash_at_write <= writes; scenario.crash_at_write++)
        assert_null(simulate(&scenario).broken);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_height_is_silent_until_work_or_two_votes_come),
        cmocka_unit_test(leaders_take_turns_past_a_barred_one),
        cmocka_unit_test(a_liar_fills_no_memory_and_still_counts_for_what_others_back),
        cmocka_unit_test(a_vote_signs_its_slot_round_step_and_digest),
        cmocka_unit_test(a_proposal_carries_its_block_to_the_same_digest),
        cmocka_unit_test(the_promises_hold_in_every_weather_against_every_liar),
        cmocka_unit_test(a_crash_at_any_one_write_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
