#include "base/qr.h"

#include "base/i18n.h"
#include "base/memory.h"

#include <qrencode.h>
#include <string.h>

enum {
    CAPITALS_MAX = 4296, /* in the largest code */
    BLOCKS_MARGIN = 2,
};

static QRcode *encode(const char *text)
{
    return QRcode_encodeString(text, 0, QR_ECLEVEL_L, QR_MODE_8, true);
}

bool qr_encode(struct qr *qr, const char *text, struct error *error)
{
    QRcode *code = strlen(text) <= CAPITALS_MAX ? encode(text) : NULL;
    if (!code)
        return failf(error, ERROR_TOO_LARGE,
                     _("This is too long for a QR code. Send it as text instead."));
    qr->size = (size_t)code->width;
    qr->modules = xcalloc(qr->size, qr->size);
    for (size_t i = 0; i < qr->size * qr->size; i++)
        qr->modules[i] = code->data[i] & 1;
    QRcode_free(code);
    return true;
}

struct qr qr_copy(const struct qr *qr)
{
    size_t count = qr->size * qr->size;
    return (struct qr){qr->size, count > 0 ? memcpy(xmalloc(count), qr->modules, count) : NULL};
}

void qr_clear(struct qr *qr)
{
    free(qr->modules);
    *qr = (struct qr){0};
}

bool qr_is_dark(const struct qr *qr, size_t margin, size_t x, size_t y)
{
    if (x < margin || y < margin || x - margin >= qr->size || y - margin >= qr->size)
        return false;
    return qr->modules[(y - margin) * qr->size + x - margin];
}

static bool capitals_fit(size_t count, size_t size)
{
    AUTO_FREE char *text = xcalloc(count + 1, 1);
    memset(text, 'A', count);
    SCOPED(qr) qr = {0};
    return qr_encode(&qr, text, NULL) && qr.size <= size;
}

/* The library keeps its table of capacities to itself, so this searches. */
size_t qr_capacity(size_t size)
{
    size_t fitting = 0;
    size_t too_many = min_size(size * size, CAPITALS_MAX) + 1;
    while (too_many - fitting > 1) {
        size_t middle = (fitting + too_many) / 2;
        if (capitals_fit(middle, size))
            fitting = middle;
        else
            too_many = middle;
    }
    return fitting;
}

void qr_add_blocks(struct buf *out, const struct qr *qr)
{
    static const char *const blocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
    size_t size = qr->size + BLOCKS_MARGIN + BLOCKS_MARGIN;
    for (size_t y = 0; y < size; y += 2) {
        buf_add_text(out, "\033[30;107m");
        for (size_t x = 0; x < size; x++) {
            bool upper = qr_is_dark(qr, BLOCKS_MARGIN, x, y);
            bool lower = qr_is_dark(qr, BLOCKS_MARGIN, x, y + 1);
            buf_add_text(out, blocks[upper][lower]);
        }
        buf_add_text(out, "\033[0m\n");
    }
}
