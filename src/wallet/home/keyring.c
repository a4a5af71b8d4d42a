#include "wallet/home/keyring.h"

#include "base/i18n.h"
#include "base/memory.h"

bool keyring_install(struct wallet *wallet, const struct key_file *file, struct error *error)
{
    AUTO_FREE char *path = wallet_key_path(wallet->folder);
    return key_file_create(file, path, error) && wallet_reload(wallet, error);
}

bool keyring_store(struct wallet *wallet, const struct signer *signer,
                   const struct secret *passphrase, struct error *error)
{
    struct key_file file;
    return key_file_lock(&file, signer, passphrase, error) && keyring_install(wallet, &file, error);
}

bool keyring_import(struct wallet *wallet, const struct secret *pasted,
                    const struct secret *passphrase, struct error *error)
{
    struct key_file file;
    return key_file_import(&file, pasted, passphrase, error) &&
           keyring_install(wallet, &file, error);
}

bool keyring_watch(struct wallet *wallet, const struct key *key, struct error *error)
{
    return keyring_install(wallet, &(struct key_file){.key = *key}, error);
}

bool keyring_can_sign(const struct wallet *wallet, struct error *error)
{
    if (!wallet->has_key)
        return fail(error, ERROR_NO_KEY);
    return wallet->can_sign || fail(error, ERROR_WATCH_ONLY);
}

struct signer *keyring_unlock(const struct wallet *wallet, const struct secret *passphrase,
                              struct error *error)
{
    AUTO_FREE char *path = wallet_key_path(wallet->folder);
    struct key_file file;
    return key_file_read(&file, path, error) ? key_file_unlock(&file, passphrase, error) : NULL;
}

bool keyring_read(const struct wallet *wallet, struct key_file *file, struct error *error)
{
    AUTO_FREE char *path = wallet_key_path(wallet->folder);
    return key_file_read(file, path, error);
}

bool keyring_export(const struct wallet *wallet, struct ncryptsec *locked, struct error *error)
{
    struct key_file file;
    if (!keyring_can_sign(wallet, error) || !keyring_read(wallet, &file, error))
        return false;
    *locked = file.locked;
    return true;
}

bool keyring_relock(const struct wallet *wallet, const struct signer *signer,
                    const struct secret *passphrase, struct error *error)
{
    AUTO_FREE char *path = wallet_key_path(wallet->folder);
    struct key_file file;
    if (!key_file_lock(&file, signer, passphrase, error))
        return false;
    /* It is about to be the only copy, so it must be seen to open. */
    OWNED(signer) *reopened = key_file_unlock(&file, passphrase, error);
    return reopened && key_file_replace(&file, path, error);
}

const char *keyring_relocked_phrase(void)
{
    return _("The passphrase is changed. Backups and sheets made before still open with the old "
             "one: make new ones, and destroy those.");
}
