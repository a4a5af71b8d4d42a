/*
 * One question put to several relays at once, and each one's answer. It knows events, and not
 * what they mean. A question that its asker has left stays open for the answers that come late.
 */
#pragma once

#include "core/nostr/event.h"
#include "reader/ask/state.h"

enum {
    QUESTION_PARTS = 2
};

enum answer_state {
    ANSWER_OWED,
    ANSWER_GIVEN,
    ANSWER_FAILED
};

struct relay_answer {
    struct source *source;
    enum answer_state state;
    enum fault fault;
    net_ticket tickets[QUESTION_PARTS]; /* 0 once ended */
    int64_t heard_ms;

    struct event_list events;    /* that match a filter, and haven't been taken yet */
    size_t bytes;                /* of memory that they have taken */
    size_t matched[FILTERS_MAX]; /* how many came for each filter */
    int64_t oldest;              /* the lowest created_at among them all */
    size_t strays;               /* how many came that match no filter */
    int64_t oldest_sent;         /* with those too */
};

/* What may be done with the blocks in a question's answers. */
enum question_use {
    USE_NONE,  /* nothing: they are the asker's */
    USE_KNOWN, /* store those up to the tip, since the office above it isn't confirmed */
    USE_ALL,
};

struct question {
    struct reader *reader;
    struct question *next;
    struct filter filters[FILTERS_MAX];
    size_t filter_count;
    struct relay_answer answers[RELAYS_MAX];
    size_t answer_count;
    int64_t asked_ms;
    bool left;

    /* Set by the asker, and by intake. */
    enum question_use use;
    bool is_bulk; /* witnesses are counted only to a quorum, until reader_confirmed() is asked */
    int64_t newest[RELAYS_MAX]; /* each answer's highest block with a quorum */
    int64_t found[FILTERS_MAX]; /* each filter's highest valid block */
    bool saw_noise;
};

/* Sends the first `split` filters as one REQ, and any others as a second. They are copied. */
MUST_USE struct question *question_new(struct reader *reader, const struct sources *sources,
                                       const struct filter *filters, size_t count, size_t split);

/* The asker leaves. The question lasts while answers that may be used are owed. */
void question_free(struct question *question);
DEFINE_OWNED(question)

size_t question_count(const struct question *question, enum answer_state state);

/* Waits for one thing to happen to any of the reader's questions; false if the patience ends. */
MUST_USE bool questions_advance(struct reader *reader, struct patience patience);

/* Takes what has come for them, and waits for nothing. */
void questions_drain(struct reader *reader);

/* Waits until so many have answered (true), or no more can. */
MUST_USE bool question_await(struct question *question, size_t needed, struct patience patience);

/*
 * Enough answers meet every final block, but only just: two relays that lag may be the quickest. So
 * before "there is no more" is believed, this waits a few seconds for all but one to have answered.
 * A relay that has let it wait in vain gets no second wait for a while, and the waits add up to no
 * more than one if the quick relays have shown the tip.
 */
void question_await_most(struct question *question, struct patience patience);

/* Gives the relays that are only a little slower than the rest a moment to answer too. */
void question_linger(struct question *question, struct patience patience);

/* Moves the authentic events of its answers to `found`, each once. */
void question_gather(struct question *question, struct event_list *found);

/* Says how few answered, and what was wrong with one that didn't. */
bool question_fail(const struct question *question, size_t needed, struct patience patience,
                   struct error *error);

/* Counts as silent, before their time is up, the relays that have owed an answer for a while. */
void questions_give_up(struct reader *reader);

/* Frees the questions that were left and are done with; with `all`, also those that aren't. */
void questions_sweep(struct reader *reader, bool all);
