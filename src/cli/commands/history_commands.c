#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/history/entry_details.h"
#include "wallet/history/export.h"
#include "wallet/history/lookup.h"
#include "wallet/pay/payment.h"
#include "wallet/people/members.h"

enum {
    PROGRESS_EVERY_MS = 1000,
    PIECE_SIZE = 65536,
    LABEL_WIDTH = 10
};

/* A statement, while it is being made. */
struct account_statement {
    struct period period;
    struct balance balance;
    struct calendar calendar;
    struct interval interval;
    struct coverage coverage;
};

static void account_statement_clear(struct account_statement *statement)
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
}

static bool read_period(const struct call *call, struct period *period, struct error *error)
{
    const char *from = call_option(call, "from");
    const char *to = call_option(call, "to");
    struct day today = calendar_today(call->wallet);
    if (!call->line.arguments[0])
        return period_between(period, from, to, today, error);
    if (from || to)
        return failf(error, ERROR_USAGE, _("Give either a period, or --from and --to."));
    return period_parse(period, call->line.arguments[0], today, error);
}

static void put_summary(struct buf *out, const struct account_statement *statement)
{
    const struct coverage *coverage = &statement->coverage;
    json_put_bool(out, "complete", coverage->is_complete);
    json_open_array(out, "missing");
    for (size_t i = 0; i < coverage->missing.count; i++)
        json_put_int(out, NULL, coverage->missing.items[i]);
    json_close_array(out);
    json_put_amount_if(out, "opening", coverage->opening, coverage->has_opening);
    json_put_amount_if(out, "closing", coverage->closing, coverage->has_closing);
    json_put_text(out, "status", balance_status_name(statement->balance.status));
    json_put_height(out, "height", statement->balance.height);
}

/* The last byte stays, since the next member's comma depends on it. */
static bool print_piece(struct call *call, struct error *error)
{
    struct buf *out = &call->out;
    char last = out->data[out->length - 1];
    if (!output_write(call, out->data, out->length - 1, error))
        return false;
    call->has_printed = false;
    buf_truncate(out, 0);
    buf_add_char(out, last);
    return true;
}

static bool print_json(struct call *call, const struct account_statement *statement,
                       struct error *error)
{
    put_summary(&call->out, statement);
    json_open_array(&call->out, "entries");
    int64_t final_height = history_final_height(call->wallet);
    SCOPED(rows) rows = history_rows(call->wallet, statement->interval);
    while (rows_next(&rows)) {
        struct posting posting = posting_from_row(call->wallet, &rows);
        json_open_object(&call->out, NULL);
        json_put_posting(&call->out, &posting);
        json_put_bool(&call->out, "final", posting.height <= final_height);
        json_close_object(&call->out);
        if (call->out.length > PIECE_SIZE && !print_piece(call, error))
            return false;
    }
    json_close_array(&call->out);
    return db_check(call->wallet->db, error);
}

static void add_remark(struct buf *remarks, const char *text)
{
    if (*text)
        buf_addf(remarks, " · %s", text);
}

static void say_entries(const struct call *call, const struct account_statement *statement,
                        const struct currency *currency)
{
    int64_t final_height = history_final_height(call->wallet);
    SCOPED(rows) rows = history_rows(call->wallet, statement->interval);
    while (rows_next(&rows)) {
        struct posting posting = posting_from_row(call->wallet, &rows);
        SCOPED(buf) remarks = {0};
        add_remark(&remarks, posting_is_usual(&posting) ? "" : phrase_posting(&posting));
        add_remark(&remarks, posting.height > final_height ? _("not final yet") : "");
        add_remark(&remarks, posting.memo);
        say(call, "%6lld %s %10s %11s  %s%s", (long long)posting.seq,
            day_text(calendar_day(&statement->calendar, posting.at)).text,
            phrase_change(posting.amount, currency).text,
            phrase_amount(posting.balance, currency).text,
            phrase_party(&posting.other, posting.name).text, buf_text(&remarks));
    }
}

static bool print_text(struct call *call, const struct account_statement *statement,
                       struct error *error)
{
    const struct office *office = wallet_office(call->wallet);
    const struct currency *currency = &office->currency;
    const struct coverage *coverage = &statement->coverage;
    struct turnover turnover = history_turnover(call->wallet, statement->interval);
    say(call, "%s · %s", office->name, period_phrase(statement->period).text);
    say(call, _("Opening balance: %s"),
        coverage->has_opening ? phrase_money(coverage->opening, currency).text : _("not known"));
    if (turnover.count > 0)
        say(call, "%6s %-10s %10s %11s", _("Entry"), _("Day"), _("Amount"), _("Balance"));
    say_entries(call, statement, currency);
    say(call, "%s", turnover_phrase(&turnover, currency).text);
    say(call, _("Closing balance: %s"),
        coverage->has_closing ? phrase_money(coverage->closing, currency).text : _("not known"));
    return db_check(call->wallet->db, error);
}

static bool write_out(void *call, const struct buf *text, struct error *error)
{
    return output_write(call, buf_text(text), text->length, error);
}

static bool print_export(struct call *call, const struct account_statement *statement,
                         enum export_format format, struct error *error)
{
    struct export_setup setup = {format, &statement->calendar, statement->period,
                                 &statement->coverage};
    const char *path = call_option(call, "output");
    if (!path)
        return export_write(call->wallet, &setup, write_out, call, error);
    put_summary(&call->out, statement);
    if (!export_save(call->wallet, &setup, path, error))
        return false;
    AUTO_FREE char *shown = text_safe(path);
    say(call, _("Saved as %s"), shown);
    return true;
}

static void remark_doubts(struct call *call, const struct account_statement *statement)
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

static bool run_history(struct call *call, struct error *error)
{
    SCOPED(account_statement) statement = {0};
    const char *format_name = call_option(call, "format");
    enum export_format format = EXPORT_CSV;
    if (!read_period(call, &statement.period, error) ||
        (format_name && !export_format_parse(&format, format_name, error)))
        return false;
    fetch(call, &statement);
    /* Only now may the home know which day "today" is. */
    if (!calendar_load(&statement.calendar, call->wallet, error) ||
        !read_period(call, &statement.period, error))
        return false;
    statement.interval = calendar_interval(&statement.calendar, statement.period);
    history_cover(call->wallet, &statement.balance, statement.interval, &statement.coverage);

    bool is_export = format_name || call_option(call, "output");
    bool is_printed = is_export    ? print_export(call, &statement, format, error)
                      : call->json ? print_json(call, &statement, error)
                                   : print_text(call, &statement, error);
    if (is_printed)
        remark_doubts(call, &statement);
    return is_printed;
}

static void show_details(struct call *call, const struct entry_details *details)
{
    const struct posting *posting = &details->posting;
    json_put_posting(&call->out, posting);
    json_put_digest(&call->out, "digest", &details->block.head.digest);
    json_put_count(&call->out, "confirmed", details->block.head.confirmed, true);
    json_put_count(&call->out, "witnesses", details->witnesses, true);
    json_put_count(&call->out, "public", details->copies.count, true);
    json_put_count(&call->out, "relays", details->copies.relays, true);
    json_put_bool(&call->out, "final", details->copies.final);
    say(call, "%s · %s", phrase_money(posting->amount, &wallet_office(call->wallet)->currency).text,
        phrase_posting(posting));
    for (size_t i = 0; i < details->count; i++) {
        const struct entry_detail *item = &details->items[i];
        int padding = LABEL_WIDTH - (int)min_size(text_width(item->label), LABEL_WIDTH);
        say(call, "%s%*s %s", item->label, padding, "", item->value.text);
    }
}

static bool run_entry(struct call *call, struct error *error)
{
    int64_t seq;
    if (!lookup_entry(call->wallet, call->line.arguments[0], call->patience, &seq, error))
        return false;
    OWNED(event) *quote = entry_details_fetch(call->wallet, seq, call->patience);
    SCOPED(entry_details) details = {0};
    if (!entry_details_read(&details, call->wallet, seq, quote, error))
        return false;
    show_details(call, &details);
    call->outcome = details.copies.final ? OUTCOME_DONE : OUTCOME_UNKNOWN;
    return true;
}

static bool run_label(struct call *call, struct error *error)
{
    struct digest note;
    char memo[MEMO_SIZE];
    if (!memo_from_typed(memo, call->line.arguments[1], error) ||
        !lookup_note(call->wallet, call->line.arguments[0], call->patience, &note, error) ||
        !label_set(call->wallet, &note, memo, error))
        return false;
    json_put_digest(&call->out, "note", &note);
    json_put_optional(&call->out, "memo", memo);
    say(call, "%s", *memo ? _("Labelled, in this home only.") : _("The label is removed."));
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "history",
        .syntax.arguments = "[PERIOD]",
        .syntax.help = N_("list your entries, or those of 2026-Q4, say"),
        .syntax.most = 1,
        .syntax.options =
            {
                {"from", "DAY", N_("start with this day of the circle")},
                {"to", "DAY", N_("end with this one")},
                {"format", "FORMAT", N_("print csv or hledger, also with --json")},
                {"output", "FILE", N_("write that to a new file, as CSV for Excel too")},
            },
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_history,
    },
    {
        .syntax.name = "entry",
        .syntax.arguments = "NOTE",
        .syntax.help = N_("show one entry's evidence, by note or number"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_entry,
    },
    {
        .syntax.name = "label",
        .syntax.arguments = "NOTE TEXT",
        .syntax.help = N_("keep words with a payment, by note or number"),
        .syntax.least = 2,
        .syntax.most = 2,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_label,
    },
};

const struct command_group history_commands = {N_("History"), commands, ARRAY_LEN(commands)};
