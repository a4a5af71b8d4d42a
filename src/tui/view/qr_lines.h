/* A QR code as lines of the window: black on white, with its margin. */
#pragma once

#include "base/qr.h"
#include "tui/view/lines.h"

struct extent {
    size_t width;
    size_t height;
};

struct extent qr_extent(const struct qr *qr);

/* The most modules across that fit. */
size_t qr_size_within(struct extent room);

/* Goes on with `line`, which is the code's line number `y`. */
void qr_add_line(struct row *line, const struct qr *qr, size_t y);
