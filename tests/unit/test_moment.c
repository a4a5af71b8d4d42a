#include "support/unit.h"
#include "wallet/text/moment.h"

#include <stdlib.h>

/* 2026-10-24 12:00:30 UTC, which is 14:00:30 in the zone below. Summer time ends that night. */
static const int64_t now = 1792843230;
static const int64_t noon = now - 30;

static int set_zone(void **state)
{
    (void)state;
    return setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
}

TEST(reads_each_form)
{
    static const struct {
        const char *typed;
        int64_t after_noon_s;
    } cases[] = {
        {"14:00", 30},
        {" 14:30 ", 1800},
        {"14:30:15", 1815},
        {"9:00", 20 * 3600L},
        {"13:59", 25 * 3600L - 60},
        {"+20m", 1230},
        {"+2h", 7230},
        {"2026-10-24T14:30", 1800},
        {"2026-10-24 14:30:00.250", 1800},
        {"2026-10-24T12:30Z", 1800},
        {"2026-10-24T08:00-0430", 1800},
        {"2026-10-25T02:30+01:00", 13 * 3600L + 1800},
        {"2026-10-25T02:30+02", 12 * 3600L + 1800},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t at = 0;
        assert_true(moment_from_typed(&at, cases[i].typed, now, NULL));
        assert_int_equal(at - noon, cases[i].after_noon_s);
    }
}

TEST(refuses_what_would_be_a_guess)
{
    static const char *const cases[] = {
        "",
        "14",
        "24:00",
        "14:60",
        "2:30 pm",
        "2:30",
        "tomorrow",
        "+20",
        "2026-10-25",
        "+9999999h",
        "2027-03-28T02:30",
        "2026-10-24T13:00",
        "2026-02-30T10:00",
        "2026-10-24T14:30+",
        "2028-01-01T00:00",
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t at = 0;
        struct error error = {0};
        assert_false(moment_from_typed(&at, cases[i], now, &error));
        assert_int_equal(error.code, ERROR_BAD_TIME);
    }
}

TEST(an_age_is_redrawn_rarely_and_never_late)
{
    size_t redraws = 0;
    for (int64_t age = 0; age < SECONDS_PER_DAY; age += phrase_ago_lasts(0, age)) {
        int64_t last = age + phrase_ago_lasts(0, age) - 1;
        assert_string_equal(phrase_ago(0, age).text, phrase_ago(0, last).text);
        redraws += age < SECONDS_PER_MINUTE;
    }
    assert_int_equal(redraws, 6);
    assert_string_equal(phrase_ago(0, 3).text, "3 s ago");
    assert_string_equal(phrase_ago(0, 59).text, "<1 min ago");
    assert_string_equal(phrase_ago(0, 60).text, "1 min ago");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_age_is_redrawn_rarely_and_never_late),
        cmocka_unit_test(reads_each_form),
        cmocka_unit_test(refuses_what_would_be_a_guess),
    };
    return cmocka_run_group_tests(tests, set_zone, NULL);
}
