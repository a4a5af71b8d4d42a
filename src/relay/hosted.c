#include "relay/hosted.h"

#include "base/clock.h"
#include "base/hex.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/block.h"

enum {
    SCOPE_SIZE = 8,
    KEYS_TRIED_MAX = 32
};

const char hosted_schema_1[] =
    "CREATE TABLE hosted (number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE,"
    "  genesis BLOB NOT NULL, hosting INTEGER NOT NULL, allow_local INTEGER NOT NULL,"
    "  link TEXT NOT NULL, trouble TEXT);"
    /* A fork can put two at one height. `parent` is the height of the office that booked it. */
    "CREATE TABLE offices (circle INTEGER, height INTEGER, digest BLOB, parent INTEGER NOT NULL,"
    "  block TEXT NOT NULL, PRIMARY KEY (circle, height, digest));"
    "CREATE INDEX offices_by_parent ON offices (circle, parent, height);"
    "CREATE TABLE heights (circle INTEGER, height INTEGER, digest BLOB, prev BLOB,"
    "  is_kept INTEGER NOT NULL, PRIMARY KEY (circle, height, digest)) WITHOUT ROWID;"
    /* `height` is that of the block that last spoke of it. */
    "CREATE TABLE standings (key BLOB, circle INTEGER, role INTEGER, until INTEGER NOT NULL,"
    "  height INTEGER NOT NULL, PRIMARY KEY (key, circle, role)) WITHOUT ROWID;"
    "CREATE INDEX standings_by_role ON standings (circle, role);"
    /* Another circle's block, or with height 0 a quote. */
    "CREATE TABLE reliances (digest BLOB, circle INTEGER, partner BLOB, height INTEGER NOT NULL,"
    "  is_kept INTEGER NOT NULL, PRIMARY KEY (digest, circle)) WITHOUT ROWID;";

bool hosted_add(struct db *db, const struct link *link, bool allow_local, enum hosting hosting)
{
    struct link circle = link_to_circle(link);
    AUTO_FREE char *text = link_text(&circle);
    /* A mistyped genesis may be corrected until block 1 has borne it out. */
    return db_run(
               db,
               "INSERT INTO hosted VALUES (NULL, ?1, ?2, ?3, ?4, ?5, NULL) ON CONFLICT (id)"
               "  DO UPDATE SET genesis = ?2, allow_local = ?4, link = ?5, trouble = NULL,"
               "    hosting = iif(hosting = ?6 AND ?3 = ?7, hosting, ?3)"
               "  WHERE genesis = ?2 OR NOT EXISTS (SELECT 1 FROM heights WHERE circle = number)",
               db_digest(&link->pin.id), db_digest(&link->pin.genesis), db_int(hosting),
               db_int(allow_local), db_text(text), db_int(HOSTING_FILLED),
               db_int(HOSTING_FILLING)) > 0;
}

void hosted_set(struct db *db, int64_t number, enum hosting hosting, const char *trouble)
{
    db_run(db, "UPDATE hosted SET hosting = ?2, trouble = ?3 WHERE number = ?1 AND hosting != ?4",
           db_int(number), db_int(hosting), db_text(trouble), db_int(HOSTING_ENDED));
}

#define CIRCLE_COLUMNS "SELECT number, id, genesis, hosting, allow_local FROM hosted"

static bool read_circle(struct rows *rows, struct hosted_circle *circle)
{
    if (!rows_next(rows))
        return false;
    *circle = (struct hosted_circle){rows_int(rows, 0),
                                     {rows_digest(rows, 1), rows_digest(rows, 2)},
                                     (enum hosting)rows_int(rows, 3),
                                     rows_int(rows, 4)};
    return true;
}

bool hosted_find(struct db *db, const struct digest *id, struct hosted_circle *circle)
{
    SCOPED(rows) rows = db_query(db, CIRCLE_COLUMNS " WHERE id = ?1", db_digest(id));
    return read_circle(&rows, circle);
}

bool hosted_next(struct db *db, struct hosted_circle *circle)
{
    SCOPED(rows) rows =
        db_query(db, CIRCLE_COLUMNS " WHERE number > ?1 AND hosting != ?2 ORDER BY number",
                 db_int(circle->number), db_int(HOSTING_ENDED));
    return read_circle(&rows, circle);
}

bool hosted_link(struct db *db, const struct hosted_circle *circle, struct link *link)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT link FROM hosted WHERE number = ?1", db_int(circle->number));
    return rows_next(&rows) && link_parse(link, rows_text(&rows, 0), circle->allow_local, NULL);
}

char *hosted_trouble(struct db *db, const struct hosted_circle *circle)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT trouble FROM hosted WHERE number = ?1", db_int(circle->number));
    return xstrdup(rows_next(&rows) ? rows_text(&rows, 0) : "");
}

static void set_role(struct db *db, const struct hosted_circle *circle, const struct key *key,
                     enum role role, int64_t until, int64_t height)
{
    db_run(db,
           "INSERT INTO standings VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT"
           "  DO UPDATE SET until = ?4, height = ?5 WHERE height <= ?5",
           db_key(key), db_int(circle->number), db_int(role), db_int(until), db_int(height));
}

void hosted_note_candidate(struct db *db, const struct hosted_circle *circle, const struct key *key,
                           int64_t until)
{
    set_role(db, circle, key, ROLE_CANDIDATE, until, 0);
}

static void learn_office(struct db *db, const struct hosted_circle *circle,
                         const struct block *block)
{
    const struct office *office = block->office;
    int64_t height = block->head.height;
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, block->event);
    if (!db_run(db, "INSERT OR IGNORE INTO offices VALUES (?1, ?2, ?3, ?4, ?5)",
                db_int(circle->number), db_int(height), db_digest(&block->head.digest),
                db_int(height > 1 ? block->mirror_of : 0), db_text(text.data)))
        return;
    bool is_newest = height == db_number(db, "SELECT max(height) FROM offices WHERE circle = ?1",
                                         db_int(circle->number));
    db_run(db,
           "UPDATE standings SET until = min(until, ?4)"
           "  WHERE circle = ?1 AND role >= ?2 AND height < ?3",
           db_int(circle->number), db_int(ROLE_SIGNER), db_int(height), db_int(block->at));
    int64_t until = is_newest ? NEVER : block->at;
    for (size_t i = 0; i < office->signer_count; i++)
        set_role(db, circle, &office->signers[i], ROLE_SIGNER, until, height);
    set_role(db, circle, &office->proposer, ROLE_PROPOSER, until, height);
    set_role(db, circle, &office->circle_key, ROLE_CIRCLE_KEY, until, height);
    set_role(db, circle, &office->founder, ROLE_FOUNDER, until, height);
}

static void learn_entry(struct db *db, const struct hosted_circle *circle,
                        const struct block *block, const struct entry *entry)
{
    static const char rely[] = "INSERT OR IGNORE INTO reliances VALUES (?1, ?2, ?3, ?4, 0)";
    if (entry->type == ENTRY_JOIN)
        set_role(db, circle, &entry->key, ROLE_MEMBER, NEVER, block->head.height);
    if (entry->leg.height > 0)
        db_run(db, rely, db_digest(&entry->leg.digest), db_int(circle->number),
               db_digest(&entry->leg.circle.id), db_int(entry->leg.height));
    if (entry->type == ENTRY_XOUT && entry->note->has_quote)
        db_run(db, rely, db_digest(&entry->note->quote), db_int(circle->number),
               db_digest(&entry->note->to_circle.id), db_int(0));
}

/* Most blocks only pay, and reading one costs more than storing it. Contents are canonical. */
static bool may_teach(const struct event *block)
{
    static const char *const signs[] = {"\"prev\":0,", "\"left\":", "\"t\":\"join\"",
                                        "\"t\":\"x",   "\"leg\":",  "\"mirror\":"};
    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (strstr(block->content, signs[i]))
            return true;
    return false;
}

void hosted_learn(struct db *db, const struct hosted_circle *circle, const struct event *event,
                  bool is_kept)
{
    int64_t height = block_claimed_height(event, &circle->pin.id);
    struct digest digest = block_digest(event);
    struct digest prev;
    bool has_prev = digest_from_hex(&prev, tag_value(tags_one(event_tags(event), "prev"), 2));
    db_run(db,
           "INSERT INTO heights VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT"
           "  DO UPDATE SET is_kept = max(is_kept, ?5)",
           db_int(circle->number), db_int(height), db_digest(&digest),
           db_digest(has_prev ? &prev : NULL), db_int(is_kept));

    OWNED(block) *block = may_teach(event) ? block_reopen(&circle->pin, event, 0) : NULL;
    if (!block)
        return;
    if (block->office)
        learn_office(db, circle, block);
    for (size_t i = 0; i < block->entry_count; i++)
        learn_entry(db, circle, block, &block->entries[i]);
    for (size_t i = 0; i < block->line_count; i++) {
        const struct line *line = &block->lines[i];
        struct key key;
        if ((line->prev == 0 || line->left) && account_key(&line->account, &key))
            set_role(db, circle, &key, ROLE_MEMBER, line->left ? block->at : NEVER, height);
    }
}

struct role_standing hosted_standing(struct db *db, const struct hosted_circle *circle,
                                     const struct key *key)
{
    struct role_standing standing = {0};
    SCOPED(rows) rows = db_query(db,
                                 "SELECT role, until FROM standings CROSS JOIN hosted"
                                 "  WHERE key = ?1 AND number = circle AND ?2 IN (0, circle)"
                                 "    AND (hosting != ?3 OR role >= ?4) AND role < ?5",
                                 db_key(key), db_int(circle ? circle->number : 0),
                                 db_int(HOSTING_ENDED), db_int(ROLE_SIGNER), db_int(ROLE_COUNT));
    while (rows_next(&rows)) {
        int64_t *until = &standing.until[rows_int(&rows, 0)];
        *until = max_int64(*until, rows_int(&rows, 1));
    }
    return standing;
}

struct office *hosted_office(struct db *db, const struct hosted_circle *circle)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT block FROM offices WHERE circle = ?1 ORDER BY height DESC LIMIT 1",
                 db_int(circle->number));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    OWNED(block) *block = event ? block_reopen(&circle->pin, event, 0) : NULL;
    return block ? TAKE(block->office) : NULL;
}

int64_t hosted_height(struct db *db, const struct hosted_circle *circle)
{
    return db_number(db, "SELECT max(height) FROM heights WHERE circle = ?1",
                     db_int(circle->number));
}

int64_t hosted_first_gap(struct db *db, const struct hosted_circle *circle, int64_t from)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT height FROM heights WHERE circle = ?1 AND height >= ?2"
                                 "  AND (is_kept OR ?3) ORDER BY height",
                                 db_int(circle->number), db_int(from),
                                 db_int(circle->hosting == HOSTING_POLICY_ONLY));
    while (rows_next(&rows) && rows_int(&rows, 0) <= from)
        from = rows_int(&rows, 0) + 1;
    return from;
}

struct key *hosted_keys(struct db *db, const struct hosted_circle *circle, enum role role,
                        size_t *count)
{
    struct key *keys = NULL;
    *count = 0;
    SCOPED(rows) rows =
        db_query(db, "SELECT key FROM standings WHERE circle = ?1 AND role = ?2 ORDER BY key",
                 db_int(circle->number), db_int(role));
    while (rows_next(&rows))
        ARRAY_PUSH(keys, *count, rows_key(&rows, 0));
    return keys;
}

struct reliance *hosted_missing_reliances(struct db *db, const struct hosted_circle *circle,
                                          size_t *count)
{
    struct reliance *missing = NULL;
    *count = 0;
    SCOPED(rows) rows = db_query(
        db, "SELECT digest, partner, height FROM reliances WHERE circle = ?1 AND NOT is_kept",
        db_int(circle->number));
    while (rows_next(&rows))
        ARRAY_PUSH(
            missing, *count,
            ((struct reliance){rows_digest(&rows, 0), rows_digest(&rows, 1), rows_int(&rows, 2)}));
    return missing;
}

/* The start of the circle's id, if a filter's value for this tag names a circle. */
static bool read_scope(uint8_t scope[SCOPE_SIZE], char tag, const char *value, bool is_of_ledger)
{
    struct digest id;
    char text[2 * SCOPE_SIZE + 1];
    text_copy(text, sizeof text, value);
    if (!hex_decode(scope, SCOPE_SIZE, text))
        return false;
    if (tag == 'c' || (tag == 'd' && is_of_ledger))
        return digest_from_hex(&id, value);
    return strchr("hmit", tag) && value[strlen(text)] == ':';
}

static bool is_filled(struct db *db, const uint8_t scope[SCOPE_SIZE])
{
    static const uint8_t of_probes[SCOPE_SIZE];
    return memcmp(scope, of_probes, SCOPE_SIZE) == 0 ||
           db_number(db,
                     "SELECT hosting = ?2 AND substr(id, 1, length(?1)) = ?1 FROM hosted"
                     "  WHERE id >= ?1 ORDER BY id LIMIT 1",
                     db_blob(scope, SCOPE_SIZE), db_int(HOSTING_FILLED));
}

static bool belongs_to_filled(struct db *db, const struct key *key)
{
    return db_number(db,
                     "SELECT min(hosting = ?2) FROM standings CROSS JOIN hosted"
                     "  WHERE key = ?1 AND number = circle AND role != ?3",
                     db_key(key), db_int(HOSTING_FILLED), db_int(ROLE_CANDIDATE));
}

/* A wallet counts an empty answer, so a relay that doesn't know a circle must give none. */
bool hosted_vouches(struct db *db, const struct filter *filter)
{
    bool is_of_ledger = false;
    for (size_t i = 0; i < filter->kind_count; i++)
        is_of_ledger |= kind_is_of_ledger(filter->kinds[i]);

    bool names_circle = false;
    uint8_t known[SCOPE_SIZE];
    for (size_t index = 0; index < filter->tag_count; index++) {
        const struct tag_filter *tag = &filter->tags[index];
        for (size_t i = 0; i < tag->count; i++) {
            uint8_t scope[SCOPE_SIZE];
            if (!read_scope(scope, tag->name, tag->values[i], is_of_ledger) ||
                (names_circle && memcmp(scope, known, SCOPE_SIZE) == 0))
                continue;
            if (!is_filled(db, scope))
                return false;
            names_circle = true;
            memcpy(known, scope, SCOPE_SIZE);
        }
    }
    if (names_circle || filter->id_count > 0)
        return true;
    for (size_t i = 0; i < min_size(filter->author_count, KEYS_TRIED_MAX); i++)
        if (belongs_to_filled(db, &filter->authors[i]))
            return true;

    /* Blocks are asked for by their signers, so unknown ones are those of an unknown circle. */
    for (size_t i = 0; i < filter->kind_count && filter->author_count > 0; i++)
        if (filter->kinds[i] == KIND_BLOCK)
            return false;
    return db_number(db, "SELECT min(hosting = ?1) FROM hosted WHERE hosting IN (?1, ?2)",
                     db_int(HOSTING_FILLED), db_int(HOSTING_FILLING));
}
