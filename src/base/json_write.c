#include "base/json_write.h"

#include <string.h>

static void add_escape(struct buf *out, char c)
{
    static const char characters[] = "\"\\\b\t\n\f\r";
    static const char letters[] = "\"\\btnfr";
    const char *known = strchr(characters, c);
    if (known)
        buf_add(out, (char[]){'\\', letters[known - characters]}, 2);
    else
        buf_addf(out, "\\u%04x", (unsigned)c);
}

static void add_string(struct buf *out, const char *text)
{
    buf_add_char(out, '"');
    while (*text) {
        size_t plain = 0;
        while ((uint8_t)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        buf_add(out, text, plain);
        text += plain;
        if (*text)
            add_escape(out, *text++);
    }
    buf_add_char(out, '"');
}

static void begin_value(struct buf *out, const char *key)
{
    if (out->length > 0 && !strchr("[{\n", out->data[out->length - 1]))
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
