#include "node/sync/repair.h"

enum {
    GIVE_WAY_FACTOR = 3 /* a quarter of the time is left for repair while payments come */
};

static void repair_parcel(const struct repair *repair, enum track track, struct parcel *parcel,
                          struct repair_result *result)
{
    result->fault = parcel_look_up(parcel, repair->mailbox, repair->relay, repair->cancel);
    size_t missing = parcel_missing(parcel);
    if (result->fault || missing == 0)
        return;
    size_t first = 0;
    while (parcel->held[first])
        first++;
    if (repair->report_lacking && track == TRACK_BLOCKS && result->first_lacking == 0)
        repair->report_lacking(repair->context, parcel->positions[first]);

    if (repair->repairs)
        result->fault = parcel_deliver(parcel, repair->mailbox, repair->relay, repair->cancel);
    result->missing += missing;
    result->restored += missing - parcel_missing(parcel);
    for (size_t i = first; i < parcel->count; i++) {
        if (!parcel->held[i] && !parcel_may_be_replaced(parcel->events[i]) && !result->refusal)
            result->refusal = parcel->refusal;
        if (!parcel->held[i] && track == TRACK_BLOCKS && result->blocks_lacking++ == 0)
            result->first_lacking = parcel->positions[i];
    }
}

static void repair_track(const struct repair *repair, enum track track,
                         struct repair_result *result)
{
    for (int64_t after = 0; !result->fault;) {
        int64_t start = clock_ms();
        int64_t tip = track_end(repair->db, TRACK_BLOCKS);
        SCOPED(parcel) parcel = {0};
        parcel_load(&parcel, repair->db, track, after, repair->last[track]);
        if (parcel.count == 0)
            return;
        repair_parcel(repair, track, &parcel, result);
        after = parcel.positions[parcel.count - 1];
        if (repair->gives_way && !result->fault && track_end(repair->db, TRACK_BLOCKS) > tip)
            patience_sleep((struct patience){NEVER, repair->cancel},
                           GIVE_WAY_FACTOR * (clock_ms() - start));
    }
}

struct repair_result repair_relay(const struct repair *repair)
{
    struct repair_result result = {0};
    for (enum track track = 0; track < TRACK_COUNT; track++)
        repair_track(repair, track, &result);
    return result;
}
