/* Canonical JSON (RFC 8785), narrowed to whole numbers, simple keys and no control characters. */
#pragma once

#include "base/buf.h"
#include "base/json.h"
#include "core/nostr/values.h"

/* Writes the value with its keys in order. False, with `out` spoilt, if it has no such form. */
MUST_USE bool json_put_canonical(struct buf *out, const char *key, const cJSON *json);

/*
 * A text that is canonical to the byte. It has a reader of its own, since a block's content is most
 * of an audit's work: with cJSON, each value is allocated, and all is written again to compare.
 */
struct canonical {
    const cJSON *root; /* for json_get() and the like; NULL if the text isn't canonical */
    struct canonical_value *values;
};

/* The text must outlast the result. */
MUST_USE struct canonical canonical_parse(const char *text);
void canonical_clear(struct canonical *canonical);

/* The hash of a value's own text. It must be part of what canonical_parse() gave. */
struct digest canonical_digest(const cJSON *json);
