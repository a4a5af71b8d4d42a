#include "reader/prove/dealings.h"

#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/ask/state.h"
#include "reader/prove/trawl.h"

#include <string.h>

enum {
    PAGES_MAX = 4
};

/* What one valid block says of the member. */
struct dealings_step {
    int64_t height;
    int64_t prev;
    int64_t joined_at; /* or 0 */
    struct key *payers;
    size_t payer_count;
};

struct dealings_inquiry {
    struct reader *reader;
    const struct key *key;
    struct dealings_step *steps;
    size_t count;
    size_t sorted; /* so many are in the order of their heights */
};

static void dealings_inquiry_clear(struct dealings_inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++)
        free(inquiry->steps[i].payers);
    free(inquiry->steps);
}

static int compare_steps(const void *a, const void *b)
{
    int64_t first = ((const struct dealings_step *)a)->height;
    int64_t second = ((const struct dealings_step *)b)->height;
    return (first > second) - (first < second);
}

static const struct dealings_step *step_at(const struct dealings_inquiry *inquiry, int64_t height)
{
    return inquiry->sorted == 0
               ? NULL
               : bsearch(&(struct dealings_step){.height = height}, inquiry->steps, inquiry->sorted,
                         sizeof(struct dealings_step), compare_steps);
}

static void add_step(struct dealings_inquiry *inquiry, const struct block *block,
                     const struct line *line)
{
    struct dealings_step step = {.height = block->head.height, .prev = line->prev};
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->type == ENTRY_JOIN && key_equal(&entry->key, inquiry->key))
            step.joined_at = block->at;
        else if ((entry->type == ENTRY_PAY || entry->type == ENTRY_XIN) &&
                 key_equal(&entry->note->receiver, inquiry->key))
            ARRAY_PUSH(step.payers, step.payer_count, entry->note->payer);
    }
    ARRAY_PUSH(inquiry->steps, inquiry->count, step);
}

static void take_blocks(void *context, struct event_list *events)
{
    struct dealings_inquiry *inquiry = context;
    struct account account = account_of_key(inquiry->key);
    for (size_t i = 0; i < events->count; i++) {
        int64_t height = block_claimed_height(events->items[i], &inquiry->reader->link.pin.id);
        if (height == 0 || step_at(inquiry, height))
            continue;
        SCOPED(judgement) judgement =
            block_verify(reader_office_at(inquiry->reader, height), events->items[i], inquiry->key);
        const struct line *line = judgement.block ? block_line(judgement.block, &account) : NULL;
        if (line && line->prev < height)
            add_step(inquiry, judgement.block, line);
    }
    array_sort(inquiry->steps, inquiry->count, sizeof(struct dealings_step), compare_steps);
    inquiry->sorted = inquiry->count;
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key));
}

bool dealings_prove(struct dealings *dealings, struct reader *reader, const struct key *key,
                    const struct line *line, struct patience patience, struct error *error)
{
    SCOPED(dealings_inquiry) inquiry = {.reader = reader, .key = key};
    SCOPED(filter) filter = query_account(key, 0);
    reader_add_signers(reader, &filter, 1);
    struct trawl_terms terms = {&filter, 1, .pages_max = PAGES_MAX, .context = &inquiry,
                                .take = take_blocks};
    OWNED(trawl) *trawl = trawl_new(reader, &terms, error);
    if (!trawl)
        return false;
    trawl_haul(trawl, patience);

    *dealings = (struct dealings){0};
    AUTO_FREE struct key *payers = NULL;
    size_t count = 0;
    int64_t height = line->height;
    for (const struct dealings_step *step; (step = step_at(&inquiry, height));
         height = step->prev) {
        dealings->since = max_int64(dealings->since, step->joined_at);
        for (size_t i = 0; i < step->payer_count; i++)
            ARRAY_PUSH(payers, count, step->payers[i]);
    }
    dealings->is_whole = height == 0;
    array_sort(payers, count, sizeof *payers, compare_keys);
    for (size_t i = 0; i < count; i++)
        dealings->payers += i == 0 || !key_equal(&payers[i], &payers[i - 1]);
    return height < line->height || fail(error, ERROR_INCOMPLETE);
}
