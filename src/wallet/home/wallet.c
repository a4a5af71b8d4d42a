#include "wallet/home/wallet.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "keys/key_file.h"
#include "store/evidence.h"
#include "wallet/home/schema.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum {
    FRESH_FOR_S = 10 /* less than a review takes to read, in which a balance ages all the same */
};

/* Two links to one circle get a reader each, since either's hints may be the only good ones. */
struct other_reader {
    char *link;
    struct reader *reader;
};

static void drop_readers(struct wallet *wallet)
{
    for (size_t i = 0; i < wallet->other_count; i++) {
        reader_free(wallet->other_readers[i].reader);
        free(wallet->other_readers[i].link);
    }
    wallet->other_count = 0;
    if (wallet->own_reader)
        reader_free(TAKE(wallet->own_reader));
}

void wallet_free(struct wallet *wallet)
{
    drop_readers(wallet);
    free(wallet->other_readers);
    if (wallet->db)
        db_free(wallet->db);
    free(wallet->folder);
    free(wallet);
}

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..")))
        entry = readdir(folder);
    closedir(folder);
    return !entry;
}

/* A folder that was made for the purpose is closed to others; one with other files is not ours. */
static bool create_folder(const char *folder, struct error *error)
{
    if (!folder_create(folder, error))
        return false;
    if (is_empty_folder(folder))
        chmod(folder, S_IRWXU);
    return true;
}

static struct db *open_database(const char *folder, enum home_access access, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/wallet.db", folder);
    AUTO_FREE char *key_path = wallet_key_path(folder);
    if (access == HOME_CREATE)
        return create_folder(folder, error) ? schema_open(path, error) : NULL;
    if (file_exists(path) || file_exists(key_path))
        return schema_open(path, error);
    if (errno == ENOENT)
        return schema_open(":memory:", error);
    error_setf(error, ERROR_UNREADABLE,
               _("Can't open the home %s: %s. Check its name and permissions."), folder,
               strerror(errno));
    return NULL;
}

static bool load_key(struct wallet *wallet, struct error *error)
{
    AUTO_FREE char *path = wallet_key_path(wallet->folder);
    struct key_file file = {0};
    struct error why = {0};
    wallet->has_key = key_file_read(&file, path, &why);
    wallet->can_sign = wallet->has_key && file.can_sign;
    wallet->key = file.key;
    return wallet->has_key || why.code == ERROR_NO_KEY || fail_as(error, &why);
}

static bool load_circle(struct wallet *wallet, struct error *error)
{
    AUTO_FREE char *link = wallet_setting(wallet, "link");
    AUTO_FREE char *allow_local = wallet_setting(wallet, "allow_local");
    if (!db_check(wallet->db, error))
        return false;
    wallet->allow_local = text_equal(allow_local, "1");
    wallet->has_circle = link && link_parse(&wallet->link, link, wallet->allow_local, NULL);
    if (link && !wallet->has_circle)
        return failf(error, ERROR_STORAGE,
                     _("The link in %s is damaged. Restore the home from a backup."),
                     wallet->folder);
    return true;
}

bool wallet_reload(struct wallet *wallet, struct error *error)
{
    drop_readers(wallet);
    return load_key(wallet, error) && load_circle(wallet, error);
}

struct wallet *wallet_open(const char *folder, enum home_access access, struct net *net,
                           struct error *error)
{
    OWNED(wallet) *wallet = xcalloc(1, sizeof *wallet);
    wallet->folder = xstrdup(folder);
    wallet->net = net;
    wallet->db = open_database(folder, access, error);
    return wallet->db && wallet_reload(wallet, error) ? TAKE(wallet) : NULL;
}

bool wallet_is_ready(const struct wallet *wallet, struct error *error)
{
    if (!wallet->has_circle)
        return fail(error, ERROR_NO_CIRCLE);
    return wallet->has_key || fail(error, ERROR_NO_KEY);
}

struct reader_setup wallet_reader_setup(const struct wallet *wallet, const struct link *link)
{
    return (struct reader_setup){
        .net = wallet->net,
        .db = wallet->db,
        .link = link,
        .allow_local = wallet->allow_local,
        .me = wallet->has_key ? &wallet->key : NULL,
        .directory = wallet->directory,
    };
}

struct reader *wallet_reader(struct wallet *wallet, struct error *error)
{
    struct reader_setup setup = wallet_reader_setup(wallet, &wallet->link);
    if (!wallet->has_circle)
        error_set(error, ERROR_NO_CIRCLE);
    else if (!wallet->own_reader)
        wallet->own_reader = reader_new(&setup, error);
    return wallet->own_reader;
}

struct reader *wallet_reader_for(struct wallet *wallet, const struct link *link,
                                 struct error *error)
{
    if (wallet->has_circle && pin_equal(&link->pin, &wallet->link.pin))
        return wallet_reader(wallet, error);

    struct link circle = link_to_circle(link);
    AUTO_FREE char *text = link_text(&circle);
    for (size_t i = 0; i < wallet->other_count; i++)
        if (text_equal(wallet->other_readers[i].link, text))
            return wallet->other_readers[i].reader;

    struct reader_setup setup = wallet_reader_setup(wallet, &circle);
    struct other_reader other = {.reader = reader_new(&setup, error)};
    if (other.reader) {
        other.link = TAKE(text);
        ARRAY_PUSH(wallet->other_readers, wallet->other_count, other);
    }
    return other.reader;
}

const struct office *wallet_office(struct wallet *wallet)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    return reader ? reader_office(reader) : NULL;
}

struct currency wallet_currency(struct wallet *wallet)
{
    const struct office *office = wallet_office(wallet);
    return office ? office->currency : (struct currency){0};
}

struct balance wallet_balance(struct wallet *wallet, struct patience patience)
{
    struct balance unknown = {0};
    struct reader *reader = wallet_reader(wallet, &unknown.why);
    if (!reader || !wallet_is_ready(wallet, &unknown.why))
        return unknown;
    return wallet->net ? balance_prove(reader, &wallet->key, patience)
                       : balance_recall(reader, &wallet->key);
}

struct balance wallet_balance_again(struct wallet *wallet, const struct balance *known,
                                    struct patience patience)
{
    bool is_fresh = balance_is_present(known) && clock_now() - known->checked_at <= FRESH_FOR_S;
    return is_fresh ? *known : wallet_balance(wallet, patience);
}

enum outcome balance_outcome(const struct balance *balance)
{
    if (balance_is_present(balance))
        return OUTCOME_DONE;
    if (balance->status == BALANCE_FORK)
        return OUTCOME_FORK;
    return balance->status == BALANCE_BROKEN ? OUTCOME_FAILED : OUTCOME_UNKNOWN;
}

bool balance_is_present(const struct balance *balance)
{
    return balance->status == BALANCE_PROVEN || balance->status == BALANCE_NOT_MEMBER;
}

bool balance_is_members(const struct balance *balance)
{
    return balance->has_line && !balance->line.left;
}

const struct office *circle_office(struct reader *reader, struct patience patience,
                                   struct error *error)
{
    if (!reader_office(reader) && !reader_discover(reader, patience, error))
        return NULL;
    return reader_office(reader);
}

int64_t circle_time(struct reader *reader)
{
    struct evidence *evidence = reader_evidence(reader);
    struct stored_block tip;
    return evidence_find(evidence, evidence_tip(evidence), &tip) && tip.valid ? tip.at : 0;
}

char *wallet_setting(struct wallet *wallet, const char *name)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT value FROM settings WHERE name = ?1", db_text(name));
    return rows_next(&rows) ? xstrdup(rows_text(&rows, 0)) : NULL;
}

void wallet_set_setting(struct wallet *wallet, const char *name, const char *value)
{
    db_run(wallet->db, "INSERT OR REPLACE INTO settings VALUES (?1, ?2)", db_text(name),
           db_text(value));
}

struct db_value own_circle_row(struct wallet *wallet)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    return db_int(reader ? reader_evidence(reader)->circle : 0);
}

int64_t wallet_newest_entry(struct wallet *wallet)
{
    return db_number(wallet->db, "SELECT max(seq) FROM entries WHERE circle = ?1 AND key = ?2",
                     own_circle_row(wallet), db_key(&wallet->key));
}

char *wallet_key_path(const char *folder)
{
    return xasprintf("%s/key.json", folder);
}
