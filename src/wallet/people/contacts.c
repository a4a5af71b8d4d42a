#include "wallet/people/contacts.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "core/nostr/key_text.h"
#include "wallet/people/name_forms.h"

static char *folded_name(const char *name)
{
    AUTO_FREE char *tidy = name_tidied(name);
    return text_folded(tidy);
}

static bool check_name(const char *name, struct error *error)
{
    if (!*name || strlen(name) >= PERSON_NAME_SIZE)
        return failf(error, ERROR_BAD_NAME, _("A contact's name has 1 to %d bytes, such as Ana."),
                     PERSON_NAME_SIZE - 1);
    if (link_is_meant(name) || key_is_meant(name))
        return failf(error, ERROR_BAD_NAME,
                     _("That looks like a key or a link. Give the name first, and then whom it "
                       "stands for."));
    return true;
}

static bool insert(struct wallet *wallet, const char *name, const struct link *to)
{
    struct words words = {0};
    words_add(&words, name);
    struct link address = link_to_member(to, &to->receiver);
    AUTO_FREE char *link = link_text(&address);
    AUTO_FREE char *folded = folded_name(name);
    AUTO_FREE char *joined = name_words_joined(&words);
    AUTO_FREE char *likeness = name_likeness(name);
    return db_run(wallet->db,
                  "INSERT OR REPLACE INTO contacts SELECT ?1, ?2, ?3, ?4,"
                  " coalesce((SELECT name FROM members WHERE circle = ?1 AND account = ?2), ''),"
                  " ?5, ?6, ?7 WHERE NOT EXISTS (SELECT 1 FROM contacts"
                  " WHERE folded = ?5 AND (circle != ?1 OR account != ?2))",
                  db_digest(&to->pin.id), db_text(key_hex(&to->receiver).text), db_text(name),
                  db_text(link), db_text(folded), db_text(joined), db_text(likeness)) > 0;
}

bool contacts_add(struct wallet *wallet, const char *name, const struct link *to,
                  struct error *error)
{
    AUTO_FREE char *tidy = name_tidied(name);
    if (!check_name(tidy, error))
        return false;
    bool is_saved = insert(wallet, tidy, to);
    return db_check(wallet->db, error) &&
           (is_saved || failf(error, ERROR_EXISTS,
                              _("Another contact is called \"%s\". Choose a different name, or "
                                "remove that one first."),
                              tidy));
}

bool contacts_remove(struct wallet *wallet, const char *name, struct error *error)
{
    AUTO_FREE char *folded = folded_name(name);
    bool found = db_run(wallet->db, "DELETE FROM contacts WHERE folded = ?1", db_text(folded)) > 0;
    return db_check(wallet->db, error) &&
           (found ||
            failf(error, ERROR_NOT_FOUND,
                  _("No contact is called \"%.80s\". \"krog contacts\" lists them."), name));
}

bool contacts_address(struct wallet *wallet, const char *name, struct link *to, struct error *error)
{
    AUTO_FREE char *folded = folded_name(name);
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT link FROM contacts WHERE folded = ?1", db_text(folded));
    if (rows_next(&rows))
        return link_parse(to, rows_text(&rows, 0), wallet->allow_local, error);
    return db_check(wallet->db, error) &&
           failf(error, ERROR_BAD_KEY,
                 _("\"%.80s\" is no key, link or contact. Find their key with \"krog find\" and "
                   "save it with \"krog contacts add\", or ask for their link."),
                 name);
}

void contacts_list(struct wallet *wallet, struct person_list *list)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT circle, account FROM contacts ORDER BY folded");
    while (rows_next(&rows)) {
        struct digest circle = rows_digest(&rows, 0);
        struct key key;
        if (key_from_hex(&key, rows_text(&rows, 1)))
            ARRAY_PUSH(list->items, list->count, person_recall(wallet, &circle, &key));
    }
}
