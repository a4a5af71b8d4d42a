#include "tui/term/capability.h"

#include <curses.h>
#include <term.h>
#include <unistd.h>

bool capability_has_screens(void)
{
    int problem;
    if (setupterm(NULL, STDOUT_FILENO, &problem) != OK)
        return false;
    bool can_move = capability_text("cup")[0];
    del_curterm(cur_term);
    return can_move;
}

const char *capability_text(const char *name)
{
    const char *text = tigetstr(name);
    return text && (intptr_t)text != -1 ? text : "";
}
