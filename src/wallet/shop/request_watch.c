/* Learning from the relays what has become of requests. */
#include "wallet/shop/requests.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/prove/blocks.h"
#include "wallet/history/feed.h"

enum {
    FINALITY_MS = 1500,
    CLOCK_SLACK_S = SECONDS_PER_DAY
};

static void list_unsettled(struct wallet *wallet, struct numbers *heights)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT DISTINCT b.height FROM blocks b CROSS JOIN entries e INDEXED BY entries_by_time"
        " USING (circle, at, height) JOIN requests USING (ref)"
        " WHERE b.circle = ?1 AND NOT b.final AND " IS_ARRIVAL " ORDER BY b.height",
        own_circle_row(wallet));
    while (rows_next(&rows))
        ARRAY_PUSH(heights->items, heights->count, rows_int(&rows, 0));
}

/* No block is final before those below it, so the first that isn't ends the round. */
bool requests_settle(struct wallet *wallet, struct patience patience, struct error *error)
{
    SCOPED(numbers) heights = {0};
    list_unsettled(wallet, &heights);
    for (size_t i = 0; i < heights.count; i++)
        if (!blocks_await_final(wallet->own_reader, heights.items[i],
                                patience_within(patience, FINALITY_MS), error))
            return false;
    return db_check(wallet->db, error);
}

/* The feed tells only what is new, and the request may have been paid before it started. */
static bool catch_up(struct wallet *wallet, const struct payment_request *request,
                     const struct balance *balance, struct patience patience)
{
    patience = patience_within(patience, STEP_MS);
    return !balance->has_line ||
           (lines_fetch(wallet->own_reader, balance->line.height,
                        request->created_at - CLOCK_SLACK_S, NULL, patience, NULL) &&
            requests_settle(wallet, patience, NULL));
}

/* "Expired" needs a look at the ledger from after the expiry. */
static bool is_decided(const struct payment_request *request, const struct balance *balance,
                       bool has_caught_up)
{
    if (request->status != REQUEST_EXPIRED)
        return request_has_ended(request);
    return has_caught_up && balance_is_present(balance) &&
           max_int64(balance->checked_at, balance->at) > request->terms.expires;
}

static struct patience until_expiry(const struct payment_request *request, struct patience patience)
{
    int64_t left_s = request->terms.expires + 1 - clock_now();
    return left_s > 0 ? patience_within(patience, left_s * MS_PER_SECOND) : patience;
}

static bool next_news(struct feed *feed, const struct payment_request *request,
                      struct patience patience, struct feed_news *news, struct error *error)
{
    while (!feed_next(feed, until_expiry(request, patience), news)) {
        if (patience_is_over(patience))
            return failf(error, ERROR_TIMEOUT,
                         _("It isn't paid yet. To wait on, run \"krog requests %s --wait\"."),
                         request->ref.text);
        feed_refresh(feed);
    }
    return news->balance.status != BALANCE_FORK ||
           failf(error, ERROR_FORK, "%s", news->balance.why.message);
}

bool request_await(struct wallet *wallet, struct payment_request *request,
                   void (*report)(void *context, const struct payment_request *request),
                   void *context, struct patience patience, struct error *error)
{
    OWNED(feed) *feed = feed_new(wallet, FEED_FROM_NOW, error);
    bool has_caught_up = false;
    struct feed_news news;
    while (feed && next_news(feed, request, patience, &news, error)) {
        if (!has_caught_up && balance_is_present(&news.balance))
            has_caught_up = catch_up(wallet, request, &news.balance, patience);
        int64_t told = request->last_seq;
        if (!request_load(wallet, request->number, request) || !db_check(wallet->db, error))
            return fail(error, ERROR_STORAGE);
        if (is_decided(request, &news.balance, has_caught_up))
            return true;
        if (request->last_seq != told)
            report(context, request);
    }
    return false;
}
