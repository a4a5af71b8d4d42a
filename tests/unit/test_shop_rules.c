/* The rules of names, periods, requests and the till that need no home. */
#include "base/memory.h"
#include "base/text.h"
#include "support/unit.h"
#include "wallet/people/name_forms.h"
#include "wallet/shop/standing.h"
#include "wallet/shop/takings.h"

static const struct currency euro = {"EUR"};

static bool look_alike(const char *a, const char *b)
{
    AUTO_FREE char *first = name_likeness(a);
    AUTO_FREE char *second = name_likeness(b);
    return text_equal(first, second);
}

TEST(names_that_pass_for_each_other)
{
    assert_true(look_alike("Ana Kovač", "ana  kovac."));
    assert_true(look_alike("Ana", "Anna"));
    assert_true(look_alike("Bakery", "Ваkеrу"));
    assert_true(look_alike("Tom Mill", "T0rn MiII"));
    assert_true(look_alike("Bike Shop", "Bike\u200bShop"));
    assert_false(look_alike("Ana Kovač", "Ana Novak"));
    assert_false(look_alike("Stall 1", "Stall 2"));
    assert_false(look_alike("山田", "山本"));
}

TEST(spaces_cannot_pad_a_name)
{
    AUTO_FREE char *tidy = name_tidied(" Ana\u2003\u00a0 \n(9f3c)\t\x1b ");
    assert_string_equal(tidy, "Ana (9f3c)");
}

static struct phrase period_of(const char *text)
{
    struct period period;
    return period_parse(&period, text, (struct day){0}, NULL) ? period_text(period)
                                                              : (struct phrase){"refused"};
}

TEST(periods_as_typed)
{
    static const char *const cases[][2] = {
        {"2028", "2028-01-01..2028-12-31"},
        {"2028-02", "2028-02-01..2028-02-29"},
        {" 2026-q4 ", "2026-10-01..2026-12-31"},
        {"2026-12-24", "2026-12-24..2026-12-24"},
        {"2026-Q1..2026-05", "2026-01-01..2026-05-31"},
        {"..2026", "..2026-12-31"},
        {"2026-Q5", "refused"},
        {"2026-13", "refused"},
        {"24.12.2026", "refused"},
        {"2027..2026", "refused"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(period_of(cases[i][0]).text, cases[i][1]);
}

TEST(the_last_quarter_may_be_last_years)
{
    struct day day;
    assert_true(day_parse(&day, "2027-01-02"));
    assert_string_equal(period_text(period_around(day, PERIOD_QUARTER, 1)).text,
                        "2026-10-01..2026-12-31");
}

static int64_t price_of(const char *typed)
{
    struct amount price;
    return takings_add_up(&price, typed, &euro, NULL) ? price.minor : -1;
}

TEST(a_basket_adds_up)
{
    assert_int_equal(price_of("3,50"), 350);
    assert_int_equal(price_of("2 x 1.20 + 3*0,10+1"), 370);
    static const char *const refused[] = {
        "1+", "+1", "0x1", "1000x1", "2x", "2x2x2", "999x9999999999999"};
    for (size_t i = 0; i < ARRAY_LEN(refused); i++)
        assert_int_equal(price_of(refused[i]), -1);
}

TEST(expiry_as_typed)
{
    static const int64_t now = 1798000000;
    static const struct {
        const char *typed;
        int64_t life; /* or 0 if it is refused */
    } cases[] = {{"90", 90},        {"15 min", 900}, {"7d", 604800}, {"1798000060", 60},
                 {"1797999999", 0}, {"0s", 0},       {"-5m", 0},     {"9999d", 0}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct request_terms terms = {0};
        bool is_read = request_set_expiry(&terms, cases[i].typed, now, NULL);
        assert_int_equal(is_read ? terms.expires - now : 0, cases[i].life);
    }
}

static bool is_taken(struct link shop, const char *typed)
{
    return pay_code_read(&shop, typed, NULL);
}

TEST(a_code_brings_its_request_and_shows_every_slip)
{
    static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    static const int64_t amounts[] = {0, 1, 720, 9999, 32768, 123456789, AMOUNT_MAX};
    for (uint32_t i = 0; i < 6 * ARRAY_LEN(amounts); i++) {
        struct link shop = {.receiver = {{(uint8_t)i}}};
        struct link request = shop;
        request.amount.minor = amounts[i % ARRAY_LEN(amounts)];
        request.ref = pay_code_ref(i * 2654435761U);
        struct pay_code code = pay_code_of(&request);
        size_t length = strlen(code.text);
        assert_true(length == 12 || request.amount.minor > 9999);
        assert_true(pay_code_is_meant(code.text) && pay_code_read(&shop, code.text, NULL));
        assert_int_equal(shop.amount.minor, request.amount.minor);
        assert_string_equal(shop.ref.text, request.ref.text);
        for (size_t at = 0; at < length; at++) {
            struct pay_code slip = code;
            for (const char *c = alphabet; *c && code.text[at] != '-'; c++) {
                slip.text[at] = *c;
                assert_int_equal(is_taken(shop, slip.text), *c == code.text[at]);
            }
            size_t next = at + 1 + (code.text[at + 1] == '-');
            if (next >= length || code.text[at] == '-')
                continue;
            slip.text[at] = code.text[next];
            slip.text[next] = code.text[at];
            assert_int_equal(is_taken(shop, slip.text), code.text[at] == code.text[next]);
        }
    }
}

TEST(no_amount_is_taken_for_a_code)
{
    const char *amounts[] = {"12.50", "1234567890.12", "1 234 567,00 EUR", "12345 euros", "90m"};
    for (size_t i = 0; i < ARRAY_LEN(amounts); i++)
        assert_false(pay_code_is_meant(amounts[i]));
}

TEST(a_monthly_order_keeps_to_the_end_of_short_months)
{
    struct standing_order order = {0};
    const char *days[] = {"2027-12-31", "2028-01-31", "2028-02-29", "2028-03-31", "2028-04-30"};
    assert_true(day_parse(&order.days.first, days[0]));
    for (; order.turn < (int64_t)ARRAY_LEN(days); order.turn++)
        assert_string_equal(day_text(standing_day(&order)).text, days[order.turn]);
}

TEST(a_category_cannot_break_a_journal)
{
    const char *bad[] = {"", "a  b", "a;b", "a\u00a0b", ":a", "a:", "a\nb", "(a)", "a=1"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(category_is_valid(bad[i]));
    assert_true(category_is_valid("živila:bela moka-2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_pass_for_each_other),
        cmocka_unit_test(spaces_cannot_pad_a_name),
        cmocka_unit_test(periods_as_typed),
        cmocka_unit_test(the_last_quarter_may_be_last_years),
        cmocka_unit_test(a_basket_adds_up),
        cmocka_unit_test(expiry_as_typed),
        cmocka_unit_test(a_code_brings_its_request_and_shows_every_slip),
        cmocka_unit_test(no_amount_is_taken_for_a_code),
        cmocka_unit_test(a_monthly_order_keeps_to_the_end_of_short_months),
        cmocka_unit_test(a_category_cannot_break_a_journal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
