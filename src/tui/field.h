/* A line that is being typed, with readline's editing keys. */
#pragma once

#include "base/buf.h"
#include "tui/press.h"

enum {
    FIELD_LIMIT = 65536
};

/* `{0}` is an empty one. Set its options before it is first shown. */
struct field {
    bool is_secret;               /* hidden, and kept in guarded memory */
    bool keeps_lines;             /* for a pasted file; else line breaks become spaces */
    size_t limit;                 /* in bytes, if not FIELD_LIMIT */
    const char *hint;             /* translated; shown while it is empty */
    void (*changed)(void *state); /* runs once after each edit or paste */

    struct buf text;
    struct secret *secret;
    size_t cursor; /* in bytes */
    bool after_break;
};

/* Empties it and frees what it holds, but keeps its options: it can be used again. */
void field_clear(struct field *field);

/* Never NULL. Not for a secret field. */
const char *field_text(const struct field *field);
void field_set(struct field *field, const char *text);

/* What a secret field holds; never NULL. */
const struct secret *field_secret(struct field *field);

/* In bytes. */
size_t field_length(const struct field *field);

enum edit {
    EDIT_IGNORED,
    EDIT_MOVED,
    EDIT_CHANGED,
    EDIT_FULL
};

enum edit field_edit(struct field *field, struct press press);
