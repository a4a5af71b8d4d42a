/* The practice circles and a scratch home, for as long as a demonstration lasts. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <sys/types.h>

/* Starts as `{0}`. */
struct demo {
    char *folder;     /* an empty home to use */
    char *link;       /* of the first circle; it needs allow_local */
    char *other_link; /* of the second */
    char *scratch;
    pid_t node;
    int node_output;
};

/* Runs `krog-node practice`, from beside this program or else from PATH, until it is ready. */
MUST_USE bool demo_start(struct demo *demo, struct patience patience, struct error *error);

/* Stops the circles and removes the home. */
void demo_clear(struct demo *demo);
