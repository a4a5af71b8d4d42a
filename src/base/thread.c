#include "base/thread.h"

#include "base/error.h"
#include "base/memory.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    STACK_SIZE = 1 << 20,
    CALLS_A_THREAD_MIN = 16,
    HELPERS_MAX = 15,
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

struct spread {
    atomic_size_t next;
    size_t count;
    void (*run)(void *context, size_t index);
    void *context;
};

static void *run_share(void *argument)
{
    struct spread *spread = argument;
    for (size_t index = spread->next++; index < spread->count; index = spread->next++)
        spread->run(spread->context, index);
    return NULL;
}

void thread_spread(size_t count, void (*run)(void *context, size_t index), void *context)
{
    struct spread spread = {.count = count, .run = run, .context = context};
    size_t threads = min_size(count / CALLS_A_THREAD_MIN, thread_cores());
    size_t helper_count = min_size(max_size(threads, 1) - 1, HELPERS_MAX);
    pthread_t helpers[HELPERS_MAX];
    for (size_t i = 0; i < helper_count; i++)
        helpers[i] = thread_start(run_share, &spread);
    run_share(&spread);
    for (size_t i = 0; i < helper_count; i++)
        pthread_join(helpers[i], NULL);
}
