#include "base/json_write.h"

#include "base/scan.h"

static void add_control(struct buf *out, char c)
{
    static const char characters[] = "\b\t\n\f\r";
    static const char letters[] = "btnfr";
    const char *known = strchr(characters, c);
    if (known)
        buf_add(out, (char[]){'\\', letters[known - characters]}, 2);
    else
        buf_addf(out, "\\u%04x", (unsigned)c);
}

static void add_string(struct buf *out, const char *text)
{
    const char *end = text + strlen(text);
    char *room = buf_extend(out, 2 * (size_t)(end - text) + strlen("\"\""));
    *room++ = '"';
    for (;; text++) {
        size_t plain = scan_copy_to_escape(room, text, end);
        room += plain;
        text += plain;
        if (text == end)
            break;
        if ((uint8_t)*text >= ' ') {
            *room++ = '\\';
            *room++ = *text;
            continue;
        }
        buf_truncate(out, (size_t)(room - out->data));
        add_control(out, *text);
        room = buf_extend(out, 2 * (size_t)(end - text));
    }
    *room++ = '"';
    buf_truncate(out, (size_t)(room - out->data));
}

static void begin_value(struct buf *out, const char *key)
{
    int last = out->length > 0 ? out->data[out->length - 1] : '\n';
    if (last != '[' && last != '{' && last != '\n')
        buf_add_char(out, ',');
    if (key) {
        add_string(out, key);
        buf_add_char(out, ':');
    }
}

void json_open_object(struct buf *out, const char *key)
{
    json_put_raw(out, key, "{");
}

void json_close_object(struct buf *out)
{
    buf_add_char(out, '}');
}

void json_open_array(struct buf *out, const char *key)
{
    json_put_raw(out, key, "[");
}

void json_close_array(struct buf *out)
{
    buf_add_char(out, ']');
}

void json_put_text(struct buf *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text)
        add_string(out, text);
    else
        buf_add_text(out, "null");
}

void json_put_hex(struct buf *out, const char *key, const void *bytes, size_t length)
{
    json_put_raw(out, key, "\"");
    buf_add_hex(out, bytes, length);
    buf_add_char(out, '"');
}

void json_put_int(struct buf *out, const char *key, int64_t value)
{
    begin_value(out, key);
    buf_add_int(out, value);
}

void json_put_bool(struct buf *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? "true" : "false");
}

void json_put_null(struct buf *out, const char *key)
{
    json_put_raw(out, key, "null");
}

void json_put_raw(struct buf *out, const char *key, const char *json)
{
    begin_value(out, key);
    buf_add_text(out, json);
}

static bool is_escaped(char c)
{
    return ((uint8_t)c < ' ') | (c == '"') | (c == '\\');
}

static bool is_escaped_by_number(char c)
{
    bool has_letter = (c == '\b') | (c == '\t') | (c == '\n') | (c == '\f') | (c == '\r');
    return ((uint8_t)c < ' ') & !has_letter;
}

size_t json_text_size(const char *text)
{
    size_t length = strlen(text);
    return length + strlen("\"\"") + scan_count(text, length, is_escaped) +
           strlen("0000") * scan_count(text, length, is_escaped_by_number);
}
