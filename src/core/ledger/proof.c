#include "core/ledger/proof.h"

#include "base/json_write.h"
#include "base/text.h"
#include "core/nostr/canonical.h"

#include <limits.h>

enum {
    LEAF_PREFIX = 0,
    NODE_PREFIX = 1
};

struct digest merkle_path(const struct account *account)
{
    return digest_of(account->name, strlen(account->name));
}

bool merkle_goes_right(const struct digest *path, size_t depth)
{
    return path->bytes[depth / CHAR_BIT] >> (CHAR_BIT - 1 - depth % CHAR_BIT) & 1;
}

static struct digest hash_pair(uint8_t prefix, const struct digest *a, const struct digest *b)
{
    uint8_t bytes[1 + 2 * DIGEST_SIZE] = {prefix};
    memcpy(bytes + 1, a->bytes, DIGEST_SIZE);
    memcpy(bytes + 1 + DIGEST_SIZE, b->bytes, DIGEST_SIZE);
    return digest_of(bytes, sizeof bytes);
}

struct digest merkle_leaf(const struct digest *path, const struct digest *value)
{
    return hash_pair(LEAF_PREFIX, path, value);
}

struct digest merkle_node(const struct digest *left, const struct digest *right)
{
    return hash_pair(NODE_PREFIX, left, right);
}

static bool read_line(struct proof *proof, const cJSON *json)
{
    if (!json || cJSON_IsNull(json))
        return true;
    proof->has_line = true;
    SCOPED(buf) text = {0};
    if (!line_from_json(&proof->line, json) || !json_put_canonical(&text, NULL, json))
        return false;
    if (text.length < sizeof proof->line_json)
        text_copy(proof->line_json, sizeof proof->line_json, text.data);
    return true;
}

static bool read_other(struct proof *proof, const cJSON *json)
{
    if (!json || cJSON_IsNull(json))
        return true;
    proof->has_other = true;
    return digest_from_hex(&proof->other_path, json_text(json_get(json, "path"))) &&
           digest_from_hex(&proof->other_value, json_text(json_get(json, "value")));
}

bool proof_from_json(struct proof *proof, const cJSON *json)
{
    *proof = (struct proof){0};
    const cJSON *siblings = json_get(json, "siblings");
    if (!cJSON_IsArray(siblings) || json_count(siblings) > PROOF_SIBLINGS_MAX)
        return false;
    for (const cJSON *sibling = siblings->child; sibling; sibling = sibling->next)
        if (!digest_from_hex(&proof->siblings[proof->sibling_count++], json_text(sibling)))
            return false;
    return json_int(json_get(json, "height"), &proof->height) &&
           read_line(proof, json_get(json, "line")) && read_other(proof, json_get(json, "other"));
}

static void put_other(struct buf *out, const struct proof *proof)
{
    if (!proof->has_other) {
        json_put_null(out, "other");
        return;
    }
    json_open_object(out, "other");
    json_put_hex(out, "path", proof->other_path.bytes, DIGEST_SIZE);
    json_put_hex(out, "value", proof->other_value.bytes, DIGEST_SIZE);
    json_close_object(out);
}

void json_put_proof(struct buf *out, const char *key, const struct proof *proof)
{
    json_open_object(out, key);
    json_put_int(out, "height", proof->height);
    if (!proof->has_line)
        json_put_null(out, "line");
    else if (proof->line_json[0])
        json_put_raw(out, "line", proof->line_json);
    else
        json_put_line(out, "line", &proof->line);
    put_other(out, proof);
    json_open_array(out, "siblings");
    for (size_t i = 0; i < proof->sibling_count; i++)
        json_put_hex(out, NULL, proof->siblings[i].bytes, DIGEST_SIZE);
    json_close_array(out);
    json_close_object(out);
}

static bool stands_in_its_way(const struct proof *proof, const struct digest *path)
{
    for (size_t depth = 0; depth < proof->sibling_count; depth++)
        if (merkle_goes_right(&proof->other_path, depth) != merkle_goes_right(path, depth))
            return false;
    return !digest_equal(&proof->other_path, path);
}

enum proof_verdict proof_check(const struct proof *proof, const struct account *account,
                               const struct digest *root)
{
    struct digest path = merkle_path(account);
    struct digest hash = {0};
    if (proof->has_line) {
        if (proof->has_other || !account_equal(&proof->line.account, account))
            return PROOF_INVALID;
        hash = merkle_leaf(&path, &proof->line.value);
    } else if (proof->has_other) {
        if (!stands_in_its_way(proof, &path))
            return PROOF_INVALID;
        hash = merkle_leaf(&proof->other_path, &proof->other_value);
    }
    for (size_t depth = proof->sibling_count; depth-- > 0;) {
        const struct digest *sibling = &proof->siblings[depth];
        hash = merkle_goes_right(&path, depth) ? merkle_node(sibling, &hash)
                                               : merkle_node(&hash, sibling);
    }
    if (!digest_equal(&hash, root))
        return PROOF_INVALID;
    return proof->has_line ? PROOF_PRESENT : PROOF_ABSENT;
}
