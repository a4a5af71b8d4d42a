#include "core/ledger/marks.h"

#include "base/memory.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 16
};

struct mark mark_of(enum mark_kind kind, const struct note *note)
{
    uint8_t bytes[1 + KEY_SIZE + SALT_SIZE] = {(uint8_t)kind};
    if (kind == MARK_SALT) {
        memcpy(bytes + 1, note->payer.bytes, KEY_SIZE);
        memcpy(bytes + 1 + KEY_SIZE, note->salt.bytes, SALT_SIZE);
    } else {
        memcpy(bytes + 1, note->id.bytes, DIGEST_SIZE);
    }
    struct mark mark;
    memcpy(mark.bytes, digest_of(bytes, sizeof bytes).bytes, MARK_SIZE);
    return mark;
}

static int compare_marks(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct mark));
}

/* No hash is all zeros. */
static bool is_free(const struct mark *slot)
{
    return compare_marks(slot, &(struct mark){0}) == 0;
}

/* The slot that holds the mark, or the free one where it belongs. */
static struct mark *slot_for(const struct mark_set *set, const struct mark *mark)
{
    size_t index;
    memcpy(&index, mark->bytes, sizeof index);
    for (;; index++) {
        struct mark *slot = &set->slots[index & (set->capacity - 1)];
        if (is_free(slot) || compare_marks(slot, mark) == 0)
            return slot;
    }
}

void mark_set_clear(struct mark_set *set)
{
    free(set->slots);
    *set = (struct mark_set){0};
}

static void grow(struct mark_set *set)
{
    SCOPED(mark_set) old = *set;
    set->capacity = max_size(FIRST_CAPACITY, 2 * old.capacity);
    set->slots = xcalloc(set->capacity, sizeof *set->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (!is_free(&old.slots[i]))
            *slot_for(set, &old.slots[i]) = old.slots[i];
}

void mark_set_add(struct mark_set *set, const struct mark *mark)
{
    if (4 * set->count >= 3 * set->capacity)
        grow(set);
    struct mark *slot = slot_for(set, mark);
    set->count += is_free(slot);
    *slot = *mark;
}

void mark_set_add_all(struct mark_set *set, const struct mark_set *more)
{
    for (size_t i = 0; i < more->capacity; i++)
        if (!is_free(&more->slots[i]))
            mark_set_add(set, &more->slots[i]);
}

bool mark_set_has(const struct mark_set *set, const struct mark *mark)
{
    return set->count > 0 && !is_free(slot_for(set, mark));
}

struct mark *mark_set_take(struct mark_set *set, size_t *count)
{
    struct mark *marks = set->slots;
    *count = 0;
    for (size_t i = 0; i < set->capacity; i++)
        if (!is_free(&marks[i]))
            marks[(*count)++] = marks[i];
    *set = (struct mark_set){0};
    array_sort(marks, *count, sizeof *marks, compare_marks);
    return marks;
}
