#include "reader/stream/stream_judges.h"

#include "base/memory.h"
#include "base/thread.h"

enum {
    AWAIT_NS = 10000000,
    NS_PER_SECOND = 1000000000
};

struct judging {
    struct stream_page *page; /* NULL for a free place */
    bool is_taken;
};

struct judges {
    pthread_t threads[PAGES_AT_ONCE];
    size_t thread_count;

    pthread_mutex_t lock;
    pthread_cond_t submitted;
    pthread_cond_t finished;
    struct judging tasks[PAGES_AT_ONCE];
    bool stopping;
};

static struct judging *task_of(struct judges *judges, const struct stream_page *page)
{
    for (size_t i = 0; i < PAGES_AT_ONCE; i++)
        if (judges->tasks[i].page == page)
            return &judges->tasks[i];
    return NULL;
}

static struct judging *lowest_waiting(struct judges *judges)
{
    struct judging *lowest = NULL;
    for (struct judging *task = judges->tasks; task < judges->tasks + PAGES_AT_ONCE; task++)
        if (task->page && !task->is_taken && (!lowest || task->page->first < lowest->page->first))
            lowest = task;
    return lowest;
}

/* NULL when it is time to stop. */
static struct judging *take_task(struct judges *judges)
{
    LOCKED(&judges->lock);
    while (!judges->stopping) {
        struct judging *task = lowest_waiting(judges);
        if (task) {
            task->is_taken = true;
            return task;
        }
        pthread_cond_wait(&judges->submitted, &judges->lock);
    }
    return NULL;
}

static void finish_task(struct judges *judges, struct judging *task)
{
    LOCKED(&judges->lock);
    *task = (struct judging){0};
    pthread_cond_signal(&judges->finished);
}

static void *work(void *argument)
{
    struct judges *judges = argument;
    SCOPED(verifiers) payers = {0};
    for (struct judging *task; (task = take_task(judges)); finish_task(judges, task))
        stream_page_judge(task->page, &payers);
    return NULL;
}

struct judges *judges_new(void)
{
    struct judges *judges = xmalloc(sizeof *judges);
    *judges = (struct judges){.thread_count = min_size(thread_cores(), PAGES_AT_ONCE),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .submitted = PTHREAD_COND_INITIALIZER,
                              .finished = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < judges->thread_count; i++)
        judges->threads[i] = thread_start(work, judges);
    return judges;
}

static void stop(struct judges *judges)
{
    LOCKED(&judges->lock);
    judges->stopping = true;
    pthread_cond_broadcast(&judges->submitted);
}

void judges_free(struct judges *judges)
{
    stop(judges);
    for (size_t i = 0; i < judges->thread_count; i++)
        pthread_join(judges->threads[i], NULL);
    pthread_cond_destroy(&judges->submitted);
    pthread_cond_destroy(&judges->finished);
    pthread_mutex_destroy(&judges->lock);
    free(judges);
}

void judges_submit(struct judges *judges, struct stream_page *page)
{
    LOCKED(&judges->lock);
    task_of(judges, NULL)->page = page;
    pthread_cond_signal(&judges->submitted);
}

static struct timespec soon(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long ns = now.tv_nsec + AWAIT_NS;
    return (struct timespec){.tv_sec = now.tv_sec + ns / NS_PER_SECOND,
                             .tv_nsec = ns % NS_PER_SECOND};
}

bool judges_await(struct judges *judges, const struct stream_page *page)
{
    struct timespec until = soon();
    LOCKED(&judges->lock);
    if (task_of(judges, page))
        pthread_cond_clockwait(&judges->finished, &judges->lock, CLOCK_MONOTONIC, &until);
    return !task_of(judges, page);
}
