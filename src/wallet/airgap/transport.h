/* How a file crosses the gap: as it is, through any editor, or as BBQr frames in any order. */
#pragma once

#include "formats/bbqr.h"

/* Adds those lines of the text that are frames, and passes over the others. */
MUST_USE bool transport_add_frames(struct bbqr *series, const char *text, struct error *error);

/* Turns bytes into the file that they are, or that their frames make up. */
MUST_USE bool transport_unwrap(struct buf *file, struct error *error);

/* The same into an empty buffer. */
MUST_USE bool transport_decode(struct buf *out, const char *bytes, size_t length,
                               struct error *error);

/* The same for a file on disk. */
MUST_USE bool transport_read(struct buf *out, const char *path, struct error *error);

/* Fills an empty series with frames that each fit a QR code of `size` modules across. */
MUST_USE bool transport_split(struct bbqr *series, const struct buf *file, size_t size,
                              struct error *error);

enum {
    FRAME_MS = 300,         /* for which each is shown */
    FRAME_MODULES_MAX = 77, /* past this, a laptop's camera starts to miss frames */
};
