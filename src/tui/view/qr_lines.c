#include "tui/view/qr_lines.h"

#include "tui/term/glyphs.h"

enum {
    MARGIN = 2,
    MARGINS = 2 * MARGIN
};

/* A module is half a cell where there are half blocks, and else two cells side by side. */
struct extent qr_extent(const struct qr *qr)
{
    size_t size = qr->size + MARGINS;
    if (locale_is_unicode())
        return (struct extent){size, (size + 1) / 2};
    return (struct extent){2 * size, size};
}

size_t qr_size_within(struct extent room)
{
    size_t size = min_size(room.width, 2 * room.height) / (locale_is_unicode() ? 1 : 2);
    return size - min_size(size, MARGINS);
}

void qr_add_line(struct row *line, const struct qr *qr, size_t y)
{
    SCOPED(buf) blocks = {0};
    for (size_t x = 0; x < qr->size + MARGINS; x++) {
        if (locale_is_unicode())
            buf_add_text(&blocks, glyphs_half_blocks(qr_is_dark(qr, MARGIN, x, 2 * y),
                                                     qr_is_dark(qr, MARGIN, x, 2 * y + 1)));
        else
            row_add(line, qr_is_dark(qr, MARGIN, x, y) ? STYLE_INK : STYLE_PAPER, "  ");
    }
    row_add(line, STYLE_PAPER, "%s", buf_text(&blocks));
}
