/* What each client of a server has used of its limits, in memory that doesn't grow. */
#pragma once

#include "net/server/server.h"
#include "net/socket/guard.h"

struct throttle;
struct client;

MUST_USE struct throttle *throttle_new(const struct server_limits *limits);
void throttle_free(struct throttle *throttle);
DEFINE_OWNED(throttle)

/* The client at an address. It lasts as long as the throttle. */
struct client *throttle_client(struct throttle *throttle, const struct address *address);

/* The client that an X-Forwarded-For names last: the one entry that our own proxy wrote. */
struct client *throttle_forwarded_client(struct throttle *throttle, const char *header);

/* Counts a connection, unless the client has all that it may. */
MUST_USE bool throttle_enter(const struct throttle *throttle, struct client *client);
void throttle_leave(struct client *client);

/* Counts a request, unless it comes too soon. */
MUST_USE bool throttle_request(const struct throttle *throttle, struct client *client,
                               int64_t now_ms);
