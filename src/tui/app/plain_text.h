/* A view as sentences, and which of them have been said already. */
#pragma once

#include "tui/app/plain_menu.h"

struct sentence {
    char *text;
    char *gist;        /* the text without its clocks */
    bool is_of_frame;  /* the same on every screen */
    bool is_complaint; /* an answer to something that was tried */
};

struct transcript {
    struct sentence *sentences;
    size_t count;
};

void transcript_clear(struct transcript *transcript);

/* All but the fields, the list and the actions, which are asked for or are in the menu. */
struct transcript transcript_of(const struct view *view);
struct transcript transcript_of_menu(const struct menu *menu);

bool transcript_equal(const struct transcript *a, const struct transcript *b);

/* Says what `said` lacks, and then moves `now` into it. */
void transcript_say_new(struct transcript *said, struct transcript *now,
                        void (*say)(const char *text));

/* What is forgotten is said again. */
void transcript_forget_body(struct transcript *said);
void transcript_forget_errors(struct transcript *said);
