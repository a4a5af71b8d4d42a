#include "core/nostr/event.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

/* For making room once. */
enum {
    HASHED_SIZE_USUAL = 256,
    TAG_SIZE_USUAL = 80
};

/* A new event with the fields and content of `model`, which takes over `tags`. */
static struct event *event_new(const struct event *model, struct tag *tags)
{
    size_t content_size = strlen(model->content) + 1;
    struct event *event = xmalloc(sizeof *event + content_size);
    *event = *model;
    event->tags = tags;
    event->content = memcpy(event + 1, model->content, content_size);
    return event;
}

/* Reads what the id covers. The rest is as in `model`. */
static struct event *read_hashed_part(struct event model, const cJSON *json)
{
    int64_t kind;
    model.content = json_text(json_get(json, "content"));
    if (!model.content || !key_from_hex(&model.author, json_text(json_get(json, "pubkey"))) ||
        !json_int(json_get(json, "created_at"), &model.created_at) ||
        !json_int(json_get(json, "kind"), &kind) || kind > KIND_MAX)
        return NULL;
    model.kind = (int)kind;
    struct tag *tags = tags_from_json(json_get(json, "tags"), &model.tag_count);
    return tags ? event_new(&model, tags) : NULL;
}

struct event *event_from_json(const cJSON *json)
{
    struct event model = {0};
    if (!digest_from_hex(&model.id, json_text(json_get(json, "id"))) ||
        !signature_from_hex(&model.signature, json_text(json_get(json, "sig"))))
        return NULL;
    return read_hashed_part(model, json);
}

struct event *event_from_unsigned_json(const cJSON *json)
{
    struct event *event = event_from_json(json);
    if (event)
        return event;
    event = read_hashed_part((struct event){0}, json);
    if (event && !digest_from_hex(&event->id, json_text(json_get(json, "id"))))
        event->id = event_hash(event, NULL);
    return event;
}

struct event *event_copy(const struct event *event)
{
    return event_new(event, tags_copy(event_tags(event)));
}

void event_free(struct event *event)
{
    if (event)
        free(event->tags);
    free(event);
}

bool event_equal(const struct event *a, const struct event *b)
{
    bool equal = digest_equal(&a->id, &b->id) && key_equal(&a->author, &b->author) &&
                 memcmp(&a->signature, &b->signature, sizeof a->signature) == 0 &&
                 a->created_at == b->created_at && a->kind == b->kind &&
                 a->tag_count == b->tag_count && text_equal(a->content, b->content);
    for (size_t i = 0; equal && i < a->tag_count; i++)
        equal = tag_equal(&a->tags[i], &b->tags[i]);
    return equal;
}

struct tags event_tags(const struct event *event)
{
    return (struct tags){event->tags, event->tag_count};
}

/* Writes the hashed text. `part`, if given, gets the same without the tags named `left_out`. */
static void put_hashed(struct buf *whole, struct buf *part, const struct event *event,
                       const char *left_out)
{
    buf_extend(whole,
               HASHED_SIZE_USUAL + event->tag_count * TAG_SIZE_USUAL + 2 * strlen(event->content));
    buf_truncate(whole, 0);
    json_open_array(whole, NULL);
    json_put_int(whole, NULL, 0);
    json_put_hex(whole, NULL, event->author.bytes, KEY_SIZE);
    json_put_int(whole, NULL, event->created_at);
    json_put_int(whole, NULL, event->kind);
    json_open_array(whole, NULL);
    size_t copied = 0;
    bool has_kept = false;
    for (size_t i = 0; i < event->tag_count; i++) {
        size_t start = whole->length;
        json_put_tag(whole, NULL, &event->tags[i]);
        bool is_kept = !part || !tag_is(&event->tags[i], left_out);
        if (!is_kept) {
            buf_add(part, whole->data + copied, start - copied);
            copied = whole->length;
        } else if (i > 0 && !has_kept) {
            copied++; /* its comma, since it has become the first */
        }
        has_kept |= is_kept;
    }
    json_close_array(whole);
    json_put_text(whole, NULL, event->content);
    json_close_array(whole);
    if (part)
        buf_add(part, whole->data + copied, whole->length - copied);
}

struct digest event_hash(const struct event *event, const char *left_out)
{
    SCOPED(buf) whole = {0};
    SCOPED(buf) part = {0};
    put_hashed(&whole, left_out ? &part : NULL, event, left_out);
    return left_out ? digest_of(part.data, part.length) : digest_of(whole.data, whole.length);
}

struct event_hashes event_hashes(const struct event *event, const char *left_out)
{
    SCOPED(buf) whole = {0};
    SCOPED(buf) part = {0};
    put_hashed(&whole, &part, event, left_out);
    return (struct event_hashes){digest_of(whole.data, whole.length),
                                 digest_of(part.data, part.length)};
}

bool event_id_holds(const struct event *event)
{
    struct digest hash = event_hash(event, NULL);
    return digest_equal(&hash, &event->id);
}

bool event_is_authentic(const struct event *event)
{
    return event_id_holds(event) && signature_holds(&event->signature, &event->author, &event->id);
}

bool event_keeps_rules(const struct event *event, enum kind kind)
{
    struct tags tags = event_tags(event);
    return event->kind == (int)kind && tags.count <= EVENT_TAGS_MAX &&
           text_equal(tags_text(tags, "v"), PROTOCOL_VERSION) &&
           tags_count(tags, "expiration") == 0 && tags_count(tags, "-") == 0 &&
           tags_are_plain(tags) && event_size(event) <= EVENT_SIZE_MAX;
}

bool event_replaces(const struct event *event, const struct event *other)
{
    if (event->created_at != other->created_at)
        return event->created_at > other->created_at;
    return memcmp(event->id.bytes, other->id.bytes, DIGEST_SIZE) < 0;
}

static size_t digit_count(int64_t value)
{
    size_t count = 1;
    while ((value /= 10) > 0)
        count++;
    return count;
}

size_t event_size(const struct event *event)
{
    static const char frame[] =
        "{'content':,'created_at':,'id':'','kind':,'pubkey':'','sig':'','tags':}";
    size_t hex_size = 2 * (sizeof event->id + sizeof event->author + sizeof event->signature);
    return strlen(frame) + hex_size + digit_count(event->created_at) + digit_count(event->kind) +
           json_text_size(event->content) + tags_size(event_tags(event));
}

static void put_event(struct buf *out, const char *key, const struct event *event, bool is_signed)
{
    json_open_object(out, key);
    json_put_text(out, "content", event->content);
    json_put_int(out, "created_at", event->created_at);
    json_put_hex(out, "id", event->id.bytes, DIGEST_SIZE);
    json_put_int(out, "kind", event->kind);
    json_put_hex(out, "pubkey", event->author.bytes, KEY_SIZE);
    if (is_signed)
        json_put_hex(out, "sig", event->signature.bytes, SIGNATURE_SIZE);
    json_put_tags(out, "tags", event_tags(event));
    json_close_object(out);
}

void json_put_event(struct buf *out, const char *key, const struct event *event)
{
    put_event(out, key, event, true);
}

void json_put_unsigned_event(struct buf *out, const char *key, const struct event *event)
{
    put_event(out, key, event, false);
}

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
