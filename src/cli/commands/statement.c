#include "cli/commands/statement.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/io/output.h"
#include "wallet/people/members.h"

enum {
    PROGRESS_EVERY_MS = 1000
};

void account_statement_clear(struct account_statement *statement)
{
    calendar_clear(&statement->calendar);
    coverage_clear(&statement->coverage);
}

static void remark_progress(void *context, size_t fetched, int64_t height)
{
    int64_t *said_ms = context;
    if (clock_ms() - *said_ms < PROGRESS_EVERY_MS)
        return;
    *said_ms = clock_ms();
    remark(_("Fetching your history: %zu blocks so far, back to block %lld…"), fetched,
           (long long)height);
}

static void fetch(struct call *call, struct account_statement *statement)
{
    int64_t said_ms = clock_ms();
    struct error trouble;
    statement->balance =
        history_sync(call->wallet, &(struct lines_progress){remark_progress, &said_ms},
                     call->patience, &trouble);
    if (trouble.code == ERROR_TIMEOUT)
        remark("%s", _("Time ran out. What was fetched is kept: run it again to go on."));
    else if (trouble.code != ERROR_NONE)
        remark("%s", trouble.message);
    if (balance_is_present(&statement->balance) &&
        !members_update(call->wallet, 0, patience_within(call->patience, STEP_MS), NULL))
        remark("%s", _("Some names could not be fetched."));
    if (balance_is_present(&statement->balance) && call_flag(call, "output"))
        members_check_own(call->wallet, call->patience);
}

static bool read_period(const struct call *call, struct period *period, const char *usual,
                        struct error *error)
{
    const char *from = call_option(call, "from");
    const char *to = call_option(call, "to");
    struct day today = calendar_today(call->wallet);
    if (!call->line.arguments[0])
        return from || to ? period_between(period, from, to, today, error)
                          : period_between(period, usual, usual, today, error);
    if (from || to)
        return failf(error, ERROR_USAGE, _("Give either a period, or --from and --to."));
    return period_parse(period, call->line.arguments[0], today, error);
}

bool statement_draw_up(struct call *call, struct account_statement *statement, const char *usual,
                       struct error *error)
{
    if (!read_period(call, &statement->period, usual, error))
        return false;
    fetch(call, statement);
    /* Only now may the home know which day "today" is. */
    if (!calendar_load(&statement->calendar, call->wallet, error) ||
        !read_period(call, &statement->period, usual, error))
        return false;
    statement->interval = calendar_interval(&statement->calendar, statement->period);
    history_cover(call->wallet, &statement->balance, statement->interval, &statement->coverage);
    return true;
}

void statement_remark_doubts(struct call *call, const struct account_statement *statement)
{
    const struct balance *balance = &statement->balance;
    size_t taken = history_turnover(call->wallet, statement->interval).unsigned_count;
    if (taken > 0)
        remark(_("Warning: %s"), unsigned_phrase(taken).text);
    if (!statement->coverage.is_complete) {
        remark("%s", coverage_phrase(&statement->coverage, balance).text);
        call->outcome = coverage_outcome(&statement->coverage, balance);
    } else if (!call->wallet->net) {
        remark(_("Offline: this is your history up to block %lld."), (long long)balance->height);
    }
}

bool output_save(struct call *call, const struct buf *file, struct error *error)
{
    const char *path = call_option(call, "output");
    if (!file_create(path, file->data, file->length, error))
        return false;
    AUTO_FREE char *shown = text_safe(path);
    say(call, _("Saved as %s"), shown);
    return true;
}
