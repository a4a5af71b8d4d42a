#include "reader/lines.h"

#include "base/i18n.h"
#include "core/query.h"
#include "reader/survey.h"

enum {
    PAGE_SIZE = FILTER_VALUES_MAX - 1, /* and the missing block, asked for by its height */
    POOR_YIELD = 20,
};

struct walk {
    struct reader *reader;
    int64_t since;
    int64_t gap;
    /* Paging by time can't pass a second that fills a page, and paging by height can. */
    bool by_height;
    bool page_was_full;
    size_t yield; /* of the last page */
};

static bool gap_is_filled(const struct survey *survey, void *context)
{
    const struct walk *walk = context;
    struct stored_block stored;
    return evidence_find(&survey->reader->evidence, walk->gap, &stored);
}

static void add_page(const struct walk *walk, struct survey *survey)
{
    struct reader *reader = walk->reader;
    struct stored_line above = evidence_line_above(&reader->evidence, &reader->me, walk->gap);
    struct stored_line below = evidence_line_below(&reader->evidence, &reader->me, walk->gap);
    int64_t heights[PAGE_SIZE + 1] = {walk->gap};
    size_t count = 1;
    for (; walk->by_height && count <= PAGE_SIZE && heights[count - 1] > below.height + 1; count++)
        heights[count] = heights[count - 1] - 1;
    survey_add_heights(survey, heights, count);
    if (walk->by_height)
        return;

    struct filter mine = query_account(&reader->me, PAGE_SIZE);
    mine.since = max_int64(walk->since, below.at);
    mine.until = above.at;
    survey_add(survey, mine, below.height + 1);
}

static bool was_full(const struct question *question)
{
    for (size_t i = 0; i < question->answer_count; i++)
        if (question->answers[i].matched[1] >= PAGE_SIZE / 2)
            return true;
    return false;
}

static bool fetch_page(struct walk *walk, struct patience patience, struct error *error)
{
    struct reader *reader = walk->reader;
    size_t before = reader->own_lines_stored;
    SCOPED(survey) survey = {.reader = reader, .is_satisfied = gap_is_filled, .context = walk};
    add_page(walk, &survey);
    if (!survey_run(&survey, patience, error))
        return false;
    walk->yield = reader->own_lines_stored - before;
    if (walk->yield < POOR_YIELD)
        walk->by_height = !walk->by_height && was_full(survey.question);
    return gap_is_filled(&survey, walk) || !patience_is_over(patience) ||
           fail_to_wait(patience, error);
}

bool lines_fetch(struct reader *reader, int64_t height, int64_t since,
                 const struct lines_progress *progress, struct patience patience,
                 struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    struct walk walk = {.reader = reader, .since = since};
    size_t fetched = 0;
    int64_t missing = 0;
    while (height > 0 && (walk.gap = evidence_line_gap(evidence, &reader->me, height, since))) {
        if (!fetch_page(&walk, patience, error))
            return false;
        fetched += walk.yield;
        if (progress)
            progress->report(progress->context, fetched, walk.gap);
        if (evidence_line_gap(evidence, &reader->me, height, since) != walk.gap ||
            (walk.by_height && walk.yield < POOR_YIELD))
            continue;
        missing = missing ? missing : walk.gap;
        height = evidence_line_below(evidence, &reader->me, walk.gap).height;
    }
    return !missing ||
           failf(error, ERROR_INCOMPLETE,
                 _("Block %lld of your history is missing from the relays that answered. Try again "
                   "later."),
                 (long long)missing);
}
