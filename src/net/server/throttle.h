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

/* All who come through a proxy that doesn't name them. Its connections have no limit. */
struct client *throttle_unnamed_client(struct throttle *throttle);

uint16_t throttle_client_number(const struct throttle *throttle, const struct client *client);

/* Counts a connection, unless the client has all that it may. */
MUST_USE bool throttle_enter(const struct throttle *throttle, struct client *client);
void throttle_leave(struct client *client);

/* Charges the client, unless that would pass its budget. */
MUST_USE bool throttle_charge(const struct throttle *throttle, struct client *client,
                              enum cost cost, int64_t now_ms);
