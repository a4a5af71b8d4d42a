/* Finding by NIP-77 how a relay's events differ from a set of ours, without fetching any. */
#pragma once

#include "core/nostr/negentropy.h"
#include "net/client/net.h"

/*
 * `set` is sorted, and is ours of what the filter matches; the filter's limit isn't sent. The
 * mailbox must have no other request open. Any fault may mean that the relay lacks NIP-77, and
 * what comes is only the relay's word.
 */
MUST_USE enum fault compare_with_relay(struct mailbox *mailbox, const struct url *relay,
                                       const struct filter *filter,
                                       const struct negentropy_set *set, struct cancel *cancel,
                                       struct negentropy_difference *difference);
