/* A box: one port with the API and the relay on it, and a thread that keeps that relay filled. */
#pragma once

#include "node/home/setup.h"
#include "node/serve/endpoint.h"
#include "relay/hosted.h"

/* The relay's database in a home, which is made if there is none. */
MUST_USE struct db *box_open(const struct node_home *home, struct error *error);
bool box_exists(const struct node_home *home);

/* Whether the relay has the API's host and port. */
bool box_serves(const struct url *api, const struct url *relay);

/* The listed relay that is this home's own, or NULL. */
const struct url *box_own_relay(const struct node_home *home, const struct office *office);

/* Pins a circle in the home's relay. ERROR_WRONG_GENESIS if it holds another of that id. */
MUST_USE bool box_pin(struct db *db, const struct link *link, bool allow_local,
                      enum hosting hosting, struct hosted_circle *circle, struct error *error);

/* Fills a pinned circle now, in a home that doesn't run. */
MUST_USE bool box_fill(const struct node_setup *setup, const struct hosted_circle *circle,
                       struct cancel *cancel, struct error *error);

struct box;

/*
 * Listens, and serves the relay. `office` is that of the home's own circle, or NULL. If that lists
 * this box, the relay hosts it, and the setup's net reaches it by the side door from now on.
 */
MUST_USE struct box *box_new(const struct node_setup *setup, const struct office *office,
                             const char *address, uint16_t port, struct error *error);

/* Free it before the node that its endpoint serves. */
void box_free(struct box *box);
DEFINE_OWNED(box)

struct endpoint *box_endpoint(struct box *box);
