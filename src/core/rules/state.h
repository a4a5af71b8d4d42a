/* All that follows from a circle's blocks: the one state of a booker, a witness and an audit. */
#pragma once

#include "core/ledger/block.h"
#include "core/ledger/tree.h"
#include "core/rules/traces.h"

/* Where traces are kept that aren't in memory. store/state_rows.h makes one. */
struct archive {
    /* Appends the trace's bytes, if it has one. */
    void (*recall)(void *context, const struct trace_name *name, struct buf *bytes);

    /* Puts every trace of the kind into the set. */
    void (*list)(void *context, enum trace_kind kind, struct trace_set *set);
    void *context;
};

/*
 * `{0}` comes before block 1. To load one, set the tip, the office, the tree and the archive.
 * Traces grow with every payment, so store `traces` from time to time, and clear them.
 */
struct state {
    struct chain_tip tip;
    struct office *office; /* of the next block */
    struct tree *tree;
    struct trace_set traces;   /* which hide those below and in the archive */
    const struct state *below; /* or NULL */
    struct archive archive;    /* or `{0}` */
};

void state_clear(struct state *state);

/* What one block does to a state. To drop the block, clear this. */
struct effect {
    struct chain_tip tip;
    struct office *office; /* that it books, or NULL */
    struct tree *tree;
    struct line *lines; /* its own, sorted */
    size_t line_count;
    struct trace_set traces; /* those that it changes */
};

void effect_clear(struct effect *effect);

/* Moves the state on. Whoever has stored the effect's traces may clear them first. */
void state_advance(struct state *state, const struct effect *effect);

/* The state as it will be. It borrows from both, and isn't cleared. */
struct state state_after(const struct state *state, const struct effect *effect);

/* A codec that reads the trace, which has no bytes if there is none. */
MUST_USE struct codec state_read(const struct state *state, struct trace_name name);

/* Sets the trace to what the codec has written, or erases it if that is nothing. */
void state_write(struct state *state, struct trace_name name, const struct codec *codec);

/* Calls `visit` with a codec for each trace of the kind, in no order. */
void state_each(const struct state *state, enum trace_kind kind,
                void (*visit)(struct codec *codec, void *context), void *context);

/* A trace that is one number, which is 0 if there is none. */
int64_t state_number(const struct state *state, struct trace_name name);
void state_set_number(struct state *state, struct trace_name name, int64_t number);

/* The block that has booked something that can be booked once, and the note or act that did. */
struct booked {
    int64_t height; /* 0 if none has */
    struct digest id;
};

struct booked state_booked(const struct state *state, struct trace_name name);
void state_set_booked(struct state *state, struct trace_name name, struct booked booked);

/* For TRACE_SALT, TRACE_ANSWER or TRACE_SETTLEMENT. */
struct trace_name trace_of_note(enum trace_kind kind, const struct note *note);

/* The height that booked the act, or 0. */
int64_t state_act_height(const struct state *state, const struct digest *act);

/* What our members have sold to a circle, less what they have bought or are buying there. */
struct amount state_trade(const struct state *state, const struct digest *circle);

/* An xout that has neither its xdone nor its xundo. */
struct open_leg {
    int64_t height;
    int64_t at;
    struct event *note;
};

void state_set_open_leg(struct state *state, const struct event *note, int64_t height, int64_t at);

/* The oldest first. */
MUST_USE struct open_leg *state_open_legs(const struct state *state, size_t *count);
void open_legs_free(struct open_leg *legs, size_t count);

/* What a line doesn't say of a key that is or was a member's. All is 0 for any other. */
struct tenure {
    struct key key;
    int64_t join_height; /* of its last join entry */
    int64_t join_at;
    int64_t since_height; /* the same, or that of the key that it replaced */
    int64_t since_at;
    int64_t open_legs;
    int64_t reference_height; /* of its last reference, or 0 */
    bool is_retired;          /* the Heart closed or replaced it, so it never comes back */
    bool has_successor;
    struct key successor;
};

struct tenure state_tenure(const struct state *state, const struct key *key);
void state_set_tenure(struct state *state, struct tenure tenure);

/* The keys whose references the block books. The caller frees them. */
MUST_USE struct key *effect_references(const struct effect *effect, size_t *count);

/* The key that has replaced this one last, or itself. */
struct key state_heir(const struct state *state, const struct key *key);

enum {
    PROJECTS_LISTED_MAX = 100
};

struct project_list {
    int64_t count;
    struct digest newest[PROJECTS_LISTED_MAX]; /* the newest first */
};

/* The projects that a member has proposed, and been paid by. */
struct project_lists {
    struct project_list published;
    struct project_list took_part;
};

struct project_lists state_project_lists(const struct state *state, const struct key *key);
void state_set_project_lists(struct state *state, const struct key *key,
                             struct project_lists *lists);
