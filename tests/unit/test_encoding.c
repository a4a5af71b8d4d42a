/* Bytes into text. */
#include "base/buf.h"
#include "base/encoding.h"
#include "base/memory.h"
#include "support/seeded.h"
#include "support/unit.h"

#include <string.h>
#include <utf8proc.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static void assert_detected(const char *bytes, size_t length, const char *expected)
{
    AUTO_FREE char *text = encoding_to_utf8(bytes, length);
    assert_non_null(text);
    assert_string_equal(text, expected);
}

TEST(code_pages_and_marked_files_are_detected)
{
    assert_detected(BYTES("name\n\xce\xeb\xfc\xe3\xe0 \xd1\xec\xe8\xf0\xed\xee\xe2\xe0\n"),
                    "name\nОльга Смирнова\n");
    assert_detected(BYTES("name\n\xc8rt Kova\xe8i\xe8\n\x8eiga"), "name\nČrt Kovačič\nŽiga");
    assert_detected(BYTES("name\nM\xfcller \x80"), "name\nMüller €");
    assert_detected(BYTES("\xef\xbb\xbfŽ"), "Ž");
    assert_detected(BYTES("\xff\xfe}\1i\0"), "Ži");
    assert_detected(BYTES("\xfe\xff\1}\0i"), "Ži");
    assert_detected(BYTES("}\1i\0"), "Ži");
    assert_detected(BYTES("\0{\1}"), "{Ž");
    assert_detected(BYTES(""), "");
    assert_null(encoding_to_utf8(BYTES("a\0b")));
}

TEST(utf8_stays_itself_however_few_its_letters_beyond_ascii)
{
    static const int32_t ranges[][2] = {
        {0xa0, 0x180}, {0x370, 0x700}, {0x2000, 0x3100}, {0x4e00, 0xd7a4}, {0x1f300, 0x1f700}};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2000; i++) {
        SCOPED(buf) text = {0};
        buf_add_text(&text, "to,amount\n");
        for (size_t letters = i % 4 + 1; letters > 0; letters--) {
            const int32_t *range = ranges[seeded_below(&seed, ARRAY_LEN(ranges))];
            int32_t c = range[0] + (int32_t)seeded_below(&seed, range[1] - range[0]);
            uint8_t bytes[4];
            buf_add_text(&text, seeded_below(&seed, 2) ? "Kova" : "");
            buf_add(&text, bytes, (size_t)utf8proc_encode_char(c, bytes));
        }
        buf_add_text(&text, i % 3 ? ",5\n" : "");
        assert_detected(text.data, text.length, text.data);
    }
}

TEST(a_named_encoding_is_taken_at_its_word)
{
    static const char *const cases[][3] = {{"cp1252", "Jos\xe9 Mu\xf1oz", "José Muñoz"},
                                           {"Windows-1250", "Mu\xf1oz", "Muńoz"},
                                           {"macintosh", "Mich\x8fle", "Michèle"},
                                           {"cp1258", "Lan", "Lan"}};
    struct encoding encoding;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_true(encoding_parse(&encoding, cases[i][0], NULL));
        assert_false(encoding_is_unicode(&encoding));
        AUTO_FREE char *text = encoding_convert(cases[i][1], strlen(cases[i][1]), &encoding);
        assert_string_equal(text, cases[i][2]);
    }
    assert_true(encoding_parse(&encoding, "utf-8", NULL) && encoding_is_unicode(&encoding));
    assert_null(encoding_convert(BYTES("Jos\xe9"), &encoding));
    assert_false(encoding_parse(&encoding, "klingon", NULL));
    assert_false(encoding_parse(&encoding, "", NULL));
    assert_false(encoding_parse(&encoding, "UTF-8//IGNORE", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_pages_and_marked_files_are_detected),
        cmocka_unit_test(utf8_stays_itself_however_few_its_letters_beyond_ascii),
        cmocka_unit_test(a_named_encoding_is_taken_at_its_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
