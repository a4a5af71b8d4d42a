#include "net/client/compare.h"

enum {
    ANSWER_MS = 5000,
    ROUNDS_MAX = 1000,
    STRANGERS_MAX = 500000 /* events that only the relay has */
};

enum fault compare_with_relay(struct mailbox *mailbox, const struct url *relay,
                              const struct filter *filter, const struct negentropy_set *set,
                              struct cancel *cancel, struct negentropy_difference *difference)
{
    SCOPED(buf) next = {0};
    negentropy_open(set, &next);
    net_ticket ticket = net_reconcile(mailbox, relay, filter, next.data);
    enum fault fault = FAULT_NONE;
    for (int round = 1; next.length > 0 && !fault; round++) {
        SCOPED(message) message = {0};
        buf_truncate(&next, 0);
        if (!net_wait(mailbox, patience_for(ANSWER_MS, cancel), &message))
            fault = FAULT_SILENT;
        else if (message.type != MESSAGE_RANGES)
            fault = message.fault ? message.fault : FAULT_PROTOCOL;
        else if (!negentropy_follow(set, buf_text(&message.body), difference, &next))
            fault = FAULT_PROTOCOL;
        else if (round == ROUNDS_MAX || difference->only_ours.count > 2 * set->count ||
                 difference->only_theirs_count > STRANGERS_MAX)
            fault = FAULT_FLOOD;
        else if (next.length > 0)
            net_reconcile_on(mailbox, relay, ticket, next.data);
    }
    net_close(mailbox, ticket);
    return fault;
}
