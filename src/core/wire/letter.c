#include "core/wire/letter.h"

#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"

void letter_clear(struct letter *letter)
{
    free(TAKE(letter->text));
}

bool letter_from_event(struct letter *letter, const struct event *event)
{
    *letter = (struct letter){.id = event->id, .from = event->author, .at = event->created_at};
    bool has_receiver = false;
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        if (!has_receiver && tag_is(tag, "p"))
            has_receiver = key_from_hex(&letter->to, tag_value(tag, 1));
        else if (!letter->has_note && tag_is(tag, "e") && text_equal(tag_value(tag, 3), "note"))
            letter->has_note = digest_from_hex(&letter->note, tag_value(tag, 1));
    }
    letter->text = prose_safe(event->content);
    return event->kind == KIND_LETTER && has_receiver && *letter->text;
}

struct event *letter_to_event(const struct letter *letter)
{
    SCOPED(draft) draft = {.kind = KIND_LETTER, .created_at = letter->at};
    draft_tag(&draft, "p", key_hex(&letter->to).text, NULL);
    if (letter->has_note)
        draft_tag(&draft, "e", digest_hex(&letter->note).text, "", "note", NULL);
    buf_add_text(&draft.content, letter->text);
    return draft_event(&draft, &letter->from);
}

struct event *letter_box_event(const struct key *owner, const struct office *office, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_INBOX, .created_at = now};
    for (size_t i = 0; i < office->relay_count; i++)
        draft_tag(&draft, "relay", office->relays[i].url.text, NULL);
    return draft_event(&draft, owner);
}
