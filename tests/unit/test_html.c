#include "base/html.h"
#include "support/unit.h"

#include <string.h>

TEST(others_text_stays_text)
{
    SCOPED(buf) out = {0};
    html_element(&out, "p", "quiet", "</p><img src=\"x\" alt='&'>\033\xe2\x80\xae č\n\xff");
    assert_string_equal(buf_text(&out), "<p class=\"quiet\">&#60;/p&#62;&#60;img src=&#34;x&#34; "
                                        "alt=&#39;&#38;&#39;&#62; č \xef\xbf\xbd</p>\n");
}

TEST(a_title_and_each_cell_are_escaped)
{
    SCOPED(buf) out = {0};
    html_begin(&out, "</title><script>", NULL);
    const struct html_column columns[] = {{"<script>", false}, {"Sum", true}};
    struct html_table table = html_table_begin(&out, columns, ARRAY_LEN(columns));
    html_table_row(&table, "total", (const char *[]){"<script>", "1.00"});
    html_table_end(&table);
    html_end(&out);
    assert_null(strstr(buf_text(&out), "<script"));
    assert_non_null(strstr(buf_text(&out), "<tr class=\"total\"><td>&#60;script&#62;</td>\n"
                                           "<td class=\"number\">1.00</td>"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(others_text_stays_text),
        cmocka_unit_test(a_title_and_each_cell_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
