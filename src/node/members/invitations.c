#include "node/members/invitations.h"

#include "base/clock.h"
#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/office.h"
#include "keys/derived.h"
#include "node/home/schema.h"

#include <sodium.h>

enum {
    REF_BYTES = 8
};

const char invitations_schema_2[] =
    /* `invite` is its public key, and `opened` what an `opening` has booked of its balance. */
    "ALTER TABLE invitations ADD invite BLOB;"
    "ALTER TABLE invitations ADD email TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE invitations ADD phone TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE invitations ADD expires INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE invitations ADD import INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE invitations ADD opened INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE invitations ADD withdrawn INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE invitations ADD registered INTEGER NOT NULL DEFAULT 0;"
    "UPDATE invitations SET expires = strftime('%s', 'now', '+90 days');"
    "CREATE UNIQUE INDEX invitations_by_invite ON invitations (invite);"
    "CREATE INDEX unregistered ON invitations (registered) WHERE registered = 0;"
    "DROP INDEX payouts;"
    "CREATE INDEX payouts ON invitations (key) WHERE key IS NOT NULL AND carried = 0"
    "  AND opened = 0 AND balance > 0;"
    "ALTER TABLE applicants ADD invite BLOB;" /* a dead one that they brought */
    "ALTER TABLE applicants ADD act TEXT;"
    "ALTER TABLE applicants ADD code TEXT;"
    "CREATE INDEX applicants_by_code ON applicants (code);"
    "CREATE TABLE register_pages (number INTEGER PRIMARY KEY);";

#define SELECT_INVITATIONS                                                                        \
    "SELECT token, invite, name, email, phone, credit, expires, withdrawn, key, balance, import," \
    "  balance - carried - opened, ref FROM invitations"

static struct invitation invitation_of_row(const struct rows *rows)
{
    struct invitation invitation = {
        .key = rows_key(rows, 1),
        .has_limit = !rows_is_null(rows, 5),
        .limit = rows_amount(rows, 5),
        .expires = rows_int(rows, 6),
        .is_withdrawn = rows_int(rows, 7),
        .is_used = !rows_is_null(rows, 8),
        .member = rows_key(rows, 8),
        .is_imported = !rows_is_null(rows, 9),
        .balance = rows_amount(rows, 9),
        .import = rows_int(rows, 10),
        .remaining = rows_amount(rows, 11),
    };
    rows_blob(rows, 0, invitation.token.bytes, INVITE_SIZE);
    text_copy(invitation.name, sizeof invitation.name, rows_text(rows, 2));
    text_copy(invitation.email, sizeof invitation.email, rows_text(rows, 3));
    text_copy(invitation.phone, sizeof invitation.phone, rows_text(rows, 4));
    text_copy(invitation.ref.text, sizeof invitation.ref.text, rows_text(rows, 12));
    return invitation;
}

static struct invitation *invitations_of_rows(struct rows *rows, size_t *count)
{
    struct invitation *invitations = NULL;
    *count = 0;
    while (rows_next(rows))
        ARRAY_PUSH(invitations, *count, invitation_of_row(rows));
    return invitations;
}

static struct key key_of_token(struct db *db, const struct invite *token)
{
    SCOPED(rows) rows = db_query(db, "SELECT id FROM circle");
    struct digest circle = rows_next(&rows) ? rows_digest(&rows, 0) : (struct digest){0};
    return invite_key(&circle, token);
}

/* The rows of a version-1 home have none, and SQL can't derive them. */
static void derive_missing_keys(struct db *db)
{
    size_t count;
    SCOPED(rows) rows = db_query(db, SELECT_INVITATIONS " WHERE invite IS NULL");
    AUTO_FREE struct invitation *keyless = invitations_of_rows(&rows, &count);
    for (size_t i = 0; i < count; i++) {
        struct key key = key_of_token(db, &keyless[i].token);
        db_run(db, "UPDATE invitations SET invite = ?2 WHERE token = ?1",
               db_blob(keyless[i].token.bytes, INVITE_SIZE), db_key(&key));
        invitation_follow_ledger(db, &key);
    }
}

enum invitation_state invitation_state(const struct invitation *invitation, int64_t now)
{
    if (invitation->is_used)
        return INVITATION_USED;
    if (invitation->is_withdrawn)
        return INVITATION_WITHDRAWN;
    bool is_late = now > invitation->expires && !invitation_is_begun(invitation);
    return is_late ? INVITATION_EXPIRED : INVITATION_OPEN;
}

bool invitation_is_begun(const struct invitation *invitation)
{
    return invitation->is_used || invitation->remaining.minor != invitation->balance.minor;
}

static void store(struct db *db, const struct invitation *invitation, bool is_registered)
{
    bool is_imported = invitation->is_imported;
    db_run(db,
           "INSERT INTO invitations (token, invite, name, email, phone, credit, expires, withdrawn,"
           "  key, balance, import, ref, registered)"
           "  VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"
           "  ON CONFLICT (token) DO UPDATE SET invite = ?2, expires = min(expires, ?7),"
           "    email = ?4, phone = ?5, withdrawn = withdrawn OR ?8, key = coalesce(key, ?9)",
           db_blob(invitation->token.bytes, INVITE_SIZE), db_key(&invitation->key),
           db_text(invitation->name), db_text(invitation->email), db_text(invitation->phone),
           invitation->has_limit ? db_amount(invitation->limit) : db_text(NULL),
           db_int(invitation->expires), db_int(invitation->is_withdrawn),
           db_key(invitation->is_used ? &invitation->member : NULL),
           is_imported ? db_amount(invitation->balance) : db_text(NULL), db_int(invitation->import),
           db_text(is_imported ? invitation->ref.text : NULL), db_int(is_registered));
}

void invitation_issue(struct db *db, struct invitation *invitation)
{
    uint8_t ref[REF_BYTES];
    randombytes_buf(invitation->token.bytes, INVITE_SIZE);
    randombytes_buf(ref, sizeof ref);
    hex_encode(invitation->ref.text, ref, sizeof ref);
    invitation->key = key_of_token(db, &invitation->token);
    store(db, invitation, false);
}

void invitation_merge(struct db *db, const struct invitation *invitation)
{
    store(db, invitation, true);
    invitation_follow_ledger(db, &invitation->key);
}

void invitation_withdraw(struct db *db, const struct key *key)
{
    db_run(db, "UPDATE invitations SET withdrawn = 1, registered = 0 WHERE invite = ?1",
           db_key(key));
}

void invitation_set_contact(struct db *db, const struct invitation *invitation)
{
    db_run(db,
           "UPDATE invitations SET email = ?2, phone = ?3, registered = 0"
           "  WHERE invite = ?1 AND (email, phone) != (?2, ?3)",
           db_key(&invitation->key), db_text(invitation->email), db_text(invitation->phone));
}

void invitation_follow_ledger(struct db *db, const struct key *key)
{
    db_run(db,
           "UPDATE invitations SET key = spent.key, withdrawn = spent.key IS NULL,"
           "  opened = spent.opening FROM spent_invitations AS spent"
           "  WHERE invitations.invite = ?1 AND spent.invite = ?1",
           db_key(key));
}

bool invitation_find(struct db *db, const struct key *key, struct invitation *invitation)
{
    derive_missing_keys(db);
    SCOPED(rows) rows = db_query(db, SELECT_INVITATIONS " WHERE invite = ?1", db_key(key));
    if (!rows_next(&rows))
        return false;
    *invitation = invitation_of_row(&rows);
    return true;
}

/* Of namesakes, one who hasn't joined is meant. */
bool invitation_find_typed(struct db *db, const char *typed, struct invitation *invitation,
                           struct error *error)
{
    struct link link = {0};
    if (link_is_meant(typed) && !link_parse(&link, typed, true, error))
        return false;
    derive_missing_keys(db);
    size_t count;
    SCOPED(rows) rows = db_query(
        db,
        SELECT_INVITATIONS " WHERE NOT withdrawn AND (token = ?1 OR folded(name) = folded(?2))"
                           " ORDER BY key IS NOT NULL LIMIT 2",
        db_blob(link.invite.bytes, INVITE_SIZE), db_text(typed));
    AUTO_FREE struct invitation *found = invitations_of_rows(&rows, &count);
    if (count == 0)
        return failf(error, ERROR_NOT_FOUND,
                     _("No invitation has that name or link, or it is withdrawn already. See "
                       "\"krog-node invitations\"."));
    if (count > 1 && !found[1].is_used)
        return failf(error, ERROR_USAGE,
                     _("Several invitations have that name. Give the link instead."));
    *invitation = found[0];
    return true;
}

struct invitation *invitations_recall(struct db *db, size_t *count)
{
    derive_missing_keys(db);
    SCOPED(rows) rows = db_query(db, SELECT_INVITATIONS " ORDER BY rowid");
    return invitations_of_rows(&rows, count);
}

struct invitation *invitations_unregistered(struct db *db, size_t *count)
{
    derive_missing_keys(db);
    SCOPED(rows) rows = db_query(db, SELECT_INVITATIONS " WHERE registered = 0 ORDER BY rowid");
    return invitations_of_rows(&rows, count);
}

struct key *invitations_to_withdraw(struct db *db, size_t *count)
{
    struct key *keys = NULL;
    *count = 0;
    SCOPED(rows) rows =
        db_query(db, "SELECT invite FROM invitations WHERE withdrawn AND key IS NULL"
                     "  AND invite NOT IN (SELECT invite FROM spent_invitations)");
    while (rows_next(&rows))
        ARRAY_PUSH(keys, *count, rows_key(&rows, 0));
    return keys;
}

struct link invitation_link(const struct invitation *invitation, const struct office *office)
{
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    link.has_invite = true;
    link.invite = invitation->token;
    link.invite.opening = invitation->remaining;
    text_copy(link.invite.name, sizeof link.invite.name, invitation->name);
    return link;
}

bool invitation_request(struct link *request, const struct invitation *invitation, struct db *db,
                        const struct office *office)
{
    if (invitation->remaining.minor >= 0 || invitation->is_withdrawn)
        return false;
    SCOPED(rows) clearing = db_query(db, "SELECT key FROM clearing");
    if (!rows_next(&clearing))
        return false;
    struct link circle = link_of_office(office, LINK_HINTS_MAX);
    struct key receiver = rows_key(&clearing, 0);
    *request = link_to_member(&circle, &receiver);
    request->amount = amount_negated(invitation->remaining);
    request->ref = invitation->ref;
    text_copy(request->memo, sizeof request->memo, _("Old balance"));
    return true;
}
