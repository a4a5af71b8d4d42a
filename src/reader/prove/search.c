#include "reader/prove/search.h"

#include "reader/ask/question.h"
#include "reader/ask/sources.h"

enum {
    PAGES_MAX = 20 /* of one filter on one relay */
};

struct hunt {
    struct reader *reader;
    const struct search_sieve *sieve;
    struct patience patience;
    bool has_enough;
};

static void sift(struct hunt *hunt, struct relay_answer *answer)
{
    for (size_t i = 0; i < answer->events.count && !hunt->has_enough; i++)
        hunt->has_enough = !hunt->sieve->sift(hunt->sieve->context, answer->events.items[i]);
    event_list_clear(&answer->events);
}

/* What a relay takes for a match fills its page too. */
static bool is_whole(const struct relay_answer *answer, size_t filter)
{
    return answer->state == ANSWER_GIVEN &&
           answer->matched[filter] + answer->strays < FILTER_RESULTS_MIN;
}

/* Each relay is paged alone, so that no other can set its pace. True if nothing was passed over. */
static bool page_through(struct hunt *hunt, struct source *source, struct filter filter)
{
    filter.limit = FILTER_LIMIT_MAX;
    bool passed_over = false;
    size_t cap = FILTER_RESULTS_MIN; /* the relay gives at least so many at once */
    for (size_t pages = 0; pages < PAGES_MAX && !hunt->has_enough; pages++) {
        OWNED(question) *page =
            question_new(hunt->reader, &(struct sources){{source}, 1}, &filter, 1, 1);
        if (!question_await(page, 1, hunt->patience))
            return false;
        struct relay_answer *answer = &page->answers[0];
        sift(hunt, answer);
        size_t sent = answer->matched[0] + answer->strays;
        if (sent < cap)
            return !passed_over;
        cap = sent;
        bool is_stuck = filter.until && answer->oldest_sent >= filter.until;
        passed_over |= is_stuck;
        filter.until = is_stuck ? filter.until - 1 : answer->oldest_sent;
        if (filter.until <= 0)
            break;
    }
    return false;
}

static bool read_to_end(struct hunt *hunt, const struct question *first, size_t filter,
                        size_t needed)
{
    size_t whole = 0;
    for (size_t i = 0; i < first->answer_count; i++)
        whole += is_whole(&first->answers[i], filter);
    for (size_t i = 0; i < first->answer_count && whole < needed; i++) {
        const struct relay_answer *answer = &first->answers[i];
        if (answer->state == ANSWER_GIVEN && !is_whole(answer, filter))
            whole += page_through(hunt, answer->source, first->filters[filter]);
    }
    return whole >= needed;
}

bool search_relays(struct reader *reader, const struct filter *filters, size_t count,
                   const struct search_sieve *sieve, struct patience patience, struct error *error)
{
    if (!reader->net)
        return fail(error, ERROR_OFFLINE);
    size_t needed = office_answers_needed(reader_office(reader));
    struct sources listed = sources_listed(reader);
    OWNED(question) *first = question_new(reader, &listed, filters, count, count);
    if (!question_await(first, needed, patience))
        return question_fail(first, needed, patience, error);
    question_await_most(first, patience);
    question_linger(first, patience);

    /* Half of the time is left for the caller to use what was found. */
    struct hunt hunt = {reader, sieve,
                        patience_within(patience, (patience.deadline - clock_ms()) / 2),
                        .has_enough = false};
    for (size_t i = 0; i < first->answer_count; i++)
        sift(&hunt, &first->answers[i]);
    bool is_complete = true;
    for (size_t i = 0; i < count; i++)
        is_complete &= read_to_end(&hunt, first, i, needed);
    /* An answer that came during the paging was counted, so it must be sifted too. */
    for (size_t i = 0; i < first->answer_count; i++)
        sift(&hunt, &first->answers[i]);
    return is_complete || hunt.has_enough || fail(error, ERROR_INCOMPLETE);
}
