/* The reviews of batches, carried files and receipts, which commands and screens both show. */
#pragma once

#include "wallet/airgap/unsigned_file.h"
#include "wallet/history/receipts.h"
#include "wallet/text/phrase.h"

enum summary_tone {
    TONE_FACT,
    TONE_FIGURE, /* what the reader came for */
    TONE_WARNING,
    TONE_ASIDE,
};

struct summary_line {
    enum summary_tone tone;
    const char *label; /* translated; or NULL for a sentence by itself */
    char *text;        /* safe to show */
};

/* Starts as `{0}`. Each of the calls below fills an empty one. */
struct summary {
    char *title;
    struct summary_line *lines;
    size_t count;
};

void summary_clear(struct summary *summary);

/* For summaries in other files. A line that is there already isn't added again. */
void summary_add(struct summary *summary, enum summary_tone tone, const char *label,
                 const char *format, ...) PRINTF_LIKE(4, 5);

/* A batch that has been judged. Unless it is single, its rows are shown apart. */
void summary_of_batch(struct summary *summary, const struct batch *batch);

/* The same for one that is about to be signed here. */
void summary_of_payroll(struct summary *summary, const struct batch *batch);

/* What was prepared, and what to do with it. `batch` is NULL for a join or a name. */
void summary_of_prepared(struct summary *summary, const struct carried *carried,
                         const struct batch *batch);

void summary_of_unsigned_file(struct summary *summary, const struct unsigned_file *unsigned_file,
                              int64_t now);
void summary_of_signed(struct summary *summary, const struct unsigned_file *unsigned_file);
void summary_of_receipt(struct summary *summary, const struct checked_receipt *checked);

/* A row before it is signed, and afterwards. */
struct phrase summary_row(const struct batch *batch, size_t index);
struct phrase summary_row_result(const struct batch *batch, size_t index, struct wallet *wallet);

/* "Paid 24 · open 1 · failed 0", and what to do about the rows that aren't paid, or "". */
struct phrase summary_tally(const struct batch *batch);
const char *summary_advice(const struct batch *batch);
