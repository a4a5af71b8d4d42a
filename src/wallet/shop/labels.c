#include "wallet/shop/labels.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/envelope.h"
#include "wallet/history/books.h"

enum {
    COLUMNS_MAX = 6
};

static const struct envelope envelope = {"krog-labels", 1};

/* A letter for each column: integer, ref, digest, key, category, or any other text. */
static const struct label_table {
    const char *name;
    const char *columns;
    const char *select;
    const char *insert;
} tables[] = {
    {"requests", "riitii",
     "SELECT ref, amount, expires, memo, is_sale, created_at FROM requests ORDER BY request",
     "INSERT OR IGNORE INTO requests VALUES (NULL, ?1, ?2, ?3, ?4, ?5 > 0, ?6)"},
    {"cancellations", "ri", "SELECT ref, seq FROM cancellations",
     "INSERT OR IGNORE INTO cancellations VALUES (?1, ?2)"},
    {"matches", "ir", "SELECT seq, ref FROM matches",
     "INSERT OR IGNORE INTO matches SELECT ?1, ref FROM requests WHERE ref = ?2"},
    {"memos", "dt", "SELECT lower(hex(note)), text FROM memos",
     "INSERT OR IGNORE INTO memos VALUES (?1, ?2)"},
    {"categories", "ic", "SELECT seq, category FROM categories",
     "INSERT OR IGNORE INTO categories VALUES (?1, ?2)"},
    {"party_categories", "dkc",
     "SELECT lower(hex(circle)), account, category FROM party_categories",
     "INSERT OR IGNORE INTO party_categories VALUES (?1, ?2, ?3)"},
};

static size_t write_table(struct buf *out, struct db *db, const struct label_table *table)
{
    size_t count = 0;
    SCOPED(rows) rows = db_query_values(db, table->select, NULL);
    json_open_array(out, table->name);
    for (; rows_next(&rows); count++) {
        json_open_array(out, NULL);
        for (int i = 0; table->columns[i]; i++) {
            if (table->columns[i] == 'i')
                json_put_int(out, NULL, rows_int(&rows, i));
            else
                json_put_text(out, NULL, rows_text(&rows, i));
        }
        json_close_array(out);
    }
    json_close_array(out);
    return count;
}

static cJSON *open_own(const struct wallet *wallet, const struct buf *file, struct error *error)
{
    OWNED(cJSON) *json = json_parse_up_to(buf_text(file), file->length, SIZE_MAX);
    if (!envelope_names(json, envelope))
        error_setf(error, ERROR_BAD_FILE,
                   _("That isn't a whole file from \"krog labels export\". Export it again."));
    else if (!envelope_check(json, envelope, error))
        return NULL;
    else if (!text_equal(json_text(json_get(json, "key")), key_hex(&wallet->key).text) ||
             !text_equal(json_text(json_get(json, "circle")),
                         digest_hex(&wallet->link.pin.id).text))
        error_setf(error, ERROR_BAD_FILE,
                   _("Those labels are of another key or circle. Check which home you are in."));
    else
        return TAKE(json);
    return NULL;
}

bool labels_save(struct wallet *wallet, const char *path, size_t *count, struct error *error)
{
    SCOPED(buf) out = {0};
    envelope_open(&out, envelope);
    json_put_text(&out, "circle", digest_hex(&wallet->link.pin.id).text);
    json_put_text(&out, "key", key_hex(&wallet->key).text);
    *count = 0;
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        *count += write_table(&out, wallet->db, &tables[i]);
    envelope_close(&out);
    SCOPED(buf) old = {0};
    OWNED(cJSON) *earlier = file_exists(path) && file_read(path, LABELS_SIZE_MAX, &old, NULL)
                                ? open_own(wallet, &old, NULL)
                                : NULL;
    return db_check(wallet->db, error) &&
           (earlier ? file_replace : file_create)(path, out.data, out.length, error);
}

/* What is stored is shown as it is, so nothing is taken that the home wouldn't have written. */
static bool read_value(struct db_value *value, const cJSON *json, char column, struct digest *room)
{
    const char *text = json_text(json);
    AUTO_FREE char *safe = text_safe(text ? text : "");
    *value = column == 'i' ? db_int(0) : db_text(text);
    switch (column) {
    case 'i':
        return json_int(json, &value->number) && value->number <= AMOUNT_MAX;
    case 'r':
        return ref_parse(&(struct ref){0}, text);
    case 'k':
        return key_from_hex(&(struct key){0}, text);
    case 'c':
        return text && category_is_valid(text);
    case 'd':
        *value = db_digest(room);
        return digest_from_hex(room, text);
    default:
        return text_equal(text, safe) && strlen(safe) < MEMO_SIZE;
    }
}

static bool take_table(struct db *db, const struct label_table *table, const cJSON *rows,
                       size_t *count)
{
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows) {
        struct db_value values[COLUMNS_MAX];
        struct digest digest;
        if (!cJSON_IsArray(row) || json_count(row) != strlen(table->columns))
            return false;
        for (int i = 0; table->columns[i]; i++)
            if (!read_value(&values[i], cJSON_GetArrayItem(row, i), table->columns[i], &digest))
                return false;
        *count += (size_t)db_run_values(db, table->insert, values);
    }
    return cJSON_IsArray(rows);
}

bool labels_take(struct wallet *wallet, const struct buf *file, size_t *count, struct error *error)
{
    OWNED(cJSON) *json = open_own(wallet, file, error);
    if (!json)
        return false;
    *count = 0;
    db_begin(wallet->db, DB_DURABLE);
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        if (!take_table(wallet->db, &tables[i], json_get(json, tables[i].name), count)) {
            db_rollback(wallet->db);
            return fail(error, ERROR_BAD_FILE);
        }
    }
    return db_commit(wallet->db, error);
}

bool labels_load(struct wallet *wallet, const char *path, size_t *count, struct error *error)
{
    SCOPED(buf) file = {0};
    return file_read(path, LABELS_SIZE_MAX, &file, error) &&
           labels_take(wallet, &file, count, error);
}

struct phrase labels_taken_phrase(size_t count)
{
    return phrase_format(ngettext("Took in %zu new record.", "Took in %zu new records.", count),
                         count);
}
