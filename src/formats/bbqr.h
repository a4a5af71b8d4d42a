/* BBQr: a file as a series of QR codes, each a line of the QR alphanumeric characters. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

enum {
    BBQR_FRAMES_MAX = 1295,
    BBQR_FRAME_MIN = 16, /* characters */
    BBQR_FRAME_MAX = 4296,
    BBQR_FILE_MAX = 64 << 20
};

enum bbqr_type {
    BBQR_JSON = 'J',
    BBQR_TEXT = 'U',
    BBQR_OWN_JSON, /* that only Krog reads: packed with zlib's whole window, past BBQr's 1 KB */
};

/* `{0}` has no frames yet. */
struct bbqr {
    char **frames; /* by index; NULL where one is missing */
    size_t count;
    size_t missing;
};

void bbqr_clear(struct bbqr *series);

/* Fills an empty series with frames of at most `frame_length` characters. */
MUST_USE bool bbqr_split(struct bbqr *series, const char *bytes, size_t length, enum bbqr_type type,
                         size_t frame_length, struct error *error);

/* Whether a line is meant as a frame. Spaces and zbar's "QR-Code:" may come first. */
bool bbqr_is_meant(const char *line);

/* Takes a scanned line, in any order and any number of times. A refusal changes nothing. */
MUST_USE bool bbqr_add(struct bbqr *series, const char *line, struct error *error);

/* Appends the file to `out`, or says which frame is missing. */
MUST_USE bool bbqr_join(const struct bbqr *series, struct buf *out, struct error *error);
