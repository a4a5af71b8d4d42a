/* A list that owns its events. */
#pragma once

#include "core/nostr/event.h"

/* `{0}` is an empty one. */
struct event_list {
    struct event **items;
    size_t count;
};

void event_list_clear(struct event_list *list);

/* Takes the event. */
void event_list_add(struct event_list *list, struct event *event);

/* Adds an array's events. False unless it is an array, and each item has an event's shape. */
MUST_USE bool event_list_from_json(struct event_list *list, const cJSON *json);

void json_put_event_list(struct buf *out, const char *key, const struct event_list *list);
