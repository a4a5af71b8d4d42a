/* What a relay sends, and the event in it. */
#include "fuzz/fuzz.h"
#include "net/client/frame.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct frame frame = frame_parse(text, size);
    if (frame.type == FRAME_EVENT || frame.type == FRAME_RANGES) {
        INSIST(frame.event >= text && frame.event + frame.event_length <= text + size);
        event_free(event_parse(frame.event, frame.event_length));
    }
    return 0;
}
