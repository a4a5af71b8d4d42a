/* Blocks and chains against the vectors. */
#include "base/memory.h"
#include "core/wire/directory.h"
#include "core/wire/record.h"
#include "support/verdicts.h"

static void assert_circle(const cJSON *vectors, const char *name, const char *blocks)
{
    SCOPED(replay) replay = replay_of(name);
    size_t count = 0;
    FOR_EACH (item, vectors, blocks) {
        const struct block *block = replay.blocks[count++];
        assert_int_equal(block->head.height, vector_int(item, "height"));
        assert_string_equal(digest_hex(&block->head.digest).text, vector_text(item, "digest"));
        assert_string_equal(digest_hex(&block->root).text, vector_text(item, "root"));
        OWNED(block) *again = block_reopen(&replay.office->pin, block->event, 1);
        assert_same(again->head.digest, block->head.digest);
    }
    FOR_EACH (item, vector_at(vectors, name), "lines") {
        struct line line;
        assert_true(line_from_json(&line, item));
        assert_same(tree_line(replay.state.tree, &line.account)->value, line.value);
    }
    OWNED(event) *record = vector_event(vector_at(vectors, name), "record");
    assert_true(record_holds(record, replay.office));
}

TEST(both_chains_replay_to_their_lines)
{
    OWNED(cJSON) *vectors = vectors_load("chain");
    assert_circle(vectors, "valley", "valley_blocks");
    assert_circle(vectors, "harbour", "harbour_blocks");
}

TEST(first_blocks_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("founding");
    FOR_EACH (item, vectors, "first_blocks") {
        struct pin pin = vector_pin(item);
        OWNED(event) *event = vector_event(item, "block");
        SCOPED(judgement) judgement = block_verify_first(&pin, event);
        assert_validity(item, judgement.verdict == BLOCK_VALID);
    }
}

TEST(records_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("founding");
    SCOPED(replay) valley = replay_of("valley");
    FOR_EACH (item, vectors, "records") {
        OWNED(event) *event = vector_event(item, "record");
        assert_validity(item, record_holds(event, valley.office));
    }
    OWNED(cJSON) *chain = vectors_load("chain");
    OWNED(event) *first = vector_event(chain, "valley_first_record");
    assert_int_equal(record_claimed_height(first), 1);
    assert_true(record_holds(first, valley.first_office));
    assert_false(record_holds(first, valley.office));
    struct signature by_founder;
    assert_true(signature_from_hex(&by_founder, tag_value(tags_one(event_tags(first), "g"), 2)));
    assert_rewritten(record_to_event(valley.first_office, &by_founder, first->created_at), first);

    struct hints hints;
    const struct office *office = valley.office;
    assert_false(directory_circle_relays(&hints, first, &office->pin, &office->founder));
    assert_true(directory_circle_relays(&hints, first, &office->pin, &office->circle_key));
    assert_int_equal(hints.count, office->relay_count);
}

static const char *verdict_of(struct replay *replay, const struct event *event)
{
    SCOPED(judgement) judgement = block_verify(replay->office, event, NULL);
    if (judgement.verdict != BLOCK_VALID)
        return judgement.verdict == BLOCK_NOISE ? "noise" : "broken";
    SCOPED(effect) effect = {0};
    struct error error;
    if (rules_judge(&replay->state, judgement.block, &effect, &error))
        return "valid";
    return error.code == ERROR_FORK ? "fork" : "broken_in_audit";
}

TEST(every_block_gets_its_verdict)
{
    OWNED(cJSON) *vectors = vectors_load("blocks");
    SCOPED(replay) valley = replay_of("valley");
    FOR_EACH (item, vectors, "cases") {
        OWNED(event) *event = vector_event(item, "block");
        assert_verdict(item, verdict_of(&valley, event));
    }
}

TEST(a_wallet_checks_the_notes_that_involve_it)
{
    OWNED(cJSON) *vectors = vectors_load("blocks");
    SCOPED(replay) valley = replay_of("valley");
    const cJSON *item = vector_at(vectors, "cases")->child;
    while (!text_equal(vector_text(item, "name"), "a note that the payer did not sign"))
        item = item->next;
    OWNED(event) *event = vector_event(item, "block");
    SCOPED(judgement) by_other = block_verify(valley.office, event, &valley.office->founder);
    assert_int_equal(by_other.verdict, BLOCK_VALID);
    const struct note *note = by_other.block->entries[0].note;
    SCOPED(judgement) by_payer = block_verify(valley.office, event, &note->payer);
    SCOPED(judgement) by_receiver = block_verify(valley.office, event, &note->receiver);
    assert_true(by_payer.verdict == BLOCK_BROKEN && by_receiver.verdict == BLOCK_BROKEN);
}

TEST(an_office_judges_only_the_heights_above_it)
{
    SCOPED(replay) valley = replay_of("valley");
    SCOPED(judgement) by_later = block_verify(valley.office, valley.blocks[9]->event, NULL);
    assert_int_equal(by_later.verdict, BLOCK_NOISE);
    SCOPED(state) empty = {0};
    struct error error;
    assert_false(rules_apply(&empty, valley.blocks[1], &error));
    assert_int_equal(error.code, ERROR_INCOMPLETE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_chains_replay_to_their_lines),
        cmocka_unit_test(first_blocks_match_the_vectors),
        cmocka_unit_test(records_match_the_vectors),
        cmocka_unit_test(every_block_gets_its_verdict),
        cmocka_unit_test(a_wallet_checks_the_notes_that_involve_it),
        cmocka_unit_test(an_office_judges_only_the_heights_above_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
