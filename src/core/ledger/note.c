#include "core/ledger/note.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/text.h"

enum {
    HINTS_MIN = 2,
    HINTS_START = 2, /* in the g tag */
    PAIR = 2,
    MARKED = 4, /* a tag such as ["c", id, "", "from"] */
    TAGS_ALWAYS = 6,
    TAGS_ACROSS = 3
};

/* The value of the one tag with this name, if it has no other. */
static const char *lone_value(struct tags tags, const char *name)
{
    const struct tag *tag = tags_one(tags, name);
    return tag && tag->count == PAIR ? tag->values[1] : NULL;
}

static bool read_marked(struct digest *id, struct tags tags, const char *name, const char *marker)
{
    for (size_t i = 0; i < tags.count; i++) {
        const struct tag *tag = &tags.items[i];
        if (tag_is(tag, name) && tag->count == MARKED && text_equal(tag->values[2], "") &&
            text_equal(tag->values[3], marker))
            return digest_from_hex(id, tag->values[1]);
    }
    return false;
}

static bool read_amount(struct amount *amount, struct tags tags, const char *name)
{
    return amount_from_wire(amount, lone_value(tags, name)) && amount->minor > 0;
}

static bool read_hints(struct note *note, const struct tag *tag)
{
    if (!tag || tag->count < HINTS_START + HINTS_MIN || tag->count > HINTS_START + NOTE_HINTS_MAX)
        return false;
    for (size_t i = HINTS_START; i < tag->count; i++)
        if (!url_parse(&note->hints[note->hint_count++], tag->values[i], URL_RELAY, NULL))
            return false;
    return digest_from_hex(&note->to_circle.genesis, tag->values[1]);
}

static bool read_destination(struct note *note, struct tags tags)
{
    note->crosses = read_marked(&note->to_circle.id, tags, "c", "to");
    if (!note->crosses) {
        note->to_circle.id = note->from_circle;
        note->to_amount = note->amount;
        return !key_equal(&note->payer, &note->receiver);
    }
    note->has_quote = read_marked(&note->quote, tags, "e", "quote");
    return !digest_equal(&note->to_circle.id, &note->from_circle) &&
           read_hints(note, tags_one(tags, "g")) &&
           read_amount(&note->to_amount, tags, "to_amount") &&
           (note->has_quote || note->to_amount.minor == note->amount.minor);
}

static bool read_tags(struct note *note, struct tags tags)
{
    bool has_ref = ref_parse(&note->ref, lone_value(tags, "ref"));
    if (!read_marked(&note->from_circle, tags, "c", "from") ||
        !key_from_hex(&note->receiver, lone_value(tags, "p")) ||
        !read_amount(&note->amount, tags, "amount") ||
        !text_to_int(lone_value(tags, "expires"), JSON_INT_MAX, &note->expires) ||
        !hex_decode(note->salt.bytes, SALT_SIZE, lone_value(tags, "salt")) ||
        !text_equal(lone_value(tags, "v"), PROTOCOL_VERSION) || !read_destination(note, tags))
        return false;
    /* Every tag that was read is whole, so the count leaves no room for any other. */
    size_t expected = TAGS_ALWAYS + (note->crosses ? TAGS_ACROSS : 0);
    return tags.count == expected + has_ref + note->has_quote;
}

/* The tags that may be there keep it within NOTE_SIZE_MAX, and within every event's rules. */
bool note_from_event(struct note *note, const struct event *event, struct error *error)
{
    *note = (struct note){.id = event->id, .payer = event->author, .created_at = event->created_at};
    if (event->kind != KIND_NOTE || event->content[0] || !read_tags(note, event_tags(event)) ||
        note->expires <= note->created_at)
        return failf(error, ERROR_BAD_NOTE,
                     _("That isn't a well-formed payment note. Prepare the payment again."));
    return true;
}

bool note_lives_within(const struct note *note, int64_t ttl_s)
{
    return note->expires - note->created_at <= ttl_s;
}

bool note_is_due(const struct note *note, int64_t at)
{
    return note->created_at - NOTE_EARLY_S <= at && at <= note->expires;
}

static void write_destination(struct draft *draft, const struct note *note)
{
    struct hex_text genesis = digest_hex(&note->to_circle.genesis);
    const char *values[HINTS_START + NOTE_HINTS_MAX] = {"g", genesis.text};
    for (size_t i = 0; i < note->hint_count; i++)
        values[HINTS_START + i] = note->hints[i].text;
    draft_tag(draft, "c", digest_hex(&note->to_circle.id).text, "", "to", NULL);
    draft_copy_tag(draft, &(struct tag){values, HINTS_START + note->hint_count});
}

struct event *note_to_event(const struct note *note)
{
    SCOPED(draft) draft = {.kind = KIND_NOTE, .created_at = note->created_at};
    draft_tag(&draft, "c", digest_hex(&note->from_circle).text, "", "from", NULL);
    if (note->crosses)
        write_destination(&draft, note);
    draft_tag(&draft, "p", key_hex(&note->receiver).text, NULL);
    draft_tag(&draft, "amount", amount_wire(note->amount).text, NULL);
    if (note->crosses)
        draft_tag(&draft, "to_amount", amount_wire(note->to_amount).text, NULL);
    if (note->has_quote)
        draft_tag(&draft, "e", digest_hex(&note->quote).text, "", "quote", NULL);
    draft_tag(&draft, "expires", tag_number(note->expires).text, NULL);
    if (note->ref.text[0])
        draft_tag(&draft, "ref", note->ref.text, NULL);
    struct hex_text salt;
    hex_encode(salt.text, note->salt.bytes, SALT_SIZE);
    draft_tag(&draft, "salt", salt.text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, &note->payer);
}

struct salt salt_from_token(const struct digest *circle, const struct key *payer, const char *token)
{
    struct digest digest =
        digest_of_fields("lb-once/3", digest_hex(circle).text, key_hex(payer).text, token, NULL);
    struct salt salt;
    memcpy(salt.bytes, digest.bytes, SALT_SIZE);
    return salt;
}
