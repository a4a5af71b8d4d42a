/*
 * A circle in memory that starts with one witness, whose every block is booked by the rule book,
 * judged again as an audit would, and followed as a wallet follows the Heart. If they differ, that
 * is fatal.
 */
#pragma once

#include "base/clock.h"
#include "core/rules/rules.h"
#include "keys/signer.h"

/* The first six are members from the start, and the first three become stewards. */
enum commoner {
    ANA,
    BOR,
    CENE,
    DANA,
    EVA,
    FILIP,
    STRANGER,
    PEOPLE_MAX = 32
};

enum {
    COMMUNE_LIMIT = 50000,
    COMMUNE_NOTICE_S = 100,
    COMMUNE_START = 1790000000
};

struct commune {
    struct signer *witness;
    struct signer *people[PEOPLE_MAX];
    struct pin pin;
    struct state state;
    struct state audited;
    struct state followed;
    struct trial *trial; /* of the next block, at `now` */
    int64_t now;
    size_t author;     /* of the next block, by its place among the signers */
    struct event *act; /* the last that was signed */
    struct block **blocks;
    size_t block_count;
    uint64_t salts;
};

/* Under its operator, and with a Heart of 2 of 3 stewards. */
MUST_USE struct commune *commune_new(void);
MUST_USE struct commune *commune_new_governed(void);
void commune_appoint(struct commune *commune);
void commune_free(struct commune *commune);
DEFINE_OWNED(commune)

struct key commune_key(const struct commune *commune, size_t who);
int64_t commune_balance(const struct commune *commune, struct account account);

/* Closes the block, and begins the next that much later. */
const struct block *commune_wait(struct commune *commune, int64_t seconds);

/* The block that a quorum would make of the draft. */
MUST_USE struct event *commune_witness(const struct commune *commune, struct proposal *proposal);

/* Signs the act into `commune->act`. A circle and a date that it lacks are this one's and now. */
const struct event *commune_sign(struct commune *commune, size_t who, struct act act);

/* The same, and books it. */
enum refusal commune_act(struct commune *commune, size_t who, struct act act);
enum refusal commune_vote(struct commune *commune, size_t who, struct digest proposal, bool is_for);

/* A signed note of now, to `circle` unless that is NULL. */
MUST_USE struct event *commune_note(struct commune *commune, struct note *note, size_t payer,
                                    size_t receiver, int64_t amount, const struct link *circle);
enum refusal commune_pay(struct commune *commune, size_t payer, size_t receiver, int64_t amount);

/* A join whose invitation is the key of `token`, and the rekey that `heir` has asked for. */
struct act commune_invited(const struct commune *commune, size_t who, size_t token,
                           int64_t opening);
struct act commune_rekey(struct commune *commune, size_t lost, size_t heir);

/* Their signed offer to serve as a witness. */
struct seat commune_offer(const struct commune *commune, size_t who, const char *api);

/* A circle that exists only by its link. */
struct link commune_neighbour(uint8_t number);
