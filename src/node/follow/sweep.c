#include "node/follow/sweep.h"

#include "base/memory.h"

enum {
    PAGE_LEAST = 100, /* that any relay gives */
    KEYS_ASKED_MAX = 64
};

/* Some of the members, by their place in the list. With `count` 0, anybody. */
struct member_span {
    size_t first;
    size_t count;
};

/* What one page asks for: all up to `until`, or with `authors` only that second. */
struct slice {
    int64_t until; /* or 0 */
    struct member_span authors;
    struct member_span named;
};

struct sweep_lane {
    net_ticket ticket; /* of the page that is coming, or 0 */
    struct slice slice;
    size_t count;
    int64_t oldest;
    size_t longest; /* page so far: a shorter one wasn't cut */
    struct slice *left;
    size_t left_count;
};

struct sweep {
    struct mailbox *mailbox;
    const struct office *office;
    const struct filter *filter;
    struct db *db;
    struct key *members; /* read when they are first needed */
    size_t member_count;
    struct sweep_lane lanes[RELAYS_MAX];
};

struct sweep *sweep_new(struct mailbox *mailbox, const struct office *office,
                        const struct filter *filter, struct db *db)
{
    struct sweep *sweep = xmalloc(sizeof *sweep);
    *sweep = (struct sweep){.mailbox = mailbox, .office = office, .filter = filter, .db = db};
    for (size_t i = 0; i < office->relay_count; i++)
        sweep->lanes[i] = (struct sweep_lane){
            .ticket = net_subscribe(mailbox, &office->relays[i].url, filter, 1),
            .oldest = INT64_MAX,
            .longest = PAGE_LEAST,
        };
    return sweep;
}

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < RELAYS_MAX; i++)
        free(sweep->lanes[i].left);
    free(sweep->members);
    free(sweep);
}

/* Leaves the slice to be asked in parts: by its authors, or by whom its one author names. */
static void split(struct sweep *sweep, struct sweep_lane *lane, struct slice slice)
{
    if (!sweep->members) {
        SCOPED(rows) rows = db_query(sweep->db, "SELECT key FROM joins");
        while (rows_next(&rows))
            ARRAY_PUSH(sweep->members, sweep->member_count, rows_key(&rows, 0));
    }
    struct member_span *span = slice.authors.count == 1 ? &slice.named : &slice.authors;
    if (span->count == 1)
        return;
    struct member_span whole =
        span->count > 0 ? *span : (struct member_span){0, sweep->member_count};
    size_t step = min_size((whole.count + 1) / 2, KEYS_ASKED_MAX);
    for (size_t done = 0; done < whole.count; done += step) {
        *span = (struct member_span){whole.first + done, min_size(step, whole.count - done)};
        ARRAY_PUSH(lane->left, lane->left_count, slice);
    }
}

static void plan_after_full_page(struct sweep *sweep, struct sweep_lane *lane)
{
    struct slice slice = lane->slice;
    bool is_one_second = slice.until > 0 && lane->oldest >= slice.until;
    if (is_one_second)
        split(sweep, lane, slice);
    slice.until = is_one_second ? slice.until - 1 : lane->oldest;
    if (slice.authors.count == 0 && slice.until >= max_int64(sweep->filter->since, 1))
        ARRAY_PUSH(lane->left, lane->left_count, slice);
}

static net_ticket ask(const struct sweep *sweep, const struct url *relay, struct slice slice)
{
    /* Some relays match only one tag, so whom an event names stands in for the filter's own. */
    SCOPED(filter) filter = {.limit = sweep->filter->limit};
    if (slice.named.count == 0)
        filter_copy(&filter, sweep->filter);
    for (size_t i = 0; i < sweep->filter->kind_count; i++)
        filter_add_kind(&filter, sweep->filter->kinds[i]);
    for (size_t i = 0; i < slice.authors.count; i++)
        filter_add_author(&filter, &sweep->members[slice.authors.first + i]);
    for (size_t i = 0; i < slice.named.count; i++)
        filter_add_tag(&filter, 'p', key_hex(&sweep->members[slice.named.first + i]).text);
    filter.until = slice.until;
    if (slice.authors.count > 0)
        filter.since = slice.until;
    return net_query(sweep->mailbox, relay, &filter, 1);
}

bool sweep_follow(struct sweep *sweep, const struct message *message)
{
    size_t relay = 0;
    while (relay < RELAYS_MAX && sweep->lanes[relay].ticket != message->ticket)
        relay++;
    if (relay == RELAYS_MAX)
        return false;
    struct sweep_lane *lane = &sweep->lanes[relay];
    if (message->type == MESSAGE_EVENT) {
        lane->count++;
        lane->oldest = min_int64(lane->oldest, message->event->created_at);
        return false;
    }
    lane->ticket = 0;
    if (message->type != MESSAGE_EOSE)
        return false;
    if (lane->count >= lane->longest) {
        lane->longest = lane->count;
        plan_after_full_page(sweep, lane);
    }
    if (lane->left_count == 0)
        return false;
    lane->slice = lane->left[--lane->left_count];
    lane->count = 0;
    lane->oldest = INT64_MAX;
    lane->ticket = ask(sweep, &sweep->office->relays[relay].url, lane->slice);
    return true;
}
