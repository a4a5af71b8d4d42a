/*
 * Writing a block: add bookings, close it, and have it signed. It derives the moves, the lines and
 * the root, and keeps within EVENT_WRITTEN_MAX. Whether a booking is allowed (membership, cover,
 * time, repeats) is the caller's to decide.
 */
#pragma once

#include "core/ledger/chain.h"
#include "core/ledger/seal.h"

/* One entry to be written. All is borrowed for the call. */
struct booking {
    enum entry_type type;
    struct key key;                 /* of join, leave and limit */
    struct amount limit;            /* of join and limit */
    const struct note *note;        /* of pay, xout, xin, rej, xdone and xundo */
    const struct event *note_event; /* the same note */
    struct leg leg;                 /* of xin, rej, xdone and xundo */
    enum error_code reason;         /* of rej and xundo */
    const struct seal_name *seals;  /* of an xundo after xcheck_s */
    size_t seal_count;
    bool has_invite;       /* of join and limit */
    struct key invite;     /* of those, and of withdraw */
    const struct act *act; /* of opening */
    const struct event *act_event;
    const struct office *office; /* of roles: from mirror_amend(), for this block's height */
};

enum builder_result {
    BUILDER_OVERFLOW, /* a balance would pass 15 digits */
    BUILDER_FULL,     /* it must wait for the next block */
    BUILDER_ADDED,
};

struct builder;

/* The block after `tip`, whose state is `tree`. `at` must not be below the tip's. */
MUST_USE struct builder *builder_new(const struct office *office, const struct chain_tip *tip,
                                     const struct tree *tree, int64_t at, struct day day);

/* Block 1, with its genesis entry: the signed found act, and the office from mirror_found(). */
MUST_USE struct builder *builder_new_first(const struct office *office,
                                           const struct event *found_act, int64_t at,
                                           struct day day);
void builder_free(struct builder *builder);
DEFINE_OWNED(builder)

/* The account's line after the bookings so far, or NULL. It lasts until the next is added. */
const struct line *builder_line(const struct builder *builder, const struct account *account);

/*
 * Unless it is added, nothing changes. A second roles entry must wait too, and so must a new limit
 * for a member who has paid in this block, since cover is judged by the block's last limit.
 */
MUST_USE enum builder_result builder_add(struct builder *builder, const struct booking *booking);

/* The same for several, of which all are added or none. */
MUST_USE enum builder_result builder_add_all(struct builder *builder,
                                             const struct booking *bookings, size_t count);

/* As `room`, for a block that exists already: only its lines are kept, and it can't be closed. */
#define BUILDER_UNWRITTEN SIZE_MAX

/*
 * Adds all the entries, with the moves that they have, or none. With them the event must stay below
 * `room` bytes, which is at most EVENT_WRITTEN_MAX.
 */
MUST_USE enum builder_result builder_put(struct builder *builder, const struct entry *entries,
                                         size_t count, size_t room);

size_t builder_entry_count(const struct builder *builder);
size_t builder_line_count(const struct builder *builder);

/* A block that waits for its signatures. */
struct proposal {
    struct draft draft;    /* for witness_add(), and then draft_event() by `author` */
    struct key author;     /* a signer */
    struct digest to_sign; /* by each witness */
    struct chain_tip tip;  /* with its digest */
    struct tree *tree;     /* the state after it */
    struct line *lines;    /* its own, sorted */
    size_t line_count;
};

void proposal_clear(struct proposal *proposal);

MUST_USE struct proposal builder_close(const struct builder *builder);
MUST_USE struct proposal builder_close_by(const struct builder *builder, const struct key *author);
