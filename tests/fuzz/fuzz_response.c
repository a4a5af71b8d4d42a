/* An HTTP response, and WebSocket frames after a 101, in pieces of a few bytes. */
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "net/client/websocket.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    SCOPED(buf) sent = {0};
    SCOPED(response) response = {0};
    OWNED(websocket) *websocket = websocket_new(&sent);
    size_t step = 1 + size % 7;
    size_t used = 0;
    while (used < size && response.stage < RESPONSE_WHOLE)
        used += response_read(&response, text + used, min_size(step, size - used));
    INSIST(used <= size && response.body.length <= RESPONSE_BODY_MAX);
    INSIST(!websocket_is_accepted(websocket, &response));

    struct websocket_piece piece = {.type = PIECE_NONE};
    for (; response.status == RESPONSE_SWITCHING && used < size && !piece.type; used += step) {
        websocket_feed(websocket, text + used, min_size(step, size - used));
        while ((piece = websocket_next(websocket)).type && piece.type != PIECE_END)
            INSIST(piece.length <= min_size(size, WEBSOCKET_MESSAGE_MAX));
    }
    return 0;
}
