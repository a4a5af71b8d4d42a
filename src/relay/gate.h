/*
 * The write policy at work: it looks up the facts, has them judged, counts the rations, and learns
 * from what it lets in. All that it knows is in the database, so it may be killed at any time.
 */
#pragma once

#include "relay/hosted.h"

extern const char gate_schema_1[];

struct gate;

/* The connection must outlive it. `keeps_events`: its user stores what it lets in. */
MUST_USE struct gate *gate_new(struct db *db, struct write_rules rules, bool keeps_events);
void gate_free(struct gate *gate);
DEFINE_OWNED(gate)

/* Who has brought an event. */
struct bearer {
    uint16_t client; /* clients that hash alike share a ration */
    bool is_own;     /* this process, which no client's or member's ration binds */
};

/* Call it within a transaction, which must commit before the verdict is passed on. */
struct write_verdict gate_admit(struct gate *gate, const struct event *event, struct bearer bearer,
                                int64_t now);

/* Forgets what has run out. */
void gate_tidy(struct gate *gate, int64_t now);
