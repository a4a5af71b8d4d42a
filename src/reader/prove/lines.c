#include "reader/prove/lines.h"

#include "base/i18n.h"
#include "core/wire/query.h"
#include "reader/ask/sources.h"
#include "reader/prove/archive.h"
#include "reader/prove/intake.h"
#include "reader/prove/survey.h"

enum {
    PAGE_SIZE = QUERY_VALUES_MAX - 1, /* and the missing block, asked for by its height */
    POOR_YIELD = 20,
};

struct walk {
    struct reader *reader;
    const struct lines_progress *progress;
    size_t stored_before; /* of the reader's own lines */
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

/* The time at which the page after this one starts, or 0 if this one wasn't full. */
static int64_t page_end(const struct question *question, size_t filter)
{
    int64_t end = 0;
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct relay_answer *answer = &question->answers[i];
        if (answer->state == ANSWER_GIVEN && answer->matched[filter] >= PAGE_SIZE / 2)
            end = max_int64(end, answer->oldest);
    }
    return end;
}

static void report(struct walk *walk, int64_t height)
{
    if (walk->progress)
        walk->progress->report(walk->progress->context,
                               walk->reader->own_lines_stored - walk->stored_before, height);
}

/*
 * Pages on by time, asking for each page before the last is verified, so that the relays and the
 * cores work at once. It only saves time: whatever it leaves out is found as a gap afterwards.
 */
static bool sweep(struct walk *walk, const struct filter *first, int64_t until,
                  struct patience patience, struct error *error)
{
    struct reader *reader = walk->reader;
    struct sources listed = sources_listed(reader);
    size_t needed = office_answers_needed(reader_office(reader));
    SCOPED(filter) mine = {0};
    filter_copy(&mine, first);
    mine.until = until;
    OWNED(question) *next = question_new(reader, &listed, &mine, 1, 1);
    for (size_t yield = POOR_YIELD; next && yield >= POOR_YIELD;) {
        OWNED(question) *page = TAKE(next);
        if (!question_await(page, needed, patience))
            return true;
        until = page_end(page, 0);
        if (until > 0 && until < mine.until) {
            mine.until = until;
            next = question_new(reader, &listed, &mine, 1, 1);
        }
        question_linger(page, patience); /* copies that come together are checked together */
        size_t before = reader->own_lines_stored;
        page->use = USE_KNOWN;
        page->is_bulk = true;
        if (!intake_answers(reader, error))
            return false;
        yield = reader->own_lines_stored - before;
        report(walk, page->found[0]);
    }
    return true;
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
    report(walk, walk->gap);
    int64_t end = walk->by_height ? 0 : page_end(survey.question, 1);
    if (walk->yield < POOR_YIELD)
        walk->by_height = end > 0;
    else if (end > 0 && !sweep(walk, &survey.question->filters[1], end, patience, error))
        return false;
    return gap_is_filled(&survey, walk) || !patience_is_over(patience) ||
           fail_to_wait(patience, error);
}

bool lines_fetch(struct reader *reader, int64_t height, int64_t since,
                 const struct lines_progress *progress, struct patience patience,
                 struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    struct walk walk = {
        .reader = reader,
        .progress = progress,
        .stored_before = reader->own_lines_stored,
        .since = since,
    };
    int64_t missing = 0;
    while (height > 0 && (walk.gap = evidence_line_gap(evidence, &reader->me, height, since))) {
        if (!fetch_page(&walk, patience, error))
            return false;
        if (evidence_line_gap(evidence, &reader->me, height, since) != walk.gap ||
            (walk.by_height && walk.yield < POOR_YIELD))
            continue;
        if (!archive_fetch(reader, &walk.gap, 1, patience, error))
            return false;
        if (evidence_line_gap(evidence, &reader->me, height, since) != walk.gap)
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
