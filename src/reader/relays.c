#include "reader/relays.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/intake.h"
#include "reader/peers.h"

enum {
    PUBLISH_MS = 10000,
    /* Once one relay has accepted, the others' OKs are worth this much longer. */
    PUBLISH_REST_MS = 500,
};

void event_list_clear(struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        event_free(list->items[i]);
    free(list->items);
    *list = (struct event_list){0};
}

bool relays_query(struct reader *reader, const struct filter *filters, size_t count,
                  struct patience patience, struct event_list *found, struct error *error)
{
    if (!reader->net)
        return fail(error, ERROR_OFFLINE);
    size_t needed = office_answers_needed(reader_office(reader));
    struct peers listed = peers_listed(reader);
    OWNED(question) *question = question_new(reader, &listed, filters, count, count);
    bool answered = question_await(question, needed, patience);
    if (answered)
        question_linger(question, patience);
    question_gather(question, found);
    return answered || question_fail(question, needed, patience, error);
}

bool relays_publish(struct reader *reader, const struct event *event, struct patience patience,
                    size_t *accepted, struct error *error)
{
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return false;
    const struct office *office = reader_office(reader);
    for (size_t i = 0; i < office->relay_count; i++)
        net_publish(mailbox, &office->relays[i].url, event);

    size_t count = 0;
    patience = patience_within(patience, PUBLISH_MS);
    for (size_t owed = office->relay_count; owed > 0; owed--) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        if (message.type == MESSAGE_OK && message.accepted && count++ == 0)
            patience = patience_within(patience, PUBLISH_REST_MS);
    }
    if (accepted)
        *accepted = count;
    return count > 0 || fail(error, ERROR_NOT_PUBLISHED);
}

static bool any_is_owed(const struct reader *reader)
{
    for (const struct question *question = reader->questions; question; question = question->next)
        if (question_count(question, ANSWER_OWED) > 0)
            return true;
    return false;
}

void relays_settle(struct reader *reader, struct patience patience)
{
    while (any_is_owed(reader) && questions_advance(reader, patience) &&
           intake_answers(reader, NULL))
        continue;
    if (!cancel_is_raised(patience.cancel))
        questions_give_up(reader);
    peers_store_health(reader);
}
