/*
 * Writing JSON into a buffer, with no spaces and with the escapes of RFC 8785: given its keys in
 * order, the result is canonical. Each call puts the comma that it needs. `key` names the member
 * of an object, and is NULL in an array or at the top.
 */
#pragma once

#include "base/buf.h"

void json_open_object(struct buf *out, const char *key);
void json_close_object(struct buf *out);
void json_open_array(struct buf *out, const char *key);
void json_close_array(struct buf *out);

/* A NULL text is written as null. */
void json_put_text(struct buf *out, const char *key, const char *text);
void json_put_hex(struct buf *out, const char *key, const void *bytes, size_t length);
void json_put_int(struct buf *out, const char *key, int64_t value);
void json_put_bool(struct buf *out, const char *key, bool value);
void json_put_null(struct buf *out, const char *key);

/* `json` must be a JSON value already. */
void json_put_raw(struct buf *out, const char *key, const char *json);

/* The bytes that json_put_text() writes for the text, with its quotes. */
size_t json_text_size(const char *text);
