/* An HTTP/1 response, gathered from http-parser's callbacks as its bytes come. Pure. */
#pragma once

#include "base/buf.h"

#include <http_parser.h>

enum {
    RESPONSE_BODY_MAX = 4 << 20,
    RESPONSE_SWITCHING = 101,
};

enum response_stage {
    RESPONSE_HEAD,
    RESPONSE_BODY,
    /* It reads no further after these. */
    RESPONSE_WHOLE,
    RESPONSE_MALFORMED,
    RESPONSE_HUGE,
};

/* Starts as `{0}`, and stays in its place. */
struct response {
    enum response_stage stage;
    int status;       /* once the head is whole */
    bool keeps_alive; /* the connection takes another request */
    struct buf body;

    http_parser parser;
    struct buf headers; /* a line for each */
    bool is_in_name;
};

void response_clear(struct response *response);

/* Gives how many of the bytes are the response's. With none, it takes the connection's end. */
size_t response_read(struct response *response, const char *bytes, size_t length);

/* A header's value, for the caller to free. It is empty if there is none. */
MUST_USE char *response_header(const struct response *response, const char *name);
