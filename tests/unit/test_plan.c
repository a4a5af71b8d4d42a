/* The rules that turn an order into a note, and that tell whether two payments are the same. */
#include "wallet/pay/review.h"

#include "support/unit.h"

#include <string.h>

enum {
    NOW = 1800000000,
    TTL_S = 600,
    DOLLAR_PPM = 1085000
};

static struct office valley = {.name = "Valley", .currency = {"EUR"}, .pin.id = {{1}}};
static struct office harbour = {.name = "Harbour", .currency = {"USD"}, .pin = {{{2}}, {{3}}}};
static struct event quote = {.id = {{4}}};

/* From a member with 10.00 and a limit of 50.00. Its parts are borrowed, so it isn't cleared. */
static struct plan plan_at_home(int64_t price)
{
    valley.params.note_ttl_s = TTL_S;
    return (struct plan){
        .order = {.to = {.pin = valley.pin, .receiver = {{6}}}, .price = {price}},
        .key = {{5}},
        .from = &valley,
        .to = &valley,
        .payer = {.has_line = true, .line = {.balance = {1000}, .limit = {5000}}, .at = NOW},
        .receiver = {.has_line = true},
    };
}

static struct plan plan_abroad(int64_t price)
{
    harbour.params.note_ttl_s = TTL_S;
    harbour.rate_description = "ECB";
    harbour.relay_count = 2;
    assert_true(url_parse(&harbour.relays[0].url, "wss://a.example", URL_RELAY, NULL));
    assert_true(url_parse(&harbour.relays[1].url, "wss://b.example", URL_RELAY, NULL));
    struct plan plan = plan_at_home(price);
    plan.order.to.pin = harbour.pin;
    plan.to = &harbour;
    plan.rate = (struct plan_rate){&quote, {RATE_OF_EURO, DOLLAR_PPM}, NOW, NOW + TTL_S, false};
    return plan;
}

static enum error_code judged(struct plan *plan, int64_t now)
{
    struct error error = {0};
    return plan_judge(plan, now, &error) ? ERROR_NONE : error.code;
}

static struct note note_of(struct plan *plan)
{
    assert_int_equal(judged(plan, NOW), ERROR_NONE);
    OWNED(event) *event = plan_note(plan, NOW, NOTE_LIFE_S, NULL);
    struct note note;
    assert_non_null(event);
    assert_true(note_from_event(&note, event, NULL));
    return note;
}

TEST(cover_reaches_exactly_to_the_limit)
{
    struct plan plan = plan_at_home(6000);
    assert_int_equal(judged(&plan, NOW), ERROR_NONE);
    assert_int_equal(plan.leaves.minor, -5000);
    plan = plan_at_home(6001);
    assert_int_equal(judged(&plan, NOW), ERROR_NO_COVER);
}

TEST(both_sides_must_be_present_members)
{
    struct plan plan = plan_at_home(1);
    plan.receiver.line.left = true;
    assert_int_equal(judged(&plan, NOW), ERROR_UNKNOWN_RECEIVER);
    plan.payer.has_line = false;
    assert_int_equal(judged(&plan, NOW), ERROR_NOT_MEMBER);
}

TEST(the_cost_abroad_is_rounded_up_and_capped)
{
    struct plan plan = plan_abroad(2000);
    plan.order.max.minor = 1844;
    struct note note = note_of(&plan);
    assert_int_equal(note.amount.minor, 1844);
    assert_int_equal(note.to_amount.minor, 2000);
    assert_true(note.has_quote && digest_equal(&note.quote, &quote.id));
    plan.order.max.minor--;
    assert_int_equal(judged(&plan, NOW), ERROR_OVER_MAX);
}

TEST(a_slow_clock_revives_neither_a_request_nor_a_quote)
{
    struct plan plan = plan_at_home(1);
    plan.order.to.expires = NOW;
    assert_int_equal(judged(&plan, NOW), ERROR_NONE);
    plan.order.to.expires--;
    assert_int_equal(judged(&plan, NOW - TTL_S), ERROR_REQUEST_EXPIRED);
    assert_int_equal(plan.clock_behind_s, TTL_S);

    plan = plan_abroad(100);
    plan.rate.expires = NOW;
    assert_int_equal(judged(&plan, NOW - TTL_S), ERROR_STALE_QUOTE);
}

TEST(a_note_lives_within_both_circles_limits)
{
    struct plan plan = plan_abroad(100);
    assert_int_equal(note_of(&plan).expires, NOW + NOTE_LIFE_S);
    harbour.params.note_ttl_s = 5;
    assert_int_equal(note_of(&plan).expires, NOW + 5);
    valley.params.note_ttl_s = 3;
    assert_int_equal(note_of(&plan).expires, NOW + 3);
}

TEST(only_a_token_gives_the_same_salt_twice)
{
    struct plan plan = plan_at_home(100);
    struct note first = note_of(&plan);
    struct note second = note_of(&plan);
    assert_false(salt_equal(&first.salt, &second.salt));
    assert_true(order_set_token(&plan.order, "rent", NULL));
    first = note_of(&plan);
    second = note_of(&plan);
    assert_true(salt_equal(&first.salt, &second.salt));
    assert_false(order_set_token(&plan.order, "", NULL));
}

TEST(each_detail_but_the_memo_makes_another_payment)
{
    struct plan plan = plan_at_home(100);
    struct note note = note_of(&plan);
    struct order others[] = {plan.order, plan.order, plan.order, plan.order, plan.order};
    others[0].price.minor++;
    others[1].price.minor--;
    others[2].to.receiver.bytes[1]++;
    others[3].to.pin.id.bytes[1]++;
    others[4].to.ref = (struct ref){"0123456789abcdef"};
    for (size_t i = 0; i < ARRAY_LEN(others); i++)
        assert_false(order_matches(&others[i], &note, (struct amount){0}));
    assert_true(order_set_memo(&plan.order, "rent", NULL));
    assert_true(order_matches(&plan.order, &note, (struct amount){0}));
}

/* As when another copy of the wallet wrote the note, at a rate that this one never saw. */
TEST(a_note_abroad_is_known_by_its_price_at_any_rate)
{
    static const int64_t rates[] = {850000, DOLLAR_PPM, 7460000, 163250000};
    for (size_t i = 0; i < ARRAY_LEN(rates); i++) {
        for (int64_t price = 1; price < 5000; price += 37) {
            struct plan plan = plan_abroad(price);
            plan.rate.exchange.to_ppm = rates[i];
            struct note note = note_of(&plan);
            assert_true(order_matches(&plan.order, &note, (struct amount){0}));
            plan.order.price.minor = note.to_amount.minor + 1;
            assert_false(order_matches(&plan.order, &note, (struct amount){0}));
        }
    }
}

TEST(a_rate_is_told_with_its_source_and_time_left)
{
    struct plan plan = plan_abroad(2000);
    plan.rate.source_at = NOW - QUOTE_SOURCE_OLD_S - 1;
    assert_int_equal(judged(&plan, NOW), ERROR_NONE);
    assert_int_equal(phrase_plan_warnings(&plan).count, 1);

    /* By a node whose clock is in 1970, the newest block's time counts. */
    plan.dating.node_epoch_ms = 1;
    plan.payer.at = NOW + 79;
    SCOPED(summary) summary = {0};
    summary_of_plan(&summary, &plan, &(struct person){0}, true);
    const char *told = "";
    for (size_t i = 0; i < summary.count; i++)
        if (summary.lines[i].tone == TONE_CLOCK)
            told = summary.lines[i].text;
    assert_non_null(strstr(told, "1 EUR = 1.0850 USD · ECB, "));
    assert_non_null(strstr(told, " · good for 8:41"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cover_reaches_exactly_to_the_limit),
        cmocka_unit_test(both_sides_must_be_present_members),
        cmocka_unit_test(the_cost_abroad_is_rounded_up_and_capped),
        cmocka_unit_test(a_slow_clock_revives_neither_a_request_nor_a_quote),
        cmocka_unit_test(a_note_lives_within_both_circles_limits),
        cmocka_unit_test(only_a_token_gives_the_same_salt_twice),
        cmocka_unit_test(each_detail_but_the_memo_makes_another_payment),
        cmocka_unit_test(a_note_abroad_is_known_by_its_price_at_any_rate),
        cmocka_unit_test(a_rate_is_told_with_its_source_and_time_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
