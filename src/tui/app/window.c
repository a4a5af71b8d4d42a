/* The full-screen back end: paints pages with ncurses. */
#include "tui/app/backend.h"

#include "base/environment.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/window_keys.h"
#include "tui/term/capability.h"
#include "tui/term/terminal.h"
#include "tui/view/page.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <unistd.h>

/* Bracketed paste, and the wheel as arrow keys where the mouse itself is left to the terminal. */
#define MODES_ON "\033[?2004h\033[?1007h"
#define MODES_OFF "\033[?2004l\033[?1007l"
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1000l\033[?1006l"

enum {
    PAIR_GOOD = 1,
    PAIR_WARNING,
    PAIR_BAD,
    PAIR_KEY,
    PAIR_PAPER,
};

/* Of 256 colours, those that no theme changes. The last three are legible on black and on white. */
enum {
    MANY_COLOURS = 256,
    TRUE_BLACK = 16,
    TRUE_WHITE = 231,
    AMBER = 166,
    FOREST = 28,
    TEAL = 30,
};

static struct {
    SCREEN *screen;
    attr_t looks[STYLE_COUNT];
    size_t step;
    bool has_mouse;
    size_t link_line;
    char *link; /* as it was last written unbroken */
} window;

static void add_colours(void)
{
    bool many = COLORS >= MANY_COLOURS;
    init_pair(PAIR_GOOD, many ? FOREST : COLOR_GREEN, -1);
    init_pair(PAIR_WARNING, many ? AMBER : COLOR_MAGENTA, -1);
    init_pair(PAIR_BAD, COLOR_RED, -1);
    init_pair(PAIR_KEY, many ? TEAL : COLOR_CYAN, -1);
    window.looks[STYLE_GOOD] = (attr_t)COLOR_PAIR(PAIR_GOOD);
    window.looks[STYLE_WARNING] = (attr_t)COLOR_PAIR(PAIR_WARNING);
    window.looks[STYLE_BAD] |= (attr_t)COLOR_PAIR(PAIR_BAD);
    window.looks[STYLE_BANNER] |= (attr_t)COLOR_PAIR(PAIR_BAD);
    window.looks[STYLE_KEY] |= (attr_t)COLOR_PAIR(PAIR_KEY);
    window.looks[STYLE_ORNAMENT] = (attr_t)COLOR_PAIR(PAIR_KEY);
}

/* A scanner needs black on white, so NO_COLOR doesn't apply to it. */
static void add_paper(void)
{
    bool many = COLORS >= MANY_COLOURS;
    init_pair(PAIR_PAPER, many ? TRUE_BLACK : COLOR_BLACK, many ? TRUE_WHITE : COLOR_WHITE);
    window.looks[STYLE_PAPER] = (attr_t)COLOR_PAIR(PAIR_PAPER);
    window.looks[STYLE_INK] = (attr_t)COLOR_PAIR(PAIR_PAPER) | A_REVERSE;
}

/* The terminal's own background stays, whether it is light or dark. */
static void choose_looks(void)
{
    static const attr_t without_colour[STYLE_COUNT] = {
        [STYLE_STRONG] = A_BOLD,   [STYLE_QUIET] = A_DIM,
        [STYLE_WARNING] = A_BOLD,  [STYLE_BAD] = A_BOLD,
        [STYLE_KEY] = A_BOLD,      [STYLE_BANNER] = A_REVERSE | A_BOLD,
        [STYLE_CLOCK] = A_DIM,     [STYLE_SELECTED] = A_REVERSE,
        [STYLE_PAPER] = A_REVERSE, [STYLE_TYPED] = A_UNDERLINE,
    };
    memcpy(window.looks, without_colour, sizeof window.looks);
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR)
        return;
    add_paper();
    if (!environment_value("NO_COLOR"))
        add_colours();
}

static void set_farewell(void)
{
    AUTO_FREE char *farewell = xasprintf("%s\033[m\033[H\033[J%s%s", MODES_OFF MOUSE_OFF,
                                         capability_text("cnorm"), capability_text("rmcup"));
    terminal_set_farewell(farewell);
}

static void recover(void)
{
    struct window_size size = terminal_size();
    resize_term((int)size.height, (int)size.width);
    terminal_write(capability_text("smcup"));
    terminal_write(MODES_ON MOUSE_OFF);
    window.has_mouse = false;
    window.link_line = NOWHERE;
    curs_set(1);
    clearok(curscr, true);
}

static bool open_window(struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return failf(error, ERROR_NEEDS_TERMINAL,
                     _("The full-screen wallet needs a terminal. Run \"krog --plain\" for "
                       "numbered menus, or \"krog --help\" for the commands."));
    window.screen = capability_has_screens() ? newterm(NULL, stdout, stdin) : NULL;
    if (!window.screen)
        return failf(
            error, ERROR_NEEDS_TERMINAL,
            _("This terminal can't show full screens, or TERM doesn't name it. Run "
              "\"krog --plain\" for numbered menus, or \"krog --help\" for the commands."));
    typeahead(-1);
    choose_looks();
    set_farewell();
    refresh();
    recover();
    return true;
}

/* The farewell leaves the screen, so that every way out is the same. */
static void close_window(void)
{
    if (window.screen)
        delscreen(TAKE(window.screen));
    free(TAKE(window.link));
}

static void paint(const struct page *page)
{
    erase();
    for (size_t y = 0; y < page->lines.count && move((int)y, 0) == OK; y++) {
        const struct row *line = &page->lines.items[y];
        clrtoeol();
        for (size_t i = 0; i < line->count; i++) {
            attrset((int)window.looks[line->spans[i].style]);
            addstr(line->spans[i].text);
        }
        attrset(A_NORMAL);
    }
    bool has_cursor = page->cursor_line != NOWHERE;
    curs_set(has_cursor);
    move(has_cursor ? (int)page->cursor_line : 0, has_cursor ? (int)page->cursor_column : 0);
    refresh();
}

/* Written again in one piece, a link is wrapped by the terminal, which then selects it whole. */
static void unbreak_link(const struct page *page)
{
    bool is_written = page->link_line == window.link_line && text_equal(page->link, window.link);
    window.link_line = page->link_line;
    if (page->link_line == NOWHERE || is_written)
        return;
    free(window.link);
    window.link = xstrdup(page->link);
    AUTO_FREE char *text = xasprintf("\0337\033[%zu;1H%s\0338", page->link_line + 1, page->link);
    terminal_write(text);
}

/* Taking the mouse spoils selecting, so it is taken only where the wheel has work to do. */
static void set_mouse(const struct page *page)
{
    bool wanted = page->scrolls && !page->link;
    if (wanted != window.has_mouse)
        terminal_write(wanted ? MOUSE_ON : MOUSE_OFF);
    window.has_mouse = wanted;
}

static void show(const struct view *view)
{
    SCOPED(page) page = page_lay_out(view);
    window.step = page.step;
    set_mouse(&page);
    paint(&page);
    unbreak_link(&page);
}

static bool take_press(const struct view *view, struct press press)
{
    if (press.code == PRESS_CONTROL('l'))
        recover();
    return window_press(view, press, window.step);
}

const struct backend window_backend = {
    .open = open_window,
    .close = close_window,
    .recover = recover,
    .show = show,
    .press = take_press,
};
