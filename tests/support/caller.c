#include "support/caller.h"

#include "base/memory.h"
#include "base/text.h"
#include "support/puppet.h"

static void add_address(struct address_list *found, const char *text)
{
    found->count += address_parse(&found->items[found->count], text);
}

static void resolve(const char *host, struct address_list *found)
{
    if (text_equal(host, "slow.test"))
        patience_sleep((struct patience){NEVER, NULL}, (int64_t)10 * PUPPET_PATIENCE_MS);
    if (text_equal(host, "two.test"))
        add_address(found, "127.0.0.2");
    if (text_equal(host, "one.test") || text_equal(host, "two.test"))
        add_address(found, "127.0.0.1");
}

static void change(int64_t *setting, int64_t value)
{
    if (value)
        *setting = value;
}

struct caller caller_start(const struct net_setup *changes)
{
    struct net_setup setup = net_usual_setup();
    setup.resolve = resolve;
    if (changes) {
        change(&setup.address_ms, changes->address_ms);
        change(&setup.connect_ms, changes->connect_ms);
        change(&setup.call_ms, changes->call_ms);
        change(&setup.clogged_ms, changes->clogged_ms);
        change(&setup.idle_ms, changes->idle_ms);
        change(&setup.reuse_ms, changes->reuse_ms);
    }
    struct error error;
    struct net *net = net_new_with(&setup, &error);
    if (!net)
        fatal(error.message);
    return (struct caller){.net = net, .mailbox = mailbox_new(net, true)};
}

void caller_clear(struct caller *caller)
{
    message_clear(&caller->message);
    mailbox_free(caller->mailbox);
    net_free(caller->net);
}

const struct message *caller_expect(struct caller *caller, net_ticket ticket,
                                    enum message_type type)
{
    struct message *message = &caller->message;
    message_clear(message);
    if (!net_wait(caller->mailbox, patience_for(PUPPET_PATIENCE_MS, NULL), message))
        fatal("no message came");
    if (message->ticket != ticket || message->type != type)
        fatal(xasprintf("expected type %d of ticket %d, and got type %d of %d (fault: %s)", type,
                        (int)ticket, message->type, (int)message->ticket,
                        fault_name(message->fault)));
    return message;
}

enum fault caller_fault(struct caller *caller, net_ticket ticket)
{
    return caller_expect(caller, ticket, MESSAGE_FAULT)->fault;
}

net_ticket caller_query(struct caller *caller, const struct url *relay)
{
    return net_query(caller->mailbox, relay, &(struct filter){.limit = 1}, 1);
}
