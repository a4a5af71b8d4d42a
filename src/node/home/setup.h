/* What every part of a node is given: its home, the network and the log. */
#pragma once

#include "net/client/net.h"
#include "node/home/home.h"

#include <stdio.h>

struct node_setup {
    const struct node_home *home; /* locked; it and all below outlive the node */
    struct net *net;
    bool allow_local;
    FILE *log; /* or NULL */

    /* What the operator may override before anything is signed. */
    bool force;                /* enough relays will do for all, and the clock is right */
    const struct url *excused; /* a relay that needn't answer, or NULL */

    /* Without this it only carries out instructions and publishes. */
    bool serves;
    bool hands_over;   /* a leader that is stopped first sees that another leads */
    const char *rates; /* a file or a URL, or NULL */
};

/* One line, with the time. */
void setup_log(const struct node_setup *setup, const char *format, ...) PRINTF_LIKE(2, 3);

/* A connection for one thread; NULL, and a line in the log, if it can't be opened. */
MUST_USE struct db *setup_connect(const struct node_setup *setup);
