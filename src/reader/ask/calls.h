/* Many requests to one circle at once, so that thousands don't cost a round trip each. */
#pragma once

#include "core/wire/api.h"
#include "reader/ask/circle.h"

struct calls {
    size_t count;
    void *context;
    struct api_request (*request)(void *context, size_t index); /* borrows what it points to */
    void (*answered)(void *context, size_t index, const struct api_answer *answer);
};

/*
 * Makes the calls to the node, and slows down when it is busy. It gives up on a node that keeps
 * failing, so some may stay unanswered. The office must be known.
 */
MUST_USE bool calls_run(struct reader *reader, const struct calls *calls, struct patience patience,
                        struct error *error);

/* Sends events to all listed relays. True if each was accepted by one of them. */
bool calls_publish(struct reader *reader, struct event *const *events, size_t count,
                   struct patience patience);
