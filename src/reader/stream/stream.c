/* Picks the one block of each height from the judged pages, and takes any rival to the store. */
#include "reader/stream/stream.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/archives.h"
#include "reader/ask/state.h"
#include "reader/prove/archive.h"
#include "reader/prove/blocks.h"
#include "reader/stream/stream_pager.h"
#include "store/copies.h"

struct stream {
    struct reader *reader;
    const struct office *office; /* the newest when it started */
    struct pager *pager;
    int64_t height;
    int64_t tip;
    struct stream_page page;
    bool meets_store; /* blocks in or beside the page are stored */

    /* The block that was given last, if any: it is evidence should the next contradict it. */
    struct buf last_text;
    struct digest last_digest;
};

struct stream *stream_new(struct reader *reader, int64_t from, struct patience patience,
                          struct error *error)
{
    int64_t tip;
    if (!blocks_find_tip(reader, patience, &tip, error))
        return NULL;
    struct pager *pager = pager_new(reader, from, tip, error);
    if (!pager)
        return NULL;
    struct stream *stream = xmalloc(sizeof *stream);
    *stream = (struct stream){.reader = reader,
                              .office = reader_office(reader),
                              .pager = pager,
                              .height = from,
                              .tip = tip};
    return stream;
}

void stream_free(struct stream *stream)
{
    pager_free(stream->pager);
    stream_page_clear(&stream->page);
    buf_clear(&stream->last_text);
    free(stream);
}

int64_t stream_tip(const struct stream *stream)
{
    return stream->tip;
}

int64_t stream_height(const struct stream *stream)
{
    return stream->height;
}

void streamed_clear(struct streamed *streamed)
{
    block_free(streamed->block);
    *streamed = (struct streamed){0};
}

static bool turn_page(struct stream *stream, struct patience patience, struct error *error)
{
    struct stream_page *page = &stream->page;
    if (stream->height < page->first + (int64_t)page->count)
        return true;
    stream_page_clear(page);
    if (!pager_next(stream->pager, patience, page, error))
        return false;
    const struct evidence *evidence = reader_evidence(stream->reader);
    stream->meets_store =
        db_number(evidence->db,
                  "SELECT 1 FROM blocks WHERE circle = ?1 AND height BETWEEN ?2 - 1 AND ?2 + ?3",
                  db_int(evidence->circle), db_int(page->first), db_int((int64_t)page->count));
    return db_check(evidence->db, error);
}

/* The next candidate of the stream's height after `after`, or the first if that is NULL. */
static struct page_candidate *next_candidate(const struct stream *stream,
                                             const struct page_candidate *after)
{
    const struct stream_page *page = &stream->page;
    for (size_t i = after ? (size_t)(after - page->candidates) + 1 : 0; i < page->candidate_count;
         i++)
        if (page->candidates[i].judgement.head.height == stream->height)
            return &page->candidates[i];
    return NULL;
}

/* Noise may have crowded the block out, and the reader can dig below that. Or an archive has it. */
static bool dig_out(struct stream *stream, struct patience patience, struct error *error)
{
    int64_t lacking[PAGE_HEIGHTS];
    size_t count = stream_page_lacking(&stream->page, 0, lacking);
    if (!archive_fetch(stream->reader, lacking, count, patience, error) ||
        (stream->page.has_noise &&
         !blocks_fetch(stream->reader, &stream->height, 1, patience, error)))
        return false;
    struct evidence *evidence = reader_evidence(stream->reader);
    OWNED(event) *event = evidence_event(evidence, stream->height);
    if (!event)
        return true;
    struct page_candidate found = {
        .senders = copies_holders(evidence, stream->office, stream->height),
        .judgement = stream_page_verify(&stream->page, event, stream->height, NULL)};
    json_put_event(&found.text, NULL, event);
    ARRAY_PUSH(stream->page.candidates, stream->page.candidate_count, found);
    stream->meets_store = true;
    return true;
}

static bool follows_last(const struct stream *stream, const struct block_head *head)
{
    return stream->last_text.length == 0 || !head->has_prev ||
           digest_equal(&head->prev, &stream->last_digest);
}

static bool is_undisputed(const struct stream *stream, const struct page_candidate *first)
{
    const struct block_head *head = &first->judgement.head;
    for (const struct page_candidate *other = first; other; other = next_candidate(stream, other))
        if (!digest_equal(&other->judgement.head.digest, &head->digest))
            return false;
    return follows_last(stream, head) &&
           (!stream->meets_store || evidence_admits(reader_evidence(stream->reader), head));
}

static bool store_text(struct stream *stream, const struct buf *text, struct error *error)
{
    OWNED(event) *event = event_parse(buf_text(text), text->length);
    enum block_verdict verdict;
    return !event || reader_take(stream->reader, event, &verdict, error);
}

/* The store raises the alarm, unless it is a fork that the user has dismissed. */
static bool store_dispute(struct stream *stream, struct error *error)
{
    if (!store_text(stream, &stream->last_text, error))
        return false;
    for (struct page_candidate *each = NULL; (each = next_candidate(stream, each));)
        if (!store_text(stream, &each->text, error))
            return false;
    return true;
}

/* After a dismissed fork: the candidate on the branch that was verified first, or NULL. */
static struct page_candidate *on_kept_branch(const struct stream *stream)
{
    struct stored_block stored;
    bool is_stored = evidence_find(reader_evidence(stream->reader), stream->height, &stored);
    for (struct page_candidate *each = NULL; (each = next_candidate(stream, each));) {
        const struct block_head *head = &each->judgement.head;
        if (follows_last(stream, head) &&
            (!is_stored || digest_equal(&head->digest, &stored.head.digest)))
            return each;
    }
    return NULL;
}

static bool choose(struct stream *stream, struct patience patience, struct page_candidate **chosen,
                   struct error *error)
{
    if (!next_candidate(stream, NULL) &&
        (stream->page.has_noise || archives_of(stream->office).count > 0) &&
        !dig_out(stream, patience, error))
        return false;
    *chosen = next_candidate(stream, NULL);
    if (*chosen && !is_undisputed(stream, *chosen)) {
        if (!store_dispute(stream, error))
            return false;
        *chosen = on_kept_branch(stream);
    }
    return *chosen || failf(error, ERROR_INCOMPLETE,
                            _("Block %lld is on none of the relays that answered. Try again "
                              "later, or tell the circle's stewards."),
                            (long long)stream->height);
}

/* The pages above were judged by the offices that the reader knew, so they must be the chain's. */
static bool office_was_known(struct stream *stream, const struct page_candidate *chosen,
                             struct error *error)
{
    const struct office *booked = chosen->judgement.block->office;
    if (!booked || reader_office_at(stream->reader, stream->height + 1)->height == booked->height)
        return true;
    return store_text(stream, &chosen->text, error) &&
           failf(error, ERROR_INCOMPLETE,
                 _("Block %lld changes the circle's roles, which the relays had kept back. Try "
                   "again."),
                 (long long)stream->height);
}

static relay_set holders_of(const struct stream *stream, const struct digest *digest)
{
    relay_set holders = 0;
    for (struct page_candidate *each = NULL; (each = next_candidate(stream, each));)
        if (digest_equal(&each->judgement.head.digest, digest))
            holders |= each->senders;
    return holders;
}

bool stream_next(struct stream *stream, struct patience patience, struct streamed *streamed,
                 struct error *error)
{
    if (stream->height > stream->tip || reader_office(stream->reader) != stream->office)
        return failf(error, ERROR_INCOMPLETE,
                     _("The circle changed while block %lld was being read. Try again."),
                     (long long)stream->height);
    struct page_candidate *chosen;
    if (!turn_page(stream, patience, error) || !choose(stream, patience, &chosen, error))
        return false;
    struct judgement *judgement = &chosen->judgement;
    if (!judgement->block)
        return failf(error, ERROR_BROKEN, _("Block %lld is broken. %s"), (long long)stream->height,
                     judgement->why.message);
    if (!office_was_known(stream, chosen, error))
        return false;

    *streamed = (struct streamed){.block = TAKE(judgement->block),
                                  .holders = holders_of(stream, &judgement->head.digest),
                                  .answered = stream->page.answered};
    buf_clear(&stream->last_text);
    stream->last_text = chosen->text;
    chosen->text = (struct buf){0};
    stream->last_digest = judgement->head.digest;
    stream->height++;
    return true;
}
