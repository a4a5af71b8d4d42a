/* Writing the file that is carried to a signing box. Each call fills an empty one. */
#pragma once

#include "wallet/airgap/signable.h"
#include "wallet/payroll/batch.h"

/* Proves the batch, and writes its notes to start at the typed time, or now if that is NULL. */
MUST_USE bool prepare_batch(struct carried *carried, struct batch *batch, struct wallet *wallet,
                            const char *typed_at, struct patience patience, struct error *error);

/* Any kind that doesn't pay. `typed` is what it asks for. */
MUST_USE bool prepare_signable(struct carried *carried, const struct signable *kind,
                               struct wallet *wallet, const char *typed, struct patience patience,
                               struct error *error);

struct intent;

/* An act that intent_read() has given. */
MUST_USE bool prepare_act(struct carried *carried, const struct intent *intent,
                          struct wallet *wallet, struct error *error);

/* When a file's notes can be booked. */
struct send_window {
    int64_t starts;
    int64_t send_by; /* when the first of them or of their quotes runs out */
    int64_t ends;    /* of the last */
};

/* Of a batch with unsigned rows that has been judged. */
struct send_window prepare_window(const struct batch *batch, int64_t start);

/* What this home kept back about a note. `{0}` if another home prepared it. */
struct prepared {
    size_t number; /* of its row in a payroll, or 0 */
    struct amount price;
    char token[TOKEN_SIZE];
    char memo[MEMO_SIZE];
    struct event *quote;
};

void prepared_clear(struct prepared *prepared);
MUST_USE struct prepared prepared_recall(struct wallet *wallet, const struct digest *note);

/* What was prepared, and what to do with it. `batch` is NULL unless it holds notes. */
void summary_of_prepared(struct summary *summary, const struct carried *carried,
                         const struct batch *batch);

/* Two lines that both machines show. */
void summary_add_window(struct summary *summary, struct send_window window);
void summary_add_code(struct summary *summary, const struct carried *carried);
