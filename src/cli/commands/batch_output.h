/* What the commands that handle batches share. */
#pragma once

#include "cli/io/command.h"
#include "wallet/payroll/batch.h"

/* Fills an empty batch from --batch and pay's options, and gives the call time for it. */
MUST_USE bool batch_from_call(struct call *call, struct batch *batch, struct error *error);

/* Gives the call fresh time for the batch's rows, and shows the progress of a long one. */
void batch_make_room(struct call *call, struct batch *batch);

/* A review on standard error, with the rows of `batch` unless that is NULL or single. */
void remark_summary(const struct summary *summary, const struct batch *batch);

/* The same on standard output, unless it is --json. */
void say_summary(const struct call *call, const struct summary *summary);

/* Makes each row's payment the call's output and outcome. */
MUST_USE bool show_batch(struct call *call, const struct batch *batch, struct error *error);

/* Prints a file for the signing box, and reviews it. `batch` is NULL unless it holds notes. */
MUST_USE bool print_carried(struct call *call, const struct carried *carried,
                            const struct batch *batch, struct error *error);
