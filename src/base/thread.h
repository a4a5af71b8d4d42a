/* Threads that leave signals to the main one, and locks that a scope holds. */
#pragma once

#include "base/lang.h"

#include <pthread.h>

/* Starts a thread with a small stack and with signals blocked. Failure is fatal. */
pthread_t thread_start(void *(*run)(void *), void *argument);

/* How many threads can run at once. */
size_t thread_cores(void);

/* Calls `run` for each index below `count`, on all cores if there are enough calls to pay. */
void thread_spread(size_t count, void (*run)(void *context, size_t index), void *context);

/* `LOCKED(&mutex);` holds the mutex until the scope ends. */
#define LOCKED(mutex) \
    __attribute__((cleanup(lock_release), unused)) held_lock held_ = lock_take(mutex)

typedef pthread_mutex_t *held_lock;

static inline pthread_mutex_t *lock_take(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void lock_release(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}
