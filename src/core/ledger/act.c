#include "core/ledger/act.h"

#include "base/text.h"
#include "core/ledger/office.h"
#include "core/nostr/draft.h"

#include <stdio.h>

enum {
    CODE_GROUP = 1000
};

struct event *act_found(const struct key *founder, const struct key *proposer, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_ACT, .created_at = now};
    draft_tag(&draft, "c", "", NULL);
    draft_tag(&draft, "t", "found", NULL);
    draft_tag(&draft, "proposer", key_hex(proposer).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, founder);
}

bool act_is_found(const struct event *event, const struct digest *circle, struct key *proposer)
{
    struct tags tags = event_tags(event);
    return digest_equal(&event->id, circle) && event_is_authentic(event) &&
           event_keeps_rules(event, KIND_ACT) && event_size(event) <= MIRROR_SIZE_MAX &&
           text_equal(tags_text(tags, "c"), "") && tag_is(&tags.items[0], "c") &&
           text_equal(tags_text(tags, "t"), "found") && tags_key(tags, "proposer", proposer);
}

struct event *act_join(const struct digest *circle, const struct key *applicant, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_ACT, .created_at = now};
    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "t", "join", NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, applicant);
}

bool act_is_join(const struct event *event, const struct digest *circle)
{
    struct tags tags = event_tags(event);
    return event_keeps_rules(event, KIND_ACT) && tags_name_digest(tags, "c", circle) &&
           text_equal(tags_text(tags, "t"), "join");
}

struct waiting_code act_waiting_code(const struct digest *circle, const struct key *applicant)
{
    struct digest digest =
        digest_of_fields("krog-waiting/1", digest_hex(circle).text, key_hex(applicant).text, NULL);
    uint32_t number = 0;
    for (size_t i = 0; i < sizeof number; i++)
        number = number << 8 | digest.bytes[i];
    struct waiting_code code;
    snprintf(code.text, sizeof code.text, "%03u-%03u", number / CODE_GROUP % CODE_GROUP,
             number % CODE_GROUP);
    return code;
}
