#include "store/copies.h"

#include "base/text.h"

int64_t copies_relay_row(struct db *db, const struct url *relay)
{
    db_run(db, "INSERT OR IGNORE INTO relays (url) VALUES (?1)", db_text(relay->text));
    return db_number(db, "SELECT relay FROM relays WHERE url = ?1", db_text(relay->text));
}

bool copies_add(struct evidence *evidence, int64_t height, int64_t relay_row)
{
    return db_run(evidence->db, "INSERT OR IGNORE INTO copies VALUES (?1, ?2, ?3)",
                  db_int(evidence->circle), db_int(height), db_int(relay_row)) > 0;
}

relay_set copies_holders(struct evidence *evidence, const struct office *office, int64_t height)
{
    SCOPED(rows) rows = db_query(
        evidence->db,
        "SELECT url FROM copies JOIN relays USING (relay) WHERE circle = ?1 AND height = ?2",
        db_int(evidence->circle), db_int(height));
    relay_set holders = 0;
    while (rows_next(&rows))
        for (size_t i = 0; i < office->relay_count; i++)
            if (text_equal(office->relays[i].url.text, rows_text(&rows, 0)))
                holders |= (relay_set)1 << i;
    return holders;
}

void copies_settle(struct evidence *evidence, const struct office *office, int64_t height)
{
    if (office_copies_suffice(office, copies_holders(evidence, office, height)))
        db_run(evidence->db,
               "UPDATE blocks SET final = 1"
               " WHERE circle = ?1 AND height = ?2 AND problem IS NULL AND NOT final",
               db_int(evidence->circle), db_int(height));
}
