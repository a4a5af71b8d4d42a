#include "wallet/roll.h"

#include "base/memory.h"

#include <string.h>

void roll_clear(struct roll *roll)
{
    free(roll->members);
    *roll = (struct roll){0};
}

static int compare_members(const void *first, const void *second)
{
    const struct roll_member *a = first;
    const struct roll_member *b = second;
    return memcmp(a->key.bytes, b->key.bytes, KEY_SIZE);
}

static bool is_wanted(const struct batch_row *row, size_t circle)
{
    return row->circle == circle && !row->has_note;
}

static void drop_repeats(struct roll *roll)
{
    size_t kept = 0;
    for (size_t i = 0; i < roll->count; i++)
        if (kept == 0 || compare_members(&roll->members[kept - 1], &roll->members[i]) != 0)
            roll->members[kept++] = roll->members[i];
    roll->count = kept;
}

void roll_of_circle(struct roll *roll, const struct batch *batch, size_t circle,
                    const struct key *also)
{
    if (also)
        ARRAY_PUSH(roll->members, roll->count, (struct roll_member){.key = *also});
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_wanted(&batch->rows[i], circle))
            ARRAY_PUSH(roll->members, roll->count,
                       (struct roll_member){.key = batch->rows[i].receiver});
    array_sort(roll->members, roll->count, sizeof *roll->members, compare_members);
    drop_repeats(roll);
}

struct roll_member *roll_find(const struct roll *roll, const struct key *key)
{
    struct roll_member wanted = {.key = *key};
    if (roll->count == 0)
        return NULL;
    return bsearch(&wanted, roll->members, roll->count, sizeof wanted, compare_members);
}

void roll_mark(struct roll_member *member, enum proof_verdict verdict, const struct line *line)
{
    member->is_proven = verdict != PROOF_INVALID;
    member->is_member = verdict == PROOF_PRESENT && !line->left;
}

void roll_apply(const struct roll *roll, struct batch *batch, size_t circle)
{
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_wanted(&batch->rows[i], circle))
            batch->rows[i].is_member = roll_find(roll, &batch->rows[i].receiver)->is_member;
}
