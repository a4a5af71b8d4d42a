#include "node/members/roll.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "node/members/clearing.h"
#include "node/members/invitations.h"

enum {
    APPLICANTS_MAX = 10000
};

#define NEWEST_LINES "SELECT " LINE_COLUMNS ", max(height) FROM lines GROUP BY account"

static void name_member(struct db *db, struct member *member)
{
    SCOPED(rows) rows = db_query(db, "SELECT name FROM invitations WHERE key = ?1 AND name != ''",
                                 db_key(&member->key));
    if (rows_next(&rows))
        text_copy(member->name, sizeof member->name, rows_text(&rows, 0));
    member->is_clearing =
        db_number(db, "SELECT count(*) FROM clearing WHERE key = ?1", db_key(&member->key));
}

struct member *roll_members(struct db *db, size_t *count)
{
    struct member *members = NULL;
    *count = 0;
    SCOPED(rows) rows = db_query(db, NEWEST_LINES);
    while (rows_next(&rows)) {
        struct member member = {.line = books_line(&rows)};
        if (!account_key(&member.line.account, &member.key))
            continue;
        name_member(db, &member);
        ARRAY_PUSH(members, *count, member);
    }
    return members;
}

struct amount roll_sum(struct db *db, size_t *members)
{
    SCOPED(rows) rows = db_query(
        db,
        "SELECT sum(balance), sum(length(account) = ?1 AND NOT has_left) FROM (" NEWEST_LINES ")",
        db_int((int64_t)KEY_SIZE * 2));
    bool has_row = rows_next(&rows);
    *members = has_row ? (size_t)rows_int(&rows, 1) : 0;
    return has_row ? rows_amount(&rows, 0) : (struct amount){0};
}

void roll_heed_entry(struct db *db, const struct entry *entry)
{
    if (entry->type == ENTRY_JOIN)
        db_run(db, "DELETE FROM applicants WHERE key = ?1", db_key(&entry->key));
    if (entry->type == ENTRY_PAY)
        clearing_enter(db, entry->note);
    if (entry->has_invite)
        invitation_follow_ledger(db, &entry->invite);
    if (entry->type == ENTRY_OPENING ||
        (entry->type == ENTRY_ACT && entry->act->type == ACT_WITHDRAW))
        invitation_follow_ledger(db, &entry->act->invite);
}

/* When the list is full the oldest make room, so that a flood can't close it for ever. */
bool roll_apply(struct db *db, const struct digest *circle, const struct application *application)
{
    struct db_value key = db_key(&application->key);
    bool is_new = db_run(db, "INSERT OR IGNORE INTO applicants (key, asked_at) VALUES (?1, ?2)",
                         key, db_int(application->at));
    if (is_new)
        db_run(db, "DELETE FROM applicants WHERE rowid <= last_insert_rowid() - ?1",
               db_int(APPLICANTS_MAX));
    if (application->invite)
        db_run(db, "UPDATE applicants SET invite = ?2 WHERE key = ?1", key,
               db_key(application->invite));
    if (application->act) {
        SCOPED(buf) text = {0};
        json_put_event(&text, NULL, application->act);
        db_run(db,
               "UPDATE applicants SET act = ?2, code = ?3 WHERE key = ?1"
               "  AND coalesce(json_extract(act, '$.created_at'), 0) <= ?4",
               key, db_text(text.data), db_text(act_waiting_code(circle, &application->key).text),
               db_int(application->act->created_at));
    }
    return is_new;
}

void roll_page(struct db *db, const struct api_search *search, struct api_applicants *page)
{
    struct key key = {0};
    bool is_key = key_from_hex(&key, search->find);
    SCOPED(rows) rows =
        *search->find
            ? db_query(db,
                       "SELECT act, invite FROM applicants WHERE act IS NOT NULL"
                       "  AND (key = ?1 OR code = ?2) ORDER BY rowid DESC LIMIT -1 OFFSET ?3",
                       db_key(is_key ? &key : NULL), db_text(search->find), db_int(search->skip))
            : db_query(db,
                       "SELECT act, invite FROM applicants WHERE act IS NOT NULL"
                       "  ORDER BY rowid DESC LIMIT -1 OFFSET ?1",
                       db_int(search->skip));
    while ((page->has_more = rows_next(&rows)) && page->count < API_APPLICANTS_MAX) {
        struct api_applicant applicant = {rows_event(&rows, 0), !rows_is_null(&rows, 1),
                                          rows_key(&rows, 1)};
        if (applicant.act)
            ARRAY_PUSH(page->items, page->count, applicant);
    }
}

struct applicant *roll_applicants(struct db *db, const struct digest *circle, size_t *count)
{
    struct applicant *applicants = NULL;
    *count = 0;
    SCOPED(rows) rows = db_query(db, "SELECT key, asked_at FROM applicants ORDER BY rowid");
    while (rows_next(&rows)) {
        struct applicant applicant = {.key = rows_key(&rows, 0), .asked_at = rows_int(&rows, 1)};
        applicant.code = act_waiting_code(circle, &applicant.key);
        ARRAY_PUSH(applicants, *count, applicant);
    }
    return applicants;
}

bool roll_brought(struct db *db, const struct key *applicant, struct invitation *invitation)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT invite FROM applicants WHERE key = ?1 AND invite IS NOT NULL",
                 db_key(applicant));
    if (!rows_next(&rows))
        return false;
    struct key invite = rows_key(&rows, 0);
    return invitation_find(db, &invite, invitation);
}

/* Whether they have the same letters and digits, whatever stands between. */
static bool codes_match(const char *a, const char *b)
{
    static const char between[] = " -";
    for (;; a++, b++) {
        a += strspn(a, between);
        b += strspn(b, between);
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}

bool roll_find_applicant(struct db *db, const struct digest *circle, const char *typed,
                         struct key *key, struct error *error)
{
    if (key_is_meant(typed) || typed[strspn(typed, "0123456789 -")] != '\0')
        return key_from_typed(key, typed, error);

    size_t count;
    AUTO_FREE struct applicant *applicants = roll_applicants(db, circle, &count);
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        if (codes_match(applicants[i].code.text, typed)) {
            *key = applicants[i].key;
            matches++;
        }
    }
    if (matches == 0)
        return failf(error, ERROR_NOT_FOUND,
                     _("Nobody waits with the code %s. See \"krog-node pending\"."), typed);
    return matches == 1 ||
           failf(error, ERROR_USAGE,
                 _("Several applicants have the code %s, so one may be posing as another. Ask "
                   "for the whole key, and admit that."),
                 typed);
}
