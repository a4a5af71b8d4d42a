#include "base/buf.h"

#include "base/hex.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 128,
    INT_DIGITS_MAX = 20
};

void buf_clear(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

char *buf_extend(struct buf *buf, size_t length)
{
    if (!buf->data || buf->length + length >= buf->capacity) {
        buf->capacity = max_size(FIRST_CAPACITY, 2 * buf->length + length + 1);
        buf->data = xreallocarray(buf->data, buf->capacity, 1);
    }
    char *room = buf->data + buf->length;
    buf->length += length;
    buf->data[buf->length] = '\0';
    return room;
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(buf_extend(buf, length), bytes, length);
}

void buf_add_char(struct buf *buf, char c)
{
    *buf_extend(buf, 1) = c;
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_int(struct buf *buf, int64_t value)
{
    char digits[INT_DIGITS_MAX];
    size_t first = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[--first] = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (value < 0)
        buf_add_char(buf, '-');
    buf_add(buf, digits + first, sizeof digits - first);
}

void buf_add_hex(struct buf *buf, const void *bytes, size_t length)
{
    hex_encode(buf_extend(buf, 2 * length), bytes, length);
}

void buf_addf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    va_start(arguments, format);
    vsnprintf(buf_extend(buf, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void buf_truncate(struct buf *buf, size_t length)
{
    if (length >= buf->length)
        return;
    buf->length = length;
    buf->data[length] = '\0';
}

const char *buf_text(const struct buf *buf)
{
    return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");
    *buf = (struct buf){0};
    return text;
}
