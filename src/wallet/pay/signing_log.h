/* The log of each note and each carried event that a home has signed, and its daily cap. */
#pragma once

#include "core/nostr/event.h"
#include "wallet/home/wallet.h"
#include "wallet/text/phrase.h"

struct signer;

enum {
    LOOK_ALIKE_DAYS = 5 /* short of a week, so that a weekly wage raises no warning */
};

/* The most that may be signed within 24 hours, or 0 for no cap. Failures are the database's. */
struct amount signing_log_cap(struct wallet *wallet);

/* Reads an amount, or "off" as 0. */
MUST_USE bool signing_log_read_cap(struct amount *cap, struct wallet *wallet, const char *typed,
                                   struct error *error);

/* Whether this would raise or lift the cap, which only the key's owner may. */
bool signing_log_cap_needs_key(struct wallet *wallet, struct amount cap);

/* `signer` is the unlocked key, or NULL if that isn't needed. */
MUST_USE bool signing_log_set_cap(struct wallet *wallet, struct amount cap,
                                  const struct signer *signer, struct error *error);

/* What was signed within the last 24 hours. Notes with one salt count once. */
struct amount signing_log_used(struct wallet *wallet);

/* "Signed in the last 24 hours: 120.00 EUR of a cap of 500.00 EUR". */
struct phrase signing_log_cap_phrase(struct wallet *wallet);

/* What the log says of a note. */
enum repeat {
    REPEAT_NONE,
    REPEAT_SAME_SALT,  /* the circle books only one of the two */
    REPEAT_LOOK_ALIKE, /* the same receiver and amount: both would be paid */
};

enum repeat signing_log_repeat(struct wallet *wallet, const struct note *note);

struct allowance {
    struct amount cap;
    struct amount used;
};

/*
 * A durable transaction that commits only if what was added in it stays within the cap, so that two
 * processes can't both. Nothing signed may leave before that. db_rollback() abandons it.
 */
MUST_USE struct allowance signing_log_begin(struct wallet *wallet);
void signing_log_add(struct wallet *wallet, const struct event *event);
MUST_USE bool signing_log_commit(struct wallet *wallet, struct allowance allowance,
                                 struct error *error);

/* The same check, which logs nothing. Under a cap, it gives what signing_log_used() would be. */
MUST_USE bool signing_log_try(struct wallet *wallet, const struct event_list *events,
                              struct amount *used, struct error *error);

struct signing_log_entry {
    struct digest id;
    enum kind kind;
    int64_t signed_at; /* by the box's clock */
    int64_t starts;
    struct key receiver; /* of a note, like the rest */
    struct digest circle;
    struct amount amount;
};

/* The entries are numbered from 1 to this, oldest first. */
size_t signing_log_count(struct wallet *wallet);
MUST_USE bool signing_log_entry(struct wallet *wallet, size_t number,
                                struct signing_log_entry *entry);
struct phrase signing_log_line(struct wallet *wallet, const struct signing_log_entry *entry);
