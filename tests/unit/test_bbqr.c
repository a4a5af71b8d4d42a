/* Files as series of QR codes. */
#include "base/text.h"
#include "formats/bbqr.h"
#include "support/seeded.h"
#include "support/unit.h"

static void assert_joins(const char *first, const char *second, const char *expected)
{
    SCOPED(bbqr) series = {0};
    SCOPED(buf) file = {0};
    assert_true(bbqr_is_meant(first) && bbqr_add(&series, first, NULL));
    assert_false(bbqr_join(&series, &file, NULL));
    assert_true(bbqr_add(&series, second, NULL) && bbqr_join(&series, &file, NULL));
    assert_string_equal(file.data, expected);
}

/* The data is what Python's base64 and zlib write. */
TEST(all_three_encodings_are_read)
{
    assert_joins("QR-Code:B$HU02016F67\r", "B$HU02006B72", "krog");
    assert_joins("B$2U0200MZXW6YTB", "B$2U0201OI", "foobar");
    assert_joins("B$ZU0201ZATEYAAA", "B$ZU0200ZMXMUT2X",
                 "krog krog krog krog krog krog krog krog ");
}

TEST(a_foreign_or_damaged_frame_changes_nothing)
{
    static const char *const refused[] = {"B$HU03006B73", "B$HJ03016B72", "B$HU04016B72",
                                          "B$HU03016B",   "B$HU03036B72", "B$HU03016G72",
                                          "B$XU03016B72", "B$HU03",       "hello"};
    SCOPED(bbqr) series = {0};
    assert_true(bbqr_add(&series, "B$HU03006B72", NULL));
    for (size_t i = 0; i < ARRAY_LEN(refused); i++)
        assert_false(bbqr_add(&series, refused[i], NULL));
    assert_int_equal(series.missing, 2);
}

TEST(any_file_comes_back_in_any_order)
{
    uint64_t seed = 6;
    for (size_t round = 0; round < 100; round++) {
        SCOPED(buf) file = {0};
        while (file.length < round * round)
            buf_add_char(&file, (char)seeded_below(&seed, round % 2 ? 256 : 4));
        size_t frame_length = (size_t)(24 + seeded_below(&seed, 400));
        SCOPED(bbqr) shown = {0};
        assert_true(
            bbqr_split(&shown, buf_text(&file), file.length, BBQR_JSON, frame_length, NULL));
        SCOPED(bbqr) scanned = {0};
        do {
            const char *frame = shown.frames[seeded_below(&seed, (int64_t)shown.count)];
            assert_true(strlen(frame) <= frame_length && bbqr_add(&scanned, frame, NULL));
        } while (scanned.missing > 0);
        SCOPED(buf) again = {0};
        assert_true(bbqr_join(&scanned, &again, NULL));
        assert_int_equal(again.length, file.length);
        assert_memory_equal(buf_text(&again), buf_text(&file), file.length);
    }
}

TEST(too_many_frames_are_refused)
{
    uint64_t seed = 7;
    SCOPED(buf) file = {0};
    while (file.length <= (size_t)BBQR_FRAMES_MAX * 5)
        buf_add_char(&file, (char)seeded_below(&seed, 256));
    SCOPED(bbqr) series = {0};
    assert_false(bbqr_split(&series, file.data, file.length, BBQR_TEXT, BBQR_FRAME_MIN, NULL));
    assert_true(bbqr_split(&series, file.data, file.length - 1, BBQR_TEXT, BBQR_FRAME_MIN, NULL));
    assert_true(text_starts_with(series.frames[BBQR_FRAMES_MAX - 1], "B$2UZZZY"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_three_encodings_are_read),
        cmocka_unit_test(a_foreign_or_damaged_frame_changes_nothing),
        cmocka_unit_test(any_file_comes_back_in_any_order),
        cmocka_unit_test(too_many_frames_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
