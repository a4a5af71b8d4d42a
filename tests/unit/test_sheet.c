/* Tables in and out. */
#include "base/buf.h"
#include "base/encoding.h"
#include "base/text.h"
#include "formats/csv.h"
#include "formats/sheet.h"
#include "support/unit.h"

#include <stdlib.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct sheet_column wanted[] = {
    {.name = "to"}, {.name = "amount", .is_amount = true}, {.name = "memo", .optional = true}};

/* The rows as "number:to|amount|memo;", or a part of the error. */
static void assert_sheet(const char *bytes, size_t length, const char *expected)
{
    SCOPED(sheet) sheet = {0};
    struct error error;
    if (!sheet_parse(&sheet, bytes, length, wanted, ARRAY_LEN(wanted), &error)) {
        if (!strstr(error.message, expected))
            fail_msg("%s", error.message);
        return;
    }
    SCOPED(buf) rows = {0};
    for (const struct sheet_row *row = sheet.rows; row < sheet.rows + sheet.row_count; row++)
        buf_addf(&rows, "%zu:%s|%s|%s;", row->number, row->cells[0], row->cells[1], row->cells[2]);
    assert_string_equal(buf_text(&rows), expected);
}

TEST(every_saved_form_gives_the_same_rows)
{
    static const char row[] = "2:Žiga|12,50|;";
    assert_sheet(BYTES("to,amount\nŽiga,\"12,50\""), row);
    assert_sheet(BYTES("\xef\xbb\xbfTO;Amount;memo\r\nŽiga;12,50;\r\n;;\r\n\r\n"), row);
    assert_sheet(BYTES("amount\tbank\t to \r12,50\tx\t\u00a0Žiga\r"), row);
    assert_sheet(BYTES("sep=|\r\nto|amount\r\nŽiga|12,50\r\n"), row);
    assert_sheet(BYTES("\"to\"; \"amount\"\n\"\x8eiga\"; \"12,50\"\n"), row);
    assert_sheet(BYTES("\xff\xfet\0o\0\t\0a\0m\0o\0u\0n\0t\0\n\0}\1i\0g\0a\0\t\0005\0"),
                 "2:Žiga|5|;");
}

TEST(rows_keep_the_spreadsheets_numbers)
{
    assert_sheet(BYTES("Pay, to all;;\n\nmemo;amount;to\n\"two\n\"\"lines\"\";\";1;a\n;;\n;2;b\n"),
                 "4:a|1|two\n\"lines\";;6:b|2|;");
}

TEST(an_amount_that_a_comma_may_have_cut_is_refused)
{
    assert_sheet(BYTES("to,amount,memo\na,1,x\nana,12,50\n"), "Row 3 has a comma between");
    assert_sheet(BYTES("to,amount,memo\nana,1,200.50\n"), "Row 2 has a comma between");
    assert_sheet(BYTES("to,amount,bank\nana,1.200,5 €\n"), "Row 2 has a comma between");
    assert_sheet(BYTES("to,amount,memo\na,\"12\",50\nb,12,\"50\"\nc,12.00,50\nd, 12, 50\n"),
                 "2:a|12|50;3:b|12|50;4:c|12.00|50;5:d|12|50;");
    assert_sheet(BYTES("to,amount,memo\na,12,2026\nb,12,3 loaves\n"),
                 "2:a|12|2026;3:b|12|3 loaves;");
    assert_sheet(BYTES("to;amount;memo\nana;12;50\n"), "2:ana|12|50;");
}

TEST(what_could_be_misread_names_its_cause)
{
    assert_sheet(BYTES("to,amount\na,1\nb,12,50\n"), "Row 3 has more cells");
    assert_sheet(BYTES("to,amount\na,1\n\"b,2\nc,3\n"), "Row 3 opens a quotation mark");
    assert_sheet(BYTES("to;sum\na;1\n"), "no column named \"amount\"");
    assert_sheet(BYTES(""), "no column named \"to\"");
    assert_sheet(BYTES("to,amount,Amount\n"), "two columns named \"amount\"");
    assert_sheet(BYTES("PK\3\4\x14\0\0\0\x08"), "save it as CSV");
}

TEST(ten_thousand_rows_are_the_limit)
{
    SCOPED(buf) text = {0};
    buf_add_text(&text, "to,amount\n");
    for (size_t i = 0; i < SHEET_ROWS_MAX; i++)
        buf_add_text(&text, "a,1\n\n");
    SCOPED(sheet) sheet = {0};
    assert_true(sheet_parse(&sheet, text.data, text.length, wanted, ARRAY_LEN(wanted), NULL));
    assert_int_equal(sheet.row_count, SHEET_ROWS_MAX);
    buf_add_text(&text, "a,1");
    assert_sheet(text.data, text.length, "more than 10000 rows");
}

TEST(written_text_is_never_a_formula)
{
    static const char *const texts[] = {"=1+1", " @x", "\t-2", "a;+b", "say \"hi\", bye\n", NULL};
    SCOPED(csv) csv = {0};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        csv_put_text(&csv, texts[i]);
    csv_end_row(&csv);
    csv_put_amount(&csv, (struct amount){-1250});
    csv_put_int(&csv, 7);
    assert_string_equal(csv.text.data,
                        "'=1+1,' @x,' -2,\"a;'+b\",\"say \"\"hi\"\", bye \",\r\n-12.50,7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_saved_form_gives_the_same_rows),
        cmocka_unit_test(rows_keep_the_spreadsheets_numbers),
        cmocka_unit_test(an_amount_that_a_comma_may_have_cut_is_refused),
        cmocka_unit_test(what_could_be_misread_names_its_cause),
        cmocka_unit_test(ten_thousand_rows_are_the_limit),
        cmocka_unit_test(written_text_is_never_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
