/*
 * Each kind of act that a member can sign: what it asks for, and how it reads in plain words.
 * Commands, screens and the signing box all go by these rows. To add a type of proposal, add its
 * row to proposal_forms.c.
 */
#pragma once

#include "core/wire/title.h"
#include "wallet/heart/reading.h"
#include "wallet/text/summary.h"

enum {
    FORM_FIELDS_MAX = 4
};

/* Texts in these rows are untranslated. */
struct form_field {
    const char *label;  /* NULL past the last */
    const char *option; /* that gives it on a command line; or NULL for an argument */
    const char *joiner; /* if it takes all the arguments that are left: what goes between them */
    const char *hint;   /* or NULL */
    bool is_optional;
};

/* What is to be signed. Starts as `{0}`, and may be handed to another thread. */
struct intent {
    struct act act;         /* it is dated when it is written, unless a form has fixed that */
    char text[TITLE_SIZE];  /* a project's title, or whom an invitation is for */
    struct invite token;    /* of an invitation */
    int64_t life_s;         /* likewise */
    bool has_salt;          /* from a payment's token */
    bool again;             /* even if it repeats another act */
    int64_t subject_height; /* of the block with the proposal that it is about, or 0 */
    int64_t node_epoch_ms;  /* for its dating */
    struct summary review;
};

/* What a form's `read` works with. */
struct form_input {
    struct intent *intent;
    struct wallet *wallet;
    const struct heart *heart; /* complete */
    const char *const *values; /* one for each field; NULL only if that is optional */
    struct patience patience;
};

struct form {
    enum act_type type;
    const char *command;   /* "heart propose limit" */
    const char *arguments; /* "KEY AMOUNT" */
    const char *purpose;
    struct form_field fields[FORM_FIELDS_MAX];

    /* Fills in the act's own fields, and adds to the review what it proves on the way. */
    bool (*read)(const struct form_input *input, struct error *error);

    /* One line, from the act and what the home has stored. The circle's office must be known. */
    struct phrase (*phrase)(struct wallet *wallet, const struct act *act);
};

extern const struct form proposal_forms[]; /* both end with a row that has no command */
extern const struct form other_forms[];

/* All rows in turn, from 0; NULL past the last. */
const struct form *form_at(size_t index);

/* NULL for a join, which is membership.h's. */
const struct form *form_of(enum act_type type);

/* For a form's `read` and `phrase` */

MUST_USE bool form_amount(struct amount *amount, const struct form_input *input, size_t field,
                          enum amount_range range, struct error *error);

/* Proves that they are one, and gives their line. */
MUST_USE bool form_member(struct key *key, struct line *line, const struct form_input *input,
                          const char *typed, struct error *error);

/* Makes the proposal or project of the first field the act's subject. */
MUST_USE bool form_subject(const struct form_input *input, struct error *error);

struct phrase form_money(struct wallet *wallet, struct amount amount);

/* "13 days" or "71 hours", rounded down. */
struct phrase phrase_span(int64_t seconds);

/* A parameter's name, value and meaning, as a row of their table. */
struct phrase param_line(struct wallet *wallet, const struct params *params, enum param param);

/* Two rows' functions, in witness_forms.c. */
MUST_USE bool read_witnesses(const struct form_input *input, struct error *error);
struct phrase phrase_witness_change(struct wallet *wallet, const struct act *act);
MUST_USE bool read_recovery(const struct form_input *input, struct error *error);
struct phrase phrase_recovery(struct wallet *wallet, const struct act *act);
