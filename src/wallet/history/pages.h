/* Statements and receipts as pages to print. */
#pragma once

#include "base/html.h"
#include "wallet/history/books.h"
#include "wallet/history/export.h"

/* Begins a page with its title, the period, and whose account it is. */
void page_begin(struct buf *out, struct wallet *wallet, const char *title, struct period period);

/* One of the large figures in a <dl class="figures">. */
void page_add_figure(struct buf *out, const char *label, const char *text);

/* A table for page_add_entry(). */
struct html_table page_begin_entries(struct buf *out);
void page_add_entry(const struct html_table *table, const struct books *books,
                    const struct calendar *calendar, const struct posting *posting);

/* All of a statement that stands before its entries. */
struct html_table page_begin_statement(struct buf *out, struct wallet *wallet,
                                       const struct export_setup *setup);

/* Appends a page that says what a receipt proves, and that "krog verify" takes in its place. */
MUST_USE bool page_of_receipt(struct buf *out, struct wallet *wallet, const struct buf *receipt,
                              struct error *error);
