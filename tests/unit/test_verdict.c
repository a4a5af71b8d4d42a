/* A payment's status, over every combination of what can be known. */
#include "wallet/pay/verdict.h"

#include "support/unit.h"

enum {
    FINDINGS = 3,
    HEIGHTS = 3,
    COMBINATIONS = 2 * FINDINGS * FINDINGS * FINDINGS * FINDINGS * HEIGHTS * HEIGHTS * 2
};

static const struct payment_facts dead = {.past_expiry = 7, .proven_at = 7, .lines_whole = true};

static unsigned next_digit(unsigned *number, unsigned base)
{
    unsigned digit = *number % base;
    *number /= base;
    return digit;
}

static struct payment_facts combination(unsigned number)
{
    struct payment_facts facts = {0};
    facts.crosses = next_digit(&number, 2);
    facts.booking = next_digit(&number, FINDINGS);
    facts.xin = next_digit(&number, FINDINGS);
    facts.xundo = next_digit(&number, FINDINGS);
    facts.rival = next_digit(&number, FINDINGS);
    facts.past_expiry = next_digit(&number, HEIGHTS);
    facts.proven_at = next_digit(&number, HEIGHTS);
    facts.lines_whole = next_digit(&number, 2);
    return facts;
}

static void assert_verdict(struct payment_facts facts, const char *name)
{
    assert_string_equal(payment_status_name(verdict_of(&facts)), name);
}

TEST(within_a_circle_only_a_final_booking_is_paid)
{
    assert_verdict((struct payment_facts){0}, "pending");
    assert_verdict((struct payment_facts){.booking = SEEN}, "booked");
    assert_verdict((struct payment_facts){.booking = SEEN_FINAL}, "paid");
}

TEST(across_circles_it_is_held_until_either_side_is_final)
{
    struct payment_facts facts = {.crosses = true, .booking = SEEN_FINAL};
    assert_verdict(facts, "held");
    facts.xin = facts.xundo = SEEN;
    assert_verdict(facts, "held");
    facts.xundo = SEEN_FINAL;
    assert_verdict(facts, "returned");
    facts.xin = SEEN_FINAL;
    facts.xundo = UNSEEN;
    assert_verdict(facts, "paid");
}

TEST(death_needs_each_part_of_its_proof)
{
    assert_verdict(dead, "expired");
    assert_verdict((struct payment_facts){.proven_at = 7, .lines_whole = true}, "pending");
    assert_verdict((struct payment_facts){.past_expiry = 7, .proven_at = 7}, "pending");
    assert_verdict((struct payment_facts){.past_expiry = 7, .proven_at = 6, .lines_whole = true},
                   "pending");
    assert_verdict((struct payment_facts){.past_expiry = 7, .proven_at = 8, .lines_whole = true},
                   "expired");
}

TEST(a_refusal_names_a_death)
{
    struct payment_facts facts = dead;
    facts.refusal = ERROR_NO_COVER;
    assert_verdict(facts, "refused");
    facts.refusal = ERROR_EXPIRED;
    assert_verdict(facts, "expired");
}

TEST(a_rival_ends_it_only_when_final)
{
    assert_verdict((struct payment_facts){.rival = SEEN_FINAL}, "refused");
    struct payment_facts facts = dead;
    facts.rival = SEEN;
    assert_verdict(facts, "pending");
}

TEST(the_nodes_word_never_ends_a_payment)
{
    for (unsigned number = 0; number < COMBINATIONS; number++) {
        struct payment_facts facts = combination(number);
        enum payment_status unrefused = verdict_of(&facts);
        for (facts.refusal = ERROR_BAD_REQUEST; facts.refusal < ERROR_CODE_COUNT; facts.refusal++) {
            enum payment_status status = verdict_of(&facts);
            assert_true(status == unrefused ||
                        (payment_status_is_dead(status) && payment_status_is_dead(unrefused)));
        }
    }
}

TEST(a_note_seen_in_any_block_is_never_dead)
{
    for (unsigned number = 0; number < COMBINATIONS; number++) {
        struct payment_facts facts = combination(number);
        if (facts.booking != UNSEEN || facts.xin != UNSEEN || facts.xundo != UNSEEN)
            assert_false(payment_status_is_dead(verdict_of(&facts)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(within_a_circle_only_a_final_booking_is_paid),
        cmocka_unit_test(across_circles_it_is_held_until_either_side_is_final),
        cmocka_unit_test(death_needs_each_part_of_its_proof),
        cmocka_unit_test(a_refusal_names_a_death),
        cmocka_unit_test(a_rival_ends_it_only_when_final),
        cmocka_unit_test(the_nodes_word_never_ends_a_payment),
        cmocka_unit_test(a_note_seen_in_any_block_is_never_dead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
