/* Allocation that cannot fail: without memory the program ends through fatal(). */
#pragma once

#include "base/lang.h"

#include <stdlib.h>

/* Runs the hook, prints the cause and exits with 3, since a note may be on its way. */
_Noreturn void fatal(const char *cause);

/* Sets what fatal() runs first, such as restoring the terminal. NULL removes it. */
void fatal_set_hook(void (*hook)(void));

MUST_USE void *xmalloc(size_t size) __attribute__((returns_nonnull));
MUST_USE void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
MUST_USE void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
MUST_USE char *xstrdup(const char *text) __attribute__((returns_nonnull));
MUST_USE char *xstrndup(const char *text, size_t length) __attribute__((returns_nonnull));
MUST_USE char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* `AUTO_FREE char *text = …;` calls free(text) when the scope ends. */
#define AUTO_FREE __attribute__((cleanup(free_pointed_to)))

static inline void free_pointed_to(void *pointer)
{
    free(*(void **)pointer);
}

/*
 * Appends to a heap array that starts as NULL with a size_t count of 0, and that only ever gets
 * its memory this way. The count may be lowered between calls. Arguments are evaluated twice.
 */
#define ARRAY_PUSH(items, count, item)                                \
    do {                                                              \
        (items) = array_make_room((items), (count), sizeof *(items)); \
        (items)[count] = (item);                                      \
        (count)++;                                                    \
    } while (0)

MUST_USE void *array_make_room(void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* qsort(), which also takes an empty array that is NULL. */
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
