/* QR codes, as a matrix and as pictures. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* `{0}` is no code. */
struct qr {
    size_t size;      /* modules across, without a margin */
    uint8_t *modules; /* row by row: 1 is dark */
};

/* The smallest code that holds the text. Capitals and digits take less room than other bytes. */
MUST_USE bool qr_encode(struct qr *qr, const char *text, struct error *error);
MUST_USE struct qr qr_copy(const struct qr *qr);
void qr_clear(struct qr *qr);

/* With `margin` light modules on each side, and light beyond them. */
bool qr_is_dark(const struct qr *qr, size_t margin, size_t x, size_t y);

/* How many capitals and digits fit a code of at most `size` modules across. */
size_t qr_capacity(size_t size);

/* Appends an <svg> element. */
void qr_add_svg(struct buf *out, const struct qr *qr);

/* Appends a whole PNG file. */
void qr_add_png(struct buf *out, const struct qr *qr);

/* Appends lines of UTF-8 half blocks, which colour codes make black on white in any terminal. */
void qr_add_blocks(struct buf *out, const struct qr *qr);

/* Writes the text's code as SVG or PNG, as the name ends, in the place of any file there. */
MUST_USE bool qr_save(const char *path, const char *text, struct error *error);
