/* An HTTP response, and WebSocket frames after a 101. In pieces they must read as they do whole. */
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "net/client/websocket.h"

#include <string.h>

static bool read_frames(struct websocket *websocket, const char *text, size_t length, size_t *used,
                        struct buf *heard)
{
    struct websocket_piece piece;
    do {
        piece = websocket_read(websocket, text + *used, length - *used);
        *used += piece.used;
        INSIST(*used <= length && piece.length <= WEBSOCKET_MESSAGE_MAX);
        if (piece.type != PIECE_NOTHING) {
            buf_addf(heard, "%d %zu:", (int)piece.type, piece.length);
            buf_add(heard, piece.text, piece.length);
        }
    } while (piece.used > 0 && *used < length);
    return piece.type != PIECE_END;
}

static struct buf hear(const char *text, size_t size, size_t step)
{
    SCOPED(response) response = {0};
    SCOPED(websocket) websocket = {0};
    struct buf heard = {0};
    for (size_t used = 0, come = 0; come < size;) {
        come = min_size(size, come + step);
        used += response_read(&response, text + used, come - used);
        INSIST(used <= come && response.body.length <= RESPONSE_BODY_MAX);
        if (response.stage == RESPONSE_WHOLE && response.status == RESPONSE_SWITCHING &&
            used < come && !read_frames(&websocket, text, come, &used, &heard))
            break;
    }
    buf_addf(&heard, "%d %d %d:", (int)response.stage, response.status, response.closes);
    buf_add(&heard, response.body.data, response.body.length);
    return heard;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(buf) whole = hear((const char *)data, size, size);
    SCOPED(buf) pieces = hear((const char *)data, size, 1 + size % 7);
    INSIST(whole.length == pieces.length && memcmp(whole.data, pieces.data, whole.length) == 0);
    return 0;
}
