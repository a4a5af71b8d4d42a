#include "reader/prove/relays.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/ask/sources.h"
#include "reader/prove/intake.h"

enum {
    PUBLISH_MS = 15000,
    /* Once one relay holds it, the others are worth this much longer. */
    PUBLISH_REST_MS = 500,
    LIMITED_S = 60, /* for so long a relay's "rate-limited" is taken to stand */
};

bool relays_query(struct reader *reader, const struct filter *filters, size_t count,
                  struct patience patience, struct event_list *found, struct error *error)
{
    if (!reader->net)
        return fail(error, ERROR_OFFLINE);
    size_t needed = office_answers_needed(reader_office(reader));
    struct sources listed = sources_listed(reader);
    OWNED(question) *question = question_new(reader, &listed, filters, count, count);
    bool answered = question_await(question, needed, patience);
    if (answered) {
        question_await_most(question, patience);
        question_linger(question, patience);
    }
    question_gather(question, found);
    return answered || question_fail(question, needed, patience, error);
}

/* An event on its way to the listed relays, each of which has one request open for it. */
struct publication {
    struct mailbox *mailbox;
    struct sources listed;
    const struct event *event;
    net_ticket tickets[RELAYS_MAX];
    size_t owed;
    relay_set holders;
    const struct source *refuser; /* the last that gave a reason */
    enum fault refusal;
};

/* A relay may say OK to an event that it throws away, so each is asked to give it back. */
static void hear_of_publication(struct publication *publication, const struct message *message)
{
    size_t relay = 0;
    while (publication->tickets[relay] != message->ticket)
        relay++;
    struct source *source = publication->listed.items[relay];
    if (message->type == MESSAGE_OK && message->accepted) {
        SCOPED(filter) filter = query_event(&publication->event->id);
        publication->tickets[relay] = net_query(publication->mailbox, &source->url, &filter, 1);
    } else if (message->type != MESSAGE_EVENT) {
        publication->owed--;
        if (message->fault == FAULT_RATE_LIMITED)
            source_failed(source, message->fault);
        if (message->fault && publication->refusal != FAULT_RATE_LIMITED) {
            publication->refuser = source;
            publication->refusal = message->fault;
        }
    } else if (digest_equal(&message->event->id, &publication->event->id) &&
               event_is_authentic(message->event)) {
        publication->holders |= (relay_set)1 << relay;
    }
}

bool relays_publish(struct reader *reader, const struct event *event, struct patience patience,
                    size_t *accepted, struct error *error)
{
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return false;
    const struct office *office = reader_office(reader);
    struct publication publication = {mailbox, sources_listed(reader), event,
                                      .owed = office->relay_count};
    for (size_t i = 0; i < office->relay_count; i++)
        publication.tickets[i] = net_publish(mailbox, &office->relays[i].url, event);

    patience = patience_within(patience, PUBLISH_MS);
    while (publication.owed > 0) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        hear_of_publication(&publication, &message);
        if (publication.holders)
            patience = patience_within(patience, PUBLISH_REST_MS);
    }
    if (accepted)
        *accepted = relay_set_count(publication.holders);
    if (publication.holders || !publication.refuser)
        return publication.holders || fail(error, ERROR_NOT_PUBLISHED);
    return failf(error, ERROR_NOT_PUBLISHED, _("No relay accepted it (%s: %s). Try again later."),
                 publication.refuser->url.text, fault_text(publication.refusal));
}

bool relays_are_rate_limited(struct reader *reader)
{
    struct sources listed = sources_listed(reader);
    size_t limited = 0;
    for (size_t i = 0; i < listed.count; i++) {
        const struct relay_health *health = &listed.items[i]->health;
        limited += health->fault == FAULT_RATE_LIMITED &&
                   llabs(clock_now() - health->fault_at) < LIMITED_S;
    }
    return limited > 0 && listed.count - limited < FINAL_COPIES;
}

static bool any_is_owed(const struct reader *reader, bool dormant_too)
{
    for (const struct question *question = reader->questions; question; question = question->next)
        for (size_t i = 0; i < question->answer_count; i++)
            if (question->answers[i].state == ANSWER_OWED &&
                (dormant_too || !source_is_dormant(question->answers[i].source)))
                return true;
    return false;
}

static void hear_out(struct reader *reader, bool dormant_too, struct patience patience)
{
    while (any_is_owed(reader, dormant_too) && questions_advance(reader, patience) &&
           intake_answers(reader, NULL))
        continue;
}

void relays_settle(struct reader *reader, struct patience patience)
{
    hear_out(reader, true, patience);
    if (!cancel_is_raised(patience.cancel))
        questions_give_up(reader);
    sources_store_health(reader);
}

relay_set relays_unheard(struct reader *reader, int64_t since_ms, struct patience patience)
{
    hear_out(reader, false, patience);
    sources_store_health(reader);
    struct sources listed = sources_listed(reader);
    relay_set unheard = 0;
    for (size_t i = 0; i < listed.count; i++)
        if (listed.items[i]->answered_ms < since_ms && listed.items[i]->health.failures == 0)
            unheard |= (relay_set)1 << i;
    return unheard;
}
