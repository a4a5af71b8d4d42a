/* A title with labelled lines and sentences, which commands and screens both can show. */
#pragma once

#include "wallet/text/phrase.h"

enum summary_tone {
    TONE_FACT,
    TONE_FIGURE, /* what the reader came for */
    TONE_CLOCK,  /* changes by itself */
    TONE_WARNING,
    TONE_ASIDE,
};

struct summary_line {
    enum summary_tone tone;
    const char *label; /* translated; or NULL for a sentence by itself */
    char *text;        /* safe to show */
};

/* Starts as `{0}`. Each summary_of_…() fills an empty one. */
struct summary {
    char *title;
    struct summary_line *lines;
    size_t count;
};

void summary_clear(struct summary *summary);

/* A sentence that is there already isn't added again. */
void summary_add(struct summary *summary, enum summary_tone tone, const char *label,
                 const char *format, ...) PRINTF_LIKE(4, 5);

void summary_warn(struct summary *summary, struct phrases warnings);
