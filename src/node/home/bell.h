/*
 * How a command reaches the running node: a socket in its home. A ring makes the node look for
 * instructions, and is answered from memory, so also when the disk is full.
 */
#pragma once

#include "node/home/home.h"

struct bell_answer {
    bool runs;
    bool signs;
    struct error trouble; /* ERROR_NONE while it starts, or if all is well */
};

struct bell;

/* For the process with the lock. `answer` is called for each ring, on the bell's own thread. */
MUST_USE struct bell *bell_hang(const struct node_home *home,
                                void (*answer)(void *context, struct bell_answer *answer),
                                void *context, struct error *error);
void bell_free(struct bell *bell);
DEFINE_OWNED(bell)

struct bell_answer bell_ring(const struct node_home *home);
