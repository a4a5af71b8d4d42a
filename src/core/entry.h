/* One thing that a block books. */
#pragma once

#include "core/line.h"
#include "core/note.h"

enum entry_type {
    ENTRY_UNKNOWN,
    ENTRY_GENESIS,
    ENTRY_ROLES,
    ENTRY_JOIN,
    ENTRY_LEAVE,
    ENTRY_LIMIT,
    ENTRY_PAY,
    ENTRY_XOUT,
    ENTRY_XIN,
    ENTRY_REJ,
    ENTRY_XDONE,
    ENTRY_XUNDO,
};

struct move {
    struct account from;
    struct account to;
    struct amount amount;
};

/* The other circle's block that an entry rests on. */
struct leg {
    struct pin circle;
    struct digest digest;
    int64_t height;
};

struct entry {
    enum entry_type type;
    char *type_name; /* as written, made safe to show */
    struct move *moves;
    size_t move_count;
    struct key key;           /* of join, leave and limit */
    struct note *note;        /* or NULL */
    struct event *note_event; /* or NULL */
    struct leg leg;           /* of xin, rej, xdone and xundo */
    enum error_code reason;   /* of rej and xundo */
};

/* By how much it changes the account's balance. */
struct amount entry_change(const struct entry *entry, const struct account *account);
