#include "node/members/register.h"

#include "base/hex.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/derived.h"
#include "node/ledger/notices.h"

enum {
    REGISTER_VERSION = 1,
    PAGE_FULL = 38000,  /* with one more row, and as base64, below EVENT_WRITTEN_MAX */
    PAGE_ROUNDED = 512, /* so that a page's size doesn't tell a name's length */
    PAGES_ASKED = 50
};

static void put_row(struct buf *out, const struct invitation *invitation)
{
    json_open_object(out, NULL);
    json_put_hex(out, "token", invitation->token.bytes, INVITE_SIZE);
    json_put_hex(out, "invite", invitation->key.bytes, KEY_SIZE);
    json_put_text(out, "name", invitation->name);
    json_put_text(out, "email", invitation->email);
    json_put_text(out, "phone", invitation->phone);
    json_put_int(out, "expires", invitation->expires);
    json_put_bool(out, "withdrawn", invitation->is_withdrawn);
    if (invitation->has_limit)
        json_put_amount(out, "limit", invitation->limit);
    if (invitation->is_used)
        json_put_hex(out, "member", invitation->member.bytes, KEY_SIZE);
    if (invitation->is_imported) {
        json_put_amount(out, "balance", invitation->balance);
        json_put_int(out, "import", invitation->import);
        json_put_text(out, "ref", invitation->ref.text);
    }
    json_close_object(out);
}

static void read_text(char text[MEMBER_TEXT_SIZE], const cJSON *json, const char *key)
{
    const char *given = json_text(json_get(json, key));
    AUTO_FREE char *safe = text_safe(given ? given : "");
    text_copy(text, MEMBER_TEXT_SIZE, safe);
}

bool register_read_row(struct invitation *invitation, const cJSON *json)
{
    const char *limit = json_text(json_get(json, "limit"));
    const char *member = json_text(json_get(json, "member"));
    const char *balance = json_text(json_get(json, "balance"));
    *invitation = (struct invitation){.is_withdrawn = cJSON_IsTrue(json_get(json, "withdrawn")),
                                      .has_limit = limit != NULL,
                                      .is_used = member != NULL,
                                      .is_imported = balance != NULL};
    read_text(invitation->name, json, "name");
    read_text(invitation->email, json, "email");
    read_text(invitation->phone, json, "phone");
    return hex_decode(invitation->token.bytes, INVITE_SIZE, json_text(json_get(json, "token"))) &&
           key_from_hex(&invitation->key, json_text(json_get(json, "invite"))) &&
           json_int(json_get(json, "expires"), &invitation->expires) &&
           (!limit || amount_from_wire(&invitation->limit, limit)) &&
           (!member || key_from_hex(&invitation->member, member)) &&
           (!balance || (balance_from_wire(&invitation->balance, balance) &&
                         json_int(json_get(json, "import"), &invitation->import) &&
                         ref_parse(&invitation->ref, json_text(json_get(json, "ref")))));
}

static void keep_page(struct db *db, const struct event *page, int64_t number)
{
    notices_add(db, page);
    db_run(db, "INSERT OR IGNORE INTO register_pages VALUES (?1)", db_int(number));
}

/* The encrypted content of one page. It moves `*next` past the rows that fit. */
static char *fill_page(const struct signer *clearing, const struct invitation *rows, size_t count,
                       size_t *next)
{
    SCOPED(buf) text = {0};
    json_open_object(&text, NULL);
    json_put_int(&text, "version", REGISTER_VERSION);
    json_open_array(&text, "invitations");
    while (*next < count && text.length < PAGE_FULL)
        put_row(&text, &rows[(*next)++]);
    json_close_array(&text);
    json_close_object(&text);
    while (text.length % PAGE_ROUNDED != 0)
        buf_add_char(&text, ' ');
    return signer_encrypt(clearing, text.data);
}

bool register_is_behind(struct db *db)
{
    return db_number(db, "SELECT 1 FROM invitations WHERE registered = 0 LIMIT 1");
}

int64_t register_write(struct db *db, const struct keyset *keyset, const struct digest *circle,
                       int64_t now)
{
    size_t count;
    AUTO_FREE struct invitation *rows = invitations_unregistered(db, &count);
    for (size_t next = 0; next < count;) {
        int64_t number = db_number(db, "SELECT max(number) FROM register_pages") + 1;
        AUTO_FREE char *content = fill_page(keyset->clearing, rows, count, &next);

        /* No two share a `d`, so that not even an old copy of the home replaces a page. */
        struct digest name = digest_of(content, strlen(content));
        SCOPED(draft) draft = {.kind = KIND_APPLICATION_DATA, .created_at = now};
        draft_tag(&draft, "d", digest_hex(&name).text, NULL);
        draft_tag(&draft, "i", tag_scoped(circle, tag_number(number).text).text, NULL);
        buf_add_text(&draft.content, content);
        OWNED(event) *page = draft_event(&draft, signer_key(keyset_proposer(keyset)));
        signer_sign_event(keyset_proposer(keyset), page);
        keep_page(db, page, number);
    }
    db_run(db, "UPDATE invitations SET registered = 1 WHERE registered = 0");
    return db_number(db, "SELECT max(number) FROM notices WHERE kind = ?1",
                     db_int(KIND_APPLICATION_DATA));
}

struct filter register_filter(struct db *db, const struct keyset *keyset,
                              const struct digest *circle)
{
    struct filter filter = {.limit = (size_t)2 * PAGES_ASKED};
    filter_add_kind(&filter, KIND_APPLICATION_DATA);
    filter_add_author(&filter, signer_key(keyset_proposer(keyset)));
    SCOPED(rows) lacking =
        db_query(db,
                 "WITH numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers)"
                 "  SELECT n FROM numbers WHERE n NOT IN register_pages LIMIT ?1",
                 db_int(PAGES_ASKED));
    while (rows_next(&lacking))
        filter_add_tag(&filter, 'i',
                       tag_scoped(circle, tag_number(rows_int(&lacking, 0)).text).text);
    return filter;
}

/* A page of a newer version is kept as it is, and not read. */
bool register_take(struct db *db, const struct keyset *keyset, const struct digest *circle,
                   const struct event *event)
{
    int64_t number;
    if (event->kind != KIND_APPLICATION_DATA ||
        !key_equal(&event->author, signer_key(keyset_proposer(keyset))) ||
        !text_to_int(tag_unscoped(circle, tags_text(event_tags(event), "i")), JSON_INT_MAX,
                     &number) ||
        db_number(db, "SELECT 1 FROM notices WHERE id = ?1", db_digest(&event->id)) ||
        !event_is_authentic(event))
        return false;
    AUTO_FREE char *text = signer_decrypt(keyset->clearing, event->content);
    OWNED(cJSON) *page = text ? json_parse(text, strlen(text)) : NULL;
    int64_t version;
    bool is_readable = json_int(json_get(page, "version"), &version) && version == REGISTER_VERSION;
    const cJSON *rows = is_readable ? json_get(page, "invitations") : NULL;

    db_begin(db, DB_REPEATABLE);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        struct invitation invitation;
        if (!register_read_row(&invitation, row))
            continue;
        invitation_merge(db, &invitation);
        if (invitation.is_imported)
            db_run(db, "INSERT OR IGNORE INTO clearing VALUES (?1)",
                   db_key(signer_key(keyset->clearing)));
    }
    keep_page(db, event, number);
    return db_commit(db, NULL);
}
