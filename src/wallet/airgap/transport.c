#include "wallet/airgap/transport.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "core/wire/carried.h"

#include <string.h>

bool transport_add_frames(struct bbqr *series, const char *text, struct error *error)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        AUTO_FREE char *line = xstrndup(text, length);
        if (bbqr_is_meant(line) && !bbqr_add(series, line, error))
            return false;
        text += length + strspn(text + length, "\r\n");
    }
    return true;
}

bool transport_decode(struct buf *out, const char *bytes, size_t length, struct error *error)
{
    AUTO_FREE char *text = encoding_to_utf8(bytes, length);
    if (!text)
        return fail(error, ERROR_BAD_FILE);
    SCOPED(bbqr) series = {0};
    if (!transport_add_frames(&series, text, error))
        return false;
    if (series.count > 0)
        return bbqr_join(&series, out, error);
    buf_add_text(out, text);
    return true;
}

bool transport_read(struct buf *out, const char *path, struct error *error)
{
    SCOPED(buf) bytes = {0};
    return file_read(path, CARRIED_SIZE_MAX, &bytes, error) &&
           transport_decode(out, buf_text(&bytes), bytes.length, error);
}

bool transport_split(struct bbqr *series, const struct buf *file, size_t size, struct error *error)
{
    const char *text = buf_text(file);
    size_t capacity = qr_capacity(min_size(size, FRAME_MODULES_MAX));
    if (capacity < BBQR_FRAME_MIN)
        return failf(error, ERROR_TOO_LARGE,
                     _("The window is too small for a QR code. Enlarge it, or carry a file."));
    /* Several events, one a line, aren't one JSON value. */
    bool is_json = *text == '{' && strcspn(text, "\n") + 1 >= file->length;
    return bbqr_split(series, text, file->length, is_json ? BBQR_JSON : BBQR_TEXT, capacity, error);
}
