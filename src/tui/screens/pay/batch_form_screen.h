/* The forms that lead to a payroll's review, or to a file for the signing box. */
#pragma once

/* A payroll that is signed here. */
void payroll_open(void);

void prepare_open_payment(void);
void prepare_open_payroll(void);
void prepare_open_join(void);
void prepare_open_name(void);
