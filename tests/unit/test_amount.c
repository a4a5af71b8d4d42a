/* Amounts as they are typed, shown and exchanged, and quotes. */
#include "core/ledger/quote.h"
#include "formats/amount_typed.h"
#include "support/seeded.h"
#include "support/verdicts.h"

#define REFUSED INT64_MIN

static const struct currency euro = {"EUR"};
static const struct currency hour = {"HOUR"};

static void assert_typed(const char *text, const struct currency *currency, enum amount_range range,
                         int64_t expected)
{
    struct amount amount;
    struct error error = {0};
    bool taken = amount_from_typed(&amount, text, currency, range, &error);
    if ((taken ? amount.minor : REFUSED) != expected)
        fail_msg("\"%s\" gives %s", text, taken ? amount_wire(amount).text : error.message);
    assert_int_equal(error.code, taken ? ERROR_NONE : ERROR_BAD_AMOUNT);
}

static int64_t or_refused(const cJSON *vector, const char *key)
{
    return cJSON_IsNull(vector_at(vector, key)) ? REFUSED : vector_int(vector, key);
}

TEST(typed_amounts_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("amounts");
    FOR_EACH (item, vectors, "typed")
        assert_typed(vector_text(item, "text"), &euro, AMOUNT_POSITIVE, or_refused(item, "minor"));
    FOR_EACH (item, vectors, "hours")
        assert_typed(vector_text(item, "text"), &hour, AMOUNT_POSITIVE, or_refused(item, "minor"));
}

TEST(what_could_be_misread_is_refused)
{
    static const char *const texts[] = {
        "12²",       "1½",    "5,-5",        "1.234.50",   "1,234.567",
        "1 234,567", "5\n0",  "12.50 EUR 3", "5-",         ".",
        "€5 EUR",    "0,123", "1'234 567",   "123,45,678", "99999999999999999999999"};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_typed(texts[i], &euro, AMOUNT_SIGNED, REFUSED);
    assert_typed("1:5", &hour, AMOUNT_POSITIVE, REFUSED);
    assert_typed("1.5m", &hour, AMOUNT_POSITIVE, REFUSED);
    assert_typed("m", &hour, AMOUNT_POSITIVE, REFUSED);
}

TEST(a_spreadsheet_may_have_signs_zeros_and_units)
{
    assert_typed("-1.234,50 €", &euro, AMOUNT_SIGNED, -123450);
    assert_typed("€-5", &euro, AMOUNT_SIGNED, -500);
    assert_typed("(5.25)", &euro, AMOUNT_SIGNED, -525);
    assert_typed("−7", &euro, AMOUNT_SIGNED, -700);
    assert_typed("1.234,-", &euro, AMOUNT_POSITIVE, 123400);
    assert_typed("0", &euro, AMOUNT_OR_ZERO, 0);
    assert_typed("-1", &euro, AMOUNT_OR_ZERO, REFUSED);
    assert_typed("$3", &(struct currency){"USD"}, AMOUNT_POSITIVE, 300);
    assert_typed("1h 5min", &hour, AMOUNT_POSITIVE, 108);
    assert_typed("1,5 hours", &hour, AMOUNT_POSITIVE, 150);
    assert_typed("-0:30", &hour, AMOUNT_SIGNED, -50);
}

TEST(whatever_is_shown_can_be_typed_again)
{
    static const struct number_style styles[] = {
        {".", ","}, {",", "."}, {",", "\u202f"}, {".", "’"}, {".", ""}};
    uint64_t seed = 1;
    for (size_t i = 0; i < 5000; i++) {
        int64_t size = seeded_below(&seed, (AMOUNT_MAX >> seeded_below(&seed, 50)) + 1);
        struct amount amount = {i % 2 ? size : -size};
        struct amount_text shown = amount_styled(amount, &euro, styles[i % ARRAY_LEN(styles)]);
        assert_typed(shown.text, &euro, AMOUNT_SIGNED, amount.minor);
        struct amount again;
        assert_true(balance_from_wire(&again, amount_wire(amount).text));
        assert_same(again, amount);
    }
}

TEST(hours_are_shown_with_minutes)
{
    struct number_style style = {".", ","};
    assert_string_equal(amount_styled((struct amount){-33}, &hour, style).text, "-0:20");
    assert_string_equal(amount_styled((struct amount){199}, &hour, style).text, "1:59");
    assert_string_equal(amount_decimal((struct amount){-123405}).text, "-1234.05");
}

TEST(sums_stay_within_fifteen_digits)
{
    struct amount sum;
    assert_false(amount_add(&sum, (struct amount){AMOUNT_MAX}, (struct amount){1}));
    assert_false(amount_subtract(&sum, (struct amount){-AMOUNT_MAX}, (struct amount){1}));
    assert_false(balance_from_wire(&sum, "-0"));
}

TEST(quotes_and_conversions_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("quotes");
    SCOPED(replay) harbour = replay_of("harbour");
    FOR_EACH (item, vectors, "quotes") {
        OWNED(event) *event = vector_event(item, "quote");
        struct quote quote;
        bool valid = quote_verify(&quote, event, harbour.office, NULL);
        assert_validity(item, valid);
        if (!valid)
            continue;
        assert_rewritten(quote_to_event(&quote, harbour.office), event);
        struct exchange exchange;
        assert_false(quote_exchange(&exchange, &quote, &hour, &euro));
        assert_true(quote_exchange(&exchange, &quote, &euro, &harbour.office->currency));
        assert_true(exchange.from_ppm == RATE_OF_EURO && exchange.to_ppm == 1085000);
    }
    FOR_EACH (item, vectors, "conversions") {
        struct exchange exchange = {vector_int(item, "r_from"), vector_int(item, "r_to")};
        struct amount amount = {vector_int(item, "amount")};
        struct amount result;
        assert_int_equal(exchange_convert(&result, exchange, amount) ? result.minor : REFUSED,
                         or_refused(item, "to_amount"));
        assert_int_equal(exchange_cost(&result, exchange, amount) ? result.minor : REFUSED,
                         or_refused(item, "cost"));
    }
}

TEST(a_cost_is_the_least_that_delivers_the_price)
{
    uint64_t seed = 2;
    for (size_t i = 0; i < 5000; i++) {
        struct exchange exchange = {1000000 + seeded_below(&seed, 1000000000),
                                    1000000 + seeded_below(&seed, 1000000000)};
        struct amount price = {1 + seeded_below(&seed, INT64_C(1) << seeded_below(&seed, 39))};
        struct amount cost;
        struct amount arrives;
        assert_true(exchange_cost(&cost, exchange, price));
        assert_true(exchange_convert(&arrives, exchange, cost) && arrives.minor >= price.minor);
        cost.minor--;
        assert_true(!exchange_convert(&arrives, exchange, cost) || arrives.minor < price.minor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_amounts_match_the_vectors),
        cmocka_unit_test(what_could_be_misread_is_refused),
        cmocka_unit_test(a_spreadsheet_may_have_signs_zeros_and_units),
        cmocka_unit_test(whatever_is_shown_can_be_typed_again),
        cmocka_unit_test(hours_are_shown_with_minutes),
        cmocka_unit_test(sums_stay_within_fifteen_digits),
        cmocka_unit_test(quotes_and_conversions_match_the_vectors),
        cmocka_unit_test(a_cost_is_the_least_that_delivers_the_price),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
