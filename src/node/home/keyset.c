#include "node/home/keyset.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"

void keyset_clear(struct keyset *keyset)
{
    signer_release(&keyset->founder);
    signer_release(&keyset->circle);
    signer_release(&keyset->clearing);
    for (size_t i = 0; i < keyset->witness_count; i++)
        signer_free(keyset->witnesses[i]);
    *keyset = (struct keyset){0};
}

static char *key_path(const struct node_home *home, const char *role)
{
    return xasprintf("%s/keys/%s.key", home->path, role);
}

static char *witness_role(size_t index)
{
    return xasprintf("witness-%zu", index + 1);
}

static bool has_key(const struct node_home *home, const char *role)
{
    AUTO_FREE char *path = key_path(home, role);
    return file_exists(path);
}

static bool make_key(const struct node_home *home, const char *role, struct error *error)
{
    if (has_key(home, role))
        return true;
    AUTO_FREE char *path = key_path(home, role);
    OWNED(signer) *signer = signer_generate(NULL);
    return signer_save(signer, path, error);
}

static bool load_key(struct signer **signer, const struct node_home *home, const char *role,
                     struct error *error)
{
    AUTO_FREE char *path = key_path(home, role);
    if (!file_exists(path))
        return failf(error, ERROR_NO_KEY,
                     _("%s is missing. Put the keys folder back from your backup."), path);
    *signer = signer_load(path, error);
    return *signer != NULL;
}

bool keyset_create(struct keyset *keyset, const struct node_home *home, size_t witness_count,
                   struct error *error)
{
    AUTO_FREE char *folder = node_home_file(home, "keys");
    if (!folder_create(folder, error) || !make_key(home, "founder", error) ||
        !make_key(home, "circle", error) || !make_key(home, "clearing", error))
        return false;
    for (size_t i = 0; i < witness_count; i++) {
        AUTO_FREE char *role = witness_role(i);
        if (!make_key(home, role, error))
            return false;
    }
    return keyset_load(keyset, home, error);
}

bool keyset_load(struct keyset *keyset, const struct node_home *home, struct error *error)
{
    for (size_t i = 0; i < SIGNERS_MAX; i++) {
        AUTO_FREE char *role = witness_role(i);
        if (i > 0 && !has_key(home, role))
            break;
        if (!load_key(&keyset->witnesses[i], home, role, error))
            return false;
        keyset->witness_count++;
    }
    return load_key(&keyset->founder, home, "founder", error) &&
           load_key(&keyset->circle, home, "circle", error) &&
           load_key(&keyset->clearing, home, "clearing", error);
}

bool keyset_serves(const struct keyset *keyset, const struct office *office, struct error *error)
{
    bool serves = keyset->witness_count == office->signer_count &&
                  key_equal(signer_key(keyset_proposer(keyset)), &office->proposer) &&
                  key_equal(signer_key(keyset->founder), &office->founder) &&
                  key_equal(signer_key(keyset->circle), &office->circle_key);
    for (size_t i = 0; i < keyset->witness_count; i++)
        serves = serves && office_has_signer(office, signer_key(keyset->witnesses[i]));
    return serves || failf(error, ERROR_OTHER_CIRCLE,
                           _("The keys in this folder aren't those of %s. Check the link, and "
                             "which backup the keys came from."),
                           office->name);
}

const struct signer *keyset_proposer(const struct keyset *keyset)
{
    return keyset->witnesses[0];
}

struct event *keyset_witness(const struct keyset *keyset, struct draft *draft,
                             const struct digest *message)
{
    for (size_t i = 0; i < keyset->witness_count; i++) {
        struct signature signature = signer_sign(keyset->witnesses[i], message);
        witness_add(draft, signer_key(keyset->witnesses[i]), &signature);
    }
    const struct signer *proposer = keyset_proposer(keyset);
    struct event *event = draft_event(draft, signer_key(proposer));
    signer_sign_event(proposer, event);
    return event;
}
