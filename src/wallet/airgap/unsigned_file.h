/*
 * A carried file as the signing box understands it. All of it is derived from evidence that leads
 * to the box's own pin, and each event to be signed is one that the box would write from that.
 */
#pragma once

#include "wallet/airgap/prepare.h"
#include "wallet/airgap/signable.h"

/* Starts as `{0}`, and may be handed to another thread. */
struct unsigned_file {
    struct carried carried;
    const struct signable *kind;
    struct summary summary; /* to review */
    struct batch batch;     /* a row for each unsigned note; for any kind, the home's circle */
    struct send_window window;
    int64_t circle_time;    /* of the newest block in the file: the circle's clock has passed it */
    int64_t newer_block;    /* one that the box has seen above the file's, or 0 */
    struct amount cap;      /* or 0 */
    struct amount cap_used; /* once this is signed */
};

void unsigned_file_clear(struct unsigned_file *unsigned_file);

/* Checks the file. The box's clock decides nothing but which day the cap counts. */
MUST_USE bool unsigned_file_read(struct unsigned_file *unsigned_file, struct wallet *wallet,
                                 const struct buf *file, struct error *error);

/* Whether there is anything that needs the key. */
bool unsigned_file_needs_key(const struct unsigned_file *unsigned_file);

/* Logs it, signs it and appends the signed events, one a line. `signer` is NULL if not needed. */
MUST_USE bool unsigned_file_sign(struct unsigned_file *unsigned_file, struct wallet *wallet,
                                 const struct signer *signer, struct buf *out, struct error *error);

void summary_of_signed(struct summary *summary, const struct unsigned_file *unsigned_file);

/*
 * A step of unsigned_file_read(): verifies the evidence for the rows, and fills in what it proves.
 */
MUST_USE bool unsigned_file_check_circles(struct unsigned_file *unsigned_file,
                                          struct wallet *wallet, struct error *error);
