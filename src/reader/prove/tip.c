#include "reader/prove/tip.h"

#include "base/i18n.h"
#include "core/wire/query.h"
#include "core/wire/statement.h"
#include "reader/prove/discover.h"
#include "store/forks.h"

enum {
    STATEMENTS_MAX = 40,
    WINDOW_FIRST = 8,
    WINDOW_MAX = 64,
    WINDOW_GROWTH = 4,
    PROBES = 24,     /* each twice as far above the window as the last */
    WIDE_LIMIT = 50, /* in the place of 1, when that brings noise */
};

static void sight_stored_tip(struct reader *reader, struct sighting *sighting)
{
    struct stored_block tip;
    sighting->height = evidence_tip(&reader->evidence);
    sighting->at = evidence_find(&reader->evidence, sighting->height, &tip) ? tip.at : 0;
}

/* How many relays have shown the height that was verified before, or a greater one. */
static size_t count_current(const struct survey *survey, int64_t verified)
{
    const struct question *question = survey->question;
    verified = min_int64(verified, evidence_tip(&survey->reader->evidence));
    size_t count = 0;
    for (size_t i = 0; i < question->answer_count; i++)
        count += question->answers[i].state == ANSWER_GIVEN && question->newest[i] >= verified;
    return count;
}

static bool enough_are_current(const struct survey *survey, void *verified)
{
    size_t needed = office_answers_needed(reader_office(survey->reader));
    return count_current(survey, *(const int64_t *)verified) >= needed;
}

/* Only the answers of all but one show which relays don't lag. */
static void note_current(const struct survey *survey)
{
    const struct question *question = survey->question;
    bool is_telling = survey_answered(survey) + 1 >= question->answer_count;
    int64_t tip = evidence_tip(&survey->reader->evidence);
    for (size_t i = 0; i < question->answer_count; i++) {
        struct source *source = question->answers[i].source;
        source->is_current = (is_telling || source->is_current) && question->newest[i] >= tip;
    }
}

static size_t add_height(int64_t *heights, size_t count, int64_t height)
{
    for (size_t i = 0; i < count; i++)
        if (heights[i] == height)
            return count;
    heights[count] = height;
    return count + 1;
}

/* A statement proves nothing, but the blocks at its heights raise the alarm if it is true. */
static bool follow_statements(struct reader *reader, struct question *question,
                              struct patience patience, struct error *error)
{
    SCOPED(event_list) events = {0};
    question_gather(question, &events);
    int64_t heights[2 * STATEMENTS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < events.count && count + 2 <= ARRAY_LEN(heights); i++) {
        struct statement statement;
        if (!statement_from_event(&statement, events.items[i], &reader->link.pin.id) ||
            forks_include(&reader->evidence, &statement))
            continue;
        count = add_height(heights, count, statement.heights[0]);
        count = add_height(heights, count, statement.heights[1]);
    }
    if (count == 0)
        return true;
    SCOPED(survey) survey = {.reader = reader, .linger = true};
    survey_add_heights(&survey, heights, count);
    return survey_run(&survey, patience, error);
}

static bool fly(struct reader *reader, const struct key *key, struct patience patience,
                struct sighting *sighting, struct error *error)
{
    const struct digest *circle = &reader->link.pin.id;
    int64_t verified = evidence_tip(&reader->evidence);
    SCOPED(survey) survey = {
        .reader = reader,
        .beside = 2,
        .linger = true,
        .is_satisfied = enough_are_current,
        .context = &verified,
    };
    if (key)
        survey_add(&survey, query_account(key, 1), 0);
    survey_add(&survey, query_tip(circle, 1), 0);
    survey_add(&survey, query_statements(circle, STATEMENTS_MAX), 0);
    survey_add_heights(&survey, (int64_t[]){verified, verified + 1}, 2);

    bool answered = survey_run(&survey, patience, error);
    sighting->answered = survey_answered(&survey);
    reader->roll_call = (struct roll_call){survey.question, sighting->answered};
    if (!answered)
        return false;
    note_current(&survey);
    if (count_current(&survey, verified) == 0)
        return failf(error, ERROR_TOO_FEW_ANSWERS,
                     _("The relays that answered lack block %lld, which is verified here, so they "
                       "lag behind. Try again later."),
                     (long long)verified);
    /* A change of office may have dropped blocks, and then what was asked lies above the tip. */
    sighting->asked_to = evidence_tip(&reader->evidence) >= verified ? verified + 1 : 0;
    sighting->saw_noise = survey.question->saw_noise;
    sighting->account_height = key ? survey.question->found[0] : 0;
    return follow_statements(reader, survey.question, patience, error);
}

bool tip_sight(struct reader *reader, const struct key *key, struct patience patience,
               struct sighting *sighting, struct error *error)
{
    *sighting = (struct sighting){0};
    if (!discover_circle(reader, patience, error) || !fly(reader, key, patience, sighting, error))
        return false;
    sight_stored_tip(reader, sighting);
    return true;
}

/* Asks for the tip's height, for a rival, and for those above it. */
static bool ask_above(struct reader *reader, int64_t window, bool far, struct patience patience,
                      struct sighting *sighting, struct error *error)
{
    int64_t heights[1 + WINDOW_MAX + PROBES];
    size_t count = 0;
    for (int64_t step = 0; step <= window; step++)
        heights[count++] = sighting->height + step;
    for (int probe = 1; far && probe <= PROBES; probe++)
        heights[count++] = sighting->height + (window << probe);

    int64_t tip = sighting->height;
    SCOPED(survey) survey = {.reader = reader};
    survey_add_heights(&survey, heights, count);
    if (sighting->saw_noise && window == WINDOW_FIRST)
        survey_add(&survey, query_tip(&reader->link.pin.id, WIDE_LIMIT), 0);
    if (!survey_run(&survey, patience, error))
        return false;
    sight_stored_tip(reader, sighting);
    sighting->asked_to = sighting->height >= tip ? tip + window : 0;
    sighting->saw_noise |= survey.question->saw_noise;
    return true;
}

bool tip_confirm(struct reader *reader, struct patience patience, struct sighting *sighting,
                 struct error *error)
{
    int64_t first_at = sighting->at;
    for (int64_t window = WINDOW_FIRST; sighting->height >= sighting->asked_to;
         window = min_int64(window * WINDOW_GROWTH, WINDOW_MAX)) {
        /* A busy circle never runs out of blocks, but a later second has settled every tie. */
        if (!sighting->saw_noise && sighting->at > first_at)
            break;
        bool far = sighting->saw_noise || window > WINDOW_FIRST;
        if (!ask_above(reader, window, far, patience, sighting, error))
            return false;
    }
    return true;
}
