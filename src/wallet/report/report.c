#include "wallet/report/report.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/people/people.h"
#include "wallet/report/decisions.h"

enum {
    BY_DAY_MAX = 62,
    BY_MONTH_MAX = 3 * 366,
    PARTNERS_MS = 2000
};

struct drawing {
    struct report *report;
    struct annals annals;
    struct interval interval;
    size_t span;        /* of the last payment */
    int64_t span_until; /* when that ends */
    bool has_overflowed;
};

static void drawing_clear(struct drawing *drawing)
{
    annals_clear(&drawing->annals);
}

static void add(struct drawing *drawing, struct amount *sum, struct amount amount)
{
    if (!amount_add(sum, *sum, amount))
        drawing->has_overflowed = true;
}

static void add_to_flow(struct drawing *drawing, struct flow *flow, struct amount amount)
{
    flow->count++;
    add(drawing, &flow->amount, amount);
}

static bool lay_out_days(struct drawing *drawing, struct period asked, struct error *error)
{
    struct report *report = drawing->report;
    const struct calendar *calendar = &drawing->annals.calendar;
    struct reader *reader = wallet_reader(drawing->annals.wallet, error);
    struct day founded = calendar_day(calendar, reader_office_at(reader, 1)->at);
    struct day today = annals_provenance(&drawing->annals).day;
    report->is_over = asked.has_last && asked.last.number < today.number;
    report->period = (struct period){
        true, true, asked.has_first && asked.first.number > founded.number ? asked.first : founded,
        report->is_over ? asked.last : today};
    int64_t days = report->period.last.number - report->period.first.number + 1;
    if (days <= 0)
        return failf(error, ERROR_BAD_TIME,
                     _("The circle's ledger runs from %s to %s. Choose a period within that."),
                     day_text(founded).text, day_text(today).text);
    drawing->interval = calendar_interval(calendar, report->period);
    report->unit = days <= BY_DAY_MAX     ? PERIOD_DAY
                   : days <= BY_MONTH_MAX ? PERIOD_MONTH
                                          : PERIOD_YEAR;
    for (struct day day = report->period.first; day.number <= report->period.last.number;
         day.number = period_around(day, report->unit, 0).last.number + 1)
        ARRAY_PUSH(report->spans, report->span_count, ((struct report_span){.first = day}));
    report->dormant_since.number =
        max_int64(report->period.first.number, report->period.last.number + 1 - DORMANT_DAYS);
    return true;
}

static void count_payment(struct drawing *drawing, const struct journal_row *row)
{
    struct report *report = drawing->report;
    if (row->at >= drawing->span_until) {
        const struct calendar *calendar = &drawing->annals.calendar;
        struct day day = calendar_day(calendar, row->at);
        while (drawing->span + 1 < report->span_count &&
               report->spans[drawing->span + 1].first.number <= day.number)
            drawing->span++;
        drawing->span_until =
            calendar_interval(calendar, period_around(day, report->unit, 0)).until;
    }
    add_to_flow(drawing, &report->payments, row->move.amount);
    add_to_flow(drawing, &report->spans[drawing->span].payments, row->move.amount);
}

static void count_trade(struct drawing *drawing, const struct journal_row *row, bool is_within)
{
    struct report *report = drawing->report;
    size_t i = 0;
    while (i < report->partner_count && !digest_equal(&report->partners[i].circle, &row->subject))
        i++;
    if (i == report->partner_count)
        ARRAY_PUSH(report->partners, report->partner_count,
                   ((struct report_partner){.circle = row->subject}));
    struct report_partner *partner = &report->partners[i];
    struct amount amount = row->move.amount;
    add(drawing, &partner->net, row->type == ENTRY_XOUT ? amount_negated(amount) : amount);
    if (is_within)
        add(drawing,
            row->type == ENTRY_XIN    ? &partner->sold
            : row->type == ENTRY_XOUT ? &partner->bought
                                      : &partner->returned,
            amount);
}

/* Only a link that the Heart has listed is followed: a note's relays are any payer's choice. */
static void name_partners(struct report *report, const struct annals *annals,
                          struct patience patience)
{
    for (size_t i = 0; i < report->partner_count; i++) {
        struct report_partner *partner = &report->partners[i];
        struct partnership listed;
        struct reader *reader = heart_partner(&listed, &annals->state, &partner->circle)
                                    ? wallet_reader_for(annals->wallet, &listed.link, NULL)
                                    : NULL;
        const struct office *office = reader ? circle_office(reader, patience, NULL) : NULL;
        partner->label =
            office ? phrase_of(office->name) : circle_label(annals->wallet, &partner->circle);
    }
}

static enum reserve_cause cause_of(enum entry_type type)
{
    switch (type) {
    case ENTRY_GENESIS:
        return RESERVE_FOUNDING;
    case ENTRY_FEE:
        return RESERVE_FEES;
    case ENTRY_RESIGN:
        return RESERVE_LEAVERS;
    case ENTRY_CLOSE:
    case ENTRY_FORWARD:
        return RESERVE_CLOSED;
    case ENTRY_PROJECT_OPEN:
        return RESERVE_GRANTED;
    case ENTRY_PROJECT_CLOSE:
    case ENTRY_PROJECT_END:
        return RESERVE_RETURNED;
    default:
        return RESERVE_OTHER;
    }
}

/* An operator may book any moves under the name of one of the Heart's types, and they prove
 * nothing. */
static enum entry_type proven_type(const struct drawing *drawing, const struct journal_row *row)
{
    if (row->type < ENTRY_ACT)
        return row->type;
    struct reader *reader = wallet_reader(drawing->annals.wallet, NULL);
    return office_is_governed(reader_office_at(reader, row->height)) ? row->type : ENTRY_UNKNOWN;
}

static void count_row(void *context, const struct journal_row *row)
{
    struct drawing *drawing = context;
    struct report *report = drawing->report;
    const struct move *move = &row->move;
    bool is_within = row->at >= drawing->interval.from;
    enum entry_type type = proven_type(drawing, row);

    struct amount *reserve =
        is_within ? &report->reserve_changes[cause_of(type)] : &report->reserve_opening;
    if (account_equal(&move->to, &ACCOUNT_RESERVE))
        add(drawing, reserve, move->amount);
    if (account_equal(&move->from, &ACCOUNT_RESERVE))
        add(drawing, reserve, amount_negated(move->amount));
    if (type == ENTRY_XIN || type == ENTRY_XOUT || type == ENTRY_XUNDO)
        count_trade(drawing, row, is_within);
    if (type >= ENTRY_PROJECT_OPEN)
        projects_count(report, &drawing->annals.state, row, is_within);
    if (!is_within)
        return;

    if (type == ENTRY_PAY)
        count_payment(drawing, row);
    if ((type == ENTRY_UNKNOWN || type == ENTRY_CLEARING) && account_has_key(&move->from))
        add(drawing, &report->taken, move->amount);

    /* A replaced key comes with a join and a leave, though nobody has come or gone. */
    report->joined += (type == ENTRY_JOIN) - (type == ENTRY_REKEY);
    report->left += (type == ENTRY_LEAVE) - (type == ENTRY_REKEY);
}

static enum account_group group_of(const struct holder *holder)
{
    if (holder->is_member)
        return holder->balance.minor < 0 ? GROUP_DEBTS : GROUP_CREDITS;
    if (account_has_key(&holder->account))
        return GROUP_FORMER;
    if (account_equal(&holder->account, &ACCOUNT_RESERVE))
        return GROUP_RESERVE;
    if (account_equal(&holder->account, &ACCOUNT_WORLD))
        return GROUP_WORLD;
    return account_equal(&holder->account, &ACCOUNT_ORIGIN) ? GROUP_ORIGIN : GROUP_PROJECTS;
}

/* Some of the holders, in an order of their own. */
struct ranking {
    struct holder **items;
    size_t count;
};

static void ranking_clear(struct ranking *ranking)
{
    free(ranking->items);
}

/* The larger debt or credit first. */
static int compare_sizes(const void *left, const void *right)
{
    const struct holder *a = *(struct holder *const *)left;
    const struct holder *b = *(struct holder *const *)right;
    int64_t difference = llabs(b->balance.minor) - llabs(a->balance.minor);
    return difference ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

static void rank(struct ranking *ranking, size_t listed)
{
    array_sort(ranking->items, ranking->count, sizeof(struct holder *), compare_sizes);
    for (size_t i = 0; i < min_size(ranking->count, listed); i++)
        ranking->items[i]->is_wanted = true;
}

static void list_top(struct member_list *list, const struct annals *annals,
                     const struct ranking *ranking, size_t listed)
{
    for (size_t i = 0; i < min_size(ranking->count, listed); i++)
        member_list_add(list, annals, ranking->items[i]);
}

static void pick_spread(struct report *report, const struct ranking *debts,
                        const struct ranking *credits)
{
    size_t members = (size_t)report->members;
    report->spread_count = min_size(members, SPREAD_MAX);
    for (size_t i = 0; i < report->spread_count; i++) {
        size_t place = i * (members - 1) / max_size(report->spread_count - 1, 1);
        if (place < debts->count)
            report->spread[i] = debts->items[place]->balance;
        else if (members - 1 - place < credits->count)
            report->spread[i] = credits->items[members - 1 - place]->balance;
    }
}

static void count_holders(struct drawing *drawing, struct patience patience)
{
    struct report *report = drawing->report;
    struct annals *annals = &drawing->annals;
    int64_t awake_from =
        day_start(annals->calendar.zone, annals->calendar.morning, report->dormant_since);
    SCOPED(ranking) debts = {0};
    SCOPED(ranking) credits = {0};
    SCOPED(ranking) dormant = {0};
    for (struct holder *holder = annals->holders; holder < annals->holders + annals->count;
         holder++) {
        add(drawing, &report->groups[group_of(holder)], holder->balance);
        if (!holder->is_member)
            continue;
        report->members++;
        report->active += holder->paid_at >= drawing->interval.from;
        struct ranking *side = holder->balance.minor < 0 ? &debts : &credits;
        if (holder->balance.minor != 0)
            ARRAY_PUSH(side->items, side->count, holder);
        if (holder->paid_at < awake_from)
            ARRAY_PUSH(dormant.items, dormant.count, holder);
    }
    report->dormant_count = (int64_t)dormant.count;
    rank(&debts, LARGEST_LISTED);
    rank(&credits, LARGEST_LISTED);
    rank(&dormant, DORMANT_LISTED);
    pick_spread(report, &debts, &credits);
    annals_name(annals, patience);
    list_top(&report->debts, annals, &debts, LARGEST_LISTED);
    list_top(&report->credits, annals, &credits, LARGEST_LISTED);
    list_top(&report->dormant, annals, &dormant, DORMANT_LISTED);
}

bool report_draw(struct report *report, struct wallet *wallet, struct period period,
                 struct annals_wait wait, struct error *error)
{
    SCOPED(drawing) drawing = {.report = report};
    struct annals *annals = &drawing.annals;
    if (!annals_open(annals, wallet, wait, error) || !lay_out_days(&drawing, period, error) ||
        !annals_pass(annals, drawing.interval.until, count_row, &drawing, error))
        return false;
    report->office = office_share(wallet_office(wallet));
    count_holders(&drawing, wait.patience);
    decisions_list(report, annals, drawing.interval, wait.patience);
    name_partners(report, annals, patience_within(wait.patience, PARTNERS_MS));
    report->provenance = annals_provenance(annals);
    if (drawing.has_overflowed)
        return failf(error, ERROR_TOO_LARGE,
                     _("A sum of the report passes 15 digits. Choose a shorter period, or add up "
                       "the entries from --format csv."));
    return db_check(audit_file_db(annals->file), error);
}

void report_clear(struct report *report)
{
    if (report->office)
        office_free(report->office);
    free(report->spans);
    member_list_clear(&report->debts);
    member_list_clear(&report->credits);
    member_list_clear(&report->dormant);
    free(report->projects);
    free(report->partners);
    free(report->decisions);
}

struct day_text report_span_text(const struct report *report, const struct report_span *span)
{
    struct day_text text = day_text(span->first);
    if (report->unit != PERIOD_DAY)
        text.text[report->unit == PERIOD_YEAR ? strlen("2026") : strlen("2026-12")] = '\0';
    return text;
}
