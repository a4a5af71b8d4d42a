#include "wallet/people/people.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "wallet/home/circle.h"
#include "wallet/people/name_forms.h"
#include "wallet/people/told.h"

/* Always one row: the contact's name and `known_as`, the attested name and its time; or NULLs. */
static struct rows query_names(struct wallet *wallet, const struct digest *circle,
                               const char *account)
{
    return db_query(wallet->db,
                    "SELECT c.name, c.known_as, m.name, m.named_at FROM (SELECT 1)"
                    " LEFT JOIN contacts c ON c.circle = ?1 AND c.account = ?2"
                    " LEFT JOIN members m ON m.circle = ?1 AND m.account = ?2",
                    db_digest(circle), db_text(account));
}

static const char *shown_name(const struct rows *names)
{
    return rows_text(names, rows_is_null(names, 0) ? 2 : 0);
}

void person_list_clear(struct person_list *list)
{
    free(list->items);
    *list = (struct person_list){0};
}

struct phrase person_name(struct wallet *wallet, const struct digest *circle,
                          const struct account *account)
{
    SCOPED(rows) names = query_names(wallet, circle, account->name);
    return phrase_of(rows_next(&names) ? shown_name(&names) : "");
}

/* The user chose a contact's name, so only the one that they go by can be imitated. */
static bool has_namesake(struct wallet *wallet, const struct person *person)
{
    AUTO_FREE char *likeness = name_likeness(person->attested);
    return *likeness &&
           db_number(wallet->db,
                     "SELECT 1 FROM members WHERE likeness = ?1 AND circle = ?2 AND account != ?3"
                     " UNION ALL SELECT 1 FROM contacts WHERE likeness = ?1 AND account != ?3",
                     db_text(likeness), db_digest(&person->circle),
                     db_text(key_hex(&person->key).text));
}

struct person person_recall(struct wallet *wallet, const struct digest *circle,
                            const struct key *key)
{
    struct person person = {.circle = *circle, .key = *key};
    SCOPED(rows) names = query_names(wallet, circle, key_hex(key).text);
    if (!rows_next(&names))
        return person;
    person.is_contact = !rows_is_null(&names, 0);
    text_copy(person.name, sizeof person.name, shown_name(&names));
    text_copy(person.attested, sizeof person.attested, rows_text(&names, 2));
    if (rows_int(&names, 3) && !text_equal(rows_text(&names, 1), person.attested))
        text_copy(person.former, sizeof person.former, rows_text(&names, 1));
    person.has_namesake = has_namesake(wallet, &person);
    return person;
}

struct phrase person_label(const struct person *person)
{
    struct account account = account_of_key(&person->key);
    return phrase_party(&account, person->name);
}

static struct phrase warn_of_change(const struct person *person)
{
    enum {
        QUOTED_WIDTH = 30
    };
    AUTO_FREE char *former = text_fitted(person->former, QUOTED_WIDTH);
    AUTO_FREE char *attested = text_fitted(person->attested, QUOTED_WIDTH);
    if (!*attested)
        return phrase_format(_("This contact's name has changed: they no longer go by \"%s\". Ask "
                               "them why, then save the contact again."),
                             former);
    return phrase_format(_("This contact's name has changed from \"%s\" to \"%s\". If it is still "
                           "them, save the contact again."),
                         former, attested);
}

struct phrases person_warnings(const struct person *person)
{
    struct phrases warnings = {0};
    if (*person->former)
        warnings.lines[warnings.count++] = warn_of_change(person);
    if (person->has_namesake)
        warnings.lines[warnings.count++] =
            phrase_format(_("Someone else has a similar name. Check that the key of the one you "
                            "mean is %s."),
                          key_fingerprint(&person->key).text);
    return warnings;
}

const char *person_caution(const struct person *person)
{
    if (*person->former)
        return _("name changed");
    return person->has_namesake ? _("similar name") : "";
}

/* A circle that was paid or searched has left its office, and with it its relays, in the store. */
const struct office *circle_known_office(struct wallet *wallet, const struct digest *circle)
{
    if (digest_equal(circle, &wallet->link.pin.id))
        return wallet_office(wallet);
    struct link link = {.pin.id = *circle};
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT genesis FROM circles WHERE id = ?1", db_digest(circle));
    if (!rows_next(&rows))
        return NULL;
    link.pin.genesis = rows_digest(&rows, 0);
    rows_clear(&rows);
    struct reader *reader = wallet_reader_for(wallet, &link, NULL);
    return reader ? reader_office(reader) : NULL;
}

struct phrase circle_label(struct wallet *wallet, const struct digest *circle)
{
    const struct office *office = circle_known_office(wallet, circle);
    return office ? phrase_of(office->name) : phrase_format(_("circle %s"), scope_hex(circle).text);
}

static bool find_stored_circle(struct wallet *wallet, const struct digest *circle,
                               struct link *link)
{
    const struct office *office = circle_known_office(wallet, circle);
    if (office)
        *link = link_of_office(office, LINK_HINTS_MAX);
    return office != NULL;
}

static bool find_contacts_circle(struct wallet *wallet, const struct digest *circle,
                                 struct link *link)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT link FROM contacts WHERE circle = ?1", db_digest(circle));
    return rows_next(&rows) && link_parse(link, rows_text(&rows, 0), wallet->allow_local, NULL);
}

bool person_address(struct wallet *wallet, const struct digest *circle, const struct key *key,
                    struct link *link, struct error *error)
{
    if (digest_equal(circle, &wallet->link.pin.id))
        *link = circle_link(wallet);
    else if (!find_contacts_circle(wallet, circle, link) &&
             !find_stored_circle(wallet, circle, link))
        return failf(error, ERROR_BAD_LINK,
                     _("They are in a circle that this home doesn't know (%s). Ask them for their "
                       "link, and save it as a contact."),
                     scope_hex(circle).text);
    *link = link_to_member(link, key);
    return true;
}

struct digest person_circle(struct wallet *wallet, const struct key *key)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT circle FROM (SELECT circle FROM roll WHERE account = ?1 AND is_member"
                 " UNION ALL SELECT circle FROM contacts WHERE account = ?1"
                 " UNION ALL SELECT id FROM circles CROSS JOIN members m ON m.circle = id"
                 " WHERE account = ?1 AND name != '') ORDER BY circle != ?2",
                 db_text(key_hex(key).text), db_digest(&wallet->link.pin.id));
    return rows_next(&rows) ? rows_digest(&rows, 0) : wallet->link.pin.id;
}

struct person person_by_key(struct wallet *wallet, const struct key *key)
{
    struct digest circle = person_circle(wallet, key);
    return person_recall(wallet, &circle, key);
}

static bool has_each_start(const char *joined, const struct words *starts)
{
    for (size_t i = 0; i < starts->count; i++) {
        AUTO_FREE char *start = xasprintf(" %s", starts->items[i]);
        if (!strstr(joined, start))
            return false;
    }
    return true;
}

/* Takes rows of circle, account and words. */
static void add_matches(struct wallet *wallet, struct rows *rows, const struct words *starts,
                        struct person_list *list)
{
    while (list->count < PEOPLE_LISTED_MAX && rows_next(rows)) {
        struct digest circle = rows_digest(rows, 0);
        struct key key;
        if (has_each_start(rows_text(rows, 2), starts) && key_from_hex(&key, rows_text(rows, 1)))
            ARRAY_PUSH(list->items, list->count, person_recall(wallet, &circle, &key));
    }
}

void people_match(struct wallet *wallet, const char *typed, struct person_list *list)
{
    struct words starts = {0};
    words_add(&starts, typed);
    SCOPED(rows) contacts =
        db_query(wallet->db, "SELECT circle, account, c.words || coalesce(m.words, '')"
                             " FROM contacts c LEFT JOIN members m USING (circle, account)"
                             " ORDER BY c.folded");
    add_matches(wallet, &contacts, &starts, list);
    SCOPED(rows) members = db_query(
        wallet->db,
        "SELECT circle, account, words FROM members m INDEXED BY members_by_use"
        " WHERE iif(?1 = '', last_seq > 0 OR named_at > 0 AND words != '', instr(words, ' ' || ?1))"
        " AND account != ?2"
        " AND NOT EXISTS (SELECT 1 FROM contacts WHERE circle = m.circle AND account = m.account)"
        " ORDER BY last_seq DESC, words",
        db_text(starts.items[0]), db_text(key_hex(&wallet->key).text));
    add_matches(wallet, &members, &starts, list);
}

void people_match_members(struct wallet *wallet, const struct digest *circle, const char *typed,
                          struct person_list *list)
{
    struct words starts = {0};
    words_add(&starts, typed);
    SCOPED(rows) members = db_query(wallet->db,
                                    "SELECT circle, account, words FROM members WHERE circle = ?1"
                                    " AND instr(words, ' ' || ?2) ORDER BY words",
                                    db_digest(circle), db_text(starts.items[0]));
    add_matches(wallet, &members, &starts, list);
}

bool billed_to(struct wallet *wallet, const struct ref *ref, struct person *person)
{
    SCOPED(rows) rows = db_query(wallet->db, "SELECT circle, account FROM billed WHERE ref = ?1",
                                 db_text(ref->text));
    struct key key;
    if (!rows_next(&rows) || !key_from_hex(&key, rows_text(&rows, 1)))
        return false;
    struct digest circle = rows_digest(&rows, 0);
    *person = person_recall(wallet, &circle, &key);
    return true;
}
