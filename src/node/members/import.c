#include "node/members/import.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"

/* An imported invitation that isn't withdrawn. */
struct earlier {
    const struct invitation *invitation;
    bool is_in_sheet;
};

void import_clear(struct import *import)
{
    free(import->rows);
    free(import->changes);
    *import = (struct import){0};
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct earlier *)a)->invitation->name,
                  ((const struct earlier *)b)->invitation->name);
}

static struct invitation invitation_of_member(const struct member_row *row, int64_t expires)
{
    struct invitation invitation = {.has_limit = row->has_limit,
                                    .limit = row->limit,
                                    .expires = expires,
                                    .is_imported = true,
                                    .balance = row->balance,
                                    .remaining = row->balance};
    text_copy(invitation.name, sizeof invitation.name, row->name);
    text_copy(invitation.email, sizeof invitation.email, row->email);
    text_copy(invitation.phone, sizeof invitation.phone, row->phone);
    return invitation;
}

/* Once someone has joined, their limit is the ledger's business, and only the balance counts. */
static bool compare_row(struct import *import, size_t index, const struct invitation *before,
                        struct error *error)
{
    struct invitation *row = &import->rows[index];
    bool has_balance = before->balance.minor == row->balance.minor;
    if (invitation_is_begun(before) && !has_balance)
        return failf(error, ERROR_EXISTS,
                     _("\"%s\" has joined or paid with the balance %s, and this file says %s. Put "
                       "that back, and settle the difference by a payment."),
                     row->name, amount_decimal(before->balance).text,
                     amount_decimal(row->balance).text);
    bool stands = has_balance && before->has_limit == row->has_limit &&
                  before->limit.minor == row->limit.minor && before->expires >= clock_now();
    if (!stands && !invitation_is_begun(before)) {
        import->changes[index] = IMPORT_REPLACED;
        row->key = before->key;
        return true;
    }
    struct invitation kept = *before;
    if (*row->email || *row->phone) {
        memcpy(kept.email, row->email, sizeof kept.email);
        memcpy(kept.phone, row->phone, sizeof kept.phone);
    }
    import->changes[index] = IMPORT_KEPT;
    *row = kept;
    return true;
}

/* A name that was only respelled would otherwise bring its balance over twice. */
static bool check_left_out(const struct earlier *earlier, size_t count, int64_t corrected,
                           struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!earlier[i].is_in_sheet && earlier[i].invitation->import == corrected)
            return failf(error, ERROR_EXISTS,
                         _("\"%s\" was imported with these members before, and isn't in this "
                           "file. Put the row back, or first run \"krog-node withdraw NAME\"."),
                         earlier[i].invitation->name);
    return true;
}

bool import_plan(struct import *import, const struct member_sheet *sheet, struct db *db,
                 int64_t expires, struct error *error)
{
    size_t stored_count;
    size_t count = 0;
    AUTO_FREE struct invitation *stored = invitations_recall(db, &stored_count);
    AUTO_FREE struct earlier *earlier = xcalloc(stored_count + 1, sizeof *earlier);
    for (size_t i = 0; i < stored_count; i++)
        if (stored[i].is_imported && !stored[i].is_withdrawn)
            earlier[count++].invitation = &stored[i];
    array_sort(earlier, count, sizeof *earlier, compare_names);

    import_clear(import);
    import->count = sheet->count;
    import->rows = xcalloc(sheet->count, sizeof *import->rows);
    import->changes = xcalloc(sheet->count, sizeof *import->changes);
    int64_t number = db_number(db, "SELECT max(import) FROM invitations") + 1;
    for (size_t i = 0; i < sheet->count; i++) {
        import->rows[i] = invitation_of_member(&sheet->rows[i], expires);
        import->changes[i] = IMPORT_NEW;
        struct earlier wanted = {.invitation = &import->rows[i]};
        struct earlier *before = bsearch(&wanted, earlier, count, sizeof *earlier, compare_names);
        if (before && !compare_row(import, i, before->invitation, error))
            return false;
        if (before) {
            before->is_in_sheet = true;
            number = before->invitation->import;
        }
        import->changed_count += import->changes[i] != IMPORT_KEPT;
    }
    for (size_t i = 0; i < import->count; i++)
        import->rows[i].import = number;
    return import->changed_count == 0 || check_left_out(earlier, count, number, error);
}

bool import_was_lost(struct db *db, const struct key *clearing)
{
    return db_number(db, "SELECT count(*) FROM clearing") == 0 &&
           (db_number(db, "SELECT count(*) FROM lines WHERE account = ?1 AND balance != was",
                      db_text(key_hex(clearing).text)) > 0 ||
            db_number(db, "SELECT count(*) FROM spent_invitations WHERE opening != 0") > 0);
}

bool import_clearing_limit(const struct import *import, struct db *db, struct amount *limit,
                           struct error *error)
{
    limit->minor =
        db_number(db, "SELECT sum(balance) FROM invitations WHERE balance > 0 AND NOT withdrawn");
    for (size_t i = 0; i < import->count; i++)
        if (import->changes[i] != IMPORT_KEPT && import->rows[i].balance.minor > 0 &&
            !amount_add(limit, *limit, import->rows[i].balance))
            return fail(error, ERROR_TOO_LARGE);
    return true;
}

void import_store(struct import *import, struct db *db, const struct key *clearing)
{
    db_run(db, "INSERT OR IGNORE INTO clearing VALUES (?1)", db_key(clearing));
    for (size_t i = 0; i < import->count; i++) {
        struct invitation *row = &import->rows[i];
        if (import->changes[i] == IMPORT_REPLACED)
            invitation_withdraw(db, &row->key);
        if (import->changes[i] == IMPORT_KEPT)
            invitation_set_contact(db, row);
        else
            invitation_issue(db, row);
    }
}
