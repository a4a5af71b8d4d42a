/* The rule book on witnesses: changing them, recovering a lost block, deputies, and who leads. */
#include "base/memory.h"
#include "core/ledger/mirror.h"
#include "support/commune_checks.h"

enum {
    NORTH = 20,
    EAST,
    SOUTH,
    WEST
};

static struct act four_witnesses(const struct commune *commune)
{
    return (struct act){ACT_WITNESSES,
                        .seats = {{*signer_key(commune->witness), .operator_name = "commune"},
                                  commune_offer(commune, NORTH, "https://north.example"),
                                  commune_offer(commune, EAST, "https://east.example"),
                                  commune_offer(commune, SOUTH, "")},
                        .seat_count = 4};
}

static struct act stewards_of(const struct commune *commune, size_t count, size_t required)
{
    return (struct act){ACT_STEWARDS,
                        .stewards = {{KEY(ANA), KEY(BOR), KEY(CENE), KEY(DANA)}, count, required}};
}

static struct digest pass_by_three(struct commune *commune, struct act act)
{
    assert_booked(commune_act(commune, ANA, act));
    struct digest id = commune->act->id;
    assert_booked(commune_vote(commune, BOR, id, true));
    assert_booked(commune_vote(commune, CENE, id, true));
    commune_wait(commune, 1);
    return id;
}

static struct commune *commune_of_four(void)
{
    struct commune *commune = commune_new_governed();
    decide(commune, ANA, stewards_of(commune, 4, 3));
    struct digest id = pass_by_three(commune, four_witnesses(commune));
    await_notice(commune);
    assert_status(id, "notice");
    assert_booked(rules_book_decision(commune->trial, &id));
    commune_wait(commune, 1);
    return commune;
}

TEST(witnesses_need_four_stewards_offers_and_an_operator_each)
{
    OWNED(commune) *commune = commune_new_governed();
    assert_refused(commune_act(commune, ANA, four_witnesses(commune)), REFUSAL_FEW_STEWARDS);
    decide(commune, ANA, stewards_of(commune, 4, 3));
    struct act act = four_witnesses(commune);
    act.seat_count = 3;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_BAD_WITNESSES);
    act.seat_count = 4;
    act.seats[3] = act.seats[2];
    assert_refused(commune_act(commune, ANA, act), REFUSAL_BAD_WITNESSES);
    act.seats[3].key = KEY(SOUTH);
    assert_refused(commune_act(commune, ANA, act), REFUSAL_MALFORMED);
    act.seats[3].offered_at = 0;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_NO_OFFER);
    act.seats[3] = act.seats[0];
    act.seats[0] = commune_offer(commune, SOUTH, "");
    assert_refused(commune_act(commune, ANA, act), REFUSAL_BAD_WITNESSES);
}

TEST(one_vote_against_stops_new_witnesses_and_unready_ones_fail)
{
    OWNED(commune) *commune = commune_new_governed();
    struct act alone = {ACT_WITNESSES,
                        .seats = {commune_offer(commune, NORTH, "https://north.example")},
                        .seat_count = 1};
    struct digest by_two = pass(commune, ANA, alone);
    assert_status(by_two, "open");
    decide(commune, ANA, stewards_of(commune, 4, 3));
    struct digest stopped = pass_by_three(commune, alone);
    struct digest unready = pass_by_three(commune, alone);
    assert_booked(commune_vote(commune, DANA, stopped, false));
    assert_booked(commune_vote(commune, DANA, by_two, false));
    assert_booked(commune_vote(commune, CENE, by_two, true));
    commune_wait(commune, 1);
    assert_status(by_two, "open");
    assert_status(stopped, "stopped");
    commune_wait(commune, commune->state.office->params.vote_ttl_s);
    await_notice(commune);
    assert_int_equal(proposal_of(commune, unready).why, REFUSAL_NOT_READY);
}

TEST(four_witnesses_keep_their_stewards_and_the_last_author_leads)
{
    OWNED(commune) *commune = commune_of_four();
    assert_int_equal(commune->followed.office->quorum, 3);
    assert_refused(commune_act(commune, ANA, stewards_of(commune, 3, 2)), REFUSAL_FEW_STEWARDS);
    assert_refused(commune_act(commune, ANA, stewards_of(commune, 4, 4)), REFUSAL_FEW_STEWARDS);
    assert_int_equal(rules_leaders(&commune->state, NULL).first, 0);
    commune->author = 2;
    commune_wait(commune, 1);
    struct leaders leaders = rules_leaders(&commune->audited, NULL);
    assert_true(leaders.first == 2 && leaders.barred == 0);
}

TEST(a_deputy_changes_only_the_proposer_and_the_api_once_a_day)
{
    OWNED(commune) *commune = commune_of_four();
    const struct key *signers = commune->state.office->signers;
    struct key east = signers[2];
    assert_refused(rules_book_deputy(commune->trial, &signers[3]), REFUSAL_NO_AUTHORITY);
    struct roster roster = mirror_roster(commune->state.office);
    roster.proposer = signers[1];
    roster.api = "https://north.example";
    roster.params.open = 1;
    OWNED(office) *wider =
        mirror_amend(commune->state.office, &roster, commune->state.tip.height + 1, NULL);
    assert_refused(BOOK(NULL, ENTRY_ROLES, .office = wider), REFUSAL_NO_AUTHORITY);
    assert_booked(rules_book_deputy(commune->trial, &signers[1]));
    commune_wait(commune, SECONDS_PER_DAY - 1);
    assert_string_equal(commune->followed.office->api.text, "https://north.example");
    assert_refused(rules_book_deputy(commune->trial, &east), REFUSAL_DEPUTY_TODAY);
    commune_wait(commune, 1);
    assert_booked(rules_book_deputy(commune->trial, &east));
    commune_wait(commune, 1);
    assert_true(key_equal(&commune->followed.office->proposer, &east));
}

/* `votes` has a letter for Bor, Cene and Dana: for, against, or anything else for none. */
static enum refusal recover(struct commune *commune, struct act act, const char *votes)
{
    OWNED(event) *recovery = event_copy(commune_sign(commune, ANA, act));
    struct event *events[3];
    for (size_t i = 0; i < ARRAY_LEN(events); i++) {
        struct act vote = {ACT_VOTE, .subject = recovery->id, .is_for = votes[i] != 'a'};
        events[i] = event_copy(commune_sign(commune, votes[i] == '-' ? EVA : BOR + i, vote));
    }
    trial_free(commune->trial);
    commune->trial = trial_new(&commune->state, commune->now, (struct day){0});
    enum refusal refusal = rules_book_recovery(commune->trial, recovery,
                                               (const struct event **)events, ARRAY_LEN(events));
    for (size_t i = 0; i < ARRAY_LEN(events); i++)
        event_free(events[i]);
    return refusal;
}

TEST(a_recovery_is_a_block_of_its_own_that_bars_the_lost_author)
{
    OWNED(commune) *commune = commune_of_four();
    struct digest due = pass_by_three(commune, (struct act){ACT_CLOSE, .member = KEY(EVA)});
    commune_wait(commune, COMMUNE_NOTICE_S);
    struct act act = {ACT_RECOVERY, .height = commune->state.tip.height,
                      .member = *signer_key(commune->witness)};
    assert_refused(recover(commune, act, "fff"), REFUSAL_NOT_STALLED);
    act.height++;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_NOT_STALLED);
    assert_refused(recover(commune, act, "ffa"), REFUSAL_NOT_PASSED);
    assert_refused(recover(commune, act, "f--"), REFUSAL_NOT_PASSED);
    SCOPED(effect) effect = {0};
    SCOPED(proposal) unpassed = trial_close(commune->trial, &act.member, &effect);
    OWNED(event) *event = draft_event(&unpassed.draft, &unpassed.author);
    OWNED(block) *block = block_verify_proposed(commune->state.office, event, NULL, NULL);
    SCOPED(effect) judged = {0};
    assert_true(block && !rules_judge(&commune->state, block, &judged, NULL));

    struct leaders leaders = rules_leaders(&commune->state, &act);
    assert_true(leaders.first == 1 && leaders.barred == 1);
    assert_booked(recover(commune, act, "f-f"));
    assert_refused(commune_pay(commune, ANA, BOR, 1), REFUSAL_NEXT_BLOCK);
    rules_book_due(commune->trial);
    commune->author = 3;
    assert_int_equal(commune_wait(commune, 1)->entry_count, 4);
    assert_status(due, "notice");
    leaders = rules_leaders(&commune->state, NULL);
    assert_true(leaders.first == 3 && leaders.barred == 1);
}

TEST(a_recovery_replaces_the_lost_author_at_once)
{
    OWNED(commune) *commune = commune_of_four();
    struct act act = {ACT_RECOVERY, .height = commune->state.tip.height + 1,
                      .member = *signer_key(commune->witness),
                      .seats = {commune_offer(commune, NORTH, "")}, .seat_count = 1};
    assert_refused(recover(commune, act, "fff"), REFUSAL_BAD_WITNESSES);
    act.seats[0] = commune_offer(commune, WEST, "https://west.example");
    assert_booked(recover(commune, act, "fff"));
    commune->author = 1;
    commune_wait(commune, 1);
    const struct office *office = commune->followed.office;
    assert_true(key_equal(&office->signers[0], &act.seats[0].key) &&
                key_equal(&office->proposer, &act.seats[0].key));
    assert_string_equal(office->api.text, "https://west.example");
    assert_int_equal(rules_leaders(&commune->state, NULL).barred, 0);
    assert_booked(rules_book_deputy(commune->trial, &office->signers[1]));
    commune_wait(commune, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(witnesses_need_four_stewards_offers_and_an_operator_each),
        cmocka_unit_test(one_vote_against_stops_new_witnesses_and_unready_ones_fail),
        cmocka_unit_test(four_witnesses_keep_their_stewards_and_the_last_author_leads),
        cmocka_unit_test(a_deputy_changes_only_the_proposer_and_the_api_once_a_day),
        cmocka_unit_test(a_recovery_is_a_block_of_its_own_that_bars_the_lost_author),
        cmocka_unit_test(a_recovery_replaces_the_lost_author_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
