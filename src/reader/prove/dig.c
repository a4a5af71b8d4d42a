#include "reader/prove/dig.h"

#include "base/i18n.h"
#include "reader/prove/intake.h"

enum {
    PAGES_MAX = 40
};

/* A filter with a lower limit asks for the newest few, and is meant to be cut. */
static bool is_crowded(const struct filter *filter, size_t matched)
{
    size_t values = filter->tag_count > 0 ? filter->tags[0].count : 0;
    return filter->limit == FILTER_LIMIT_MAX && matched >= FILTER_RESULTS_MIN && matched > values;
}

bool dig_is_needed(const struct question *question, size_t filter, size_t needed)
{
    size_t whole = 0;
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct relay_answer *answer = &question->answers[i];
        whole += answer->state == ANSWER_GIVEN &&
                 !is_crowded(&question->filters[filter], answer->matched[filter]);
    }
    return whole < needed;
}

/* Where the next page starts, so that no relay's events are passed over. */
static int64_t find_page_end(const struct question *page)
{
    int64_t end = 0;
    for (size_t i = 0; i < page->answer_count; i++) {
        const struct relay_answer *answer = &page->answers[i];
        if (answer->state == ANSWER_GIVEN && is_crowded(&page->filters[0], answer->matched[0]))
            end = max_int64(end, answer->oldest);
    }
    return end;
}

struct digging {
    struct reader *reader;
    struct sources sources;
    enum question_use use;
    size_t needed;
    struct patience patience;
    bool passed_over;
};

static bool dig_pages(struct digging *digging, struct filter *filter, struct error *error)
{
    for (size_t pages = 0; pages < PAGES_MAX; pages++) {
        OWNED(question) *page = question_new(digging->reader, &digging->sources, filter, 1, 1);
        if (!question_await(page, digging->needed, digging->patience))
            return question_fail(page, digging->needed, digging->patience, error);
        question_linger(page, digging->patience);
        page->use = digging->use;
        if (!intake_answers(digging->reader, error))
            return false;
        if (!dig_is_needed(page, 0, digging->needed))
            return true;

        int64_t end = find_page_end(page);
        bool stuck = end == filter->until;
        digging->passed_over |= stuck;
        filter->until = stuck ? end - 1 : end;
        if (filter->until <= 0)
            break;
    }
    digging->passed_over = true;
    return true;
}

bool dig(const struct question *question, size_t filter, size_t needed, struct patience patience,
         struct error *error)
{
    struct digging digging = {
        .reader = question->reader,
        .use = question->use == USE_NONE ? USE_KNOWN : question->use,
        .needed = needed,
        .patience = patience,
    };
    for (size_t i = 0; i < question->answer_count; i++)
        digging.sources.items[digging.sources.count++] = question->answers[i].source;

    const struct filter *crowded = &question->filters[filter];
    SCOPED(filter_list) parts = {0};
    for (size_t i = 0; i < crowded->author_count; i++) {
        struct filter narrow = *crowded;
        narrow.authors = &crowded->authors[i];
        narrow.author_count = 1;
        filter_split(&parts, &narrow);
    }
    for (size_t i = 0; i < parts.count; i++)
        if (!dig_pages(&digging, &parts.items[i], error))
            return false;
    return !digging.passed_over ||
           failf(error, ERROR_INCOMPLETE,
                 _("A witness has flooded the relays with events that may hide a block. Tell the "
                   "circle's stewards."));
}
