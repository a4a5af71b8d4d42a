/*
 * One agreement under way, on a block or a seal: the machine of consensus/agreement.h with a clock,
 * a disk and relays. Nothing leaves but by sitting_work(), which writes first.
 */
#pragma once

#include "consensus/agreement.h"
#include "consensus/ballot.h"
#include "core/rules/state.h"
#include "node/witness/channel.h"
#include "store/db.h"

/* What has been proposed. */
struct motion {
    struct event *event; /* unsigned, so its id is the digest */
    bool is_valid;
    bool is_mine; /* built in this run, and so in need of no check */

    /* Of a valid block */
    struct block *block; /* NULL for one of mine that has only payments */
    struct effect effect;
    size_t entry_count;
};

void motion_free(struct motion *motion);
DEFINE_OWNED(motion)

/* The office is shared, and the rest outlives the sitting. */
struct sitting_setup {
    const struct node_setup *node;
    struct db *db;
    const struct signer *signer;
    const struct office *office;
    struct slot slot;
    size_t first_leader;
    uint32_t barred;

    /* Whether the rules give exactly this. It may fill in the rest of the motion. */
    bool (*judge)(void *context, const struct slot *slot, struct motion *motion);
    void *context;
};

struct sitting;

/* Goes on from what the journal has of the slot. */
MUST_USE struct sitting *sitting_new(const struct sitting_setup *setup, struct error *error);
void sitting_free(struct sitting *sitting);
DEFINE_OWNED(sitting)

const struct sitting_setup *sitting_setup(const struct sitting *sitting);
const struct agreement *sitting_agreement(const struct sitting *sitting);
const struct key *sitting_leader(const struct sitting *sitting, int64_t round);

/* Takes what is authentic of a ballot. False if that is about something else. */
bool sitting_hear(struct sitting *sitting, const struct ballot *ballot, const struct key *sender);

/* Something waits to be agreed on. */
void sitting_wake(struct sitting *sitting);

/* The leader of round 0 won't propose, so that round's timers run out at once. */
void sitting_hurry(struct sitting *sitting);

/* Whether this witness leads the present round, and may still propose. It takes the motion. */
bool sitting_is_my_turn(const struct sitting *sitting);
void sitting_propose(struct sitting *sitting, struct motion *motion);

/* The motion whose prevote waits for sitting_checked(), or NULL. */
const struct motion *sitting_to_check(const struct sitting *sitting);
void sitting_checked(struct sitting *sitting, bool has_passed);

/* A valid motion, or NULL: of this digest, or of any if that is NULL; and the one decided. */
struct motion *sitting_motion(const struct sitting *sitting, const struct digest *digest);
const struct motion *sitting_decision(const struct sitting *sitting);

/* From now on it gossips only to one who is behind, and its `qs` too only if it `is_standing`. */
void sitting_quieten(struct sitting *sitting, bool is_standing);

/* Has it gossip once more all the same, for one who is behind and has no vote to show that by. */
void sitting_prompt(struct sitting *sitting);

/* Runs the timers, writes, sends and gossips. If it fails, the sitting must be freed unused. */
MUST_USE bool sitting_work(struct sitting *sitting, struct witness_channel *channel,
                           struct error *error);

/* After sitting_work(): the signed event, once, if I am its author and a quorum has signed. */
MUST_USE struct event *sitting_finish(struct sitting *sitting);

/* By clock_ms(): when sitting_work() is due, and since when there has been a vote, or NEVER. */
int64_t sitting_deadline(const struct sitting *sitting);
int64_t sitting_busy_since(const struct sitting *sitting);
