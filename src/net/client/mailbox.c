/* Messages on their way from the net's thread to a caller's. All of it is under the net's lock. */
#include "base/memory.h"
#include "base/thread.h"
#include "net/client/hub.h"

#include <sys/eventfd.h>
#include <unistd.h>

enum {
    /* Past this the relay isn't read until half has been taken. */
    LANE_BYTES_MAX = 2 << 20,
    /* How much rubbish net_poll() skips before it gives the caller its turn back. */
    POLL_RUBBISH_MAX = 64 << 10
};

struct queued_message {
    TAILQ_ENTRY(queued_message) link;
    struct request *request;
    struct message message;
    bool is_last;
};

/* What a mailbox has to do with one relay or node. It lasts while it has requests. */
struct lane {
    TAILQ_ENTRY(lane) link;
    struct url url;
    struct request_list requests;
    TAILQ_HEAD(, queued_message) letters;
    size_t bytes;
    bool is_full;
    uint64_t turn; /* the lowest comes next; it moves on by the bytes that are taken */
};

struct mailbox {
    LIST_ENTRY(mailbox) link;
    struct net *net;
    bool allow_local;
    bool keeps_text;
    net_ticket last_ticket;
    TAILQ_HEAD(, lane) lanes;
    uint64_t turn; /* the latest that was had, so that an idle lane saves none up */
    int bell;
    bool is_waiting;
};

void message_clear(struct message *message)
{
    if (message->event)
        event_free(message->event);
    buf_clear(&message->body);
    *message = (struct message){0};
}

struct mailbox *mailbox_new(struct net *net, bool allow_local)
{
    struct mailbox *mailbox = xcalloc(1, sizeof *mailbox);
    mailbox->net = net;
    mailbox->allow_local = allow_local;
    TAILQ_INIT(&mailbox->lanes);
    mailbox->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (mailbox->bell < 0)
        fatal(error_text(ERROR_SYSTEM));
    LOCKED(&net->lock);
    LIST_INSERT_HEAD(&net->mailboxes, mailbox, link);
    return mailbox;
}

void mailbox_keep_text(struct mailbox *mailbox)
{
    mailbox->keeps_text = true;
}

static struct lane *lane_for(struct mailbox *mailbox, const struct url *url)
{
    struct lane *lane;
    TAILQ_FOREACH (lane, &mailbox->lanes, link)
        if (url_equal(&lane->url, url))
            return lane;
    lane = xcalloc(1, sizeof *lane);
    lane->url = *url;
    TAILQ_INIT(&lane->requests);
    TAILQ_INIT(&lane->letters);
    TAILQ_INSERT_TAIL(&mailbox->lanes, lane, link);
    return lane;
}

net_ticket mailbox_submit(struct mailbox *mailbox, struct request *request)
{
    struct net *net = mailbox->net;
    request->holders = 2;
    request->net = net;
    request->mailbox = mailbox;
    request->allow_local = mailbox->allow_local;
    request->ticket = ++mailbox->last_ticket;

    LOCKED(&net->lock);
    request->lane = lane_for(mailbox, &request->url);
    TAILQ_INSERT_TAIL(&request->lane->requests, request, in_lane);
    TAILQ_INSERT_TAIL(&net->inbox, request, link);
    net_stir(net);
    return request->ticket;
}

static size_t letter_size(const struct queued_message *letter)
{
    return sizeof *letter + letter->message.body.length;
}

/* Frees the letter, and gives its message. */
static struct message open_letter(struct lane *lane, struct queued_message *letter)
{
    struct message message = letter->message;
    TAILQ_REMOVE(&lane->letters, letter, link);
    lane->bytes -= letter_size(letter);
    if (lane->is_full && lane->bytes <= LANE_BYTES_MAX / 2) {
        lane->is_full = false;
        net_stir(letter->request->net);
    }
    free(letter);
    return message;
}

/* None of its letters may be left. */
static void forget(struct mailbox *mailbox, struct request *request)
{
    struct lane *lane = TAKE(request->lane);
    TAILQ_REMOVE(&lane->requests, request, in_lane);
    request_drop(request);
    if (TAILQ_EMPTY(&lane->requests)) {
        TAILQ_REMOVE(&mailbox->lanes, lane, link);
        free(lane);
    }
}

static void withdraw(struct mailbox *mailbox, struct request *request)
{
    struct queued_message *next;
    for (struct queued_message *letter = TAILQ_FIRST(&request->lane->letters); letter;
         letter = next) {
        next = TAILQ_NEXT(letter, link);
        if (letter->request != request)
            continue;
        struct message unread = open_letter(request->lane, letter);
        message_clear(&unread);
    }
    forget(mailbox, request);
    mailbox->net->has_closures = true;
    net_stir(mailbox->net);
}

static struct request *find_request(struct mailbox *mailbox, net_ticket ticket)
{
    struct lane *lane;
    struct request *request;
    TAILQ_FOREACH (lane, &mailbox->lanes, link)
        TAILQ_FOREACH (request, &lane->requests, in_lane)
            if (request->ticket == ticket)
                return request;
    return NULL;
}

void net_close(struct mailbox *mailbox, net_ticket ticket)
{
    LOCKED(&mailbox->net->lock);
    struct request *request = find_request(mailbox, ticket);
    if (request)
        withdraw(mailbox, request);
}

void mailbox_free(struct mailbox *mailbox)
{
    LOCKED(&mailbox->net->lock);
    while (!TAILQ_EMPTY(&mailbox->lanes))
        withdraw(mailbox, TAILQ_FIRST(&TAILQ_FIRST(&mailbox->lanes)->requests));
    LIST_REMOVE(mailbox, link);
    close(mailbox->bell);
    free(mailbox);
}

static struct lane *next_in_turn(struct mailbox *mailbox)
{
    struct lane *next = NULL;
    struct lane *lane;
    TAILQ_FOREACH (lane, &mailbox->lanes, link)
        if (!TAILQ_EMPTY(&lane->letters) && (!next || lane->turn < next->turn))
            next = lane;
    return next;
}

/* If there is none, the bell will ring for the next. */
static bool take_message(struct mailbox *mailbox, struct message *message)
{
    LOCKED(&mailbox->net->lock);
    struct lane *lane = next_in_turn(mailbox);
    mailbox->is_waiting = !lane;
    if (!lane)
        return false;
    struct queued_message *letter = TAILQ_FIRST(&lane->letters);
    if (lane->turn > mailbox->turn)
        mailbox->turn = lane->turn;
    lane->turn = mailbox->turn + letter_size(letter);

    struct request *ended = letter->is_last ? letter->request : NULL;
    *message = open_letter(lane, letter);
    if (ended)
        forget(mailbox, ended);
    return true;
}

/* False if the message was meant to be an event, and is rubbish. */
static bool parse_event(const struct mailbox *mailbox, struct message *message)
{
    if (message->type != MESSAGE_EVENT || mailbox->keeps_text)
        return true;
    message->event = event_parse(buf_text(&message->body), message->body.length);
    buf_clear(&message->body);
    return message->event != NULL;
}

bool net_poll(struct mailbox *mailbox, struct message *message)
{
    for (size_t skipped = 0; skipped < POLL_RUBBISH_MAX && take_message(mailbox, message);) {
        skipped += sizeof(struct queued_message) + message->body.length;
        if (parse_event(mailbox, message))
            return true;
    }
    return false;
}

bool net_wait(struct mailbox *mailbox, struct patience patience, struct message *message)
{
    while (!patience_is_over(patience)) {
        if (take_message(mailbox, message)) {
            if (parse_event(mailbox, message))
                return true;
        } else if (patience_wait(patience, mailbox->bell)) {
            eventfd_t rings;
            eventfd_read(mailbox->bell, &rings);
        }
    }
    return false;
}

void mailboxes_wake(struct net *net)
{
    LOCKED(&net->lock);
    struct mailbox *mailbox;
    LIST_FOREACH (mailbox, &net->mailboxes, link) {
        if (!mailbox->is_waiting || !next_in_turn(mailbox))
            continue;
        mailbox->is_waiting = false;
        eventfd_write(mailbox->bell, 1);
    }
}

static bool post(struct request *request, struct message message, bool is_last)
{
    LOCKED(&request->net->lock);
    struct lane *lane = request->lane;
    if (!lane) {
        message_clear(&message);
        return false;
    }
    struct queued_message *letter = xmalloc(sizeof *letter);
    *letter = (struct queued_message){.request = request, .message = message, .is_last = is_last};
    letter->message.ticket = request->ticket;
    TAILQ_INSERT_TAIL(&lane->letters, letter, link);
    lane->bytes += letter_size(letter);
    if (lane->bytes > LANE_BYTES_MAX)
        lane->is_full = true;
    return lane->is_full;
}

bool request_deliver(struct request *request, struct message message)
{
    return post(request, message, false);
}

void request_end(struct request *request, struct message message)
{
    post(request, message, true);
    request_drop(request);
}

void request_fail(struct request *request, enum fault fault)
{
    request_end(request, (struct message){.type = MESSAGE_FAULT, .fault = fault});
}

bool request_is_wanted(struct request *request)
{
    LOCKED(&request->net->lock);
    return request->lane != NULL;
}

bool request_is_clogged(struct request *request)
{
    LOCKED(&request->net->lock);
    return request->lane && request->lane->is_full;
}
