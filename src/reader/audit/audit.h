/* Replaying a circle from block 1 with every check, and comparing its seals and copies. */
#pragma once

#include "core/ledger/day.h"
#include "reader/prove/reader.h"

enum audit_status {
    AUDIT_INCOMPLETE,
    AUDIT_BROKEN,
    AUDIT_FORK,
    AUDIT_OK,
};

/* Blocks of which something is true. */
struct tally {
    int64_t count;
    int64_t first; /* a height, or 0 */
};

/* What a listed relay had when each block was audited. For the other blocks it gave no answer. */
struct audit_relay {
    struct url url;
    int64_t held;
    struct tally lacking;
};

struct audit {
    enum audit_status status;
    struct error why; /* unless it is ok */
    int64_t height;   /* the tip, or the first bad or missing block */
    int64_t blocks;   /* that are sound, from block 1 on */
    int64_t resumed;  /* how many of them an earlier run had checked */
    int64_t entries;

    struct audit_relay relays[RELAYS_MAX];
    size_t relay_count;
    struct tally thin; /* seen on too few relays to be final */

    int64_t seals; /* days whose seal agrees with the blocks */
    int64_t unsealed_days;
    struct day first_unsealed;
};

struct audit_progress {
    int64_t height;
    int64_t tip;
    int64_t seconds_left;
};

struct audit_setup {
    const char *folder; /* in which the progress is kept */
    bool full;          /* forgets the progress first */

    /* Called a few times a second, on the caller's thread. May be NULL. */
    void (*report)(void *context, const struct audit_progress *progress);
    void *context;
};

/*
 * True if there is a verdict, of which "incomplete" is one: relays that fail, a time-out and a
 * cancel all give that, and the next run goes on from there.
 */
MUST_USE bool audit_run(struct reader *reader, const struct audit_setup *setup,
                        struct patience patience, struct audit *audit, struct error *error);

/* As JSON spells it. */
const char *audit_status_name(enum audit_status status);
