#include "wallet/people/signposts.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/signpost.h"
#include "wallet/people/name_forms.h"

static void lend_name(struct db *db, const struct digest *circle, const struct key *key,
                      const char *given)
{
    struct words words = {0};
    words_add(&words, given);
    AUTO_FREE char *name = name_tidied(given);
    AUTO_FREE char *joined = name_words_joined(&words);
    AUTO_FREE char *likeness = name_likeness(name);
    db_run(db,
           "INSERT INTO members (circle, account, name, words, likeness)"
           " VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
           " SET name = ?3, words = ?4, likeness = ?5 WHERE named_at = 0",
           db_digest(circle), db_text(key_hex(key).text), db_text(name), db_text(joined),
           db_text(likeness));
}

static void take_partners(struct wallet *wallet, const struct signpost *signpost)
{
    db_run(wallet->db, "DELETE FROM partners");
    for (size_t i = 0; i < signpost->partner_count; i++) {
        struct link link;
        if (link_parse(&link, signpost->partners[i], wallet->allow_local, NULL))
            db_run(wallet->db, "INSERT OR IGNORE INTO partners VALUES (?1, ?2)",
                   db_digest(&link.pin.id), db_text(signpost->partners[i]));
    }
}

void signposts_take(struct wallet *wallet, const struct office *office,
                    const struct event_list *events)
{
    const struct digest *circle = &office->pin.id;
    const struct event *event = signpost_newest(office, events->items, events->count);
    if (!event || !db_run(wallet->db,
                          "INSERT INTO harvests VALUES (?1, 'signpost', '', ?2)"
                          " ON CONFLICT DO UPDATE SET read_at = ?2 WHERE read_at < ?2",
                          db_digest(circle), db_int(event->created_at)))
        return;
    SCOPED(signpost) signpost = {0};
    signpost_from_event(&signpost, event);
    db_run(wallet->db,
           "UPDATE members SET name = '', words = '', likeness = ''"
           " WHERE circle = ?1 AND named_at = 0 AND name != ''",
           db_digest(circle));
    /* A partner has one too, which is nothing to this home's user. */
    bool is_own = digest_equal(circle, &wallet->link.pin.id);
    if (signpost.has_clearing && is_own)
        lend_name(wallet->db, circle, &signpost.clearing, _("Clearing account"));
    for (size_t i = 0; i < signpost.name_count; i++)
        lend_name(wallet->db, circle, &signpost.names[i].key, signpost.names[i].name);
    if (is_own && !office_is_governed(office))
        take_partners(wallet, &signpost);
}
