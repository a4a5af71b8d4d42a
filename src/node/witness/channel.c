#include "node/witness/channel.h"

#include "base/memory.h"

#include <sodium.h>

enum {
    RENEW_MS = 20000, /* which finds out a connection that has died in silence */
    ANSWER_MS = 10000,
    RETRY_FIRST_MS = 100,
    RETRY_MOST_MS = 2000,
    SEEN_SLOTS = 2048,
    SKIPPED_MAX = 64 /* in one call, so that no relay can keep the caller from its timers */
};

struct channel_lane {
    net_ticket standing; /* or 0 */
    net_ticket renewal;  /* takes its place at its EOSE; or 0 */
    int64_t due;         /* by clock_ms(): to renew, or to give a renewal up */
    size_t failures;

    net_ticket inquiry; /* or 0 */
    int64_t asked_at;
    int64_t answered_for; /* the `asked_at` of the last that it answered, or -1 */
};

struct seen_messages {
    uint64_t fingerprint;
    int64_t height; /* of a block */
};

struct witness_channel {
    struct office *office;
    const struct signer *signer;
    struct mailbox *mailbox;
    struct filter_list filters;
    struct channel_lane lanes[RELAYS_MAX];
    uint8_t hash_key[crypto_shorthash_KEYBYTES];
    struct seen_messages seen[SEEN_SLOTS];
};

static const struct url *url_of(const struct witness_channel *channel,
                                const struct channel_lane *lane)
{
    return &channel->office->relays[lane - channel->lanes].url;
}

static bool is_up(const struct channel_lane *lane)
{
    return lane->standing || lane->renewal;
}

static void drop(struct witness_channel *channel, struct channel_lane *lane)
{
    net_close(channel->mailbox, lane->standing);
    net_close(channel->mailbox, lane->renewal);
    net_close(channel->mailbox, lane->inquiry);
    lane->standing = lane->renewal = lane->inquiry = 0;
    lane->due = clock_ms() + backoff_ms(++lane->failures, RETRY_FIRST_MS, RETRY_MOST_MS);
}

/* Gives when it must be called again. */
static int64_t tend(struct witness_channel *channel)
{
    int64_t now = clock_ms();
    int64_t next = NEVER;
    for (size_t i = 0; i < channel->office->relay_count; i++) {
        struct channel_lane *lane = &channel->lanes[i];
        if (lane->due <= now && lane->renewal) {
            drop(channel, lane);
            net_hang_up(channel->mailbox, url_of(channel, lane));
        } else if (lane->due <= now) {
            lane->renewal = net_subscribe(channel->mailbox, url_of(channel, lane),
                                          channel->filters.items, channel->filters.count);
            lane->due = now + ANSWER_MS;
        }
        next = min_int64(next, lane->due);
    }
    return next;
}

struct witness_channel *witness_channel_new(const struct node_setup *setup,
                                            const struct office *office,
                                            const struct signer *signer,
                                            struct filter_list *filters)
{
    struct witness_channel *channel = xcalloc(1, sizeof *channel);
    channel->office = office_share(office);
    channel->signer = signer;
    channel->mailbox = mailbox_new(setup->net, setup->allow_local);
    mailbox_keep_text(channel->mailbox);
    channel->filters = *filters;
    *filters = (struct filter_list){0};
    crypto_shorthash_keygen(channel->hash_key);
    for (size_t i = 0; i < RELAYS_MAX; i++)
        channel->lanes[i].answered_for = -1;
    tend(channel);
    return channel;
}

void witness_channel_free(struct witness_channel *channel)
{
    mailbox_free(channel->mailbox);
    filter_list_clear(&channel->filters);
    office_free(channel->office);
    free(channel);
}

void witness_channel_publish(struct witness_channel *channel, const struct event *event)
{
    for (size_t i = 0; i < channel->office->relay_count; i++)
        if (is_up(&channel->lanes[i]))
            net_publish(channel->mailbox, &channel->office->relays[i].url, event);
}

void witness_channel_say(struct witness_channel *channel, const struct draft *draft)
{
    OWNED(event) *event = draft_event(draft, signer_key(channel->signer));
    signer_sign_event(channel->signer, event);
    witness_channel_publish(channel, event);
}

void heard_clear(struct heard *heard)
{
    event_release(&heard->event);
    *heard = (struct heard){0};
}

static struct channel_lane *lane_of(struct witness_channel *channel, net_ticket ticket)
{
    for (size_t i = 0; i < channel->office->relay_count; i++) {
        struct channel_lane *lane = &channel->lanes[i];
        if (ticket == lane->standing || ticket == lane->renewal || ticket == lane->inquiry)
            return lane;
    }
    return NULL;
}

/* False for a copy that tells nothing. What an inquiry brings is wanted even if it came before. */
static bool take_event(struct witness_channel *channel, const struct message *message,
                       bool was_asked, struct heard *heard)
{
    const struct buf *text = &message->body;
    crypto_shorthash((uint8_t *)&heard->fingerprint, (const uint8_t *)buf_text(text), text->length,
                     channel->hash_key);
    struct seen_messages *seen = &channel->seen[heard->fingerprint % SEEN_SLOTS];
    if (seen->fingerprint == heard->fingerprint && (seen->height > 0 || !was_asked)) {
        heard->height = seen->height;
        return seen->height > 0;
    }
    heard->event = event_parse(buf_text(text), text->length);
    if (heard->event && heard->event->kind == KIND_WITNESS_MESSAGE)
        *seen = (struct seen_messages){heard->fingerprint, 0};
    return heard->event != NULL;
}

static void take_end(struct witness_channel *channel, struct channel_lane *lane,
                     const struct message *message)
{
    if (message->ticket == lane->inquiry) {
        lane->inquiry = 0;
        if (message->type == MESSAGE_EOSE)
            lane->answered_for = lane->asked_at;
    } else if (message->type != MESSAGE_EOSE) {
        drop(channel, lane);
    } else if (message->ticket == lane->renewal) {
        net_close(channel->mailbox, lane->standing);
        lane->standing = lane->renewal;
        lane->renewal = 0;
        lane->failures = 0;
        lane->due = clock_ms() + RENEW_MS;
    }
}

bool witness_channel_hear(struct witness_channel *channel, struct patience patience,
                          struct heard *heard)
{
    patience.deadline = min_int64(patience.deadline, tend(channel));
    for (size_t skipped = 0; skipped < SKIPPED_MAX; skipped++) {
        SCOPED(message) message = {0};
        if (!net_poll(channel->mailbox, &message) &&
            !net_wait(channel->mailbox, patience, &message))
            return false;
        struct channel_lane *lane = lane_of(channel, message.ticket);
        if (!lane)
            continue;
        heard->relay = url_of(channel, lane);
        if (message.type != MESSAGE_EVENT) {
            take_end(channel, lane, &message);
            break;
        }
        if (take_event(channel, &message, message.ticket == lane->inquiry, heard))
            break;
    }
    return true;
}

void witness_channel_know_block(struct witness_channel *channel, const struct heard *heard,
                                int64_t height)
{
    channel->seen[heard->fingerprint % SEEN_SLOTS] =
        (struct seen_messages){heard->fingerprint, height};
}

void witness_channel_inquire(struct witness_channel *channel, const struct filter_list *filters)
{
    int64_t now = clock_ms();
    for (size_t i = 0; i < channel->office->relay_count; i++) {
        struct channel_lane *lane = &channel->lanes[i];
        if (!is_up(lane) || (lane->inquiry && now < lane->asked_at + ANSWER_MS))
            continue;
        net_close(channel->mailbox, lane->inquiry);
        lane->inquiry =
            net_query(channel->mailbox, url_of(channel, lane), filters->items, filters->count);
        lane->asked_at = now;
    }
}

relay_set witness_channel_answered(const struct witness_channel *channel, int64_t since)
{
    relay_set answered = 0;
    for (size_t i = 0; i < channel->office->relay_count; i++)
        answered |= (relay_set)(channel->lanes[i].answered_for >= since) << i;
    return answered;
}
