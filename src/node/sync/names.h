/*
 * Members' profiles and homes. Wallets put them on the relays; the node keeps the newest of each
 * among its notices, so that they are published and repaired like the rest.
 */
#pragma once

#include "net/client/net.h"
#include "store/db.h"

struct name_source {
    struct db *db;
    const struct pin *pin;
    struct mailbox *mailbox;
    const struct url *relay;
    struct cancel *cancel;
    size_t stored; /* counts what was news */
};

/* Stores what one relay has of every member's name. */
enum fault names_gather(struct name_source *source);

/* The same for the author of a home that a relay has shown, unless it is no news. */
MUST_USE enum fault names_follow(struct name_source *source, const struct event *home);

/* Whether a home is stored without its profile, as when the home reached a relay first. */
bool names_lack_profiles(struct db *db);
