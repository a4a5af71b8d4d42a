/* A frame is "B$", an encoding, a type, the count and the index in base 36, and then its data. */
#define ZLIB_CONST

#include "formats/bbqr.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <zlib.h>

#define MAGIC "B$"
#define ZBAR_PREFIX "QR-Code:"

enum encoding {
    ENCODING_HEX = 'H',
    ENCODING_BASE32 = '2',
    ENCODING_DEFLATE = 'Z'
};

enum {
    ENCODING_AT = 2,
    COUNT_AT = 4,
    INDEX_AT = 6,
    HEADER_LENGTH = 8,
    NUMBER_BASE = 36,
    BASE32_BITS = 5,
    BASE32_GROUP = 8, /* characters that make whole bytes */
    HEX_BITS = 4,
    WINDOW_BITS = 10,
    PIECE_SIZE = 16384
};

static const char base36[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
static const char base32[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
static const char base16[] = "0123456789ABCDEF";

void bbqr_clear(struct bbqr *series)
{
    for (size_t i = 0; i < series->count; i++)
        free(series->frames[i]);
    free(series->frames);
    *series = (struct bbqr){0};
}

/* Runs deflate() or inflate() over the whole input. */
static bool pump(z_stream *stream, int (*step)(z_stream *, int), struct buf *out)
{
    for (;;) {
        uint8_t piece[PIECE_SIZE];
        stream->next_out = piece;
        stream->avail_out = sizeof piece;
        int status = step(stream, Z_FINISH);
        buf_add(out, piece, sizeof piece - stream->avail_out);
        bool wants_room = (status == Z_OK || status == Z_BUF_ERROR) && stream->avail_out == 0;
        if (stream->total_out > BBQR_FILE_MAX || !wants_room)
            return status == Z_STREAM_END && stream->avail_in == 0;
    }
}

static bool pack(struct buf *out, const char *bytes, size_t length, bool is_own)
{
    z_stream stream = {.next_in = (const uint8_t *)bytes, .avail_in = (uInt)length};
    bool done =
        deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, is_own ? -MAX_WBITS : -WINDOW_BITS,
                     MAX_MEM_LEVEL, is_own ? Z_FILTERED : Z_DEFAULT_STRATEGY) == Z_OK &&
        pump(&stream, deflate, out);
    deflateEnd(&stream);
    return done;
}

static bool unpack(struct buf *out, const struct buf *packed)
{
    z_stream stream = {.next_in = (const uint8_t *)packed->data, .avail_in = (uInt)packed->length};
    bool done = inflateInit2(&stream, -MAX_WBITS) == Z_OK && pump(&stream, inflate, out);
    inflateEnd(&stream);
    return done;
}

static void add_base32(struct buf *out, const char *bytes, size_t length)
{
    uint32_t pending = 0;
    for (size_t taken = 0, bits = 0, left = length * CHAR_BIT; left > 0;) {
        if (bits < BASE32_BITS) {
            pending = pending << CHAR_BIT | (taken < length ? (uint8_t)bytes[taken++] : 0U);
            bits += CHAR_BIT;
        }
        bits -= BASE32_BITS;
        left -= min_size(left, BASE32_BITS);
        buf_add_char(out, base32[(pending >> bits) % strlen(base32)]);
    }
}

static size_t divided_up(size_t size, size_t by)
{
    return (size + by - 1) / by;
}

static void cut_frames(struct bbqr *series, const struct buf *data, size_t count,
                       enum encoding encoding, enum bbqr_type type)
{
    /* Even frames make codes of one size, which scan more easily. */
    size_t each = divided_up(divided_up(data->length, BASE32_GROUP), count) * BASE32_GROUP;
    series->frames = xcalloc(count, sizeof *series->frames);
    series->count = count;
    for (size_t i = 0; i < count; i++)
        series->frames[i] =
            xasprintf(MAGIC "%c%c%c%c%c%c%.*s", encoding, type, base36[count / NUMBER_BASE],
                      base36[count % NUMBER_BASE], base36[i / NUMBER_BASE], base36[i % NUMBER_BASE],
                      (int)each, buf_text(data) + i * each);
}

bool bbqr_split(struct bbqr *series, const char *bytes, size_t length, enum bbqr_type type,
                size_t frame_length, struct error *error)
{
    if (length > BBQR_FILE_MAX || frame_length < BBQR_FRAME_MIN)
        return fail(error, ERROR_TOO_LARGE);
    SCOPED(buf) packed = {0};
    bool is_own = type == BBQR_OWN_JSON;
    bool shrinks = pack(&packed, bytes, length, is_own) && packed.length < length;
    SCOPED(buf) data = {0};
    add_base32(&data, shrinks ? packed.data : bytes, shrinks ? packed.length : length);
    size_t groups = (min_size(frame_length, BBQR_FRAME_MAX) - HEADER_LENGTH) / BASE32_GROUP;
    size_t count = max_size(1, divided_up(data.length, groups * BASE32_GROUP));
    if (count > BBQR_FRAMES_MAX)
        return failf(error, ERROR_TOO_LARGE,
                     _("That is too much for QR codes of this size. Carry it as a file."));
    cut_frames(series, &data, count, shrinks ? ENCODING_DEFLATE : ENCODING_BASE32,
               is_own ? BBQR_JSON : type);
    return true;
}

static char *bare_frame(const char *line)
{
    AUTO_FREE char *trimmed = text_trimmed(line);
    return xstrdup(trimmed + (text_starts_with(trimmed, ZBAR_PREFIX) ? strlen(ZBAR_PREFIX) : 0));
}

bool bbqr_is_meant(const char *line)
{
    AUTO_FREE char *frame = bare_frame(line);
    return text_starts_with(frame, MAGIC);
}

static size_t number_at(const char *digits)
{
    return (size_t)((strchr(base36, digits[0]) - base36) * NUMBER_BASE +
                    (strchr(base36, digits[1]) - base36));
}

static const char *alphabet_of(const char *frame)
{
    return frame[ENCODING_AT] == ENCODING_HEX ? base16 : base32;
}

static bool is_frame(const char *frame)
{
    size_t length = strlen(frame);
    if (length < HEADER_LENGTH || length > BBQR_FRAME_MAX || !text_starts_with(frame, MAGIC) ||
        strspn(frame + ENCODING_AT, base36) != length - ENCODING_AT ||
        !strchr((char[]){ENCODING_HEX, ENCODING_BASE32, ENCODING_DEFLATE, 0}, frame[ENCODING_AT]))
        return false;
    return number_at(frame + INDEX_AT) < number_at(frame + COUNT_AT) &&
           strspn(frame + HEADER_LENGTH, alphabet_of(frame)) == length - HEADER_LENGTH;
}

/* All frames of a file start alike, and all but the last have one length. */
static bool belongs(const struct bbqr *series, const char *frame)
{
    size_t index = number_at(frame + INDEX_AT);
    for (size_t i = 0; i < series->count; i++) {
        const char *other = series->frames[i];
        if (!other)
            continue;
        bool has_last = index == series->count - 1 || i == series->count - 1;
        if (memcmp(other, frame, INDEX_AT) != 0 || (!has_last && strlen(other) != strlen(frame)))
            return false;
        if (!has_last)
            break;
    }
    return series->count == 0 || !series->frames[index] || text_equal(series->frames[index], frame);
}

bool bbqr_add(struct bbqr *series, const char *line, struct error *error)
{
    AUTO_FREE char *frame = bare_frame(line);
    if (!is_frame(frame))
        return failf(error, ERROR_BAD_FILE,
                     _("That line isn't a whole BBQr frame. Scan it again, and check the "
                       "scanner's keyboard layout."));
    if (!belongs(series, frame))
        return failf(error, ERROR_BAD_FILE,
                     _("That frame is cut, or belongs to another file. Scan one file at a time."));
    if (series->count == 0) {
        series->missing = series->count = number_at(frame + COUNT_AT);
        series->frames = xcalloc(series->count, sizeof *series->frames);
    }
    char **slot = &series->frames[number_at(frame + INDEX_AT)];
    if (!*slot) {
        *slot = TAKE(frame);
        series->missing--;
    }
    return true;
}

/* False if a whole character is left over. */
static bool add_decoded(struct buf *out, const char *frame)
{
    const char *alphabet = alphabet_of(frame);
    size_t width = alphabet == base16 ? HEX_BITS : BASE32_BITS;
    uint32_t pending = 0;
    size_t bits = 0;
    for (const char *c = frame + HEADER_LENGTH; *c; c++) {
        pending = pending << width | (uint32_t)(strchr(alphabet, *c) - alphabet);
        bits += width;
        if (bits >= CHAR_BIT) {
            bits -= CHAR_BIT;
            buf_add_char(out, (char)(pending >> bits));
        }
    }
    return bits < width;
}

static bool decode(struct buf *file, const struct bbqr *series)
{
    bool is_packed = series->frames[0][ENCODING_AT] == ENCODING_DEFLATE;
    SCOPED(buf) packed = {0};
    for (size_t i = 0; i < series->count; i++)
        if (!add_decoded(is_packed ? &packed : file, series->frames[i]))
            return false;
    return !is_packed || unpack(file, &packed);
}

bool bbqr_join(const struct bbqr *series, struct buf *out, struct error *error)
{
    if (series->count == 0)
        return failf(error, ERROR_BAD_FILE, _("No frame was scanned. Scan the codes again."));
    for (size_t i = 0; i < series->count; i++)
        if (!series->frames[i])
            return failf(error, ERROR_BAD_FILE,
                         _("Frame %zu of %zu is missing. Scan the codes again."), i + 1,
                         series->count);
    SCOPED(buf) file = {0};
    if (!decode(&file, series))
        return failf(error, ERROR_BAD_FILE,
                     _("The frames don't make a whole file. Scan the codes again."));
    buf_add(out, file.data, file.length);
    return true;
}
