#include "base/prose.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/text.h"

char *prose_next_line(const char **cursor)
{
    const char *start = *cursor;
    size_t length = strcspn(start, "\n");
    if (!*start)
        return NULL;
    *cursor = start + length + (start[length] == '\n');
    return xstrndup(start, length);
}

char *prose_safe(const char *text)
{
    struct buf prose = {0};
    bool after_gap = false;
    for (char *line; (line = prose_next_line(&text)); free(line)) {
        AUTO_FREE char *safe = text_safe(line);
        AUTO_FREE char *trimmed = text_trimmed(safe);
        if (*trimmed && prose.length > 0)
            buf_add_text(&prose, after_gap ? "\n\n" : "\n");
        buf_add_text(&prose, trimmed);
        after_gap = !*trimmed;
    }
    return buf_take(&prose);
}
