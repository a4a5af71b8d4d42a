#include "base/json.h"

#include "base/character.h"
#include "base/hex.h"
#include "base/memory.h"
#include "base/scan.h"
#include "base/text.h"

enum {
    UNICODE_DIGITS = 4
};

/* cJSON ends a string at an escape that is 0 or that it can't read. */
static bool unicode_escape_holds(const char *digits, const char *end)
{
    if (end - digits < UNICODE_DIGITS)
        return false;
    for (size_t i = 0; i < UNICODE_DIGITS; i++)
        if (hex_digit(digits[i]) < 0)
            return false;
    return memcmp(digits, "0000", UNICODE_DIGITS) != 0;
}

/* Returns the closing quote of the string whose inside starts at `cursor`, or NULL. */
static const char *skip_string(const char *cursor, const char *end)
{
    for (; (cursor = scan_to_escape(cursor, end)) < end; cursor++) {
        if (*cursor == '"')
            return cursor;
        if ((uint8_t)*cursor < ' ')
            return NULL;
        if (++cursor == end || (*cursor == 'u' && !unicode_escape_holds(cursor + 1, end)))
            return NULL;
    }
    return NULL;
}

static bool is_safe_for_cjson(const char *text, const char *end, size_t values_max)
{
    int depth = 0;
    size_t values = 1;
    for (const char *cursor = text; cursor < end; cursor++) {
        if (*cursor == '"' && !(cursor = skip_string(cursor + 1, end)))
            return false;
        bool opens = *cursor == '[' || *cursor == '{';
        depth += opens - (*cursor == ']' || *cursor == '}');
        values += opens || *cursor == ',';
        if (depth > JSON_DEPTH_MAX || values > values_max ||
            ((uint8_t)*cursor < ' ' && !is_json_space(*cursor)))
            return false;
    }
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool keys_ascend(const cJSON *object)
{
    for (const cJSON *member = object->child; member && member->next; member = member->next)
        if (strcmp(member->string, member->next->string) >= 0)
            return false;
    return true;
}

static bool repeats_key(const cJSON *object)
{
    if (keys_ascend(object))
        return false;
    AUTO_FREE const char **keys = xcalloc(json_count(object), sizeof *keys);
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next)
        keys[count++] = member->string;
    array_sort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count; i++)
        if (text_equal(keys[i - 1], keys[i]))
            return true;
    return false;
}

static bool is_ambiguous(const cJSON *json)
{
    for (const cJSON *child = json->child; child; child = child->next)
        if (child->child && is_ambiguous(child))
            return true;
    return cJSON_IsObject(json) && repeats_key(json);
}

cJSON *json_parse(const char *text, size_t length)
{
    return json_parse_up_to(text, length, JSON_VALUES_MAX);
}

cJSON *json_parse_up_to(const char *text, size_t length, size_t values_max)
{
    values_max = min_size(values_max, JSON_VALUES_FREE + length / JSON_BYTES_A_VALUE);
    if (length == 0 || !is_safe_for_cjson(text, text + length, values_max) ||
        !text_is_utf8(text, length))
        return NULL;
    const char *rest;
    OWNED(cJSON) *json = cJSON_ParseWithLengthOpts(text, length, &rest, false);
    if (!json)
        return NULL;
    while (rest < text + length && is_json_space(*rest))
        rest++;
    return rest == text + length && !is_ambiguous(json) ? TAKE(json) : NULL;
}

const cJSON *json_get(const cJSON *json, const char *key)
{
    const cJSON *member = cJSON_IsObject(json) ? json->child : NULL;
    while (member && (member->string[0] != key[0] || strcmp(member->string, key) != 0))
        member = member->next;
    return member;
}

const char *json_text(const cJSON *json)
{
    return cJSON_IsString(json) ? json->valuestring : NULL;
}

bool json_int(const cJSON *json, int64_t *value)
{
    if (!cJSON_IsNumber(json) || json->valuedouble < 0 || json->valuedouble > (double)JSON_INT_MAX)
        return false;
    *value = (int64_t)json->valuedouble;
    return (double)*value == json->valuedouble;
}

size_t json_count(const cJSON *json)
{
    return (size_t)cJSON_GetArraySize(json);
}
