#include "relay/shelf.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "relay/gate.h"

enum {
    EXPIRED_AT_ONCE = 256
};

/* Spreads the kinds over the terms: odd, and with no pattern in its bits. */
#define KIND_STRIDE UINT64_C(0x9e3779b97f4a7c15)

static const char shelf_schema_1[] =
    "CREATE TABLE term_key (bytes BLOB NOT NULL);"
    "INSERT INTO term_key VALUES (randomblob(16));"
    "CREATE TABLE events (number INTEGER PRIMARY KEY, created_at INTEGER NOT NULL,"
    "  id BLOB NOT NULL, kind INTEGER NOT NULL, expires INTEGER, terms BLOB NOT NULL,"
    "  json TEXT NOT NULL);"
    "CREATE INDEX events_by_expiry ON events (expires) WHERE expires IS NOT NULL;"
    /* Each term of an event is posted with its kind, so a filter walks only what it wants. */
    "CREATE TABLE postings (posting INTEGER, created_at INTEGER, number INTEGER,"
    "  PRIMARY KEY (posting, created_at, number)) WITHOUT ROWID;"
    "CREATE TABLE kinds (kind INTEGER PRIMARY KEY);";

struct db *relay_db_open(const char *path, struct error *error)
{
    static const struct migration steps[] = {
        {1, hosted_schema_1}, {1, gate_schema_1}, {1, shelf_schema_1}};
    return db_open(path, steps, ARRAY_LEN(steps), error);
}

struct shelf shelf_of(struct db *db)
{
    struct shelf shelf = {.db = db};
    SCOPED(rows) rows = db_query(db, "SELECT bytes FROM term_key");
    if (rows_next(&rows))
        rows_blob(&rows, 0, shelf.key.bytes, TERM_KEY_SIZE);
    return shelf;
}

/* An id is posted as it is, and the term 0 stands for every event of a kind. */
static struct db_value posting_of(term value, int kind)
{
    return db_int((int64_t)(value + (term)kind * KIND_STRIDE));
}

/* The newest first. read_item() and read_terms() take its rows. */
#define POSTED_EVENTS                                                      \
    "SELECT number, p.created_at, id, kind, expires, length(terms), terms" \
    "  FROM postings p CROSS JOIN events USING (number) WHERE posting = ?1"
#define NEWEST_FIRST " ORDER BY p.created_at DESC, p.number DESC"

static struct negentropy_item read_item(const struct rows *rows)
{
    return (struct negentropy_item){rows_int(rows, 1), rows_digest(rows, 2), rows_int(rows, 0)};
}

static struct terms read_terms(const struct rows *rows)
{
    size_t count = (size_t)rows_int(rows, 5) / sizeof(term);
    struct terms terms = {xcalloc(count + 1, sizeof(term)), count};
    rows_blob(rows, 6, terms.items, count * sizeof(term));
    return terms;
}

static bool has_term(const struct rows *rows, term wanted)
{
    SCOPED(terms) terms = read_terms(rows);
    for (size_t i = 0; i < terms.count; i++)
        if (terms.items[i] == wanted)
            return true;
    return false;
}

/* The newest event in a posting, if `also` is 0 or one of its terms. Its number is 0 if none. */
static struct negentropy_item find_first(const struct shelf *shelf, struct db_value posting,
                                         term also)
{
    SCOPED(rows) rows = db_query(shelf->db, POSTED_EVENTS NEWEST_FIRST, posting);
    while (rows_next(&rows))
        if (!also || has_term(&rows, also))
            return read_item(&rows);
    return (struct negentropy_item){0};
}

bool shelf_has(const struct shelf *shelf, const struct digest *id)
{
    return db_number(shelf->db, "SELECT number FROM postings WHERE posting = ?1",
                     posting_of(term_of_id(&shelf->key, id), 0));
}

static struct negentropy_item holder_of_place(const struct shelf *shelf, int kind,
                                              const struct key *author, const char *name)
{
    return find_first(shelf, posting_of(term_of_place(&shelf->key, author, name), kind), 0);
}

/* The author's newest deletion with this tag. */
static struct negentropy_item find_deletion(const struct shelf *shelf, const struct event *event,
                                            char tag, const char *value)
{
    return find_first(shelf, posting_of(term_of_tag(&shelf->key, tag, value), KIND_DELETION),
                      term_of_author(&shelf->key, &event->author));
}

/* A name is its owner's to take back. Nothing else of the ledger is ever deleted. */
static bool may_be_deleted(int kind)
{
    return kind == KIND_HOME || (kind != KIND_DELETION && !kind_is_of_ledger(kind));
}

enum shelf_objection shelf_consider(const struct shelf *shelf, const struct event *event)
{
    if (shelf_has(shelf, &event->id))
        return SHELF_HAS_IT;
    bool is_deletable = may_be_deleted(event->kind);
    if (is_deletable && find_deletion(shelf, event, 'e', digest_hex(&event->id).text).number)
        return SHELF_DELETED_IT;
    const char *name = event_place_name(event);
    if (!name)
        return SHELF_WILLING;

    AUTO_FREE char *address =
        xasprintf("%d:%s:%s", event->kind, key_hex(&event->author).text, name);
    struct negentropy_item deletion = find_deletion(shelf, event, 'a', address);
    if (is_deletable && deletion.number && deletion.created_at >= event->created_at)
        return SHELF_DELETED_IT;
    struct negentropy_item holder = holder_of_place(shelf, event->kind, &event->author, name);
    struct event held = {.id = holder.id, .created_at = holder.created_at};
    return holder.number && !event_replaces(event, &held) ? SHELF_HAS_NEWER : SHELF_WILLING;
}

/* Runs a statement for each of an event's postings. */
static void post(const struct shelf *shelf, const char *sql, const struct negentropy_item *item,
                 int kind, const struct terms *terms)
{
    term id = term_of_id(&shelf->key, &item->id);
    for (size_t i = 0; i <= terms->count; i++) {
        term value = i < terms->count ? terms->items[i] : 0;
        db_run(shelf->db, sql, posting_of(value, value == id ? 0 : kind), db_int(item->created_at),
               db_int(item->number));
    }
}

static void drop(const struct shelf *shelf, int64_t number)
{
    SCOPED(rows) rows =
        db_query(shelf->db,
                 "SELECT number, created_at, id, kind, expires, length(terms), terms"
                 "  FROM events WHERE number = ?1",
                 db_int(number));
    if (!rows_next(&rows))
        return;
    struct negentropy_item item = read_item(&rows);
    int kind = (int)rows_int(&rows, 3);
    SCOPED(terms) terms = read_terms(&rows);
    rows_clear(&rows);
    post(shelf, "DELETE FROM postings WHERE (posting, created_at, number) = (?1, ?2, ?3)", &item,
         kind, &terms);
    db_run(shelf->db, "DELETE FROM events WHERE number = ?1", db_int(number));
}

/* The number of the event that one tag of a deletion takes away, or 0. */
static int64_t target_of(const struct shelf *shelf, const struct event *deletion,
                         const struct tag *tag)
{
    const char *value = tag_value(tag, 1);
    struct digest id;
    if (tag_is(tag, "e") && digest_from_hex(&id, value)) {
        SCOPED(rows) rows =
            db_query(shelf->db, POSTED_EVENTS, posting_of(term_of_id(&shelf->key, &id), 0));
        bool is_theirs = rows_next(&rows) && may_be_deleted((int)rows_int(&rows, 3)) &&
                         has_term(&rows, term_of_author(&shelf->key, &deletion->author));
        return is_theirs ? rows_int(&rows, 0) : 0;
    }
    if (!tag_is(tag, "a") || !value)
        return 0;
    AUTO_FREE char *number = xstrndup(value, strcspn(value, ":"));
    AUTO_FREE char *start = xasprintf("%s:%s:", number, key_hex(&deletion->author).text);
    int64_t kind;
    if (!text_to_int(number, KIND_MAX, &kind) || !may_be_deleted((int)kind) ||
        !text_starts_with(value, start))
        return 0;
    struct negentropy_item holder =
        holder_of_place(shelf, (int)kind, &deletion->author, value + strlen(start));
    return holder.created_at <= deletion->created_at ? holder.number : 0;
}

void shelf_add(const struct shelf *shelf, const struct event *event, const struct terms *terms,
               const char *json, int64_t expires)
{
    struct db *db = shelf->db;
    const char *name = event_place_name(event);
    if (name)
        drop(shelf, holder_of_place(shelf, event->kind, &event->author, name).number);
    for (size_t i = 0; i < event->tag_count && event->kind == KIND_DELETION; i++)
        drop(shelf, target_of(shelf, event, &event->tags[i]));

    db_run(db, "INSERT OR IGNORE INTO kinds VALUES (?1)", db_int(event->kind));
    db_run(db, "INSERT INTO events VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)",
           db_int(event->created_at), db_digest(&event->id), db_int(event->kind),
           expires == NEVER ? db_text(NULL) : db_int(expires),
           db_blob(terms->items, terms->count * sizeof(term)), db_text(json));
    struct negentropy_item item = {event->created_at, event->id,
                                   db_number(db, "SELECT last_insert_rowid()")};
    post(shelf, "INSERT OR IGNORE INTO postings VALUES (?1, ?2, ?3)", &item, event->kind, terms);
}

bool shelf_expire(const struct shelf *shelf, int64_t now)
{
    for (size_t i = 0; i < EXPIRED_AT_ONCE; i++) {
        int64_t number =
            db_number(shelf->db, "SELECT number FROM events WHERE expires <= ?1", db_int(now));
        if (!number)
            return false;
        drop(shelf, number);
    }
    return true;
}

bool shelf_read(const struct shelf *shelf, const struct negentropy_item *found, struct buf *out)
{
    SCOPED(rows) rows = db_query(shelf->db, "SELECT json FROM events WHERE number = ?1 AND id = ?2",
                                 db_int(found->number), db_digest(&found->id));
    if (!rows_next(&rows))
        return false;
    buf_add_text(out, rows_text(&rows, 0));
    return true;
}

void shelf_search_clear(struct shelf_search *search)
{
    negentropy_set_clear(&search->found);
    free(search->kinds);
    *search = (struct shelf_search){0};
}

/* Within a second the last to come is the newest, which for blocks is nearly always the highest. */
static int compare_newest_first(const void *a, const void *b)
{
    const struct negentropy_item *left = a;
    const struct negentropy_item *right = b;
    if (left->created_at != right->created_at)
        return left->created_at < right->created_at ? 1 : -1;
    return (left->number < right->number) - (left->number > right->number);
}

void keep_newest(struct negentropy_set *found, size_t limit)
{
    array_sort(found->items, found->count, sizeof *found->items, compare_newest_first);
    size_t kept = 0;
    for (size_t i = 0; i < found->count && kept < limit; i++)
        if (kept == 0 || found->items[i].number != found->items[kept - 1].number)
            found->items[kept++] = found->items[i];
    found->count = kept;
}

static void search_begin(struct shelf_search *search, const struct shelf *shelf,
                         const struct sieve *sieve)
{
    search->has_begun = true;
    search->since = sieve->since;
    if (sieve->is_by_id) {
        ARRAY_PUSH(search->kinds, search->kind_count, 0);
        return;
    }
    SCOPED(rows) rows = db_query(shelf->db, "SELECT kind FROM kinds");
    while (rows_next(&rows))
        if (sieve_takes_kind(sieve, (int)rows_int(&rows, 0)))
            ARRAY_PUSH(search->kinds, search->kind_count, (int)rows_int(&rows, 0));
}

/* Walks on in the present posting. False if the steps ran out first. */
static bool walk(struct shelf_search *search, const struct shelf *shelf, const struct sieve *sieve,
                 int64_t now, size_t *steps)
{
    term value =
        sieve->list_count > 0 ? sieve->lists[0].items[search->posting / search->kind_count] : 0;
    if (!search->last.number)
        search->last = (struct negentropy_item){.created_at = sieve->until, .number = INT64_MAX};
    SCOPED(rows) rows = db_query(
        shelf->db,
        POSTED_EVENTS
        " AND (p.created_at, p.number) < (?2, ?3) AND p.created_at >= ?4" NEWEST_FIRST,
        posting_of(value, search->kinds[search->posting % search->kind_count]),
        db_int(search->last.created_at), db_int(search->last.number), db_int(search->since));
    while (search->matches < sieve->limit && rows_next(&rows)) {
        search->last = read_item(&rows);
        SCOPED(terms) terms = read_terms(&rows);
        if ((rows_is_null(&rows, 4) || rows_int(&rows, 4) > now) &&
            sieve_passes(sieve, (int)rows_int(&rows, 3), search->last.created_at, &terms)) {
            negentropy_set_add(&search->found, search->last);
            search->matches++;
        }
        if (--*steps == 0)
            return false;
    }
    --*steps;
    return true;
}

size_t search_step(struct shelf_search *search, const struct shelf *shelf,
                   const struct sieve *sieve, int64_t now, size_t steps)
{
    /* Else each posting would lock the file, and lose the cache to any write since the last. */
    SCOPED(rows) still = db_hold_still(shelf->db);
    if (!search->has_begun)
        search_begin(search, shelf, sieve);
    size_t postings = sieve->limit == 0 ? 0 : search->kind_count;
    postings *= sieve->list_count > 0 ? sieve->lists[0].count : 1;
    size_t left = steps;
    while (left > 0 && search->posting < postings && walk(search, shelf, sieve, now, &left)) {
        search->posting++;
        search->matches = 0;
        search->last.number = 0;
        if (search->found.count < 2 * sieve->limit)
            continue;
        keep_newest(&search->found, sieve->limit);
        if (search->found.count == sieve->limit)
            search->since = search->found.items[sieve->limit - 1].created_at;
    }
    search->is_over = search->posting == postings;
    if (search->is_over)
        keep_newest(&search->found, sieve->limit);
    return steps - left;
}
