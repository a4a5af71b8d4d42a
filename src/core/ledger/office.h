/* Who runs a circle, as the mirror in block 1 or in a roles entry says. */
#pragma once

#include "core/ledger/amount.h"
#include "core/nostr/event.h"
#include "core/nostr/url.h"

enum {
    SIGNERS_MAX = 31,
    RELAYS_MAX = 16,
    FINAL_COPIES = 3,
    MIRROR_SIZE_MAX = 16000
};

struct params {
    int64_t note_ttl_s;
    int64_t quote_ttl_s;
    int64_t xcheck_s;
};

#define BOOTSTRAP_MARK "Q14"
#define PARAMS_DEFAULT ((struct params){.note_ttl_s = 600, .quote_ttl_s = 600, .xcheck_s = 604800})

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
    struct tags mirror;                     /* all that it was read from */
    struct verifier verifiers[SIGNERS_MAX]; /* of the signers */
};

/* Judges a mirror by itself. The office's `pin.genesis` and `at` are as given. */
MUST_USE struct office *office_from_mirror(struct tags mirror, struct params params,
                                           const struct digest *genesis, int64_t at,
                                           struct error *error);

/* Whether `next` leaves alone what may never change in a circle. */
bool office_may_succeed(const struct office *next, const struct office *office);

MUST_USE struct office *office_share(const struct office *office);
void office_free(struct office *office);
DEFINE_OWNED(office)

bool office_has_signer(const struct office *office, const struct key *key);

/* Its place among the signers, or `signer_count` if it has none. */
size_t office_signer_index(const struct office *office, const struct key *key);

/* Whether copies on these relays make a valid block final. */
bool office_copies_suffice(const struct office *office, relay_set holders);

/* How many relays must answer before "nothing newer" or "not found" is believed. */
size_t office_answers_needed(const struct office *office);

size_t relay_set_count(relay_set relays);

MUST_USE bool params_from_json(struct params *params, const cJSON *json);
void json_put_params(struct buf *out, const char *key, struct params params);
