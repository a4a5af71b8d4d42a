/* A run of heights under one office, and what the relays sent for it. For one thread at a time. */
#pragma once

#include "core/ledger/block.h"
#include "core/nostr/negentropy.h"

enum {
    PAGE_HEIGHTS = 25
};

/* One text, however many relays sent it. */
struct page_candidate {
    struct buf text;
    relay_set senders;
    struct judgement judgement;
    bool is_judged;
};

struct stream_page {
    const struct office *office;
    int64_t first;
    size_t count;
    struct page_candidate *candidates; /* after judging, those with a quorum */
    size_t candidate_count;
    size_t bytes[RELAYS_MAX]; /* that each relay has added */
    relay_set answered;
    relay_set listed; /* those of them that have only listed their ids so far */
    struct negentropy_difference lists[RELAYS_MAX];
    bool has_noise;
};

void stream_page_clear(struct stream_page *page);

/* Takes an event's text. A copy of one that is there is only counted, and never parsed. */
void stream_page_add(struct stream_page *page, size_t relay, struct buf *text);

/*
 * After judging: if a relay's list is just the page's valid blocks, one at each height, it counts
 * as their sender. Otherwise it no longer counts as having answered. Either way the list is gone.
 */
void stream_page_settle_list(struct stream_page *page, size_t relay);

/* Parses and verifies what was added since the last time. Pure, and slow. */
void stream_page_judge(struct stream_page *page, struct verifiers *payers);

/* Judges a block of this height by the office, every note included. `payers` may be NULL. */
MUST_USE struct judgement stream_page_verify(const struct stream_page *page,
                                             const struct event *event, int64_t height,
                                             struct verifiers *payers);

/* Lists the heights for which the relay has given no block with a quorum, and counts them. */
size_t stream_page_lacking(const struct stream_page *page, size_t relay,
                           int64_t heights[PAGE_HEIGHTS]);
