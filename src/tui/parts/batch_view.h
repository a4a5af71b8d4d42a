/* Showing summaries and batches. */
#pragma once

#include "tui/app/job.h"
#include "tui/view/view.h"
#include "wallet/payroll/batch.h"

void summary_describe(struct view *view, const struct summary *summary);

/* For a list's `describe`: a row that is yet to be signed. */
void batch_describe_row(struct row *row, const struct batch *batch, size_t index);

/*
 * For the work of an endless job: shows the batch's progress, and gives the time that it may take.
 */
struct patience batch_patience(struct batch *batch, struct job *job);
