#include "core/nostr/event_list.h"

#include "base/json_write.h"
#include "base/memory.h"

void event_list_clear(struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        event_free(list->items[i]);
    free(list->items);
    *list = (struct event_list){0};
}

void event_list_add(struct event_list *list, struct event *event)
{
    list->items = array_make_room(list->items, list->count, sizeof(struct event *));
    list->items[list->count++] = event;
}

bool event_list_from_json(struct event_list *list, const cJSON *json)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json) {
        struct event *event = event_from_json(item);
        if (!event)
            return false;
        event_list_add(list, event);
    }
    return cJSON_IsArray(json);
}

void json_put_event_list(struct buf *out, const char *key, const struct event_list *list)
{
    json_open_array(out, key);
    for (size_t i = 0; i < list->count; i++)
        json_put_event(out, NULL, list->items[i]);
    json_close_array(out);
}
