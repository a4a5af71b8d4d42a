/* Reading JSON: cJSON, behind the checks that it lacks. Every `json` argument may be NULL. */
#pragma once

#include "base/lang.h"

#include <cjson/cJSON.h>

enum {
    JSON_DEPTH_MAX = 32,

    /* A value takes about 100 bytes once it is read, so their number is limited too. */
    JSON_VALUES_MAX = 2000000,
    JSON_VALUES_FREE = 65536, /* any text may have so many, */
    JSON_BYTES_A_VALUE = 5,   /* and one more for each so many of its bytes */
};

/* The largest integer that every JSON reader holds exactly. */
#define JSON_INT_MAX INT64_C(9007199254740991)

/* For OWNED(cJSON). */
static inline void cJSON_release(cJSON **json)
{
    cJSON_Delete(*json);
}

/*
 * NULL unless the bytes are one JSON value in UTF-8, nested at most JSON_DEPTH_MAX deep, with no
 * NUL (raw or escaped), no bad escape, no object that has a key twice, and not too many values.
 */
MUST_USE cJSON *json_parse(const char *text, size_t length);

/* The same with another limit in the place of JSON_VALUES_MAX. */
MUST_USE cJSON *json_parse_up_to(const char *text, size_t length, size_t values_max);

/* An object's member by its exact key, or NULL. */
const cJSON *json_get(const cJSON *json, const char *key);

/* NULL unless it is a string. */
const char *json_text(const cJSON *json);

/* False unless it is a whole number from 0 to JSON_INT_MAX. */
MUST_USE bool json_int(const cJSON *json, int64_t *value);

/* The number of an array's items or an object's members. */
size_t json_count(const cJSON *json);
