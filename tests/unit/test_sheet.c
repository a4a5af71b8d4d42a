/* Tables in and out. */
#include "base/buf.h"
#include "base/text.h"
#include "formats/csv.h"
#include "formats/sheet.h"
#include "support/unit.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct sheet_form form = {
    .columns[0] = {"to", .also = "name|payee"},
    .columns[1] = {"amount", .is_amount = true},
    .columns[2] = {"memo", .optional = true, .also = "note|comment"},
    .may_lack_header = true,
};

/* The rows as "number:to|amount|memo;", or a part of the error. */
static void assert_sheet(const char *bytes, size_t length, const char *expected)
{
    SCOPED(sheet) sheet = {0};
    struct error error;
    if (!sheet_read(&sheet, (struct sheet_file){bytes, length, NULL}, &form, &error)) {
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
    assert_sheet(BYTES("to,amount,Amount\n"), "two columns that could be \"amount\"");
    assert_sheet(BYTES("PK\3\4\x14\0\0\0\x08"), "save it as CSV");
}

TEST(a_quotation_mark_never_swallows_a_row)
{
    static const char *const texts[] = {
        "to,amount,memo\na,1,pay\nb,2,\"\nc,3,\"\n",
        "to;memo;amount\r\na;pay;1\r\nb; \" ;2\r\nc; \" ;3\r\n",
        "shop,to,amount\nmill,a,1\n\",b,2\n\",c,3\n",
        "to,amount,memo\na,1,pay\nlink,,\"\nlink,,\"\n",
        "to,amount,memo\na,1,pay\nb,2,\"pipe\nc,3 EUR,pipe 5\"\n",
        "to,amount,memo\na,1,pay\nb,2,\"tip\nlink,,\"tip\"\n",
    };
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_sheet(texts[i], strlen(texts[i]), "Row 3 has a quotation mark that takes in");
    assert_sheet(BYTES("to,amount,memo\na,1,\"May, 3 days\nthanks, Eva\"\n"),
                 "2:a|1|May, 3 days\nthanks, Eva;");
}

TEST(a_columns_own_name_beats_its_others)
{
    assert_sheet(BYTES("Name;Amount in EUR;Note;Comment\na;1;x;y\n"), "2:a|1|x;");
    assert_sheet(BYTES("name,to,amount (USD),amount\nAna,a,2.00,1.00\n"), "2:a|1.00|;");
    assert_sheet(BYTES("name,payee,amount\n"), "two columns that could be \"to\"");
}

TEST(only_two_columns_need_no_header)
{
    assert_sheet(BYTES("a, 7.25\nb, 4\n"), "1:a|7.25|;2:b|4|;");
    assert_sheet(BYTES("\na;7,25\n"), "2:a|7,25|;");
    assert_sheet(BYTES("a,7,25\n"), "no column named");
    assert_sheet(BYTES("a,7\nb,4,USD\n"), "Row 2 has more than two cells");
}

TEST(ten_thousand_rows_are_the_limit)
{
    SCOPED(buf) text = {0};
    buf_add_text(&text, "to,amount\n");
    for (size_t i = 0; i < SHEET_ROWS_MAX; i++)
        buf_add_text(&text, "a,1\n\n");
    SCOPED(sheet) sheet = {0};
    assert_true(sheet_read(&sheet, (struct sheet_file){text.data, text.length, NULL}, &form, NULL));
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
        cmocka_unit_test(a_quotation_mark_never_swallows_a_row),
        cmocka_unit_test(a_columns_own_name_beats_its_others),
        cmocka_unit_test(only_two_columns_need_no_header),
        cmocka_unit_test(ten_thousand_rows_are_the_limit),
        cmocka_unit_test(written_text_is_never_a_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
