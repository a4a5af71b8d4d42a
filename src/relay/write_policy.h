/* What a circle's relay takes, and from whom. Pure: the facts come in, and a verdict goes out. */
#pragma once

#include "core/ledger/office.h"

enum {
    KIND_VANISH = 62,
    KIND_PASSING_PROBE = 24391,

    AHEAD_S_MAX = 900,
    EPHEMERAL_AGE_S_MAX = 60
};

/* The values are stored: only append. */
enum role {
    ROLE_MEMBER,
    ROLE_CANDIDATE, /* has offered to witness */
    ROLE_SIGNER,    /* from here on, the ledger's own keys */
    ROLE_PROPOSER,
    ROLE_CIRCLE_KEY,
    ROLE_FOUNDER,
    ROLE_COUNT
};

/* Until when a key has each role: NEVER while it lasts, and 0 if it has never had it. */
struct role_standing {
    int64_t until[ROLE_COUNT];
};

bool standing_has_ledger_key(const struct role_standing *standing);

/* What a root relay has seen first of the circle that a found act, a record or a head is about. */
struct first_seen {
    bool has_founder;
    struct key founder;
    bool has_genesis;
    struct digest genesis;
    bool founder_has_another; /* the one whom the event names */
};

struct write_rules {
    bool is_root;      /* it keeps the directory of all circles */
    bool takes_others; /* events that are no business of a circle's */
};

struct write_facts {
    struct write_rules rules;
    int64_t now;
    const struct pin *circle;    /* the hosted one that the event names, or NULL */
    const struct office *office; /* of that circle, which the event claims; or NULL */
    int64_t office_last_height;  /* of the block that ends it, or NEVER */
    struct role_standing author; /* in that circle, or in any if it names none */
    bool receiver_is_member;     /* its one `p`; likewise */
    bool is_relied_on;           /* by an entry of a hosted circle */
    bool proves_new_fork;        /* a statement's blocks are held, and no other names both */
    bool aims_at_guarded;        /* a deletion would take an event that `is_guarded` */
    struct first_seen first_seen;
};

/* Whose share of the disk an event takes. */
enum ration {
    RATION_NONE,
    RATION_AUTHOR,
    RATION_RECEIVER,
    RATION_STRANGERS, /* of the circle, together */
    RATION_CANDIDATES,
    RATION_RELIANCE, /* the copies of one block or quote */
    RATION_DIRECTORY,
};

struct ration_terms {
    int64_t bytes; /* in each period */
    int64_t period_s;
    int64_t client_bytes; /* that one client may bring in a day; or 0 */
    bool is_passing;      /* its events are dropped after the period */
};

struct ration_terms ration_terms(enum ration ration);

struct write_verdict {
    enum {
        WRITE_REFUSED,
        WRITE_TAKEN,
        WRITE_LEFT_ALONE, /* one of the others, and unchecked */
    } type;
    const char *reason; /* of a refusal, with its NIP-01 prefix */
    enum ration ration;
    bool is_guarded; /* nobody may delete it */
    int64_t expires; /* when to drop one that is taken, or NEVER */
};

struct write_verdict write_policy_judge(const struct event *event, const struct write_facts *facts);

/* In the place of the policy, for a relay that is open to all. */
struct write_verdict write_policy_take_any(const struct event *event, int64_t now);

/* Whether the kind is the protocol's, or kept for it. */
bool kind_is_of_ledger(int kind);
bool kind_is_ephemeral(int kind);

/* Whether its author offers to witness. Judges nothing else. */
bool event_is_offer(const struct event *event);
