/* The address of a relay or of a node's API. */
#pragma once

#include "base/error.h"

enum {
    URL_SIZE = 256
};

enum url_use {
    URL_RELAY,
    URL_API
};

/* Well-formed, and safe to show and to put in a header. Whether it may be used is asked apart. */
struct url {
    char text[URL_SIZE]; /* as it was written */
    char host[URL_SIZE]; /* in lower case, without brackets */
    char path[URL_SIZE]; /* with any query; at least "/" */
    uint16_t port;
    bool tls;
};

/* Takes ws: and wss: for a relay, and http: and https: for an API. */
MUST_USE bool url_parse(struct url *url, const char *text, enum url_use use, struct error *error);

/* Whether both name one place, however they are spelled. */
bool url_equal(const struct url *a, const struct url *b);

/* TLS to a DNS name; with `allow_local` also plain text, localhost and loopback addresses. */
MUST_USE bool url_is_allowed(const struct url *url, bool allow_local, struct error *error);
