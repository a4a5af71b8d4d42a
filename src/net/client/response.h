/* An HTTP/1 response, read as its bytes come. Pure. */
#pragma once

#include "base/buf.h"
#include "base/clock.h"

enum {
    RESPONSE_HEAD_MAX = 16384,
    RESPONSE_BODY_MAX = 4 << 20,
    RESPONSE_SWITCHING = 101,
};

enum response_stage {
    RESPONSE_HEAD,
    RESPONSE_COUNTED,
    RESPONSE_UNCOUNTED, /* the body ends with the connection */
    RESPONSE_CHUNK_SIZE,
    RESPONSE_CHUNK,
    RESPONSE_CHUNK_END,
    RESPONSE_TRAILER,
    /* It reads no further after these. */
    RESPONSE_WHOLE,
    RESPONSE_MALFORMED,
    RESPONSE_HUGE,
};

/* Starts as `{0}`. */
struct response {
    enum response_stage stage;
    int status;
    int64_t date; /* or 0 */
    bool closes;  /* the connection takes no other request */
    char websocket_proof[sizeof "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="];
    struct buf body;

    size_t head_bytes;
    size_t owed; /* of the body or the chunk */
    bool has_length;
    bool is_chunked;
};

void response_clear(struct response *response);

/* Gives how many of the bytes it has used. The rest must come again, with what follows them. */
size_t response_read(struct response *response, const char *bytes, size_t length);
