#include "core/ledger/offer.h"

#include "base/text.h"

/* Places in a `signer` tag of an act. */
enum {
    SEAT_KEY = 1,
    SEAT_OPERATOR,
    SEAT_API,
    SEAT_OFFERED_AT,
    SEAT_SIGNATURE
};

struct event *offer_to_event(const struct seat *seat, const struct digest *circle)
{

    SCOPED(draft) draft = {.kind = KIND_ACT, .created_at = seat->offered_at};

    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "t", "offer", NULL);
    draft_tag(&draft, "operator", seat->operator_name, NULL);
    if (seat->api[0])
        draft_tag(&draft, "api", seat->api, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, &seat->key);
}

static bool read_texts(struct seat *seat, const char *operator_name, const char *api)
{
    struct url url;
    if (!operator_name || !*operator_name || strlen(operator_name) >= ACT_OPERATOR_SIZE ||
        !value_is_plain(operator_name) || !api || (*api && !url_parse(&url, api, URL_API, NULL)))
        return false;
    text_copy(seat->operator_name, sizeof seat->operator_name, operator_name);
    text_copy(seat->api, sizeof seat->api, api);
    return true;
}

bool offer_from_event(struct seat *seat, const struct event *event, const struct digest *circle)
{
    struct tags tags = event_tags(event);
    const char *api = tags_text(tags, "api");
    *seat = (struct seat){
        .key = event->author, .offered_at = event->created_at, .signature = event->signature};
    if (seat->offered_at == 0 || !read_texts(seat, tags_text(tags, "operator"), api ? api : ""))
        return false;
    OWNED(event) *written = offer_to_event(seat, circle);
    return digest_equal(&written->id, &event->id) && event_is_authentic(event);
}

bool offer_holds(const struct seat *seat, const struct digest *circle)
{
    OWNED(event) *offer = offer_to_event(seat, circle);
    return signature_holds(&seat->signature, &seat->key, &offer->id);
}

struct filter query_offers(const struct digest *circle, size_t limit)
{

    struct filter filter = {.limit = min_size(limit, FILTER_LIMIT_MAX)};
    filter_add_kind(&filter, KIND_ACT);
    filter_add_tag(&filter, 't', "offer");
    filter_add_tag(&filter, 'c', digest_hex(circle).text);
    return filter;
}

bool seat_from_tag(struct seat *seat, const struct tag *tag)
{
    *seat = (struct seat){0};
    return key_from_hex(&seat->key, tag_value(tag, SEAT_KEY)) &&
           read_texts(seat, tag_value(tag, SEAT_OPERATOR), tag_value(tag, SEAT_API)) &&
           (tag->count == SEAT_OFFERED_AT ||
            (tag_int(tag, SEAT_OFFERED_AT, &seat->offered_at) &&
             signature_from_hex(&seat->signature, tag_value(tag, SEAT_SIGNATURE))));
}

void seat_to_tag(struct draft *draft, const struct seat *seat)
{
    struct tag_text offered_at = tag_number(seat->offered_at);
    draft_tag(draft, "signer", key_hex(&seat->key).text, seat->operator_name, seat->api,
              seat->offered_at > 0 ? offered_at.text : NULL, signature_hex(&seat->signature).text,
              NULL);
}
