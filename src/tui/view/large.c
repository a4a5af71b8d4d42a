#include "tui/view/large.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/term/glyphs.h"

enum {
    DOTS_HIGH = 5,
    SCALE_MAX = 4
};

static const struct letter {
    int32_t c;
    const char *dots[DOTS_HIGH];
} letters[] = {
    {U'0', {"###", "# #", "# #", "# #", "###"}},
    {U'1', {" # ", "## ", " # ", " # ", "###"}},
    {U'2', {"###", "  #", "###", "#  ", "###"}},
    {U'3', {"###", "  #", " ##", "  #", "###"}},
    {U'4', {"# #", "# #", "###", "  #", "  #"}},
    {U'5', {"###", "#  ", "###", "  #", "###"}},
    {U'6', {"###", "#  ", "###", "# #", "###"}},
    {U'7', {"###", "  #", "  #", "  #", "  #"}},
    {U'8', {"###", "# #", "###", "# #", "###"}},
    {U'9', {"###", "# #", "###", "  #", "###"}},
    {U'a', {" # ", "# #", "###", "# #", "# #"}},
    {U'b', {"## ", "# #", "## ", "# #", "## "}},
    {U'c', {" ##", "#  ", "#  ", "#  ", " ##"}},
    {U'd', {"## ", "# #", "# #", "# #", "## "}},
    {U'e', {"###", "#  ", "## ", "#  ", "###"}},
    {U'f', {"###", "#  ", "## ", "#  ", "#  "}},
    {U'g', {" ###", "#   ", "# ##", "#  #", " ## "}},
    {U'h', {"# #", "# #", "###", "# #", "# #"}},
    {U'i', {"###", " # ", " # ", " # ", "###"}},
    {U'j', {"  #", "  #", "  #", "# #", " # "}},
    {U'k', {"#  #", "# # ", "##  ", "# # ", "#  #"}},
    {U'l', {"#  ", "#  ", "#  ", "#  ", "###"}},
    {U'm', {"#   #", "## ##", "# # #", "#   #", "#   #"}},
    {U'n', {"#  #", "## #", "# ##", "#  #", "#  #"}},
    {U'o', {" ## ", "#  #", "#  #", "#  #", " ## "}},
    {U'p', {"## ", "# #", "## ", "#  ", "#  "}},
    {U'q', {" ## ", "#  #", "#  #", "# # ", " # #"}},
    {U'r', {"## ", "# #", "## ", "# #", "# #"}},
    {U's', {" ##", "#  ", " # ", "  #", "## "}},
    {U't', {"###", " # ", " # ", " # ", " # "}},
    {U'u', {"# #", "# #", "# #", "# #", "###"}},
    {U'v', {"# #", "# #", "# #", "# #", " # "}},
    {U'w', {"#   #", "#   #", "# # #", "## ##", "#   #"}},
    {U'x', {"# #", "# #", " # ", "# #", "# #"}},
    {U'y', {"# #", "# #", " # ", " # ", " # "}},
    {U'z', {"###", "  #", " # ", "#  ", "###"}},
    {U' ', {"  ", "  ", "  ", "  ", "  "}},
    {U'.', {" ", " ", " ", " ", "#"}},
    {U',', {" ", " ", " ", "#", "#"}},
    {U':', {" ", "#", " ", "#", " "}},
    {U'-', {"  ", "  ", "##", "  ", "  "}},
    {U'+', {"   ", " # ", "###", " # ", "   "}},
    {U'!', {"#", "#", "#", " ", "#"}},
    {U'\'', {"#", "#", " ", " ", " "}},
    {U'·', {" ", " ", "#", " ", " "}},
};

/* A line of text in dots, where '#' is a dark one. */
struct banner {
    struct buf dots[DOTS_HIGH];
};

static void banner_clear(struct banner *banner)
{
    for (size_t y = 0; y < DOTS_HIGH; y++)
        buf_clear(&banner->dots[y]);
}

static const struct letter *find_letter(int32_t c)
{
    for (size_t i = 0; i < ARRAY_LEN(letters); i++)
        if (letters[i].c == c)
            return &letters[i];
    return NULL;
}

static bool banner_set(struct banner *banner, const char *text)
{
    AUTO_FREE char *folded = text_folded(text);
    for (const char *cursor = folded; *cursor;) {
        const struct letter *letter = find_letter(text_next(&cursor));
        if (!letter)
            return false;
        for (size_t y = 0; y < DOTS_HIGH; y++)
            buf_addf(&banner->dots[y], "%s ", letter->dots[y]);
    }
    return true;
}

/* A cell is one unit wide and two high, and a dot is `scale` units each way. */
static bool is_dark(const struct banner *banner, size_t scale, size_t x, size_t y)
{
    return y / scale < DOTS_HIGH && banner->dots[y / scale].data[x / scale] == '#';
}

static size_t lines_at(size_t scale)
{
    return (DOTS_HIGH * scale + 1) / 2;
}

/* 0 if none fits. Without half blocks a dot must be whole cells. */
static size_t largest_scale(const struct banner *banner, size_t width, size_t height)
{
    size_t scale = SCALE_MAX;
    while (scale > 0 && (banner->dots[0].length * scale > width || lines_at(scale) > height))
        scale -= locale_is_unicode() ? 1 : 2;
    return scale;
}

bool large_add(struct lines *lines, const struct span *span, size_t indent, size_t width,
               size_t height)
{
    SCOPED(banner) banner = {0};
    if (!span->text[0] || !banner_set(&banner, span->text))
        return false;
    size_t scale = largest_scale(&banner, width - indent, height);
    for (size_t y = 0; y < DOTS_HIGH * scale; y += 2) {
        SCOPED(buf) text = {0};
        for (size_t x = 0; x < banner.dots[0].length * scale; x++)
            buf_add_text(&text, glyphs_half_blocks(is_dark(&banner, scale, x, y),
                                                   is_dark(&banner, scale, x, y + 1)));
        row_add(lines_add(lines, indent), span->style, "%s", buf_text(&text));
    }
    return scale > 0;
}
