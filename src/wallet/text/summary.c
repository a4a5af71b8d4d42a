#include "wallet/text/summary.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void summary_clear(struct summary *summary)
{
    for (size_t i = 0; i < summary->count; i++)
        free(summary->lines[i].text);
    free(summary->lines);
    free(summary->title);
    *summary = (struct summary){0};
}

void summary_add(struct summary *summary, enum summary_tone tone, const char *label,
                 const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fatal(error_text(ERROR_SYSTEM));
    for (size_t i = 0; !label && i < summary->count; i++)
        if (text_equal(summary->lines[i].text, text))
            return;
    ARRAY_PUSH(summary->lines, summary->count,
               ((struct summary_line){tone, label, text_safe(text)}));
}

void summary_warn(struct summary *summary, struct phrases warnings)
{
    for (size_t i = 0; i < warnings.count; i++)
        summary_add(summary, TONE_WARNING, NULL, "%s", warnings.lines[i].text);
}
