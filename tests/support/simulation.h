/*
 * Witnesses that run consensus/agreement.c on a network that exists only in a seeded queue of
 * events. Storms, in which anything may fail, take turns with calms, in which at most f do.
 */
#pragma once

#include "base/lang.h"

enum liars {
    LIARS_NONE,     /* f witnesses stay down through each calm instead */
    LIARS_TWINS,    /* f keys each run twice, and each copy is honest by itself */
    LIARS_SCRIPTED, /* f keys sign whatever suits them, and tell each witness something else */
    LIARS_COUNT
};

struct scenario {
    uint64_t seed;
    size_t witnesses; /* 4 or 7 */
    enum liars liars;
    int64_t heights;
    int64_t crash_at_write; /* beside the random crashes: at this write of the run, if not 0 */
};

struct findings {
    const char *broken; /* the promise that was broken, or NULL */
    int64_t heights;
    int64_t highest_round;
    size_t payments;
    size_t writes;
    size_t crashes;
    size_t waits_for_author;
    size_t recoveries;
    size_t double_votes; /* that honest witnesses kept as evidence */
};

struct findings simulate(const struct scenario *scenario);
