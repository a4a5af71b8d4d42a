/* What the booker does with each type of errand. */
#pragma once

#include "node/booking/batch.h"

typedef enum ruling rule(struct batch *batch, struct errand *errand);

/* rules_notes.c */
rule rule_note;
rule rule_arrival;
rule rule_closing;

/* rules_members.c */
rule rule_join;
rule rule_attest;
rule rule_admit;
rule rule_limit;
rule rule_leave;
rule rule_withdraw;
rule rule_register;

/* rules_office.c */
rule rule_quote;
rule rule_roles;
