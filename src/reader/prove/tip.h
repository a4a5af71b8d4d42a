/* Finding the present tip, past ties, noise and relays that lag. */
#pragma once

#include "reader/prove/survey.h"

/* What the first flight has shown. */
struct sighting {
    int64_t height; /* of the highest stored block */
    int64_t at;
    int64_t asked_to; /* the heights up to this one have been asked for by number */
    bool saw_noise;
    int64_t account_height; /* of the account's newest block that came, or 0 */
    size_t answered;
};

/* The one flight that is enough when nothing is new. `key` may be NULL. */
MUST_USE bool tip_sight(struct reader *reader, const struct key *key, struct patience patience,
                        struct sighting *sighting, struct error *error);

/* Asks on by height until nothing that was final at the sighting can be newer, and updates it. */
MUST_USE bool tip_confirm(struct reader *reader, struct patience patience,
                          struct sighting *sighting, struct error *error);
