#include "node/sync/repair.h"

#include "base/memory.h"
#include "net/client/compare.h"

enum {
    GIVE_WAY_FACTOR = 3, /* a quarter of the time is left for repair while payments come */

    /*
     * A relay holds all that a filter matches in memory. So one comparison takes whole days until
     * it has this many events, and cuts a day short at twice as many.
     */
    WINDOW_EVENTS = 50000
};

/* Delivers what the parcel doesn't mark as held. */
static void put_back(const struct repair *repair, enum track track, struct parcel *parcel,
                     struct repair_result *result)
{
    size_t missing = parcel_missing(parcel);
    if (missing == 0)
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
        if (parcel->held[i])
            continue;
        if (parcel_may_be_replaced(parcel->events[i]))
            result->may_have_names = true;
        else if (!result->refusal)
            result->refusal = parcel->refusal;
        if (track == TRACK_BLOCKS && result->blocks_lacking++ == 0)
            result->first_lacking = parcel->positions[i];
    }
}

struct pace {
    int64_t start; /* by clock_ms() */
    int64_t tip;
};

static struct pace pace_now(const struct repair *repair)
{
    return (struct pace){clock_ms(), track_end(repair->db, TRACK_BLOCKS)};
}

static void give_way(const struct repair *repair, struct pace since)
{
    if (repair->gives_way && track_end(repair->db, TRACK_BLOCKS) > since.tip)
        patience_sleep((struct patience){NEVER, repair->cancel},
                       GIVE_WAY_FACTOR * (clock_ms() - since.start));
}

static void read_track(const struct repair *repair, enum track track, struct repair_result *result)
{
    for (int64_t after = 0; !result->fault;) {
        struct pace pace = pace_now(repair);
        SCOPED(parcel) parcel = {0};
        parcel_load(&parcel, repair->db, track, after, repair->last[track]);
        if (parcel.count == 0)
            return;
        result->fault = parcel_look_up(&parcel, repair->mailbox, repair->relay, repair->cancel);
        if (result->fault)
            return;
        put_back(repair, track, &parcel, result);
        after = parcel.positions[parcel.count - 1];
        give_way(repair, pace);
    }
}

static int compare_numbers(const void *first, const void *second)
{
    const struct negentropy_item *a = first;
    const struct negentropy_item *b = second;
    return (a->number > b->number) - (a->number < b->number);
}

/* Compares a set, whose numbers are positions, and puts back what the relay lacks of it. */
static bool compare(const struct repair *repair, enum track track, const struct filter *filter,
                    struct negentropy_set *set, struct repair_result *result)
{
    SCOPED(negentropy_difference) difference = {0};
    negentropy_set_sort(set);
    if (compare_with_relay(repair->mailbox, repair->relay, filter, set, repair->cancel,
                           &difference))
        return false;
    result->may_have_names |=
        filter->kind_count > 0 && filter->kinds[0] == KIND_HOME && difference.only_theirs_count > 0;

    struct negentropy_item *lacking = difference.only_ours.items;
    size_t count = difference.only_ours.count;
    array_sort(lacking, count, sizeof *lacking, compare_numbers);
    for (size_t i = 0; i < count && !result->fault;) {
        struct pace pace = pace_now(repair);
        SCOPED(parcel) parcel = {0};
        for (; i < count && parcel.count < PARCEL_MAX; i++)
            if (i == 0 || lacking[i].number != lacking[i - 1].number)
                parcel_load_some(&parcel, repair->db, track, lacking[i].number - 1,
                                 min_int64(lacking[i].number, repair->last[track]), 1);
        put_back(repair, track, &parcel, result);
        give_way(repair, pace);
    }
    return true;
}

static struct negentropy_item item_of(const struct rows *rows)
{
    return (struct negentropy_item){rows_int(rows, 0), rows_digest(rows, 1), rows_int(rows, 2)};
}

/* Fills an empty set with the circle's events of a kind from `since` on. True if there are more. */
static bool load_window(struct negentropy_set *set, struct db *db, enum kind kind, int64_t since)
{
    SCOPED(rows) rows =
        kind == KIND_BLOCK
            ? db_query(db, "SELECT at, id, height FROM block_ids WHERE at >= ?1 ORDER BY at",
                       db_int(since))
            : db_query(db,
                       "SELECT at, id, number FROM notices WHERE at >= ?1 AND kind = ?2"
                       "  AND (ours OR ?3) ORDER BY at",
                       db_int(since), db_int(kind), db_int(kind == KIND_HOME));
    while (rows_next(&rows)) {
        struct negentropy_item item = item_of(&rows);
        if (kind == KIND_BLOCK && !digest_from_hex(&item.id, rows_text(&rows, 1)))
            continue;
        int64_t unit = set->count < 2 * (size_t)WINDOW_EVENTS ? SECONDS_PER_DAY : 1;
        if (set->count >= WINDOW_EVENTS &&
            item.created_at / unit != set->items[set->count - 1].created_at / unit)
            return true;
        negentropy_set_add(set, item);
    }
    return false;
}

/* Relays rightly keep older snapshots and quotes than we do, but a home that we lack is news. */
static bool compare_kind(const struct repair *repair, enum kind kind, struct repair_result *result)
{
    int64_t since = 0;
    for (bool has_more = true; has_more && !result->fault;) {
        SCOPED(negentropy_set) set = {0};
        has_more = load_window(&set, repair->db, kind, since);
        if (set.count == 0 && kind != KIND_HOME)
            break;
        SCOPED(filter) filter = {
            .since = kind == KIND_HOME ? since : set.items[0].created_at,
            .until = kind == KIND_HOME && !has_more ? 0 : set.items[set.count - 1].created_at,
        };
        filter_add_kind(&filter, (int)kind);
        filter_add_tag(&filter, 'c', digest_hex(repair->circle).text);
        if (!compare(repair, kind == KIND_BLOCK ? TRACK_BLOCKS : TRACK_NOTICES, &filter, &set,
                     result))
            return false;
        since = filter.until + 1;
    }
    return true;
}

/* Profiles, other circles' events and a few more have no tag to go by, and are named one by one. */
static bool compare_the_rest(const struct repair *repair, struct repair_result *result)
{
    SCOPED(negentropy_set) all = {0};
    SCOPED(rows) rows =
        db_query(repair->db,
                 "SELECT at, id, number FROM notices WHERE kind != ?1"
                 "  AND NOT (ours AND kind IN (?2, ?3, ?4)) ORDER BY ours DESC, random()",
                 db_int(KIND_HOME), db_int(KIND_SEAL), db_int(KIND_SNAPSHOT), db_int(KIND_QUOTE));
    while (rows_next(&rows))
        negentropy_set_add(&all, item_of(&rows));

    for (size_t i = 0; i < all.count && !result->fault;) {
        SCOPED(negentropy_set) set = {0};
        SCOPED(filter) filter = {0};
        for (; i < all.count && set.count < FILTER_VALUES_MAX; i++) {
            negentropy_set_add(&set, all.items[i]);
            filter_add_id(&filter, &all.items[i].id);
        }
        if (!compare(repair, TRACK_NOTICES, &filter, &set, result))
            return false;
        if (repair->method == REPAIR_COMPARE_BRIEFLY && result->missing == 0)
            break;
    }
    return true;
}

struct repair_result repair_relay(const struct repair *repair)
{
    static const enum kind tagged[] = {KIND_BLOCK, KIND_SEAL, KIND_SNAPSHOT, KIND_QUOTE, KIND_HOME};
    struct repair_result result = {0};
    bool compares = repair->method != REPAIR_READ;
    for (size_t i = 0; i < ARRAY_LEN(tagged) && compares; i++)
        compares = compare_kind(repair, tagged[i], &result);
    if (compares && compare_the_rest(repair, &result))
        return result;

    result = (struct repair_result){
        .missing = result.restored,
        .restored = result.restored,
        .may_have_names = true,
        .has_read = true,
    };
    for (enum track track = 0; track < TRACK_COUNT; track++)
        read_track(repair, track, &result);
    return result;
}
