/* What an operator types, and several commands take. */
#pragma once

#include "operator/task.h"

enum {
    OPERATOR_NAME_SIZE = 101
};

struct typed_relay {
    struct url url;
    char operator_name[OPERATOR_NAME_SIZE];
};

/* One that this node may use. */
MUST_USE bool typed_url(struct url *url, const struct task *task, const char *text,
                        enum url_use use, struct error *error);

/* "URL=OPERATOR", or the URL alone if `operator_name` isn't NULL. */
MUST_USE bool typed_relay(struct typed_relay *relay, const struct task *task, const char *text,
                          const char *operator_name, struct error *error);

/* A NULL text leaves `limit` as it is. */
MUST_USE bool typed_limit(struct amount *limit, const char *text, const struct currency *currency,
                          struct error *error);

/* Whether a list is wanted as CSV. */
MUST_USE bool typed_format(bool *as_csv, const struct task *task, struct error *error);
