/* What the booker asks the rule book to book for each type of errand, and how it answers. */
#pragma once

#include "node/booking/docket.h"

typedef enum ruling proposer(struct docket *docket, struct errand *errand);

/* propose_notes.c */
proposer propose_note;
proposer propose_arrival;
proposer propose_closing;

/* propose_acts.c */
proposer propose_act;
proposer propose_join;
proposer propose_listing;
proposer propose_deputy;

/* propose_instructions.c */
proposer propose_admission;
proposer propose_leave;
proposer propose_withdrawals;
proposer propose_roles;
proposer propose_heart;

/* replies.c: these book nothing */
proposer reply_with_attestation;
proposer reply_with_quote;
proposer reply_with_applicants;
proposer reply_with_partner;

/* The rest is docket.c. This is as it is on disk now, or NULL if it can't be read. */
const struct policy *docket_policy(struct docket *docket);

/* Answers with this block if the rule book has booked the errand, and else with its refusal. */
MUST_USE enum ruling answer_ruled(struct docket *docket, struct errand *errand,
                                  enum refusal refusal);

/* Other answers: the block that has booked it, or a refusal. */
MUST_USE enum ruling answer_booked(struct errand *errand, int64_t height);
MUST_USE enum ruling answer_refused(struct errand *errand, enum error_code code);

/* For a note or an act by `author` whose last second has passed. */
MUST_USE enum ruling answer_expired(struct docket *docket, struct errand *errand,
                                    const struct key *author, int64_t expires);

/*
 * Whoever was told no may sign again, so what was refused must never be booked after all. The first
 * notes the answer that the errand has, and the second gives it again, if it had one.
 */
void docket_keep_refusal(struct docket *docket, const struct errand *errand, int64_t expires);
bool docket_recall_refusal(const struct docket *docket, struct errand *errand);
