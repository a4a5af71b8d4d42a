/* What a relay sends, read only as far as is needed to route it. Pure. */
#pragma once

#include "net/client/net.h"

enum frame_type {
    FRAME_OTHER, /* a message that we don't use, or rubbish */
    FRAME_EVENT,
    FRAME_RANGES, /* NEG-MSG, whose hex is given as an event is. NEG-ERR is FRAME_CLOSED. */
    FRAME_EOSE,
    FRAME_CLOSED,
    FRAME_OK,
    FRAME_NOTICE,
    FRAME_AUTH, /* whose challenge is given as an event is, and has no escape */
};

struct frame {
    enum frame_type type;
    int64_t subscription; /* of EVENT, EOSE and CLOSED: we name them by number */
    const char *event;    /* of EVENT: unread text within the frame, for event_parse() */
    size_t event_length;
    struct digest id; /* of OK */
    bool accepted;
    enum fault refusal; /* of CLOSED, NOTICE, and an OK that doesn't accept */
};

/* Takes any bytes. */
struct frame frame_parse(const char *text, size_t length);
