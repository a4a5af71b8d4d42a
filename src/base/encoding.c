#include "base/encoding.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <iconv.h>
#include <uchardet.h>

enum {
    GROWTH_MAX = 3,      /* bytes of UTF-8 for one of any other encoding */
    MARK_BYTE_MIN = 0xfe /* with which the mark of UTF-16 starts */
};

bool encoding_parse(struct encoding *encoding, const char *name, struct error *error)
{
    AUTO_FREE char *safe = text_safe(name);
    text_copy(encoding->name, sizeof encoding->name, safe);
    /* After a slash, iconv takes orders such as to drop what it can't read. */
    iconv_t converter = iconv_open("UTF-8", encoding->name);
    bool is_known = (intptr_t)converter != -1;
    if (is_known)
        iconv_close(converter);
    return (is_known && *encoding->name && !strchr(name, '/')) ||
           failf(error, ERROR_USAGE,
                 _("No encoding is called \"%s\". Name one such as windows-1250; iconv --list "
                   "shows them all."),
                 encoding->name);
}

struct encoding encoding_detect(const char *bytes, size_t length)
{
    /* uchardet knows UTF-16 only by its mark. Without one, an ASCII character has a zero byte. */
    const char *zero = memchr(bytes, 0, length);
    if (zero && (uint8_t)*bytes < MARK_BYTE_MIN)
        return (zero - bytes) % 2 ? (struct encoding){"UTF-16LE"} : (struct encoding){"UTF-16BE"};
    /* uchardet 0.0.7 takes UTF-8 for a code page if it has an emoji, or only a few accents. */
    if (text_is_utf8(bytes, length))
        return (struct encoding){"UTF-8"};
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, bytes, length);
    uchardet_data_end(detector);
    struct encoding encoding;
    text_copy(encoding.name, sizeof encoding.name, uchardet_get_charset(detector));
    uchardet_delete(detector);
    return encoding;
}

bool encoding_is_unicode(const struct encoding *encoding)
{
    return strncasecmp(encoding->name, "UTF", strlen("UTF")) == 0 ||
           strcasecmp(encoding->name, "ASCII") == 0;
}

char *encoding_convert(const char *bytes, size_t length, const struct encoding *from)
{
    if (!*from->name)
        return NULL; /* iconv would take the locale's */
    iconv_t converter = iconv_open("UTF-8", from->name);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t room = GROWTH_MAX * length;
    AUTO_FREE char *text = xcalloc(room + 1, 1);
    char *in = (char *)bytes;
    char *out = text;
    /* The second call brings out a last letter that was held back for an accent. */
    bool is_whole = iconv(converter, &in, &length, &out, &room) != (size_t)-1 &&
                    iconv(converter, NULL, NULL, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (!is_whole || out != text + strlen(text) || !text_is_utf8(text, strlen(text)))
        return NULL;
    return text_starts_with(text, BYTE_ORDER_MARK) ? xstrdup(text + strlen(BYTE_ORDER_MARK))
                                                   : TAKE(text);
}

char *encoding_to_utf8(const char *bytes, size_t length)
{
    struct encoding encoding = encoding_detect(bytes, length);
    return encoding_convert(bytes, length, &encoding);
}
