#include "wallet/people/members.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "core/wire/query.h"
#include "core/wire/signpost.h"
#include "keys/signer.h"
#include "reader/prove/search.h"
#include "wallet/people/name_forms.h"
#include "wallet/people/people.h"
#include "wallet/people/signposts.h"

enum {
    CHECK_MS = 2000,
    FINDS_MAX = 2 * PEOPLE_LISTED_MAX,
    ASKED_AGAIN = 50 /* of the latest parties, whose names may have changed */
};

struct key_list {
    struct key *items;
    size_t count;
};

static void key_list_clear(struct key_list *list)
{
    free(list->items);
}

static bool key_list_has(const struct key_list *list, const struct key *key)
{
    for (size_t i = 0; i < list->count; i++)
        if (key_equal(&list->items[i], key))
            return true;
    return false;
}

bool members_vouched_for(struct reader *reader, const struct home_record *home)
{
    const struct office *now = reader_office(reader);
    return pin_equal(&home->pin, &now->pin) &&
           (home_record_is_attested(home, now) ||
            home_record_is_attested(home, reader_office_at(reader, home->attestation.join)));
}

static bool counts(struct reader *reader, const struct event *event)
{
    struct profile profile;
    struct home_record home;
    if (event->kind == KIND_PROFILE)
        return profile_from_event(&profile, event);
    return home_record_from_event(&home, event) && members_vouched_for(reader, &home);
}

const struct event *members_newest(struct reader *reader, const struct event_list *events,
                                   const struct key *key, enum kind kind)
{
    const struct event *newest = NULL;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = events->items[i];
        if (event->kind == (int)kind && key_equal(&event->author, key) &&
            (!newest || event_replaces(event, newest)) && counts(reader, event))
            newest = event;
    }
    return newest;
}

bool members_fetch_events(struct reader *reader, const struct key *keys, size_t count,
                          struct patience patience, struct event_list *events, struct error *error)
{
    SCOPED(filter) homes = query_homes(keys, count);
    SCOPED(filter) profiles = query_profiles(keys, count);
    SCOPED(filter) signpost = signpost_filter(reader_office(reader));
    struct filter filters[] = {homes, profiles, signpost};
    return relays_query(reader, filters, ARRAY_LEN(filters), patience, events, error);
}

/* A profile that is older than the one on record is a relay's stale copy. */
static bool store_name(struct db *db, const struct digest *circle, const struct profile *profile,
                       int64_t named_at)
{
    struct account account = account_of_key(&profile->key);
    AUTO_FREE char *name = name_tidied(profile->name);
    AUTO_FREE char *words = name_words_joined(&profile->words);
    AUTO_FREE char *likeness = name_likeness(name);
    if (!db_run(db,
                "UPDATE members SET name = ?3, words = ?4, likeness = ?5, named_at = ?6"
                " WHERE circle = ?1 AND account = ?2 AND named_at <= ?6",
                db_digest(circle), db_text(account.name), db_text(name), db_text(words),
                db_text(likeness), db_int(named_at)))
        return false;
    db_run(db,
           "UPDATE contacts SET known_as = ?3 WHERE circle = ?1 AND account = ?2 AND known_as = ''",
           db_digest(circle), db_text(account.name), db_text(name));
    return true;
}

/* Silence takes no name away, but a profile that has left its attested words does. */
static void store_member(struct db *db, struct reader *reader, const struct key *key,
                         const struct event_list *events)
{
    const struct digest *circle = &reader_office(reader)->pin.id;
    db_run(db,
           "INSERT INTO members (circle, account, is_asked) VALUES (?1, ?2, 1)"
           " ON CONFLICT DO UPDATE SET is_asked = 1 WHERE NOT is_asked",
           db_digest(circle), db_text(key_hex(key).text));
    const struct event *profile_event = members_newest(reader, events, key, KIND_PROFILE);
    const struct event *home_event = members_newest(reader, events, key, KIND_HOME);
    struct profile profile;
    struct home_record home;
    if (!profile_event || !home_event || !profile_from_event(&profile, profile_event) ||
        !home_record_from_event(&home, home_event))
        return;
    if (home_record_matches(&home, &profile))
        profile.words = home.words;
    else
        profile = (struct profile){.key = *key};
    if (store_name(db, circle, &profile, profile_event->created_at))
        db_run(db,
               "INSERT INTO portraits (circle, account, about, joined_in) VALUES (?1, ?2, ?3, ?4)"
               " ON CONFLICT DO UPDATE SET about = ?3, joined_in = ?4",
               db_digest(circle), db_text(key_hex(key).text), db_text(profile.about),
               db_int(home.attestation.join));
}

bool members_store(struct wallet *wallet, struct reader *reader, const struct key *keys,
                   size_t count, const struct event_list *events, struct error *error)
{
    db_begin(wallet->db, DB_REPEATABLE);
    for (size_t i = 0; i < count; i++)
        store_member(wallet->db, reader, &keys[i], events);
    signposts_take(wallet, reader_office(reader), events);
    return db_commit(wallet->db, error);
}

bool members_fetch(struct wallet *wallet, struct reader *reader, const struct key *keys,
                   size_t count, struct patience patience, struct error *error)
{
    for (size_t done = 0; done < count; done += QUERY_VALUES_MAX) {
        size_t some = min_size(count - done, QUERY_VALUES_MAX);
        SCOPED(event_list) events = {0};
        if (!members_fetch_events(reader, keys + done, some, patience, &events, error) ||
            !members_store(wallet, reader, keys + done, some, &events, error))
            return false;
    }
    return true;
}

static struct reader *ready_reader(struct wallet *wallet, const struct link *circle,
                                   struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader_for(wallet, circle, error);
    return reader && circle_office(reader, patience, error) ? reader : NULL;
}

/* The members whose homes a search has met. */
struct finds {
    struct reader *reader;
    const struct words *sought;
    struct key_list keys;
    size_t matches; /* with every word */
    size_t others;  /* with only some, among whom a name that looks the same may be */
};

static void finds_clear(struct finds *finds)
{
    key_list_clear(&finds->keys);
}

static bool has_each_start(const struct words *words, const struct words *starts)
{
    for (size_t i = 0; i < starts->count; i++) {
        size_t word = 0;
        while (word < words->count && !text_starts_with(words->items[word], starts->items[i]))
            word++;
        if (word == words->count)
            return false;
    }
    return true;
}

/* Only the author is taken from it, so the witness's signature is the one that matters. */
static bool sift_home(void *context, const struct event *event)
{
    struct finds *finds = context;
    struct home_record home;
    if (key_list_has(&finds->keys, &event->author) || !home_record_from_event(&home, event))
        return true;
    size_t *tally = has_each_start(&home.words, finds->sought) ? &finds->matches : &finds->others;
    if (*tally < FINDS_MAX && members_vouched_for(finds->reader, &home)) {
        ARRAY_PUSH(finds->keys.items, finds->keys.count, event->author);
        ++*tally;
    }
    return finds->matches < FINDS_MAX;
}

/*
 * A filter for each word, so that a common first name can't crowd out a rare last one. Relays know
 * only whole words, so the start of one is sought among all the circle's homes.
 */
static bool seek_homes(struct finds *finds, struct patience patience, struct error *error)
{
    struct search_sieve sieve = {sift_home, finds};
    SCOPED(filter_list) filters = {0};
    for (size_t i = 0; i < finds->sought->count; i++)
        ARRAY_PUSH(filters.items, filters.count, query_homes_named(finds->sought->items[i]));
    if (filters.count > 0 &&
        !search_relays(finds->reader, filters.items, filters.count, &sieve, patience, error))
        return false;
    finds->others = FINDS_MAX;
    SCOPED(filter) all = query_homes_in(&reader_office(finds->reader)->pin.id);
    return finds->matches > 0 || search_relays(finds->reader, &all, 1, &sieve, patience, error);
}

static void recall_matches(struct wallet *wallet, struct reader *reader, const char *typed,
                           struct person_list *list)
{
    person_list_clear(list);
    people_match_members(wallet, &reader_office(reader)->pin.id, typed, list);
}

static bool search(struct wallet *wallet, struct reader *reader, const char *typed,
                   struct patience patience, struct error *error)
{
    struct words words = {0};
    words_add(&words, typed);
    SCOPED(finds) finds = {.reader = reader, .sought = &words};
    struct error why;
    bool is_complete = seek_homes(&finds, patience, &why);
    if (!is_complete && why.code != ERROR_INCOMPLETE)
        return fail_as(error, &why);

    /* Those who had such a name may have changed it. */
    SCOPED(person_list) known = {0};
    recall_matches(wallet, reader, typed, &known);
    for (size_t i = 0; i < known.count; i++)
        if (!key_list_has(&finds.keys, &known.items[i].key))
            ARRAY_PUSH(finds.keys.items, finds.keys.count, known.items[i].key);
    /* The signpost comes with any names, and may have the one that is sought. */
    if (finds.keys.count == 0)
        ARRAY_PUSH(finds.keys.items, finds.keys.count, reader_office(reader)->circle_key);
    if (!members_fetch(wallet, reader, finds.keys.items, finds.keys.count, patience, error))
        return false;

    /* A search that stopped early must have filled the list, which then says that there is more. */
    if (finds.matches == FINDS_MAX) {
        recall_matches(wallet, reader, typed, &known);
        is_complete = known.count == PEOPLE_LISTED_MAX;
    }
    return is_complete ||
           failf(error, ERROR_INCOMPLETE,
                 _("The search is incomplete: the relays hold too many other records with such a "
                   "name. Try another word of it, or ask the member for their link."));
}

bool members_can_search(const char *typed)
{
    return !link_is_meant(typed) && !key_is_meant(typed) && strlen(typed) < PERSON_NAME_SIZE;
}

/* The office comes first, since new witnesses attest the newer names. */
bool members_search(struct wallet *wallet, const struct link *circle, const char *typed,
                    struct patience patience, struct error *error)
{
    if (!members_can_search(typed))
        return true;
    if (!text_keeps_secrets(typed, &wallet->key, error))
        return false;
    struct reader *reader = wallet_reader_for(wallet, circle, error);
    return reader && reader_discover(reader, patience, error) &&
           search(wallet, reader, typed, patience, error);
}

void members_check(struct wallet *wallet, const struct link *to, struct patience patience)
{
    patience = patience_within(patience, CHECK_MS);
    struct reader *reader = ready_reader(wallet, to, patience, NULL);
    if (!reader || !members_fetch(wallet, reader, &to->receiver, 1, patience, NULL))
        return;
    struct person person = person_recall(wallet, &to->pin.id, &to->receiver);
    if (*person.attested)
        search(wallet, reader, person.attested, patience, NULL);
}

void members_check_own(struct wallet *wallet, struct patience patience)
{
    struct link own = wallet->link;
    own.receiver = wallet->key;
    members_check(wallet, &own, patience);
}

/* The setting holds the entry up to which a history without gaps has been gone through. */
static bool enrol_parties(struct wallet *wallet, int64_t after, struct error *error)
{
    static const char setting[] = "parties_enrolled";
    db_begin(wallet->db, DB_REPEATABLE);
    AUTO_FREE char *stored = wallet_setting(wallet, setting);
    int64_t enrolled = 0;
    if (!text_to_int(stored, INT64_MAX, &enrolled))
        enrolled = 0;
    db_run(wallet->db,
           "INSERT INTO members (circle, account, last_seq) SELECT ?4, other, seq FROM entries"
           " WHERE circle = ?1 AND key = ?2 AND seq > ?3 AND other_circle IS NULL"
           " AND length(other) = 64 ORDER BY seq DESC ON CONFLICT DO UPDATE"
           " SET last_seq = excluded.last_seq WHERE last_seq < excluded.last_seq",
           own_circle_row(wallet), db_key(&wallet->key), db_int(max_int64(after, enrolled)),
           db_digest(&wallet->link.pin.id));
    int64_t newest = wallet_newest_entry(wallet);
    if (after <= enrolled && newest > enrolled &&
        !db_number(wallet->db, "SELECT 1 FROM line_gaps WHERE circle = ?1", own_circle_row(wallet)))
        wallet_set_setting(wallet, setting, phrase_format("%lld", (long long)newest).text);
    return db_commit(wallet->db, error);
}

static void add_keys(struct key_list *keys, struct rows *rows)
{
    for (struct key key; rows_next(rows);)
        if (key_from_hex(&key, rows_text(rows, 0)))
            ARRAY_PUSH(keys->items, keys->count, key);
}

static void list_due(struct wallet *wallet, int64_t after, struct key_list *keys)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT account FROM (SELECT account, is_asked, row_number() OVER (ORDER BY last_seq DESC)"
        " AS place FROM members INDEXED BY members_by_use WHERE circle = ?1 AND last_seq > ?2)"
        " WHERE place <= ?3 OR NOT is_asked",
        db_digest(&wallet->link.pin.id), db_int(after), db_int(ASKED_AGAIN));
    add_keys(keys, &rows);
}

bool members_update(struct wallet *wallet, int64_t after, struct patience patience,
                    struct error *error)
{
    struct reader *reader = ready_reader(wallet, &wallet->link, patience, error);
    if (!reader || !enrol_parties(wallet, after, error))
        return false;
    SCOPED(key_list) keys = {0};
    list_due(wallet, after, &keys);
    return members_fetch(wallet, reader, keys.items, keys.count, patience, error);
}

static void list_contacts(struct wallet *wallet, struct key_list *keys)
{
    SCOPED(rows) rows = db_query(wallet->db, "SELECT account FROM contacts WHERE circle = ?1",
                                 db_digest(&wallet->link.pin.id));
    add_keys(keys, &rows);
}

bool members_update_contacts(struct wallet *wallet, struct patience patience, struct error *error)
{
    patience = patience_within(patience, CHECK_MS);
    SCOPED(key_list) keys = {0};
    list_contacts(wallet, &keys);
    struct reader *reader = wallet_reader(wallet, error);
    return reader && reader_discover(reader, patience, error) &&
           members_fetch(wallet, reader, keys.items, keys.count, patience, error);
}
