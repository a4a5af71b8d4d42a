/* The Heart: who may sign what, how a proposal passes, and what each type does. */
#include "base/memory.h"
#include "support/commune_checks.h"

enum {
    NEWCOMER = STRANGER + 1,
    TOKEN = 20,
    OTHER_TOKEN,
    BUDGET = 10 * COMMUNE_LIMIT,
    FEE_MAX = COMMUNE_LIMIT / 10
};

#define LIMIT_OF(who) (trial_member(commune->trial, signer_key(commune->people[who]))->limit.minor)
#define IS_MEMBER(who) (trial_member(commune->trial, signer_key(commune->people[who])) != NULL)

TEST(an_act_is_by_a_steward_of_this_circle_once_in_time_and_in_order)
{
    OWNED(commune) *commune = commune_new_governed();
    int64_t ttl = commune->state.office->params.act_ttl_s;
    struct act act = {ACT_LIMIT, .member = KEY(DANA), .amount = {1}};
    assert_refused(commune_act(commune, DANA, act), REFUSAL_NOT_STEWARD);
    act.circle.bytes[0] = 1;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_WRONG_CIRCLE);
    act.circle = commune->pin.id;
    act.created_at = commune->now - ttl - 1;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_EXPIRED);
    act.created_at = commune->now + NOTE_EARLY_S + 1;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_EARLY);
    act.created_at = commune->now - ttl;
    act.expires = commune->now - 1;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_EXPIRED);
    act.expires = 0;
    assert_booked(commune_act(commune, ANA, act));
    assert_refused(rules_book_act(commune->trial, commune->act, NULL), REFUSAL_REPEAT);
    commune->act->signature.bytes[0]++;
    assert_refused(rules_book_act(commune->trial, commune->act, NULL), REFUSAL_MALFORMED);

    act.created_at = commune->now;
    assert_booked(commune_act(commune, ANA, act));
    struct digest id = commune->act->id;
    act.created_at--;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_OUT_OF_ORDER);
    assert_refused(commune_vote(commune, ANA, id, false), REFUSAL_OUT_OF_ORDER);
    assert_refused(commune_vote(commune, DANA, id, true), REFUSAL_NOT_STEWARD);
    assert_refused(commune_vote(commune, BOR, commune->pin.id, true), REFUSAL_NO_PROPOSAL);
}

TEST(a_limit_needs_k_votes_and_no_notice)
{
    OWNED(commune) *commune = commune_new_governed();
    assert_refused(BOOK(NULL, ENTRY_LIMIT, .key = KEY(DANA)), REFUSAL_NO_AUTHORITY);
    assert_booked(ACT(ANA, ACT_LIMIT, .member = KEY(DANA), .amount = {7}));
    struct digest id = commune->act->id;
    assert_refused(rules_book_decision(commune->trial, &id), REFUSAL_NO_AUTHORITY);
    assert_booked(commune_vote(commune, BOR, id, false));
    commune_wait(commune, 1);
    assert_status(id, "open");
    assert_booked(commune_vote(commune, BOR, id, true));
    assert_refused(commune_pay(commune, EVA, ANA, 1), REFUSAL_DUE_FIRST);
    rules_book_due(commune->trial);
    assert_refused(commune_pay(commune, DANA, ANA, 8), REFUSAL_NO_COVER);
    assert_refused(ACT(EVA, ACT_PROJECT, .amount = {1}), REFUSAL_NEXT_BLOCK);
    commune_wait(commune, 1);
    assert_status(id, "done");
    assert_refused(commune_vote(commune, CENE, id, true), REFUSAL_VOTING_OVER);
    assert_refused(rules_book_decision(commune->trial, &id), REFUSAL_VOTING_OVER);
}

TEST(notice_runs_from_the_kth_vote_and_ends_if_the_votes_fall)
{
    OWNED(commune) *commune = commune_new_governed();
    struct digest kept = pass(commune, ANA, (struct act){ACT_CLOSE, .member = KEY(DANA)});
    int64_t due = commune->now - 1 + COMMUNE_NOTICE_S;
    struct digest dropped = pass(commune, ANA, (struct act){ACT_CLOSE, .member = KEY(EVA)});
    assert_int_equal(proposal_of(commune, kept).due, due);
    assert_int_equal(rules_next_due(&commune->state), due);
    assert_booked(commune_vote(commune, CENE, kept, true));
    assert_booked(commune_vote(commune, BOR, kept, false));
    assert_booked(commune_vote(commune, BOR, dropped, false));
    commune_wait(commune, due - 1 - commune->now);
    commune_wait(commune, 1);
    assert_status(kept, "notice");
    assert_status(dropped, "stopped");
    commune_wait(commune, 1);
    assert_status(kept, "done");
    assert_true(!IS_MEMBER(DANA) && IS_MEMBER(EVA));
    assert_int_equal(rules_next_due(&commune->state), NOTHING_DUE);
}

TEST(keys_without_a_limit_leave_room_for_the_projects_of_others)
{
    OWNED(commune) *commune = commune_new_governed();
    size_t who = STRANGER;
    for (int64_t i = 0; i < PROJECTS_PROPOSED_MAX / 2; i++) {
        if (i % PROJECTS_A_MEMBER_MAX == 0) {
            commune_wait(commune, 1);
            who++;
            assert_booked(ACT(ANA, ACT_ADMIT, .member = KEY(who)));
        }
        assert_booked(ACT(who, ACT_PROJECT, .amount = {i + 1}));
    }
    assert_refused(ACT(who, ACT_PROJECT, .amount = {1}), REFUSAL_TOO_MANY);
    assert_booked(ACT(DANA, ACT_PROJECT, .amount = {1}));
    commune_wait(commune, 1);
}

TEST(a_proposal_expires_or_is_voted_down_and_few_are_open_at_once)
{
    OWNED(commune) *commune = commune_new_governed();
    struct digest ids[PROJECTS_A_MEMBER_MAX];
    for (size_t i = 0; i < ARRAY_LEN(ids); i++) {
        assert_booked(ACT(DANA, ACT_PROJECT, .amount = {(int64_t)i + 1}));
        ids[i] = commune->act->id;
    }
    assert_refused(ACT(DANA, ACT_PROJECT, .amount = {9}), REFUSAL_TOO_MANY);
    assert_refused(ACT(STRANGER, ACT_PROJECT, .amount = {9}), REFUSAL_NOT_MEMBER);
    assert_booked(commune_vote(commune, ANA, ids[0], false));
    assert_booked(commune_vote(commune, BOR, ids[0], false));
    commune_wait(commune, commune->state.office->params.vote_ttl_s);
    assert_booked(commune_vote(commune, ANA, ids[1], true));
    commune_wait(commune, 1);
    assert_refused(commune_vote(commune, BOR, ids[1], true), REFUSAL_VOTING_OVER);
    commune_wait(commune, 1);
    assert_status(ids[0], "stopped");
    assert_status(ids[1], "expired");
    assert_status(ids[2], "expired");
}

TEST(a_steward_admits_and_invites_within_a_budget_of_30_days)
{
    OWNED(commune) *commune = commune_new_governed();
    int64_t until = commune->now + 10;
    assert_refused(ACT(STRANGER, .type = ACT_JOIN), REFUSAL_NOT_ADMITTED);
    assert_refused(ACT(ANA, ACT_ADMIT, .member = KEY(DANA)), REFUSAL_IS_MEMBER);
    assert_booked(ACT(ANA, ACT_ADMIT, .member = KEY(STRANGER), .amount = {BUDGET - 1}));
    assert_refused(ACT(ANA, ACT_INVITE, .invite = KEY(TOKEN), .amount = {2}, .until = until),
                   REFUSAL_OVER_BUDGET);
    assert_booked(ACT(ANA, ACT_INVITE, .invite = KEY(TOKEN), .amount = {1}, .until = until));
    assert_refused(ACT(BOR, ACT_INVITE, .invite = KEY(TOKEN), .until = until), REFUSAL_KEY_USED);
    assert_booked(ACT(BOR, ACT_INVITE, .invite = KEY(OTHER_TOKEN), .amount = {9}, .until = until));
    assert_refused(commune_act(commune, NEWCOMER, commune_invited(commune, NEWCOMER, TOKEN, 5)),
                   REFUSAL_WRONG_OPENING);
    assert_booked(commune_act(commune, NEWCOMER, commune_invited(commune, NEWCOMER, TOKEN, 0)));
    assert_int_equal(LIMIT_OF(NEWCOMER), 1);
    enum {
        LATE = NEWCOMER + 1
    };
    assert_refused(commune_act(commune, LATE, commune_invited(commune, LATE, TOKEN, 0)),
                   REFUSAL_INVITATION_USED);

    commune_wait(commune, HEART_WINDOW_S - 1);
    assert_refused(commune_act(commune, LATE, commune_invited(commune, LATE, OTHER_TOKEN, 0)),
                   REFUSAL_INVITATION_EXPIRED);
    assert_refused(ACT(ANA, ACT_ADMIT, .member = KEY(LATE), .amount = {1}), REFUSAL_OVER_BUDGET);
    commune_wait(commune, 1);
    assert_booked(ACT(ANA, ACT_ADMIT, .member = KEY(LATE), .amount = {BUDGET}));
    commune_wait(commune, 1);
}

TEST(an_operators_invitations_and_partners_go_on_under_the_heart)
{
    OWNED(commune) *commune = commune_new();
    struct link neighbour = commune_neighbour(1);
    struct entry invitation = {ENTRY_INVITATION, .invite = KEY(TOKEN), .limit = {200},
                               .opening = {-350}, .until = commune->now + 99};
    assert_booked(rules_book(commune->trial, &invitation, NULL));
    assert_refused(rules_book(commune->trial, &invitation, NULL), REFUSAL_REPEAT);
    assert_booked(
        BOOK(NULL, ENTRY_INVITATION, .invite = KEY(OTHER_TOKEN), .until = invitation.until));
    assert_booked(BOOK(NULL, ENTRY_PARTNER, .partner = &neighbour, .limit = {100}));
    assert_booked(commune_pay(commune, FILIP, ANA, 350));
    commune_wait(commune, 1);
    assert_booked(BOOK(NULL, ENTRY_CLEARING, .key = KEY(FILIP)));
    commune_appoint(commune);

    assert_booked(commune_act(commune, STRANGER, commune_invited(commune, STRANGER, TOKEN, -350)));
    assert_int_equal(BALANCE(STRANGER), -350);
    assert_int_equal(commune_balance(commune, ACCOUNT_ORIGIN), -100000);
    assert_booked(ACT(CENE, ACT_WITHDRAW, .invite = KEY(OTHER_TOKEN)));
    assert_refused(
        commune_act(commune, NEWCOMER, commune_invited(commune, NEWCOMER, OTHER_TOKEN, 0)),
        REFUSAL_INVITATION_WITHDRAWN);
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, DANA, STRANGER, 101, &neighbour);
    struct entry xout = {ENTRY_XOUT, .note = &note, .note_event = event};
    assert_refused(rules_try(commune->trial, &xout, NULL), REFUSAL_NO_PARTNER);
    pass(commune, ANA, (struct act){ACT_PARTNER, .link = neighbour, .amount = {101}});
    assert_booked(rules_try(commune->trial, &xout, NULL));
    pass(commune, ANA, (struct act){ACT_PARTNER_REMOVE, .link = neighbour});
    assert_refused(rules_try(commune->trial, &xout, NULL), REFUSAL_NO_PARTNER);
}

TEST(a_new_key_takes_over_the_debt_the_limit_and_the_offices)
{
    OWNED(commune) *commune = commune_new_governed();
    struct link neighbour = commune_neighbour(1);
    pass(commune, ANA, (struct act){ACT_PARTNER, .link = neighbour, .amount = {1000}});
    struct digest project = pass(commune, CENE, (struct act){ACT_PROJECT, .amount = {10}});
    assert_booked(ACT(CENE, ACT_INVITE, .invite = KEY(TOKEN), .amount = {BUDGET},
                      .until = commune->now + 999));
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, CENE, STRANGER, 300, &neighbour);
    assert_booked(BOOK(NULL, ENTRY_XOUT, .note = &note, .note_event = event));
    commune_wait(commune, 1);

    struct act rekey = commune_rekey(commune, CENE, STRANGER);
    rekey.member = KEY(DANA);
    assert_refused(commune_act(commune, ANA, rekey), REFUSAL_MALFORMED);
    assert_refused(commune_act(commune, ANA, commune_rekey(commune, CENE, DANA)), REFUSAL_KEY_USED);
    struct digest stopped = pass(commune, ANA, commune_rekey(commune, CENE, STRANGER));
    assert_refused(ACT(DANA, ACT_OBJECT, .subject = stopped), REFUSAL_NOT_YOURS);
    assert_booked(ACT(CENE, ACT_OBJECT, .subject = stopped));
    decide(commune, ANA, commune_rekey(commune, CENE, NEWCOMER));
    assert_status(stopped, "stopped");
    assert_true(BALANCE(NEWCOMER) == -300 && LIMIT_OF(NEWCOMER) == COMMUNE_LIMIT &&
                !IS_MEMBER(CENE));

    assert_refused(ACT(CENE, ACT_FEE, .amount = {1}), REFUSAL_NOT_STEWARD);
    assert_refused(ACT(ANA, ACT_ADMIT, .member = KEY(CENE)), REFUSAL_KEY_USED);
    assert_refused(ACT(NEWCOMER, ACT_ADMIT, .member = KEY(STRANGER), .amount = {1}),
                   REFUSAL_OVER_BUDGET);
    assert_refused(commune_act(commune, STRANGER, commune_invited(commune, STRANGER, TOKEN, 0)),
                   REFUSAL_INVITATION_WITHDRAWN);
    assert_booked(ACT(NEWCOMER, ACT_PROJECT_CLOSE, .subject = project));
    assert_booked(BOOK(NULL, ENTRY_XUNDO, .note = &note, .note_event = event,
                       .leg = {neighbour.pin}, .reason = ERROR_EXPIRED));
    commune_wait(commune, 1);
    assert_true(BALANCE(NEWCOMER) == 0 && BALANCE(CENE) == 0);
}

TEST(a_closed_debt_falls_to_the_reserve_and_a_late_decision_fails)
{
    OWNED(commune) *commune = commune_new_governed();
    pass(commune, ANA, (struct act){ACT_LIMIT, .member = KEY(DANA), .amount = {150000}});
    assert_booked(commune_pay(commune, DANA, ANA, 150000));
    commune_wait(commune, 1);
    assert_refused(ACT(ANA, ACT_CLOSE, .member = KEY(CENE)), REFUSAL_IS_STEWARD);
    assert_refused(ACT(CENE, ACT_LEAVE, .expires = commune->now + 1), REFUSAL_IS_STEWARD);
    struct digest late = pass(commune, ANA, (struct act){ACT_CLOSE, .member = KEY(EVA)});
    assert_booked(ACT(EVA, ACT_LEAVE, .expires = commune->now + 1));
    decide(commune, ANA, (struct act){ACT_CLOSE, .member = KEY(DANA)});
    assert_int_equal(RESERVE, -50000);
    assert_status(late, "failed");
    assert_int_equal(proposal_of(commune, late).why, REFUSAL_NOT_MEMBER);
    struct digest project = pass(commune, FILIP, (struct act){ACT_PROJECT, .amount = {1}});
    assert_int_equal(proposal_of(commune, project).why, REFUSAL_RESERVE_SHORT);
}

TEST(a_project_pays_what_it_holds_once_and_gives_the_rest_back)
{
    OWNED(commune) *commune = commune_new_governed();
    struct digest id = pass(commune, DANA, (struct act){ACT_PROJECT, .amount = {500}});
    struct act pay = {ACT_PROJECT_PAY, .subject = id, .member = KEY(EVA), .amount = {501},
                      .expires = commune->now + 9};
    assert_refused(commune_act(commune, DANA, pay), REFUSAL_PROJECT_SHORT);
    pay.amount.minor = 200;
    assert_refused(commune_act(commune, ANA, pay), REFUSAL_NOT_YOURS);
    assert_booked(commune_act(commune, DANA, pay));
    commune_wait(commune, 1);
    assert_refused(commune_act(commune, DANA, pay), REFUSAL_DUPLICATE);
    pay.salt.bytes[0]++;
    pay.member = KEY(STRANGER);
    assert_refused(commune_act(commune, DANA, pay), REFUSAL_UNKNOWN_RECEIVER);
    pay.member = KEY(EVA);
    assert_booked(commune_act(commune, DANA, pay));
    pass(commune, ANA, (struct act){ACT_PROJECT_END, .subject = id});
    pay.salt.bytes[0]++;
    assert_refused(commune_act(commune, DANA, pay), REFUSAL_NO_PROJECT);
    assert_int_equal(RESERVE, 100000 - 400);
    assert_int_equal(commune_balance(commune, account_of_project(&id)), 0);

    assert_booked(ACT(EVA, ACT_LEAVE, .amount = {400}, .expires = commune->now + 1));
    assert_booked(ACT(DANA, ACT_LEAVE, .expires = commune->now + 1));
    const struct entry *entries = commune_wait(commune, 1)->entries;
    assert_true(entries[1].service.took_part == 1 && entries[1].service.published == 0);
    assert_true(entries[4].service.took_part == 0 && entries[4].service.published == 1);
}

TEST(a_fee_takes_each_member_once_over_many_blocks_while_payments_go_on)
{
    enum {
        CROWD = 500
    };
    OWNED(commune) *commune = commune_new();
    for (int64_t i = 0; i < CROWD;) {
        struct entry join = {.type = ENTRY_JOIN};
        memcpy(join.key.bytes, &i, sizeof i);
        if (rules_book(commune->trial, &join, NULL))
            commune_wait(commune, 0);
        else
            i++;
    }
    commune_appoint(commune);
    assert_refused(ACT(ANA, ACT_FEE, .amount = {FEE_MAX + 1}), REFUSAL_OVER_FEE);
    struct digest id = pass(commune, ANA, (struct act){ACT_FEE, .amount = {FEE_MAX}});
    struct digest second = pass(commune, ANA, (struct act){ACT_FEE, .amount = {1}});
    struct digest rekey = pass(commune, ANA, commune_rekey(commune, FILIP, NEWCOMER));
    commune_wait(commune, COMMUNE_NOTICE_S);
    commune_wait(commune, 1);
    assert_refused(commune_vote(commune, BOR, id, false), REFUSAL_VOTING_OVER);
    assert_booked(ACT(ANA, ACT_ADMIT, .member = KEY(STRANGER)));

    size_t blocks = 0;
    size_t for_wallets = 0;
    size_t explained = 0;
    struct key eva = KEY(EVA);
    for (; proposal_of(commune, id).status == PROPOSAL_NOTICE; blocks++) {
        rules_book_due(commune->trial);
        assert_booked(commune_pay(commune, ANA, BOR, 1));
        const struct block *block = commune_wait(commune, 0);
        for_wallets += block_line(block, &ACCOUNT_ORIGIN) != NULL;
        for (size_t i = 0; i < block->entry_count; i++)
            explained +=
                heart_explains(&commune->followed, &block->entries[i], block->head.height, &eva);
    }
    assert_true(blocks == 7 && for_wallets == 2 && explained == 1);
    await_notice(commune);
    assert_int_equal(RESERVE, 100000 + (CROWD + STRANGER) * FEE_MAX);
    assert_true(BALANCE(STRANGER) == 0 && BALANCE(NEWCOMER) == -FEE_MAX);
    assert_status(rekey, "done");
    assert_int_equal(proposal_of(commune, second).why, REFUSAL_OVER_FEE);
}

TEST(the_heart_always_keeps_its_k_and_counts_only_stewards_in_office)
{
    OWNED(commune) *commune = commune_new_governed();
    struct act act = {ACT_STEWARDS,
                      .stewards = {{KEY(ANA), KEY(CENE), KEY(DANA), KEY(STRANGER)}, 4, 2}};
    assert_refused(commune_act(commune, ANA, act), REFUSAL_NO_MAJORITY);
    act.stewards.required = 5;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_NO_MAJORITY);
    act.stewards.required = 3;
    assert_refused(commune_act(commune, ANA, act), REFUSAL_NOT_MEMBER);
    assert_refused(ACT(ANA, ACT_STEWARDS, .stewards = {.count = 0}), REFUSAL_NO_MAJORITY);

    act.stewards = (struct stewards){{KEY(ANA), KEY(CENE), KEY(DANA)}, 3, 2};
    pass(commune, ANA, act);
    struct digest by_bor = pass(commune, ANA, (struct act){ACT_CLOSE, .member = KEY(EVA)});
    await_notice(commune);
    assert_status(by_bor, "stopped");
    assert_refused(ACT(BOR, ACT_FEE, .amount = {1}), REFUSAL_NOT_STEWARD);
    assert_booked(ACT(DANA, ACT_FEE, .amount = {1}));
}

TEST(overlapping_changes_of_the_office_leave_each_other_alone)
{
    OWNED(commune) *commune = commune_new_governed();
    assert_refused(ACT(ANA, ACT_SET, .param = PARAM_CHANGE_NOTICE, .value = 0),
                   REFUSAL_OUT_OF_BOUNDS);
    struct act api = {.type = ACT_API};
    assert_true(url_parse(&api.url, "https://new.example", URL_API, NULL));
    struct act key = {ACT_CIRCLE_KEY, .key = KEY(BOR)};
    struct digest pop = act_pop_message(&commune->pin.id, &key.key, commune->now);
    key.proof = signer_sign(commune->people[BOR], &pop);
    assert_refused(commune_act(commune, ANA, key), REFUSAL_BAD_OFFICE);
    key.key = KEY(TOKEN);
    assert_refused(commune_act(commune, ANA, key), REFUSAL_MALFORMED);
    pop = act_pop_message(&commune->pin.id, &key.key, commune->now);
    key.proof = signer_sign(commune->people[TOKEN], &pop);
    pass(commune, ANA, key);
    pass(commune, ANA, api);
    decide(commune, ANA, (struct act){ACT_SET, .param = PARAM_OPEN, .value = 1});

    const struct office *office = commune->followed.office;
    assert_true(key_equal(&office->circle_key, &key.key) && url_equal(&office->api, &api.url));
    assert_booked(ACT(STRANGER, .type = ACT_JOIN));
    assert_int_equal(LIMIT_OF(STRANGER), 0);
    assert_null(block_line(commune_wait(commune, 1), &ACCOUNT_ORIGIN));
}

TEST(a_relay_is_listed_only_when_the_booker_says_so)
{
    OWNED(commune) *commune = commune_new_governed();
    struct act removal = {ACT_RELAY_REMOVE, .url = commune->state.office->relays[0].url};
    assert_refused(commune_act(commune, ANA, removal), REFUSAL_BAD_OFFICE);
    struct act relay = {ACT_RELAY_ADD, .url = commune_neighbour(1).hints[0],
                        .relay_operator = "one"};
    struct digest filled = pass(commune, ANA, relay);
    assert_refused(rules_book_decision(commune->trial, &filled), REFUSAL_NO_AUTHORITY);
    relay.url = commune_neighbour(1).hints[1];
    struct digest never = pass(commune, ANA, relay);
    await_notice(commune);
    assert_status(filled, "notice");
    assert_booked(rules_book_decision(commune->trial, &filled));
    commune_wait(commune, commune->state.office->params.vote_ttl_s);
    decide(commune, ANA, removal);
    assert_int_equal(proposal_of(commune, never).why, REFUSAL_NOT_FILLED);
    assert_int_equal(commune->state.office->relay_count, 4);
    assert_string_equal(commune->state.office->relays[3].operator_name, "one");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_act_is_by_a_steward_of_this_circle_once_in_time_and_in_order),
        cmocka_unit_test(a_limit_needs_k_votes_and_no_notice),
        cmocka_unit_test(notice_runs_from_the_kth_vote_and_ends_if_the_votes_fall),
        cmocka_unit_test(keys_without_a_limit_leave_room_for_the_projects_of_others),
        cmocka_unit_test(a_proposal_expires_or_is_voted_down_and_few_are_open_at_once),
        cmocka_unit_test(a_steward_admits_and_invites_within_a_budget_of_30_days),
        cmocka_unit_test(an_operators_invitations_and_partners_go_on_under_the_heart),
        cmocka_unit_test(a_new_key_takes_over_the_debt_the_limit_and_the_offices),
        cmocka_unit_test(a_closed_debt_falls_to_the_reserve_and_a_late_decision_fails),
        cmocka_unit_test(a_project_pays_what_it_holds_once_and_gives_the_rest_back),
        cmocka_unit_test(a_fee_takes_each_member_once_over_many_blocks_while_payments_go_on),
        cmocka_unit_test(the_heart_always_keeps_its_k_and_counts_only_stewards_in_office),
        cmocka_unit_test(overlapping_changes_of_the_office_leave_each_other_alone),
        cmocka_unit_test(a_relay_is_listed_only_when_the_booker_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
