#include "store/standings.h"

#include <string.h>

struct standing standings_recall(struct evidence *evidence, const struct key *key)
{
    SCOPED(rows) rows = db_query(evidence->db,
                                 "SELECT height, line, method, checked_at FROM standings"
                                 " WHERE circle = ?1 AND key = ?2",
                                 db_int(evidence->circle), db_key(key));
    if (!rows_next(&rows))
        return (struct standing){0};
    struct standing standing = {
        .height = rows_int(&rows, 0),
        .has_line = !rows_is_null(&rows, 1),
        .method = (enum balance_method)rows_int(&rows, 2),
        .checked_at = rows_int(&rows, 3),
    };
    const char *text = rows_text(&rows, 1);
    OWNED(cJSON) *line = json_parse(text, strlen(text));
    if (standing.has_line && !line_from_json(&standing.line, line))
        return (struct standing){0};
    return standing;
}

void standings_store(struct evidence *evidence, const struct key *key,
                     const struct standing *standing)
{
    SCOPED(buf) line = {0};
    if (standing->has_line)
        json_put_line(&line, NULL, &standing->line);
    db_run(evidence->db,
           "INSERT INTO standings SELECT ?1, ?2, ?3, ?4, ?5, ?6"
           " WHERE EXISTS (SELECT 1 FROM blocks WHERE circle = ?1 AND height = ?3)"
           " ON CONFLICT (circle, key) DO UPDATE SET height = ?3, line = ?4, method = ?5,"
           " checked_at = ?6 WHERE height <= ?3",
           db_int(evidence->circle), db_key(key), db_int(standing->height), db_text(line.data),
           db_int(standing->method), db_int(standing->checked_at));
}
