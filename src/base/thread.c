#include "base/thread.h"

#include "base/error.h"
#include "base/memory.h"

#include <sched.h>
#include <signal.h>

enum {
    STACK_SIZE = 1 << 20
};

/* All but those that a thread brings on itself. */
static sigset_t outside_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(faults); i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

pthread_t thread_start(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);

    sigset_t blocked = outside_signals();
    sigset_t before;
    pthread_t thread;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (failure)
        fatal(error_text(ERROR_SYSTEM));
    return thread;
}

size_t thread_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}
