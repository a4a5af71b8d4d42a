/* NIP-01 filters: built by a reader, parsed by a relay, and matched by both. */
#pragma once

#include "core/nostr/event.h"

/* What every relay takes. */
enum {
    FILTERS_MAX = 10,
    FILTER_VALUES_MAX = 100, /* in all its lists together */
    FILTER_LIMIT_MAX = 500,
    /* Relays cut a limit without notice, so an answer with this many events may lack some. */
    FILTER_RESULTS_MIN = 100
};

#define FILTER_UNLIMITED SIZE_MAX /* for NIP-77 alone */

struct tag_filter {
    char name;
    char **values;
    size_t count;
};

/* `{0}` matches everything; an empty list and a time of 0 set no condition. */
struct filter {
    int *kinds;
    size_t kind_count;
    struct digest *ids;
    size_t id_count;
    struct key *authors;
    size_t author_count;
    struct tag_filter *tags;
    size_t tag_count;
    int64_t since;
    int64_t until;
    size_t limit; /* 0 asks only for events to come */
};

void filter_clear(struct filter *filter);
void filter_copy(struct filter *copy, const struct filter *filter);

/* Each leaves out a value that is there already. */
void filter_add_kind(struct filter *filter, int kind);
void filter_add_id(struct filter *filter, const struct digest *id);
void filter_add_author(struct filter *filter, const struct key *author);
void filter_add_tag(struct filter *filter, char name, const char *value);

bool filter_matches(const struct filter *filter, const struct event *event);

/* `{0}` is an empty one. */
struct filter_list {
    struct filter *items;
    size_t count;
};

void filter_list_clear(struct filter_list *list);

/* Adds filters of at most FILTER_VALUES_MAX values that match the same, each with its limit. */
void filter_split(struct filter_list *parts, const struct filter *filter);

void json_put_filter(struct buf *out, const struct filter *filter);

/* Fills an empty filter, to be cleared either way. A missing limit is FILTER_LIMIT_MAX. */
MUST_USE bool filter_from_json(struct filter *filter, const cJSON *json);
