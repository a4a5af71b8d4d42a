/*
 * Fills a box's shelf with many made-up blocks, faster than any circle could book them:
 *
 *     bench/blocks PATH/TO/relay.db COUNT < BLOCK
 *
 * Each is the given block with another height, time, note and pair of members. They are older than
 * it and their signatures don't hold, so they only stand in the way of the real ones.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "core/nostr/draft.h"
#include "relay/shelf.h"

#include <sodium.h>

enum {
    MEMBERS = 10000,
    AT_ONCE = 20000
};

static struct event *variant_of(const struct event *block, int64_t number, int64_t count)
{
    SCOPED(draft) draft = {.kind = KIND_BLOCK, .created_at = block->created_at - count + number};
    struct digest circle;
    if (!digest_from_hex(&circle, tags_text(event_tags(block), "c")))
        fatal("that is no block");
    for (const struct tag *tag = block->tags; tag < block->tags + block->tag_count; tag++) {
        int64_t seed = tag_is(tag, "p") ? randombytes_uniform(MEMBERS) : -number;
        struct digest name = digest_of(&seed, sizeof seed);
        if (tag_is(tag, "h"))
            draft_tag(&draft, "h", tag_scoped(&circle, tag_number(count + number).text).text, NULL);
        else if (tag_is(tag, "p") || tag_is(tag, "e"))
            draft_tag(&draft, tag->values[0], digest_hex(&name).text, NULL);
        else
            draft_copy_tag(&draft, tag);
    }
    buf_add_text(&draft.content, block->content);
    return draft_event(&draft, &block->author);
}

int main(int word_count, char **words)
{
    process_init();
    int64_t count;
    struct error error;
    SCOPED(buf) text = {0};
    if (word_count != 3 || !text_to_int(words[2], INT32_MAX, &count) ||
        !file_read("-", EVENT_SIZE_MAX, &text, &error))
        fatal("usage: blocks PATH/TO/relay.db COUNT < BLOCK");
    OWNED(event) *block = event_parse(buf_text(&text), text.length);
    OWNED(db) *db = relay_db_open(words[1], &error);
    if (!block || !db)
        fatal(block ? error.message : "that is no event");
    struct shelf shelf = shelf_of(db);
    db_run(db, "PRAGMA cache_size = -262144");
    for (int64_t number = 0; number < count;) {
        db_begin(db, DB_REPEATABLE);
        for (int64_t end = min_int64(count, number + AT_ONCE); number < end; number++) {
            OWNED(event) *event = variant_of(block, number, count);
            SCOPED(terms) terms = terms_of_event(&shelf.key, event);
            buf_truncate(&text, 0);
            json_put_event(&text, NULL, event);
            shelf_add(&shelf, event, &terms, text.data, NEVER);
        }
        if (!db_commit(db, &error))
            fatal(error.message);
    }
    return 0;
}
