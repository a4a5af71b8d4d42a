#include "node/errands/queue.h"

#include "base/memory.h"
#include "base/thread.h"

struct queue {
    pthread_mutex_t lock;
    struct cancel *filled; /* raised while the ring holds anything */
    struct errand **ring;
    size_t capacity;
    size_t first;
    size_t count;
    bool closed;
    int64_t last_date;
};

struct queue *queue_new(size_t capacity)
{
    struct queue *queue = xcalloc(1, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    queue->filled = cancel_new();
    queue->ring = xcalloc(capacity, sizeof *queue->ring);
    queue->capacity = capacity;
    return queue;
}

void queue_free(struct queue *queue)
{
    queue_close(queue);
    cancel_free(queue->filled);
    pthread_mutex_destroy(&queue->lock);
    free(queue->ring);
    free(queue);
}

static bool append(struct queue *queue, struct errand *errand)
{
    LOCKED(&queue->lock);
    if (queue->closed || queue->count == queue->capacity)
        return false;
    if (errand->event)
        queue->last_date = errand->event->created_at;
    queue->ring[(queue->first + queue->count) % queue->capacity] = errand;
    if (++queue->count == 1)
        cancel_raise(queue->filled);
    return true;
}

void queue_put(struct queue *queue, struct errand *errand)
{
    if (!append(queue, errand))
        errand_refuse(errand, ERROR_BUSY);
}

int64_t queue_last_date(struct queue *queue)
{
    LOCKED(&queue->lock);
    return queue->last_date;
}

struct errand *queue_take(struct queue *queue)
{
    LOCKED(&queue->lock);
    if (queue->count == 0)
        return NULL;
    struct errand *errand = queue->ring[queue->first];
    queue->first = (queue->first + 1) % queue->capacity;
    if (--queue->count == 0)
        cancel_lower(queue->filled);
    return errand;
}

bool queue_wait(struct queue *queue, struct patience patience)
{
    return patience_wait(patience, cancel_fd(queue->filled));
}

struct patience queue_patience(const struct queue *queue, int64_t deadline)
{
    return (struct patience){deadline, queue->filled};
}

void queue_turn_away(struct queue *queue)
{
    for (struct errand *errand; (errand = queue_take(queue));)
        errand_refuse(errand, ERROR_BUSY);
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_mutex_unlock(&queue->lock);
    queue_turn_away(queue);
}
