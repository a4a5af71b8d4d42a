/* Canonical JSON (RFC 8785), narrowed to whole numbers, simple keys and no control characters. */
#pragma once

#include "base/buf.h"
#include "base/json.h"

/* Writes the value with its keys in order. False, with `out` spoilt, if it has no such form. */
MUST_USE bool json_put_canonical(struct buf *out, const char *key, const cJSON *json);

/* NULL unless the text is canonical to the byte. */
MUST_USE cJSON *canonical_parse(const char *text);
