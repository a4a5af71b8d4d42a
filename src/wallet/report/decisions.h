/* The Heart's part of a report: its projects and its decisions. */
#pragma once

#include "wallet/report/report.h"

/* Takes each of the Heart's entries about a project in turn, also those before the period. */
void projects_count(struct report *report, const struct state *state, const struct journal_row *row,
                    bool is_within);

/* Then lists the decisions of that time, and finds the titles and names for both. */
void decisions_list(struct report *report, struct annals *annals, struct interval interval,
                    struct patience patience);
