#include "tui/app/screen.h"

#include "base/environment.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/stack.h"
#include "tui/term/terminal.h"

#include <sodium.h>
#include <stdatomic.h>

struct screen {
    const struct screen_type *type;
    void *state;
    uint64_t number;
    struct place place;
    size_t holds;
    bool is_step;
    bool is_closed;
    struct screen *next; /* below it, or among the closed */
};

static struct {
    struct screen *top;
    struct screen *closed;
    uint64_t opened;
    atomic_bool is_stale;
    struct field *edited;
    struct row notice;
    const struct screen_type *frame;
} stack;

void screen_open(const struct screen_type *type, void *state)
{
    struct screen *screen = xmalloc(sizeof *screen);
    *screen = (struct screen){type, state, ++stack.opened, .next = stack.top};
    stack.top = screen;
    stack.is_stale = true;
}

void screen_open_step(const struct screen_type *type, void *state)
{
    screen_open(type, state);
    stack.top->is_step = true;
}

static void close_at(struct screen **link)
{
    struct screen *screen = *link;
    *link = screen->next;
    screen->is_closed = true;
    screen->next = stack.closed;
    stack.closed = screen;
    stack.edited = NULL;
    stack.is_stale = true;
}

void screen_close(void)
{
    if (stack.top)
        close_at(&stack.top);
}

void screen_back(void *state)
{
    (void)state;
    screen_close();
}

void screen_back_to(const void *state)
{
    while (stack.top && stack.top->next && (!state || stack.top->state != state))
        screen_close();
}

void screen_close_steps(void)
{
    while (stack.top && stack.top->is_step)
        screen_close();
}

void screen_close_all(void)
{
    while (stack.top)
        screen_close();
}

/* It points to NULL if no open screen has this state. */
static struct screen **link_to(const void *state)
{
    struct screen **link = &stack.top;
    while (*link && (*link)->state != state)
        link = &(*link)->next;
    return link;
}

void stack_remove(const void *state)
{
    struct screen **link = link_to(state);
    if (*link)
        close_at(link);
}

void screen_focus(size_t index)
{
    stack.top->place.focus = index;
    stack.top->place.follows = true;
}

void screen_notice(enum style style, const char *format, ...)
{
    row_clear(&stack.notice);
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(&stack.notice, style, format, arguments);
    va_end(arguments);
}

void stack_drop_notice(void)
{
    row_clear(&stack.notice);
}

void screen_bell(void)
{
    terminal_write("\a");
}

void screen_copy(const char *text)
{
    const char *terminal = environment_value("TERM");
    if (!terminal || text_equal(terminal, "dumb") || text_equal(terminal, "linux"))
        return;
    size_t size = sodium_base64_encoded_len(strlen(text), sodium_base64_VARIANT_ORIGINAL);
    AUTO_FREE char *encoded = xmalloc(size);
    sodium_bin2base64(encoded, size, (const uint8_t *)text, strlen(text),
                      sodium_base64_VARIANT_ORIGINAL);
    AUTO_FREE char *request = xasprintf("\033]52;c;%s\033\\", encoded);
    terminal_write(request);
}

void screen_wake(void)
{
    stack.is_stale = true;
    terminal_wake();
}

void stack_set_frame(const struct screen_type *frame)
{
    stack.frame = frame;
}

bool stack_is_empty(void)
{
    return !stack.top;
}

enum edit stack_edit(struct field *field, struct press press)
{
    enum edit result = field_edit(field, press);
    if (result == EDIT_CHANGED && field->changed)
        stack.edited = field;
    if (press.pasted && press.code == PRESS_ENTER && (press.may_be_typed || !field->keeps_lines))
        screen_notice(STYLE_WARNING, _("Pasted. Press Enter yourself to go on."));
    if (result == EDIT_FULL)
        screen_notice(STYLE_BAD, _("That is too long for the field, so its end was left out."));
    return result;
}

/* Either callback may open or close screens. */
static void catch_up(void)
{
    struct field *edited = TAKE(stack.edited);
    if (edited)
        edited->changed(stack.top->state);
    for (uint64_t refreshed = 0; stack.top && stack.top->number != refreshed;) {
        refreshed = stack.top->number;
        if (!atomic_exchange(&stack.is_stale, false))
            return;
        stack.frame->refresh(NULL);
        if (stack.top->type->refresh)
            stack.top->type->refresh(stack.top->state);
    }
}

void stack_describe(struct view *view)
{
    catch_up();
    struct screen *top = stack.top;
    if (!top)
        return;
    view->screen_number = top->number;
    view->state = top->state;
    view->place = &top->place;
    stack.frame->describe(NULL, view);
    top->type->describe(top->state, view);
    if (!view_find_field(view, top->place.focus))
        top->place.focus = 0;
    if (!view_find_action(view, PRESS_ESCAPE) && (top->next || !view_find_action(view, 'q')))
        view_action(view, PRESS_ESCAPE, top->next ? _("back") : _("quit"), screen_back);
    if (stack.notice.count > 0)
        row_add(&view->notice, stack.notice.spans[0].style, "%s", stack.notice.spans[0].text);
}

void stack_sweep(void)
{
    for (struct screen **link = &stack.closed; *link;) {
        struct screen *screen = *link;
        if (screen->holds > 0) {
            link = &screen->next;
            continue;
        }
        *link = screen->next;
        if (screen->type->free)
            screen->type->free(screen->state);
        free(screen);
    }
}

struct screen *stack_hold(const void *state)
{
    struct screen *screen = *link_to(state) ? *link_to(state) : stack.top;
    screen->holds++;
    return screen;
}

void screen_release(struct screen *screen)
{
    screen->holds--;
}

bool screen_is_closed(const struct screen *screen)
{
    return screen->is_closed;
}

void *stack_top_state(void)
{
    return stack.top ? stack.top->state : NULL;
}
