#include "tui/term/press.h"

#include "base/i18n.h"
#include "base/memory.h"

enum {
    CONTROLS_END = 0x20,
    HIGH_CONTROLS_END = 0xa0
};

bool press_is_text(int32_t code)
{
    return (code >= CONTROLS_END && code < PRESS_BACKSPACE) ||
           (code >= HIGH_CONTROLS_END && code < PRESS_UP);
}

char *press_name(int32_t code)
{
    static const struct {
        int32_t code;
        const char *name;
    } names[] = {
        {PRESS_ENTER, N_("Enter")}, {PRESS_ESCAPE, N_("Esc")}, {PRESS_TAB, N_("Tab")},
        {' ', N_("Space")},         {PRESS_LEFT, N_("Left")},  {PRESS_RIGHT, N_("Right")},
        {PRESS_UP, N_("Up")},       {PRESS_DOWN, N_("Down")},  {PRESS_DELETE, N_("Del")},
    };
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (names[i].code == code)
            return xstrdup(_(names[i].name));
    return code < CONTROLS_END ? xasprintf("^%c", code + '@') : xasprintf("%c", code);
}
