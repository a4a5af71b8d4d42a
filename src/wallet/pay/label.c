#include "wallet/pay/label.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"

bool memo_from_typed(char memo[MEMO_SIZE], const char *typed, struct error *error)
{
    AUTO_FREE char *safe = text_safe(typed);
    if (strlen(safe) >= MEMO_SIZE)
        return failf(error, ERROR_TOO_LARGE, _("A memo has at most %d bytes. Shorten it."),
                     MEMO_SIZE - 1);
    if (!text_keeps_secrets(safe, NULL, error))
        return false;
    text_copy(memo, MEMO_SIZE, safe);
    return true;
}

bool label_set(struct wallet *wallet, const struct digest *note, const char *text,
               struct error *error)
{
    char memo[MEMO_SIZE];
    if (!memo_from_typed(memo, text, error))
        return false;
    if (*memo)
        db_run(wallet->db, "INSERT OR REPLACE INTO memos VALUES (?1, ?2)", db_digest(note),
               db_text(memo));
    else
        db_run(wallet->db, "DELETE FROM memos WHERE note = ?1", db_digest(note));
    return db_check(wallet->db, error);
}
