#include "wallet/people/name_forms.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/text.h"

#include <utf8proc.h>

/* Folded letters that pass for a Latin one in either of their cases: Cyrillic, Greek and others. */
static const struct {
    char latin;
    const char *doubles;
} doubles[] = {
    {'a', "аαɑ"}, {'b', "вβь"}, {'c', "сϲ"},      {'d', "ԁđ"}, {'e', "еε"}, {'g', "ɡ"},
    {'h', "нηһ"}, {'j', "ј"},   {'k', "кκ"},      {'m', "мμ"}, {'n', "νп"}, {'o', "0оοø"},
    {'p', "рρ"},  {'q', "ԛ"},   {'l', "1iıіιӏł"}, {'s', "5ѕ"}, {'t', "тτ"}, {'w', "ԝω"},
    {'x', "хχ"},  {'y', "уυ"},  {'z', "ζ"},
};

char *name_tidied(const char *name)
{
    AUTO_FREE char *safe = text_safe(name);
    AUTO_FREE char *trimmed = text_trimmed(safe);
    struct buf tidy = {0};
    for (const char *cursor = trimmed; *cursor;) {
        const char *start = cursor;
        if (utf8proc_category(text_next(&cursor)) != UTF8PROC_CATEGORY_ZS)
            buf_add(&tidy, start, (size_t)(cursor - start));
        else if (tidy.length > 0 && tidy.data[tidy.length - 1] != ' ')
            buf_add_char(&tidy, ' ');
    }
    return buf_take(&tidy);
}

static void add_look(struct buf *look, const char *letter)
{
    for (size_t i = 0; i < ARRAY_LEN(doubles); i++) {
        if (strstr(doubles[i].doubles, letter)) {
            buf_add_char(look, doubles[i].latin);
            return;
        }
    }
    buf_add_text(look, letter);
}

/* Reads "rn" as "m" and "vv" as "w", and then a doubled letter as one. */
static char *without_pairs(const char *look)
{
    struct buf single = {0};
    while (*look) {
        char c = *look++;
        if ((c == 'r' && *look == 'n') || (c == 'v' && *look == 'v'))
            c = *look++ == 'n' ? 'm' : 'w';
        bool is_doubled = single.length > 0 && single.data[single.length - 1] == c;
        if (!is_doubled || c < 'a' || c > 'z')
            buf_add_char(&single, c);
    }
    return buf_take(&single);
}

char *name_likeness(const char *name)
{
    AUTO_FREE char *folded = text_folded(name);
    struct words words = {0};
    words_add(&words, folded);
    SCOPED(buf) look = {0};
    for (size_t i = 0; i < words.count; i++) {
        for (const char *cursor = words.items[i]; *cursor;) {
            const char *start = cursor;
            text_next(&cursor);
            AUTO_FREE char *letter = xstrndup(start, (size_t)(cursor - start));
            add_look(&look, letter);
        }
    }
    return without_pairs(buf_text(&look));
}

char *name_words_joined(const struct words *words)
{
    struct buf joined = {0};
    for (size_t i = 0; i < words->count; i++)
        buf_addf(&joined, " %s", words->items[i]);
    return buf_take(&joined);
}
