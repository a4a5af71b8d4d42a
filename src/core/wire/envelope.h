/* What the JSON files that Krog passes around have in common: a format's name and its version. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "base/json.h"

struct envelope {
    const char *format;
    int version;
};

/* Opens the file's object, and closes it with a line end. */
void envelope_open(struct buf *out, struct envelope envelope);
void envelope_close(struct buf *out);

/* Parses JSON that may have a byte order mark and white space around it. NULL if it is none. */
MUST_USE cJSON *envelope_parse(const char *text, size_t length);

/* Whether the JSON, which may be NULL, names this format in any version. */
bool envelope_names(const cJSON *json, struct envelope envelope);

/* Fails with ERROR_NEWER_FORMAT or ERROR_BAD_FILE unless this version of Krog reads it. */
MUST_USE bool envelope_check(const cJSON *json, struct envelope envelope, struct error *error);
