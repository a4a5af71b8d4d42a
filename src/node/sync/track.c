#include "node/sync/track.h"

int64_t track_end(struct db *db, enum track track)
{
    if (track == TRACK_BLOCKS)
        return db_number(db, "SELECT max(height) FROM blocks");
    return db_number(db, "SELECT max(number) FROM notices");
}

void track_load(struct parcel *parcel, struct db *db, enum track track, int64_t after, int64_t last)
{
    static const char *const queries[TRACK_COUNT] = {
        [TRACK_BLOCKS] = "SELECT height, event FROM blocks WHERE height > ?1 AND height <= ?2"
                         "  ORDER BY height",
        [TRACK_NOTICES] = "SELECT number, event FROM notices WHERE number > ?1 AND number <= ?2"
                          "  ORDER BY number",
    };
    SCOPED(rows) rows = db_query(db, queries[track], db_int(after), db_int(last));
    while (parcel->count < PARCEL_MAX && rows_next(&rows)) {
        struct event *event = rows_event(&rows, 1);
        if (!event)
            return;
        parcel->events[parcel->count] = event;
        parcel->positions[parcel->count++] = rows_int(&rows, 0);
    }
}
