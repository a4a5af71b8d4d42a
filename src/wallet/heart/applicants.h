/* Who asks to join, and what speaks for or against them. */
#pragma once

#include "wallet/heart/reading.h"
#include "wallet/text/phrase.h"

enum {
    APPLICANTS_LISTED_MAX = 200,
    APPLICANTS_CHECKED =
        10 /* of a list: each reference leads to relays of the applicant's choice */
};

/* Each event is a signed join of this circle. Starts as `{0}`. */
struct applicants {
    struct event_list joins; /* one a key, the newest first */
    bool is_complete;        /* as the node says; the relays have only what was left on them */
};

void applicants_clear(struct applicants *applicants);

/* Asks the node, or else the relays. `find` is a key in hex, a waiting code, or "" for all. */
MUST_USE bool applicants_fetch(struct applicants *applicants, struct wallet *wallet,
                               const struct heart *heart, const char *find,
                               struct patience patience, struct error *error);

/*
 * The key that a code, a key or the start of one stands for, and its join. That is NULL for a whole
 * key that hasn't asked.
 */
MUST_USE bool applicant_from_typed(struct key *key, struct event **join, struct wallet *wallet,
                                   const struct heart *heart, const char *typed,
                                   struct patience patience, struct error *error);

/* Their key, when they asked, and what for. */
struct phrase applicant_line(struct wallet *wallet, const struct act *join);

enum reference_verdict {
    REFERENCE_NONE,
    REFERENCE_UNCHECKED, /* that circle can't be read now */
    REFERENCE_FALSE,
    REFERENCE_PROVEN,
};

/* As JSON spells it. */
const char *reference_verdict_name(enum reference_verdict verdict);

/* A plain value. */
struct background {
    enum reference_verdict verdict;
    struct digest circle; /* of the reference */
    struct service service;
    int64_t left_at;
    bool has_other_home;   /* the key's name is of another circle than this or the reference's */
    struct phrase finding; /* or "" */
    struct phrase warning; /* or "" */
};

/* Checks any reference against its circle's blocks. `join` may be NULL. */
struct background applicant_background(struct wallet *wallet, const struct key *key,
                                       const struct event *join, struct patience patience);
