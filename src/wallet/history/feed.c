#include "wallet/history/feed.h"

#include "base/memory.h"
#include "reader/prove/blocks.h"
#include "reader/prove/lines.h"
#include "reader/prove/listen.h"
#include "store/evidence.h"
#include "wallet/heart/reading.h"

enum {
    FINALITY_MS = 5000, /* then the balance gets its turn again */
    OLD_BLOCK_MS = 1000,
    FIRST_RETRY_MS = 250,
    ENTRY_RETRY_MS = 2000,
    BALANCE_RETRY_MS = 30000,
    RECOUNT_MS_FIRST = 50,
    RECOUNT_MS_MAX = 1000,
};

struct feed {
    struct wallet *wallet;
    struct reader *reader;
    struct listener *listener;
    struct balance balance;

    /* What has been told: every entry up to this number, and every block up to this height. */
    bool has_start;
    int64_t seq;
    int64_t height;
    int64_t created_at;

    bool is_due;     /* the balance is to be read again */
    bool is_behind;  /* an entry waits for a missing block, or for finality */
    size_t failures; /* readings in a row that left something to wait for */
};

struct feed *feed_new(struct wallet *wallet, int64_t after, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return NULL;
    if (!wallet->net) {
        error_set(error, ERROR_OFFLINE);
        return NULL;
    }
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return NULL;
    struct feed *feed = xcalloc(1, sizeof *feed);
    *feed = (struct feed){
        .wallet = wallet,
        .reader = reader,
        .listener = listener_new(reader),
        .has_start = after != FEED_FROM_NOW,
        .seq = after,
        .created_at = clock_now(),
        .is_due = true,
    };
    return feed;
}

void feed_free(struct feed *feed)
{
    listener_free(feed->listener);
    free(feed);
}

void feed_refresh(struct feed *feed)
{
    feed->is_due = true;
}

static int64_t time_of_block(struct feed *feed, int64_t height)
{
    struct stored_block block;
    return evidence_find(reader_evidence(feed->reader), height, &block) ? block.at : 0;
}

/* A block is news if it isn't final yet, or if it came while the relays couldn't be reached. */
static bool is_news(struct feed *feed, int64_t height, struct patience patience)
{
    struct error why = {0};
    if (!blocks_await_final(feed->reader, height, patience_within(patience, OLD_BLOCK_MS), &why))
        return time_of_block(feed, height) > 0;
    return feed->failures > 0 && time_of_block(feed, height) > feed->created_at;
}

static void find_start(struct feed *feed, struct patience patience)
{
    int64_t height = feed->balance.has_line ? feed->balance.line.height : 0;
    while (height > 0 && is_news(feed, height, patience))
        height =
            db_number(feed->wallet->db,
                      "SELECT prev FROM lines WHERE circle = ?1 AND key = ?2 AND height = ?3",
                      own_circle_row(feed->wallet), db_key(&feed->wallet->key), db_int(height));
    feed->height = height;
    /* Entries are sought by their number, and from 0 that would pass over all of them each time. */
    feed->seq = db_number(feed->wallet->db,
                          "SELECT seq FROM entries WHERE circle = ?1 AND key = ?2 AND height <= ?3"
                          " ORDER BY seq DESC LIMIT 1",
                          own_circle_row(feed->wallet), db_key(&feed->wallet->key), db_int(height));
    feed->has_start = !patience_is_over(patience) && db_check(feed->wallet->db, NULL);
}

/* No block at or below this height can hold an entry that is still to be told, unless stored. */
static int64_t told_height(struct feed *feed)
{
    int64_t height =
        db_number(feed->wallet->db,
                  "SELECT height FROM entries WHERE circle = ?1 AND key = ?2"
                  " AND seq <= ?3 ORDER BY seq DESC LIMIT 1",
                  own_circle_row(feed->wallet), db_key(&feed->wallet->key), db_int(feed->seq));
    return max_int64(height, feed->height);
}

/* The lowest block that is known to hold a line of mine, is still to be told, and isn't stored. */
static int64_t first_missing(struct feed *feed)
{
    int64_t told = told_height(feed);
    int64_t gap = db_number(
        feed->wallet->db,
        "SELECT min(height) FROM line_gaps WHERE circle = ?1 AND key = ?2 AND height > ?3",
        own_circle_row(feed->wallet), db_key(&feed->wallet->key), db_int(told));
    int64_t newest = feed->balance.has_line ? feed->balance.line.height : 0;
    bool lacks_newest = newest > told && time_of_block(feed, newest) == 0;
    return lacks_newest && (gap == 0 || newest < gap) ? newest : gap;
}

static void fetch_missing(struct feed *feed, struct patience patience)
{
    if (!feed->has_start || !feed->balance.has_line || first_missing(feed) == 0)
        return;
    int64_t since = time_of_block(feed, told_height(feed));
    feed->is_behind = !lines_fetch(feed->reader, feed->balance.line.height, since, NULL,
                                   patience_within(patience, STEP_MS), NULL);
}

static void read_balance(struct feed *feed, struct patience patience)
{
    struct balance balance = wallet_balance(feed->wallet, patience_within(patience, PROOF_STEP_MS));
    if (patience_is_over(patience))
        return;
    feed->balance = balance;
    if (!feed->has_start && balance_is_present(&balance))
        find_start(feed, patience);
    fetch_missing(feed, patience);
    heart_explain_entries(feed->wallet, patience);
    feed->is_due = patience_is_over(patience);
}

static bool read_next_posting(struct feed *feed, struct posting *posting)
{
    SCOPED(rows) rows = db_query(feed->wallet->db,
                                 SELECT_POSTINGS "WHERE e.circle = ?1 AND e.key = ?2 AND e.seq > ?3"
                                                 " AND e.height > ?4 ORDER BY e.seq LIMIT 1",
                                 own_circle_row(feed->wallet), db_key(&feed->wallet->key),
                                 db_int(feed->seq), db_int(feed->height));
    if (!rows_next(&rows))
        return false;
    *posting = posting_from_row(feed->wallet, &rows);
    return true;
}

/* Takes the next entry if nothing can come before it any more, and it is final. */
static bool take_posting(struct feed *feed, struct patience patience, struct posting *posting)
{
    if (!feed->has_start || feed->balance.status == BALANCE_FORK)
        return false;
    /* Gaps first: another process may fill one, and so put an entry before the one just read. */
    int64_t missing = first_missing(feed);
    bool found = read_next_posting(feed, posting);
    int64_t missing_now = first_missing(feed);
    bool is_read = db_check(feed->wallet->db, NULL);
    bool is_next = found && missing == missing_now && (missing == 0 || posting->height < missing);
    if (!is_read || !is_next ||
        !blocks_await_final(feed->reader, posting->height, patience_within(patience, FINALITY_MS),
                            NULL)) {
        feed->is_behind = !is_read || found || missing > 0;
        return false;
    }
    feed->seq = posting->seq;
    return true;
}

/* Listens while slower relays still owe their answers. True as soon as there is news of either. */
static bool count_on(struct feed *feed, struct patience patience)
{
    size_t answered = feed->balance.answered;
    for (size_t looks = 1; balance_is_counting(feed->reader, &feed->balance); looks++) {
        int64_t pause_ms = backoff_ms(looks, RECOUNT_MS_FIRST, RECOUNT_MS_MAX);
        feed->is_due = listener_wait(feed->listener, patience_within(patience, pause_ms)) ||
                       !balance_recount(feed->reader, &feed->balance);
        if (feed->is_due || feed->balance.answered != answered || patience_is_over(patience))
            return true;
    }
    return false;
}

static void await_cause(struct feed *feed, struct patience patience)
{
    struct patience wait = patience;
    if (feed->is_behind || !feed->has_start || !balance_is_present(&feed->balance)) {
        int64_t most_ms = feed->is_behind ? ENTRY_RETRY_MS : BALANCE_RETRY_MS;
        wait = patience_within(patience, backoff_ms(++feed->failures, FIRST_RETRY_MS, most_ms));
    } else {
        feed->failures = 0;
        if (count_on(feed, patience))
            return;
    }
    feed->is_due = listener_wait(feed->listener, wait) || !patience_is_over(patience);
}

bool feed_next(struct feed *feed, struct patience patience, struct feed_news *news)
{
    if (!feed->is_due && take_posting(feed, patience, &news->posting)) {
        news->type = NEWS_ENTRY;
    } else {
        if (!feed->is_due)
            await_cause(feed, patience);
        if (patience_is_over(patience))
            return false;
        if (feed->is_due)
            read_balance(feed, patience);
        if (feed->is_due)
            return false;
        news->type = NEWS_STATE;
    }
    news->balance = feed->balance;
    news->live = listener_live(feed->listener);
    return true;
}
