/* Events and filters as terms, by which stored and live events are matched alike. Pure. */
#pragma once

#include "core/nostr/filter.h"

enum {
    TERM_KEY_SIZE = 16
};

/* Secret, so that nobody can make two values collide. */
struct term_key {
    uint8_t bytes[TERM_KEY_SIZE];
};

/* A keyed hash that stands for an id, an author, a one-letter tag's value, or a place. */
typedef uint64_t term;

/* Sorted, and each once. `{0}` is none. */
struct terms {
    term *items;
    size_t count;
};

void terms_clear(struct terms *terms);
MUST_USE struct terms terms_of_event(const struct term_key *key, const struct event *event);

term term_of_id(const struct term_key *key, const struct digest *id);
term term_of_author(const struct term_key *key, const struct key *author);
term term_of_tag(const struct term_key *key, char name, const char *value);

/* What an author's replaceable events of one kind compete for. `name` is "" or their `d`. */
term term_of_place(const struct term_key *key, const struct key *author, const char *name);

/* That name, or NULL if the event competes with none. */
const char *event_place_name(const struct event *event);

/* A filter: an event passes if it has a term of each list. */
struct sieve {
    int64_t since;
    int64_t until;
    size_t limit;
    int *kinds; /* sorted; none stands for all */
    size_t kind_count;
    struct terms *lists; /* the first is the one that the fewest events are likely to meet */
    size_t list_count;
    bool is_by_id; /* the first list */
};

MUST_USE struct sieve sieve_of(const struct term_key *key, const struct filter *filter);
void sieve_clear(struct sieve *sieve);

/* The memory that it takes. */
size_t sieve_size(const struct sieve *sieve);

bool sieve_takes_kind(const struct sieve *sieve, int kind);
bool sieve_passes(const struct sieve *sieve, int kind, int64_t created_at,
                  const struct terms *terms);
