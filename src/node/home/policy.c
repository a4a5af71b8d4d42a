#include "node/home/policy.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    POLICY_VERSION = 1,
    POLICY_SIZE_MAX = 4 << 20
};

static const char file_name[] = "keys/policy.json";

void policy_clear(struct policy *policy)
{
    for (size_t i = 0; i < policy->partner_count; i++)
        free(policy->partners[i].name);
    free(policy->partners);
    *policy = (struct policy){0};
}

static bool read_partner(struct policy *policy, const cJSON *json)
{
    const char *link = json_text(json_get(json, "link"));
    const char *name = json_text(json_get(json, "name"));
    if (!link || !name)
        return false;

    /* Whether a local address may be used is for the guard to say, when it is used. */
    AUTO_FREE char *safe_name = text_safe(name);
    struct partner partner = {.name = safe_name};
    if (!link_parse(&partner.link, link, true, NULL) ||
        !currency_parse(&partner.currency, json_text(json_get(json, "currency"))) ||
        !amount_from_wire(&partner.limit, json_text(json_get(json, "limit"))))
        return false;
    policy_add_partner(policy, &partner);
    return true;
}

static bool read_policy(struct policy *policy, const cJSON *json)
{
    policy->open = cJSON_IsTrue(json_get(json, "open"));
    policy->allow_local = cJSON_IsTrue(json_get(json, "allow_local"));
    const cJSON *partner;
    cJSON_ArrayForEach (partner, json_get(json, "partners"))
        if (!read_partner(policy, partner))
            return false;
    const char *unasked = json_text(json_get(json, "unasked_limit"));
    return amount_from_wire(&policy->limit, json_text(json_get(json, "limit"))) &&
           (!unasked || amount_from_wire(&policy->unasked_limit, unasked));
}

bool policy_load(struct policy *policy, const struct node_home *home, struct error *error)
{
    AUTO_FREE char *path = node_home_file(home, file_name);
    SCOPED(buf) text = {0};
    if (!file_exists(path))
        return true;
    if (!file_read(path, POLICY_SIZE_MAX, &text, error))
        return false;

    OWNED(cJSON) *json = json_parse(buf_text(&text), text.length);
    int64_t version = 0;
    if (json_int(json_get(json, "version"), &version) && version > POLICY_VERSION)
        return fail(error, ERROR_NEWER_FORMAT);
    return (version == POLICY_VERSION && read_policy(policy, json)) ||
           failf(error, ERROR_BAD_FILE,
                 _("%s is damaged. Put it back from your backup, or remove it and set the limit "
                   "and the partners again."),
                 path);
}

static void write_partner(struct buf *out, const struct partner *partner)
{
    AUTO_FREE char *link = link_text(&partner->link);
    json_open_object(out, NULL);
    json_put_text(out, "name", partner->name);
    json_put_text(out, "currency", partner->currency.code);
    json_put_amount(out, "limit", partner->limit);
    json_put_text(out, "link", link);
    json_close_object(out);
}

bool policy_save(const struct policy *policy, const struct node_home *home, struct error *error)
{
    SCOPED(buf) out = {0};
    json_open_object(&out, NULL);
    json_put_int(&out, "version", POLICY_VERSION);
    json_put_bool(&out, "open", policy->open);
    json_put_bool(&out, "allow_local", policy->allow_local);
    json_put_amount(&out, "limit", policy->limit);
    if (policy->unasked_limit.minor > 0)
        json_put_amount(&out, "unasked_limit", policy->unasked_limit);
    json_open_array(&out, "partners");
    for (size_t i = 0; i < policy->partner_count; i++)
        write_partner(&out, &policy->partners[i]);
    json_close_array(&out);
    json_close_object(&out);
    buf_add_char(&out, '\n');

    AUTO_FREE char *path = node_home_file(home, file_name);
    return file_replace(path, out.data, out.length, error);
}

bool policy_change(struct policy *policy, const struct node_home *home, struct db *db,
                   void (*change)(struct policy *policy, const void *context), const void *context,
                   struct error *error)
{
    policy_clear(policy);
    db_begin(db, DB_REPEATABLE);
    bool done = policy_load(policy, home, error);
    if (done) {
        change(policy, context);
        done = policy_save(policy, home, error);
    }
    db_rollback(db);
    return done;
}

const struct partner *policy_partner(const struct policy *policy, const struct digest *circle)
{
    for (size_t i = 0; i < policy->partner_count; i++)
        if (digest_equal(&policy->partners[i].link.pin.id, circle))
            return &policy->partners[i];
    return NULL;
}

void policy_add_partner(struct policy *policy, const struct partner *partner)
{
    struct partner copy = *partner;
    copy.name = xstrdup(partner->name);
    policy_remove_partner(policy, &copy.link.pin.id);
    ARRAY_PUSH(policy->partners, policy->partner_count, copy);
}

void policy_remove_partner(struct policy *policy, const struct digest *circle)
{
    const struct partner *listed = policy_partner(policy, circle);
    if (!listed)
        return;
    size_t index = (size_t)(listed - policy->partners);
    free(listed->name);
    policy->partner_count--;
    memmove(&policy->partners[index], &policy->partners[index + 1],
            (policy->partner_count - index) * sizeof *listed);
}
