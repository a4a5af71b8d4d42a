#include "core/ledger/params.h"

#include "base/json_write.h"
#include "base/text.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
    LIMITS_IN_BUDGET = 10
};

#define NUMBER(field, least, most, is_of_heart)                                   \
    {                                                                             \
        {#field, least, most, false, is_of_heart}, offsetof(struct params, field) \
    }
#define AMOUNT(field)                                                       \
    {                                                                       \
        {#field, 0, AMOUNT_MAX, true, true}, offsetof(struct params, field) \
    }

static const struct {
    struct param_rule rule;
    size_t offset;
} table[PARAM_COUNT] = {
    [PARAM_ACT_TTL] = NUMBER(act_ttl_s, MINUTE, INT64_C(30) * DAY, true),
    [PARAM_CHANGE_NOTICE] = NUMBER(change_notice_s, 1, INT64_C(90) * DAY, true),
    [PARAM_MEMBER_LIMIT] = AMOUNT(member_limit),
    [PARAM_NOTE_TTL] = NUMBER(note_ttl_s, MINUTE, INT64_C(6) * DAY, false),
    [PARAM_OPEN] = NUMBER(open, 0, 1, true),
    [PARAM_QUOTE_TTL] = NUMBER(quote_ttl_s, INT64_C(3) * MINUTE, DAY, false),
    [PARAM_STEWARD_BUDGET] = AMOUNT(steward_budget),
    [PARAM_VOTE_TTL] = NUMBER(vote_ttl_s, MINUTE, INT64_C(90) * DAY, true),
    [PARAM_XCHECK] = NUMBER(xcheck_s, HOUR, INT64_C(90) * DAY, false),
};

const struct param_rule *param_rule(enum param param)
{
    return &table[param].rule;
}

bool param_from_name(enum param *param, const char *name)
{
    for (*param = 0; *param < PARAM_COUNT; (*param)++)
        if (text_equal(table[*param].rule.name, name))
            return true;
    return false;
}

bool param_allows(enum param param, int64_t value)
{
    return table[param].rule.least <= value && value <= table[param].rule.most;
}

int64_t params_get(const struct params *params, enum param param)
{
    int64_t value;
    memcpy(&value, (const char *)params + table[param].offset, sizeof value);
    return value;
}

void params_set(struct params *params, enum param param, int64_t value)
{
    memcpy((char *)params + table[param].offset, &value, sizeof value);
}

bool params_equal(const struct params *a, const struct params *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool params_are_governed(const struct params *params)
{
    return params->change_notice_s > 0;
}

struct params params_governed(struct params params, struct amount member_limit, bool open)
{
    params.change_notice_s = CHANGE_NOTICE_DEFAULT_S;
    params.act_ttl_s = INT64_C(3) * DAY;
    params.vote_ttl_s = INT64_C(14) * DAY;
    params.member_limit = member_limit;
    params.steward_budget.minor = min_int64(LIMITS_IN_BUDGET * member_limit.minor, AMOUNT_MAX);
    params.open = open;
    return params;
}

bool params_from_json(struct params *params, const cJSON *json)
{
    *params = (struct params){0};
    bool is_governed = json_get(json, table[PARAM_CHANGE_NOTICE].rule.name) != NULL;
    for (enum param param = 0; param < PARAM_COUNT; param++) {
        const struct param_rule *rule = param_rule(param);
        if (rule->is_of_heart && !is_governed)
            continue;
        const cJSON *item = json_get(json, rule->name);
        int64_t value;
        bool is_read = rule->is_amount ? text_to_int(json_text(item), AMOUNT_MAX, &value)
                                       : json_int(item, &value);
        if (!is_read || (rule->is_of_heart && !param_allows(param, value)))
            return false;
        params_set(params, param, value);
    }
    return true;
}

void json_put_params(struct buf *out, const char *key, struct params params)
{
    json_open_object(out, key);
    for (enum param param = 0; param < PARAM_COUNT; param++) {
        const struct param_rule *rule = param_rule(param);
        int64_t value = params_get(&params, param);
        if (rule->is_of_heart && !params_are_governed(&params))
            continue;
        if (rule->is_amount)
            json_put_amount(out, rule->name, (struct amount){value});
        else
            json_put_int(out, rule->name, value);
    }
    json_close_object(out);
}
