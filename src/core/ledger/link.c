#include "core/ledger/link.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/note.h"
#include "core/ledger/office.h"
#include "core/ledger/parameters.h"

#include <utf8proc.h>

enum {
    HINTS_MIN = 2,
    REF_LENGTH_MIN = 16
};

enum scheme {
    SCHEME_CIRCLE,
    SCHEME_PAY,
    SCHEME_WEB,
    SCHEME_NONE
};

static const char *const prefixes[] = {
    [SCHEME_CIRCLE] = "lb:circle?", [SCHEME_PAY] = "lb:pay?", [SCHEME_WEB] = "https://"};

static const char *const circle_names[] = {"id", "g", "invite", "opening"};
static const char *const pay_names[] = {"to", "amount", "ref", "expires", "memo"};

bool ref_parse(struct ref *ref, const char *text)
{
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    if (length < REF_LENGTH_MIN || length >= sizeof ref->text || text[length])
        return false;
    *ref = (struct ref){0};
    memcpy(ref->text, text, length);
    return true;
}

static bool damaged(const char *name, struct error *error)
{
    /* TRANSLATORS: %s is the name of a part of a link, such as "id". */
    return failf(error, ERROR_BAD_LINK,
                 _("The link's \"%s\" is missing, cut or mistyped. Copy the whole link again."),
                 name);
}

static bool each_is_single(const struct parameters *parameters, const char *const *names,
                           size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (parameters_count(parameters, names[i]) > 1)
            return failf(error, ERROR_BAD_LINK,
                         _("The link has \"%s\" twice, so it could mean two things. Ask for a "
                           "new link."),
                         names[i]);
    return true;
}

/* The parameter's value in lower case, for the caller to free, or NULL. */
static char *lowered(const struct parameters *parameters, const char *name)
{
    const char *value = parameters_get(parameters, name);
    char *copy = value ? xstrdup(value) : NULL;
    for (char *cursor = copy; cursor && *cursor; cursor++)
        if (*cursor >= 'A' && *cursor <= 'F')
            *cursor += 'a' - 'A';
    return copy;
}

static bool read_hex(void *bytes, size_t length, const struct parameters *parameters,
                     const char *name, struct error *error)
{
    AUTO_FREE char *text = lowered(parameters, name);
    return hex_decode(bytes, length, text) || damaged(name, error);
}

static bool add_hint(struct link *link, const char *text, bool allow_local, struct error *error)
{
    struct url url;
    struct error why;
    if (!url_parse(&url, text, URL_RELAY, NULL))
        return damaged("relay", error);
    if (!url_is_allowed(&url, allow_local, &why))
        return failf(error, ERROR_BAD_LINK, "%s", why.message);
    for (size_t i = 0; i < link->hint_count; i++)
        if (url_equal(&link->hints[i], &url))
            return true;
    link->hints[link->hint_count++] = url;
    return true;
}

static bool read_hints(struct link *link, const struct parameters *parameters, bool allow_local,
                       struct error *error)
{
    size_t seen = 0;
    for (size_t i = 0; i < parameters->count && seen < LINK_HINTS_MAX; i++) {
        if (!text_equal(parameters->items[i].name, "relay"))
            continue;
        seen++;
        if (!add_hint(link, parameters->items[i].value, allow_local, error))
            return false;
    }
    if (link->hint_count < HINTS_MIN)
        return failf(error, ERROR_BAD_LINK,
                     _("The link names fewer than two relays, so it is probably cut. Copy the "
                       "whole link again."));
    return true;
}

static bool read_invite(struct invite *invite, const struct parameters *parameters,
                        struct error *error)
{
    const char *opening = parameters_get(parameters, "opening");
    const char *name = parameters_get(parameters, "name");
    AUTO_FREE char *safe = text_safe(name ? name : "");
    text_copy(invite->name, sizeof invite->name, safe);
    return read_hex(invite->bytes, INVITE_SIZE, parameters, "invite", error) &&
           (!opening || balance_from_wire(&invite->opening, opening) || damaged("opening", error));
}

static bool read_circle(struct link *link, const struct parameters *parameters, bool allow_local,
                        struct error *error)
{
    link->has_invite = parameters_get(parameters, "invite") != NULL;
    return each_is_single(parameters, circle_names, ARRAY_LEN(circle_names), error) &&
           read_hex(link->pin.id.bytes, DIGEST_SIZE, parameters, "id", error) &&
           read_hex(link->pin.genesis.bytes, DIGEST_SIZE, parameters, "g", error) &&
           read_hints(link, parameters, allow_local, error) &&
           (!link->has_invite || read_invite(&link->invite, parameters, error));
}

static bool read_request(struct link *link, const struct parameters *parameters,
                         struct error *error)
{
    link->has_receiver = true;
    if (!each_is_single(parameters, pay_names, ARRAY_LEN(pay_names), error) ||
        !read_hex(link->receiver.bytes, KEY_SIZE, parameters, "to", error))
        return false;
    const char *amount = parameters_get(parameters, "amount");
    if (amount && (!amount_from_wire(&link->amount, amount) || link->amount.minor == 0))
        return damaged("amount", error);
    AUTO_FREE char *ref = lowered(parameters, "ref");
    if (ref && !ref_parse(&link->ref, ref))
        return damaged("ref", error);
    const char *expires = parameters_get(parameters, "expires");
    if (expires && (!text_to_int(expires, JSON_INT_MAX, &link->expires) || link->expires == 0))
        return damaged("expires", error);
    const char *memo = parameters_get(parameters, "memo");
    AUTO_FREE char *safe = text_safe(memo ? memo : "");
    text_copy(link->memo, sizeof link->memo, safe);
    return true;
}

/* A link's parameters, as they stand in pasted text. */
struct candidate {
    enum scheme scheme;
    struct parameters parameters;
};

static void candidate_clear(struct candidate *candidate)
{
    parameters_clear(&candidate->parameters);
}

static bool read_candidate(struct link *link, const struct candidate *candidate, bool allow_local,
                           struct error *error)
{
    const struct parameters *parameters = &candidate->parameters;
    *link = (struct link){0};
    if (parameters->count == 1)
        return failf(error, ERROR_BAD_LINK,
                     _("The link ends where its first & should be, as if the shell had cut it. "
                       "Put the whole link in single quotes."));
    bool pays = candidate->scheme == SCHEME_PAY ||
                (candidate->scheme == SCHEME_WEB && parameters_get(parameters, "to"));
    return read_circle(link, parameters, allow_local, error) &&
           (!pays || read_request(link, parameters, error));
}

static enum scheme scheme_at(const char *text)
{
    enum scheme scheme = SCHEME_CIRCLE;
    while (scheme < SCHEME_NONE &&
           strncasecmp(text, prefixes[scheme], strlen(prefixes[scheme])) != 0)
        scheme++;
    return scheme;
}

static bool ends_link(int32_t c)
{
    if (c <= '~')
        return c <= ' ' || strchr("\"<>`", c);
    utf8proc_category_t category = utf8proc_category(c);
    return (category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO) ||
           category >= UTF8PROC_CATEGORY_ZS;
}

/* The word at *cursor, which moves past it, without the punctuation of the sentence around it. */
static char *take_word(const char **cursor)
{
    const char *start = *cursor;
    for (const char *next = start; !ends_link(text_next(&next));)
        *cursor = next;
    const char *end = *cursor;
    while (end > start && strchr(".,;:!?)]}'*", end[-1]))
        end--;
    return xstrndup(start, (size_t)(end - start));
}

/* A message may hold other web addresses, so one counts only if it has a link's parameters. */
static bool read_web_part(struct parameters *parameters, const char *word, char mark)
{
    const char *start = strchr(word, mark);
    if (!start)
        return false;
    start += start[1] == '?' ? 2 : 1;
    parameters_parse(parameters, start, strcspn(start, "#"));
    const char *id = parameters_get(parameters, "id");
    if (id && (strlen(id) == 2 * sizeof(struct digest) || parameters_get(parameters, "relay")))
        return true;
    parameters_clear(parameters);
    return false;
}

/* Fills the candidate with the next link from *cursor on, which moves past it. */
static bool next_candidate(struct candidate *candidate, const char **cursor)
{
    candidate_clear(candidate);
    while (**cursor) {
        candidate->scheme = scheme_at(*cursor);
        if (candidate->scheme == SCHEME_NONE) {
            (*cursor)++;
            continue;
        }
        *cursor += strlen(prefixes[candidate->scheme]);
        AUTO_FREE char *word = take_word(cursor);
        if (candidate->scheme != SCHEME_WEB) {
            parameters_parse(&candidate->parameters, word, strlen(word));
            return true;
        }
        if (read_web_part(&candidate->parameters, word, '?') ||
            read_web_part(&candidate->parameters, word, '#'))
            return true;
    }
    return false;
}

static bool link_equal(const struct link *a, const struct link *b)
{
    AUTO_FREE char *a_text = link_text(a);
    AUTO_FREE char *b_text = link_text(b);
    return text_equal(a_text, b_text);
}

/* A letter to a debtor may hold their invitation and the request to pay the debt. */
static bool combine(struct link *link, const struct link *other)
{
    struct link request = link->has_receiver ? *link : *other;
    const struct link *invitation = link->has_receiver ? other : link;
    if (!request.has_receiver || invitation->has_receiver || !invitation->has_invite ||
        !pin_equal(&link->pin, &other->pin) ||
        (request.has_invite &&
         memcmp(request.invite.bytes, invitation->invite.bytes, INVITE_SIZE) != 0))
        return false;
    request.has_invite = true;
    request.invite = invitation->invite;
    *link = request;
    return true;
}

bool link_parse(struct link *link, const char *text, bool allow_local, struct error *error)
{
    if (strlen(text) > LINK_PASTE_MAX)
        return failf(error, ERROR_BAD_LINK, _("That text is too long. Paste only the link."));
    AUTO_FREE char *visible = text_safe(text);
    const char *cursor = visible;
    SCOPED(candidate) candidate = {0};
    if (!next_candidate(&candidate, &cursor))
        return fail(error, ERROR_BAD_LINK);
    if (!read_candidate(link, &candidate, allow_local, error))
        return false;
    for (struct link other; next_candidate(&candidate, &cursor);)
        if (!read_candidate(&other, &candidate, allow_local, NULL) ||
            !(link_equal(link, &other) || combine(link, &other)))
            return failf(error, ERROR_BAD_LINK,
                         _("The text holds two different links. Paste only the one you mean."));
    return true;
}

bool link_is_meant(const char *text)
{
    AUTO_FREE char *visible = text_safe(text);
    return strcasestr(visible, "lb:circle") || strcasestr(visible, "lb:pay") ||
           strcasestr(visible, prefixes[SCHEME_WEB]);
}

static void put_request(struct buf *out, const struct link *link)
{
    if (link->amount.minor > 0)
        parameter_put(out, "amount", amount_wire(link->amount).text);
    if (link->ref.text[0])
        parameter_put(out, "ref", link->ref.text);
    if (link->expires > 0)
        buf_addf(out, "&expires=%lld", (long long)link->expires);
    if (link->memo[0])
        parameter_put(out, "memo", link->memo);
}

char *link_text(const struct link *link)
{
    struct buf out = {0};
    buf_add_text(&out, prefixes[link->has_receiver ? SCHEME_PAY : SCHEME_CIRCLE]);
    if (link->has_receiver)
        parameter_put(&out, "to", key_hex(&link->receiver).text);
    parameter_put(&out, "id", digest_hex(&link->pin.id).text);
    parameter_put(&out, "g", digest_hex(&link->pin.genesis).text);
    for (size_t i = 0; i < link->hint_count; i++)
        parameter_put(&out, "relay", link->hints[i].text);
    /* Before the token, so that a link that is cut short can't lose it unnoticed. */
    if (link->has_invite && *link->invite.name)
        parameter_put(&out, "name", link->invite.name);
    if (link->has_invite && link->invite.opening.minor != 0)
        parameter_put(&out, "opening", amount_wire(link->invite.opening).text);
    if (link->has_invite) {
        buf_add_text(&out, "&invite=");
        buf_add_hex(&out, link->invite.bytes, INVITE_SIZE);
    }
    if (link->has_receiver)
        put_request(&out, link);
    return buf_take(&out);
}

struct link link_to_circle(const struct link *link)
{
    struct link circle = {.pin = link->pin, .hint_count = link->hint_count};
    memcpy(circle.hints, link->hints, sizeof circle.hints);
    return circle;
}

struct link link_to_member(const struct link *circle, const struct key *receiver)
{
    struct link link = link_to_circle(circle);
    link.has_receiver = true;
    link.receiver = *receiver;
    return link;
}

struct link link_of_office(const struct office *office, size_t most)
{
    struct link link = {.pin = office->pin, .hint_count = min_size(office->relay_count, most)};
    for (size_t i = 0; i < link.hint_count; i++)
        link.hints[i] = office->relays[i].url;
    return link;
}

struct link link_of_note(const struct note *note)
{
    struct link link = {
        .pin = note->to_circle,
        .hint_count = note->hint_count,
        .has_receiver = true,
        .receiver = note->receiver,
        .ref = note->ref,
    };
    memcpy(link.hints, note->hints, sizeof note->hints);
    return link;
}
