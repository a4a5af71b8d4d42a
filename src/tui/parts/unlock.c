#include "tui/parts/unlock.h"

#include "base/i18n.h"
#include "tui/app/session.h"
#include "wallet/home/keyring.h"

void unlock_describe(struct view *view, struct field *passphrase)
{
    passphrase->is_secret = true;
    view_uses_key(view);
    if (!session_request()->passphrase_file)
        view_field(view, _("Passphrase"), passphrase);
}

struct signer *unlock_signer(struct job *job, struct field *passphrase, struct error *error)
{
    const char *path = session_request()->passphrase_file;
    OWNED(secret) *secret =
        path ? secret_read_file(path, error) : secret_copy(field_secret(passphrase));
    field_clear(passphrase);
    struct wallet *wallet = secret ? job_wallet(job, error) : NULL;
    OWNED(signer) *signer = wallet ? keyring_unlock(wallet, secret, error) : NULL;
    if (signer && cancel_is_raised(job_patience(job).cancel)) {
        error_set(error, ERROR_CANCELLED);
        return NULL;
    }
    return TAKE(signer);
}

bool unlock_check_new(struct field *chosen, struct field *again, struct error *error)
{
    if (field_is_empty(chosen))
        return failf(error, ERROR_USAGE, _("Type a passphrase: a few words are best."));
    if (!secret_equal(field_secret(chosen), field_secret(again)))
        return failf(error, ERROR_USAGE, _("The two passphrases differ. Type them again."));
    return true;
}
