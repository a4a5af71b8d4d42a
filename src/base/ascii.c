#include "base/ascii.h"

#include "base/buf.h"
#include "base/text.h"

#include <langinfo.h>
#include <utf8proc.h>

enum {
    ASCII_END = 0x80,
    DECOMPOSED_MAX = 18
};

bool locale_is_unicode(void)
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

char *text_as_ascii(const char *text)
{
    struct buf ascii = {0};
    while (*text)
        add_as_ascii(&ascii, text_next(&text));
    return buf_take(&ascii);
}
