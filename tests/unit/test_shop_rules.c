/* The rules of names, periods, requests and the till that need no home. */
#include "base/memory.h"
#include "base/text.h"
#include "support/unit.h"
#include "wallet/people/name_forms.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_pass_for_each_other),
        cmocka_unit_test(spaces_cannot_pad_a_name),
        cmocka_unit_test(periods_as_typed),
        cmocka_unit_test(the_last_quarter_may_be_last_years),
        cmocka_unit_test(a_basket_adds_up),
        cmocka_unit_test(expiry_as_typed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
