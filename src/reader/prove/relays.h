/* Events other than blocks, on the circle's listed relays. The office must be known. */
#pragma once

#include "core/nostr/event.h"
#include "reader/prove/reader.h"

/* Adds each authentic event that matches, once. True if enough relays answered. */
MUST_USE bool relays_query(struct reader *reader, const struct filter *filters, size_t count,
                           struct patience patience, struct event_list *found, struct error *error);

/* Sends it to all. ERROR_NOT_PUBLISHED unless one gives it back; `accepted` may be NULL. */
MUST_USE bool relays_publish(struct reader *reader, const struct event *event,
                             struct patience patience, size_t *accepted, struct error *error);

/* Waits for the relays that still owe an answer, so that their health and copies are known. */
void relays_settle(struct reader *reader, struct patience patience);

/*
 * The same, but it calls none silent, nor waits for one that lately was. Gives those that aren't
 * failing, and haven't answered since then, by clock_ms().
 */
relay_set relays_unheard(struct reader *reader, int64_t since_ms, struct patience patience);

/* Whether so many have lately said "rate-limited" that no block can be seen final without them. */
bool relays_are_rate_limited(struct reader *reader);
