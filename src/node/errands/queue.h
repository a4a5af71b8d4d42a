/* Errands that wait for a thread, in the order of their coming. */
#pragma once

#include "base/clock.h"
#include "node/errands/errand.h"

struct queue;

MUST_USE struct queue *queue_new(size_t capacity);
void queue_free(struct queue *queue);

/* Never waits: if the queue is full or closed, the errand is refused as busy. */
void queue_put(struct queue *queue, struct errand *errand);

/* The date of the last note or other event that was put in, by its author's clock; or 0. */
int64_t queue_last_date(struct queue *queue);

/* NULL if none waits. */
MUST_USE struct errand *queue_take(struct queue *queue);

/* Waits until an errand is there (true) or the patience is over. */
bool queue_wait(struct queue *queue, struct patience patience);

/* For a wait on something else, which an errand cuts short. */
struct patience queue_patience(const struct queue *queue, int64_t deadline);

/* Refuses as busy those that wait. */
void queue_turn_away(struct queue *queue);

/* The same, and all that come later. */
void queue_close(struct queue *queue);
