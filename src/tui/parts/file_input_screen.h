/* Asking for a file that crosses the gap: by its name, pasted, or scanned frame by frame. */
#pragma once

#include "base/buf.h"
#include "tui/app/job.h"

struct file_input_type {
    const char *title; /* marked with N_(), like the next */
    const char *text;

    /* On a worker: reads the file into `result`. If it fails, the user can give another. */
    bool (*read)(void *result, const struct buf *file, struct job *job, struct error *error);

    /* Then, in the place of this screen: takes the result, and shows it. */
    void (*show)(void *result);

    size_t result_size;         /* it starts as zeros */
    void (*free)(void *result); /* of one that isn't shown */
};

/* `type` is kept, and must last. */
void file_input_open(const struct file_input_type *type);
