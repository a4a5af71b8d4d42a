#include "node/ledger/ledger.h"

#include "base/i18n.h"
#include "base/memory.h"

static struct tree **version_at(struct ledger *ledger, int64_t height)
{
    return &ledger->versions[height % LEDGER_VERSIONS];
}

static int64_t oldest_kept(const struct ledger *ledger)
{
    return max_int64(ledger->state.tip.height - API_PROOF_HEIGHTS, 1);
}

static struct tree *load_oldest(struct db *db, int64_t height)
{
    AUTO_FREE struct line *lines = NULL;
    size_t count = 0;
    SCOPED(rows) rows = db_query(
        db, "SELECT " LINE_COLUMNS ", max(height) FROM lines WHERE height <= ?1 GROUP BY account",
        db_int(height));
    while (rows_next(&rows))
        ARRAY_PUSH(lines, count, books_line(&rows));
    return tree_with(NULL, lines, count);
}

static void load_versions(struct ledger *ledger)
{
    int64_t oldest = oldest_kept(ledger);
    *version_at(ledger, oldest) = load_oldest(ledger->db, oldest);

    AUTO_FREE struct line *lines = NULL;
    SCOPED(rows) rows =
        db_query(ledger->db, "SELECT " LINE_COLUMNS " FROM lines WHERE height > ?1 ORDER BY height",
                 db_int(oldest));
    bool more = rows_next(&rows);
    for (int64_t height = oldest + 1; height <= ledger->state.tip.height; height++) {
        size_t count = 0;
        for (; more && rows_int(&rows, 1) == height; more = rows_next(&rows))
            ARRAY_PUSH(lines, count, books_line(&rows));
        *version_at(ledger, height) = tree_with(*version_at(ledger, height - 1), lines, count);
    }
}

static bool check_root(struct ledger *ledger, struct error *error)
{
    struct digest root = tree_root(ledger->state.tree);
    bool holds = db_number(ledger->db, "SELECT root = ?1 FROM blocks WHERE height = ?2",
                           db_digest(&root), db_int(ledger->state.tip.height));
    if (!db_check(ledger->db, error))
        return false;
    return holds || failf(error, ERROR_STORAGE,
                          _("The stored balances aren't those of block %lld. Move ledger.db away "
                            "and run \"krog-node restore LINK\"."),
                          (long long)ledger->state.tip.height);
}

static bool load(struct ledger *ledger, struct error *error)
{
    /* Each payment touches pages all over the file, and a large cache (64 MB) keeps them. */
    db_run(ledger->db, "PRAGMA cache_size = -65536");
    if (!books_upgrade(ledger->db, error))
        return false;
    ledger->state = books_state(ledger->db);
    ledger->state.tip = books_tip(ledger->db, NEWEST);
    if (ledger->state.tip.height == 0)
        return db_check(ledger->db, error);
    ledger->state.office = books_office(ledger->db, error);
    if (!ledger->state.office)
        return false;
    ledger->zone = zone_load(ledger->state.office->tz, error);
    if (!ledger->zone)
        return false;
    load_versions(ledger);
    ledger->state.tree = tree_share(*version_at(ledger, ledger->state.tip.height));
    return check_root(ledger, error);
}

struct ledger *ledger_open(struct db *db, struct error *error)
{
    OWNED(ledger) *ledger = xcalloc(1, sizeof *ledger);
    ledger->db = db;
    pthread_mutex_init(&ledger->lock, NULL);
    return load(ledger, error) ? TAKE(ledger) : NULL;
}

void ledger_free(struct ledger *ledger)
{
    for (size_t i = 0; i < LEDGER_VERSIONS; i++)
        tree_free(ledger->versions[i]);
    state_clear(&ledger->state);
    zone_release(&ledger->zone);
    db_free(ledger->db);
    pthread_mutex_destroy(&ledger->lock);
    free(ledger);
}

struct day ledger_day(const struct ledger *ledger, int64_t at)
{
    return day_of(ledger->zone, ledger->state.office->morning, at);
}

bool ledger_begin_circle(struct ledger *ledger, const struct office *office, struct error *error)
{
    books_set_pin(ledger->db, &office->pin);
    zone_release(&ledger->zone);
    ledger->zone = zone_load(office->tz, error);
    return ledger->zone != NULL;
}

void ledger_advance(struct ledger *ledger, struct effect *effect)
{
    /* It is freed when the lock is free again. */
    OWNED(tree) *forgotten = *version_at(ledger, effect->tip.height);
    trace_set_clear(&effect->traces);

    LOCKED(&ledger->lock);
    *version_at(ledger, effect->tip.height) = tree_share(effect->tree);
    state_advance(&ledger->state, effect);
}

struct tree *ledger_share_tree(struct ledger *ledger, int64_t height)
{
    bool is_kept = height >= oldest_kept(ledger) && height <= ledger->state.tip.height;
    return is_kept ? tree_share(*version_at(ledger, height)) : NULL;
}

struct office *ledger_share_office(struct ledger *ledger)
{
    LOCKED(&ledger->lock);
    return office_share(ledger->state.office);
}

bool ledger_has_member(struct ledger *ledger, const struct key *key)
{
    struct account account = account_of_key(key);
    LOCKED(&ledger->lock);
    const struct line *line = tree_line(ledger->state.tree, &account);
    return line && !line->left;
}

bool ledger_prove(struct ledger *ledger, const struct account *account, int64_t height,
                  struct proof *proof, struct error *error)
{
    LOCKED(&ledger->lock);
    if (height < 1 || height > ledger->state.tip.height)
        return fail(error, ERROR_BAD_REQUEST);
    if (height < oldest_kept(ledger))
        return fail(error, ERROR_TOO_OLD);
    tree_prove(proof, *version_at(ledger, height), account, height);
    return true;
}
