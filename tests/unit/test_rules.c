/* The rule book under an operator: payments, legs, membership, and the state that it keeps. */
#include "base/memory.h"
#include "core/wire/reference.h"
#include "store/state_rows.h"
#include "support/commune_checks.h"

#define NOTE(type, terms) \
    BOOK(terms, type, .note = &note, .note_event = event, .leg = leg, .reason = ERROR_EXPIRED)

TEST(a_payment_needs_members_cover_and_its_time)
{
    OWNED(commune) *commune = commune_new();
    assert_refused(commune_pay(commune, STRANGER, ANA, 1), REFUSAL_NOT_MEMBER);
    assert_refused(commune_pay(commune, ANA, STRANGER, 1), REFUSAL_UNKNOWN_RECEIVER);
    assert_refused(commune_pay(commune, ANA, BOR, COMMUNE_LIMIT + 1), REFUSAL_NO_COVER);
    assert_int_equal(trial_entry_count(commune->trial), 0);

    struct note note;
    struct leg leg = {0};
    commune->now += NOTE_EARLY_S + 1;
    OWNED(event) *event = commune_note(commune, &note, ANA, BOR, COMMUNE_LIMIT, NULL);
    commune->now -= NOTE_EARLY_S + 1;
    assert_refused(NOTE(ENTRY_PAY, NULL), REFUSAL_EARLY);
    commune_wait(commune, 1);
    note.expires++;
    assert_refused(NOTE(ENTRY_PAY, NULL), REFUSAL_LIFETIME);
    note.expires--;
    assert_refused(NOTE(ENTRY_XOUT, NULL), REFUSAL_WRONG_CIRCLE);
    assert_booked(NOTE(ENTRY_PAY, NULL));
    assert_refused(BOOK(NULL, ENTRY_LIMIT, .key = KEY(ANA)), REFUSAL_NEXT_BLOCK);
    assert_refused(NOTE(ENTRY_PAY, NULL), REFUSAL_REPEAT);
    commune_wait(commune, SECONDS_PER_DAY);
    note.id.bytes[0]++;
    assert_refused(NOTE(ENTRY_PAY, NULL), REFUSAL_DUPLICATE);
    note.salt.bytes[0]++;
    assert_refused(NOTE(ENTRY_PAY, NULL), REFUSAL_EXPIRED);
}

TEST(no_balance_passes_15_digits)
{
    OWNED(commune) *commune = commune_new();
    assert_booked(BOOK(NULL, ENTRY_LIMIT, .key = KEY(ANA), .limit = {AMOUNT_MAX}));
    assert_booked(commune_pay(commune, ANA, BOR, AMOUNT_MAX));
    assert_refused(commune_pay(commune, CENE, BOR, 1), REFUSAL_OVERFLOW);
    assert_int_equal(commune_wait(commune, 1)->line_count, 2);
    assert_int_equal(BALANCE(BOR), AMOUNT_MAX);
}

TEST(an_outward_leg_keeps_its_partners_limit_and_holds_its_payer)
{
    OWNED(commune) *commune = commune_new();
    struct partnership partner = {commune_neighbour(1), {99}};
    struct operator_terms terms = {0};
    struct leg leg = {partner.link.pin, .height = 7};
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, DANA, STRANGER, 100, &partner.link);
    assert_refused(NOTE(ENTRY_XDONE, NULL), REFUSAL_NEVER_SENT);
    assert_refused(NOTE(ENTRY_XOUT, &terms), REFUSAL_NO_PARTNER);
    terms.partner = &partner;
    assert_refused(NOTE(ENTRY_XOUT, &terms), REFUSAL_NO_PARTNER);
    partner.limit.minor++;
    partner.link.pin.genesis.bytes[0]++;
    assert_refused(NOTE(ENTRY_XOUT, &terms), REFUSAL_NO_PARTNER);
    partner.link.pin.genesis.bytes[0]--;
    assert_booked(NOTE(ENTRY_XOUT, &terms));
    assert_refused(BOOK(NULL, ENTRY_LEAVE, .key = KEY(DANA)), REFUSAL_HAS_BALANCE);
    assert_booked(commune_pay(commune, ANA, DANA, 100));
    commune_wait(commune, 1);
    assert_refused(BOOK(NULL, ENTRY_LEAVE, .key = KEY(DANA)), REFUSAL_OPEN_LEG);
    assert_refused(ACT(DANA, ACT_LEAVE, .expires = commune->now + 1), REFUSAL_OPEN_LEG);
    assert_int_equal(state_trade(&commune->state, &partner.link.pin.id).minor, -100);

    assert_booked(NOTE(ENTRY_XDONE, NULL));
    assert_refused(NOTE(ENTRY_XUNDO, NULL), REFUSAL_REPEAT);
    assert_booked(BOOK(NULL, ENTRY_LEAVE, .key = KEY(DANA)));
    assert_refused(commune_pay(commune, ANA, DANA, 1), REFUSAL_UNKNOWN_RECEIVER);
    commune_wait(commune, 1);
}

TEST(an_arrival_is_answered_once_and_within_the_limit)
{
    OWNED(commune) *commune = commune_new();
    struct partnership partner = {commune_neighbour(1), {99}};
    struct operator_terms terms = {.partner = &partner};
    struct leg leg = {partner.link.pin, .height = 7};
    struct note note;
    event_free(commune_note(commune, &note, STRANGER, ANA, 100, &partner.link));
    note.from_circle = partner.link.pin.id;
    note.to_circle = commune->pin;
    OWNED(event) *event = note_to_event(&note);
    signer_sign_event(commune->people[STRANGER], event);
    note.id = event->id;
    assert_refused(NOTE(ENTRY_XIN, &terms), REFUSAL_NO_PARTNER);
    partner.limit.minor++;
    assert_booked(NOTE(ENTRY_XIN, &terms));
    assert_refused(NOTE(ENTRY_REJ, &terms), REFUSAL_REPEAT);
    commune_wait(commune, 1);
    assert_int_equal(BALANCE(ANA), 100);
    assert_int_equal(state_trade(&commune->state, &partner.link.pin.id).minor, 100);
}

static enum refusal join(struct commune *commune, size_t who, struct act act,
                         const struct operator_terms *terms)
{
    return rules_book_act(commune->trial, commune_sign(commune, who, act), terms);
}

TEST(an_invitation_brings_its_debt_with_it_and_counts_once)
{
    OWNED(commune) *commune = commune_new();
    enum {
        TOKEN = 20,
        OTHER_TOKEN
    };
    struct heart_invitation invitation = {KEY(TOKEN), .limit = {200}, .opening = {-350},
                                          .until = commune->now};
    struct operator_terms terms = {.invitation = &invitation};
    struct act invited = commune_invited(commune, STRANGER, TOKEN, -350);
    assert_refused(join(commune, STRANGER, invited, &(struct operator_terms){0}),
                   REFUSAL_INVITATION_UNKNOWN);
    assert_refused(join(commune, STRANGER, commune_invited(commune, STRANGER, TOKEN, 0), &terms),
                   REFUSAL_WRONG_OPENING);
    assert_refused(join(commune, STRANGER + 1, invited, &terms), REFUSAL_MALFORMED);
    assert_booked(join(commune, STRANGER, invited, &terms));
    assert_int_equal(BALANCE(STRANGER), -350);
    assert_refused(commune_pay(commune, STRANGER, ANA, 1), REFUSAL_NO_COVER);
    assert_booked(BOOK(NULL, ENTRY_WITHDRAW, .invite = KEY(OTHER_TOKEN)));
    commune_wait(commune, 0);

    assert_refused(
        join(commune, STRANGER + 1, commune_invited(commune, STRANGER + 1, TOKEN, -350), &terms),
        REFUSAL_INVITATION_USED);
    invitation = (struct heart_invitation){KEY(OTHER_TOKEN), .until = commune->now};
    assert_refused(join(commune, STRANGER + 1, (struct act){.type = ACT_JOIN}, &terms),
                   REFUSAL_INVITATION_WITHDRAWN);
}

TEST(an_open_circle_admits_only_fresh_keys_unasked)
{
    OWNED(commune) *commune = commune_new();
    struct operator_terms terms = {0};
    assert_refused(join(commune, STRANGER, (struct act){.type = ACT_JOIN}, &terms),
                   REFUSAL_NOT_ADMITTED);
    terms.open = true;
    assert_booked(join(commune, STRANGER, (struct act){.type = ACT_JOIN}, &terms));
    assert_refused(join(commune, STRANGER, (struct act){.type = ACT_JOIN}, &terms),
                   REFUSAL_IS_MEMBER);
    assert_refused(commune_pay(commune, STRANGER, ANA, 1), REFUSAL_NO_COVER);
    assert_booked(BOOK(NULL, ENTRY_LEAVE, .key = KEY(STRANGER)));
    assert_refused(join(commune, STRANGER, (struct act){.type = ACT_JOIN}, &terms),
                   REFUSAL_NOT_ADMITTED);
    assert_refused(ACT(ANA, ACT_ADMIT, .member = KEY(STRANGER)), REFUSAL_NOT_GOVERNED);
    commune_wait(commune, 1);
}

TEST(a_member_who_leaves_gives_up_the_credit_that_they_signed_and_gets_a_reference)
{
    OWNED(commune) *commune = commune_new();
    int64_t expires = commune->now + 10;
    assert_booked(commune_pay(commune, EVA, DANA, 70));
    commune_wait(commune, 1);
    assert_refused(ACT(EVA, ACT_LEAVE, .expires = expires), REFUSAL_HAS_DEBT);
    assert_refused(ACT(DANA, ACT_LEAVE, .expires = expires, .amount = {69}), REFUSAL_WRONG_CREDIT);
    assert_booked(ACT(DANA, ACT_LEAVE, .expires = expires, .amount = {70}));
    const struct block *block = commune_wait(commune, 1);
    assert_int_equal(RESERVE, 100070);
    struct key dana = KEY(DANA);
    assert_true(entry_is_ordered_by(&block->entries[0], &dana));

    struct state before = {0};
    SCOPED(effect) effect = {0};
    for (size_t i = 0; i + 1 < commune->block_count; i++)
        assert_true(rules_apply(&before, commune->blocks[i], NULL));
    assert_true(rules_judge(&before, block, &effect, NULL));
    size_t count;
    AUTO_FREE struct key *keys = effect_references(&effect, &count);
    assert_true(count == 1 && key_equal(keys, &dana));
    struct state after = state_after(&before, &effect);
    OWNED(event) *event = reference_to_event(&after, keys, signer_key(commune->witness));
    state_clear(&before);

    struct reference reference;
    assert_false(reference_from_event(&reference, event));
    signer_sign_event(commune->witness, event);
    assert_true(reference_from_event(&reference, event));
    assert_int_equal(reference.joined_at, COMMUNE_START);
    assert_true(reference_holds(&reference, commune->state.office, block));
    reference.projects.published.count++;
    assert_false(reference_holds(&reference, commune->state.office, block));

    assert_booked(BOOK(NULL, ENTRY_JOIN, .key = dana));
    assert_refused(rules_book_act(commune->trial, commune->act, NULL), REFUSAL_REPEAT);
}

TEST(a_proposed_block_is_judged_without_signatures_and_can_be_dropped)
{
    OWNED(commune) *commune = commune_new();
    assert_booked(commune_pay(commune, ANA, BOR, 5));
    SCOPED(effect) booked = {0};
    SCOPED(proposal) proposal = trial_close(commune->trial, signer_key(commune->witness), &booked);
    OWNED(event) *event = draft_event(&proposal.draft, &proposal.author);
    const struct office *office = commune->state.office;
    SCOPED(judgement) judgement = block_verify(office, event, NULL);
    assert_int_equal(judgement.verdict, BLOCK_NOISE);

    OWNED(block) *block = block_verify_proposed(office, event, NULL, NULL);
    for (size_t round = 0; round < 2; round++) {
        SCOPED(effect) judged = {0};
        assert_true(rules_judge(&commune->state, block, &judged, NULL));
        assert_memory_equal(&judged.tip, &booked.tip, sizeof judged.tip);
    }
    event->author = KEY(ANA);
    assert_null(block_verify_proposed(office, event, NULL, NULL));
}

TEST(a_state_goes_on_from_its_stored_traces)
{
    OWNED(commune) *commune = commune_new();
    struct link neighbour = commune_neighbour(1);
    struct leg leg = {neighbour.pin, .height = 7};
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, DANA, STRANGER, 100, &neighbour);
    assert_booked(NOTE(ENTRY_XOUT, NULL));
    commune_wait(commune, 1);
    OWNED(db) *db = db_open(":memory:", &(struct migration){1, traces_schema_2}, 1, NULL);
    traces_store(db, &commune->state.traces);
    trace_set_clear(&commune->state.traces);
    commune->state.archive = traces_archive(db);

    size_t count;
    struct open_leg *legs = state_open_legs(&commune->state, &count);
    assert_true(count == 1 && legs[0].height == 3 && event_equal(legs[0].note, event));
    open_legs_free(legs, count);
    assert_refused(NOTE(ENTRY_XOUT, NULL), REFUSAL_REPEAT);
    assert_booked(NOTE(ENTRY_XUNDO, NULL));
    commune_wait(commune, 1);
    for (size_t stored = 0; stored < 2; stored++) {
        assert_null(state_open_legs(&commune->state, &count));
        assert_int_equal(state_trade(&commune->state, &neighbour.pin.id).minor, 0);
        traces_store(db, &commune->state.traces);
        trace_set_clear(&commune->state.traces);
    }
    assert_true(db_check(db, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payment_needs_members_cover_and_its_time),
        cmocka_unit_test(no_balance_passes_15_digits),
        cmocka_unit_test(an_outward_leg_keeps_its_partners_limit_and_holds_its_payer),
        cmocka_unit_test(an_arrival_is_answered_once_and_within_the_limit),
        cmocka_unit_test(an_invitation_brings_its_debt_with_it_and_counts_once),
        cmocka_unit_test(an_open_circle_admits_only_fresh_keys_unasked),
        cmocka_unit_test(
            a_member_who_leaves_gives_up_the_credit_that_they_signed_and_gets_a_reference),
        cmocka_unit_test(a_proposed_block_is_judged_without_signatures_and_can_be_dropped),
        cmocka_unit_test(a_state_goes_on_from_its_stored_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
