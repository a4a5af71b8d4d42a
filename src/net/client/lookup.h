/* Resolving a name on a thread of its own, since the system's resolver can't be interrupted. */
#pragma once

#include "net/socket/guard.h"

/* Adds a name's addresses to an empty list. It may block, and may outlive whoever asked. */
typedef void resolver(const char *host, struct address_list *found);

void resolve_by_system(const char *host, struct address_list *found);

struct lookup;

/* `done` is called from another thread when the result is in, but never after lookup_free(). */
MUST_USE struct lookup *lookup_new(resolver *resolve, const char *host, void (*done)(void *),
                                   void *context);

/* Doesn't wait for the resolver. */
void lookup_free(struct lookup *lookup);

/* False while it is still running. */
MUST_USE bool lookup_result(struct lookup *lookup, struct address_list *found);
