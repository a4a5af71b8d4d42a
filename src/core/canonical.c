#include "core/canonical.h"

#include "base/json_write.h"
#include "base/memory.h"
#include "core/tags.h"

#include <string.h>

static bool is_simple_key(const char *key)
{
    while ((*key >= 'a' && *key <= 'z') || (*key >= '0' && *key <= '9') || *key == '_')
        key++;
    return *key == '\0';
}

static int compare_members(const void *a, const void *b)
{
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

static bool put_object(struct buf *out, const char *key, const cJSON *object)
{
    AUTO_FREE const cJSON **members = xcalloc(json_count(object), sizeof *members);
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next)
        members[count++] = member;
    array_sort(members, count, sizeof *members, compare_members);
    json_open_object(out, key);
    for (size_t i = 0; i < count; i++)
        if (!is_simple_key(members[i]->string) ||
            !json_put_canonical(out, members[i]->string, members[i]))
            return false;
    json_close_object(out);
    return true;
}

static bool put_array(struct buf *out, const char *key, const cJSON *array)
{
    json_open_array(out, key);
    for (const cJSON *item = array->child; item; item = item->next)
        if (!json_put_canonical(out, NULL, item))
            return false;
    json_close_array(out);
    return true;
}

static bool put_number(struct buf *out, const char *key, double number)
{
    if (number < -(double)JSON_INT_MAX || number > (double)JSON_INT_MAX)
        return false;
    int64_t whole = (int64_t)number;
    json_put_int(out, key, whole);
    return (double)whole == number;
}

bool json_put_canonical(struct buf *out, const char *key, const cJSON *json)
{
    if (cJSON_IsString(json)) {
        json_put_text(out, key, json->valuestring);
        return value_is_plain(json->valuestring);
    }
    if (cJSON_IsObject(json))
        return put_object(out, key, json);
    if (cJSON_IsArray(json))
        return put_array(out, key, json);
    if (cJSON_IsNumber(json))
        return put_number(out, key, json->valuedouble);
    if (cJSON_IsBool(json))
        json_put_bool(out, key, cJSON_IsTrue(json));
    else
        json_put_null(out, key);
    return true;
}

cJSON *canonical_parse(const char *text)
{
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    SCOPED(buf) again = {0};
    if (!json || !json_put_canonical(&again, NULL, json) || strcmp(buf_text(&again), text) != 0)
        return NULL;
    return TAKE(json);
}
