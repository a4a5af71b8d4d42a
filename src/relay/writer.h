/*
 * The one thread that writes a relay's database. It judges all that wait, commits them together,
 * and only then hands them back.
 */
#pragma once

#include "base/clock.h"
#include "relay/gate.h"
#include "relay/shelf.h"

#include <sys/queue.h>

enum writing_outcome {
    WRITING_FAILED, /* the disk's fault, and not the event's */
    WRITING_REFUSED,
    WRITING_KNOWN,
    WRITING_NEW,
};

/* An event on its way to the writer and back. */
struct writing {
    STAILQ_ENTRY(writing) link;
    struct event *event;
    size_t size;
    struct bearer bearer;
    struct session *session; /* that it goes back to, or NULL */
    struct copying *copying; /* that waits for it, or NULL */

    enum writing_outcome outcome;
    const char *reason;
    bool is_of_office; /* only the circle's own keys could have made it */
    struct buf json;   /* of a new one */
    struct terms terms;
};

/* Takes the event. */
MUST_USE struct writing *writing_new(struct event *event, size_t size, struct bearer bearer);
void writing_free(struct writing *writing);
DEFINE_OWNED(writing)

struct writer_setup {
    const char *path;
    bool takes_all; /* that is authentic, and timely, in the place of the write policy: for practice
                     */
    bool keeps_nothing; /* it only learns what the policy must know */
    enum durability durability;
    struct cancel *bell; /* raised when writer_take() has something; NULL if nobody takes */
};

struct writer;

MUST_USE struct writer *writer_new(const struct writer_setup *setup, struct error *error);

/* Finishes all that it was given. It can then only be taken from, and freed. */
void writer_stop(struct writer *writer);
void writer_free(struct writer *writer);
DEFINE_OWNED(writer)

/* Takes it, unless too much waits. Urgent ones go first, and each sort keeps its order. */
MUST_USE bool writer_put(struct writer *writer, struct writing *writing, bool is_urgent);

/* The next that is finished, or NULL. */
MUST_USE struct writing *writer_take(struct writer *writer);

/*
 * Writes copies of events for this process, in their order, and waits. It fails only for the disk.
 * `held`, unless NULL, is told how many of them the relay holds now.
 */
MUST_USE bool writer_copy(struct writer *writer, struct event *const *events, size_t count,
                          size_t *held, struct error *error);

/* False, with the reason, if its last write failed. */
bool writer_is_well(struct writer *writer, struct error *error);
