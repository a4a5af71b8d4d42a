#include "reader/prove/blocks.h"

#include "base/i18n.h"
#include "core/wire/query.h"
#include "reader/prove/archive.h"
#include "reader/prove/intake.h"
#include "reader/prove/tip.h"

enum {
    ROUND_MS_FIRST = 20,
    ROUND_MS_MAX = 1500, /* so that it is asked for at least every 2 s */
    DENIALS_MAX = 2,
};

bool blocks_find_tip(struct reader *reader, struct patience patience, int64_t *height,
                     struct error *error)
{
    struct sighting sighting;
    if (!tip_sight(reader, NULL, patience, &sighting, error) ||
        !tip_confirm(reader, patience, &sighting, error))
        return false;
    *height = sighting.height;
    return true;
}

static bool is_stored(struct reader *reader, int64_t height)
{
    struct stored_block stored;
    return evidence_find(reader_evidence(reader), height, &stored);
}

static bool fail_as_missing(int64_t height, struct error *error)
{
    return failf(error, ERROR_INCOMPLETE,
                 _("Block %lld is missing from the relays that answered. Try again later."),
                 (long long)height);
}

/* Heights that are still wanted. */
struct height_page {
    int64_t heights[QUERY_VALUES_MAX];
    size_t count;
};

static bool page_is_stored(const struct survey *survey, void *context)
{
    struct height_page *page = context;
    size_t kept = 0;
    for (size_t i = 0; i < page->count; i++)
        if (!is_stored(survey->reader, page->heights[i]))
            page->heights[kept++] = page->heights[i];
    page->count = kept;
    return kept == 0;
}

/* Relays cut their answers, so it asks for the rest as long as anything comes. */
static bool fetch_page(struct reader *reader, struct height_page *page, struct patience patience,
                       struct error *error)
{
    while (page->count > 0) {
        size_t wanted = page->count;
        SCOPED(survey) survey = {.reader = reader, .is_satisfied = page_is_stored, .context = page};
        survey_add_heights(&survey, page->heights, page->count);
        struct error why;
        bool answered = survey_run(&survey, patience, &why);
        if (!answered && why.code != ERROR_TOO_FEW_ANSWERS)
            return fail_as(error, &why);
        page_is_stored(&survey, page);
        if (page->count == wanted && !archive_fetch(reader, page->heights, wanted, patience, error))
            return false;
        page_is_stored(&survey, page);
        if (page->count < wanted)
            continue;
        if (!answered)
            return fail_as(error, &why);
        return patience_is_over(patience) ? fail_to_wait(patience, error)
                                          : fail_as_missing(page->heights[0], error);
    }
    return true;
}

bool blocks_fetch(struct reader *reader, const int64_t *heights, size_t count,
                  struct patience patience, struct error *error)
{
    struct height_page page = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_stored(reader, heights[i]))
            page.heights[page.count++] = heights[i];
        if ((page.count == ARRAY_LEN(page.heights) || i + 1 == count) &&
            !fetch_page(reader, &page, patience, error))
            return false;
    }
    return db_check(reader->evidence.db, error);
}

/* Takes the answers that come within a round, and ends it early once the block is final. */
static bool sit_out_round(struct reader *reader, int64_t height, struct patience round,
                          struct error *error)
{
    while (!reader_copies(reader, height).final && questions_advance(reader, round))
        if (!intake_answers(reader, error))
            return false;
    return true;
}

static bool fail_as_not_final(struct reader *reader, int64_t height, struct patience patience,
                              struct error *error)
{
    if (!is_stored(reader, height))
        return fail_to_wait(patience, error);
    struct copies copies = reader_copies(reader, height);
    return failf(
        error, ERROR_NOT_FINAL,
        _("Block %lld is on %zu of %zu relays, too few to be final. Try again in a moment."),
        (long long)height, copies.count, copies.relays);
}

bool blocks_await_final(struct reader *reader, int64_t height, struct patience patience,
                        struct error *error)
{
    reader_load_offices(reader);
    size_t denials = 0;
    for (size_t rounds = 1; !reader_copies(reader, height).final; rounds++) {
        struct stored_block stored;
        if (evidence_find(&reader->evidence, height, &stored) && !stored.valid)
            return fail_as_broken(reader, height, error);
        if (denials == DENIALS_MAX)
            return fail_as_missing(height, error);
        if (patience_is_over(patience))
            return fail_as_not_final(reader, height, patience, error);

        SCOPED(survey) survey = {.reader = reader, .linger = true};
        survey_add_heights(&survey, &height, 1);
        struct error why;
        if (!survey_run(&survey, patience, &why) &&
            (why.code != ERROR_TOO_FEW_ANSWERS || !is_stored(reader, height)))
            return fail_as(error, &why);
        int64_t round_ms = backoff_ms(rounds, ROUND_MS_FIRST, ROUND_MS_MAX);
        if (!sit_out_round(reader, height, patience_within(patience, round_ms), error))
            return false;
        denials = is_stored(reader, height) ? 0 : denials + 1;
    }
    return true;
}

bool blocks_find_note(struct reader *reader, const struct digest *note, struct patience patience,
                      struct error *error)
{
    SCOPED(survey) survey = {.reader = reader, .linger = true};
    survey_add(&survey, query_booking(note, FILTER_LIMIT_MAX), 1);
    return survey_run(&survey, patience, error);
}
