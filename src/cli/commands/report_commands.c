#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/meter.h"
#include "cli/io/output.h"
#include "wallet/history/export.h"
#include "wallet/report/lines.h"
#include "wallet/report/page.h"
#include "wallet/report/sheets.h"

#include <strings.h>

enum {
    TEXT_COLUMNS = 80,
    NAME_COLUMNS = 40
};

static void put_provenance(struct buf *out, const struct provenance *provenance)
{
    json_put_text(out, "status", "proven");
    json_put_int(out, "height", provenance->height);
    json_put_digest(out, "digest", &provenance->digest);
    json_put_int(out, "not_final", provenance->not_final);
}

static void put_members(struct buf *out, const char *key, const struct member_list *list)
{
    json_open_array(out, key);
    for (const struct listed_member *member = list->items; member != list->items + list->count;
         member++) {
        json_open_object(out, NULL);
        json_put_key(out, "key", &member->key);
        json_put_optional(out, "name", member->name);
        json_put_amount(out, "balance", member->balance);
        json_put_amount(out, "limit", member->limit);
        json_put_text(out, "joined", day_text(member->joined).text);
        json_put_text(out, "last_payment",
                      member->has_paid ? day_text(member->last_payment).text : NULL);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_turnover(struct buf *out, const struct report *report)
{
    json_put_amount(out, "turnover", report->payments.amount);
    json_put_int(out, "payments", report->payments.count);
    json_open_array(out, "spans");
    for (size_t i = 0; i < report->span_count; i++) {
        const struct report_span *span = &report->spans[i];
        json_open_object(out, NULL);
        json_put_text(out, "span", report_span_text(report, span).text);
        json_put_amount(out, "turnover", span->payments.amount);
        json_put_int(out, "payments", span->payments.count);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_accounts(struct buf *out, const struct report *report)
{
    static const char *const groups[GROUP_COUNT] = {"credits", "debts",  "reserve", "projects",
                                                    "world",   "origin", "former"};
    static const char *const causes[RESERVE_CAUSE_COUNT] = {
        "founding", "fees", "leavers", "closed", "granted", "returned", "other"};
    json_open_object(out, "accounts");
    for (size_t i = 0; i < GROUP_COUNT; i++)
        json_put_amount(out, groups[i], report->groups[i]);
    json_close_object(out);
    json_open_object(out, "reserve");
    json_put_amount(out, "opening", report->reserve_opening);
    for (size_t i = 0; i < RESERVE_CAUSE_COUNT; i++)
        json_put_amount(out, causes[i], report->reserve_changes[i]);
    json_put_amount(out, "closing", report->groups[GROUP_RESERVE]);
    json_close_object(out);
    json_put_amount(out, "unsigned", report->taken);
}

static void put_partners(struct buf *out, const struct report *report)
{
    json_open_array(out, "partners");
    for (size_t i = 0; i < report->partner_count; i++) {
        const struct report_partner *partner = &report->partners[i];
        json_open_object(out, NULL);
        json_put_digest(out, "circle", &partner->circle);
        json_put_amount(out, "sold", partner->sold);
        json_put_amount(out, "bought", partner->bought);
        json_put_amount(out, "returned", partner->returned);
        json_put_amount(out, "net", partner->net);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_heart(struct buf *out, const struct report *report)
{
    json_open_array(out, "projects");
    for (size_t i = 0; i < report->project_count; i++) {
        const struct report_project *project = &report->projects[i];
        json_open_object(out, NULL);
        json_put_digest(out, "id", &project->id);
        json_put_optional(out, "title", project->title.text);
        json_put_key(out, "lead", &project->lead);
        json_put_amount(out, "granted", project->granted);
        json_put_amount(out, "spent", project->spent);
        json_put_amount(out, "balance", project->balance);
        json_put_text(out, "status", project->is_open ? "open" : "closed");
        json_close_object(out);
    }
    json_close_array(out);
    json_open_array(out, "decisions");
    for (size_t i = 0; i < report->decision_count; i++) {
        const struct report_decision *decision = &report->decisions[i];
        json_open_object(out, NULL);
        json_put_digest(out, "id", &decision->id);
        json_put_text(out, "type", act_type_name(decision->type));
        json_put_text(out, "status", proposal_status_name(decision->status));
        json_put_int(out, "for", (int64_t)decision->votes_for);
        json_put_int(out, "against", (int64_t)decision->votes_against);
        json_put_text(out, "day", day_text(decision->day).text);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_report(struct buf *out, const struct report *report)
{
    put_provenance(out, &report->provenance);
    json_put_text(out, "currency", report->office->currency.code);
    json_put_text(out, "from", day_text(report->period.first).text);
    json_put_text(out, "to", day_text(report->period.last).text);
    json_put_bool(out, "over", report->is_over);
    put_turnover(out, report);
    json_put_int(out, "members", report->members);
    json_put_int(out, "joined", report->joined);
    json_put_int(out, "left", report->left);
    json_put_int(out, "active", report->active);
    put_members(out, "debts", &report->debts);
    put_members(out, "credits", &report->credits);
    json_put_int(out, "dormant_count", report->dormant_count);
    put_members(out, "dormant", &report->dormant);
    put_accounts(out, report);
    put_partners(out, report);
    put_heart(out, report);
}

/* A file that is there already is refused before the audit, which may take long. */
static bool check_output(const struct call *call, struct error *error)
{
    const char *path = call_option(call, "output");
    AUTO_FREE char *shown = text_safe(path ? path : "");
    return !path || !file_exists(path) ||
           failf(error, ERROR_EXISTS, _("%s is there already. Choose another name."), shown);
}

/* After a file or CSV, which has no place for doubts. */
static void remark_export(const struct call *call, const struct provenance *provenance)
{
    struct phrases proof = provenance_phrases(provenance);
    for (size_t i = 1; i < proof.count; i++)
        remark("%s", proof.lines[i].text);
    const char *path = call_option(call, "output");
    AUTO_FREE char *shown = text_safe(path ? path : "");
    if (path)
        say(call, _("Saved as %s"), shown);
}

static void say_census(const struct call *call, const struct census *census)
{
    const struct office *office = wallet_office(call->wallet);
    const struct currency *currency = &office->currency;
    say(call, "%s · %s", office->name, census_phrase(census).text);
    say(call, "%13s %11s  %s", _("Balance"), _("Limit"), _("Member"));
    for (size_t i = 0; i < census->members.count; i++) {
        const struct listed_member *member = &census->members.items[i];
        say(call, "%13s %11s  %s", phrase_amount(member->balance, currency).text,
            phrase_amount(member->limit, currency).text,
            listed_member_label(member, NAME_COLUMNS).text);
    }
    struct phrases proof = provenance_phrases(&census->provenance);
    say_lines(call, &proof);
}

static bool run_members(struct call *call, struct error *error)
{
    const char *format = call_option(call, "format");
    const char *path = call_option(call, "output");
    if (format && !text_equal(format, "csv"))
        return failf(error, ERROR_USAGE, _("--format is csv."));
    SCOPED(meter) meter = meter_for(call);
    SCOPED(census) census = {0};
    struct period period;
    if (!period_between(&period, NULL, call_option(call, "at"), calendar_today(call->wallet),
                        error) ||
        !check_output(call, error) ||
        !census_take(&census, call->wallet, period,
                     (struct annals_wait){call->patience, meter_show, &meter}, error))
        return false;
    meter_clear(&meter);
    put_provenance(&call->out, &census.provenance);
    json_put_text(&call->out, "currency", wallet_currency(call->wallet).code);
    json_put_text(&call->out, "day", day_text(census.day).text);
    put_members(&call->out, "members", &census.members);
    if (!format && !path) {
        say_census(call, &census);
        return true;
    }
    SCOPED(csv) csv = {0};
    census_to_csv(&csv, &census);
    if (path ? !export_save_csv(&csv.text, path, error)
             : !output_write(call, csv.text.data, csv.text.length, error))
        return false;
    remark_export(call, &census.provenance);
    return true;
}

struct csv_printing {
    struct call *call;
    struct meter *meter;
};

static bool print_csv(void *context, const struct buf *text, struct error *error)
{
    const struct csv_printing *printing = context;
    meter_clear(printing->meter);
    return output_write(printing->call, buf_text(text), text->length, error);
}

static bool export_entries(struct call *call, struct period period, struct error *error)
{
    const char *path = call_option(call, "output");
    SCOPED(meter) meter = meter_for(call);
    struct annals_wait wait = {call->patience, meter_show, &meter};
    struct csv_outlet outlet = {print_csv, &(struct csv_printing){call, &meter}};
    struct provenance provenance;
    if (path ? !entries_save(call->wallet, period, wait, path, &provenance, error)
             : !entries_to_csv(call->wallet, period, wait, outlet, &provenance, error))
        return false;
    meter_clear(&meter);
    put_provenance(&call->out, &provenance);
    remark_export(call, &provenance);
    return true;
}

static void say_line(void *call, enum report_style style, const char *line)
{
    (void)style;
    say(call, "%s", line);
}

/* Without --format, a file's ending picks one. NULL is for text or JSON. */
static bool read_format(const struct call *call, const char **format, struct error *error)
{
    const char *path = call_option(call, "output");
    *format = call_option(call, "format");
    if (*format || !path)
        return !*format || text_equal(*format, "csv") || text_equal(*format, "html") ||
               failf(error, ERROR_USAGE, _("--format is html or csv."));
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".csv") == 0)
        *format = "csv";
    else if (ending && (strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".htm") == 0))
        *format = "html";
    return *format || failf(error, ERROR_USAGE,
                            _("End the file's name in .html for the page, which a browser prints "
                              "or saves as PDF, or in .csv for the entries."));
}

static bool run_report(struct call *call, struct error *error)
{
    const char *typed = call->line.arguments[0];
    const char *path = call_option(call, "output");
    const char *format;
    struct period period;
    if (!period_parse(&period, typed ? typed : "", calendar_today(call->wallet), error) ||
        !read_format(call, &format, error) || !check_output(call, error))
        return false;
    if (text_equal(format, "csv"))
        return export_entries(call, period, error);

    SCOPED(meter) meter = meter_for(call);
    SCOPED(report) report = {0};
    if (!report_draw(&report, call->wallet, period,
                     (struct annals_wait){call->patience, meter_show, &meter}, error))
        return false;
    meter_clear(&meter);
    put_report(&call->out, &report);
    if (!format) {
        report_lines(&report, &(struct report_printer){say_line, call, TEXT_COLUMNS});
        return true;
    }
    SCOPED(buf) page = {0};
    report_page(&page, &report);
    if (path ? !file_create(path, page.data, page.length, error)
             : !output_write(call, page.data, page.length, error))
        return false;
    remark_export(call, &report.provenance);
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "members",
        .syntax.help = N_("list every member's proven balance and limit"),
        .syntax.options =
            {
                {"at", "DAY", N_("as they stood at the end of this day")},
                {"format", "FORMAT", N_("print csv, also with --json")},
                {"output", "FILE", N_("write that to a new file, as CSV for Excel too")},
            },
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .is_endless = true,
        .run = run_members,
    },
    {
        .syntax.name = "report",
        .syntax.arguments = "[PERIOD]",
        .syntax.help = N_("sum up the whole circle, or its year 2026, say"),
        .syntax.most = 1,
        .syntax.options =
            {
                {"format", "FORMAT", N_("html for a page to print, csv for all entries")},
                {"output", "FILE", N_("write that to a new file, .html or .csv")},
            },
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .is_endless = true,
        .run = run_report,
    },
};

const struct command_group report_commands = {N_("Reports"), commands, ARRAY_LEN(commands)};
