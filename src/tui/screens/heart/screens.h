/* The screens of the Heart, its projects and its applicants. */
#pragma once

#include "tui/view/view.h"
#include "wallet/heart/forms.h"
#include "wallet/heart/sending.h"

/* What awaits a vote, what is coming and what was decided. */
void heart_open(void);
void projects_open(void);

/* Applicants, and open invitations. */
void applicants_open(void);

void leave_open(void);

/* Whether the home's circle has a Heart, as far as is stored. */
bool heart_applies(void);

/*
 * Asks for the fields of an act but the first `given_count`, and leads on to its review, and to
 * signing it or to a file for the signing box.
 */
void act_open(enum act_type type, const char *const *given, size_t given_count);

void act_open_result(const struct act_result *result);
