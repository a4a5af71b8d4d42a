/*
 * A reader, and what it knows of its circle without asking anyone. It belongs to one thread at a
 * time; several readers, also of one circle, may share a net and a database file.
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

/* The stored valid block, or NULL. */
MUST_USE struct block *reader_block(struct reader *reader, int64_t height);

/* Where a block was seen, among the relays listed today. */
struct copies {
    size_t count;
    size_t relays;
    bool final; /* now, or ever before */
};

struct copies reader_copies(struct reader *reader, int64_t height);

/* Takes up the offices that were applied since, also by other readers. True if there were any. */
bool reader_load_offices(struct reader *reader);

/* How many witnesses have signed a stored block. They are counted now if they weren't before. */
size_t reader_confirmed(struct reader *reader, const struct block_head *stored);
