/*
 * What is carried to a signing box, and back. The way there is one JSON file with unsigned events
 * and their evidence; the way back is plain signed events, one a line. Reading judges only form.
 */
#pragma once

#include "core/ledger/proof.h"
#include "core/wire/lineage.h"

enum {
    CARRIED_SIZE_MAX = 64 << 20,
    CARRIED_EVENTS_MAX = 10000,
    CARRIED_CIRCLES_MAX = 64,
};

/* A struct proof is large, so a file's thousands stay as text until each is checked. */
struct carried_proof {
    struct key key;
    char *json;
};

struct carried_circle {
    struct lineage lineage; /* of the block that the proofs lead to */
    struct event *quote;    /* or NULL */
    struct carried_proof *proofs;
    size_t proof_count;
};

/* `{0}` is an empty one. */
struct carried {
    struct event_list unsigned_events;
    struct event_list signed_events; /* from an earlier trip with the same token */
    struct carried_circle *circles;  /* the payer's comes first */
    size_t circle_count;
};

void carried_clear(struct carried *carried);

/* Appends an empty circle. It moves when the next is added. */
struct carried_circle *carried_add_circle(struct carried *carried);
void carried_add_proof(struct carried_circle *circle, const struct key *key,
                       const struct proof *proof);

/* Judges a proof against a valid block, and gives the line if it is present. */
MUST_USE enum proof_verdict carried_check_proof(const struct carried_proof *proof,
                                                const struct block *block, struct line *line);

/* Appends the file. */
void carried_write(struct buf *out, const struct carried *carried);

/* Fills an empty one, which is to be cleared either way. Each unsigned event's id holds. */
MUST_USE bool carried_parse(struct carried *carried, const char *text, size_t length,
                            struct error *error);

/* Names all that is to be signed, in few enough characters to compare on two screens. */
struct hex_text carried_code(const struct carried *carried);

/* Appends the events, one a line. */
void carried_write_signed(struct buf *out, const struct event_list *events);

/* Adds at least one event from such lines, or from a JSON array. Checks no signature. */
MUST_USE bool carried_parse_signed(struct event_list *events, const char *text, size_t length,
                                   struct error *error);
