/* One thing that a block books. */
#pragma once

#include "core/ledger/line.h"
#include "core/ledger/note.h"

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

/* Fills an empty entry of this circle's block, to be cleared either way. Checks no signature. */
MUST_USE bool entry_from_json(struct entry *entry, const cJSON *json, const struct digest *circle,
                              struct error *error);
void entry_clear(struct entry *entry);

/* As the wire spells a known type. */
const char *entry_type_name(enum entry_type type);

/* Whether an entry of this type has `key`; `note`; `leg`; `reason`. */
bool entry_has_key(enum entry_type type);
bool entry_has_note(enum entry_type type);
bool entry_has_leg(enum entry_type type);
bool entry_has_reason(enum entry_type type);

/* The one move of a known type, or false if it has none. `note` is NULL if it has none. */
MUST_USE bool entry_move(struct move *move, enum entry_type type, const struct note *note);

/* An event inside an entry, which has exactly the seven keys; else NULL. */
MUST_USE struct event *entry_embedded_event(const cJSON *json);
