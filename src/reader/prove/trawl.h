/*
 * Reading all that some filters match from all of a circle's relays at once, page by page, and
 * listening on for more. It knows events, and not what they mean. The office must be known.
 */
#pragma once

#include "core/nostr/event.h"
#include "reader/ask/circle.h"

enum {
    TRAWL_FILTERS_MAX = 3
};

struct trawl_terms {
    const struct filter *filters; /* are copied, without their times and limits */
    size_t filter_count;
    int64_t since[RELAYS_MAX]; /* for each listed relay */
    size_t pages_max;          /* of one filter on one relay */
    bool listens;
    bool is_private; /* a relay may keep the events from all but their key's owner */

    void *context;
    /* Is shown events that match, unverified and perhaps again. It may take them from the list. */
    void (*take)(void *context, struct event_list *events);
    /* Signs the answer to a challenge about private events, until the haul ends; or NULL. */
    struct event *(*vouch)(void *context, const struct draft *answer);
};

struct trawl;

/* Asks, and doesn't wait. */
MUST_USE struct trawl *trawl_new(struct reader *reader, const struct trawl_terms *terms,
                                 struct error *error);
void trawl_free(struct trawl *trawl);
DEFINE_OWNED(trawl)

struct haul {
    relay_set answered; /* to the end of each filter */
    relay_set guarded;  /* may have kept some back, for want of `vouch` */
    size_t relays;
    bool is_enough; /* so many have answered that "there is no more" is believed */
};

/* Waits for all relays; once enough have answered, only while the others keep sending. */
struct haul trawl_haul(struct trawl *trawl, struct patience patience);

/*
 * After that: waits until `take` has been shown more. False if a relay has hung up, or at the end.
 */
bool trawl_listen(struct trawl *trawl, struct patience patience);
