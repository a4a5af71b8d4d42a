/* A growing run of bytes. Never for secrets: growing leaves copies behind. */
#pragma once

#include "base/lang.h"

/* `{0}` is an empty one. Once anything is added, a NUL follows the bytes. */
struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

void buf_clear(struct buf *buf);

void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_add_char(struct buf *buf, char c);
void buf_add_text(struct buf *buf, const char *text);
void buf_add_int(struct buf *buf, int64_t value);
void buf_add_hex(struct buf *buf, const void *bytes, size_t length);
void buf_addf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* Lengthens the buffer, and returns the new bytes for the caller to fill. */
char *buf_extend(struct buf *buf, size_t length);

/* Keeps the first `length` bytes, and the memory. */
void buf_truncate(struct buf *buf, size_t length);

/* The bytes as a string, never NULL. */
const char *buf_text(const struct buf *buf);

/* The same for the caller to free. The buffer is left empty. */
MUST_USE char *buf_take(struct buf *buf);
