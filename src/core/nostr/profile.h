/* A member's kind 0, the only place where a name is written. */
#pragma once

#include "core/nostr/event.h"
#include "core/nostr/words.h"

enum {
    PROFILE_NAME_SIZE = 256,
    PROFILE_ABOUT_SIZE = 1001,
    PROFILE_SIZE_MAX = 32768 /* of its content */
};

struct profile {
    struct key key;
    char name[PROFILE_NAME_SIZE];   /* its `name`, else `display_name`; safe to show */
    char about[PROFILE_ABOUT_SIZE]; /* on one line, and safe to show */
    struct words words;
};

/* Judges the form, but neither the id nor the signature. */
MUST_USE bool profile_from_event(struct profile *profile, const struct event *event);

/* The unsigned kind 0 with only this name. It keeps the rest of any `old`, and is later. */
MUST_USE struct event *profile_to_event(const struct key *author, const char *name,
                                        const struct event *old, int64_t now);

/* The same profile, unsigned, with this description. An empty one takes it away. */
MUST_USE struct event *profile_described(const struct event *profile, const char *about);
