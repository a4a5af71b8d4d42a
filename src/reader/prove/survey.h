/*
 * Asking the listed relays for blocks, with the office kept up to date: roles blocks are asked for
 * beside the rest, no answer is judged before enough are in, and a change of office asks again.
 */
#pragma once

#include "reader/ask/question.h"

enum {
    SURVEY_FILTERS_MAX = 4
};

/* A filter without its authors. A limit of FILTER_LIMIT_MAX means that every match is wanted. */
struct survey_filter {
    struct filter filter;
    int64_t from; /* the lowest height that it seeks, or 0 for the present office alone */
};

/* Fill in the first part, and zero the rest. */
struct survey {
    struct survey_filter filters[SURVEY_FILTERS_MAX];
    size_t count;
    size_t beside; /* how many of the last go with the roles filter, in a second REQ */
    bool linger;
    /* If set, the other relays are waited for as long as this is false. Unless it lingers too,
     * it must be true only of something found, since the fewest answers will do then. */
    bool (*is_satisfied)(const struct survey *survey, void *context);
    void *context;

    struct reader *reader;
    struct question *question; /* the last that was asked; its filters are in the same order */
};

void survey_clear(struct survey *survey);

/* Adds a filter, which the survey then owns. */
void survey_add(struct survey *survey, struct filter filter, int64_t from);

/* Adds one for the blocks at these heights, at most QUERY_VALUES_MAX, and any rivals. */
void survey_add_heights(struct survey *survey, const int64_t *heights, size_t count);

/* True if enough relays answered, satisfying or not. A change of office empties no filter. */
MUST_USE bool survey_run(struct survey *survey, struct patience patience, struct error *error);

size_t survey_answered(const struct survey *survey);
