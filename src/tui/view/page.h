/* A view laid out for the whole window: header, body, status and keys. */
#pragma once

#include "tui/view/body.h"

/* Positions are lines of the window, or NOWHERE. */
struct page {
    struct lines lines;
    size_t cursor_line;
    size_t cursor_column;
    size_t link_line; /* only if all of the link is in sight */
    const char *link; /* the view's */
    size_t step;      /* how far Page Down goes */
    bool scrolls;
};

void page_clear(struct page *page);

/* It brings the view's place within bounds. */
struct page page_lay_out(const struct view *view);
