/*
 * What a circle's operator tells its members' wallets and the ledger doesn't: the partners, the
 * clearing member, and names for members who have published none. It decides no payment.
 */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/office.h"
#include "core/nostr/filter.h"
#include "core/nostr/profile.h"

struct signpost_name {
    struct key key;
    char name[PROFILE_NAME_SIZE]; /* safe to show */
};

/* `{0}` says nothing. */
struct signpost {
    bool has_clearing;
    struct key clearing;
    char **partners; /* links, yet to be parsed */
    size_t partner_count;
    struct signpost_name *names;
    size_t name_count;
};

void signpost_clear(struct signpost *signpost);

/* Finds the circle's, which its circle key signs. */
MUST_USE struct filter signpost_filter(const struct office *office);

/* The newest that matches that filter among authentic events, or NULL. */
const struct event *signpost_newest(const struct office *office, struct event *const *events,
                                    size_t count);

/* Fills an empty one, and passes over tags that it can't read. */
void signpost_from_event(struct signpost *signpost, const struct event *event);

MUST_USE struct event *signpost_to_event(const struct signpost *signpost,
                                         const struct office *office, int64_t now);
