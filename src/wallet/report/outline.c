#include "wallet/report/outline.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    NAME_COLUMNS = 30
};

#define TEXT(heading)  \
    {                  \
        heading, false \
    }
#define NUMBER(heading) \
    {                   \
        heading, true   \
    }

#define ADD_ROW(section, ...) add_row(section, (const char *[OUTLINE_COLUMNS_MAX]){__VA_ARGS__})

static struct outline_row *add_row(struct outline_section *section, const char *const *cells)
{
    struct outline_row row = {0};
    for (size_t i = 0; i < section->column_count; i++)
        row.cells[i] = xstrdup(cells[i]);
    ARRAY_PUSH(section->rows, section->row_count, row);
    return &section->rows[section->row_count - 1];
}

static struct phrase figure(const struct report *report, struct amount amount)
{
    return phrase_amount(amount, &report->office->currency);
}

static struct phrase number(int64_t count)
{
    return phrase_format("%lld", (long long)count);
}

static void add_turnover(struct outline_section *section, const struct report *report)
{
    const char *unit = report->unit == PERIOD_DAY     ? _("Day")
                       : report->unit == PERIOD_MONTH ? _("Month")
                                                      : _("Year");
    *section = (struct outline_section){
        _("Turnover"), phrase_of(_("What members paid one another.")),
        .columns = {TEXT(unit), NUMBER(_("Payments")), NUMBER(_("Amount"))}, .column_count = 3};
    for (const struct report_span *span = report->spans; span < report->spans + report->span_count;
         span++)
        if (span->payments.count > 0 || report->unit != PERIOD_DAY)
            ADD_ROW(section, report_span_text(report, span).text, number(span->payments.count).text,
                    figure(report, span->payments.amount).text);
    ADD_ROW(section, _("Total"), number(report->payments.count).text,
            figure(report, report->payments.amount).text)
        ->is_total = true;
}

static void add_largest(struct outline_section *section, const char *title,
                        const struct report *report, const struct member_list *list)
{
    *section = (struct outline_section){
        title, .columns = {TEXT(_("Member")), NUMBER(_("Balance")), NUMBER(_("Limit"))},
        .column_count = 3};
    for (size_t i = 0; i < list->count; i++) {
        const struct listed_member *member = &list->items[i];
        bool is_past = member->balance.minor < -member->limit.minor;
        ADD_ROW(
            section, listed_member_label(member, NAME_COLUMNS).text,
            phrase_format("%s%s", is_past ? "* " : "", figure(report, member->balance).text).text,
            figure(report, member->limit).text);
        if (is_past)
            section->note = phrase_of(_("* is past the limit."));
    }
    if (list->count == 0)
        section->note = phrase_of(_("There are none."));
}

static void add_reserve(struct outline_section *section, const struct report *report)
{
    static const char *const causes[] = {
        [RESERVE_FOUNDING] = N_("Given at the founding"),
        [RESERVE_FEES] = N_("Fees"),
        [RESERVE_LEAVERS] = N_("Credit of those who left"),
        [RESERVE_CLOSED] = N_("Closed accounts"),
        [RESERVE_GRANTED] = N_("Granted to projects"),
        [RESERVE_RETURNED] = N_("Returned by projects"),
        [RESERVE_OTHER] = N_("Booked by the operator"),
    };
    *section = (struct outline_section){_("Reserve"), .columns = {TEXT(""), NUMBER(_("Amount"))},
                                        .column_count = 2};
    ADD_ROW(section, _("Opening balance"), figure(report, report->reserve_opening).text);
    for (size_t i = 0; i < RESERVE_CAUSE_COUNT; i++)
        if (report->reserve_changes[i].minor != 0)
            ADD_ROW(section, _(causes[i]),
                    phrase_change(report->reserve_changes[i], &report->office->currency).text);
    ADD_ROW(section, _("Closing balance"), figure(report, report->groups[GROUP_RESERVE]).text)
        ->is_total = true;
}

static void add_accounts(struct outline_section *section, const struct report *report)
{
    static const char *const groups[] = {
        [GROUP_CREDITS] = N_("Members in credit"), [GROUP_DEBTS] = N_("Members in debt"),
        [GROUP_RESERVE] = N_("Reserve"),           [GROUP_PROJECTS] = N_("Projects"),
        [GROUP_WORLD] = N_("Other circles"),       [GROUP_ORIGIN] = N_("Founding and old balances"),
        [GROUP_FORMER] = N_("Former members"),
    };
    *section = (struct outline_section){
        _("All accounts"), .columns = {TEXT(""), NUMBER(_("Balance"))}, .column_count = 2};
    struct amount sum = {0};
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        sum.minor += report->groups[i].minor;
        if (i <= GROUP_RESERVE || report->groups[i].minor != 0)
            ADD_ROW(section, _(groups[i]), figure(report, report->groups[i]).text);
    }
    ADD_ROW(section, _("Total"), figure(report, sum).text)->is_total = true;
}

static void add_projects(struct outline_section *section, const struct report *report)
{
    *section = (struct outline_section){
        _("Projects"),
        phrase_of(_("What each was granted, spent in this period, and still holds.")),
        .columns = {TEXT(_("Project")), NUMBER(_("Granted")), NUMBER(_("Spent")),
                    NUMBER(_("Balance"))},
        .column_count = 4};
    for (size_t i = 0; i < report->project_count; i++) {
        const struct report_project *project = &report->projects[i];
        ADD_ROW(section, project->label.text, figure(report, project->granted).text,
                figure(report, project->spent).text,
                project->is_open ? figure(report, project->balance).text : _("closed"));
    }
}

static void add_trade(struct outline_section *section, const struct report *report)
{
    *section = (struct outline_section){
        _("Trade with other circles"),
        phrase_of(_("Net is all that was sold less all that was bought, since the founding.")),
        .columns = {TEXT(_("Circle")), NUMBER(_("Sold")), NUMBER(_("Bought")),
                    NUMBER(_("Returned")), NUMBER(_("Net"))},
        .column_count = 5};
    for (size_t i = 0; i < report->partner_count; i++) {
        const struct report_partner *partner = &report->partners[i];
        ADD_ROW(section, partner->label.text, figure(report, partner->sold).text,
                figure(report, partner->bought).text, figure(report, partner->returned).text,
                phrase_change(partner->net, &report->office->currency).text);
    }
}

static const char *result_of(const struct report_decision *decision)
{
    switch (decision->status) {
    case PROPOSAL_DONE:
        return _("carried out");
    case PROPOSAL_FAILED:
        return _("passed, but failed");
    case PROPOSAL_STOPPED:
        return _("stopped");
    default:
        return _("expired");
    }
}

static void add_decisions(struct outline_section *section, const struct report *report)
{
    *section = (struct outline_section){
        _("Decisions"),
        phrase_of(report->decision_count ? _("The stewards' votes, for and against.")
                                         : _("There are none.")),
        .columns = {TEXT(_("Day")), TEXT(_("Proposal")), NUMBER(_("Votes")), NUMBER(_("Result"))},
        .column_count = 4};
    for (size_t i = 0; i < report->decision_count; i++) {
        const struct report_decision *decision = &report->decisions[i];
        ADD_ROW(section, day_text(decision->day).text, decision->text.text,
                phrase_format("%zu : %zu", decision->votes_for, decision->votes_against).text,
                result_of(decision));
    }
}

static void add_dormant(struct outline_section *section, const struct report *report)
{
    *section =
        (struct outline_section){_("Dormant accounts"),
                                 .columns = {TEXT(_("Member")), NUMBER(_("Joined")),
                                             NUMBER(_("Last payment")), NUMBER(_("Balance"))},
                                 .column_count = 4};
    section->note =
        phrase_format(_("Members who have neither paid nor been paid since %s: %lld."),
                      day_text(report->dormant_since).text, (long long)report->dormant_count);
    if (report->dormant_count > DORMANT_LISTED)
        section->note = phrase_format(_("%s These %d have the largest balances."),
                                      section->note.text, DORMANT_LISTED);
    for (size_t i = 0; i < report->dormant.count; i++) {
        const struct listed_member *member = &report->dormant.items[i];
        ADD_ROW(section, listed_member_label(member, NAME_COLUMNS).text,
                day_text(member->joined).text,
                member->has_paid ? day_text(member->last_payment).text : _("never"),
                figure(report, member->balance).text);
    }
}

void outline_make(struct outline *outline, const struct report *report)
{
    const struct currency *currency = &report->office->currency;
    *outline = (struct outline){
        .subtitle = phrase_format(report->is_over ? _("Report %s · amounts in %s")
                                                  : _("Report %s, so far · amounts in %s"),
                                  period_phrase(report->period).text, currency->code),
        .figures = {{_("Turnover"), phrase_money(report->payments.amount, currency)},
                    {_("Payments"), number(report->payments.count)},
                    {_("Active members"),
                     phrase_format(_("%lld of %lld"), (long long)report->active,
                                   (long long)report->members)},
                    {_("Reserve"), phrase_money(report->groups[GROUP_RESERVE], currency)}},
    };
    if (report->taken.minor > 0)
        outline->warning =
            phrase_format(_("The operator took %s from members without their signature."),
                          phrase_money(report->taken, currency).text);

    int64_t at_start = report->members - report->joined + report->left;
    struct outline_section *sections = outline->sections;
    add_turnover(&sections[PART_TURNOVER], report);
    sections[PART_MEMBERS] = (struct outline_section){
        .title = _("Members"),
        .note =
            phrase_format(_("At the start: %lld · joined: %lld · left: %lld · at the end: %lld"),
                          (long long)at_start, (long long)report->joined, (long long)report->left,
                          (long long)report->members)};
    add_largest(&sections[PART_DEBTS], _("Largest debts"), report, &report->debts);
    add_largest(&sections[PART_CREDITS], _("Largest credits"), report, &report->credits);
    add_reserve(&sections[PART_RESERVE], report);
    add_accounts(&sections[PART_ACCOUNTS], report);
    if (report->project_count > 0)
        add_projects(&sections[PART_PROJECTS], report);
    if (report->partner_count > 0)
        add_trade(&sections[PART_TRADE], report);
    if (office_is_governed(report->office))
        add_decisions(&sections[PART_DECISIONS], report);
    add_dormant(&sections[PART_DORMANT], report);
}

void outline_clear(struct outline *outline)
{
    for (size_t part = 0; part < PART_COUNT; part++) {
        struct outline_section *section = &outline->sections[part];
        for (size_t row = 0; row < section->row_count; row++)
            for (size_t i = 0; i < section->column_count; i++)
                free(section->rows[row].cells[i]);
        free(section->rows);
    }
}
