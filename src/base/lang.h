/* The few additions to C11 that the whole program uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#define ENDS_WITH_NULL __attribute__((sentinel))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))

/* `SCOPED(buf) text = {0};` calls buf_clear(&text) when the scope ends. */
#define SCOPED(type) __attribute__((cleanup(type##_clear))) struct type

/* `OWNED(event) *event = …;` calls event_free(event) when the scope ends, unless it is NULL. */
#define OWNED(type) __attribute__((cleanup(type##_release))) struct type

/* Stands after the declaration of type_free(), and makes OWNED(type) possible. */
#define DEFINE_OWNED(type)                                 \
    static inline void type##_release(struct type **owned) \
    {                                                      \
        if (*owned)                                        \
            type##_free(*owned);                           \
    }

/* Moves a pointer out of its owner, which is left NULL. */
#define TAKE(pointer)                           \
    __extension__({                             \
        __typeof__(pointer) taken_ = (pointer); \
        (pointer) = NULL;                       \
        taken_;                                 \
    })

static inline int64_t min_int64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_int64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}
