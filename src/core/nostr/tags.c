#include "core/nostr/tags.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    DELETE = 0x7f
};

const char *tag_value(const struct tag *tag, size_t index)
{
    return tag && index < tag->count ? tag->values[index] : NULL;
}

bool tag_is(const struct tag *tag, const char *name)
{
    return tag && tag->count > 0 && tag->values[0][0] == name[0] &&
           strcmp(tag->values[0], name) == 0;
}

bool tag_equal(const struct tag *a, const struct tag *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!text_equal(a->values[i], tag_value(b, i)))
            return false;
    return a->count == b->count;
}

bool tag_int(const struct tag *tag, size_t index, int64_t *value)
{
    return text_to_int(tag_value(tag, index), JSON_INT_MAX, value);
}

bool tags_equal(struct tags a, struct tags b)
{
    for (size_t i = 0; i < min_size(a.count, b.count); i++)
        if (!tag_equal(&a.items[i], &b.items[i]))
            return false;
    return a.count == b.count;
}

size_t tags_count(struct tags tags, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < tags.count; i++)
        count += tag_is(&tags.items[i], name);
    return count;
}

const struct tag *tags_one(struct tags tags, const char *name)
{
    const struct tag *found = NULL;
    for (size_t i = 0; i < tags.count; i++) {
        if (!tag_is(&tags.items[i], name))
            continue;
        if (found)
            return NULL;
        found = &tags.items[i];
    }
    return found;
}

const char *tags_text(struct tags tags, const char *name)
{
    return tag_value(tags_one(tags, name), 1);
}

bool tags_int(struct tags tags, const char *name, int64_t *value)
{
    return tag_int(tags_one(tags, name), 1, value);
}

bool tags_key(struct tags tags, const char *name, struct key *key)
{
    return key_from_hex(key, tags_text(tags, name));
}

bool tags_name_digest(struct tags tags, const char *name, const struct digest *digest)
{
    return text_equal(tags_text(tags, name), digest_hex(digest).text);
}

bool value_is_plain(const char *text)
{
    while ((uint8_t)*text >= ' ' && *text != DELETE)
        text++;
    return *text == '\0';
}

bool tags_are_plain(struct tags tags)
{
    for (size_t i = 0; i < tags.count; i++)
        for (size_t j = 0; j < tags.items[i].count; j++)
            if (!value_is_plain(tags.items[i].values[j]))
                return false;
    return true;
}

/* Lays tags out in one allocation: the tags, then the pointers to their values, then the texts. */
struct packer {
    struct tag *tags;
    size_t count;
    const char **next_value;
    char *next_text;
};

static struct packer packer_for(size_t tags, size_t values, size_t text_bytes)
{
    struct packer packer = {
        .tags = xmalloc(tags * sizeof(struct tag) + values * sizeof(char *) + text_bytes)};
    packer.next_value = (const char **)(packer.tags + tags);
    packer.next_text = (char *)(packer.next_value + values);
    return packer;
}

static void pack_tag(struct packer *packer)
{
    packer->tags[packer->count++] = (struct tag){.values = packer->next_value};
}

static void pack_value(struct packer *packer, const char *value)
{
    packer->tags[packer->count - 1].count++;
    *packer->next_value++ = packer->next_text;
    packer->next_text = stpcpy(packer->next_text, value) + 1;
}

struct tag *tags_from_json(const cJSON *json, size_t *count)
{
    if (!cJSON_IsArray(json))
        return NULL;
    size_t values = 0;
    size_t text_bytes = 0;
    for (const cJSON *tag = json->child; tag; tag = tag->next) {
        if (!cJSON_IsArray(tag))
            return NULL;
        for (const cJSON *value = tag->child; value; value = value->next, values++) {
            if (!cJSON_IsString(value))
                return NULL;
            text_bytes += strlen(value->valuestring) + 1;
        }
    }
    struct packer packer = packer_for(json_count(json), values, text_bytes);
    for (const cJSON *tag = json->child; tag; tag = tag->next) {
        pack_tag(&packer);
        for (const cJSON *value = tag->child; value; value = value->next)
            pack_value(&packer, value->valuestring);
    }
    *count = packer.count;
    return packer.tags;
}

struct tag *tags_copy(struct tags tags)
{
    size_t values = 0;
    size_t text_bytes = 0;
    for (size_t i = 0; i < tags.count; i++)
        for (size_t j = 0; j < tags.items[i].count; j++, values++)
            text_bytes += strlen(tags.items[i].values[j]) + 1;
    struct packer packer = packer_for(tags.count, values, text_bytes);
    for (size_t i = 0; i < tags.count; i++) {
        pack_tag(&packer);
        for (size_t j = 0; j < tags.items[i].count; j++)
            pack_value(&packer, tags.items[i].values[j]);
    }
    return packer.tags;
}

void json_put_tag(struct buf *out, const char *key, const struct tag *tag)
{
    json_open_array(out, key);
    for (size_t i = 0; i < tag->count; i++)
        json_put_text(out, NULL, tag->values[i]);
    json_close_array(out);
}

void json_put_tags(struct buf *out, const char *key, struct tags tags)
{
    json_open_array(out, key);
    for (size_t i = 0; i < tags.count; i++)
        json_put_tag(out, NULL, &tags.items[i]);
    json_close_array(out);
}

/* The brackets and commas around so many items. */
static size_t array_frame_size(size_t count)
{
    return max_size(count, 1) + 1;
}

size_t tags_size(struct tags tags)
{
    size_t size = array_frame_size(tags.count);
    for (size_t i = 0; i < tags.count; i++) {
        size += array_frame_size(tags.items[i].count);
        for (size_t j = 0; j < tags.items[i].count; j++)
            size += json_text_size(tags.items[i].values[j]);
    }
    return size;
}
