/* One thing that a block books. Whether it may is for the rule book, in core/rules. */
#pragma once

#include "core/ledger/act.h"
#include "core/ledger/line.h"
#include "core/ledger/note.h"
#include "core/ledger/refusal.h"
#include "core/ledger/seal.h"

/* Beside each stand the fields of `struct entry` that it has. */
enum entry_type {
    ENTRY_UNKNOWN,
    ENTRY_GENESIS, /* office, act_event: the found act */
    ENTRY_ROLES,   /* office */
    ENTRY_JOIN,    /* key, limit, and perhaps invite and act */
    ENTRY_LEAVE,   /* key */
    ENTRY_LIMIT,   /* as a join */
    ENTRY_PAY,     /* note */
    ENTRY_XOUT,    /* note */
    ENTRY_XIN,     /* note, leg */
    ENTRY_REJ,     /* note, leg, reason */
    ENTRY_XDONE,   /* note, leg */
    ENTRY_XUNDO,   /* note, leg, reason, and perhaps seals */

    /* One of the following that is malformed is read as ENTRY_UNKNOWN. */
    ENTRY_OPENING,   /* key, act: the join that signs its opening balance */
    ENTRY_RESIGN,    /* key, act: the leave that gives its credit up */
    ENTRY_REFERENCE, /* key, service */

    /* The operator's, of which the last three prepare for a Heart. */
    ENTRY_WITHDRAW,   /* invite */
    ENTRY_INVITATION, /* invite, limit, opening, until */
    ENTRY_PARTNER,    /* partner, limit */
    ENTRY_CLEARING,   /* key */

    /* The Heart's */
    ENTRY_ACT,           /* act: any that moves nothing and admits nobody */
    ENTRY_DECISION,      /* proposal, result, why. What it does follows it */
    ENTRY_REKEY,         /* proposal, key, successor */
    ENTRY_CLOSE,         /* proposal, key */
    ENTRY_FEE,           /* proposal */
    ENTRY_FORWARD,       /* key: a former member's, to which money came back */
    ENTRY_PROJECT_OPEN,  /* proposal */
    ENTRY_PROJECT_PAY,   /* act */
    ENTRY_PROJECT_CLOSE, /* act */
    ENTRY_PROJECT_END,   /* proposal */

    ENTRY_TYPE_COUNT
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

enum decision_result {
    DECISION_FAILED,
    DECISION_EXPIRED,
    DECISION_STARTED, /* a fee, which takes many blocks */
    DECISION_DONE,
};

/* What a reference says of a membership. It ends at the block's `at`. */
struct service {
    int64_t joined_at;
    int64_t published; /* projects proposed */
    int64_t took_part; /* projects paid by */
};

/* To write one, borrow what it points to and don't clear it. One that was read is a block's. */
struct entry {
    enum entry_type type;
    const char *type_name; /* if it was read: as written, made safe to show */
    const struct move *moves;
    size_t move_count;

    struct key key;
    struct amount limit; /* which a join or limit has only in its line */
    const struct office *office;

    const struct note *note; /* or NULL */
    const struct event *note_event;
    struct leg leg;
    enum error_code reason;
    const struct seal_name *seals;
    size_t seal_count;

    const struct act *act; /* or NULL */
    const struct event *act_event;
    bool has_invite; /* for every type that has `invite` */
    struct key invite;
    struct amount opening;
    int64_t until;
    const struct link *partner; /* without hints, it is a partner no longer */

    struct digest proposal;
    enum decision_result result;
    enum refusal why; /* it failed */
    struct key successor;
    struct service service;
};

/* By how much it changes the account's balance. */
struct amount entry_change(const struct entry *entry, const struct account *account);

/* Whether this key has signed for all that the entry takes from its account. */
bool entry_is_ordered_by(const struct entry *entry, const struct key *key);

/* Whether it bears on the Heart's state. `origin` has a line in each block with such an entry. */
bool entry_concerns_heart(const struct entry *entry);

/* Fills an empty entry of this circle's block, to be cleared either way. Checks no signature. */
MUST_USE bool entry_from_json(struct entry *entry, const cJSON *json, const struct digest *circle,
                              struct error *error);
void entry_clear(struct entry *entry);

/* Writes one of a known type, as canonical JSON. */
void json_put_entry(struct buf *out, const char *key, const struct entry *entry);

/* As the wire spells a known type. */
const char *entry_type_name(enum entry_type type);

/* Whether an entry of this type sets its key's `limit` or `left`. */
bool entry_sets_line(enum entry_type type);

/* The one move that its type and its note or act call for, or false if they call for none. */
MUST_USE bool entry_move(struct move *move, const struct entry *entry);

/* The move of a balance to another account: backward if it is below 0, and false if it is 0. */
MUST_USE bool move_of_balance(struct move *move, struct account from, struct account to,
                              struct amount balance);
