#include "reader/ask/question.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "reader/ask/sources.h"

enum {
    SILENCE_MS = 10000, /* outlasts a stall of 4.4 s in connecting and another in answering */
    ANSWER_MS = 60000,  /* for one that only trickles */
    SLOW_MS = 800,      /* a relay that has said nothing this long when we leave was silent */
    FRESH_MS = 50,
    STRAGGLERS_MS = 3000,
    STRAGGLERS_AGAIN_MS = 60000, /* so a command waits once, and a watch once a minute */
    LINGER_MS_MIN = 30,
    LINGER_MS_MAX = 150,
    ANSWER_BYTES_MAX = 24 << 20, /* a page of the largest blocks, and a little more */
    OPEN_MAX = 5, /* two subscriptions each, and what a relay has no room for waits */
};

static void close_tickets(struct question *question, struct relay_answer *answer)
{
    for (size_t i = 0; i < QUESTION_PARTS; i++) {
        if (answer->tickets[i])
            net_close(question->reader->mailbox, answer->tickets[i]);
        answer->tickets[i] = 0;
    }
}

static void fail_answer(struct question *question, struct relay_answer *answer, enum fault fault)
{
    close_tickets(question, answer);
    answer->state = ANSWER_FAILED;
    answer->fault = fault;
    if (fault == FAULT_FLOOD)
        event_list_clear(&answer->events);
    source_failed(answer->source, fault);
}

static void destroy(struct question *question)
{
    /* On a slow line all are late, so silence counts from the last that was heard of any. */
    int64_t heard_ms = 0;
    for (size_t i = 0; i < question->answer_count; i++)
        heard_ms = max_int64(heard_ms, question->answers[i].heard_ms);
    for (size_t i = 0; i < question->answer_count; i++) {
        struct relay_answer *answer = &question->answers[i];
        if (answer->state == ANSWER_OWED && question->reader->drained_ms - heard_ms > SLOW_MS)
            source_failed(answer->source, FAULT_SILENT);
        close_tickets(question, answer);
        event_list_clear(&answer->events);
    }
    for (size_t i = 0; i < question->filter_count; i++)
        filter_clear(&question->filters[i]);
    if (question->reader->roll_call.question == question)
        question->reader->roll_call.question = NULL;
    free(question);
}

static bool is_done_with(const struct question *question)
{
    if (question->use == USE_NONE)
        return true;
    for (size_t i = 0; i < question->answer_count; i++)
        if (question->answers[i].state == ANSWER_OWED || question->answers[i].events.count > 0)
            return false;
    return true;
}

void questions_sweep(struct reader *reader, bool all)
{
    size_t kept = 0;
    for (struct question **link = &reader->questions; *link;) {
        struct question *question = *link;
        if (question->left && (all || kept + 1 >= OPEN_MAX || is_done_with(question))) {
            *link = question->next;
            destroy(question);
        } else {
            link = &question->next;
            kept++;
        }
    }
}

struct question *question_new(struct reader *reader, const struct sources *sources,
                              const struct filter *filters, size_t count, size_t split)
{
    struct question *question = xcalloc(1, sizeof *question);
    question->reader = reader;
    question->asked_ms = clock_ms();
    question->filter_count = count;
    for (size_t i = 0; i < count; i++)
        filter_copy(&question->filters[i], &filters[i]);

    question->answer_count = sources->count;
    for (size_t i = 0; i < sources->count; i++) {
        struct relay_answer *answer = &question->answers[i];
        const struct url *url = &sources->items[i]->url;
        *answer = (struct relay_answer){.source = sources->items[i],
                                        .heard_ms = question->asked_ms,
                                        .oldest = INT64_MAX,
                                        .oldest_sent = INT64_MAX};
        if (split > 0)
            answer->tickets[0] = net_query(reader->mailbox, url, filters, split);
        if (count > split)
            answer->tickets[1] = net_query(reader->mailbox, url, filters + split, count - split);
    }
    question->next = reader->questions;
    reader->questions = question;
    return question;
}

void question_free(struct question *question)
{
    question->left = true;
    questions_sweep(question->reader, false);
}

size_t question_count(const struct question *question, enum answer_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < question->answer_count; i++)
        count += question->answers[i].state == state;
    return count;
}

static size_t bytes_taken(const struct event *event)
{
    size_t bytes = sizeof *event + strlen(event->content);
    for (const struct tag *tag = event->tags; tag < event->tags + event->tag_count; tag++) {
        bytes += sizeof *tag;
        for (size_t i = 0; i < tag->count; i++)
            bytes += sizeof *tag->values + strlen(tag->values[i]) + 1;
    }
    return bytes;
}

static void keep_event(struct question *question, struct relay_answer *answer,
                       struct message *message)
{
    bool wanted = false;
    for (size_t i = 0; i < question->filter_count; i++) {
        bool matches = filter_matches(&question->filters[i], message->event);
        answer->matched[i] += matches;
        wanted |= matches;
    }
    answer->oldest_sent = min_int64(answer->oldest_sent, message->event->created_at);
    answer->strays += !wanted;
    if (!wanted)
        return;
    answer->heard_ms = clock_ms();
    answer->oldest = min_int64(answer->oldest, message->event->created_at);
    answer->bytes += bytes_taken(message->event);
    event_list_add(&answer->events, TAKE(message->event));
    if (answer->bytes > ANSWER_BYTES_MAX)
        fail_answer(question, answer, FAULT_FLOOD);
}

static void end_part(struct question *question, struct relay_answer *answer, size_t part)
{
    answer->tickets[part] = 0;
    answer->heard_ms = clock_ms();
    if (answer->tickets[0] || answer->tickets[1])
        return;
    answer->state = ANSWER_GIVEN;
    if (answer->heard_ms - question->asked_ms < STRAGGLERS_MS)
        answer->source->missed_ms = 0;
    question->reader->roll_call.answered += question->reader->roll_call.question == question;
    /* A late answer that has sat in the mailbox only bounds the relay's speed. */
    int64_t known_ms = answer->source->health.round_trip_ms;
    bool has_sat = question->left && answer->heard_ms - question->reader->drained_ms > FRESH_MS;
    source_answered(answer->source,
                    has_sat && known_ms >= 0 ? known_ms : answer->heard_ms - question->asked_ms);
}

static bool deliver_to(struct question *question, struct relay_answer *answer,
                       struct message *message)
{
    size_t part = 0;
    while (part < QUESTION_PARTS && answer->tickets[part] != message->ticket)
        part++;
    if (part == QUESTION_PARTS)
        return false;
    if (message->type == MESSAGE_EVENT)
        keep_event(question, answer, message);
    else if (message->type == MESSAGE_EOSE)
        end_part(question, answer, part);
    else
        fail_answer(question, answer, message->fault);
    return true;
}

static void deliver(struct reader *reader, struct message *message)
{
    for (struct question *question = reader->questions; question; question = question->next)
        for (size_t i = 0; i < question->answer_count; i++)
            if (deliver_to(question, &question->answers[i], message))
                return;
}

static int64_t due_ms(const struct question *question, const struct relay_answer *answer)
{
    if (answer->state != ANSWER_OWED)
        return NEVER;
    return min_int64(answer->heard_ms + SILENCE_MS, question->asked_ms + ANSWER_MS);
}

static int64_t next_due_ms(const struct reader *reader)
{
    int64_t next = NEVER;
    for (const struct question *question = reader->questions; question; question = question->next)
        for (size_t i = 0; i < question->answer_count; i++)
            next = min_int64(next, due_ms(question, &question->answers[i]));
    return next;
}

/* A connection on which a newer question is still young may yet be sound. */
static void give_up_on_due(struct reader *reader, int64_t by_ms)
{
    for (struct question *question = reader->questions; question; question = question->next) {
        for (size_t i = 0; i < question->answer_count; i++) {
            struct relay_answer *answer = &question->answers[i];
            if (due_ms(question, answer) > by_ms)
                continue;
            fail_answer(question, answer, FAULT_SILENT);
            if (question == reader->questions)
                net_hang_up(reader->mailbox, &answer->source->url);
        }
    }
}

void questions_give_up(struct reader *reader)
{
    give_up_on_due(reader, clock_ms() + SILENCE_MS - SLOW_MS);
}

static void note_drained(struct reader *reader)
{
    reader->drained_ms = clock_ms();
    give_up_on_due(reader, reader->drained_ms);
}

bool questions_advance(struct reader *reader, struct patience patience)
{
    if (patience_is_over(patience))
        return false;
    SCOPED(message) message = {0};
    struct patience until_due = {min_int64(patience.deadline, next_due_ms(reader)),
                                 patience.cancel};
    if (net_poll(reader->mailbox, &message)) {
        deliver(reader, &message);
    } else if (net_wait(reader->mailbox, until_due, &message)) {
        reader->drained_ms = clock_ms();
        deliver(reader, &message);
    } else {
        note_drained(reader);
    }
    return true;
}

void questions_drain(struct reader *reader)
{
    for (struct message message; net_poll(reader->mailbox, &message); message_clear(&message))
        deliver(reader, &message);
    note_drained(reader);
}

bool question_await(struct question *question, size_t needed, struct patience patience)
{
    while (question_count(question, ANSWER_GIVEN) < needed)
        if (question_count(question, ANSWER_OWED) == 0 ||
            !questions_advance(question->reader, patience))
            return false;
    return true;
}

/* How much longer any relay that owes an answer deserves to be waited for. */
static int64_t credit_ms(const struct question *question, int64_t now)
{
    int64_t most = 0;
    for (size_t i = 0; i < question->answer_count; i++) {
        struct source *source = question->answers[i].source;
        if (now - source->missed_at_ms > STRAGGLERS_AGAIN_MS)
            source->missed_ms = 0;
        if (question->answers[i].state == ANSWER_OWED)
            most = max_int64(most, STRAGGLERS_MS - source->missed_ms);
    }
    return most;
}

/* What is left of the reader's one wait. Relays that may lag are never believed to save time. */
static int64_t allowance_ms(const struct question *question)
{
    for (size_t i = 0; i < question->answer_count; i++)
        if (question->answers[i].state == ANSWER_GIVEN && !question->answers[i].source->is_current)
            return STRAGGLERS_MS;
    return STRAGGLERS_MS - question->reader->waited_ms;
}

void question_await_most(struct question *question, struct patience patience)
{
    struct reader *reader = question->reader;
    int64_t start = clock_ms();
    if (start - reader->waiting_since_ms > STRAGGLERS_AGAIN_MS) {
        reader->waiting_since_ms = start;
        reader->waited_ms = 0;
    }
    /* The other half of a short patience is for what the asker does next. */
    patience.deadline =
        min_int64(start + (patience.deadline - start) / 2, start + allowance_ms(question));
    bool is_in_vain = false;
    while (!is_in_vain && question_count(question, ANSWER_GIVEN) + 1 < question->answer_count) {
        struct patience credit = patience;
        credit.deadline = min_int64(patience.deadline, start + credit_ms(question, start));
        is_in_vain = !questions_advance(reader, credit);
    }
    int64_t now = clock_ms();
    reader->waited_ms += now - start;
    for (size_t i = 0; is_in_vain && i < question->answer_count; i++) {
        struct source *source = question->answers[i].source;
        if (question->answers[i].state == ANSWER_OWED && source->missed_ms < STRAGGLERS_MS) {
            source->missed_ms += now - start;
            source->missed_at_ms = now;
        }
    }
}

static bool is_worth_lingering(const struct question *question)
{
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct source *source = question->answers[i].source;
        if (question->answers[i].state == ANSWER_OWED && !source->missed_moment &&
            !source_is_dormant(source))
            return true;
    }
    return false;
}

void question_linger(struct question *question, struct patience patience)
{
    int64_t half = (clock_ms() - question->asked_ms) / 2;
    patience = patience_within(patience, min_int64(max_int64(half, LINGER_MS_MIN), LINGER_MS_MAX));
    while (is_worth_lingering(question) && questions_advance(question->reader, patience))
        continue;
    for (size_t i = 0; i < question->answer_count; i++)
        question->answers[i].source->missed_moment |= question->answers[i].state == ANSWER_OWED;
}

static bool includes(const struct event_list *list, const struct event *event)
{
    for (size_t i = 0; i < list->count; i++)
        if (digest_equal(&list->items[i]->id, &event->id))
            return true;
    return false;
}

void question_gather(struct question *question, struct event_list *found)
{
    for (size_t i = 0; i < question->answer_count; i++) {
        struct event_list *events = &question->answers[i].events;
        for (size_t j = 0; j < events->count; j++) {
            OWNED(event) *event = events->items[j];
            if (!includes(found, event) && event_is_authentic(event))
                event_list_add(found, TAKE(event));
        }
        events->count = 0;
    }
}

static const struct relay_answer *first_failure(const struct question *question)
{
    const struct relay_answer *owed = NULL;
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct relay_answer *answer = &question->answers[i];
        if (answer->state == ANSWER_FAILED)
            return answer;
        if (answer->state == ANSWER_OWED)
            owed = answer;
    }
    return owed;
}

bool question_fail(const struct question *question, size_t needed, struct patience patience,
                   struct error *error)
{
    if (cancel_is_raised(patience.cancel))
        return fail(error, ERROR_CANCELLED);
    const struct relay_answer *failure = first_failure(question);
    if (!failure)
        return fail(error, ERROR_TOO_FEW_ANSWERS);
    for (size_t i = 0; i < question->answer_count; i++)
        if (question->answers[i].fault == FAULT_RATE_LIMITED)
            return failf(error, ERROR_TOO_FEW_ANSWERS,
                         _("Too few relays answered, since %s limits how often it may be used. Try "
                           "again in a minute."),
                         question->answers[i].source->url.text);
    return failf(error, ERROR_TOO_FEW_ANSWERS,
                 _("Too few relays answered: %zu of %zu, and it takes %zu (%s: %s). Check your "
                   "connection and try again."),
                 question_count(question, ANSWER_GIVEN), question->answer_count, needed,
                 failure->source->url.text,
                 fault_text(failure->state == ANSWER_OWED ? FAULT_SILENT : failure->fault));
}
