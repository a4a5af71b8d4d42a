/* The screens' toolkit without a terminal: keys, the line editor, and layout at every size. */
#include "base/memory.h"
#include "base/text.h"
#include "support/unit.h"
#include "tui/term/sequence.h"
#include "tui/view/page.h"

#include <locale.h>

#define HOSTILE "Ana\033]0;owned\a\n\u202e\u202c東京の魚屋 e\u0301\u0301\u0301\u0301\u0301 \xff !"

TEST(sequences_decode)
{
    static const struct {
        const char *bytes;
        int32_t code;
        bool is_cut;
    } cases[] = {
        {"\033[A", PRESS_UP, false},
        {"\033OB", PRESS_DOWN, false},
        {"\033[1~", PRESS_HOME, false},
        {"\033[15~", PRESS_NONE, false},
        {"\033[[A", PRESS_NONE, false},
        {"\033[<65;10;12M", PRESS_WHEEL_DOWN, false},
        {"\033[<0;10;12M", PRESS_NONE, false},
        {"\033[M`qq", PRESS_WHEEL_UP, false},
        {"\033b", PRESS_WORD_LEFT, false},
        {"\033[200~", SEQUENCE_PASTE_START, false},
        {"č", 0x10d, false},
        {"\r", PRESS_ENTER, false},
        {"\033", PRESS_ESCAPE, true},
        {"\033[20", PRESS_NONE, true},
        {"\xc4", PRESS_NONE, true},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct sequence sequence = sequence_decode(cases[i].bytes, strlen(cases[i].bytes));
        assert_int_equal(sequence.code, cases[i].code);
        assert_int_equal(sequence.length, strlen(cases[i].bytes));
        assert_int_equal(sequence.is_cut, cases[i].is_cut);
    }
}

static enum edit feed(struct field *field, const char *bytes, bool pasted)
{
    enum edit last = EDIT_IGNORED;
    while (*bytes) {
        struct sequence sequence = sequence_decode(bytes, strlen(bytes));
        last = field_edit(field, (struct press){.code = sequence.code, .pasted = pasted});
        bytes += sequence.length;
    }
    return last;
}

TEST(the_editor_has_readlines_keys)
{
    static const char *const cases[][2] = {
        {"Soča\177\177ba", "Soba"},           {"one two\027three", "one three"},
        {"two\001one \005!", "one two!"},     {"one two\033b\013\001\031 ", "two one "},
        {"one two\001\033d\004", "two"},      {"čž\002\002\006-", "č-ž"},
        {"gone\025kept\033[H\033[3~", "ept"}, {"\177\027\002\004\031", ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(field) field = {0};
        feed(&field, cases[i][0], false);
        assert_string_equal(field_text(&field), cases[i][1]);
    }
}

TEST(kills_add_up_and_characters_swap)
{
    SCOPED(field) field = {0};
    feed(&field, "one two three\027\027\031", false);
    assert_string_equal(field_text(&field), "one two three");
    feed(&field, "\025ača\024", false);
    assert_string_equal(field_text(&field), "aač");
    feed(&field, "\001\024\031", false);
    assert_string_equal(field_text(&field), "one two threeaač");
}

TEST(a_pasted_break_is_text)
{
    SCOPED(field) line = {0};
    SCOPED(field) file = {.keeps_lines = true};
    SCOPED(field) small = {.limit = 3};
    feed(&line, "\rone\r\rtwo\r", true);
    feed(&file, "one\rtwo\r", true);
    assert_string_equal(field_text(&line), "one two");
    assert_string_equal(field_text(&file), "one\ntwo\n");
    assert_int_equal(feed(&small, "abč", true), EDIT_FULL);
    assert_string_equal(field_text(&small), "ab");
}

TEST(a_secret_is_neither_kept_as_text_nor_shown)
{
    SCOPED(field) field = {.is_secret = true};
    feed(&field, "gesloč\177", false);
    size_t cursor;
    AUTO_FREE char *shown = field_shown(&field, 20, &cursor);
    assert_string_equal(shown, "*****");
    assert_null(field.text.data);
}

static void describe_row(void *described, size_t index, struct row *row)
{
    ++*(size_t *)described;
    row_column(row, -12, STYLE_PLAIN, HOSTILE);
    row_column(row, 4, STYLE_GOOD, "%zu", index);
    row_right(row, STYLE_QUIET, "right");
}

static void describe_everything(struct view *view, struct field *field, struct list *list)
{
    row_add(&view->header, STYLE_KEY, HOSTILE);
    row_right(&view->header, STYLE_QUIET, HOSTILE);
    row_add(view_status(view), STYLE_PLAIN, HOSTILE HOSTILE HOSTILE HOSTILE);
    view_title(view, HOSTILE);
    view_large(view, STYLE_GOOD, "PAID 3.50");
    view_pair(view, HOSTILE, STYLE_PLAIN, HOSTILE HOSTILE HOSTILE);
    SCOPED(qr) qr = {0};
    assert_true(qr_encode(&qr, "lb:pay", NULL));
    view_qr(view, &qr);
    view_field(view, "Field", field);
    view_list(view, list, 100000);
    view_action(view, 'x', HOSTILE, NULL);
}

static void assert_fits(size_t width, size_t height)
{
    size_t described = 0;
    struct place place = {.follows = true};
    struct list list = {.describe = describe_row, .selected = 99999};
    SCOPED(field) field = {0};
    field_set(&field, HOSTILE HOSTILE HOSTILE HOSTILE);
    SCOPED(view) view = {.width = width, .height = height, .state = &described, .place = &place};
    describe_everything(&view, &field, &list);
    SCOPED(page) page = page_lay_out(&view);
    assert_true(described <= height);
    for (size_t y = 0; y < page.lines.count; y++) {
        const struct row *line = &page.lines.items[y];
        assert_true(line_width(line) <= width);
        for (size_t i = 0; i < line->count; i++)
            assert_null(strpbrk(line->spans[i].text, "\033\a\n"));
    }
    if (width < 20 || height < 5)
        return;
    assert_int_equal(page.lines.count, height);
    assert_true(page.cursor_line < height && page.cursor_column < width);
}

TEST(any_view_fits_any_window)
{
    static const char *const locales[] = {"C", "C.UTF-8"};
    static const size_t heights[] = {1, 2, 5, 8, 12, 24, 60};
    for (size_t i = 0; i < ARRAY_LEN(locales); i++) {
        assert_non_null(setlocale(LC_CTYPE, locales[i]));
        for (size_t width = 1; width < 200; width += 1 + width / 8)
            for (size_t j = 0; j < ARRAY_LEN(heights); j++)
                assert_fits(width, heights[j]);
    }
}

TEST(wrapping_keeps_every_word)
{
    static const char *const wanted[] = {"one two", "  three", "  abcdefg", "  hij"};
    SCOPED(row) row = {0};
    SCOPED(lines) lines = {0};
    row_add(&row, STYLE_PLAIN, "one two three abcdefghij");
    lines_add(&lines, 0);
    lines_wrap(&lines, &row, 2, 9);
    assert_int_equal(lines.count, ARRAY_LEN(wanted));
    for (size_t y = 0; y < lines.count; y++) {
        SCOPED(buf) text = {0};
        for (size_t i = 0; i < lines.items[y].count; i++)
            buf_add_text(&text, lines.items[y].spans[i].text);
        assert_string_equal(buf_text(&text), wanted[y]);
    }
}

/* The figures are the standard's, for the lowest level of correction. */
TEST(qr_capacities_are_the_standards)
{
    assert_int_equal(qr_capacity(20), 0);
    assert_int_equal(qr_capacity(21), 25);
    assert_int_equal(qr_capacity(38), 154);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequences_decode),
        cmocka_unit_test(the_editor_has_readlines_keys),
        cmocka_unit_test(kills_add_up_and_characters_swap),
        cmocka_unit_test(a_pasted_break_is_text),
        cmocka_unit_test(a_secret_is_neither_kept_as_text_nor_shown),
        cmocka_unit_test(any_view_fits_any_window),
        cmocka_unit_test(wrapping_keeps_every_word),
        cmocka_unit_test(qr_capacities_are_the_standards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
