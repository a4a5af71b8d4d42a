#include "wallet/key_care.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "wallet/keyring.h"

bool key_care_read(const struct wallet *wallet, struct key_file *file, struct error *error)
{
    AUTO_FREE char *path = keyring_path(wallet->folder);
    return key_file_read(file, path, error);
}

bool key_care_export(const struct wallet *wallet, struct ncryptsec *locked, struct error *error)
{
    struct key_file file;
    if (!keyring_can_sign(wallet, error) || !key_care_read(wallet, &file, error))
        return false;
    *locked = file.locked;
    return true;
}

bool key_care_relock(const struct wallet *wallet, const struct signer *signer,
                     const struct secret *passphrase, struct error *error)
{
    AUTO_FREE char *path = keyring_path(wallet->folder);
    struct key_file file;
    if (!key_file_lock(&file, signer, passphrase, error))
        return false;
    /* It is about to be the only copy, so it must be seen to open. */
    OWNED(signer) *reopened = key_file_unlock(&file, passphrase, error);
    return reopened && key_file_replace(&file, path, error);
}

const char *key_care_relocked_phrase(void)
{
    return _("The passphrase is changed. Backups and sheets made before still open with the old "
             "one: make new ones, and destroy those.");
}
