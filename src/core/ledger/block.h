/* Judging a block by itself. What needs the whole chain is the rule book's. */
#pragma once

#include "core/ledger/entry.h"
#include "core/ledger/office.h"
#include "core/nostr/verifiers.h"

/* In the `i` tag of each block above the first in which `origin` has a line. */
#define HEART_MARK "heart"

enum block_verdict {
    BLOCK_NOISE,  /* no quorum: it counts for nothing */
    BLOCK_BROKEN, /* a quorum signed it, and it breaks a rule */
    BLOCK_VALID,
};

/* What is known of any block with a quorum. */
struct block_head {
    int64_t height;
    struct digest digest;
    size_t confirmed; /* valid witness signatures, or 0 if they were counted only to a quorum */
    bool has_prev;    /* it names a digest for the height below */
    struct digest prev;
};

/* A valid block. Only this file's functions make one. */
struct block {
    struct block_head head;
    struct event *event;
    int64_t seq;
    int64_t at;
    int64_t mirror_of;
    struct digest root;
    struct entry *entries;
    size_t entry_count;
    struct line *lines;
    size_t line_count;
    struct office *office; /* that its genesis or roles entry books, or NULL */
};

void block_free(struct block *block);
DEFINE_OWNED(block)

struct judgement {
    enum block_verdict verdict;
    struct block_head head; /* unless it is noise */
    struct block *block;    /* if it is valid */
    struct error why;       /* if it is broken */
};

void judgement_clear(struct judgement *judgement);

/* The height that an event claims in this circle, or 0. It picks the office to judge by. */
int64_t block_claimed_height(const struct event *event, const struct digest *circle);

/* The hash without the witnesses' signatures. It proves nothing by itself. */
struct digest block_digest(const struct event *event);

/* Judges block 1. An event that hasn't the pinned digest, or lacks a quorum, is noise. */
MUST_USE struct judgement block_verify_first(const struct pin *pin, const struct event *event);

/*
 * Judges a block by the office at its height, or block 1 by its own. The ids and signatures of
 * embedded notes are checked if they involve `only`, or all of them if that is NULL. Acts always
 * are.
 */
MUST_USE struct judgement block_verify(const struct office *office, const struct event *event,
                                       const struct key *only);

/* The same, but `confirmed` stays 0: it spares the signatures beyond a quorum. */
MUST_USE struct judgement block_verify_quorum(const struct office *office,
                                              const struct event *event, const struct key *only);

/* That with every note checked, for one block after another: `payers` spares work. */
MUST_USE struct judgement block_verify_all(const struct office *office, const struct event *event,
                                           struct verifiers *payers);

/*
 * The same for a block that is only proposed: its author must be a signer, but neither its own id
 * and signature nor any `qs` is looked at. NULL, with ERROR_BROKEN, unless it would be valid.
 */
MUST_USE struct block *block_verify_proposed(const struct office *office, const struct event *event,
                                             struct verifiers *payers, struct error *error);

/* Reads again, with no witness or note checked, a block that was valid here. NULL if damaged. */
MUST_USE struct block *block_reopen(const struct pin *pin, const struct event *event,
                                    size_t confirmed);

/* NULL if the account has no line in it. */
const struct line *block_line(const struct block *block, const struct account *account);

/* The entry of this type that embeds the note, or NULL. */
const struct entry *block_entry(const struct block *block, enum entry_type type,
                                const struct digest *note);

/* What the next block must follow. `{0}` comes before block 1. */
struct chain_tip {
    int64_t height;
    struct digest digest;
    int64_t entries; /* in all blocks so far */
    int64_t at;
    int64_t mirror_of; /* of the office that judges the next block */
};

/* The tip once this block is applied. */
struct chain_tip chain_tip_of(const struct block *block);
