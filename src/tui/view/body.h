/* Laying out what stands between a window's header and its keys. */
#pragma once

#include "base/qr.h"
#include "tui/view/lines.h"
#include "tui/view/view_parts.h"

#define NOWHERE SIZE_MAX

enum {
    BESIDE_QR_MIN = 30 /* columns of text */
};

struct extent {
    size_t width;
    size_t height;
};

/* A QR code is shown black on white, with its margin. */
struct extent qr_extent(const struct qr *qr);

/* The most modules across that fit. */
size_t qr_size_within(struct extent room);

/* Goes on with `line`, which is the code's line number `y`. */
void qr_add_line(struct row *line, const struct qr *qr, size_t y);

/* The fewest lines that the body must leave to the rest of the window. */
size_t tight_frame_height(const struct view *view);

/* Positions are indexes into `lines`, or NOWHERE. */
struct body {
    struct lines lines;
    size_t cursor_line;
    size_t cursor_column;
    size_t selected_line;
    size_t list_height;
    size_t link_line;
    const char *link;
};

void body_clear(struct body *body);

/*
 * It may come out higher than the room, and then scrolls. `qr` is shown in its place among the
 * parts, and is NULL if it stands elsewhere.
 */
struct body body_lay_out(const struct view *view, struct extent room, const struct qr *qr);
