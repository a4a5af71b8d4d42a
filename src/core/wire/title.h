/* A project's title, which stands beside the ledger since no act carries free text. */
#pragma once

#include "base/error.h"
#include "core/nostr/filter.h"

enum {
    TITLE_SIZE = 201
};

struct title {
    struct digest circle;
    struct digest project;
    struct key author;     /* it counts only from the project's lead, or else its proposer */
    char text[TITLE_SIZE]; /* safe to show */
};

/* Judges the form, the id and the signature. Of an author's, event_replaces() picks one. */
MUST_USE bool title_from_event(struct title *title, const struct event *event);

/* The unsigned event, or NULL if the text is empty or too long. It is made safe to show. */
MUST_USE struct event *title_to_event(const struct digest *circle, const struct digest *project,
                                      const struct key *author, const char *text, int64_t now,
                                      struct error *error);

/* The titles of these projects, for the caller to clear and to add the authors to. */
MUST_USE struct filter query_titles(const struct digest *projects, size_t count);
