#include "reader/prove/survey.h"

#include "core/wire/query.h"
#include "reader/ask/sources.h"
#include "reader/prove/dig.h"
#include "reader/prove/discover.h"
#include "reader/prove/intake.h"

enum {
    RETRIES_MAX = 2,
    RETRY_MS = 800,
    RETRY_MS_MAX = 2000
};

void survey_clear(struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        filter_clear(&survey->filters[i].filter);
    if (survey->question)
        question_free(TAKE(survey->question));
}

void survey_add(struct survey *survey, struct filter filter, int64_t from)
{
    survey->filters[survey->count++] = (struct survey_filter){filter, from};
}

void survey_add_heights(struct survey *survey, const int64_t *heights, size_t count)
{
    int64_t lowest = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        lowest = min_int64(lowest, heights[i]);
    const struct digest *circle = &survey->reader->link.pin.id;
    survey_add(survey, query_heights(circle, heights, count, FILTER_LIMIT_MAX), lowest);
}

size_t survey_answered(const struct survey *survey)
{
    return survey->question ? question_count(survey->question, ANSWER_GIVEN) : 0;
}

static void ask(struct survey *survey)
{
    struct reader *reader = survey->reader;
    struct filter filters[SURVEY_FILTERS_MAX + 1];
    for (size_t i = 0; i < survey->count; i++) {
        filter_copy(&filters[i], &survey->filters[i].filter);
        int64_t from = survey->filters[i].from;
        if (filters[i].kinds[0] == KIND_BLOCK)
            reader_add_signers(reader, &filters[i], from ? from : INT64_MAX);
    }
    filters[survey->count] = discover_roles_filter(reader);

    if (survey->question)
        question_free(survey->question);
    struct sources listed = sources_listed(reader);
    survey->question =
        question_new(reader, &listed, filters, survey->count + 1, survey->count - survey->beside);
    for (size_t i = 0; i <= survey->count; i++)
        filter_clear(&filters[i]);
}

/* Whether the office has changed or is about to, which makes the question out of date. */
static bool is_overtaken(struct reader *reader, const struct office *asked)
{
    return reader->succession.event || reader_office(reader) != asked;
}

static bool take_late_answers(struct survey *survey, const struct office *asked,
                              struct patience patience, struct error *error)
{
    struct question *question = survey->question;
    size_t owed = question_count(question, ANSWER_OWED);
    while (owed > 0 && !is_overtaken(survey->reader, asked) && survey->is_satisfied &&
           !survey->is_satisfied(survey, survey->context) &&
           questions_advance(survey->reader, patience)) {
        if (!intake_answers(survey->reader, error))
            return false;
        owed = question_count(question, ANSWER_OWED);
    }
    return true;
}

static bool dig_where_needed(struct survey *survey, size_t first, size_t end, size_t needed,
                             struct patience patience, struct error *error)
{
    for (size_t i = first; i < end; i++)
        if (dig_is_needed(survey->question, i, needed) &&
            !dig(survey->question, i, needed, patience, error))
            return false;
    return true;
}

/* Asks once. Whatever it gives, a change of office that it has met is left for the caller. */
static bool run_once(struct survey *survey, struct patience patience, struct error *error)
{
    struct reader *reader = survey->reader;
    const struct office *office = reader_office(reader);
    size_t needed = office_answers_needed(office);
    size_t roles = survey->count;
    ask(survey);

    bool confirmed = question_await(survey->question, needed, patience)
                         ? dig_where_needed(survey, roles, roles + 1, needed, patience, error)
                         : question_fail(survey->question, needed, patience, error);
    if (confirmed && (survey->linger || !survey->is_satisfied))
        question_await_most(survey->question, patience);
    if (confirmed && survey->linger)
        question_linger(survey->question, patience);
    survey->question->use = confirmed ? USE_ALL : USE_KNOWN;
    return intake_answers(reader, error) && confirmed &&
           dig_where_needed(survey, 0, roles, needed, patience, error) &&
           take_late_answers(survey, office, patience, error);
}

static bool may_pass(const struct question *question)
{
    for (size_t i = 0; i < question->answer_count; i++) {
        enum fault fault = question->answers[i].fault;
        if (fault == FAULT_BUSY || fault == FAULT_DROPPED || fault == FAULT_CLOSED ||
            fault == FAULT_RATE_LIMITED)
            return true;
    }
    return false;
}

static bool run_until_settled(struct survey *survey, struct patience patience, struct error *error)
{
    struct reader *reader = survey->reader;
    for (size_t retries = 0;;) {
        reader_load_offices(reader);
        const struct office *office = reader_office(reader);
        bool answered = run_once(survey, patience, error);
        bool too_few = !answered && error->code == ERROR_TOO_FEW_ANSWERS;
        if (!answered && !too_few && error->code != ERROR_INCOMPLETE)
            return false;
        if (too_few && retries == 0 && !is_overtaken(reader, office) &&
            !discover_elsewhere(reader, patience, error))
            return false;

        if (is_overtaken(reader, office)) {
            if (!discover_succeed(reader, survey_answered(survey), patience, error))
                return false;
        } else if (!too_few || !may_pass(survey->question) || ++retries > RETRIES_MAX ||
                   !patience_sleep(patience, backoff_ms(retries, RETRY_MS, RETRY_MS_MAX))) {
            return answered;
        }
    }
}

bool survey_run(struct survey *survey, struct patience patience, struct error *error)
{
    struct error why = {0};
    bool answered = discover_circle(survey->reader, patience, &why) &&
                    run_until_settled(survey, patience, &why);
    if (!answered && error)
        *error = why;
    return answered;
}

bool reader_discover(struct reader *reader, struct patience patience, struct error *error)
{
    SCOPED(survey) survey = {.reader = reader};
    return survey_run(&survey, patience, error);
}
