#include "tui/term/terminal.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    FAREWELL_SIZE = 256,
    USUAL_WIDTH = 80,
    USUAL_HEIGHT = 24,
};

static const int handled_signals[] = {
    SIGWINCH, SIGCONT, SIGTSTP, SIGINT, SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
    SIGUSR2,  SIGALRM, SIGXCPU, SIGBUS, SIGSEGV, SIGABRT, SIGFPE,  SIGILL,
};

/* There is one terminal, and signal handlers must reach it. */
static struct {
    bool has_modes;
    struct termios modes_before;
    struct sigaction handlers_before[NSIG];
    char farewell[FAREWELL_SIZE];
    atomic_bool is_taken;
    atomic_uint events;
    struct cancel *bell; /* never freed: a job that outlasts the screens may still ring it */
} terminal;

void terminal_write(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(STDOUT_FILENO, text, left);
        if (written < 0 && errno != EINTR)
            return;
        text += max_int64(written, 0);
        left -= (size_t)max_int64(written, 0);
    }
}

void terminal_set_farewell(const char *text)
{
    text_copy(terminal.farewell, sizeof terminal.farewell, text);
}

static void take(void)
{
    struct termios modes = terminal.modes_before;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL | IEXTEN);
    modes.c_lflag |= ISIG;
    modes.c_iflag &= ~(tcflag_t)(ICRNL | IXON);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    terminal.is_taken = true;
    if (terminal.has_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

/* Safe in a signal handler. What was typed ahead, perhaps a passphrase, never reaches the shell. */
static void restore(void)
{
    if (!atomic_exchange(&terminal.is_taken, false))
        return;
    terminal_write(terminal.farewell);
    if (terminal.has_modes) {
        tcflush(STDIN_FILENO, TCIFLUSH);
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes_before);
    }
}

/* 0 for a signal that the program can't go on after. */
static unsigned event_of(int signal_number)
{
    switch (signal_number) {
    case SIGWINCH:
    case SIGCONT:
        return TERMINAL_DISTURBED;
    case SIGTSTP:
        return TERMINAL_SUSPEND;
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
    case SIGQUIT:
        return TERMINAL_END;
    default:
        return 0;
    }
}

static void post(unsigned event)
{
    terminal.events |= event;
    cancel_raise(terminal.bell);
}

static void on_signal(int signal_number)
{
    int saved_errno = errno;
    unsigned event = event_of(signal_number);
    /* At a second Ctrl-C the main thread must be stuck. */
    if (event == 0 || (signal_number == SIGINT && (terminal.events & TERMINAL_END))) {
        restore();
        sigaction(signal_number, &terminal.handlers_before[signal_number], NULL);
        raise(signal_number);
    }
    post(event);
    errno = saved_errno;
}

static void handle(int signal_number)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(signal_number, &action, &terminal.handlers_before[signal_number]);
}

void terminal_open(void)
{
    terminal.bell = cancel_new();
    terminal.has_modes = tcgetattr(STDIN_FILENO, &terminal.modes_before) == 0;
    for (size_t i = 0; i < ARRAY_LEN(handled_signals); i++)
        handle(handled_signals[i]);
    fatal_set_hook(restore);
    take();
}

void terminal_close(void)
{
    restore();
    fatal_set_hook(NULL);
    for (size_t i = 0; i < ARRAY_LEN(handled_signals); i++)
        sigaction(handled_signals[i], &terminal.handlers_before[handled_signals[i]], NULL);
    /* A window that closes sends it more than once, and there may be more to clear up. */
    signal(SIGHUP, SIG_IGN);
}

void terminal_suspend(void)
{
    restore();
    sigaction(SIGTSTP, &terminal.handlers_before[SIGTSTP], NULL);
    raise(SIGTSTP);
    handle(SIGTSTP);
    post(TERMINAL_DISTURBED);
}

struct window_size terminal_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        return (struct window_size){USUAL_WIDTH, USUAL_HEIGHT};
    return (struct window_size){size.ws_col, size.ws_row};
}

unsigned terminal_wait(int64_t ms, bool wants_input)
{
    struct pollfd watched[] = {
        {.fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN},
        {.fd = cancel_fd(terminal.bell), .events = POLLIN},
    };
    poll(watched, ARRAY_LEN(watched), ms > 0 ? (int)min_int64(ms, INT32_MAX) : -1);
    cancel_lower(terminal.bell);
    unsigned events = atomic_exchange(&terminal.events, 0);
    /* A shell puts its own modes back while the program is stopped. */
    if ((events & TERMINAL_DISTURBED) && !(events & TERMINAL_END))
        take();
    return watched[0].revents ? events | TERMINAL_INPUT : events;
}

void terminal_wake(void)
{
    post(TERMINAL_WOKEN);
}
