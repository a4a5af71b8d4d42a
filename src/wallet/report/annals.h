/*
 * A circle's whole ledger, audited up to the present, and its accounts as they stood at any time.
 */
#pragma once

#include "reader/audit/audit_file.h"
#include "store/journal.h"
#include "wallet/history/period.h"
#include "wallet/people/people.h"

/* An account after the rows that have been passed. */
struct holder {
    struct account account;
    struct amount balance;
    struct amount limit;
    bool is_member;
    int64_t joined_at; /* these two go back to any key that this one replaced */
    int64_t paid_at;   /* of the last payment that they made or received, or 0 */
    bool is_wanted;    /* set it to have annals_name() find the name */
    char *name;        /* the attested one, never a contact's; or NULL */
};

/* Starts as `{0}`. While it is open, no other audit of the home can run. */
struct annals {
    struct wallet *wallet;
    struct audit audit;
    struct audit_file *file;
    struct state state; /* at the tip */
    struct calendar calendar;
    struct holder *holders; /* every account that there has been, sorted */
    size_t count;
    bool lacks_names; /* the relays didn't answer for all that were wanted */
};

/* How a caller waits for the audit. `report` is as in struct audit_setup. */
struct annals_wait {
    struct patience patience;
    void (*report)(void *context, const struct audit_progress *progress);
    void *context;
};

/* Audits what is new. Any verdict but "ok" is its error. */
MUST_USE bool annals_open(struct annals *annals, struct wallet *wallet, struct annals_wait wait,
                          struct error *error);
void annals_clear(struct annals *annals);

/* NULL for an account that has never had a line. */
struct holder *annals_holder(const struct annals *annals, const struct account *account);

/* Once only: brings the holders up to just before `until`. `visit` may be NULL. */
MUST_USE bool annals_pass(struct annals *annals, int64_t until,
                          void (*visit)(void *context, const struct journal_row *row),
                          void *context, struct error *error);

/* Names the holders that are wanted. A name decides nothing, so this can't fail. */
void annals_name(struct annals *annals, struct patience patience);

/* What stands behind a list or a report. */
struct provenance {
    int64_t height; /* of the tip */
    struct digest digest;
    struct day day;    /* on which it was drawn up */
    int64_t not_final; /* blocks */
    bool lacks_names;
};

struct provenance annals_provenance(const struct annals *annals);

/* That it is proven, and then any doubts. */
struct phrases provenance_phrases(const struct provenance *provenance);

/* A member, as a list shows them. */
struct listed_member {
    struct key key;
    char name[PERSON_NAME_SIZE]; /* or empty */
    struct amount balance;
    struct amount limit;
    struct day joined;
    bool has_paid;
    struct day last_payment;
};

struct member_list {
    struct listed_member *items;
    size_t count;
};

void member_list_clear(struct member_list *list);
void member_list_add(struct member_list *list, const struct annals *annals,
                     const struct holder *holder);

/* The name with a short fingerprint, within so many columns. */
struct phrase listed_member_label(const struct listed_member *member, size_t columns);

/* Who was a member at the end of a day. Starts as `{0}`. */
struct census {
    struct day day;
    struct member_list members; /* by name, and then those without one */
    struct provenance provenance;
};

/* For the period's last day, or for now if it has none or that is still to come. */
MUST_USE bool census_take(struct census *census, struct wallet *wallet, struct period period,
                          struct annals_wait wait, struct error *error);
void census_clear(struct census *census);

/* "12 members on 2026-12-31". */
struct phrase census_phrase(const struct census *census);
