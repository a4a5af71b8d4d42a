#include "wallet/home/backup.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/envelope.h"
#include "keys/vault.h"
#include "wallet/home/alarm.h"
#include "wallet/home/backup_tables.h"
#include "wallet/home/circle.h"
#include "wallet/home/keyring.h"

static const struct envelope envelope = {"krog-backup", 2};
static const char backup_setting[] = "backed_up";

bool backup_is_due(struct wallet *wallet)
{
    AUTO_FREE char *mark = wallet->can_sign ? wallet_setting(wallet, backup_setting) : NULL;
    return wallet->can_sign && !mark;
}

/* An opened backup. */
struct contents {
    cJSON *json;
    struct key_file key;
    bool has_circle;
    struct link link;
};

static void contents_clear(struct contents *contents)
{
    cJSON_Delete(contents->json);
}

static bool open_contents(struct contents *contents, const struct buf *file,
                          const struct secret *passphrase, struct error *error)
{
    SCOPED(buf) text = {0};
    if (!vault_unlock(&text, buf_text(file), file->length, passphrase, error))
        return false;
    contents->json = json_parse_up_to(buf_text(&text), text.length, SIZE_MAX);
    if (!envelope_check(contents->json, envelope, error) ||
        !key_file_from_json(&contents->key, json_get(contents->json, "key"), error))
        return false;
    const char *link = json_text(json_get(contents->json, "link"));
    contents->has_circle = link != NULL;
    return !link || link_parse(&contents->link, link, true, NULL) || fail(error, ERROR_BAD_FILE);
}

static bool write_contents(struct buf *out, struct wallet *wallet, struct error *error)
{
    struct key_file key;
    if (!keyring_read(wallet, &key, error))
        return false;
    envelope_open(out, envelope);
    json_put_key_file(out, "key", &key);
    if (wallet->has_circle) {
        struct link link = circle_link(wallet);
        AUTO_FREE char *text = link_text(&link);
        json_put_text(out, "link", text);
        if (!alarm_back_up(wallet, out, "fork", error))
            return false;
    }
    json_open_object(out, "tables");
    backup_tables_write(out, wallet->db);
    json_close_object(out);
    envelope_close(out);
    return db_check(wallet->db, error);
}

bool backup_load(struct buf *file, const char *path, struct error *error)
{
    return file_read(path, BACKUP_SIZE_MAX, file, error) &&
           vault_check(buf_text(file), file->length, error);
}

/* The setting which says that this home wrote or restored the file. No backup holds these. */
static char *mark_of(const struct buf *file)
{
    struct digest digest = digest_of(buf_text(file), file->length);
    return xasprintf("backup %s", digest_hex(&digest).text);
}

static void mark_as_known(struct wallet *wallet, const struct buf *file)
{
    AUTO_FREE char *mark = mark_of(file);
    wallet_set_setting(wallet, mark, "1");
    wallet_set_setting(wallet, backup_setting, "1");
}

/* Found by restoring it, and taking that back. */
static bool holds_more(struct wallet *wallet, const struct contents *old)
{
    SCOPED(alarm) alarm = {0};
    if (json_get(old->json, "fork") &&
        (!alarm_read(wallet, &alarm, NULL) || alarm.state == ALARM_NONE))
        return true;
    db_begin(wallet->db, DB_REPEATABLE);
    wallet_set_setting(wallet, backup_setting, "1");
    int64_t before = db_number(wallet->db, "SELECT total_changes()");
    bool has_more = !backup_tables_restore(wallet->db, json_get(old->json, "tables")) ||
                    db_number(wallet->db, "SELECT total_changes()") != before;
    db_rollback(wallet->db);
    return has_more;
}

/* Any other file might be the only copy of another key, or of another home's records. */
static bool may_replace(struct wallet *wallet, const char *path, struct buf *file,
                        const struct secret *passphrase, struct error *error)
{
    SCOPED(contents) old = {0};
    if (!file_exists(path))
        return true;
    if (!backup_load(file, path, NULL) || !open_contents(&old, file, passphrase, NULL) ||
        !key_equal(&old.key.key, &wallet->key) || wallet->can_sign < old.key.can_sign ||
        (old.has_circle && wallet->has_circle && !pin_equal(&old.link.pin, &wallet->link.pin)))
        return failf(error, ERROR_EXISTS,
                     _("%s exists, and is no backup of this home under this passphrase, so it was "
                       "left alone. Choose another name."),
                     path);
    /* What a home lacks of its own backup, its user has removed. */
    AUTO_FREE char *mark = mark_of(file);
    AUTO_FREE char *is_own = wallet_setting(wallet, mark);
    bool would_lose = !is_own && holds_more(wallet, &old);
    if (!db_check(wallet->db, error))
        return false;
    return !would_lose || failf(error, ERROR_EXISTS,
                                _("%s holds records that this home lacks, so it was left alone. "
                                  "Restore it here first, or choose another name."),
                                path);
}

bool backup_write(struct wallet *wallet, const char *path, const struct secret *passphrase,
                  struct error *error)
{
    SCOPED(buf) text = {0};
    SCOPED(buf) old = {0};
    SCOPED(buf) file = {0};
    if (text_equal(path, "-"))
        return failf(error, ERROR_USAGE, _("A backup goes to a file. Give it a name."));
    OWNED(signer) *opened = wallet->can_sign ? keyring_unlock(wallet, passphrase, error) : NULL;
    if ((wallet->can_sign && !opened) || !may_replace(wallet, path, &old, passphrase, error) ||
        !write_contents(&text, wallet, error) ||
        !vault_lock(&file, text.data, text.length, passphrase, error))
        return false;
    if (file.length > BACKUP_SIZE_MAX)
        return failf(error, ERROR_TOO_LARGE,
                     _("The backup would be over %d MB, which can't be restored, so none was "
                       "written. Copy the home's folder instead."),
                     BACKUP_SIZE_MAX >> 20);
    if (!file_replace(path, file.data, file.length, error))
        return false;
    AUTO_FREE char *replaced = mark_of(&old);
    db_run(wallet->db, "DELETE FROM settings WHERE name = ?1", db_text(replaced));
    mark_as_known(wallet, &file);
    return db_check(wallet->db, error);
}

static bool has_room(const struct wallet *wallet, const struct contents *contents,
                     struct error *error)
{
    const struct key_file *key = &contents->key;
    if (wallet->has_key &&
        (!key_equal(&wallet->key, &key->key) || wallet->can_sign < key->can_sign))
        return failf(error, ERROR_KEY_EXISTS,
                     _("This home has a key, which is never overwritten. Restore into a new home, "
                       "with --circle NAME or --home DIR."));
    if (wallet->has_circle && contents->has_circle &&
        !pin_equal(&wallet->link.pin, &contents->link.pin))
        return failf(error, ERROR_OTHER_CIRCLE,
                     _("This home belongs to another circle. Restore into a new home, with "
                       "--circle NAME or --home DIR."));
    return true;
}

/* The link that was added may name relays that are gone; the backup's are those of its day. */
static void freshen_link(struct wallet *wallet, const struct contents *contents)
{
    AUTO_FREE char *added = wallet_setting(wallet, "link");
    struct link link;
    if (wallet->has_circle || !contents->has_circle || !added ||
        !link_parse(&link, added, true, NULL))
        return;
    link.hint_count = contents->link.hint_count;
    memcpy(link.hints, contents->link.hints, sizeof link.hints);
    AUTO_FREE char *text = link_text(&link);
    wallet_set_setting(wallet, "link", text);
}

bool backup_restore(struct wallet *wallet, const struct buf *file, const struct secret *passphrase,
                    struct error *error)
{
    SCOPED(contents) contents = {0};
    if (!open_contents(&contents, file, passphrase, error) || !has_room(wallet, &contents, error))
        return false;
    db_begin(wallet->db, DB_DURABLE);
    if (!backup_tables_restore(wallet->db, json_get(contents.json, "tables"))) {
        db_rollback(wallet->db);
        return fail(error, ERROR_BAD_FILE);
    }
    freshen_link(wallet, &contents);
    mark_as_known(wallet, file);
    /* After a crash between these steps, restoring again finishes the work. */
    const cJSON *fork = json_get(contents.json, "fork");
    if (!db_commit(wallet->db, error) ||
        (fork && !alarm_restore(wallet->db, &contents.link, fork, error)))
        return false;
    return wallet->has_key ? wallet_reload(wallet, error)
                           : keyring_install(wallet, &contents.key, error);
}
