/* A backup names its columns by hand, so this compares it with the schema itself. */
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "support/unit.h"
#include "wallet/home/backup_tables.h"
#include "wallet/home/schema.h"

/* Tables that the relays give back, row numbers, and verdicts, which are proven anew. */
static const char left_out[] =
    " circles blocks block_events relays copies lines line_gaps entries"
    " bookings standings forks members payments.payment payments.status payments.settled_at"
    " requests.request logbook.entry harvests roll partners exchanges portraits listings wraps"
    " letters.letter outbox.item heart titles recovery_acts journal terms traces relay_days ";

struct column {
    char *table;
    char *name;
    char *value; /* in SQL, and unlike any other column's */
};

/* The queries are kept until the end, since a database knows each by its address. */
struct survey {
    struct column *columns;
    size_t count;
    char **queries;
    size_t query_count;
};

static void survey_clear(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++) {
        free(survey->columns[i].table);
        free(survey->columns[i].name);
        free(survey->columns[i].value);
    }
    for (size_t i = 0; i < survey->query_count; i++)
        free(survey->queries[i]);
    free(survey->columns);
    free(survey->queries);
}

static const char *keep(struct survey *survey, char *query)
{
    ARRAY_PUSH(survey->queries, survey->query_count, query);
    return query;
}

static void list_columns(struct survey *survey, struct db *db)
{
    SCOPED(rows) rows =
        db_query(db,
                 "SELECT t.name, c.name, quote(CASE c.type WHEN 'INTEGER' THEN 100 + c.cid"
                 " WHEN 'BLOB' THEN randomblob(32) ELSE c.name END)"
                 " FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
                 " AND NOT instr(?1, ' ' || t.name || ' ')"
                 " AND NOT instr(?1, ' ' || t.name || '.' || c.name || ' ') ORDER BY t.name",
                 db_text(left_out));
    while (rows_next(&rows)) {
        struct column column = {xstrdup(rows_text(&rows, 0)), xstrdup(rows_text(&rows, 1)),
                                xstrdup(rows_text(&rows, 2))};
        ARRAY_PUSH(survey->columns, survey->count, column);
    }
}

static void insert_a_row_each(struct survey *survey, struct db *db)
{
    for (size_t i = 0; i < survey->count;) {
        const char *table = survey->columns[i].table;
        SCOPED(buf) names = {0};
        SCOPED(buf) values = {0};
        for (; i < survey->count && text_equal(survey->columns[i].table, table); i++) {
            buf_addf(&names, ",%s", survey->columns[i].name);
            buf_addf(&values, ",%s", survey->columns[i].value);
        }
        db_run(db, keep(survey, xasprintf("INSERT INTO %s (%s) VALUES (%s)", table, names.data + 1,
                                          values.data + 1)));
    }
}

TEST(every_column_comes_back)
{
    SCOPED(survey) survey = {0};
    OWNED(db) *old = schema_open(":memory:", NULL);
    OWNED(db) *restored = schema_open(":memory:", NULL);
    list_columns(&survey, old);
    insert_a_row_each(&survey, old);

    SCOPED(buf) text = {0};
    json_open_object(&text, NULL);
    backup_tables_write(&text, old);
    json_close_object(&text);
    OWNED(cJSON) *json = json_parse(buf_text(&text), text.length);
    assert_true(db_check(old, NULL) && backup_tables_restore(restored, json));

    assert_true(survey.count > 0);
    for (size_t i = 0; i < survey.count; i++) {
        const struct column *column = &survey.columns[i];
        char *query =
            xasprintf("SELECT 1 FROM %s WHERE %s = %s", column->table, column->name, column->value);
        if (!db_number(restored, keep(&survey, query)))
            fail_msg("a backup loses %s.%s", column->table, column->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_column_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
