#include "keys/wrap.h"

#include "base/memory.h"
#include "base/thread.h"
#include "core/nostr/draft.h"
#include "keys/nip44.h"

#include <sodium.h>
#include <string.h>

enum {
    WRAPS_A_SHARE = 16 /* guarded memory is dear, so each share's is used for several */
};

static struct event *enclose(struct draft *draft, const struct signer *signer, const struct key *to,
                             const struct buf *json)
{
    OWNED(conversation) *conversation = conversation_new(signer);
    AUTO_FREE char *payload = conversation_encrypt(conversation, to, buf_text(json));
    if (!payload)
        return NULL;
    draft->created_at -= randombytes_uniform(WRAP_EARLY_S);
    buf_add_text(&draft->content, payload);
    struct event *event = draft_event(draft, signer_key(signer));
    signer_sign_event(signer, event);
    return event;
}

struct event *wrap_seal(const struct signer *signer, const struct event *inner,
                        const struct key *to)
{
    SCOPED(buf) json = {0};
    json_put_unsigned_event(&json, NULL, inner);
    SCOPED(draft) draft = {.kind = KIND_LETTER_SEAL, .created_at = inner->created_at};
    return enclose(&draft, signer, to, &json);
}

struct event *wrap_around(const struct event *seal, const struct key *to, int64_t now)
{
    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, seal);
    SCOPED(draft) draft = {.kind = KIND_WRAP, .created_at = now};
    draft_tag(&draft, "p", key_hex(to).text, NULL);
    OWNED(signer) *throw_away = signer_generate(NULL);
    return enclose(&draft, throw_away, to, &json);
}

/* The seals have a conversation of their own, which one sender's next seal can go on with. */
static struct event *open_wrap(struct conversation *outside, struct conversation *inside,
                               const struct event *wrap)
{
    AUTO_FREE char *sealed = conversation_decrypt(outside, &wrap->author, wrap->content);
    OWNED(event) *seal = sealed ? event_parse(sealed, strlen(sealed)) : NULL;
    if (!seal || seal->kind != KIND_LETTER_SEAL || !event_is_authentic(seal))
        return NULL;
    AUTO_FREE char *text = conversation_decrypt(inside, &seal->author, seal->content);
    OWNED(cJSON) *json = text ? json_parse(text, strlen(text)) : NULL;
    OWNED(event) *inner = event_from_unsigned_json(json);
    return inner && key_equal(&inner->author, &seal->author) && event_id_holds(inner) ? TAKE(inner)
                                                                                      : NULL;
}

struct opening {
    const struct signer *signer;
    struct event *const *wraps;
    size_t count;
    struct event **inner;
};

static void open_share(void *context, size_t share)
{
    const struct opening *opening = context;
    OWNED(conversation) *outside = conversation_new(opening->signer);
    OWNED(conversation) *inside = conversation_new(opening->signer);
    size_t end = min_size((share + 1) * WRAPS_A_SHARE, opening->count);
    for (size_t i = share * WRAPS_A_SHARE; i < end; i++)
        opening->inner[i] = open_wrap(outside, inside, opening->wraps[i]);
}

void wraps_open(const struct signer *signer, struct event *const *wraps, size_t count,
                struct event **inner)
{
    thread_spread((count + WRAPS_A_SHARE - 1) / WRAPS_A_SHARE, open_share,
                  &(struct opening){signer, wraps, count, inner});
}
