#include "wallet/airgap/transport.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "core/wire/carried.h"

enum {
    FRAME_START_MAX = 64 /* bytes, with what a scanner puts before it */
};

bool transport_add_frames(struct bbqr *series, const char *text, struct error *error)
{
    while (*text) {
        text += strspn(text, " \t");
        size_t length = strcspn(text, "\r\n");
        /* A line may be a whole file, which isn't copied to see that it is no frame. */
        AUTO_FREE char *start = xstrndup(text, min_size(length, FRAME_START_MAX));
        AUTO_FREE char *frame = bbqr_is_meant(start) ? xstrndup(text, length) : NULL;
        if (frame && !bbqr_add(series, frame, error))
            return false;
        text += length + strspn(text + length, "\r\n");
    }
    return true;
}

bool transport_unwrap(struct buf *file, struct error *error)
{
    const char *bytes = buf_text(file);
    if (strlen(bytes) < file->length || !text_is_utf8(bytes, file->length) ||
        text_starts_with(bytes, BYTE_ORDER_MARK)) {
        AUTO_FREE char *text = encoding_to_utf8(bytes, file->length);
        if (!text)
            return fail(error, ERROR_BAD_FILE);
        buf_clear(file);
        buf_add_text(file, text);
    }
    SCOPED(bbqr) series = {0};
    if (!transport_add_frames(&series, buf_text(file), error))
        return false;
    if (series.count == 0)
        return true;
    buf_clear(file);
    return bbqr_join(&series, file, error);
}

bool transport_decode(struct buf *out, const char *bytes, size_t length, struct error *error)
{
    buf_add(out, bytes, length);
    return transport_unwrap(out, error);
}

bool transport_read(struct buf *out, const char *path, struct error *error)
{
    return file_read(path, CARRIED_SIZE_MAX, out, error) && transport_unwrap(out, error);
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
    enum bbqr_type json = text_starts_with(text, "{\"format\":\"krog-") ? BBQR_OWN_JSON : BBQR_JSON;
    return bbqr_split(series, text, file->length, is_json ? json : BBQR_TEXT, capacity, error);
}
