#include "node/home/home.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "node/home/schema.h"
#include "reader/sample/tally.h"
#include "store/evidence.h"
#include "store/state_rows.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_POLL_MS = 20
};

static char *usual_path(void)
{
    const char *named = environment_value("KROG_NODE_HOME");
    return named ? xstrdup(named) : environment_data_folder("krog-node");
}

/* Files that root left there would lock the node out of its own home. */
static bool check_owner(const char *path, struct error *error)
{
    struct stat status;
    AUTO_FREE char *lock = xasprintf("%s/lock", path);
    if (geteuid() != 0 || stat(lock, &status) != 0 || status.st_uid == 0)
        return true;
    return failf(error, ERROR_USAGE,
                 _("%s belongs to another user. Run this as that user, with sudo -u."), path);
}

struct node_home *node_home_new(const char *path, struct error *error)
{
    AUTO_FREE char *chosen = path ? xstrdup(path) : usual_path();
    if (!chosen || !*chosen) {
        error_setf(error, ERROR_USAGE, _("Name the node's folder with --home DIR."));
        return NULL;
    }
    if (!check_owner(chosen, error))
        return NULL;
    struct node_home *home = xmalloc(sizeof *home);
    *home = (struct node_home){.path = TAKE(chosen), .lock = -1};
    return home;
}

void node_home_free(struct node_home *home)
{
    node_home_unlock(home);
    free(home->path);
    free(home);
}

char *node_home_file(const struct node_home *home, const char *name)
{
    return xasprintf("%s/%s", home->path, name);
}

static bool fail_to_open(const char *path, struct error *error)
{
    return failf(error, ERROR_STORAGE,
                 _("Can't open %s: %s. Run this as the user who owns the node's folder."), path,
                 strerror(errno));
}

bool node_home_lock(struct node_home *home, struct patience patience, struct error *error)
{
    AUTO_FREE char *path = node_home_file(home, "lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return fail_to_open(path, error);
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (patience_sleep(patience, LOCK_POLL_MS))
            continue;
        close(fd);
        return failf(error, ERROR_IN_USE, _("Another krog-node is using %s. Stop it first."),
                     home->path);
    }
    home->lock = fd;
    return true;
}

void node_home_unlock(struct node_home *home)
{
    if (home->lock >= 0)
        close(home->lock);
    home->lock = -1;
}

struct db *node_home_ledger(const struct node_home *home, struct error *error)
{
    static const struct migration steps[] = {
        {1, ledger_schema_1}, {1, operator_schema_1},     {2, copies_schema_2},
        {2, tally_schema_2},  {2, books_schema_2},        {2, invitations_schema_2},
        {2, traces_schema_2}, {2, instructions_schema_2}, {2, journal_schema_2}};
    AUTO_FREE char *path = node_home_file(home, "ledger.db");
    return db_open(path, steps, ARRAY_LEN(steps), error);
}

struct db *node_home_others(const struct node_home *home, struct error *error)
{
    static const struct migration steps[] = {{1, evidence_schema_1}};
    AUTO_FREE char *path = node_home_file(home, "others.db");
    return db_open(path, steps, ARRAY_LEN(steps), error);
}

static void explain_no_circle(const struct node_home *home, struct error *error)
{
    AUTO_FREE char *keys = node_home_file(home, "keys");
    if (access(home->path, X_OK) != 0 && errno == EACCES)
        fail_to_open(home->path, error);
    else if (file_exists(keys))
        error_setf(error, ERROR_NO_CIRCLE,
                   _("%s has keys but no ledger. Rebuild it with \"krog-node restore LINK\"."),
                   home->path);
    else
        error_setf(error, ERROR_NO_CIRCLE,
                   _("%s holds no circle. Found one with \"krog-node init\", or check --home."),
                   home->path);
}

struct db *node_home_open(const struct node_home *home, struct error *error)
{
    AUTO_FREE char *path = node_home_file(home, "ledger.db");
    if (file_exists(path)) {
        OWNED(db) *db = node_home_ledger(home, error);
        if (!db || db_number(db, "SELECT count(*) FROM blocks WHERE height = 1"))
            return TAKE(db);
        if (!db_check(db, error))
            return NULL;
    }
    explain_no_circle(home, error);
    return NULL;
}
