/* A report in the user's words, as tables of text: what a terminal and a page both show. */
#pragma once

#include "base/html.h"
#include "wallet/report/report.h"

enum {
    OUTLINE_COLUMNS_MAX = 5
};

enum outline_part {
    PART_TURNOVER,
    PART_RESERVE,
    PART_ACCOUNTS,
    PART_MEMBERS,
    PART_DEBTS,
    PART_CREDITS,
    PART_PROJECTS,
    PART_TRADE,
    PART_DECISIONS,
    PART_DORMANT,
    PART_COUNT
};

struct outline_row {
    char *cells[OUTLINE_COLUMNS_MAX];
    bool is_total;
};

struct outline_section {
    const char *title; /* NULL if the report has nothing for this part */
    struct phrase note;
    struct html_column columns[OUTLINE_COLUMNS_MAX];
    size_t column_count;
    struct outline_row *rows;
    size_t row_count;
};

struct outline_figure {
    const char *label;
    struct phrase value;
};

/* Starts as `{0}`. Every text is safe to show. */
struct outline {
    struct phrase subtitle;
    struct outline_figure figures[4];
    struct phrase warning; /* or empty */
    struct outline_section sections[PART_COUNT];
};

void outline_make(struct outline *outline, const struct report *report);
void outline_clear(struct outline *outline);
