#include "support/vectors.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    FILE_SIZE_MAX = 1 << 20
};

cJSON *vectors_load(const char *name)
{
    const char *root = getenv("srcdir");
    AUTO_FREE char *path = xasprintf("%s/tests/vectors/%s.json", root ? root : ".", name);
    SCOPED(buf) text = {0};
    struct error error;
    if (!file_read(path, FILE_SIZE_MAX, &text, &error))
        fatal(error.message);
    cJSON *json = json_parse(text.data, text.length);
    if (!json)
        fatal(path);
    return json;
}

const cJSON *vector_at(const cJSON *json, const char *key)
{
    const cJSON *member = json_get(json, key);
    if (!member)
        fatal(key);
    return member;
}

const char *vector_text(const cJSON *json, const char *key)
{
    const char *text = json_text(json_get(json, key));
    if (!text)
        fatal(key);
    return text;
}

int64_t vector_int(const cJSON *json, const char *key)
{
    int64_t value;
    const cJSON *member = vector_at(json, key);
    if (!json_int(member, &value) && !text_to_int(json_text(member), INT64_MAX, &value))
        fatal(key);
    return value;
}

struct digest vector_digest(const cJSON *json, const char *key)
{
    struct digest digest;
    if (!digest_from_hex(&digest, vector_text(json, key)))
        fatal(key);
    return digest;
}

struct key vector_key(const cJSON *json, const char *key)
{
    struct key value;
    if (!key_from_hex(&value, vector_text(json, key)))
        fatal(key);
    return value;
}

struct event *vector_event(const cJSON *json, const char *key)
{
    struct event *event = event_from_json(vector_at(json, key));
    if (!event)
        fatal(key);
    return event;
}

struct pin vector_pin(const cJSON *json)
{
    return (struct pin){vector_digest(json, "id"), vector_digest(json, "genesis")};
}

struct secret *secret_of(const char *text)
{
    struct secret *secret = secret_new();
    while (*text)
        secret_append(secret, text_next(&text));
    return secret;
}

struct signer *vector_signer(const struct key *key)
{
    OWNED(cJSON) *vectors = vectors_load("chain");
    FOR_EACH (item, vectors, "keys") {
        if (text_equal(vector_text(item, "key"), key_hex(key).text)) {
            OWNED(secret) *hex = secret_of(vector_text(item, "secret"));
            return signer_import(hex, NULL, NULL);
        }
    }
    fatal("the vectors have no such key");
}

static void replay_block(struct replay *replay, const struct pin *pin, const struct event *event)
{
    SCOPED(judgement) judgement =
        replay->office ? block_verify(replay->office, event, NULL) : block_verify_first(pin, event);
    if (!judgement.block || !rules_apply(&replay->state, judgement.block, &judgement.why))
        fatal(judgement.verdict == BLOCK_NOISE ? "a block is noise" : judgement.why.message);
    if (judgement.block->office)
        replay->office = judgement.block->office;
    if (!replay->first_office)
        replay->first_office = replay->office;
    ARRAY_PUSH(replay->blocks, replay->block_count, TAKE(judgement.block));
}

struct replay replay_of(const char *circle)
{
    bool is_commune = text_equal(circle, "commune");
    OWNED(cJSON) *vectors = vectors_load(is_commune ? "heart" : "chain");
    struct pin pin = vector_pin(is_commune ? vectors : vector_at(vectors, circle));
    AUTO_FREE char *list = is_commune ? xstrdup("blocks") : xasprintf("%s_blocks", circle);
    struct replay replay = {0};
    FOR_EACH (item, vectors, list) {
        OWNED(event) *event = vector_event(item, "block");
        replay_block(&replay, &pin, event);
    }
    return replay;
}

void replay_clear(struct replay *replay)
{
    state_clear(&replay->state);
    for (size_t i = 0; i < replay->block_count; i++)
        block_free(replay->blocks[i]);
    free(replay->blocks);
    *replay = (struct replay){0};
}
