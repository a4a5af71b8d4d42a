#include "base/encoding.h"

#include "base/character.h"
#include "base/memory.h"
#include "base/text.h"

#include <iconv.h>

enum {
    GROWTH_MAX = 3, /* bytes of UTF-8 for one of any other encoding */
    SAMPLE_SIZE = 256
};

/* NULL if a character is invalid or NUL. */
static char *converted(const char *bytes, size_t length, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = GROWTH_MAX * length;
    AUTO_FREE char *text = xcalloc(room + 1, 1);
    char *in = (char *)bytes;
    char *out = text;
    bool whole = iconv(converter, &in, &length, &out, &room) != (size_t)-1;
    iconv_close(converter);
    return whole && out == text + strlen(text) ? TAKE(text) : NULL;
}

/* Without a mark, UTF-16 shows by the zero byte of each Latin letter. NULL if it isn't. */
static const char *wide_encoding(const char *bytes, size_t length)
{
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return "UTF-16";
    const char *zero = memchr(bytes, 0, min_size(length, SAMPLE_SIZE));
    if (!zero)
        return NULL;
    return (zero - bytes) % 2 ? "UTF-16LE" : "UTF-16BE";
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Above 0 if the first byte of `text` looks Central European, and below if Western. */
static int leaning(char before, const char *text)
{
    char c = text[0];
    char after = text[1];
    /* š ž ť Ź ź đ in Windows-1250, which are rare or no letters in 1252. */
    if (is_one_of(c, "\x8a\x9a\x8e\x9e\x8d\x9d\x8f\x9f\xd0\xf0"))
        return 2;
    /* ł ą ľ ż, which are ³ ¹ ¾ ¿ there. */
    if (is_one_of(c, "\xb3\xb9\xbe\xbf") && is_letter(before))
        return 2;
    /* à ã å ï ò in Windows-1252, which are rare in 1250. */
    if (is_one_of(c, "\xc0\xe0\xe3\xc5\xe5\xef\xf2"))
        return -2;
    /* ñ comes before a vowel, and ń doesn't. */
    if (c == '\xf1')
        return is_one_of(after, "aeiou") ? -2 : 2;
    /* č ć ř are consonants, and è æ ø vowels. */
    if (!is_one_of(c, "\xc8\xe8\xc6\xe6\xd8\xf8"))
        return 0;
    if (is_one_of(after, "aeiouAEIOU") || is_one_of(before, "aeoAEO") ||
        (is_one_of(before, "iuIU") && !is_letter(after)))
        return 1;
    if (after && text[2] == 'e')
        return -1; /* as in "ière" */
    return is_one_of(before, "iuIU") || (!is_letter(before) && after == 'r') ? 0 : -1;
}

static char *from_windows(const char *text)
{
    int64_t central = 0;
    for (const char *c = text; *c; c++)
        central += leaning((char)(c > text ? c[-1] : ' '), c);
    char *likelier = converted(text, strlen(text), central >= 0 ? "CP1250" : "CP1252");
    return likelier ? likelier : converted(text, strlen(text), central >= 0 ? "CP1252" : "CP1250");
}

char *encoding_to_utf8(const char *bytes, size_t length)
{
    const char *wide = wide_encoding(bytes, length);
    if (wide)
        return converted(bytes, length, wide);
    if (memchr(bytes, 0, length))
        return NULL;
    AUTO_FREE char *text = xstrndup(bytes, length);
    bool is_marked = text_starts_with(text, BYTE_ORDER_MARK);
    if (!text_is_utf8(text, length))
        return is_marked ? NULL : from_windows(text);
    return is_marked ? xstrdup(text + strlen(BYTE_ORDER_MARK)) : TAKE(text);
}
