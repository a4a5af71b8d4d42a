/* A circle's parameters, which stand beside its mirror. */
#pragma once

#include "base/json.h"
#include "core/ledger/amount.h"

struct params {
    int64_t note_ttl_s;
    int64_t quote_ttl_s;
    int64_t xcheck_s;

    /* The Heart's, which are all 0 unless the circle is governed. */
    int64_t change_notice_s;
    int64_t act_ttl_s;
    int64_t vote_ttl_s;
    struct amount member_limit;
    struct amount steward_budget;
    int64_t open; /* 0 or 1 */
};

#define PARAMS_DEFAULT ((struct params){.note_ttl_s = 600, .quote_ttl_s = 600, .xcheck_s = 604800})

enum {
    CHANGE_NOTICE_DEFAULT_S = 259200
};

/* In the order of their names. */
enum param {
    PARAM_ACT_TTL,
    PARAM_CHANGE_NOTICE,
    PARAM_MEMBER_LIMIT,
    PARAM_NOTE_TTL,
    PARAM_OPEN,
    PARAM_QUOTE_TTL,
    PARAM_STEWARD_BUDGET,
    PARAM_VOTE_TTL,
    PARAM_XCHECK,
    PARAM_COUNT
};

struct param_rule {
    const char *name;
    int64_t least; /* that the Heart may set */
    int64_t most;
    bool is_amount; /* in minor units */
    bool is_of_heart;
};

const struct param_rule *param_rule(enum param param);
MUST_USE bool param_from_name(enum param *param, const char *name);
bool param_allows(enum param param, int64_t value);

int64_t params_get(const struct params *params, enum param param);
void params_set(struct params *params, enum param param, int64_t value);
bool params_equal(const struct params *a, const struct params *b);
bool params_are_governed(const struct params *params);

/* The same with the Heart's defaults, for a circle that is handed to its stewards. */
struct params params_governed(struct params params, struct amount member_limit, bool open);

MUST_USE bool params_from_json(struct params *params, const cJSON *json);
void json_put_params(struct buf *out, const char *key, struct params params);
