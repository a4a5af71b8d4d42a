/* Lists of tags, as events and mirrors have them. */
#pragma once

#include "base/buf.h"
#include "base/json.h"
#include "core/nostr/values.h"

/* values[0] is its name. */
struct tag {
    const char **values;
    size_t count;
};

/* A view of tags that something else owns. */
struct tags {
    const struct tag *items;
    size_t count;
};

/* NULL if the tag is NULL or has no such value. */
const char *tag_value(const struct tag *tag, size_t index);
bool tag_is(const struct tag *tag, const char *name);
bool tag_equal(const struct tag *a, const struct tag *b);

/* A decimal height or time. */
MUST_USE bool tag_int(const struct tag *tag, size_t index, int64_t *value);

/* The same tags in the same order. */
bool tags_equal(struct tags a, struct tags b);

size_t tags_count(struct tags tags, const char *name);

/* NULL unless exactly one tag has the name. The next four read the first value of that one. */
const struct tag *tags_one(struct tags tags, const char *name);
const char *tags_text(struct tags tags, const char *name);
MUST_USE bool tags_int(struct tags tags, const char *name, int64_t *value);
MUST_USE bool tags_key(struct tags tags, const char *name, struct key *key);
bool tags_name_digest(struct tags tags, const char *name, const struct digest *digest);

/* Whether there is no control character, which relays would escape in different ways. */
bool value_is_plain(const char *text);
bool tags_are_plain(struct tags tags);

/* The tags in one allocation, for free(). NULL unless it is an array of arrays of strings. */
MUST_USE struct tag *tags_from_json(const cJSON *json, size_t *count);
MUST_USE struct tag *tags_copy(struct tags tags);

void json_put_tag(struct buf *out, const char *key, const struct tag *tag);
void json_put_tags(struct buf *out, const char *key, struct tags tags);

/* The bytes that json_put_tags() writes. */
size_t tags_size(struct tags tags);
