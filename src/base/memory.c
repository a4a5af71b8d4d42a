#include "base/memory.h"

#include "base/error.h"
#include "base/i18n.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void (*_Atomic fatal_hook)(void);

void fatal(const char *cause)
{
    void (*hook)(void) = fatal_hook;
    if (hook)
        hook();
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, cause);
    _exit(OUTCOME_UNKNOWN);
}

void fatal_set_hook(void (*hook)(void))
{
    fatal_hook = hook;
}

static void *checked(void *memory)
{
    if (!memory)
        fatal(_("Out of memory. Nothing stored is lost: close other programs and try again."));
    return memory;
}

void *xmalloc(size_t size)
{
    return checked(malloc(max_size(size, 1)));
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(max_size(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, max_size(count, 1), size));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

/* The capacity isn't stored: it is the next power of two, so the array is full at each. */
void *array_make_room(void *items, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? xreallocarray(items, count * 2, size) : items;
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}
