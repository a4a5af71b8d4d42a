/* Whatever may wait for the network, a passphrase's key or a long query runs on a worker thread. */
#pragma once

#include "base/clock.h"
#include "tui/view/view.h"

struct job;
struct wallet;

/* `state` is that of the screen which starts the job, and outlives the job. */
struct job_type {
    /* On the worker. */
    bool (*work)(void *state, struct job *job, struct error *error);

    /*
     * Then on the main thread, unless the screen has been closed. `error` is NULL after success.
     * Work that is cancelled may still succeed.
     */
    void (*done)(void *state, const struct error *error);

    bool endless; /* has no time-out; else it has that of a command */
};

/*
 * Runs a job for the top screen, and covers that with `title`, the progress and "Esc cancel" until
 * it ends. Meanwhile the work has the screen's state to itself.
 */
void job_run(const struct job_type *type, const char *title);

/*
 * Runs a job behind the top screen, which stays in use: until `done`, leave alone what the work
 * touches, and mind that by then another screen may be on top. Closing the screen cancels it.
 */
void job_start(const struct job_type *type);

/* The same for the screen with this state, which may be covered; or for a part of the top one's. */
void job_start_on(const struct job_type *type, void *state);

/* Calls `then` on the main thread after a while, unless the screen has been closed. */
void job_after(int64_t ms, action_fn *then, void *state);

/* For the work */

struct patience job_patience(const struct job *job);

/* The open home, through a connection that is this job's alone; NULL after an error. */
struct wallet *job_wallet(struct job *job, struct error *error);

/* Says how far it has come, in words, and with a bar unless `total` is 0. */
void job_report(struct job *job, size_t done, size_t total, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* For `done`: copies the error for view_error(), or clears it after success or cancelling. */
void job_keep_error(struct error *kept, const struct error *error);
