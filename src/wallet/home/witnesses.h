/* What a wallet can see of the witnesses at work. The office must be known. */
#pragma once

#include "reader/prove/reader.h"

enum {
    RECENT_BLOCKS = 20
};

/* Among the stored of the newest RECENT_BLOCKS of the present office. */
struct shares {
    size_t blocks;
    size_t signed_by[SIGNERS_MAX]; /* in the office's order. A block needs only the quickest */
};

struct shares shares_recall(struct reader *reader);

/* Fetches those blocks, as far as the patience allows, if there is more than one witness. */
void shares_fetch(struct reader *reader, struct patience patience);

/* Passes on the witnesses' authentic messages as they come, until `hear` is true. */
void witnesses_listen(struct reader *reader, const char *topic, struct patience patience,
                      bool (*hear)(void *context, const struct event *message), void *context);

/* Listens for minutes, unless all are heard sooner. Gives how many have shown that they run. */
size_t witnesses_count_present(struct reader *reader, struct patience patience);
