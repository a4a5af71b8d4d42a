/* An event's text, read in one pass and without a tree: every byte from a relay comes this way. */
#include "core/nostr/event.h"

#include "base/character.h"
#include "base/hex.h"
#include "base/memory.h"
#include "base/scan.h"
#include "base/text.h"

#include <utf8proc.h>

enum {
    ESCAPE_DIGITS = 4,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10,
    FIRST_PAIRED = 0x10000,
};

enum field {
    FIELD_CONTENT,
    FIELD_CREATED_AT,
    FIELD_ID,
    FIELD_KIND,
    FIELD_PUBKEY,
    FIELD_SIG,
    FIELD_TAGS,
    FIELD_OTHER
};

struct event_reading {
    const char *cursor;
    const char *end;
    char *room; /* for the next string; none is longer than its spelling */
    char *strings;
    const char **values; /* of all tags, in order */
    size_t value_count;
    struct event event;
};

static void event_reading_clear(struct event_reading *reading)
{
    free(reading->strings);
    free(reading->values);
    free(reading->event.tags);
}

static void skip_space(struct event_reading *reading)
{
    while (reading->cursor < reading->end && is_json_space(*reading->cursor))
        reading->cursor++;
}

static bool take(struct event_reading *reading, char wanted)
{
    bool found = reading->cursor < reading->end && *reading->cursor == wanted;
    reading->cursor += found;
    return found;
}

static bool take_mark(struct event_reading *reading, char wanted)
{
    skip_space(reading);
    return take(reading, wanted);
}

/* The `u` and digits of an escape. 0 if they are malformed, since no text may hold that either. */
static int32_t read_code_unit(struct event_reading *reading)
{
    int32_t unit = 0;
    if (!take(reading, 'u') || reading->end - reading->cursor < ESCAPE_DIGITS)
        return 0;
    for (size_t i = 0; i < ESCAPE_DIGITS; i++) {
        int digit = hex_digit(*reading->cursor++);
        if (digit < 0)
            return 0;
        unit = unit << 4 | digit;
    }
    return unit;
}

static bool is_surrogate(int32_t unit, int32_t first)
{
    return unit >> SURROGATE_BITS == first >> SURROGATE_BITS;
}

/* What follows a backslash. */
static bool read_escape(struct event_reading *reading)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; letters[i]; i++) {
        if (take(reading, letters[i])) {
            *reading->room++ = meanings[i];
            return true;
        }
    }
    int32_t character = read_code_unit(reading);
    if (character == 0 || is_surrogate(character, LOW_SURROGATE))
        return false;
    if (is_surrogate(character, HIGH_SURROGATE)) {
        int32_t low = take(reading, '\\') ? read_code_unit(reading) : 0;
        if (!is_surrogate(low, LOW_SURROGATE))
            return false;
        character =
            FIRST_PAIRED + ((character - HIGH_SURROGATE) << SURROGATE_BITS) + low - LOW_SURROGATE;
    }
    reading->room += utf8proc_encode_char(character, (uint8_t *)reading->room);
    return true;
}

static const char *read_string(struct event_reading *reading)
{
    const char *string = reading->room;
    if (!take_mark(reading, '"'))
        return NULL;
    for (;;) {
        const char *from = reading->cursor;
        const char *end = reading->end;
        char *to = reading->room;
        /* A block's content is JSON itself, and has an escaped quote every few bytes. */
        for (;; from += 2) {
            size_t plain = scan_copy_to_escape(to, from, end);
            to += plain;
            from += plain;
            if (end - from < 2 || memcmp(from, "\\\"", 2) != 0)
                break;
            *to++ = '"';
        }
        reading->cursor = from;
        reading->room = to;
        if (take(reading, '"'))
            break;
        if (!take(reading, '\\') || !read_escape(reading))
            return NULL;
    }
    *reading->room++ = '\0';
    return string;
}

/* Only digits, as in the text that the id is the hash of. */
static bool read_number(struct event_reading *reading, int64_t max, int64_t *value)
{
    skip_space(reading);
    const char *first = reading->cursor;
    for (*value = 0; reading->cursor < reading->end && is_digit(*reading->cursor) && *value <= max;)
        *value = *value * 10 + (*reading->cursor++ - '0');
    return reading->cursor > first && *value <= max;
}

static bool read_tag(struct event_reading *reading)
{
    struct tag tag = {0};
    if (!take_mark(reading, '['))
        return false;
    for (; !take_mark(reading, ']'); tag.count++) {
        const char *value = tag.count == 0 || take(reading, ',') ? read_string(reading) : NULL;
        if (!value)
            return false;
        ARRAY_PUSH(reading->values, reading->value_count, value);
    }
    ARRAY_PUSH(reading->event.tags, reading->event.tag_count, tag);
    return true;
}

static bool read_tags(struct event_reading *reading)
{
    struct event *event = &reading->event;
    if (!take_mark(reading, '['))
        return false;
    while (!take_mark(reading, ']'))
        if ((event->tag_count > 0 && !take(reading, ',')) || !read_tag(reading))
            return false;
    for (size_t i = 0, first = 0; reading->values && i < event->tag_count; i++) {
        event->tags[i].values = reading->values + first;
        first += event->tags[i].count;
    }
    return true;
}

/* The value of a key that no event needs. Nothing reads it, so only its end is sought. */
static bool skip_value(struct event_reading *reading)
{
    skip_space(reading);
    const char *first = reading->cursor;
    for (size_t depth = 0; reading->cursor < reading->end;) {
        char next = *reading->cursor;
        bool closes = next == ']' || next == '}';
        if (depth == 0 && (closes || next == ','))
            return reading->cursor > first;
        if (next == '"' ? !read_string(reading) : *reading->cursor++ == '\0')
            return false;
        depth = depth + (next == '[' || next == '{') - closes;
    }
    return false;
}

static bool read_field(struct event_reading *reading, enum field field)
{
    struct event *event = &reading->event;
    int64_t kind;
    switch (field) {
    case FIELD_CONTENT:
        return (event->content = read_string(reading)) != NULL;
    case FIELD_CREATED_AT:
        return read_number(reading, JSON_INT_MAX, &event->created_at);
    case FIELD_ID:
        return digest_from_hex(&event->id, read_string(reading));
    case FIELD_KIND:
        if (!read_number(reading, KIND_MAX, &kind))
            return false;
        event->kind = (int)kind;
        return true;
    case FIELD_PUBKEY:
        return key_from_hex(&event->author, read_string(reading));
    case FIELD_SIG:
        return signature_from_hex(&event->signature, read_string(reading));
    case FIELD_TAGS:
        return read_tags(reading);
    default:
        return skip_value(reading);
    }
}

static bool read_fields(struct event_reading *reading)
{
    static const char *const keys[FIELD_OTHER] = {"content", "created_at", "id",  "kind",
                                                  "pubkey",  "sig",        "tags"};
    bool seen[FIELD_OTHER] = {0};
    if (!take_mark(reading, '{'))
        return false;
    do {
        const char *key = read_string(reading);
        enum field field = 0;
        while (field < FIELD_OTHER && !text_equal(key, keys[field]))
            field++;
        if (!key || (field < FIELD_OTHER && seen[field]) || !take_mark(reading, ':') ||
            !read_field(reading, field))
            return false;
        if (field < FIELD_OTHER)
            seen[field] = true;
    } while (take_mark(reading, ','));
    return take(reading, '}') && !memchr(seen, false, sizeof seen);
}

struct event *event_parse(const char *text, size_t length)
{
    if (length == 0 || !text_is_utf8(text, length))
        return NULL;
    char *strings = xmalloc(length);
    SCOPED(event_reading) reading = {
        .cursor = text, .end = text + length, .room = strings, .strings = strings};
    if (!read_fields(&reading))
        return NULL;
    skip_space(&reading);
    return reading.cursor == reading.end ? event_copy(&reading.event) : NULL;
}
