#include "wallet/heart/labels.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/title.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

enum {
    LABELS_MS = 3000,
    TITLES_A_QUERY = 25,
    NAMES_MAX = 96
};

struct phrase project_title(struct wallet *wallet, const struct digest *project)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT text FROM titles WHERE project = ?1", db_digest(project));
    return phrase_of(rows_next(&rows) ? rows_text(&rows, 0) : "");
}

void project_set_title(struct wallet *wallet, const struct digest *project, const char *text)
{
    db_run(wallet->db, "REPLACE INTO titles VALUES (?1, ?2)", db_digest(project), db_text(text));
}

struct phrase project_label(struct wallet *wallet, const struct digest *project)
{
    struct phrase title = project_title(wallet, project);
    return *title.text ? phrase_format(_("“%s”"), title.text)
                       : phrase_format("%.8s", digest_hex(project).text);
}

struct phrase member_label(struct wallet *wallet, const struct key *key)
{
    struct person person = person_recall(wallet, &wallet->link.pin.id, key);
    struct account account = account_of_key(key);
    return phrase_party(&account, wallet->is_public ? person.attested : person.name);
}

struct project_authors {
    struct digest project;
    struct key lead;
    struct key proposer;
};

static bool keep_title_by(struct wallet *wallet, const struct event_list *events,
                          const struct digest *project, const struct key *author)
{
    const struct event *newest = NULL;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = events->items[i];
        struct title title;
        if (key_equal(&event->author, author) && (!newest || event_replaces(event, newest)) &&
            title_from_event(&title, event) && digest_equal(&title.project, project) &&
            digest_equal(&title.circle, &wallet->link.pin.id)) {
            newest = event;
            project_set_title(wallet, project, title.text);
        }
    }
    return newest != NULL;
}

static bool fetch_titles(struct wallet *wallet, const struct project_authors *projects,
                         size_t count, struct patience patience)
{
    struct digest ids[TITLES_A_QUERY];
    for (size_t i = 0; i < count; i++)
        ids[i] = projects[i].project;
    SCOPED(filter) filter = query_titles(ids, count);
    for (size_t i = 0; i < count; i++) {
        filter_add_author(&filter, &projects[i].lead);
        filter_add_author(&filter, &projects[i].proposer);
    }
    SCOPED(event_list) events = {0};
    if (!relays_query(wallet->own_reader, &filter, 1, patience, &events, NULL))
        return false;
    db_begin(wallet->db, DB_REPEATABLE);
    for (size_t i = 0; i < count; i++)
        if (!keep_title_by(wallet, &events, &ids[i], &projects[i].lead))
            keep_title_by(wallet, &events, &ids[i], &projects[i].proposer);
    return db_commit(wallet->db, NULL);
}

struct named_keys {
    struct key items[NAMES_MAX];
    size_t count;
};

static void add_key(struct named_keys *keys, const struct key *key)
{
    bool is_new = !key_equal(key, &(struct key){0});
    for (size_t i = 0; i < keys->count; i++)
        is_new &= !key_equal(&keys->items[i], key);
    if (is_new && keys->count < NAMES_MAX)
        keys->items[keys->count++] = *key;
}

void labels_update(struct wallet *wallet, const struct heart *heart, struct patience patience)
{
    if (!wallet->net || !heart->is_complete || !heart_governs(heart))
        return;
    patience = patience_within(patience, LABELS_MS);
    struct named_keys keys = {0};
    const struct stewards *stewards = &heart->state.office->stewards;
    for (size_t i = 0; i < stewards->count; i++)
        add_key(&keys, &stewards->keys[i]);

    size_t count;
    AUTO_FREE struct heart_proposal *proposals = heart_proposals(&heart->state, &count);
    AUTO_FREE struct project_authors *projects = NULL;
    size_t project_count = 0;
    for (size_t i = count; i-- > 0;) {
        const struct act *act = &proposals[i].act;
        add_key(&keys, &act->author);
        add_key(&keys, &act->member);
        for (size_t j = 0; j < act->stewards.count; j++)
            add_key(&keys, &act->stewards.keys[j]);
        struct project_authors authors = {act->id, state_heir(&heart->state, &act->author),
                                          act->author};
        if (act->type == ACT_PROJECT)
            ARRAY_PUSH(projects, project_count, authors);
    }
    for (size_t i = 0; i < project_count; i += TITLES_A_QUERY)
        if (!fetch_titles(wallet, &projects[i], min_size(TITLES_A_QUERY, project_count - i),
                          patience))
            return;
    SCOPED(event_list) events = {0};
    if (members_fetch_events(wallet->own_reader, keys.items, keys.count, patience, &events, NULL) &&
        !members_store(wallet, wallet->own_reader, keys.items, keys.count, &events, NULL))
        return;
}
