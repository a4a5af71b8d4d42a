#include "wallet/home/backup_tables.h"

#include "base/hex.h"
#include "base/json_write.h"

#include <string.h>

enum {
    COLUMNS_MAX = 16,
    TABLES_OF_VERSION_1 = 7 /* they come first; an older backup lacks the rest */
};

/* `types` has a letter for each column: i for an integer, t for text, and b for a short blob. */
struct table {
    const char *name;
    const char *types;
    const char *select; /* with blobs in hex */
    const char *insert;
};

static const struct table tables[] = {
    {"settings", "tt", "SELECT name, value FROM settings WHERE name NOT LIKE 'backup %'",
     "INSERT OR IGNORE INTO settings VALUES (?1, ?2)"},
    {"contacts", "bttttttt",
     "SELECT lower(hex(circle)), account, name, link, known_as, folded, words, likeness"
     " FROM contacts",
     "INSERT OR IGNORE INTO contacts (circle, account, name, link, known_as, folded, words,"
     " likeness) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
     " WHERE ?6 NOT IN (SELECT folded FROM contacts)"},
    {"memos", "bt", "SELECT lower(hex(note)), text FROM memos",
     "INSERT OR IGNORE INTO memos VALUES (?1, ?2)"},
    {"requests", "tiitii",
     "SELECT ref, amount, expires, memo, is_sale, created_at FROM requests ORDER BY request",
     "INSERT OR IGNORE INTO requests (ref, amount, expires, memo, is_sale, created_at)"
     " VALUES (?1, ?2, ?3, ?4, ?5, ?6)"},
    /* No verdict is kept without its evidence: each payment is proven anew. */
    {"payments", "btbbbiiittit",
     "SELECT lower(hex(note)), event, lower(hex(salt)), lower(hex(receiver)),"
     " lower(hex(to_circle)), amount, to_amount, price, quote, token, stored_at, reason"
     " FROM payments ORDER BY payment",
     "INSERT OR IGNORE INTO payments (note, event, salt, receiver, to_circle, amount, to_amount,"
     " price, quote, token, stored_at, reason)"
     " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)"},
    {"prepared", "biittti",
     "SELECT lower(hex(note)), number, price, token, memo, quote, starts FROM prepared",
     "INSERT OR IGNORE INTO prepared VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"},
    {"logbook", "biiibbbi",
     "SELECT lower(hex(id)), kind, signed_at, starts, nullif(lower(hex(salt)), ''),"
     " nullif(lower(hex(receiver)), ''), nullif(lower(hex(circle)), ''), amount FROM logbook"
     " ORDER BY entry",
     "INSERT OR IGNORE INTO logbook VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"},
    {"letters", "bbtibiiit",
     "SELECT lower(hex(id)), lower(hex(author)), other, at, nullif(lower(hex(note)), ''), is_bill,"
     " is_read, copies, text FROM letters ORDER BY letter",
     "INSERT OR IGNORE INTO letters VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"},
    {"outbox", "btbt",
     "SELECT lower(hex(letter)), link, lower(hex(circle)), seal FROM outbox ORDER BY item",
     "INSERT OR IGNORE INTO outbox VALUES (NULL, ?1, ?2, ?3, ?4)"},
    {"blocked", "t", "SELECT account FROM blocked", "INSERT OR IGNORE INTO blocked VALUES (?1)"},
    {"billed", "tbtbb",
     "SELECT ref, lower(hex(circle)), account, lower(hex(letter)), nullif(lower(hex(mark)), '')"
     " FROM billed",
     "INSERT OR IGNORE INTO billed VALUES (?1, ?2, ?3, ?4, ?5)"},
    {"acts", "btbbi",
     "SELECT lower(hex(id)), event, lower(hex(likeness)), nullif(lower(hex(salt)), ''), stored_at"
     " FROM acts ORDER BY rowid",
     "INSERT OR IGNORE INTO acts VALUES (?1, ?2, ?3, ?4, ?5)"},
    {"invitations", "bbt", "SELECT lower(hex(invite)), lower(hex(token)), name FROM invitations",
     "INSERT OR IGNORE INTO invitations VALUES (?1, ?2, ?3)"},
    {"cancellations", "ti", "SELECT ref, seq FROM cancellations",
     "INSERT OR IGNORE INTO cancellations VALUES (?1, ?2)"},
    {"matches", "it", "SELECT seq, ref FROM matches",
     "INSERT OR IGNORE INTO matches VALUES (?1, ?2)"},
    {"categories", "it", "SELECT seq, category FROM categories",
     "INSERT OR IGNORE INTO categories VALUES (?1, ?2)"},
    {"party_categories", "btt",
     "SELECT lower(hex(circle)), account, category FROM party_categories",
     "INSERT OR IGNORE INTO party_categories VALUES (?1, ?2, ?3)"},
    {"standing_orders", "tttitiiiii",
     "SELECT folded, name, link, price, currency, max, is_weekly, first, last, skipped"
     " FROM standing_orders",
     "INSERT OR IGNORE INTO standing_orders VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"},
};

static void write_row(struct buf *out, const struct rows *rows, const char *types)
{
    json_open_array(out, NULL);
    for (int i = 0; types[i]; i++) {
        if (rows_is_null(rows, i))
            json_put_null(out, NULL);
        else if (types[i] == 'i')
            json_put_int(out, NULL, rows_int(rows, i));
        else
            json_put_text(out, NULL, rows_text(rows, i));
    }
    json_close_array(out);
}

void backup_tables_write(struct buf *out, struct db *db)
{
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        SCOPED(rows) rows = db_query_values(db, tables[i].select, NULL);
        json_open_array(out, tables[i].name);
        while (rows_next(&rows))
            write_row(out, &rows, tables[i].types);
        json_close_array(out);
    }
}

static bool read_value(struct db_value *value, const cJSON *json, char type, struct digest *room)
{
    const char *text = json_text(json);
    *value = db_text(text);
    if (cJSON_IsNull(json) || type == 't')
        return cJSON_IsNull(json) || text;
    if (type == 'i') {
        *value = db_int(0);
        return json_int(json, &value->number);
    }
    size_t length = text ? strlen(text) / 2 : 0;
    *value = db_blob(room->bytes, length);
    return length <= sizeof room->bytes && hex_decode(room->bytes, length, text);
}

static bool restore_row(struct db *db, const struct table *table, const cJSON *row)
{
    struct db_value values[COLUMNS_MAX];
    struct digest blobs[COLUMNS_MAX];
    if (!cJSON_IsArray(row) || json_count(row) != strlen(table->types))
        return false;
    size_t column = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, row) {
        if (!read_value(&values[column], item, table->types[column], &blobs[column]))
            return false;
        column++;
    }
    db_run_values(db, table->insert, values);
    return true;
}

bool backup_tables_restore(struct db *db, const cJSON *json)
{
    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        const cJSON *rows = json_get(json, tables[i].name);
        const cJSON *row = NULL;
        if (!cJSON_IsArray(rows) && (rows || i < TABLES_OF_VERSION_1))
            return false;
        cJSON_ArrayForEach (row, rows)
            if (!restore_row(db, &tables[i], row))
                return false;
    }
    return true;
}
