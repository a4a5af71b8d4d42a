/* The practice circles and a scratch home, for as long as a demonstration lasts. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <sys/types.h>

/* Starts as `{0}`. */
struct demo {
    char *scratch;         /* an empty folder, to stand for XDG_DATA_HOME */
    char *link;            /* of the first circle; it needs allow_local */
    char *other_link;      /* of the second */
    char *passphrase_file; /* so that nobody is asked for one */
    pid_t node;
    int node_input;
    int node_output;
};

/* Runs `krog-node practice`, from beside this program or else from PATH, until it is ready. */
MUST_USE bool demo_start(struct demo *demo, struct patience patience, struct error *error);

/* Has a made-up member pay a request's link in a moment. It never waits. */
void demo_pay_request(const struct demo *demo, const char *link);

/* Stops the circles and removes the scratch folder. */
void demo_clear(struct demo *demo);
