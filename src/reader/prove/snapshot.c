#include "reader/prove/snapshot.h"

#include "core/ledger/snapshot.h"
#include "core/wire/query.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"

enum {
    SEALS_MAX = 20,
    CHUNKS_A_PAGE = 50
};

static const struct office *seal_office(struct reader *reader, int64_t last_height)
{
    return reader_office_at(reader, last_height + 1);
}

static bool find_seal(struct reader *reader, int64_t above, int64_t tip, struct patience patience,
                      struct seal *best)
{
    SCOPED(filter) filter = query_newest_seals(&reader->link.pin.id, SEALS_MAX);
    reader_add_signers(reader, &filter, above + 1);
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, patience, &found, NULL))
        return false;

    best->last_height = above;
    for (size_t i = 0; i < found.count; i++) {
        int64_t height = seal_claimed_height(found.items[i]);
        struct seal seal;
        if (height > best->last_height && height <= tip &&
            seal_verify(&seal, found.items[i], seal_office(reader, height)))
            *best = seal;
    }
    return best->last_height > above;
}

/* Retired signers can sign a seal too, so it counts only if the ledger has its head. */
static bool ledger_agrees(struct reader *reader, const struct seal *seal, struct patience patience)
{
    struct stored_block head;
    return blocks_fetch(reader, &seal->last_height, 1, patience, NULL) &&
           evidence_find(&reader->evidence, seal->last_height, &head) && head.valid &&
           digest_equal(&head.head.digest, &seal->head) && digest_equal(&head.root, &seal->root);
}

static bool fetch_chunks(struct reader *reader, const struct seal *seal, struct snapshot *snapshot,
                         struct patience patience)
{
    for (size_t first = 0; first < seal->chunk_count; first += CHUNKS_A_PAGE) {
        size_t count = min_size(CHUNKS_A_PAGE, seal->chunk_count - first);
        SCOPED(filter) filter =
            query_chunks(&reader->link.pin.id, seal->name.day, first, count, 2 * count);
        reader_add_signers(reader, &filter, seal->last_height + 1);
        SCOPED(event_list) chunks = {0};
        if (!relays_query(reader, &filter, 1, patience, &chunks, NULL))
            return false;
        for (size_t i = 0; i < chunks.count; i++)
            snapshot_add(snapshot, chunks.items[i]);
    }
    return true;
}

bool snapshot_prove(struct reader *reader, const struct account *account, int64_t tip,
                    struct patience patience, struct standing *standing)
{
    struct seal seal;
    if (!find_seal(reader, standing->height, tip, patience, &seal) ||
        !ledger_agrees(reader, &seal, patience))
        return false;
    OWNED(snapshot) *snapshot = snapshot_new(&seal, seal_office(reader, seal.last_height));
    if (!snapshot || !fetch_chunks(reader, &seal, snapshot, patience))
        return false;
    OWNED(tree) *tree = snapshot_tree(snapshot, NULL);
    if (!tree)
        return false;

    const struct line *line = tree_line(tree, account);
    standing->height = seal.last_height;
    standing->method = BY_SNAPSHOT;
    standing->has_line = line != NULL;
    if (line)
        standing->line = *line;
    return true;
}
