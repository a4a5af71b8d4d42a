/* A private message, as NIP-17 writes it. It is never signed: its seal is. */
#pragma once

#include "core/ledger/office.h"
#include "core/nostr/event.h"

struct letter {
    struct digest id;
    struct key from;
    struct key to; /* the first, if it has several receivers */
    int64_t at;
    bool has_note; /* it claims to say what that payment is for */
    struct digest note;
    char *text; /* lines that are safe to show */
};

void letter_clear(struct letter *letter);

/* Fills an empty one, to be cleared either way. False unless it has a receiver and some text. */
MUST_USE bool letter_from_event(struct letter *letter, const struct event *event);

/* The event that says all of `letter` but its id. */
MUST_USE struct event *letter_to_event(const struct letter *letter);

/* The unsigned list that tells other clients to leave a key's wraps on this office's relays. */
MUST_USE struct event *letter_box_event(const struct key *owner, const struct office *office,
                                        int64_t now);
