#include "core/nostr/canonical.h"

#include "base/character.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/scan.h"
#include "base/text.h"
#include "core/nostr/tags.h"

struct canonical_value {
    cJSON json;
    const char *source;
    size_t length;
};

/* Works on a copy of the text, in which it unescapes and ends each string where it stands. */
struct parser {
    const char *source;
    char *start;
    char *cursor;
    const char *end;
    struct canonical_value *next;
};

static bool is_simple_key(const char *key)
{
    while (is_lower_case(*key) || is_digit(*key) || *key == '_')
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

static bool skip(struct parser *parser, char wanted)
{
    bool found = *parser->cursor == wanted;
    parser->cursor += found;
    return found;
}

static bool skip_word(struct parser *parser, const char *word)
{
    bool found = text_starts_with(parser->cursor, word);
    parser->cursor += found ? strlen(word) : 0;
    return found;
}

/* With no control characters, the only escapes are those of the quote and the backslash. */
static char *read_string(struct parser *parser)
{
    if (!skip(parser, '"'))
        return NULL;
    char *text = parser->cursor;
    for (char *out = text;;) {
        size_t plain = (size_t)(scan_to_escape(parser->cursor, parser->end) - parser->cursor);
        if (out != parser->cursor)
            memmove(out, parser->cursor, plain);
        out += plain;
        parser->cursor += plain;
        if (skip(parser, '"')) {
            *out = '\0';
            return text;
        }
        if (!skip(parser, '\\') || (*parser->cursor != '"' && *parser->cursor != '\\'))
            return NULL;
        *out++ = *parser->cursor++;
    }
}

static bool read_number(struct parser *parser, cJSON *json)
{
    if (skip(parser, '0'))
        return true;
    bool negative = skip(parser, '-');
    if (*parser->cursor < '1' || *parser->cursor > '9')
        return false;
    int64_t size = 0;
    while (is_digit(*parser->cursor) && size <= JSON_INT_MAX)
        size = size * 10 + (*parser->cursor++ - '0');
    json->valuedouble = (double)(negative ? -size : size);
    return size <= JSON_INT_MAX;
}

static char *read_key(struct parser *parser, const cJSON *before)
{
    char *key = read_string(parser);
    bool holds = key && is_simple_key(key) && (!before || strcmp(before->string, key) < 0);
    return holds && skip(parser, ':') ? key : NULL;
}

static cJSON *read_value(struct parser *parser, size_t depth);

static bool read_children(struct parser *parser, cJSON *parent, size_t depth)
{
    bool has_keys = parent->type == cJSON_Object;
    char closing = has_keys ? '}' : ']';
    if (depth > JSON_DEPTH_MAX)
        return false;
    if (skip(parser, closing))
        return true;
    cJSON *before = NULL;
    do {
        char *key = has_keys ? read_key(parser, before) : NULL;
        cJSON *child = key || !has_keys ? read_value(parser, depth) : NULL;
        if (!child)
            return false;
        child->string = key;
        *(before ? &before->next : &parent->child) = child;
        before = child;
    } while (skip(parser, ','));
    return skip(parser, closing);
}

static bool read_into(struct parser *parser, cJSON *json, size_t depth)
{
    switch (*parser->cursor) {
    case '"':
        json->type = cJSON_String;
        json->valuestring = read_string(parser);
        return json->valuestring != NULL;
    case '{':
    case '[':
        json->type = *parser->cursor++ == '{' ? cJSON_Object : cJSON_Array;
        return read_children(parser, json, depth + 1);
    case 't':
        json->type = cJSON_True;
        return skip_word(parser, "true");
    case 'f':
        json->type = cJSON_False;
        return skip_word(parser, "false");
    case 'n':
        json->type = cJSON_NULL;
        return skip_word(parser, "null");
    default:
        json->type = cJSON_Number;
        return read_number(parser, json);
    }
}

static cJSON *read_value(struct parser *parser, size_t depth)
{
    struct canonical_value *value = parser->next++;
    const char *first = parser->cursor;
    *value = (struct canonical_value){.source = parser->source + (first - parser->start)};
    if (!read_into(parser, &value->json, depth))
        return NULL;
    value->length = (size_t)(parser->cursor - first);
    return &value->json;
}

/* Each value but the first follows a comma or an opening bracket. */
static bool may_precede_value(char c)
{
    return (c == ',') | (c == '[') | (c == '{');
}

struct canonical canonical_parse(const char *text)
{
    size_t length = strlen(text);
    if (length == 0 || !text_is_utf8(text, length) || memchr(text, '\x7f', length))
        return (struct canonical){0};
    size_t count = 1 + scan_count(text, length, may_precede_value);
    struct canonical_value *values = xmalloc(count * sizeof *values + length + 1);
    char *copy = memcpy(values + count, text, length);
    copy[length] = '\0';
    struct parser parser = {text, copy, copy, copy + length, values};
    const cJSON *root = read_value(&parser, 0);
    return (struct canonical){parser.cursor == parser.end ? root : NULL, values};
}

void canonical_clear(struct canonical *canonical)
{
    free(canonical->values);
    *canonical = (struct canonical){0};
}

struct digest canonical_digest(const cJSON *json)
{
    const struct canonical_value *value = (const struct canonical_value *)json;
    return digest_of(value->source, value->length);
}
