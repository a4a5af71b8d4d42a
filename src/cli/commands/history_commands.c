#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/commands/statement.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/history/books.h"
#include "wallet/history/entry_details.h"
#include "wallet/history/export.h"
#include "wallet/history/lookup.h"
#include "wallet/pay/payment.h"
#include "wallet/people/contacts.h"
#include "wallet/shop/labels.h"

enum {
    PIECE_SIZE = 65536,
    LABEL_WIDTH = 10
};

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
        add_remark(&remarks, posting.category);
        add_remark(&remarks, posting_words(&posting).text);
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
    struct totals totals = books_totals(call->wallet, statement->interval);
    say(call, _("Revenue, net of refunds: %s"),
        phrase_money(totals_revenue(&totals), currency).text);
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

static bool run_history(struct call *call, struct error *error)
{
    SCOPED(account_statement) statement = {0};
    const char *format_name = call_option(call, "format");
    const char *path = call_option(call, "output");
    enum export_format format = path ? export_format_of(path) : EXPORT_CSV;
    if ((format_name && !export_format_parse(&format, format_name, error)) ||
        !statement_draw_up(call, &statement, NULL, error))
        return false;
    bool is_printed = format_name || path ? print_export(call, &statement, format, error)
                      : call->json        ? print_json(call, &statement, error)
                                          : print_text(call, &statement, error);
    if (is_printed)
        statement_remark_doubts(call, &statement);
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

static void show_category(struct call *call, const char *typed)
{
    AUTO_FREE char *category = text_trimmed(typed);
    json_put_optional(&call->out, "category", category);
    say(call, "%s", *category ? _("The category is set.") : _("The category is removed."));
}

static bool run_category(struct call *call, struct error *error)
{
    int64_t seq;
    if (!lookup_entry(call->wallet, call->line.arguments[0], call->patience, &seq, error) ||
        !category_set(call->wallet, seq, call->line.arguments[1], error))
        return false;
    json_put_int(&call->out, "seq", seq);
    show_category(call, call->line.arguments[1]);
    return true;
}

static bool run_contacts_category(struct call *call, struct error *error)
{
    struct link contact;
    if (!contacts_address(call->wallet, call->line.arguments[0], &contact, error))
        return false;
    struct account party = account_of_key(&contact.receiver);
    if (!category_set_for(call->wallet, &contact.pin.id, &party, call->line.arguments[1], error))
        return false;
    json_put_key(&call->out, "key", &contact.receiver);
    show_category(call, call->line.arguments[1]);
    return true;
}

static bool run_labels_export(struct call *call, struct error *error)
{
    size_t count;
    if (!labels_save(call->wallet, call->line.arguments[0], &count, error))
        return false;
    AUTO_FREE char *shown = text_safe(call->line.arguments[0]);
    json_put_count(&call->out, "records", count, true);
    say(call, _("Saved as %s"), shown);
    return true;
}

static bool run_labels_import(struct call *call, struct error *error)
{
    size_t count;
    if (!labels_load(call->wallet, call->line.arguments[0], &count, error))
        return false;
    json_put_count(&call->out, "added", count, true);
    say(call, "%s", labels_taken_phrase(count).text);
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
                FROM_OPTION,
                TO_OPTION,
                {"format", "FORMAT", N_("print csv, hledger or html, also with --json")},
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
    {
        .syntax.name = "category",
        .syntax.arguments = "ENTRY CATEGORY",
        .syntax.help = N_("book an entry under rent or flour, say"),
        .syntax.least = 2,
        .syntax.most = 2,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_category,
    },
    {
        .syntax.name = "contacts category",
        .syntax.arguments = "NAME CATEGORY",
        .syntax.help = N_("the same for all of a contact's entries"),
        .syntax.least = 2,
        .syntax.most = 2,
        .needs = NEEDS_MEMBER,
        .run = run_contacts_category,
    },
    {
        .syntax.name = "labels export",
        .syntax.arguments = "FILE",
        .syntax.help = N_("save labels and sales for the key's other home"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .run = run_labels_export,
    },
    {
        .syntax.name = "labels import",
        .syntax.arguments = "FILE",
        .syntax.help = N_("take in those that this home lacks"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .run = run_labels_import,
    },
};

const struct command_group history_commands = {N_("History"), commands, ARRAY_LEN(commands)};
