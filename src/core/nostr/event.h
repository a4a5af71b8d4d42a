/* Nostr events: their shape, id and signature. What they mean is for the other files. */
#pragma once

#include "core/nostr/tags.h"

enum kind {
    KIND_PROFILE = 0,
    KIND_DELETION = 5,
    KIND_LETTER_SEAL = 13,
    KIND_LETTER = 14,
    KIND_WRAP = 1059,
    KIND_INBOX = 10050,
    KIND_AUTH = 22242,
    KIND_WITNESS_MESSAGE = 23911,
    KIND_APPLICATION_DATA = 30078,
    KIND_LISTING = 30402,
    KIND_RECORD = 30910,
    KIND_HEAD = 30915,
    KIND_HOME = 30916,
    KIND_DIRECTORY = 38888,
    KIND_NOTE = 43910,
    KIND_BLOCK = 43911,
    KIND_ACT = 43916,
    KIND_SEAL = 43917,
    KIND_SNAPSHOT = 43918,
    KIND_QUOTE = 43919,
    KIND_REFERENCE = 43921,
    KIND_STATEMENT = 43924,
};

#define PROTOCOL_VERSION "3"

enum {
    KIND_MAX = 65535,
    EVENT_SIZE_MAX = 100000,
    EVENT_TAGS_MAX = 1000,
    EVENT_WRITTEN_MAX = 60000
};

/* Having one proves nothing: see event_is_authentic(). */
struct event {
    struct digest id;
    struct key author;
    struct signature signature;
    int64_t created_at;
    int kind;
    struct tag *tags;
    size_t tag_count;
    const char *content;
};

/* NULL unless it has an event's shape. */
MUST_USE struct event *event_from_json(const cJSON *json);
MUST_USE struct event *event_parse(const char *text, size_t length);

/* The same for one that may lack its id and signature. The id is computed if it does. */
MUST_USE struct event *event_from_unsigned_json(const cJSON *json);

MUST_USE struct event *event_copy(const struct event *event);
void event_free(struct event *event);
DEFINE_OWNED(event)

/* In every field, and so much cheaper than a hash. */
bool event_equal(const struct event *a, const struct event *b);

struct tags event_tags(const struct event *event);

/* The NIP-01 hash, without the tags named `left_out` unless that is NULL. */
struct digest event_hash(const struct event *event, const char *left_out);

struct event_hashes {
    struct digest whole;
    struct digest without;
};

/* Its hash with and without those tags. The content is written once for both. */
struct event_hashes event_hashes(const struct event *event, const char *left_out);

/* Whether the id is the hash of the rest. */
bool event_id_holds(const struct event *event);

/* Whether both the id and the signature hold. */
bool event_is_authentic(const struct event *event);

/* Whether it has this kind and version 3, and the size and tags that every ledger event must. */
bool event_keeps_rules(const struct event *event, enum kind kind);

/* Of two replaceable events, whether the first wins: the newer, and then the lower id. */
bool event_replaces(const struct event *event, const struct event *other);

/* The bytes that json_put_event() writes. */
size_t event_size(const struct event *event);

/* Writes the seven keys in canonical order. */
void json_put_event(struct buf *out, const char *key, const struct event *event);

/* The same without the signature. */
void json_put_unsigned_event(struct buf *out, const char *key, const struct event *event);

/* A list that owns its events. `{0}` is an empty one. */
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
