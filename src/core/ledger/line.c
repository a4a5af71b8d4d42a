#include "core/ledger/line.h"

#include "base/json_write.h"
#include "base/text.h"
#include "core/nostr/canonical.h"

#define PROJECT_PREFIX "project:"

static bool is_project(const char *text)
{
    if (!text_starts_with(text, PROJECT_PREFIX))
        return false;
    const char *id = text + strlen(PROJECT_PREFIX);
    for (const char *cursor = id; *cursor; cursor++)
        if ((uint8_t)*cursor <= ' ' || (uint8_t)*cursor > '~')
            return false;
    return *id != '\0' && strlen(text) < ACCOUNT_SIZE;
}

bool account_parse(struct account *account, const char *text)
{
    struct key key;
    if (!text || !(key_from_hex(&key, text) || text_equal(text, "world") ||
                   text_equal(text, "reserve") || text_equal(text, "origin") || is_project(text)))
        return false;
    *account = (struct account){0};
    memcpy(account->name, text, strlen(text));
    return true;
}

struct account account_of_key(const struct key *key)
{
    struct account account = {0};
    memcpy(account.name, key_hex(key).text, sizeof(struct hex_text));
    return account;
}

struct account account_of_project(const struct digest *project)
{
    struct account account = {PROJECT_PREFIX};
    memcpy(account.name + strlen(PROJECT_PREFIX), digest_hex(project).text,
           sizeof(struct hex_text));
    return account;
}

bool account_equal(const struct account *a, const struct account *b)
{
    return a->name[0] == b->name[0] && text_equal(a->name, b->name);
}

bool account_key(const struct account *account, struct key *key)
{
    return key_from_hex(key, account->name);
}

bool account_has_key(const struct account *account)
{
    return strlen(account->name) == 2 * sizeof(struct key) &&
           !text_starts_with(account->name, PROJECT_PREFIX);
}

static bool read_figures(struct line *line, const cJSON *json)
{
    const cJSON *limit = json_get(json, "limit");
    return balance_from_wire(&line->balance, json_text(json_get(json, "bal"))) &&
           balance_from_wire(&line->was, json_text(json_get(json, "was"))) &&
           json_int(json_get(json, "h"), &line->height) &&
           json_int(json_get(json, "prev"), &line->prev) &&
           (account_has_key(&line->account) ? amount_from_wire(&line->limit, json_text(limit))
                                            : !limit);
}

static bool read_line(struct line *line, const cJSON *json)
{
    const cJSON *left = json_get(json, "left");
    *line = (struct line){.left = left != NULL};
    if (!account_parse(&line->account, json_text(json_get(json, "acct"))) ||
        !read_figures(line, json) || (left && !cJSON_IsTrue(left)))
        return false;
    return line->prev < line->height && (line->prev > 0 || line->was.minor == 0);
}

bool line_from_canonical(struct line *line, const cJSON *json)
{
    if (!read_line(line, json))
        return false;
    line->value = canonical_digest(json);
    return true;
}

bool line_from_json(struct line *line, const cJSON *json)
{
    SCOPED(buf) text = {0};
    if (!read_line(line, json) || !json_put_canonical(&text, NULL, json))
        return false;
    line->value = digest_of(text.data, text.length);
    return true;
}

void line_set_value(struct line *line)
{
    SCOPED(buf) text = {0};
    json_put_line(&text, NULL, line);
    line->value = digest_of(text.data, text.length);
}

void json_put_line(struct buf *out, const char *key, const struct line *line)
{
    json_open_object(out, key);
    json_put_text(out, "acct", line->account.name);
    json_put_amount(out, "bal", line->balance);
    json_put_int(out, "h", line->height);
    if (line->left)
        json_put_bool(out, "left", true);
    if (account_has_key(&line->account))
        json_put_amount(out, "limit", line->limit);
    json_put_int(out, "prev", line->prev);
    json_put_amount(out, "was", line->was);
    json_close_object(out);
}

struct amount line_spendable(const struct line *line)
{
    int64_t room = line->balance.minor + line->limit.minor;
    return (struct amount){min_int64(max_int64(room, 0), AMOUNT_MAX)};
}

int line_compare(const void *a, const void *b)
{
    return strcmp(((const struct line *)a)->account.name, ((const struct line *)b)->account.name);
}
