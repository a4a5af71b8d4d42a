/* Who runs a circle, as the mirror in block 1 or in a roles entry says. */
#pragma once

#include "core/ledger/params.h"
#include "core/nostr/draft.h"
#include "core/nostr/url.h"

enum {
    SIGNERS_MAX = 31,
    STEWARDS_MAX = 31,
    RELAYS_MAX = 16,
    FINAL_COPIES = 3,
    MIRROR_SIZE_MAX = 16000
};

#define BOOTSTRAP_MARK "Q14"

/* The Heart: all different, and `required` of them decide. */
struct stewards {
    struct key keys[STEWARDS_MAX];
    size_t count;
    size_t required;
};

bool stewards_have(const struct stewards *stewards, const struct key *key);

/* Whether `required` is more than half of them, and no more than all. */
bool stewards_can_decide(const struct stewards *stewards);

/* As a mirror and an act list them. */
MUST_USE bool stewards_from_tags(struct stewards *stewards, struct tags tags);
void stewards_to_tags(struct draft *draft, const struct stewards *stewards);

struct office_relay {
    struct url url;
    const char *operator_name; /* others' text */
    size_t operator_index;     /* the first relay of the same operator */
};

/* A set of an office's relays: bit i stands for relays[i]. */
typedef uint32_t relay_set;

/* Never changes, and is shared between threads by counting references. */
struct office {
    struct pin pin;
    int64_t height;   /* of the block that books it; it holds from the next */
    int64_t at;       /* of that block */
    const char *name; /* safe to show */
    struct currency currency;
    const char *tz;
    int morning;
    struct key founder;
    struct key circle_key;
    struct key proposer;
    struct key signers[SIGNERS_MAX];
    const char *signer_operators[SIGNERS_MAX]; /* others' text */
    size_t signer_count;
    size_t quorum;
    struct office_relay relays[RELAYS_MAX];
    size_t relay_count;
    bool bootstrap;
    const char *rate_source;
    const char *rate_description; /* safe to show */
    struct url api;
    struct params params;
    struct stewards stewards;               /* none unless it is governed */
    struct tags mirror;                     /* all that it was read from */
    struct verifier verifiers[SIGNERS_MAX]; /* of the signers */
};

/* Judges a mirror by itself. The office's `pin.genesis` and `at` are as given. */
MUST_USE struct office *office_from_mirror(struct tags mirror, struct params params,
                                           const struct digest *genesis, int64_t at,
                                           struct error *error);

/* Whether `next` leaves alone what may never change in a circle. */
bool office_may_succeed(const struct office *next, const struct office *office);

/* Whether both have one mirror and the same params. */
bool office_says_the_same(const struct office *a, const struct office *b);

MUST_USE struct office *office_share(const struct office *office);
void office_free(struct office *office);
DEFINE_OWNED(office)

/* Whether its Heart decides, and not its operator. */
bool office_is_governed(const struct office *office);

bool office_has_signer(const struct office *office, const struct key *key);

/* Its place among the signers, or `signer_count` if it has none. */
size_t office_signer_index(const struct office *office, const struct key *key);

/* Whether copies on these relays make a valid block final. */
bool office_copies_suffice(const struct office *office, relay_set holders);

/* How many relays must answer before "nothing newer" or "not found" is believed. */
size_t office_answers_needed(const struct office *office);

size_t relay_set_count(relay_set relays);
