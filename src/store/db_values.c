/* The program's types as SQLite's, on the way in and out. */
#include "store/db.h"

#include <string.h>

struct db_value db_int(int64_t number)
{
    return (struct db_value){.type = DB_INT, .number = number};
}

struct db_value db_amount(struct amount amount)
{
    return db_int(amount.minor);
}

struct db_value db_text(const char *text)
{
    return (struct db_value){.type = text ? DB_TEXT : DB_NULL, .data = text};
}

struct db_value db_blob(const void *bytes, size_t length)
{
    return (struct db_value){bytes ? DB_BLOB : DB_NULL, (int64_t)length, bytes};
}

struct db_value db_key(const struct key *key)
{
    return db_blob(key, sizeof *key);
}

struct db_value db_digest(const struct digest *digest)
{
    return db_blob(digest, sizeof *digest);
}

struct amount rows_amount(const struct rows *rows, int column)
{
    return (struct amount){rows_int(rows, column)};
}

struct key rows_key(const struct rows *rows, int column)
{
    struct key key;
    rows_blob(rows, column, &key, sizeof key);
    return key;
}

struct digest rows_digest(const struct rows *rows, int column)
{
    struct digest digest;
    rows_blob(rows, column, &digest, sizeof digest);
    return digest;
}

struct event *rows_event(const struct rows *rows, int column)
{
    const char *text = rows_text(rows, column);
    return event_parse(text, strlen(text));
}
