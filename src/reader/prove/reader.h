/*
 * A reader proves things about one circle from its relays, and keeps the evidence in the store.
 * Its flows are in the other headers of this folder. It belongs to one thread at a time; several
 * readers, also of one circle, may share a net and a database file.
 *
 * Any flow fails with ERROR_FORK while an alarm stands, and with ERROR_OFFLINE if it needs a net
 * that it wasn't given.
 */
#pragma once

#include "core/ledger/block.h"
#include "core/ledger/link.h"
#include "core/wire/directory.h"
#include "net/client/net.h"
#include "store/evidence.h"

struct reader;

/* Where to look for a circle none of whose relays answers. */
struct directory {
    struct key root;
    struct hints relays; /* on which to seek the root's list; none turns the search off */
};

struct reader_setup {
    struct net *net; /* or NULL, to read only what is stored */
    struct db *db;   /* this thread's connection, which outlives the reader */
    const struct link *link;
    bool allow_local;
    const struct key *me; /* whose lines are indexed and whose notes are checked; NULL for all */
    const struct directory *directory; /* or NULL */
};

/* Opens no socket. Fails with ERROR_WRONG_GENESIS if the id is pinned to another digest. */
MUST_USE struct reader *reader_new(const struct reader_setup *setup, struct error *error);
void reader_free(struct reader *reader);
DEFINE_OWNED(reader)

/* The newest office known, or NULL before block 1 is. It lasts as long as the reader. */
const struct office *reader_office(struct reader *reader);

/* The office that judges a block of this height, as far as is known. */
const struct office *reader_office_at(struct reader *reader, int64_t height);

/* For queries of the store. */
struct evidence *reader_evidence(struct reader *reader);

/* A mailbox of the caller's own, under the reader's rules for addresses. */
MUST_USE struct mailbox *reader_new_mailbox(struct reader *reader, struct error *error);

/* Finds block 1 unless it is stored, and follows the office to the present. */
MUST_USE bool reader_discover(struct reader *reader, struct patience patience, struct error *error);

/* Judges and stores an event that came some other way, such as in a file. It counts as no copy. */
MUST_USE bool reader_take(struct reader *reader, const struct event *event,
                          enum block_verdict *verdict, struct error *error);

/* The stored valid block, or NULL. */
MUST_USE struct block *reader_block(struct reader *reader, int64_t height);

/* Where a block was seen, among the relays listed today. */
struct copies {
    size_t count;
    size_t relays;
    bool final; /* now, or ever before */
};

struct copies reader_copies(struct reader *reader, int64_t height);
