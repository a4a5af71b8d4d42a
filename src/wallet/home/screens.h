/* What the command line hands to the full-screen wallet, since neither includes the other. */
#pragma once

#include "wallet/home/demo.h"
#include "wallet/home/homes.h"

struct screen_request {
    struct home_choice home;
    const char *link;   /* to offer for review, or NULL */
    const char *screen; /* to open on, such as "till"; or NULL */
    const char *passphrase_file;
    const struct directory *directory; /* for each wallet, or NULL */
    const struct demo *demo;           /* NULL unless it is a demonstration */
    bool offline;
    bool allow_local;
    bool plain;
};

/* Runs the screens, and gives the exit status. */
typedef int screen_runner(const struct screen_request *request);
