#include "base/text.h"

#include "base/buf.h"
#include "base/memory.h"
#include "base/scan.h"

#include <utf8proc.h>

enum {
    REPLACEMENT = 0xfffd,
    BYTE_ORDER_MARK = 0xfeff,
    ASCII_END = 0x80,
    CHARACTER_BYTES_MAX = 4,
    MARKS_MAX = 3, /* on one letter */
};

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_is_utf8(const char *text, size_t length)
{
    for (const char *end = text + length; (text = scan_past_ascii(text, end)) < end;) {
        int32_t c;
        ptrdiff_t size = utf8proc_iterate((const uint8_t *)text, end - text, &c);
        if (size <= 0)
            return false;
        text += size;
    }
    return true;
}

void text_copy(char *out, size_t size, const char *text)
{
    size_t length = strnlen(text, size - 1);
    while (length > 0 && ((uint8_t)text[length] & 0xc0) == 0x80)
        length--;
    memmove(out, text, length);
    out[length] = '\0';
}

bool text_to_int(const char *text, int64_t max, int64_t *value)
{
    if (!text || !text[0] || (text[0] == '0' && text[1]))
        return false;
    int64_t sum = 0;
    for (; *text; text++) {
        if (*text < '0' || *text > '9' || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, *text - '0', &sum) || sum > max)
            return false;
    }
    *value = sum;
    return true;
}

int32_t text_next(const char **cursor)
{
    int32_t c = (uint8_t)(*cursor)[0];
    if (c < ASCII_END) {
        *cursor += c != 0;
        return c;
    }
    size_t available = strnlen(*cursor, CHARACTER_BYTES_MAX);
    ptrdiff_t size = utf8proc_iterate((const uint8_t *)*cursor, (ptrdiff_t)available, &c);
    *cursor += size > 0 ? size : 1;
    return size > 0 ? c : REPLACEMENT;
}

static void add_character(struct buf *out, int32_t c)
{
    uint8_t bytes[CHARACTER_BYTES_MAX];
    buf_add(out, bytes, (size_t)utf8proc_encode_char(c, bytes));
}

static bool is_break(int32_t c)
{
    utf8proc_category_t category = utf8proc_category(c);
    return (c >= '\t' && c <= '\r') || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

static bool is_blank(int32_t c)
{
    return is_break(c) || c == BYTE_ORDER_MARK || utf8proc_category(c) == UTF8PROC_CATEGORY_ZS;
}

char *text_trimmed(const char *text)
{
    const char *start = NULL;
    const char *end = text;
    for (const char *cursor = text; *cursor;) {
        const char *here = cursor;
        if (is_blank(text_next(&cursor)))
            continue;
        start = start ? start : here;
        end = cursor;
    }
    return start ? xstrndup(start, (size_t)(end - start)) : xstrdup("");
}

static bool is_hidden(int32_t c)
{
    const utf8proc_property_t *property = utf8proc_get_property(c);
    return property->category == UTF8PROC_CATEGORY_CC ||
           property->category == UTF8PROC_CATEGORY_CF || property->ignorable;
}

char *text_safe(const char *text)
{
    struct buf safe = {0};
    size_t marks = 0;
    while (*text) {
        int32_t c = text_next(&text);
        c = is_break(c) ? ' ' : c;
        if (is_hidden(c))
            continue;
        marks = utf8proc_charwidth(c) == 0 ? marks + 1 : 0;
        if (marks == 0 || (marks <= MARKS_MAX && safe.length > 0))
            add_character(&safe, c);
    }
    return buf_take(&safe);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += (size_t)utf8proc_charwidth(text_next(&text));
    return width;
}

char *text_fitted(const char *text, size_t width)
{
    if (text_width(text) <= width)
        return xstrdup(text);
    struct buf fitted = {0};
    for (size_t used = 1; used <= width;) {
        int32_t c = text_next(&text);
        used += (size_t)utf8proc_charwidth(c);
        if (used <= width)
            add_character(&fitted, c);
        else
            buf_add_text(&fitted, "…");
    }
    return buf_take(&fitted);
}

/* NULL unless the text is printable ASCII, as most is, which needs no tables. */
static char *folded_ascii(const char *text)
{
    AUTO_FREE char *folded = xstrdup(text);
    for (char *c = folded; *c; c++) {
        if (*c < ' ' || *c > '~')
            return NULL;
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    }
    return TAKE(folded);
}

char *text_folded(const char *text)
{
    char *ascii = folded_ascii(text);
    if (ascii)
        return ascii;
    AUTO_FREE char *safe = text_safe(text);
    uint8_t *folded;
    utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_COMPAT | UTF8PROC_DECOMPOSE |
                                UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK;
    if (utf8proc_map((const uint8_t *)safe, 0, &folded, options) < 0)
        return TAKE(safe);
    return (char *)folded;
}
