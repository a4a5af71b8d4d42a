/*
 * The circles that a relay hosts, and what their logs have said so far: offices, heights, members.
 * Failures are the database's: see db.h.
 */
#pragma once

#include "core/ledger/link.h"
#include "core/nostr/filter.h"
#include "relay/write_policy.h"
#include "store/db.h"

extern const char hosted_schema_1[];

/* The values are stored: only append. */
enum hosting {
    HOSTING_ENDED,
    HOSTING_FILLING, /* it takes the circle's events, and answers for none */
    HOSTING_FILLED,
    HOSTING_POLICY_ONLY, /* another relay keeps the events */
};

struct hosted_circle {
    int64_t number;
    struct pin pin;
    enum hosting hosting;
    bool allow_local;
};

/* Pins a circle, or gives it new hints. False if its id is pinned with another genesis. */
MUST_USE bool hosted_add(struct db *db, const struct link *link, bool allow_local,
                         enum hosting hosting);

/* `trouble` says why it isn't filled, or is NULL. */
void hosted_set(struct db *db, int64_t number, enum hosting hosting, const char *trouble);

/* Finds also one that has ended. */
MUST_USE bool hosted_find(struct db *db, const struct digest *id, struct hosted_circle *circle);

/* Moves on to the next that hasn't ended. Start with `{0}`. */
MUST_USE bool hosted_next(struct db *db, struct hosted_circle *circle);

/* The link that it was last given. */
MUST_USE bool hosted_link(struct db *db, const struct hosted_circle *circle, struct link *link);

/* Why the last try to fill it failed, or "". */
MUST_USE char *hosted_trouble(struct db *db, const struct hosted_circle *circle);

/* Learns from a block with a quorum, in any order but for offices. `is_kept`: it is stored here. */
void hosted_learn(struct db *db, const struct hosted_circle *circle, const struct event *event,
                  bool is_kept);

void hosted_note_candidate(struct db *db, const struct hosted_circle *circle, const struct key *key,
                           int64_t until);

/* Its best in any hosted circle if `circle` is NULL. */
struct role_standing hosted_standing(struct db *db, const struct hosted_circle *circle,
                                     const struct key *key);

/* The newest office, or NULL before block 1 has come. */
MUST_USE struct office *hosted_office(struct db *db, const struct hosted_circle *circle);

/* The highest block that has come, or 0. */
int64_t hosted_height(struct db *db, const struct hosted_circle *circle);

/* The lowest height from `from` on that is still wanted. */
int64_t hosted_first_gap(struct db *db, const struct hosted_circle *circle, int64_t from);

/* All that have ever had the role, for the caller to free. */
MUST_USE struct key *hosted_keys(struct db *db, const struct hosted_circle *circle, enum role role,
                                 size_t *count);

/* A partner's block that an entry rests on, or with height 0 its quote. */
struct reliance {
    struct digest digest;
    struct digest partner;
    int64_t height;
};

/* Those that haven't come, for the caller to free. */
MUST_USE struct reliance *
hosted_missing_reliances(struct db *db, const struct hosted_circle *circle, size_t *count);

/* Whether "nothing more" would be an honest answer to the filter. */
bool hosted_vouches(struct db *db, const struct filter *filter);
