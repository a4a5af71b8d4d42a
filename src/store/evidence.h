/*
 * What has been verified about one circle. Storing can be repeated, and finds forks. Failures are
 * the database's: see db.h. Other files may query the tables, but only this folder writes them.
 */
#pragma once

#include "core/ledger/block.h"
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

/* Looks the circle's row up again, after a rollback or another writer's work. */
void evidence_reopen(struct evidence *evidence);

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

/* The stored valid block, or NULL. */
MUST_USE struct block *evidence_block(struct evidence *evidence, int64_t height);

/* Whether evidence_put() would keep a block. */
bool evidence_admits(struct evidence *evidence, const struct block_head *head);

/*
 * Stores a block with a quorum. False if it contradicts a stored one, and then the fork is stored
 * in its place; also false above a fork, unless its digest ties it to the branch that was kept.
 */
bool evidence_put(struct evidence *evidence, const struct event *event,
                  const struct judgement *judgement);

/* Applies the office that a stored block books, and forgets what the old one signed above it. */
void evidence_apply_office(struct evidence *evidence, int64_t height);

/* The lowest height above this one whose block books an applied office, or 0. */
int64_t evidence_next_office(struct evidence *evidence, int64_t above);

/* Why the stored block is broken, or NULL. */
MUST_USE char *evidence_problem(struct evidence *evidence, int64_t height);

/*
 * From now on, and for what is stored, indexes this key's lines, entries and bookings. Until then
 * only bookings are indexed, and all of them.
 */
void evidence_index_for(struct evidence *evidence, const struct key *me);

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

/* A stored line of the indexed key. */
struct stored_line {
    int64_t height;
    int64_t at;
};

/* The nearest stored lines on either side of a height; zeros where there is none. */
struct stored_line evidence_line_above(struct evidence *evidence, const struct key *key,
                                       int64_t height);
struct stored_line evidence_line_below(struct evidence *evidence, const struct key *key,
                                       int64_t height);
