/* The protocol's "home": a witness's word that a key with these words is a circle's member. */
#pragma once

#include "core/ledger/day.h"
#include "core/ledger/office.h"
#include "core/nostr/draft.h"
#include "core/nostr/profile.h"

#define HOME_RECORD_NAME "letsbalance"

struct attestation {
    int64_t join; /* the height of the member's join */
    struct day since;
    struct key signer;
    struct signature signature;
};

struct home_record {
    struct pin pin;
    struct key member;
    struct attestation attestation;
    struct words words;
};

/* What the attesting witness signs. */
struct digest home_record_message(const struct home_record *home);

/* Whether a signer of this office attests it. Ask of the office now, and of that at `join`. */
bool home_record_is_attested(const struct home_record *home, const struct office *office);

/* Whether the profile is the member's, and has each of the words. */
bool home_record_matches(const struct home_record *home, const struct profile *profile);

/* Judges the form, but neither the id, the signature nor the attestation. */
MUST_USE bool home_record_from_event(struct home_record *home, const struct event *event);
MUST_USE struct event *home_record_to_event(const struct home_record *home, int64_t now);

/* The two tags that carry an attestation, in a home and in the node's answer. */
void attestation_to_tags(struct draft *draft, const struct attestation *attestation);
MUST_USE bool attestation_from_tags(struct attestation *attestation, struct tags tags);
