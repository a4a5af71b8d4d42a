#include "tui/term/glyphs.h"

#include "base/buf.h"
#include "base/environment.h"
#include "base/memory.h"
#include "base/text.h"

#include <utf8proc.h>

enum {
    PLOT_LEVELS = 8,
};

char *glyphs_adapted(const char *text)
{
    AUTO_FREE char *safe = text_safe(text);
    return locale_is_unicode() ? TAKE(safe) : text_as_ascii(safe);
}

size_t glyphs_width(int32_t c)
{
    return (size_t)utf8proc_charwidth(c);
}

char *glyphs_fitted(const char *text, size_t width)
{
    if (locale_is_unicode() || width == 0 || strlen(text) <= width)
        return text_fitted(text, width);
    return xasprintf("%.*s~", (int)width - 1, text);
}

char *glyphs_repeated(const char *text, size_t count)
{
    struct buf repeated = {0};
    for (size_t i = 0; i < count; i++)
        buf_add_text(&repeated, text);
    return buf_take(&repeated);
}

const char *glyphs_half_blocks(bool upper, bool lower)
{
    static const char *const blocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
    return blocks[upper][lower];
}

static const char *plot_column(size_t level)
{
    static const char *const blocks[PLOT_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[PLOT_LEVELS] = {"_", "_", ".", ".", "-", "-", "^", "^"};
    /* The Linux console's fonts have halves of a block, but no eighths. */
    bool has_eighths = locale_is_unicode() && !text_equal(environment_value("TERM"), "linux");
    return has_eighths ? blocks[level] : ascii[level];
}

char *glyphs_plot(const int64_t *values, size_t count, size_t stride)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        lowest = min_int64(lowest, values[i]);
        highest = max_int64(highest, values[i]);
    }
    struct buf plot = {0};
    for (size_t i = stride - 1; i < count; i += stride) {
        int64_t level = (values[i] - lowest) * (PLOT_LEVELS - 1) / max_int64(highest - lowest, 1);
        buf_add_text(&plot, plot_column((size_t)level));
    }
    return buf_take(&plot);
}
