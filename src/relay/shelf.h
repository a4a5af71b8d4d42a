/*
 * A relay's events on disk, with NIP-01's replacing, NIP-09's deleting and NIP-40's expiring. One
 * thread at a time uses a shelf. Failures are the database's: see db.h.
 */
#pragma once

#include "core/nostr/negentropy.h"
#include "relay/sieve.h"
#include "store/db.h"

/* Opens or makes a relay's whole database, with the tables of hosted.h and gate.h. */
MUST_USE struct db *relay_db_open(const char *path, struct error *error);

struct shelf {
    struct db *db; /* borrowed */
    struct term_key key;
};

struct shelf shelf_of(struct db *db);

enum shelf_objection {
    SHELF_WILLING,
    SHELF_HAS_IT,
    SHELF_HAS_NEWER,
    SHELF_DELETED_IT,
};

bool shelf_has(const struct shelf *shelf, const struct digest *id);
enum shelf_objection shelf_consider(const struct shelf *shelf, const struct event *event);

/* For an event that it is willing to take. It is dropped at `expires`, which may be NEVER. */
void shelf_add(const struct shelf *shelf, const struct event *event, const struct terms *terms,
               const char *json, int64_t expires);

/* Drops some of what has expired. True if there may be more. */
bool shelf_expire(const struct shelf *shelf, int64_t now);

/* Appends the text of an event that a search found. False if it has gone since. */
MUST_USE bool shelf_read(const struct shelf *shelf, const struct negentropy_item *found,
                         struct buf *out);

/* Looking for the newest events that pass a sieve, a little at a time. `{0}` has not begun. */
struct shelf_search {
    struct negentropy_set found; /* when it is over: newest first, and each once */
    bool is_over;

    bool has_begun;
    int *kinds;
    size_t kind_count;
    int64_t since;               /* rises once enough are found */
    size_t posting;              /* of those to walk: each term with each kind */
    size_t matches;              /* in that one */
    struct negentropy_item last; /* seen in it; number 0 at its start */
};

void shelf_search_clear(struct shelf_search *search);

/* Goes on for about `steps` rows, and gives how many it took. */
size_t search_step(struct shelf_search *search, const struct shelf *shelf,
                   const struct sieve *sieve, int64_t now, size_t steps);

/* Sorts events newest first, and keeps each once and at most `limit`. */
void keep_newest(struct negentropy_set *found, size_t limit);
