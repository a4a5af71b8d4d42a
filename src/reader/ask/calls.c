#include "reader/ask/calls.h"

#include "base/memory.h"
#include "reader/ask/state.h"

enum {
    AT_ONCE_MAX = 32,
    FAULTS_MAX = AT_ONCE_MAX + 2, /* in a row: a whole flight, and two more tries */
    SILENCE_MS = 7000,            /* a node answers within five seconds */
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 2000,
};

struct flying {
    net_ticket ticket;
    size_t index;
};

struct call_flight {
    const struct calls *calls;
    const struct url *api;
    struct mailbox *mailbox;
    size_t *queue; /* a ring of the indexes that wait */
    size_t first;
    size_t waiting;
    struct flying flying[AT_ONCE_MAX];
    size_t flying_count;
    size_t width;    /* how many may fly at once */
    size_t faults;   /* since the last answer */
    size_t setbacks; /* the same, with each "busy" */
};

static void call_flight_clear(struct call_flight *flight)
{
    mailbox_release(&flight->mailbox);
    free(flight->queue);
}

static void enqueue(struct call_flight *flight, size_t index)
{
    flight->queue[(flight->first + flight->waiting++) % flight->calls->count] = index;
}

static void launch(struct call_flight *flight)
{
    size_t index = flight->queue[flight->first];
    flight->first = (flight->first + 1) % flight->calls->count;
    flight->waiting--;
    struct api_request request = flight->calls->request(flight->calls->context, index);
    AUTO_FREE char *path = api_request_path(&request);
    AUTO_FREE char *body = api_request_body(&request);
    flight->flying[flight->flying_count++] =
        (struct flying){net_call(flight->mailbox, flight->api, path, body), index};
}

/* Gives the index of the call that a message ends. */
static size_t land(struct call_flight *flight, net_ticket ticket)
{
    size_t slot = 0;
    while (flight->flying[slot].ticket != ticket)
        slot++;
    size_t index = flight->flying[slot].index;
    flight->flying[slot] = flight->flying[--flight->flying_count];
    return index;
}

static void take(struct call_flight *flight, const struct message *message)
{
    const struct calls *calls = flight->calls;
    size_t index = land(flight, message->ticket);
    SCOPED(api_answer) answer = {0};
    if (message->type == MESSAGE_RESPONSE)
        answer = api_answer_parse(calls->request(calls->context, index).call, message->status,
                                  buf_text(&message->body), message->body.length);
    bool is_busy = message->status == API_BUSY;
    if (is_busy || answer.type == ANSWER_NONE) {
        flight->faults += !is_busy;
        flight->setbacks++;
        flight->width = max_size(1, flight->width / 2);
        enqueue(flight, index);
        return;
    }
    flight->faults = flight->setbacks = 0;
    flight->width = min_size(AT_ONCE_MAX, flight->width + 1);
    calls->answered(calls->context, index, &answer);
}

static bool pause_if_busy(const struct call_flight *flight, struct patience patience)
{
    if (flight->flying_count > 0 || flight->setbacks == flight->faults)
        return true;
    return patience_sleep(patience, backoff_ms(flight->setbacks, FIRST_PAUSE_MS, LONGEST_PAUSE_MS));
}

bool calls_run(struct reader *reader, const struct calls *calls, struct patience patience,
               struct error *error)
{
    SCOPED(call_flight) flight = {
        .calls = calls,
        .api = &reader_office(reader)->api,
        .mailbox = reader_new_mailbox(reader, error),
        .queue = xcalloc(calls->count + 1, sizeof *flight.queue),
        .width = AT_ONCE_MAX,
    };
    if (!flight.mailbox)
        return false;
    for (size_t i = 0; i < calls->count; i++)
        enqueue(&flight, i);
    while (flight.waiting + flight.flying_count > 0) {
        if (!pause_if_busy(&flight, patience))
            return fail(error, ERROR_BUSY);
        while (flight.waiting > 0 && flight.flying_count < flight.width)
            launch(&flight);
        SCOPED(message) message = {0};
        if (flight.faults >= FAULTS_MAX ||
            !net_wait(flight.mailbox, patience_within(patience, SILENCE_MS), &message))
            return patience_is_over(patience) ? fail_to_wait(patience, error)
                                              : fail(error, ERROR_UNREACHABLE);
        take(&flight, &message);
    }
    return true;
}

/* Waits for one relay's yes to each event, so that a silent relay costs no time. */
static bool publish_some(struct mailbox *mailbox, const struct office *office,
                         struct event *const *events, size_t count, struct patience patience)
{
    net_ticket tickets[AT_ONCE_MAX * RELAYS_MAX];
    size_t sent = count * office->relay_count;
    for (size_t i = 0; i < sent; i++)
        tickets[i] = net_publish(mailbox, &office->relays[i / count].url, events[i % count]);

    bool accepted[AT_ONCE_MAX] = {0};
    size_t lacking = count;
    for (size_t owed = sent; owed > 0 && lacking > 0;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        for (size_t i = 0; i < sent; i++) {
            owed -= tickets[i] == message.ticket;
            if (tickets[i] == message.ticket && message.accepted && !accepted[i % count]) {
                accepted[i % count] = true;
                lacking--;
            }
        }
    }
    return lacking == 0;
}

bool calls_publish(struct reader *reader, struct event *const *events, size_t count,
                   struct patience patience)
{
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, NULL);
    for (size_t first = 0; mailbox && first < count; first += AT_ONCE_MAX)
        if (!publish_some(mailbox, reader_office(reader), events + first,
                          min_size(AT_ONCE_MAX, count - first),
                          patience_within(patience, SILENCE_MS)))
            return false;
    return mailbox != NULL;
}
