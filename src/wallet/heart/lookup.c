#include "wallet/heart/lookup.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "keys/signer.h"
#include "reader/stream/stream.h"
#include "wallet/heart/labels.h"
#include "wallet/people/contacts.h"
#include "wallet/people/members.h"

#include <strings.h>

bool is_start_of(const char *typed, const char *hex)
{
    return strlen(typed) >= START_MIN && strncasecmp(typed, hex, strlen(typed)) == 0;
}

struct fits {
    struct key *keys;
    size_t count;
};

static void fits_clear(struct fits *fits)
{
    free(fits->keys);
}

static void set_fit(struct fits *fits, const struct key *key, bool is_member)
{
    for (size_t i = 0; i < fits->count; i++)
        if (key_equal(&fits->keys[i], key))
            fits->keys[i] = fits->keys[--fits->count];
    if (is_member)
        ARRAY_PUSH(fits->keys, fits->count, *key);
}

/* Anyone can make a key with a given start, so the keys that this home has met aren't enough. */
static bool add_keys_starting(struct fits *fits, struct reader *reader, const char *start,
                              struct patience patience, struct error *error)
{
    OWNED(stream) *stream = stream_new(reader, 1, patience, error);
    while (stream && stream_height(stream) <= stream_tip(stream)) {
        SCOPED(streamed) streamed = {0};
        if (!stream_next(stream, patience, &streamed, error))
            return false;
        for (size_t i = 0; i < streamed.block->line_count; i++) {
            const struct line *line = &streamed.block->lines[i];
            struct key key;
            if (is_start_of(start, line->account.name) && account_key(&line->account, &key))
                set_fit(fits, &key, !line->left);
        }
    }
    return stream != NULL;
}

/* A name outlasts its membership, as after a lost key, so namesakes who have left don't count. */
static bool add_keys_named(struct fits *fits, struct wallet *wallet, const char *typed,
                           struct patience patience, struct error *error)
{
    if (!members_search(wallet, &wallet->link, typed, patience, error))
        return false;
    SCOPED(person_list) found = {0};
    people_match_members(wallet, &wallet->link.pin.id, typed, &found);
    for (size_t i = 0; i < found.count && fits->count < 2; i++) {
        if (!words_are_in(typed, found.items[i].attested))
            continue;
        struct balance balance = balance_prove(wallet->own_reader, &found.items[i].key, patience);
        if (!balance_is_present(&balance))
            return fail_as(error, &balance.why);
        set_fit(fits, &found.items[i].key, balance_is_members(&balance));
    }
    return fits->count > 1 || found.count < PEOPLE_LISTED_MAX ||
           failf(error, ERROR_BAD_KEY, _("There may be more. Add a word to narrow the search."));
}

static bool take_receiver(struct key *key, const struct link *link, const struct wallet *wallet,
                          struct error *error)
{
    *key = link->receiver;
    return (link->has_receiver && pin_equal(&link->pin, &wallet->link.pin)) ||
           failf(error, ERROR_WRONG_CIRCLE, _("That names no member of this circle. Check it."));
}

bool member_from_typed(struct key *key, struct wallet *wallet, const char *typed,
                       struct patience patience, struct error *error)
{
    AUTO_FREE char *text = text_trimmed(typed);
    size_t length = strlen(text);
    bool is_start = length >= START_MIN && length < 2 * (size_t)KEY_SIZE &&
                    strspn(text, "0123456789abcdefABCDEF") == length;
    struct link link;
    if (!text_keeps_secrets(text, &wallet->key, error))
        return false;
    if (link_is_meant(text))
        return link_parse(&link, text, wallet->allow_local, error) &&
               take_receiver(key, &link, wallet, error);
    if (!is_start && key_is_meant(text))
        return key_from_typed(key, text, error);
    if (contacts_address(wallet, text, &link, NULL))
        return take_receiver(key, &link, wallet, error);

    struct words words = {0};
    words_add(&words, text);
    SCOPED(fits) fits = {0};
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || (is_start && !add_keys_starting(&fits, reader, text, patience, error)) ||
        (words.count > 0 && !add_keys_named(&fits, wallet, text, patience, error)))
        return false;
    if (fits.count == 0)
        return failf(error, ERROR_BAD_KEY,
                     _("No member has that name, or a key that starts so. Try a whole word of the "
                       "name, or the whole key."));
    if (fits.count > 1)
        return failf(error, ERROR_BAD_KEY,
                     _("That fits more than one member, such as %s and %s. Give more of the name, "
                       "or the key."),
                     member_label(wallet, &fits.keys[0]).text,
                     member_label(wallet, &fits.keys[1]).text);
    *key = fits.keys[0];
    return true;
}

bool proposal_from_typed(struct heart_proposal *proposal, const struct heart *heart,
                         const char *typed, struct error *error)
{
    size_t count;
    size_t fitting = 0;
    AUTO_FREE struct heart_proposal *all = heart_proposals(&heart->state, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_start_of(typed, digest_hex(&all[i].act.id).text)) {
            *proposal = all[i];
            fitting++;
        }
    }
    if (fitting > 1)
        return failf(error, ERROR_NOT_FOUND, _("More than one id starts so. Give more of it."));
    return fitting == 1 ||
           failf(error, ERROR_NOT_FOUND,
                 _("No proposal or project has that id. \"krog heart\" lists them; give at least "
                   "%d characters."),
                 START_MIN);
}
