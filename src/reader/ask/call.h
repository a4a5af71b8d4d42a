/* Calling the circle's node, of whose answers nothing is trusted. The office must be known. */
#pragma once

#include "core/wire/api.h"
#include "reader/ask/circle.h"

/* Fills `answer`, for the caller to clear, or fails if none came. It may be ANSWER_NONE. */
MUST_USE bool call_node(struct reader *reader, const struct api_request *request,
                        struct patience patience, struct api_answer *answer, struct error *error);

/* The node's clock, as the `epoch_ms` of its last answer to such a call; 0 if that told none. */
int64_t call_node_epoch(const struct reader *reader);

/* A call in two steps, so that the caller can ask the relays meanwhile. */
struct node_call;

MUST_USE struct node_call *node_call_new(struct reader *reader, const struct api_request *request,
                                         struct error *error);
void node_call_free(struct node_call *call);
DEFINE_OWNED(node_call)

/* After ERROR_TIMEOUT it can be called again; after an answer or another error it can't. */
MUST_USE bool node_call_wait(struct node_call *call, struct patience patience,
                             struct api_answer *answer, struct error *error);
