/* A LETS spreadsheet, and with it amounts as spreadsheets write them. */
#include "base/memory.h"
#include "base/text.h"
#include "formats/member_sheet.h"
#include "support/unit.h"

static const struct currency euro = {"EUR"};

static bool parse(struct member_sheet *members, const char *text, const char *encoding,
                  struct error *error)
{
    return member_sheet_parse(members, (struct sheet_file){text, strlen(text), encoding}, &euro,
                              error);
}

/* The rows as "name balance/limit;", in minor units. */
static void assert_members(const char *text, const char *expected)
{
    SCOPED(member_sheet) members = {0};
    struct error error;
    if (!parse(&members, text, NULL, &error))
        fail_msg("%s: %s", text, error.message);
    SCOPED(buf) rows = {0};
    for (const struct member_row *row = members.rows; row < members.rows + members.count; row++) {
        buf_addf(&rows, "%s %s", row->name, amount_wire(row->balance).text);
        buf_addf(&rows, row->has_limit ? "/%s;" : "%.0s;", amount_wire(row->limit).text);
    }
    assert_string_equal(buf_text(&rows), expected);
}

static void assert_refused(const char *text, const char *part)
{
    SCOPED(member_sheet) members = {0};
    struct error error = {0};
    if (parse(&members, text, NULL, &error) || !strstr(error.message, part))
        fail_msg("%s: %s", text, error.message);
}

TEST(a_limit_is_found_under_its_usual_headings)
{
    static const char *const headers[] = {
        "Name,Balance,Credit limit", "member,Current Balance,credit_limit",
        "Full name,Balance (€),Overdraft [EUR]",
        "Ime in priimek,Stanje v EUR,Limit:", "name,EUR balance,Minimum balance"};
    for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
        AUTO_FREE char *text = xasprintf("%s\nEva,7,30\nJan,-7,-80\n", headers[i]);
        assert_members(text, "Eva 700/3000;Jan -700/8000;");
    }
    assert_members("name,balance,credit limit,limit\nEva,0,1,2\n", "Eva 0/200;");
    assert_refused("name,balance,credit limit,debit limit\nEva,0,1,2\n", "could be \"limit\"");
}

TEST(a_given_name_and_a_surname_are_joined)
{
    assert_members("Surname,First name,Balance\nKos,Eva,1\n,Jan,-1\nShop,,\nTotal,,0\n",
                   "Eva Kos 100;Jan -100;Shop 0;");
    assert_members("Ime;Priimek;Stanje\nEva;Kos;1\nEva;Zupan;-1\n", "Eva Kos 100;Eva Zupan -100;");
    assert_members("first name,last name,full name,balance\nEva,Kos,Dr Kos,0\n", "Dr Kos 0;");
    assert_refused("first name,balance\nEva,0\n", "no column named \"name\"");
}

TEST(contacts_are_kept_and_all_else_is_named)
{
    SCOPED(member_sheet) members = {0};
    assert_true(parse(
        &members, "No.;Name;Balance;E-mail;Tel.;;;\"Ceil\033ing\"\n1;Eva;0;e@x.org;+386 1;x;;9\n",
        NULL, NULL));
    assert_string_equal(members.rows[0].email, "e@x.org");
    assert_string_equal(members.rows[0].phone, "+386 1");
    SCOPED(buf) json = {0};
    sheet_reading_put_json(&json, &members.reading);
    assert_string_equal(json.data, "\"encoding\":null,\"left_out\":[\"No.\",\"Ceiling\",\"#6\"]");
}

TEST(an_encoding_that_is_not_unicode_is_named)
{
    static const char text[] =
        "name;balance\n\xce\xeb\xfc\xe3\xe0 \xd1\xec\xe8\xf0\xed\xee\xe2\xe0;0";
    SCOPED(member_sheet) detected = {0};
    assert_true(parse(&detected, text, NULL, NULL));
    assert_string_equal(detected.rows[0].name, "Ольга Смирнова");
    assert_string_equal(detected.reading.encoding.name, "WINDOWS-1251");
    SCOPED(member_sheet) named = {0};
    assert_true(parse(&named, "name;balance\nJos\xe9;0", "cp1252", NULL));
    assert_string_equal(named.rows[0].name, "José");
    assert_string_equal(named.reading.encoding.name, "cp1252");
}

TEST(a_debt_keeps_its_sign_however_it_is_written)
{
    static const char *const debts[] = {"40,00-",  "40-",        "40,00- €",  "40,00 €-",
                                        "40.00 −", " € (40.00)", "(€ 40.00)", "(40,00) €",
                                        "-€40",    "-40,–"};
    for (size_t i = 0; i < ARRAY_LEN(debts); i++) {
        AUTO_FREE char *text = xasprintf("name;balance\nEva;40,-\nJan;%s\n", debts[i]);
        assert_members(text, "Eva 4000;Jan -4000;");
    }
    assert_members("name;balance;limit\nEva; € -   ;-\nJan;- €;\nIda;—;\n", "Eva 0/0;Jan 0;Ida 0;");
    assert_refused("name;balance\nEva;40\nJan;40 DR\n", "-12.50 for a debt");
    assert_refused("name;balance\nEva;40\nJan;-40-\n", "Row 3");
    assert_refused("name;balance\nEva;()\n", "Row 2");
    assert_refused("name;balance\nEva;-1,23E+05\n", "may have lost digits");
}

TEST(one_cell_settles_the_decimal_mark)
{
    assert_members("name;balance;limit\nEva;2.000;0,5\nJan;-2.000;3.000\n",
                   "Eva 200000/50;Jan -200000/300000;");
    assert_members("name;balance\nEva;2,000\nJan;-1,999.50\nIda;-0.5\n",
                   "Eva 200000;Jan -199950;Ida -50;");
    assert_members("name;balance\nEva;1.000.000\nJan;-999.000\nIda;-1.000\n",
                   "Eva 100000000;Jan -99900000;Ida -100000;");
    assert_refused("name;balance\nEva;2.000\nJan;-2.000\n", "could mean thousands");
    assert_refused("name;balance\nEva;2.000\nJan;-1.50\nIda;-0,50\n", "could mean thousands");
    assert_refused("name;balance\nEva;2.000\nJan;-2.00\n", "Row 2");
    assert_refused("name;balance\nEva;0.125\nJan;-125,00\n", "Row 2");
}

TEST(another_currency_is_refused_wherever_it_is_named)
{
    assert_members("name,balance,currency\nEva,1,eur\nJan,-1,€\nIda,0,\n",
                   "Eva 100;Jan -100;Ida 0;");
    assert_refused("name,balance,Account currency\nEva,1,EUR\nJan,-1,XYZ\n", "Row 3");
    assert_refused("name,balance,\nEva,1,USD\nJan,-1,USD\n", "\"USD\"");
    assert_refused("name,Balance ($)\nEva,0\n", "\"$\"");
    assert_refused("name,balance,limit in GBP\nEva,0,5\n", "\"gbp\"");
    assert_refused("name,balance,currency,old currency\nEva,0,EUR,SIT\n", "two currencies");
}

TEST(a_total_is_checked_and_left_out)
{
    assert_members("name,balance\nEva,1\nJan,-1\n---,---\nTOTAL:,0\n", "Eva 100;Jan -100;");
    assert_members("name,balance\nEva,1\nJan,-1\n,0\n", "Eva 100;Jan -100;");
    assert_refused("name,balance\nEva,1\nJan,-1\nTotal,5\n", "Row 4: It reads as a total of 5.00");
    assert_refused("name,balance\nEva,1\nJan,-2\n", "sum to -1.00 EUR");
    assert_refused("name,balance\nEva,1\nEva,-1\n", "Two rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_limit_is_found_under_its_usual_headings),
        cmocka_unit_test(a_given_name_and_a_surname_are_joined),
        cmocka_unit_test(contacts_are_kept_and_all_else_is_named),
        cmocka_unit_test(an_encoding_that_is_not_unicode_is_named),
        cmocka_unit_test(a_debt_keeps_its_sign_however_it_is_written),
        cmocka_unit_test(one_cell_settles_the_decimal_mark),
        cmocka_unit_test(another_currency_is_refused_wherever_it_is_named),
        cmocka_unit_test(a_total_is_checked_and_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
