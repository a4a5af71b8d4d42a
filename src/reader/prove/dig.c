#include "reader/prove/dig.h"

#include "base/i18n.h"
#include "reader/prove/intake.h"

enum {
    CROWD = 100, /* relays cut a limit without notice, so this many may be all that they give */
    PAGES_MAX = 40,
};

/* A filter with a lower limit asks for the newest few, and is meant to be cut. */
static bool is_crowded(const struct filter *filter, size_t matched)
{
    size_t values = filter->tag_count > 0 ? filter->tags[0].count : 0;
    return filter->limit == FILTER_LIMIT_MAX && matched >= CROWD && matched > values;
}

bool dig_is_needed(const struct question *question, size_t filter, size_t needed)
{
    size_t whole = 0;
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct answer *answer = &question->answers[i];
        whole += answer->state == ANSWER_GIVEN &&
                 !is_crowded(&question->filters[filter], answer->matched[filter]);
    }
    return whole < needed;
}

/* Where the next page starts, so that no relay's events are passed over. */
struct page_end {
    int64_t oldest;
    bool full;
};

static struct page_end find_page_end(const struct question *page)
{
    struct page_end end = {0};
    for (size_t i = 0; i < page->answer_count; i++) {
        const struct answer *answer = &page->answers[i];
        if (answer->state == ANSWER_GIVEN && is_crowded(&page->filters[0], answer->matched[0]) &&
            answer->oldest >= end.oldest)
            end = (struct page_end){answer->oldest, answer->matched[0] >= FILTER_LIMIT_MAX};
    }
    return end;
}

struct digging {
    struct reader *reader;
    struct peers peers;
    enum question_use use;
    size_t needed;
    struct patience patience;
    bool passed_over;
};

static bool dig_pages(struct digging *digging, struct filter *filter, struct error *error)
{
    for (size_t pages = 0; pages < PAGES_MAX; pages++) {
        OWNED(question) *page = question_new(digging->reader, &digging->peers, filter, 1, 1);
        if (!question_await(page, digging->needed, digging->patience))
            return question_fail(page, digging->needed, digging->patience, error);
        question_linger(page, digging->patience);
        page->use = digging->use;
        if (!intake_answers(digging->reader, error))
            return false;
        if (!dig_is_needed(page, 0, digging->needed))
            return true;

        struct page_end end = find_page_end(page);
        bool stuck = end.oldest == filter->until;
        digging->passed_over |= stuck && end.full;
        filter->until = stuck ? end.oldest - 1 : end.oldest;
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
        digging.peers.items[digging.peers.count++] = question->answers[i].peer;

    const struct filter *crowded = &question->filters[filter];
    for (size_t i = 0; i < crowded->author_count; i++) {
        SCOPED(filter) narrow = {0};
        filter_copy(&narrow, crowded);
        narrow.authors[0] = crowded->authors[i];
        narrow.author_count = 1;
        if (!dig_pages(&digging, &narrow, error))
            return false;
    }
    return !digging.passed_over ||
           failf(error, ERROR_INCOMPLETE,
                 _("A witness has flooded the relays with events that may hide a block. Tell the "
                   "circle's stewards."));
}
