/* A circle's members and entries as CSV. */
#pragma once

#include "formats/csv.h"
#include "wallet/report/annals.h"

void census_to_csv(struct csv *csv, const struct census *census);

/* Takes CSV piece by piece, so that a long ledger needs no more memory. */
struct csv_outlet {
    bool (*write)(void *context, const struct buf *text, struct error *error);
    void *context;
};

/* A row for each move of the period, and for each entry without one. */
MUST_USE bool entries_to_csv(struct wallet *wallet, struct period period, struct annals_wait wait,
                             struct csv_outlet outlet, struct provenance *provenance,
                             struct error *error);

/* The same into a new file, as export_save_csv() writes one. */
MUST_USE bool entries_save(struct wallet *wallet, struct period period, struct annals_wait wait,
                           const char *path, struct provenance *provenance, struct error *error);
