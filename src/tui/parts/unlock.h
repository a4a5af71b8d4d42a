/*
 * The passphrase, as the last field of a review. The key is unlocked by the job that signs and is
 * gone when that ends, so an idle wallet holds none. With --passphrase-file nothing is asked.
 */
#pragma once

#include "keys/signer.h"
#include "tui/app/job.h"

/* Shows `passphrase`, which may start as `{0}`. */
void unlock_describe(struct view *view, struct field *passphrase);

/* For a job's work. It empties the field, and fails if the job was cancelled meanwhile. */
MUST_USE struct signer *unlock_signer(struct job *job, struct field *passphrase,
                                      struct error *error);

/* Whether a passphrase that is being chosen was typed, and twice the same. */
MUST_USE bool unlock_check_new(struct field *chosen, struct field *again, struct error *error);
