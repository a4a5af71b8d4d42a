#include "base/process.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/memory.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ARENAS_MAX = 2
};

/* Else the first file opened would take the place of a closed one, and be printed into. */
static void fill_standard_files(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            fatal(error_text(ERROR_SYSTEM));
}

void process_init(void)
{
    i18n_init();
    fill_standard_files();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Each arena reserves 64 MB of address space. */
    mallopt(M_ARENA_MAX, ARENAS_MAX);
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 || sodium_init() < 0)
        fatal(error_text(ERROR_SYSTEM));
}

/* A signal's handler has no argument to bring it. */
static struct cancel *interrupted;

static void on_interrupt(int number)
{
    (void)number;
    cancel_raise(interrupted);
}

static void handle_interrupts(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        bool under_nohup = numbers[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = handler}, NULL);
    }
}

struct cancel *process_catch_interrupts(void)
{
    if (!interrupted)
        interrupted = cancel_new();
    handle_interrupts(on_interrupt);
    return interrupted;
}

void process_release_interrupts(void)
{
    handle_interrupts(SIG_DFL);
}
