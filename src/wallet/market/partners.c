#include "wallet/market/partners.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/nostr/key_text.h"
#include "keys/signer.h"
#include "wallet/heart/reading.h"
#include "wallet/people/contacts.h"
#include "wallet/people/members.h"

enum {
    PARTNER_MS = 4000
};

void link_list_clear(struct link_list *list)
{
    free(list->items);
    *list = (struct link_list){0};
}

static bool has_heart(struct wallet *wallet)
{
    const struct office *office = wallet_office(wallet);
    return office && office_is_governed(office);
}

/* Under a Heart the ledger names the partners, and no operator's signpost is needed or believed. */
static bool learn_from_heart(struct wallet *wallet, struct patience patience, struct error *error)
{
    SCOPED(heart) heart = heart_read(wallet, patience);
    if (!heart.is_complete)
        return failf(error, ERROR_INCOMPLETE, _("%s couldn't be read: %s"),
                     circle_label(wallet, &wallet->link.pin.id).text, heart.why.message);
    size_t count;
    AUTO_FREE struct partnership *partners = heart_partners(&heart.state, &count);
    db_begin(wallet->db, DB_REPEATABLE);
    db_run(wallet->db, "DELETE FROM partners");
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *link = link_text(&partners[i].link);
        db_run(wallet->db, "INSERT INTO partners VALUES (?1, ?2)",
               db_digest(&partners[i].link.pin.id), db_text(link));
    }
    return db_commit(wallet->db, error);
}

bool partners_learn(struct wallet *wallet, struct patience patience, struct error *error)
{
    struct reader *own = wallet_reader(wallet, error);
    if (!own || !members_fetch(wallet, own, &wallet->key, 1, patience, error))
        return false;
    return !has_heart(wallet) || learn_from_heart(wallet, patience, error);
}

void partners_list(struct wallet *wallet, struct link_list *list)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT circle, link FROM (SELECT circle FROM partners UNION SELECT circle FROM contacts"
        " UNION SELECT id FROM circles WHERE id != ?1"
        " AND EXISTS (SELECT 1 FROM entries WHERE other_circle = id))"
        " LEFT JOIN partners USING (circle) WHERE circle != ?1 LIMIT ?2",
        db_digest(&wallet->link.pin.id), db_int(PARTNERS_READ_MAX));
    while (rows_next(&rows)) {
        struct digest circle = rows_digest(&rows, 0);
        struct link link;
        if (link_parse(&link, rows_text(&rows, 1), wallet->allow_local, NULL) ||
            person_address(wallet, &circle, &wallet->key, &link, NULL))
            ARRAY_PUSH(list->items, list->count, link_to_circle(&link));
    }
}

bool partners_find(struct wallet *wallet, const char *typed, struct patience patience,
                   struct person_list *found, struct error *error)
{
    bool is_whole = !wallet->net || members_search(wallet, &wallet->link, typed, patience, error);
    people_match_members(wallet, &wallet->link.pin.id, typed, found);
    SCOPED(link_list) partners = {0};
    if (*typed && (is_whole || error->code == ERROR_INCOMPLETE)) {
        /* That search has brought the signpost. */
        if (wallet->net && has_heart(wallet))
            is_whole &= learn_from_heart(wallet, patience_share(patience, PARTNER_MS), error);
        partners_list(wallet, &partners);
    }
    for (size_t i = 0; i < partners.count; i++) {
        const struct link *partner = &partners.items[i];
        struct error why;
        if (wallet->net &&
            !members_search(wallet, partner, typed, patience_share(patience, PARTNER_MS), &why))
            is_whole = failf(error, ERROR_INCOMPLETE, _("%s couldn't be searched: %s"),
                             circle_label(wallet, &partner->pin.id).text, why.message);
        people_match_members(wallet, &partner->pin.id, typed, found);
    }
    return is_whole;
}

bool partners_find_one(struct wallet *wallet, const char *typed, struct patience patience,
                       struct link *to, struct error *error)
{
    struct words words = {0};
    words_add(&words, typed);
    SCOPED(person_list) found = {0};
    if (words.count > 0 && !partners_find(wallet, typed, patience, &found, error))
        return false;
    const struct person *match = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (!key_equal(&found.items[i].key, &wallet->key)) {
            match = &found.items[i];
            matches++;
        }
    }
    if (matches > 1)
        return failf(error, ERROR_BAD_KEY,
                     _("Several members go by \"%.80s\". Choose a key from \"krog find\"."), typed);
    return match ? person_address(wallet, &match->circle, &match->key, to, error)
                 : contacts_address(wallet, typed, to, error);
}

bool partners_address(struct wallet *wallet, const char *typed, struct patience patience,
                      struct link *to, struct error *error)
{
    struct key key;
    if (members_can_search(typed))
        return contacts_address(wallet, typed, to, NULL) ||
               partners_find_one(wallet, typed, patience, to, error);
    if (link_is_meant(typed))
        return link_parse(to, typed, wallet->allow_local, error) &&
               (to->has_receiver ||
                failf(error, ERROR_BAD_LINK,
                      _("That is a circle's link, and names nobody. Ask them for their own.")));
    if (!key_from_typed(&key, typed, error) ||
        !text_keeps_secrets(key_hex(&key).text, &wallet->key, error))
        return false;
    struct digest circle = person_circle(wallet, &key);
    return person_address(wallet, &circle, &key, to, error);
}
