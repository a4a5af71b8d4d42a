/* The figures of a period, for a circle's meeting. doc/report.md defines each. */
#pragma once

#include "core/rules/heart.h"
#include "wallet/report/annals.h"

enum {
    LARGEST_LISTED = 10,
    DORMANT_LISTED = 100,
    DORMANT_DAYS = 365,
    SPREAD_MAX = 120
};

/* A number of entries, and what they moved. */
struct flow {
    int64_t count;
    struct amount amount;
};

/* The payments within the circle on a day, or in a month or a year. */
struct report_span {
    struct day first;
    struct flow payments;
};

enum reserve_cause {
    RESERVE_FOUNDING,
    RESERVE_FEES,
    RESERVE_LEAVERS,
    RESERVE_CLOSED,
    RESERVE_GRANTED,
    RESERVE_RETURNED,
    RESERVE_OTHER,
    RESERVE_CAUSE_COUNT
};

/* All accounts, in groups whose balances sum to zero. */
enum account_group {
    GROUP_CREDITS,
    GROUP_DEBTS,
    GROUP_RESERVE,
    GROUP_PROJECTS,
    GROUP_WORLD,
    GROUP_ORIGIN,
    GROUP_FORMER,
    GROUP_COUNT
};

struct report_project {
    struct digest id;
    struct phrase title; /* or empty */
    struct key lead;
    struct phrase label; /* the title or the start of the id, and the lead */
    struct amount granted;
    struct amount spent; /* in the period */
    struct amount balance;
    bool is_open;
};

struct report_partner {
    struct digest circle;
    struct phrase label;
    struct amount sold;
    struct amount bought;
    struct amount returned;
    struct amount net; /* sold less bought, from block 1 on */
};

/* A proposal that ended in the period. */
struct report_decision {
    struct digest id;
    enum act_type type;
    enum proposal_status status;
    int64_t ended_at;
    int64_t number; /* of the entry that proposed it */
    struct day day;
    size_t votes_for;
    size_t votes_against;
    struct phrase text;
};

/* Starts as `{0}`. Balances are those at the period's end. */
struct report {
    struct office *office;
    struct period period; /* cut to the days from the founding until today */
    bool is_over;
    struct provenance provenance;

    struct flow payments;
    enum period_unit unit;
    struct report_span *spans;
    size_t span_count;
    struct amount taken; /* from members, with neither a signature nor a decision */

    int64_t members;
    int64_t joined;
    int64_t left;
    int64_t active;
    struct member_list debts; /* the largest first, in all three */
    struct member_list credits;
    struct member_list dormant;
    int64_t dormant_count;
    struct day dormant_since;
    struct amount spread[SPREAD_MAX]; /* members' balances, the lowest first, evenly picked */
    size_t spread_count;

    struct amount groups[GROUP_COUNT];
    struct amount reserve_opening;
    struct amount reserve_changes[RESERVE_CAUSE_COUNT];

    struct report_project *projects;
    size_t project_count;
    struct report_partner *partners;
    size_t partner_count;
    struct report_decision *decisions;
    size_t decision_count;
};

MUST_USE bool report_draw(struct report *report, struct wallet *wallet, struct period period,
                          struct annals_wait wait, struct error *error);
void report_clear(struct report *report);

/* "2026-12-24", "2026-12" or "2026". */
struct day_text report_span_text(const struct report *report, const struct report_span *span);
