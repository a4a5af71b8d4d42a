/* Assertions for the tests of src/core. */
#pragma once

#include "base/text.h"
#include "support/unit.h"
#include "support/vectors.h"

#define assert_same(a, b) assert_memory_equal(&(a), &(b), sizeof(a))

/* Names the vector if it isn't judged as its "valid" says. */
static inline void assert_validity(const cJSON *vector, bool valid)
{
    if (valid != cJSON_IsTrue(vector_at(vector, "valid")))
        fail_msg("\"%s\" is judged %s", vector_text(vector, "name"), valid ? "valid" : "invalid");
}

static inline void assert_verdict(const cJSON *vector, const char *verdict)
{
    if (!text_equal(verdict, vector_text(vector, "verdict")))
        fail_msg("\"%s\" is judged %s", vector_text(vector, "name"), verdict);
}

/* Frees the event, which must be the other but for its signature. */
static inline void assert_rewritten(struct event *written, const struct event *original)
{
    assert_same(written->id, original->id);
    event_free(written);
}
