/* A line that is being typed, with readline's editing keys. */
#pragma once

#include "base/buf.h"
#include "tui/term/press.h"

enum {
    FIELD_LIMIT = 65536
};

/* `{0}` is an empty one. Set its options before it is first shown. */
struct field {
    bool is_secret;               /* hidden, and kept in guarded memory */
    bool is_optional;             /* Enter passes it by: Tab or an arrow key leads there */
    bool keeps_lines;             /* for a pasted file; else line breaks become spaces */
    bool is_path;                 /* Tab completes it */
    size_t limit;                 /* in bytes, if not FIELD_LIMIT */
    const char *hint;             /* translated; shown while it is empty */
    void (*changed)(void *state); /* runs once after each edit or paste */

    struct buf text;
    struct buf killed;
    struct secret *secret;
    size_t cursor; /* in bytes */
    bool after_break;
    bool after_kill;
};

/* Empties it and frees what it holds, but keeps its options: it can be used again. */
void field_clear(struct field *field);

/* Never NULL. Not for a secret field. */
const char *field_text(const struct field *field);

/* The same, but NULL if it is empty. */
const char *field_text_if_any(const struct field *field);

void field_set(struct field *field, const char *text);

/* What a secret field holds; never NULL. */
const struct secret *field_secret(struct field *field);

bool field_is_empty(const struct field *field);

enum edit {
    EDIT_IGNORED,
    EDIT_MOVED,
    EDIT_CHANGED,
    EDIT_FULL
};

enum edit field_edit(struct field *field, struct press press);

/*
 * Adds what all the files that start with the text have in common, and lists them in `choices` if
 * there are several. False if it has nothing to add or to list.
 */
bool field_complete_path(struct field *field, struct buf *choices);

/* The part around the cursor that fits `width`, ready to show, and the cursor's column in it. */
MUST_USE char *field_shown(const struct field *field, size_t width, size_t *cursor_column);
