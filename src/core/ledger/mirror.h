/* Writing mirrors. Each comes back as the office that a reader would make of it, with no `at`. */
#pragma once

#include "core/ledger/office.h"

struct roster_signer {
    struct key key;
    const char *operator_name;
};

struct roster_relay {
    const char *url;
    const char *operator_name;
};

/* What a roles entry may change. The strings are borrowed. */
struct roster {
    struct roster_signer signers[SIGNERS_MAX]; /* 1, 4, 7 or so on */
    size_t signer_count;
    struct key proposer;
    struct roster_relay relays[RELAYS_MAX];
    size_t relay_count;
    const struct url *archive; /* or NULL; the other archives are kept */
    bool lists_archive;        /* or unlists it */
    bool bootstrap;
    const char *api;
    struct params params;
    struct stewards stewards;     /* if the params are governed */
    const struct key *circle_key; /* or NULL to keep it */
};

/* What a circle is founded with. The founder is its one steward. */
struct charter {
    const char *code;
    const char *name;
    struct currency currency;
    const char *tz;
    const char *tzdata;
    int morning;
    struct key circle_key;
    const char *rate_source;
    const char *rate_description;
    struct roster roster;
};

/* The office for builder_new_first(), or NULL and the rule that it breaks. It has no genesis. */
MUST_USE struct office *mirror_found(const struct event *found_act, const struct charter *charter,
                                     struct error *error);

/* The office's roster, to change and pass to mirror_amend(). It borrows from the office. */
struct roster mirror_roster(const struct office *office);

/* Lists the relay, or gives it another operator, or with none unlists it. False if it is full. */
MUST_USE bool roster_set_relay(struct roster *roster, const struct url *relay,
                               const char *operator_name);

/* The office that a roles entry at `height` would book, or NULL and the rule that it breaks. */
MUST_USE struct office *mirror_amend(const struct office *office, const struct roster *roster,
                                     int64_t height, struct error *error);
