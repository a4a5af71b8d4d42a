/* Examining all that a circle's node depends on, whether or not it runs. */
#pragma once

#include "core/ledger/office.h"
#include "node/home/setup.h"

enum diagnosis_level {
    LEVEL_OK,
    LEVEL_WARNING,
    LEVEL_PROBLEM
};

struct diagnosis {
    const char *check;   /* its name in JSON, such as "reach" */
    const char *subject; /* a URL of the office's, or NULL */
    enum diagnosis_level level;
    const char *message; /* what was found, and what to do */
};

struct doctor {
    const struct node_setup *setup;
    struct db *db;
    const struct office *office;
    struct cancel *cancel;
    bool repairs; /* sends the relays the copies that they lack */

    /* Told each result as it is found. */
    void (*report)(void *context, const struct diagnosis *diagnosis);
    void *context;
};

void doctor_examine(const struct doctor *doctor);
