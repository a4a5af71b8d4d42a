#include "node/sync/recent.h"

#include "base/memory.h"
#include "base/thread.h"

enum {
    BLOCKS_KEPT = 2 * PARCEL_MAX
};

struct recent_blocks {
    pthread_mutex_t lock;
    int64_t heights[BLOCKS_KEPT]; /* by height, going round */
    struct event *blocks[BLOCKS_KEPT];
};

struct recent_blocks *recent_blocks_new(void)
{
    struct recent_blocks *recent = xcalloc(1, sizeof *recent);
    pthread_mutex_init(&recent->lock, NULL);
    return recent;
}

void recent_blocks_free(struct recent_blocks *recent)
{
    for (size_t i = 0; i < BLOCKS_KEPT; i++)
        event_free(recent->blocks[i]);
    pthread_mutex_destroy(&recent->lock);
    free(recent);
}

void recent_blocks_add(struct recent_blocks *recent, int64_t height, struct event *block)
{
    LOCKED(&recent->lock);
    event_free(recent->blocks[height % BLOCKS_KEPT]);
    recent->blocks[height % BLOCKS_KEPT] = block;
    recent->heights[height % BLOCKS_KEPT] = height;
}

bool recent_blocks_load(struct recent_blocks *recent, struct parcel *parcel, int64_t after,
                        int64_t last)
{
    LOCKED(&recent->lock);
    for (int64_t height = after + 1; height <= min_int64(last, after + PARCEL_MAX); height++) {
        if (recent->heights[height % BLOCKS_KEPT] != height)
            break;
        parcel->events[parcel->count] = event_copy(recent->blocks[height % BLOCKS_KEPT]);
        parcel->positions[parcel->count++] = height;
    }
    return parcel->count > 0;
}
