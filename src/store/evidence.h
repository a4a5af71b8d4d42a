/*
 * What has been verified about one circle. Storing can be repeated, and finds forks. Failures are
 * the database's: see db.h. Other files may query the tables, but only this folder writes them.
 */
#pragma once

#include "core/block.h"
#include "store/db.h"

/* A step of any schema that holds evidence. */
extern const char evidence_schema_1[];

struct evidence {
    struct db *db;
    int64_t circle; /* its row in `circles`, or 0 before block 1 is stored */
    struct pin pin;
};

/* Fails with ERROR_WRONG_GENESIS if the circle's id is stored with another digest. */
MUST_USE bool evidence_open(struct evidence *evidence, struct db *db, const struct pin *pin,
                            struct error *error);

/* A stored block with a quorum. */
struct stored_block {
    struct block_head head;
    bool valid;
    bool final;
    int64_t at; /* its event's created_at */
    struct digest root;
    struct digest event_id;
    struct signature event_signature;
};

MUST_USE bool evidence_find(struct evidence *evidence, int64_t height, struct stored_block *found);

/* The event as it came, or NULL. */
MUST_USE struct event *evidence_event(struct evidence *evidence, int64_t height);

/* The greatest stored height, or 0. */
int64_t evidence_tip(struct evidence *evidence);

/*
 * Stores a block with a quorum, with the lines and entries that concern `me` (if it is NULL, only
 * the bookings of notes, and all of them). False if it contradicts a stored one: then the fork is
 * stored in its place.
 */
bool evidence_put(struct evidence *evidence, const struct event *event,
                  const struct judgement *judgement, const struct key *me);

/* The heights of the stored blocks that book something for one note; 0 where there is none. */
struct bookings {
    int64_t pay;
    int64_t xout;
    int64_t xin;
    int64_t rej;
    int64_t xdone;
    int64_t xundo;
};

struct bookings evidence_bookings(struct evidence *evidence, const struct digest *note);

/* The height at which this circle books a `pay` or `xout` of that payer and salt, or 0. */
int64_t evidence_salt_booking(struct evidence *evidence, const struct key *payer,
                              const struct salt *salt, struct digest *note);

/*
 * Follows the account's stored lines back from `height`, to the first or to a block with `at`
 * below `since`. Gives 0 if none is missing on the way, or else the first height that is.
 */
int64_t evidence_line_gap(struct evidence *evidence, const struct key *key, int64_t height,
                          int64_t since);
