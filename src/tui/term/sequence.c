#include "tui/term/sequence.h"

#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

enum {
    INTRODUCER = 2,       /* ESC [ or ESC O */
    OLD_MOUSE_LENGTH = 6, /* ESC [ M, a button and a position */
    CHARACTER_BYTES_MAX = 4,
    FIRST_LEADING_BYTE = 0xc2,
};

struct spelling {
    const char *bytes;
    int32_t code;
};

/* What follows the introducer. A wheel's position follows its spelling. */
static const struct spelling introduced[] = {
    {"A", PRESS_UP},
    {"B", PRESS_DOWN},
    {"C", PRESS_RIGHT},
    {"D", PRESS_LEFT},
    {"H", PRESS_HOME},
    {"F", PRESS_END},
    {"1~", PRESS_HOME},
    {"4~", PRESS_END},
    {"7~", PRESS_HOME},
    {"8~", PRESS_END},
    {"5~", PRESS_PAGE_UP},
    {"6~", PRESS_PAGE_DOWN},
    {"3~", PRESS_DELETE},
    {"Z", PRESS_BACK_TAB},
    {"1;5D", PRESS_WORD_LEFT},
    {"1;3D", PRESS_WORD_LEFT},
    {"1;5C", PRESS_WORD_RIGHT},
    {"1;3C", PRESS_WORD_RIGHT},
    {"<64;", PRESS_WHEEL_UP},
    {"<65;", PRESS_WHEEL_DOWN},
    {"M`", PRESS_WHEEL_UP},
    {"Ma", PRESS_WHEEL_DOWN},
    {"200~", SEQUENCE_PASTE_START},
    {"201~", SEQUENCE_PASTE_END},
};

/* What follows ESC when Alt is held. */
static const struct spelling with_alt[] = {
    {"b", PRESS_WORD_LEFT},
    {"f", PRESS_WORD_RIGHT},
    {"d", PRESS_WORD_DELETE},
    {"\177", PRESS_WORD_BACKSPACE},
};

static int32_t look_up(const struct spelling *table, size_t count, const char *bytes, size_t length)
{
    for (size_t i = 0; i < count; i++) {
        size_t needed = strlen(table[i].bytes);
        if (needed <= length && memcmp(bytes, table[i].bytes, needed) == 0)
            return table[i].code;
    }
    return PRESS_NONE;
}

/* It may be more than there are bytes. */
static size_t introduced_length(const char *bytes, size_t length)
{
    size_t end = INTRODUCER;
    if (end < length && bytes[1] == '[' && bytes[end] == 'M')
        return OLD_MOUSE_LENGTH;
    if (end < length && bytes[end] == '[') /* the Linux console's function keys */
        end++;
    while (end < length && bytes[end] >= ' ' && bytes[end] < '@')
        end++;
    return end + 1;
}

static struct sequence decode_escape(const char *bytes, size_t length)
{
    if (length == 1)
        return (struct sequence){PRESS_ESCAPE, 1, .is_cut = true};
    if (bytes[1] != '[' && bytes[1] != 'O') {
        int32_t code = look_up(with_alt, ARRAY_LEN(with_alt), bytes + 1, 1);
        return (struct sequence){.code = code ? code : PRESS_ESCAPE, .length = code ? 2 : 1};
    }
    size_t needed = introduced_length(bytes, length);
    if (needed > length)
        return (struct sequence){PRESS_NONE, length, .is_cut = true};
    int32_t code =
        look_up(introduced, ARRAY_LEN(introduced), bytes + INTRODUCER, needed - INTRODUCER);
    return (struct sequence){.code = code, .length = needed};
}

/* UTF-8 is tried whatever the locale says, since a C locale is mostly a mistake. */
static struct sequence decode_character(const char *bytes, size_t length)
{
    int32_t c;
    ptrdiff_t size = utf8proc_iterate((const uint8_t *)bytes, (ptrdiff_t)length, &c);
    if (size > 0)
        return (struct sequence){.code = c, .length = (size_t)size};
    uint8_t first = (uint8_t)bytes[0];
    wint_t in_locale = btowc(first);
    return (struct sequence){in_locale == WEOF ? PRESS_NONE : (int32_t)in_locale, 1,
                             .is_cut = first >= FIRST_LEADING_BYTE && length < CHARACTER_BYTES_MAX};
}

struct sequence sequence_decode(const char *bytes, size_t length)
{
    switch (bytes[0]) {
    case PRESS_ESCAPE:
        return decode_escape(bytes, length);
    case '\r':
        return (struct sequence){.code = PRESS_ENTER, .length = 1};
    case '\b':
        return (struct sequence){.code = PRESS_BACKSPACE, .length = 1};
    default:
        return decode_character(bytes, length);
    }
}
