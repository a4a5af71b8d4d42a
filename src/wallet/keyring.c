#include "wallet/keyring.h"

#include "base/memory.h"

char *keyring_path(const char *folder)
{
    return xasprintf("%s/key.json", folder);
}

bool keyring_install(struct wallet *wallet, const struct key_file *file, struct error *error)
{
    AUTO_FREE char *path = keyring_path(wallet->folder);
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
    AUTO_FREE char *path = keyring_path(wallet->folder);
    struct key_file file;
    return key_file_read(&file, path, error) ? key_file_unlock(&file, passphrase, error) : NULL;
}
