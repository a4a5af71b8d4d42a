/*
 * Writing a page to be printed: one file, with no script and no outside resource. Each text that
 * is passed may be others'. Any other markup goes straight into the buffer, from literals only.
 *
 * The style sheet knows these classes: `quiet`, `warning` and `key` for any element; `number` for
 * a cell, and `total` for a row; `figures` for a <dl> of <div>s, each with one <dt> and <dd>;
 * `columns` for a <div> whose children stand in pairs; and `code` for a <div> around a QR code.
 * A <section> isn't broken across sheets if it fits on one. A <table> repeats its head.
 */
#pragma once

#include "base/buf.h"

/* All up to the body's content, in the user's language. `style` adds rules, and may be NULL. */
void html_begin(struct buf *out, const char *title, const char *style);
void html_end(struct buf *out);

/* Safe and escaped, for an element or for an attribute in double quotes. */
void html_text(struct buf *out, const char *text);

/* A whole element. `class_name` may be NULL. */
void html_element(struct buf *out, const char *name, const char *class_name, const char *text);

struct html_column {
    const char *heading; /* translated */
    bool is_number;
};

/* Made by html_table_begin(). The columns must last until html_table_end(). */
struct html_table {
    struct buf *out;
    const struct html_column *columns;
    size_t count;
};

struct html_table html_table_begin(struct buf *out, const struct html_column *columns,
                                   size_t count);

/* `cells` has a text for each column. `class_name` may be NULL. */
void html_table_row(const struct html_table *table, const char *class_name,
                    const char *const *cells);
void html_table_end(const struct html_table *table);
