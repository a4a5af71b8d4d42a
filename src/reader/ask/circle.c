#include "reader/ask/circle.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/witness.h"
#include "core/wire/query.h"
#include "reader/ask/question.h"
#include "reader/ask/sources.h"
#include "store/copies.h"
#include "store/forks.h"
#include "store/index.h"

void succession_clear(struct succession *succession)
{
    if (succession->event)
        event_free(succession->event);
    judgement_clear(&succession->judgement);
    *succession = (struct succession){0};
}

static bool index_for_me(struct reader *reader, struct error *error)
{
    struct key indexed;
    if (!reader->has_me || !reader->evidence.circle ||
        (index_key(&reader->evidence, &indexed) && key_equal(&indexed, &reader->me)))
        return true;
    db_begin(reader->evidence.db, DB_REPEATABLE);
    evidence_index_for(&reader->evidence, &reader->me);
    return db_commit(reader->evidence.db, error);
}

struct reader *reader_new(const struct reader_setup *setup, struct error *error)
{
    OWNED(reader) *reader = xcalloc(1, sizeof *reader);
    reader->net = setup->net;
    reader->allow_local = setup->allow_local;
    reader->link = *setup->link;
    reader->has_me = setup->me != NULL;
    if (setup->me)
        reader->me = *setup->me;
    if (setup->directory)
        reader->directory = *setup->directory;
    if (!evidence_open(&reader->evidence, setup->db, &setup->link->pin, error) ||
        !index_for_me(reader, error))
        return NULL;
    reader_load_offices(reader);
    if (setup->net)
        reader->mailbox = mailbox_new(setup->net, setup->allow_local);
    return db_check(setup->db, error) ? TAKE(reader) : NULL;
}

void reader_free(struct reader *reader)
{
    questions_sweep(reader, true);
    sources_store_health(reader);
    if (reader->mailbox)
        mailbox_free(reader->mailbox);
    succession_clear(&reader->succession);
    for (size_t i = 0; i < reader->source_count; i++)
        free(reader->sources[i]);
    free(reader->sources);
    for (size_t i = 0; i < reader->office_count; i++)
        office_free(reader->offices[i]);
    free(reader->offices);
    free(reader);
}

/* Another reader may have stored block 1 since this one was made. */
static bool has_circle_row(struct reader *reader)
{
    struct evidence *evidence = &reader->evidence;
    if (!evidence->circle)
        evidence_reopen(evidence);
    return evidence->circle != 0;
}

bool reader_load_offices(struct reader *reader)
{
    size_t before = reader->office_count;
    while (has_circle_row(reader)) {
        size_t count = reader->office_count;
        int64_t in_hand = count > 0 ? reader->offices[count - 1]->height : 0;
        int64_t height = evidence_next_office(&reader->evidence, in_hand);
        OWNED(block) *block = height ? reader_block(reader, height) : NULL;
        if (!block || !block->office)
            break;
        ARRAY_PUSH(reader->offices, reader->office_count, office_share(block->office));
        succession_clear(&reader->succession);
    }
    return reader->office_count > before;
}

bool reader_commit(struct reader *reader, struct error *error)
{
    if (db_commit(reader->evidence.db, error))
        return true;
    evidence_reopen(&reader->evidence);
    for (size_t i = 0; i < reader->source_count; i++)
        reader->sources[i]->row = 0;
    return false;
}

const struct office *reader_office(struct reader *reader)
{
    return reader->office_count > 0 ? reader->offices[reader->office_count - 1] : NULL;
}

static size_t office_index_at(const struct reader *reader, int64_t height)
{
    size_t index = reader->office_count - 1;
    while (index > 0 && reader->offices[index]->height >= height)
        index--;
    return index;
}

const struct office *reader_office_at(struct reader *reader, int64_t height)
{
    return reader->office_count > 0 ? reader->offices[office_index_at(reader, height)] : NULL;
}

void reader_add_signers(struct reader *reader, struct filter *filter, int64_t from)
{
    size_t first = office_index_at(reader, from);
    for (size_t i = reader->office_count; i-- > first;) {
        const struct office *office = reader->offices[i];
        for (size_t j = 0; j < office->signer_count; j++)
            if (filter->author_count < QUERY_VALUES_MAX)
                filter_add_author(filter, &office->signers[j]);
    }
}

struct evidence *reader_evidence(struct reader *reader)
{
    has_circle_row(reader);
    return &reader->evidence;
}

struct mailbox *reader_new_mailbox(struct reader *reader, struct error *error)
{
    if (reader->net)
        return mailbox_new(reader->net, reader->allow_local);
    error_set(error, ERROR_OFFLINE);
    return NULL;
}

struct block *reader_block(struct reader *reader, int64_t height)
{
    return evidence_block(reader_evidence(reader), height);
}

struct copies reader_copies(struct reader *reader, int64_t height)
{
    const struct office *office = reader_office(reader);
    struct stored_block stored;
    if (!office || !evidence_find(&reader->evidence, height, &stored))
        return (struct copies){.relays = office ? office->relay_count : 0};
    relay_set holders = copies_holders(&reader->evidence, office, height);
    return (struct copies){
        .count = relay_set_count(holders),
        .relays = office->relay_count,
        .final = stored.final || (stored.valid && office_copies_suffice(office, holders)),
    };
}

size_t reader_confirmed(struct reader *reader, const struct block_head *stored)
{
    struct evidence *evidence = &reader->evidence;
    OWNED(event) *event = stored->confirmed ? NULL : evidence_event(evidence, stored->height);
    if (!event || db_has_failed(evidence->db))
        return stored->confirmed;
    struct digest message = witness_message(KIND_BLOCK, &stored->digest);
    size_t count = witness_count(event, reader_office_at(reader, stored->height), &message);
    db_begin(evidence->db, DB_REPEATABLE);
    db_run(evidence->db,
           "UPDATE blocks SET confirmed = ?3 WHERE circle = ?1 AND digest = ?4 AND height = ?2",
           db_int(evidence->circle), db_int(stored->height), db_int((int64_t)count),
           db_digest(&stored->digest));
    bool is_kept = db_commit(evidence->db, NULL);
    (void)is_kept; /* if not, they are counted again the next time */
    return count;
}

bool fail_to_wait(struct patience patience, struct error *error)
{
    return fail(error, cancel_is_raised(patience.cancel) ? ERROR_CANCELLED : ERROR_TIMEOUT);
}

bool fail_as_broken(struct reader *reader, int64_t height, struct error *error)
{
    AUTO_FREE char *problem = evidence_problem(&reader->evidence, height);
    if (!problem)
        return db_check(reader->evidence.db, error) && fail(error, ERROR_STORAGE);
    return failf(error, ERROR_BROKEN, _("Block %lld is broken. %s"), (long long)height, problem);
}
