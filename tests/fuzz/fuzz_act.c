/* An event's tags, read as an act, a reference and a title. */
#include "core/wire/reference.h"
#include "core/wire/title.h"
#include "fuzz/fuzz.h"
#include "support/village.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct village *village;
    if (!village)
        village = village_new_governed();
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    size_t count = 0;
    AUTO_FREE struct tag *tags = tags_from_json(json, &count);
    if (!tags)
        return 0;
    struct event event = {.author = village_key(village, ANA),
                          .created_at = village->now,
                          .kind = KIND_ACT,
                          .tags = tags,
                          .tag_count = count,
                          .content = ""};
    event.id = event_hash(&event, NULL);

    struct act act;
    if (act_from_event(&act, &event)) {
        OWNED(event) *written = act_to_event(&act);
        INSIST(digest_equal(&written->id, &event.id));
        act.circle = village->pin.id;
        OWNED(trial) *trial = trial_new(&village->state, village->now, (struct day){0});
        struct entry wish = {ENTRY_ACT, .act = &act, .act_event = &event};
        if (!rules_book(trial, &wish, NULL))
            INSIST(!heart_try(&village->followed, &act, village->now));
        return 0;
    }

    event.kind = tags_one(event_tags(&event), "d") ? KIND_APPLICATION_DATA : KIND_REFERENCE;
    signer_sign_event(village->people[ANA], &event);
    struct reference reference;
    if (reference_from_event(&reference, &event))
        INSIST(!reference_holds(&reference, village->state.office, village->blocks[0]));
    struct title title;
    if (title_from_event(&title, &event))
        INSIST(value_is_plain(title.text));
    return 0;
}
