/* An event's tags, read as an act, a reference, an offer and a title. */
#include "core/wire/reference.h"
#include "core/wire/title.h"
#include "fuzz/fuzz.h"
#include "support/commune.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct commune *commune;
    if (!commune)
        commune = commune_new_governed();
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    size_t count = 0;
    AUTO_FREE struct tag *tags = tags_from_json(json, &count);
    if (!tags)
        return 0;
    struct event event = {.author = commune_key(commune, ANA),
                          .created_at = commune->now,
                          .kind = KIND_ACT,
                          .tags = tags,
                          .tag_count = count,
                          .content = ""};
    event.id = event_hash(&event, NULL);

    struct act act;
    if (act_from_event(&act, &event)) {
        OWNED(event) *written = act_to_event(&act);
        INSIST(digest_equal(&written->id, &event.id));
        act.circle = commune->pin.id;
        OWNED(trial) *trial = trial_new(&commune->state, commune->now, (struct day){0});
        struct entry wish = {ENTRY_ACT, .act = &act, .act_event = &event};
        if (!rules_book(trial, &wish, NULL))
            INSIST(!heart_try(&commune->followed, &act, commune->now));
        return 0;
    }

    if (!tags_one(event_tags(&event), "t"))
        event.kind = tags_one(event_tags(&event), "d") ? KIND_APPLICATION_DATA : KIND_REFERENCE;
    signer_sign_event(commune->people[ANA], &event);
    struct reference reference;
    if (reference_from_event(&reference, &event))
        INSIST(!reference_holds(&reference, commune->state.office, commune->blocks[0]));
    struct seat seat;
    if (offer_from_event(&seat, &event, &commune->pin.id))
        INSIST(offer_holds(&seat, &commune->pin.id));
    struct title title;
    if (title_from_event(&title, &event))
        INSIST(value_is_plain(title.text));
    return 0;
}
