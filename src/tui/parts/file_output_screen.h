/* Handing a file over: saved, copied, or shown as moving QR codes. */
#pragma once

#include "wallet/text/summary.h"

/* Takes the summary and the file, and leaves `{0}` in both. `name` is the one to suggest. */
void file_output_open(struct summary *summary, struct buf *file, const char *name);

/* The same, and takes a page that is saved in the place of the file under a name in .html. */
void file_output_open_with_page(struct summary *summary, struct buf *file, struct buf *page,
                                const char *name);
