#include "tui/glyphs.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/text.h"

#include <langinfo.h>
#include <utf8proc.h>

enum {
    ASCII_END = 0x80,
    DECOMPOSED_MAX = 18,
    PLOT_LEVELS = 8,
};

bool glyphs_are_unicode(void)
{
    return text_equal(nl_langinfo(CODESET), "UTF-8");
}

static const char *ascii_stand_in(int32_t c)
{
    static const struct {
        int32_t c;
        const char *ascii;
    } stand_ins[] = {
        {U'·', "-"},  {U'…', "..."}, {U'─', "-"},  {U'–', "-"},  {U'—', "-"},  {U'−', "-"},
        {U'•', "*"},  {U'›', ">"},   {U'→', "->"}, {U'←', "<-"}, {U'↑', "^"},  {U'↓', "v"},
        {U'“', "\""}, {U'”', "\""},  {U'„', "\""}, {U'»', "\""}, {U'«', "\""}, {U'‘', "'"},
        {U'’', "'"},  {U'█', "#"},   {U'░', "."},  {U'×', "x"},  {U'đ', "d"},  {U'Đ', "D"},
        {U'ł', "l"},  {U'Ł', "L"},   {U'ø', "o"},  {U'Ø', "O"},  {U'ß', "ss"}, {U'€', "EUR"},
    };
    for (size_t i = 0; i < ARRAY_LEN(stand_ins); i++)
        if (stand_ins[i].c == c)
            return stand_ins[i].ascii;
    return NULL;
}

/* A letter loses its accents, and what has no likeness becomes a question mark. */
static void add_as_ascii(struct buf *out, int32_t c)
{
    const char *stand_in = ascii_stand_in(c);
    if (stand_in) {
        buf_add_text(out, stand_in);
        return;
    }
    int32_t parts[DECOMPOSED_MAX];
    utf8proc_option_t options = UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK;
    ptrdiff_t count = utf8proc_decompose_char(c, parts, DECOMPOSED_MAX, options, NULL);
    if (count > 0 && count <= DECOMPOSED_MAX)
        buf_add_char(out, (char)(parts[0] < ASCII_END ? parts[0] : '?'));
}

char *glyphs_adapted(const char *text)
{
    AUTO_FREE char *safe = text_safe(text);
    if (glyphs_are_unicode())
        return TAKE(safe);
    struct buf ascii = {0};
    for (const char *cursor = safe; *cursor;)
        add_as_ascii(&ascii, text_next(&cursor));
    return buf_take(&ascii);
}

size_t glyphs_width(int32_t c)
{
    return (size_t)utf8proc_charwidth(c);
}

char *glyphs_fitted(const char *text, size_t width)
{
    if (glyphs_are_unicode() || width == 0 || strlen(text) <= width)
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
    bool has_eighths = glyphs_are_unicode() && !text_equal(getenv("TERM"), "linux");
    return has_eighths ? blocks[level] : ascii[level];
}

char *glyphs_plot(const int64_t *values, size_t count)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        lowest = min_int64(lowest, values[i]);
        highest = max_int64(highest, values[i]);
    }
    struct buf plot = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t level = (values[i] - lowest) * (PLOT_LEVELS - 1) / max_int64(highest - lowest, 1);
        buf_add_text(&plot, plot_column((size_t)level));
    }
    return buf_take(&plot);
}
