#include "node/admin/signposting.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/home/keyset.h"
#include "node/trade/remote.h"

enum {
    PATIENCE_MS = 20000,
    PARTNER_HINTS = 3
};

static void set_name(struct signpost *signpost, const struct signpost_name *named)
{
    size_t kept = 0;
    for (size_t i = 0; i < signpost->name_count; i++)
        if (!key_equal(&signpost->names[i].key, &named->key))
            signpost->names[kept++] = signpost->names[i];
    signpost->name_count = kept;
    if (*named->name)
        ARRAY_PUSH(signpost->names, signpost->name_count, *named);
}

static void set_partners(struct signpost *signpost, const struct policy *policy)
{
    while (signpost->partner_count > 0)
        free(signpost->partners[--signpost->partner_count]);
    for (size_t i = 0; i < policy->partner_count; i++) {
        struct link link = link_to_circle(&policy->partners[i].link);
        link.hint_count = min_size(link.hint_count, PARTNER_HINTS);
        ARRAY_PUSH(signpost->partners, signpost->partner_count, link_text(&link));
    }
}

bool signposting_publish(const struct node_setup *setup, const struct office *office,
                         const struct policy *policy, const struct signpost_name *named,
                         struct cancel *cancel, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    if (!keyset_load_any(&keyset, setup->home, error))
        return false;
    OWNED(signer) *signer = keyset_circle_key(&keyset, office);
    if (!signer)
        return failf(error, ERROR_NO_KEY,
                     _("Only the circle key signs the signpost. Run this where that key is."));
    struct patience patience = patience_for(PATIENCE_MS, cancel);
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    OWNED(db) *db = remote_scratch(error);
    OWNED(reader) *reader = db ? remote_reader(setup, db, &link, patience, error) : NULL;
    SCOPED(filter) filter = signpost_filter(office);
    SCOPED(event_list) found = {0};
    if (!reader || !relays_query(reader, &filter, 1, patience, &found, error))
        return false;

    const struct event *old = signpost_newest(office, found.items, found.count);
    SCOPED(signpost) signpost = {0};
    if (old)
        signpost_from_event(&signpost, old);
    if (keyset.clearing) {
        signpost.has_clearing = true;
        signpost.clearing = *signer_key(keyset.clearing);
    }
    set_partners(&signpost, policy);
    if (named)
        set_name(&signpost, named);
    OWNED(event) *event =
        signpost_to_event(&signpost, office, max_int64(clock_now(), old ? old->created_at + 1 : 0));
    if (event_size(event) > EVENT_WRITTEN_MAX)
        return failf(error, ERROR_TOO_LARGE,
                     _("The signpost is full: it holds %d bytes. Take some names off it."),
                     EVENT_WRITTEN_MAX);
    signer_sign_event(signer, event);
    return relays_publish(reader, event, patience, NULL, error);
}
