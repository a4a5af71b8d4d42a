/* The screens about the whole circle's accounts. */
#pragma once

#include "tui/app/job.h"
#include "wallet/report/annals.h"

/* Every member with their balance, today or on another day. */
void members_open(void);

/* Picking a period, and its report. */
void report_open(void);

/* For both: waiting for the audit on a job. */
struct annals_wait annals_wait_on(struct job *job);
