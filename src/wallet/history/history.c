#include "wallet/history/history.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/prove/blocks.h"
#include "wallet/heart/reading.h"

enum {
    FINALITY_MS = 1000,
    HEIGHTS_NAMED_MAX = 12
};

bool history_fetch(struct wallet *wallet, const struct balance *balance,
                   const struct lines_progress *progress, struct patience patience,
                   struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !balance->has_line)
        return reader != NULL;
    int64_t height = balance->line.height;
    bool is_whole = lines_fetch(reader, height, 0, progress, patience, error);
    heart_explain_entries(wallet, patience);
    return is_whole &&
           blocks_await_final(reader, height, patience_within(patience, FINALITY_MS), error);
}

struct balance history_sync(struct wallet *wallet, const struct lines_progress *progress,
                            struct patience patience, struct error *trouble)
{
    struct balance balance = wallet_balance(wallet, patience);
    *trouble = (struct error){0};
    if (!wallet->net || !balance.has_line || balance.status == BALANCE_FORK)
        return balance;
    if (!history_fetch(wallet, &balance, progress, patience, trouble) &&
        trouble->code == ERROR_FORK)
        return balance_recall(wallet->own_reader, &wallet->key);
    return balance;
}

void numbers_clear(struct numbers *numbers)
{
    free(numbers->items);
    *numbers = (struct numbers){0};
}

void coverage_clear(struct coverage *coverage)
{
    numbers_clear(&coverage->missing);
}

/* Lines that aren't stored, whose blocks have times from `earliest` to `latest`. */
struct hole {
    int64_t height; /* of the newest of them, or 0 if that isn't known */
    int64_t earliest;
    int64_t latest;
};

static bool spans(struct hole hole, int64_t moment)
{
    return hole.earliest < moment && hole.latest >= moment;
}

static void take_hole(struct coverage *coverage, struct interval interval, struct hole hole)
{
    coverage->has_opening &= !spans(hole, interval.from);
    coverage->has_closing &= !spans(hole, interval.until);
    if (hole.earliest >= interval.until || hole.latest < interval.from)
        return;
    coverage->is_complete = false;
    if (hole.height > 0)
        ARRAY_PUSH(coverage->missing.items, coverage->missing.count, hole.height);
}

static void take_gaps(struct wallet *wallet, struct evidence *evidence, struct interval interval,
                      struct coverage *coverage)
{
    SCOPED(rows) rows = db_query(
        wallet->db, "SELECT height FROM line_gaps WHERE circle = ?1 AND key = ?2 ORDER BY height",
        db_int(evidence->circle), db_key(&wallet->key));
    while (rows_next(&rows)) {
        int64_t height = rows_int(&rows, 0);
        take_hole(coverage, interval,
                  (struct hole){height, evidence_line_below(evidence, &wallet->key, height).at,
                                evidence_line_above(evidence, &wallet->key, height).at});
    }
}

/* A proof can name a newest line whose block isn't stored. */
static bool lacks_newest(struct wallet *wallet, struct evidence *evidence,
                         const struct balance *balance)
{
    return balance->has_line &&
           evidence_line_below(evidence, &wallet->key, INT64_MAX).height < balance->line.height;
}

static bool is_newest_known(const struct balance *balance)
{
    return balance_is_present(balance) ||
           (balance->status == BALANCE_STALE && balance->why.code == ERROR_OFFLINE);
}

static void find_holes(struct wallet *wallet, const struct balance *balance,
                       struct interval interval, struct coverage *coverage)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    if (!reader)
        return;
    struct evidence *evidence = reader_evidence(reader);
    *coverage = (struct coverage){.is_complete = true, .has_opening = true, .has_closing = true};
    take_gaps(wallet, evidence, interval, coverage);
    int64_t stored_at = evidence_line_below(evidence, &wallet->key, INT64_MAX).at;
    if (lacks_newest(wallet, evidence, balance))
        take_hole(coverage, interval, (struct hole){balance->line.height, stored_at, balance->at});
    if (!is_newest_known(balance))
        take_hole(coverage, interval, (struct hole){0, balance->at, NEVER});
    coverage->is_complete &= balance->status != BALANCE_FORK && !db_has_failed(wallet->db);
}

static struct amount balance_before(struct wallet *wallet, const struct balance *balance,
                                    int64_t moment)
{
    if (moment > balance->at && lacks_newest(wallet, reader_evidence(wallet->own_reader), balance))
        return balance->line.balance;
    return (struct amount){db_number(wallet->db,
                                     "SELECT balance FROM lines WHERE circle = ?1 AND key = ?2"
                                     " AND ?3 > 0 AND at < ?3 ORDER BY height DESC LIMIT 1",
                                     own_circle_row(wallet), db_key(&wallet->key), db_int(moment))};
}

void history_cover(struct wallet *wallet, const struct balance *balance, struct interval interval,
                   struct coverage *coverage)
{
    find_holes(wallet, balance, interval, coverage);
    if (coverage->has_opening)
        coverage->opening = balance_before(wallet, balance, interval.from);
    if (coverage->has_closing)
        coverage->closing = balance_before(wallet, balance, interval.until);
}

enum outcome coverage_outcome(const struct coverage *coverage, const struct balance *balance)
{
    if (coverage->is_complete)
        return OUTCOME_DONE;
    return balance->status == BALANCE_FORK ? OUTCOME_FORK : OUTCOME_UNKNOWN;
}

struct phrase coverage_phrase(const struct coverage *coverage, const struct balance *balance)
{
    const struct numbers *missing = &coverage->missing;
    if (coverage->is_complete)
        return (struct phrase){""};
    if (missing->count == 0)
        return phrase_format(_("Incomplete: there may be newer entries. %s"), balance->why.message);
    SCOPED(buf) heights = {0};
    for (size_t i = 0; i < min_size(missing->count, HEIGHTS_NAMED_MAX); i++)
        buf_addf(&heights, "%s%lld", i > 0 ? ", " : "", (long long)missing->items[i]);
    if (missing->count > HEIGHTS_NAMED_MAX)
        buf_add_text(&heights, ", …");
    return phrase_format(
        ngettext("Incomplete: block %s is missing, and perhaps some before it.",
                 "Incomplete: blocks %s are missing, and perhaps some before them.",
                 missing->count),
        buf_text(&heights));
}

#define IN_INTERVAL \
    "INDEXED BY entries_by_time WHERE e.circle = ?1 AND e.key = ?2 AND e.at >= ?3 AND e.at < ?4"

struct turnover history_turnover(struct wallet *wallet, struct interval interval)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT count(*), sum(NOT signed), sum(max(amount, 0)), sum(max(-amount, 0))"
                 " FROM entries AS e " IN_INTERVAL,
                 own_circle_row(wallet), db_key(&wallet->key), db_int(interval.from),
                 db_int(interval.until));
    if (!rows_next(&rows))
        return (struct turnover){0};
    return (struct turnover){(size_t)rows_int(&rows, 0), (size_t)rows_int(&rows, 1),
                             rows_amount(&rows, 2), rows_amount(&rows, 3)};
}

struct phrase turnover_phrase(const struct turnover *turnover, const struct currency *currency)
{
    return phrase_format(
        ngettext("%zu entry · in %s · out %s", "%zu entries · in %s · out %s", turnover->count),
        turnover->count, phrase_money(turnover->in, currency).text,
        phrase_money(turnover->out, currency).text);
}

struct phrase unsigned_phrase(size_t count)
{
    return phrase_format(
        ngettext("%zu amount was taken without your signature. Ask your circle why.",
                 "%zu amounts were taken without your signature. Ask your circle why.", count),
        count);
}

struct rows history_rows(struct wallet *wallet, struct interval interval)
{
    return db_query(wallet->db, SELECT_POSTINGS IN_INTERVAL " ORDER BY e.at, e.seq",
                    own_circle_row(wallet), db_key(&wallet->key), db_int(interval.from),
                    db_int(interval.until));
}

bool history_posting(struct wallet *wallet, int64_t seq, struct posting *posting)
{
    SCOPED(rows) rows =
        db_query(wallet->db, SELECT_POSTINGS "WHERE e.circle = ?1 AND e.key = ?2 AND e.seq = ?3",
                 own_circle_row(wallet), db_key(&wallet->key), db_int(seq));
    if (!rows_next(&rows))
        return false;
    *posting = posting_from_row(wallet, &rows);
    return true;
}

int64_t history_final_height(struct wallet *wallet)
{
    return db_number(wallet->db, "SELECT " FINAL_HEIGHT, own_circle_row(wallet));
}

/* Where nothing later is missing, the next entry tells the balance quicker than the lines do. */
static int64_t balance_ahead_of(struct wallet *wallet, const struct balance *balance,
                                int64_t moment)
{
    SCOPED(rows) rows = db_query(
        wallet->db, "SELECT balance - amount FROM entries AS e " IN_INTERVAL " ORDER BY at, seq",
        own_circle_row(wallet), db_key(&wallet->key), db_int(moment), db_int(NEVER));
    return rows_next(&rows) ? rows_int(&rows, 0) : balance->line.balance.minor;
}

bool history_plot(struct wallet *wallet, const struct balance *balance, int64_t now, int64_t *minor,
                  size_t days)
{
    struct interval shown = {now - (int64_t)(days - 1) * SECONDS_PER_DAY, NEVER};
    SCOPED(coverage) coverage = {0};
    find_holes(wallet, balance, shown, &coverage);
    if (!balance->has_line || coverage.missing.count > 0)
        return false;
    for (size_t i = 0; i + 1 < days; i++)
        minor[i] = balance_ahead_of(wallet, balance, shown.from + (int64_t)i * SECONDS_PER_DAY);
    minor[days - 1] = balance->line.balance.minor;
    return true;
}
