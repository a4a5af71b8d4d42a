/*
 * What a home can prepare, sign on a box and send. Each kind is a row, defined beside its functions
 * and listed in signable.c. Events that no row recognises are refused.
 */
#pragma once

#include "core/nostr/event.h"
#include "wallet/home/wallet.h"

struct signed_file;
struct unsigned_file;

enum recognition {
    OTHER_KIND,
    FOR_OTHER_CIRCLE,
    FOR_OWN_CIRCLE
};

/* Its texts are untranslated. */
struct signable {
    /* By their form alone. They may be signed or not, and are by the home's key. */
    enum recognition (*recognise)(const struct event_list *events, const struct pin *own);

    /* On the box, once the file's evidence holds: checks the events, and begins the summary. */
    bool (*check)(struct unsigned_file *file, struct wallet *wallet, struct error *error);

    /* Its events are rows of a batch, which prepare_batch() and batch_follow() see to. */
    bool pays;

    /* The rest is for the others. `draft` adds the unsigned events, from what `asks` names. */
    bool (*draft)(struct event_list *events, struct wallet *wallet, const char *typed,
                  struct patience patience, struct error *error);
    const char *asks; /* or NULL */
    const char *to_prepare;

    /* It can be repeated. */
    bool (*send)(struct signed_file *file, struct wallet *wallet, struct patience patience,
                 struct error *error);
    const char *to_send;
    const char *was_sent; /* or NULL, if what came of it has to be shown */
};

extern const struct signable signable_notes; /* any number */
extern const struct signable signable_join;  /* one act */
extern const struct signable signable_name;  /* a profile, and then a home */
extern const struct signable signable_act;   /* any other act; it is drafted by prepare_act() */

/* Also refuses another author than the home's key, and another circle. */
MUST_USE const struct signable *signable_of(const struct event_list *events,
                                            const struct wallet *wallet, struct error *error);

MUST_USE bool signatures_check(const struct event_list *events, struct error *error);

/* For a `check`: the box signs only what it would write itself. Frees `written`; NULL fails. */
MUST_USE bool check_same(const struct event *given, struct event *written, struct error *error);
