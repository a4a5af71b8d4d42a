/* Asking each relay for blocks, seals and chunks drawn at random, to see what it really keeps. */
#pragma once

#include "core/ledger/archives.h"
#include "reader/prove/reader.h"
#include "reader/sample/tally.h"

enum {
    SAMPLE_USUAL = 20,
    SAMPLE_MAX = 1000
};

struct sampled_relay {
    struct url url;
    const char *operator_name; /* others' text, which lasts with the reader; NULL for an archive */
    size_t held;
    int64_t first_lacking; /* the lowest height that it didn't give, or 0 */
    enum fault fault;      /* why it wasn't asked for all */
    int64_t round_trip_ms; /* until its first answer */
};

struct sample {
    size_t blocks; /* how many of each were drawn */
    size_t seals;
    size_t chunks;
    size_t asked; /* all of those */
    struct sampled_relay relays[RELAYS_MAX + ARCHIVES_MAX];
    size_t relay_count;
};

/*
 * Draws `size` heights, and a quarter as many seals, and chunks of the newest snapshot, as far as
 * there are so many. Only what verifies is held: a chunk by its signature, and by the seal's root
 * too if all were drawn. The result is added to each relay's record.
 */
MUST_USE bool sample_take(struct reader *reader, size_t size, struct patience patience,
                          struct sample *sample, struct error *error);

/* What one relay did, in words, for the caller to free. */
MUST_USE char *sample_text(const struct sample *sample, const struct sampled_relay *relay);
