#include "reader/prove/archive.h"

#include "core/ledger/archives.h"
#include "core/wire/query.h"
#include "reader/ask/state.h"

enum {
    ANSWER_MS = 6000,
    HEIGHTS_AT_ONCE = 50
};

static bool fetch_some(struct reader *reader, const struct archives *archives,
                       const int64_t *heights, size_t count, struct patience patience,
                       struct error *error)
{
    OWNED(mailbox) *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return false;
    SCOPED(filter) filter = query_heights(&reader->link.pin.id, heights, count, FILTER_LIMIT_MAX);
    reader_add_signers(reader, &filter, 1);
    for (size_t i = 0; i < archives->count; i++)
        net_query(mailbox, &archives->urls[i], &filter, 1);

    struct stored_block stored;
    size_t found = 0;
    for (size_t owed = archives->count; owed > 0 && found < count;) {
        SCOPED(message) message = {0};
        enum block_verdict verdict;
        if (!net_wait(mailbox, patience_within(patience, ANSWER_MS), &message))
            break;
        if (message.type != MESSAGE_EVENT)
            owed--;
        else if (filter_matches(&filter, message.event) &&
                 !reader_take(reader, message.event, &verdict, error))
            return false;
        while (found < count && evidence_find(&reader->evidence, heights[found], &stored))
            found++;
    }
    return true;
}

bool archive_fetch(struct reader *reader, const int64_t *heights, size_t count,
                   struct patience patience, struct error *error)
{
    struct archives archives = archives_of(reader_office(reader));
    int64_t tip = evidence_tip(&reader->evidence);
    for (size_t next = 0; archives.count > 0 && next < count;) {
        int64_t wanted[HEIGHTS_AT_ONCE];
        size_t wanted_count = 0;
        struct stored_block stored;
        for (; next < count && wanted_count < HEIGHTS_AT_ONCE; next++)
            if (heights[next] <= tip && !evidence_find(&reader->evidence, heights[next], &stored))
                wanted[wanted_count++] = heights[next];
        if (wanted_count > 0 &&
            !fetch_some(reader, &archives, wanted, wanted_count, patience, error))
            return false;
    }
    return true;
}
