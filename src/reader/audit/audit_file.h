/*
 * An audit's progress, in a database of its own that one audit holds at a time. All of it can be
 * made again from the relays, so a damaged one is only thrown away.
 */
#pragma once

#include "core/rules/state.h"
#include "reader/audit/audit.h"

struct audit_file;

/* Fails with ERROR_IN_USE while another audit of this folder runs. */
MUST_USE struct audit_file *audit_file_open(const char *folder, struct error *error);

/* Forgets what hasn't been saved. */
void audit_file_free(struct audit_file *file);
DEFINE_OWNED(audit_file)

/*
 * Brings an empty state, all but its office, to where the last audit of this circle stopped, or
 * leaves it at the start if `afresh`. From then on it looks traces up here.
 */
MUST_USE bool audit_file_load(struct audit_file *file, const struct pin *pin, bool afresh,
                              struct state *state, struct error *error);

/* Fills in what was counted of thin blocks, and of the relays that the audit lists. */
void audit_file_load_tallies(struct audit_file *file, struct audit *audit);

/* Saves all or nothing, and moves the state's traces out of memory. */
MUST_USE bool audit_file_save(struct audit_file *file, struct state *state,
                              const struct audit *audit, struct error *error);

enum {
    /* Every zone's hours start on a quarter of an hour of UTC, and so does every circle's day. */
    MILESTONE_S = 900
};

/* The last block of a quarter of an hour: all that a seal can say anything about. */
struct milestone {
    int64_t height;
    int64_t at;
    struct digest digest;
    struct digest root;
};

/* Notes each block in turn. */
void audit_file_pass(struct audit_file *file, const struct block *block);

/* For reading the journal of store/journal.h. */
struct db *audit_file_db(struct audit_file *file);

/* The last saved block before a time that starts a quarter of an hour; zeros if there is none. */
struct milestone audit_file_milestone(struct audit_file *file, int64_t before);
