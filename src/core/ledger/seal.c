#include "core/ledger/seal.h"

#include "base/memory.h"
#include "base/text.h"

int64_t seal_claimed_height(const struct event *event)
{
    int64_t height;
    bool claims = (event->kind == KIND_SEAL || event->kind == KIND_HEAD) &&
                  tag_int(tags_one(event_tags(event), "range"), 2, &height);
    return claims ? height : 0;
}

static bool read_prev(struct seal *seal, struct tags tags)
{
    const struct tag *prev = tags_one(tags, "prev");
    seal->has_prev = tags_count(tags, "prev") > 0;
    return !seal->has_prev || (day_parse(&seal->prev.day, tag_value(prev, 1)) &&
                               digest_from_hex(&seal->prev.digest, tag_value(prev, 2)));
}

static bool read_span(struct seal *seal, struct tags tags)
{
    const struct tag *covers = tags_one(tags, "covers");
    const struct tag *range = tags_one(tags, "range");
    const struct tag *head = tags_one(tags, "head");
    int64_t head_height;
    return tag_int(covers, 1, &seal->from) && tag_int(covers, 2, &seal->until) &&
           tag_int(range, 1, &seal->first_height) && tag_int(range, 2, &seal->last_height) &&
           tag_int(head, 1, &head_height) && digest_from_hex(&seal->head, tag_value(head, 2)) &&
           seal->from <= seal->until && seal->first_height > 0 &&
           seal->first_height <= seal->last_height + 1 && head_height == seal->last_height;
}

/* Names the head by the seal that it repeats, if its own tags agree. */
static bool name_head(struct seal *seal, const struct event *head, const struct digest *circle)
{
    AUTO_FREE struct tag *kept = xcalloc(head->tag_count, sizeof *kept);
    struct event repeated = *head;
    repeated.kind = KIND_SEAL;
    repeated.tags = kept;
    repeated.tag_count = 0;
    for (size_t i = 0; i < head->tag_count; i++)
        if (!tag_is(&head->tags[i], "d") && !tag_is(&head->tags[i], "seal"))
            kept[repeated.tag_count++] = head->tags[i];
    seal->name.digest = witness_digest(&repeated);
    struct tags tags = event_tags(head);
    return tags_name_digest(tags, "d", circle) &&
           tags_name_digest(tags, "seal", &seal->name.digest) &&
           text_equal(tag_value(tags_one(tags, "seal"), 2), day_text(seal->name.day).text);
}

static bool read_seal(struct seal *seal, const struct event *event, const struct pin *pin)
{
    struct tags tags = event_tags(event);
    bool is_head = event->kind == KIND_HEAD;
    int64_t chunks;
    *seal = (struct seal){0};
    if (!event_keeps_rules(event, is_head ? KIND_HEAD : KIND_SEAL) || event->content[0] ||
        !tags_name_digest(tags, "c", &pin->id) || !tags_name_digest(tags, "genesis", &pin->genesis))
        return false;
    if (!day_parse(&seal->name.day, tag_unscoped(&pin->id, tags_text(tags, "m"))) ||
        !read_prev(seal, tags) || !read_span(seal, tags) ||
        !digest_from_hex(&seal->root, tags_text(tags, "root")) ||
        !text_to_int(tags_text(tags, "chunks"), INT32_MAX, &chunks))
        return false;
    seal->chunk_count = (size_t)chunks;
    if (is_head)
        return name_head(seal, event, &pin->id);
    seal->name.digest = witness_digest(event);
    return true;
}

static bool names_office(struct tags tags, const struct office *office)
{
    const struct tag *signers = tags_one(tags, "signers");
    if (!signers || signers->count != office->signer_count + 1)
        return false;
    bool named[SIGNERS_MAX] = {0};
    struct key key;
    for (size_t i = 1; i < signers->count; i++) {
        if (!key_from_hex(&key, signers->values[i]) || !office_has_signer(office, &key) ||
            named[office_signer_index(office, &key)])
            return false;
        named[office_signer_index(office, &key)] = true;
    }
    return tags_key(tags, "circle_key", &key) && key_equal(&key, &office->circle_key);
}

bool seal_verify(struct seal *seal, const struct event *event, const struct office *office)
{
    if (!witness_wrote(event, office) || !read_seal(seal, event, &office->pin) ||
        seal->last_height < office->height || !names_office(event_tags(event), office))
        return false;
    struct digest message = witness_message(KIND_SEAL, &seal->name.digest);
    return witness_quorum(event, office, &message);
}

static void write_office(struct draft *draft, const struct office *office)
{
    struct hex_text keys[SIGNERS_MAX];
    const char *values[1 + SIGNERS_MAX] = {"signers"};
    for (size_t i = 0; i < office->signer_count; i++) {
        keys[i] = key_hex(&office->signers[i]);
        values[1 + i] = keys[i].text;
    }
    draft_copy_tag(draft, &(struct tag){values, 1 + office->signer_count});
    draft_tag(draft, "circle_key", key_hex(&office->circle_key).text, NULL);
}

struct draft seal_draft(struct seal *seal, const struct office *office, int64_t now)
{
    const struct pin *pin = &office->pin;
    struct tag_text last = tag_number(seal->last_height);
    struct draft draft = {.kind = KIND_SEAL, .created_at = now};
    draft_tag(&draft, "c", digest_hex(&pin->id).text, NULL);
    draft_tag(&draft, "m", tag_scoped(&pin->id, day_text(seal->name.day).text).text, NULL);
    draft_tag(&draft, "genesis", digest_hex(&pin->genesis).text, NULL);
    if (seal->has_prev)
        draft_tag(&draft, "prev", day_text(seal->prev.day).text,
                  digest_hex(&seal->prev.digest).text, NULL);
    draft_tag(&draft, "covers", tag_number(seal->from).text, tag_number(seal->until).text, NULL);
    draft_tag(&draft, "range", tag_number(seal->first_height).text, last.text, NULL);
    draft_tag(&draft, "head", last.text, digest_hex(&seal->head).text, NULL);
    draft_tag(&draft, "root", digest_hex(&seal->root).text, NULL);
    draft_tag(&draft, "chunks", tag_number((int64_t)seal->chunk_count).text, NULL);
    write_office(&draft, office);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    OWNED(event) *unwitnessed = draft_event(&draft, &office->proposer);
    seal->name.digest = unwitnessed->id;
    return draft;
}

struct event *seal_to_head(const struct event *event, const struct seal *seal,
                           const struct digest *circle)
{
    SCOPED(draft) draft = {.kind = KIND_HEAD, .created_at = event->created_at};
    for (size_t i = 0; i < event->tag_count; i++)
        draft_copy_tag(&draft, &event->tags[i]);
    draft_tag(&draft, "d", digest_hex(circle).text, NULL);
    draft_tag(&draft, "seal", digest_hex(&seal->name.digest).text, day_text(seal->name.day).text,
              NULL);
    return draft_event(&draft, &event->author);
}

bool head_circle_key(struct key *circle_key, const struct event *event, const struct pin *pin)
{
    struct seal seal;
    return event->kind == KIND_HEAD && event_is_authentic(event) && read_seal(&seal, event, pin) &&
           tags_key(event_tags(event), "circle_key", circle_key);
}
