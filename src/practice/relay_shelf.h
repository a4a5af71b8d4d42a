/* The built-in relay's events, indexed by id, author, kind and one-letter tags. */
#pragma once

#include "core/nostr/filter.h"

struct shelf;

/* A stored event. It lasts as long as the shelf, also when it has been replaced. */
struct shelved;

MUST_USE struct shelf *shelf_new(void);
void shelf_free(struct shelf *shelf);

enum shelving {
    SHELVED_NEW,
    SHELVED_BEFORE,
    SHELVED_OUTDATED, /* a newer event has its place */
};

/* `json` is the event's text. */
enum shelving shelf_add(struct shelf *shelf, const struct event *event, const struct buf *json);

struct shelved_list {
    const struct shelved **items;
    size_t count;
};

/* Fills an empty list with the newest matches of each filter, newest first and each once. */
void shelf_find(const struct shelf *shelf, const struct filter *filters, size_t count,
                struct shelved_list *found);

const char *shelved_json(const struct shelved *shelved);
