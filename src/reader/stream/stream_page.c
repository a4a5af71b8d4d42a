#include "reader/stream/stream_page.h"

#include "base/memory.h"

#include <string.h>

enum {
    /* From one relay: a page of the largest blocks, with room for escapes and some noise. */
    PAGE_BYTES_MAX = 4 << 20,
    /* So that tiny texts add up too. */
    TEXT_COST = 4096
};

static void page_candidate_clear(struct page_candidate *candidate)
{
    buf_clear(&candidate->text);
    judgement_clear(&candidate->judgement);
}

void stream_page_clear(struct stream_page *page)
{
    for (size_t i = 0; i < page->candidate_count; i++)
        page_candidate_clear(&page->candidates[i]);
    free(page->candidates);
    for (size_t i = 0; i < RELAYS_MAX; i++)
        negentropy_difference_clear(&page->lists[i]);
    *page = (struct stream_page){0};
}

void stream_page_add(struct stream_page *page, size_t relay, struct buf *text)
{
    relay_set sender = 1U << relay;
    for (size_t i = 0; i < page->candidate_count; i++) {
        const struct buf *known = &page->candidates[i].text;
        if (known->length == text->length &&
            memcmp(buf_text(known), buf_text(text), text->length) == 0) {
            page->candidates[i].senders |= sender;
            return;
        }
    }
    page->bytes[relay] += text->length + TEXT_COST;
    if (page->bytes[relay] > PAGE_BYTES_MAX) {
        page->has_noise = true;
        return;
    }
    ARRAY_PUSH(page->candidates, page->candidate_count,
               ((struct page_candidate){.text = *text, .senders = sender}));
    *text = (struct buf){0};
}

struct judgement stream_page_verify(const struct stream_page *page, const struct event *event,
                                    int64_t height, struct verifiers *payers)
{
    return height == 1 ? block_verify_first(&page->office->pin, event)
                       : block_verify_all(page->office, event, payers);
}

/* Relays of different makes spell one event differently, which is no reason to verify it twice. */
static struct page_candidate *same_event(const struct stream_page *page, size_t judged,
                                         const struct event *event)
{
    for (size_t i = 0; i < judged; i++) {
        const struct block *block = page->candidates[i].judgement.block;
        if (block && digest_equal(&block->event->id, &event->id) &&
            memcmp(&block->event->signature, &event->signature, sizeof event->signature) == 0)
            return event_id_holds(event) ? &page->candidates[i] : NULL;
    }
    return NULL;
}

/* False if it adds nothing to the `judged` candidates before it. */
static bool judge(struct stream_page *page, size_t judged, struct page_candidate *candidate,
                  struct verifiers *payers)
{
    OWNED(event) *event = event_parse(buf_text(&candidate->text), candidate->text.length);
    int64_t height = event ? block_claimed_height(event, &page->office->pin.id) : 0;
    if (event && height >= page->first && height < page->first + (int64_t)page->count) {
        struct page_candidate *original = same_event(page, judged, event);
        if (original) {
            original->senders |= candidate->senders;
            return false;
        }
        candidate->judgement = stream_page_verify(page, event, height, payers);
    }
    candidate->is_judged = true;
    page->has_noise |= candidate->judgement.verdict == BLOCK_NOISE;
    return candidate->judgement.verdict != BLOCK_NOISE;
}

void stream_page_judge(struct stream_page *page, struct verifiers *payers)
{
    size_t kept = 0;
    for (size_t i = 0; i < page->candidate_count; i++) {
        struct page_candidate candidate = page->candidates[i];
        if (candidate.is_judged || judge(page, kept, &candidate, payers))
            page->candidates[kept++] = candidate;
        else
            page_candidate_clear(&candidate);
    }
    page->candidate_count = kept;
}

static struct page_candidate *find_by_id(const struct stream_page *page, const struct digest *id)
{
    for (size_t i = 0; i < page->candidate_count; i++) {
        const struct block *block = page->candidates[i].judgement.block;
        if (block && digest_equal(&block->event->id, id))
            return &page->candidates[i];
    }
    return NULL;
}

void stream_page_settle_list(struct stream_page *page, size_t relay)
{
    SCOPED(negentropy_difference) list = page->lists[relay];
    page->lists[relay] = (struct negentropy_difference){0};
    page->listed &= ~(1U << relay);
    struct page_candidate *named[PAGE_HEIGHTS] = {0};
    bool agrees = list.only_theirs_count == page->count;
    for (size_t i = 0; agrees && i < page->count; i++) {
        struct page_candidate *block = find_by_id(page, &list.only_theirs[i]);
        agrees = block && !named[block->judgement.head.height - page->first];
        if (agrees)
            named[block->judgement.head.height - page->first] = block;
    }
    for (size_t i = 0; agrees && i < page->count; i++)
        named[i]->senders |= 1U << relay;
    if (!agrees)
        page->answered &= ~(1U << relay);
}

size_t stream_page_lacking(const struct stream_page *page, size_t relay,
                           int64_t heights[PAGE_HEIGHTS])
{
    relay_set senders[PAGE_HEIGHTS] = {0};
    for (size_t i = 0; i < page->candidate_count; i++) {
        const struct page_candidate *candidate = &page->candidates[i];
        if (candidate->is_judged)
            senders[candidate->judgement.head.height - page->first] |= candidate->senders;
    }
    size_t count = 0;
    for (size_t i = 0; i < page->count; i++)
        if (!(senders[i] >> relay & 1))
            heights[count++] = page->first + (int64_t)i;
    return count;
}
