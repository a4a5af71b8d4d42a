#include "tui/app/loop.h"

#include "tui/app/backend.h"
#include "tui/app/jobs.h"
#include "tui/app/screen.h"
#include "tui/app/stack.h"
#include "tui/term/terminal.h"

#include <unistd.h>

static struct {
    const struct backend *backend;
    enum input_source source;
    struct input *input;
} loop;

bool loop_open(bool is_plain, struct error *error)
{
    loop.backend = is_plain ? &plain_backend : &window_backend;
    loop.source = is_plain ? INPUT_LINES : INPUT_KEYS;
    if (!isatty(STDIN_FILENO))
        loop.source = INPUT_SCRIPT;
    loop.input = input_new(loop.source);
    terminal_open();
    if (loop.backend->open(error))
        return true;
    loop_close();
    return false;
}

void loop_close(void)
{
    loop.backend->close();
    terminal_close();
    input_free(TAKE(loop.input));
    stack_drop_notice();
}

/* False if no screen is left. */
static bool describe(struct view *view)
{
    view_clear(view);
    struct window_size size = terminal_size();
    view->width = size.width;
    view->height = size.height;
    view->is_plain = loop.backend->is_plain;
    stack_describe(view);
    jobs_tend();
    stack_sweep();
    return !stack_is_empty();
}

/* A script can't see the screen, so its next line waits for whatever was started. */
static bool wants_input(const struct view *view)
{
    return loop.source != INPUT_SCRIPT || !(view->holds_script || jobs_are_awaited());
}

/*
 * A paste may open the screen that takes it, and what Enter does may depend on the text before it.
 */
static bool prepare_for_paste(struct view *view, struct press press)
{
    const struct action *opener = view->is_plain ? NULL : view_find_action(view, PRESS_PASTE);
    if (opener)
        opener->run(opener->argument);
    return !(opener || press.may_be_typed) || describe(view);
}

/* All that has come is acted on before anything is drawn, so that drawing never lags behind. */
static void take_presses(struct view *view)
{
    while (!input_is_empty(loop.input)) {
        struct press press = input_take(loop.input);
        if (press.code == PRESS_NONE)
            continue;
        if (!press.pasted)
            stack_drop_notice();
        else if (!prepare_for_paste(view, press))
            return;
        if (loop.backend->press(view, press) && (loop.backend->is_plain || !describe(view)))
            return;
    }
}

/* False when it is time to stop. */
static bool await_events(const struct view *view)
{
    if (!input_is_empty(loop.input) && wants_input(view))
        return true;
    unsigned events = terminal_wait(view->is_plain ? 0 : view->tick_ms, wants_input(view));
    if (events & TERMINAL_END)
        return false;
    if (events & TERMINAL_SUSPEND) {
        terminal_suspend();
        return await_events(view);
    }
    if ((events & TERMINAL_DISTURBED) && loop.backend->recover)
        loop.backend->recover();
    return !(events & TERMINAL_INPUT) || input_fill(loop.input);
}

/* Keys go to the view that was on show when they were pressed, before any job's end changes it. */
void loop_run(void)
{
    SCOPED(view) view = {0};
    while (describe(&view)) {
        loop.backend->show(&view);
        if (!await_events(&view))
            break;
        if (wants_input(&view))
            take_presses(&view);
        jobs_finish();
    }
    screen_close_all();
}
