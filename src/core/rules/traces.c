#include "core/rules/traces.h"

#include "base/memory.h"

#include <endian.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

struct trace_name trace_name(enum trace_kind kind, const uint8_t subject[DIGEST_SIZE],
                             const struct salt *salt)
{
    uint8_t bytes[DIGEST_SIZE + SALT_SIZE] = {0};
    if (subject)
        memcpy(bytes, subject, DIGEST_SIZE);
    if (salt)
        memcpy(bytes + DIGEST_SIZE, salt->bytes, SALT_SIZE);
    struct trace_name name = {{(uint8_t)kind}};
    memcpy(name.bytes + 1, digest_of(bytes, sizeof bytes).bytes, TRACE_NAME_SIZE - 1);
    return name;
}

/* No kind is 0. */
static bool is_free(const struct trace *slot)
{
    return slot->name.bytes[0] == 0;
}

/* The slot that holds the name, or the free one where it belongs. */
static struct trace *slot_for(const struct trace_set *set, const struct trace_name *name)
{
    size_t index;
    memcpy(&index, name->bytes + 1, sizeof index);
    for (;; index++) {
        struct trace *slot = &set->slots[index & (set->capacity - 1)];
        if (is_free(slot) || memcmp(&slot->name, name, sizeof *name) == 0)
            return slot;
    }
}

void trace_set_clear(struct trace_set *set)
{
    for (size_t i = 0; i < set->capacity; i++)
        free(set->slots[i].bytes);
    free(set->slots);
    *set = (struct trace_set){0};
}

static void grow(struct trace_set *set)
{
    struct trace_set old = *set;
    set->capacity = max_size(FIRST_CAPACITY, 2 * old.capacity);
    set->slots = xcalloc(set->capacity, sizeof *set->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (!is_free(&old.slots[i]))
            *slot_for(set, &old.slots[i].name) = old.slots[i];
    free(old.slots);
}

void trace_set_put(struct trace_set *set, const struct trace_name *name, const void *bytes,
                   size_t size)
{
    if (4 * set->count >= 3 * set->capacity)
        grow(set);
    struct trace *slot = slot_for(set, name);
    set->count += is_free(slot);
    free(slot->bytes);
    *slot = (struct trace){*name, (uint32_t)size, size ? memcpy(xmalloc(size), bytes, size) : NULL};
}

const struct trace *trace_set_get(const struct trace_set *set, const struct trace_name *name)
{
    const struct trace *slot = set->count > 0 ? slot_for(set, name) : NULL;
    return slot && !is_free(slot) ? slot : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return memcmp(&(*(const struct trace *const *)a)->name,
                  &(*(const struct trace *const *)b)->name, sizeof(struct trace_name));
}

const struct trace **trace_set_sorted(const struct trace_set *set)
{
    const struct trace **traces = xcalloc(set->count, sizeof *traces);
    size_t count = 0;
    for (size_t i = 0; i < set->capacity; i++)
        if (!is_free(&set->slots[i]))
            traces[count++] = &set->slots[i];
    array_sort(traces, count, sizeof *traces, compare_names);
    return traces;
}

void codec_clear(struct codec *codec)
{
    buf_clear(&codec->bytes);
    *codec = (struct codec){0};
}

bool codec_has_more(const struct codec *codec)
{
    return codec->position < codec->bytes.length;
}

void codec_bytes(struct codec *codec, void *bytes, size_t size)
{
    if (!codec->is_reading) {
        buf_add(&codec->bytes, bytes, size);
        return;
    }
    size_t there = min_size(size, codec->bytes.length - codec->position);
    memcpy(bytes, buf_text(&codec->bytes) + codec->position, there);
    memset((char *)bytes + there, 0, size - there);
    codec->position += there;
}

void codec_int(struct codec *codec, int64_t *value)
{
    uint64_t stored = codec->is_reading ? 0 : htole64((uint64_t)*value);
    codec_bytes(codec, &stored, sizeof stored);
    *value = (int64_t)le64toh(stored);
}

void codec_bool(struct codec *codec, bool *value)
{
    uint8_t stored = !codec->is_reading && *value;
    codec_bytes(codec, &stored, sizeof stored);
    *value = stored;
}

size_t codec_small(struct codec *codec, size_t value, size_t most)
{
    int64_t stored = (int64_t)value;
    codec_int(codec, &stored);
    return min_size((size_t)stored, most);
}

void codec_text(struct codec *codec, struct buf *text)
{
    size_t length =
        codec_small(codec, text->length, codec->is_reading ? codec->bytes.length : SIZE_MAX);
    codec_bytes(codec, codec->is_reading ? buf_extend(text, length) : text->data, length);
}
