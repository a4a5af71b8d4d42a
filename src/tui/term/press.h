/* A key that was pressed, or a character that was pasted. */
#pragma once

#include "base/lang.h"

#define PRESS_CONTROL(letter) ((letter) - 'a' + 1)

/* A code is a character, or one of these. */
enum {
    PRESS_NONE = 0, /* as an action's key: it is offered in numbered menus alone */
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,

    PRESS_UP = 0x110000, /* past Unicode */
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_WORD_LEFT,
    PRESS_WORD_RIGHT,
    PRESS_WORD_BACKSPACE,
    PRESS_WORD_DELETE,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_PASTE, /* as an action's key: a paste begins, and goes to the screen that it opens */
};

struct press {
    int32_t code;
    bool pasted;       /* then it is only ever text, also if it is a line break; unless: */
    bool may_be_typed; /* an unmarked Enter that ends one line: it can move on, but never confirm */
};

/* Whether the code is a character that can be typed into a field. */
bool press_is_text(int32_t code);

/* The key as the bottom of a screen names it: "p", "Enter" or "^R". */
MUST_USE char *press_name(int32_t code);
