#include "node/home/keyset.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

static bool close_to_others(struct keyset *keyset, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(status.st_mode & (S_IRWXG | S_IRWXO)))
        return true;
    keyset->was_exposed |= !S_ISDIR(status.st_mode);
    return chmod(path, status.st_mode & S_IRWXU) == 0 ||
           failf(error, ERROR_STORAGE,
                 _("Other users can read %s, and that can't be changed: %s. Give it to this user, "
                   "and run \"chmod go=\" on it."),
                 path, strerror(errno));
}

/* True also if there is no such key. */
static bool load_key(struct keyset *keyset, struct signer **signer, const struct node_home *home,
                     const char *role, struct error *error)
{
    AUTO_FREE char *path = key_path(home, role);
    if (!file_exists(path))
        return true;
    *signer = close_to_others(keyset, path, error) ? signer_load(path, error) : NULL;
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

bool keyset_create_witness(struct keyset *keyset, const struct node_home *home, struct error *error)
{
    AUTO_FREE char *folder = node_home_file(home, "keys");
    AUTO_FREE char *role = witness_role(0);
    return folder_create(folder, error) && make_key(home, role, error) &&
           keyset_load(keyset, home, error);
}

bool keyset_give_away(const struct node_home *from, size_t index, const struct node_home *to,
                      struct error *error)
{
    AUTO_FREE char *folder = node_home_file(to, "keys");
    AUTO_FREE char *old_role = witness_role(index);
    AUTO_FREE char *new_role = witness_role(0);
    AUTO_FREE char *source = key_path(from, old_role);
    AUTO_FREE char *target = key_path(to, new_role);
    return folder_create(folder, error) && file_move(source, target, error);
}

bool keyset_load_any(struct keyset *keyset, const struct node_home *home, struct error *error)
{
    AUTO_FREE char *folder = node_home_file(home, "keys");
    keyset->home = home;
    if (!close_to_others(keyset, folder, error))
        return false;
    for (size_t i = 0; i < SIGNERS_MAX; i++) {
        AUTO_FREE char *role = witness_role(i);
        struct signer **next = &keyset->witnesses[keyset->witness_count];
        if (!load_key(keyset, next, home, role, error))
            return false;
        keyset->witness_count += *next != NULL;
    }
    return load_key(keyset, &keyset->founder, home, "founder", error) &&
           load_key(keyset, &keyset->circle, home, "circle", error) &&
           load_key(keyset, &keyset->clearing, home, "clearing", error);
}

bool keyset_load(struct keyset *keyset, const struct node_home *home, struct error *error)
{
    static const char *const needed[] = {"witness-1", "circle", "clearing"};
    bool has_founded =
        has_key(home, "founder") || has_key(home, "circle") || has_key(home, "clearing");
    for (size_t i = 0; i < (has_founded ? ARRAY_LEN(needed) : 1); i++) {
        AUTO_FREE char *path = key_path(home, needed[i]);
        if (!file_exists(path))
            return failf(error, ERROR_NO_KEY,
                         _("%s is missing. Put the keys folder back from your backup."), path);
    }
    return keyset_load_any(keyset, home, error);
}

bool keyset_witness_key(struct key *key, const struct node_home *home)
{
    AUTO_FREE char *role = witness_role(0);
    AUTO_FREE char *path = key_path(home, role);
    OWNED(signer) *signer = signer_load(path, NULL);
    if (signer)
        *key = *signer_key(signer);
    return signer != NULL;
}

const char *keyset_exposure_text(void)
{
    return _("The key files were open to other users, and are closed now. Whoever has read them "
             "can sign for the circle.");
}

bool keyset_belongs(const struct keyset *keyset, const struct office *office, struct error *error)
{
    bool belongs = (!keyset->founder || key_equal(signer_key(keyset->founder), &office->founder)) &&
                   (!keyset->circle || office_is_governed(office) ||
                    key_equal(signer_key(keyset->circle), &office->circle_key));
    for (size_t i = 0; i < keyset->witness_count && !office_is_governed(office); i++)
        belongs = belongs && office_has_signer(office, signer_key(keyset->witnesses[i]));
    return belongs || failf(error, ERROR_OTHER_CIRCLE,
                            _("The keys in this folder aren't those of %s. Check the link, and "
                              "which backup the keys came from."),
                            office->name);
}

static bool fail_as_too_few(const struct office *office, struct error *error)
{
    return failf(error, ERROR_NO_KEY,
                 _("The keys in this folder are too few to sign for %s. Put the rest back from "
                   "your backup."),
                 office->name);
}

bool keyset_serves(const struct keyset *keyset, const struct office *office, struct error *error)
{
    if (!keyset_belongs(keyset, office, error))
        return false;
    if (office_is_governed(office) || (office->signer_count > 1 && keyset->witness_count == 1))
        return true;
    return (keyset->circle && keyset_signs_alone(keyset, office)) || fail_as_too_few(office, error);
}

bool keyset_signs_alone(const struct keyset *keyset, const struct office *office)
{
    size_t count = 0;
    for (size_t i = 0; i < keyset->witness_count; i++)
        count += office_has_signer(office, signer_key(keyset->witnesses[i]));
    return count >= office->quorum &&
           key_equal(signer_key(keyset_proposer(keyset)), &office->proposer);
}

const struct signer *keyset_prober(const struct keyset *keyset)
{
    return keyset->circle ? keyset->circle : keyset_proposer(keyset);
}

const struct signer *keyset_proposer(const struct keyset *keyset)
{
    return keyset->witnesses[0];
}

struct event *keyset_witness(const struct keyset *keyset, const struct office *office,
                             const struct key *author, struct draft *draft,
                             const struct digest *message, struct error *error)
{
    const struct signer *finisher = NULL;
    size_t signed_count = 0;
    for (size_t i = 0; i < keyset->witness_count; i++) {
        const struct signer *witness = keyset->witnesses[i];
        if (!office_has_signer(office, signer_key(witness)))
            continue;
        struct signature signature = signer_sign(witness, message);
        witness_add(draft, signer_key(witness), &signature);
        signed_count++;
        if (key_equal(signer_key(witness), author))
            finisher = witness;
    }
    if (!finisher || signed_count < office->quorum) {
        fail_as_too_few(office, error);
        return NULL;
    }
    struct event *event = draft_event(draft, author);
    signer_sign_event(finisher, event);
    return event;
}

static char *later_circle_key_path(const struct node_home *home, const struct key *key)
{
    AUTO_FREE char *role = xasprintf("circle-%s", key_hex(key).text);
    return key_path(home, role);
}

struct signer *keyset_make_circle_key(const struct node_home *home, struct error *error)
{
    OWNED(signer) *signer = signer_generate(NULL);
    AUTO_FREE char *path = later_circle_key_path(home, signer_key(signer));
    return signer_save(signer, path, error) ? TAKE(signer) : NULL;
}

struct signer *keyset_circle_key(const struct keyset *keyset, const struct office *office)
{
    bool is_first = keyset->circle && key_equal(signer_key(keyset->circle), &office->circle_key);
    AUTO_FREE char *path = is_first ? key_path(keyset->home, "circle")
                                    : later_circle_key_path(keyset->home, &office->circle_key);
    return signer_load(path, NULL);
}
