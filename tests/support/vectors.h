/* The protocol's test vectors, as typed values. Whatever is missing in them is fatal. */
#pragma once

#include "core/rules/rules.h"
#include "keys/signer.h"

/* Loads tests/vectors/NAME.json. */
MUST_USE cJSON *vectors_load(const char *name);

/* `FOR_EACH(item, json, "cases") { … }` goes through the array at that key. */
#define FOR_EACH(item, json, key) \
    for (const cJSON *(item) = vector_at(json, key)->child; (item); (item) = (item)->next)

const cJSON *vector_at(const cJSON *json, const char *key);
const char *vector_text(const cJSON *json, const char *key);
int64_t vector_int(const cJSON *json, const char *key);
struct digest vector_digest(const cJSON *json, const char *key);
struct key vector_key(const cJSON *json, const char *key);
MUST_USE struct event *vector_event(const cJSON *json, const char *key);

/* The "id" and "genesis" of an object. */
struct pin vector_pin(const cJSON *json);

/* The secret of one of chain.json's keys. */
MUST_USE struct signer *vector_signer(const struct key *key);

MUST_USE struct secret *secret_of(const char *text);

/* A circle of chain.json, "valley" or "harbour", or the "commune" of heart.json, verified to its
 * tip. */
struct replay {
    struct state state;
    struct office *first_office;
    struct office *office;
    struct block **blocks;
    size_t block_count;
};

MUST_USE struct replay replay_of(const char *circle);
void replay_clear(struct replay *replay);
