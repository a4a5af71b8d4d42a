#include "wallet/payroll/receivers.h"

#include "base/memory.h"

#include <string.h>

void receivers_clear(struct receivers *receivers)
{
    free(receivers->items);
    *receivers = (struct receivers){0};
}

static int compare_keys(const void *first, const void *second)
{
    const struct receiver *a = first;
    const struct receiver *b = second;
    return memcmp(a->key.bytes, b->key.bytes, KEY_SIZE);
}

static bool is_wanted(const struct batch_row *row, size_t circle)
{
    return row->circle == circle && !row->has_note;
}

static void drop_repeats(struct receivers *receivers)
{
    size_t kept = 0;
    for (size_t i = 0; i < receivers->count; i++)
        if (kept == 0 || compare_keys(&receivers->items[kept - 1], &receivers->items[i]) != 0)
            receivers->items[kept++] = receivers->items[i];
    receivers->count = kept;
}

void receivers_of_circle(struct receivers *receivers, const struct batch *batch, size_t circle,
                         const struct key *also)
{
    if (also)
        ARRAY_PUSH(receivers->items, receivers->count, (struct receiver){.key = *also});
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_wanted(&batch->rows[i], circle))
            ARRAY_PUSH(receivers->items, receivers->count,
                       (struct receiver){.key = batch->rows[i].receiver});
    array_sort(receivers->items, receivers->count, sizeof *receivers->items, compare_keys);
    drop_repeats(receivers);
}

struct receiver *receivers_find(const struct receivers *receivers, const struct key *key)
{
    struct receiver wanted = {.key = *key};
    if (receivers->count == 0)
        return NULL;
    return bsearch(&wanted, receivers->items, receivers->count, sizeof wanted, compare_keys);
}

void receiver_mark(struct receiver *member, enum proof_verdict verdict, const struct line *line)
{
    member->is_proven = verdict != PROOF_INVALID;
    member->is_member = verdict == PROOF_PRESENT && !line->left;
}

void receivers_apply(const struct receivers *receivers, struct batch *batch, size_t circle)
{
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_wanted(&batch->rows[i], circle))
            batch->rows[i].is_member =
                receivers_find(receivers, &batch->rows[i].receiver)->is_member;
}
