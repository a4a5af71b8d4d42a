#include "core/nostr/filter.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    PARSED_VALUES_MAX = 2000 /* in a list, which also bounds the search for repeats */
};

void filter_clear(struct filter *filter)
{
    for (size_t i = 0; i < filter->tag_count; i++) {
        for (size_t j = 0; j < filter->tags[i].count; j++)
            free(filter->tags[i].values[j]);
        free(filter->tags[i].values);
    }
    free(filter->tags);
    free(filter->kinds);
    free(filter->ids);
    free(filter->authors);
    *filter = (struct filter){0};
}

static bool lists(const void *items, size_t count, const void *item, size_t size)
{
    for (size_t i = 0; i < count; i++)
        if (memcmp((const char *)items + i * size, item, size) == 0)
            return true;
    return false;
}

static bool lists_value(const struct tag_filter *tag, const char *value)
{
    for (size_t i = 0; i < tag->count; i++)
        if (text_equal(tag->values[i], value))
            return true;
    return false;
}

void filter_add_kind(struct filter *filter, int kind)
{
    if (!lists(filter->kinds, filter->kind_count, &kind, sizeof kind))
        ARRAY_PUSH(filter->kinds, filter->kind_count, kind);
}

void filter_add_id(struct filter *filter, const struct digest *id)
{
    if (!lists(filter->ids, filter->id_count, id, sizeof *id))
        ARRAY_PUSH(filter->ids, filter->id_count, *id);
}

void filter_add_author(struct filter *filter, const struct key *author)
{
    if (!lists(filter->authors, filter->author_count, author, sizeof *author))
        ARRAY_PUSH(filter->authors, filter->author_count, *author);
}

void filter_add_tag(struct filter *filter, char name, const char *value)
{
    size_t index = 0;
    while (index < filter->tag_count && filter->tags[index].name != name)
        index++;
    if (index == filter->tag_count)
        ARRAY_PUSH(filter->tags, filter->tag_count, (struct tag_filter){.name = name});
    struct tag_filter *tag = &filter->tags[index];
    if (!lists_value(tag, value))
        ARRAY_PUSH(tag->values, tag->count, xstrdup(value));
}

void filter_list_clear(struct filter_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        filter_clear(&list->items[i]);
    free(list->items);
    *list = (struct filter_list){0};
}

/* A filter's lists by number. Those of its tags follow. */
enum {
    LIST_KINDS,
    LIST_IDS,
    LIST_AUTHORS,
    LIST_TAGS
};

static size_t list_length(const struct filter *filter, size_t list)
{
    const size_t lengths[] = {filter->kind_count, filter->id_count, filter->author_count};
    return list < LIST_TAGS ? lengths[list] : filter->tags[list - LIST_TAGS].count;
}

/* Adds the values of a list from `first` to before `end`. */
static void copy_values(struct filter *copy, const struct filter *filter, size_t list, size_t first,
                        size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (list == LIST_KINDS)
            filter_add_kind(copy, filter->kinds[i]);
        else if (list == LIST_IDS)
            filter_add_id(copy, &filter->ids[i]);
        else if (list == LIST_AUTHORS)
            filter_add_author(copy, &filter->authors[i]);
        else
            filter_add_tag(copy, filter->tags[list - LIST_TAGS].name,
                           filter->tags[list - LIST_TAGS].values[i]);
    }
}

/* A copy that has only some values of one list. */
static struct filter slice(const struct filter *filter, size_t cut, size_t first, size_t end)
{
    struct filter copy = {.since = filter->since, .until = filter->until, .limit = filter->limit};
    for (size_t list = 0; list < LIST_TAGS + filter->tag_count; list++)
        copy_values(&copy, filter, list, list == cut ? first : 0,
                    list == cut ? end : list_length(filter, list));
    return copy;
}

void filter_copy(struct filter *copy, const struct filter *filter)
{
    *copy = slice(filter, LIST_KINDS, 0, filter->kind_count);
}

/* Cuts the longest list of each part that is too large into equal pieces, until none is. */
void filter_split(struct filter_list *parts, const struct filter *filter)
{
    size_t next = parts->count;
    ARRAY_PUSH(parts->items, parts->count, slice(filter, LIST_KINDS, 0, filter->kind_count));
    while (next < parts->count) {
        struct filter part = parts->items[next];
        size_t longest = 0;
        size_t values = 0;
        for (size_t list = 0; list < LIST_TAGS + part.tag_count; list++) {
            values += list_length(&part, list);
            if (list_length(&part, list) > list_length(&part, longest))
                longest = list;
        }
        size_t length = list_length(&part, longest);
        if (values <= FILTER_VALUES_MAX || length < 2) {
            next++;
            continue;
        }
        size_t room = FILTER_VALUES_MAX - min_size(values - length, FILTER_VALUES_MAX / 2 + 1);
        size_t pieces = max_size(2, (length + room - 1) / room);
        parts->items[next] = slice(&part, longest, 0, length / pieces);
        for (size_t i = 1; i < pieces; i++)
            ARRAY_PUSH(parts->items, parts->count,
                       slice(&part, longest, length * i / pieces, length * (i + 1) / pieces));
        filter_clear(&part);
    }
}

static bool admits(const void *items, size_t count, const void *item, size_t size)
{
    return count == 0 || lists(items, count, item, size);
}

static bool tag_filter_matches(const struct tag_filter *wanted, const struct event *event)
{
    const char name[] = {wanted->name, '\0'};
    for (size_t i = 0; i < event->tag_count; i++)
        if (tag_is(&event->tags[i], name) && lists_value(wanted, tag_value(&event->tags[i], 1)))
            return true;
    return false;
}

bool filter_matches(const struct filter *filter, const struct event *event)
{
    if (event->created_at < filter->since || (filter->until && event->created_at > filter->until))
        return false;
    if (!admits(filter->kinds, filter->kind_count, &event->kind, sizeof event->kind) ||
        !admits(filter->ids, filter->id_count, &event->id, sizeof event->id) ||
        !admits(filter->authors, filter->author_count, &event->author, sizeof event->author))
        return false;
    for (size_t i = 0; i < filter->tag_count; i++)
        if (!tag_filter_matches(&filter->tags[i], event))
            return false;
    return true;
}

static void put_hex_list(struct buf *out, const char *key, const void *items, size_t count,
                         size_t size)
{
    if (count == 0)
        return;
    json_open_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_put_hex(out, NULL, (const char *)items + i * size, size);
    json_close_array(out);
}

void json_put_filter(struct buf *out, const struct filter *filter)
{
    json_open_object(out, NULL);
    if (filter->kind_count > 0) {
        json_open_array(out, "kinds");
        for (size_t i = 0; i < filter->kind_count; i++)
            json_put_int(out, NULL, filter->kinds[i]);
        json_close_array(out);
    }
    put_hex_list(out, "ids", filter->ids, filter->id_count, DIGEST_SIZE);
    put_hex_list(out, "authors", filter->authors, filter->author_count, KEY_SIZE);
    for (size_t i = 0; i < filter->tag_count; i++) {
        const struct tag_filter *tag = &filter->tags[i];
        json_put_tag(out, (char[]){'#', tag->name, '\0'},
                     &(struct tag){(const char **)tag->values, tag->count});
    }
    if (filter->since)
        json_put_int(out, "since", filter->since);
    if (filter->until)
        json_put_int(out, "until", filter->until);
    if (filter->limit != FILTER_UNLIMITED)
        json_put_int(out, "limit", (int64_t)filter->limit);
    json_close_object(out);
}

static bool read_item(struct filter *filter, const char *list, const cJSON *item)
{
    const char *text = json_text(item);
    int64_t kind;
    struct digest id;
    struct key author;
    if (text_equal(list, "kinds") && json_int(item, &kind) && kind <= KIND_MAX)
        filter_add_kind(filter, (int)kind);
    else if (text_equal(list, "ids") && digest_from_hex(&id, text))
        filter_add_id(filter, &id);
    else if (text_equal(list, "authors") && key_from_hex(&author, text))
        filter_add_author(filter, &author);
    else if (list[0] == '#' && strlen(list) == 2 && text)
        filter_add_tag(filter, list[1], text);
    else
        return false;
    return true;
}

/* An empty list is refused, since it matches nothing on the wire and everything here. */
static bool read_list(struct filter *filter, const cJSON *list)
{
    if (!cJSON_IsArray(list) || !list->child || json_count(list) > PARSED_VALUES_MAX)
        return false;
    for (const cJSON *item = list->child; item; item = item->next)
        if (!read_item(filter, list->string, item))
            return false;
    return true;
}

static bool read_condition(struct filter *filter, const cJSON *member)
{
    if (text_equal(member->string, "since"))
        return json_int(member, &filter->since);
    if (text_equal(member->string, "until"))
        return json_int(member, &filter->until);
    if (!text_equal(member->string, "limit"))
        return read_list(filter, member);
    int64_t limit;
    if (!json_int(member, &limit))
        return false;
    filter->limit = (size_t)min_int64(limit, FILTER_LIMIT_MAX);
    return true;
}

bool filter_from_json(struct filter *filter, const cJSON *json)
{
    if (!cJSON_IsObject(json))
        return false;
    filter->limit = FILTER_LIMIT_MAX;
    for (const cJSON *member = json->child; member; member = member->next)
        if (!read_condition(filter, member))
            return false;
    return true;
}
