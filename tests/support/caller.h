/* A net with a mailbox, for tests that talk to servers of their own on loopback. */
#pragma once

#include "net/client/setup.h"

struct caller {
    struct net *net;
    struct mailbox *mailbox; /* with allow_local */
    struct message message;  /* the last that was awaited */
};

/*
 * Its resolver knows one.test (127.0.0.1), two.test (127.0.0.2, then 127.0.0.1) and slow.test,
 * which takes longer than any test. `changes` may be NULL; its fields that aren't 0 are used.
 */
struct caller caller_start(const struct net_setup *changes);
void caller_clear(struct caller *caller);

/* The next message, which must be of this ticket and type. */
const struct message *caller_expect(struct caller *caller, net_ticket ticket,
                                    enum message_type type);
enum fault caller_fault(struct caller *caller, net_ticket ticket);

/* Asks for at most one event of any kind. */
net_ticket caller_query(struct caller *caller, const struct url *relay);
