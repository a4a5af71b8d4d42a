/* The inside of a reader, for the folders of `reader` alone. */
#pragma once

#include "reader/ask/circle.h"
#include "store/health.h"

/* A relay that this reader has asked. */
struct source {
    struct url url;
    int64_t row; /* in the store, or 0 until it is needed */
    struct relay_health health;
    bool health_changed;
    int64_t answered_ms; /* when it last answered this reader, or 0 */
    int64_t missed_ms;   /* how long it has been waited for in vain */
    int64_t missed_at_ms;
    bool is_current;    /* it showed the tip when all but one last answered for that */
    bool missed_moment; /* it was lingered for in vain, and hasn't answered since */
};

struct sources {
    struct source *items[RELAYS_MAX];
    size_t count;
};

/* A valid roles block that follows the office in hand, and waits for the search for a rival. */
struct succession {
    struct event *event;
    struct judgement judgement;
    struct sources
        witnessed_by; /* the relays that were asked for it, unless they are the listed ones */
};

void succession_clear(struct succession *succession);

/* The answers to the last question for the tip, which are counted on after its asker has left. */
struct roll_call {
    const struct question *question; /* NULL once it is gone */
    size_t answered;
};

struct reader {
    struct net *net;
    struct mailbox *mailbox; /* NULL without a net */
    bool allow_local;
    bool has_me;
    struct key me;
    struct link link;
    struct directory directory;
    struct evidence evidence;

    struct office **offices; /* oldest first */
    size_t office_count;
    struct succession succession; /* the lowest one seen, if its event is set */
    size_t own_lines_stored;      /* by this reader so far, to tell progress by */

    struct source **sources;
    size_t source_count;
    struct question *questions; /* that are open, newest first */
    int64_t drained_ms;         /* when the mailbox was last found empty */
    int64_t waited_ms;          /* for stragglers, since `waiting_since_ms` */
    int64_t waiting_since_ms;
    struct roll_call roll_call;
    int64_t node_epoch_ms; /* see call_node_epoch() */
};

/* Commits a transaction, and forgets what the reader took from it if that fails. */
MUST_USE bool reader_commit(struct reader *reader, struct error *error);

/* Adds as authors the signers of every office that the heights from this one up may have. */
void reader_add_signers(struct reader *reader, struct filter *filter, int64_t from);

/* Gives ERROR_CANCELLED or ERROR_TIMEOUT for a patience that is over. */
bool fail_to_wait(struct patience patience, struct error *error);

/* Gives ERROR_BROKEN, with the reason, for a stored block that is broken. */
bool fail_as_broken(struct reader *reader, int64_t height, struct error *error);
