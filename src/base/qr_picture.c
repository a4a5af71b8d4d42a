/* A QR code as SVG and as PNG. */
#include "base/qr.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"

#include <arpa/inet.h>
#include <string.h>
#include <zlib.h>

enum {
    MARGIN = 4, /* in modules, as the standard asks */
    PIXELS = 8, /* across a module: one byte of a PNG with one bit a pixel */
    PNG_BLACK = 0x00,
    PNG_WHITE = 0xff,
};

static size_t framed_size(const struct qr *qr)
{
    return MARGIN + qr->size + MARGIN;
}

void qr_add_svg(struct buf *out, const struct qr *qr)
{
    size_t size = framed_size(qr);
    buf_addf(out,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" "
             "viewBox=\"0 0 %zu %zu\" shape-rendering=\"crispEdges\">\n"
             "<rect width=\"%zu\" height=\"%zu\" fill=\"#fff\"/>\n<path fill=\"#000\" d=\"",
             size * PIXELS, size * PIXELS, size, size, size, size);
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++)
            if (qr_is_dark(qr, MARGIN, x, y))
                buf_addf(out, "M%zu %zuh1v1h-1z", x, y);
    buf_add_text(out, "\"/>\n</svg>\n");
}

static void add_number(struct buf *out, size_t number)
{
    uint32_t bytes = htonl((uint32_t)number);
    buf_add(out, &bytes, sizeof bytes);
}

static void add_chunk(struct buf *out, const char *type, const void *data, size_t length)
{
    add_number(out, length);
    size_t start = out->length;
    buf_add_text(out, type);
    buf_add(out, data, length);
    add_number(out, crc32_z(0, (const Bytef *)out->data + start, out->length - start));
}

static void add_header(struct buf *out, const struct qr *qr)
{
    static const uint8_t one_bit_grey[] = {1, 0, 0, 0, 0};
    SCOPED(buf) header = {0};
    add_number(&header, framed_size(qr) * PIXELS);
    add_number(&header, framed_size(qr) * PIXELS);
    buf_add(&header, one_bit_grey, sizeof one_bit_grey);
    add_chunk(out, "IHDR", header.data, header.length);
}

static void add_pixels(struct buf *out, const struct qr *qr)
{
    SCOPED(buf) pixels = {0};
    for (size_t y = 0; y < framed_size(qr) * PIXELS; y++) {
        buf_add_char(&pixels, 0); /* no filter */
        for (size_t x = 0; x < framed_size(qr); x++)
            buf_add_char(&pixels,
                         (char)(qr_is_dark(qr, MARGIN, x, y / PIXELS) ? PNG_BLACK : PNG_WHITE));
    }
    uLongf length = compressBound(pixels.length);
    AUTO_FREE Bytef *packed = xmalloc(length);
    if (compress2(packed, &length, (const Bytef *)pixels.data, pixels.length, Z_BEST_SPEED) != Z_OK)
        fatal(error_text(ERROR_SYSTEM));
    add_chunk(out, "IDAT", packed, length);
}

void qr_add_png(struct buf *out, const struct qr *qr)
{
    buf_add_text(out, "\x89PNG\r\n\x1a\n");
    add_header(out, qr);
    add_pixels(out, qr);
    add_chunk(out, "IEND", "", 0);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool qr_save(const char *path, const char *text, struct error *error)
{
    bool is_svg = has_extension(path, ".svg");
    if (!is_svg && !has_extension(path, ".png"))
        return failf(error, ERROR_USAGE,
                     _("A QR code is saved as a picture: end the file's name in .png or .svg."));
    SCOPED(qr) qr = {0};
    if (!qr_encode(&qr, text, error))
        return false;
    SCOPED(buf) picture = {0};
    if (is_svg)
        qr_add_svg(&picture, &qr);
    else
        qr_add_png(&picture, &qr);
    return file_replace(path, picture.data, picture.length, error);
}
