/* The note, with which a payer orders a payment. */
#pragma once

#include "core/ledger/link.h"
#include "core/nostr/draft.h"

enum {
    NOTE_EARLY_S = 60,
    NOTE_HINTS_MAX = 4,
    NOTE_SIZE_MAX = 2000
};

struct note {
    struct digest id;
    struct key payer;
    struct key receiver;
    struct digest from_circle;
    bool crosses;
    struct pin to_circle; /* within a circle, the id is from_circle and the genesis is zeros */
    struct url hints[NOTE_HINTS_MAX];
    size_t hint_count;
    struct amount amount;
    struct amount to_amount; /* within a circle, the same */
    bool has_quote;
    struct digest quote;
    int64_t created_at;
    int64_t expires;
    struct ref ref;
    struct salt salt;
};

/* Judges the form, but neither the id, the signature nor the lifetime. */
MUST_USE bool note_from_event(struct note *note, const struct event *event, struct error *error);

/* Whether it expires soon enough for a circle with this note_ttl_s. */
bool note_lives_within(const struct note *note, int64_t ttl_s);

/* Whether a block of this time may book it. */
bool note_is_due(const struct note *note, int64_t at);

/* The unsigned event that says all of `note` but its id. */
MUST_USE struct event *note_to_event(const struct note *note);

struct salt salt_from_token(const struct digest *circle, const struct key *payer,
                            const char *token);
