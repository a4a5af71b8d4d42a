/* Acts, titles, references and a governed ledger, against the vectors. */
#include "base/hex.h"
#include "base/memory.h"
#include "core/wire/reference.h"
#include "core/wire/title.h"
#include "keys/derived.h"
#include "support/verdicts.h"

TEST(every_act_gets_its_verdict_and_every_type_is_written_back)
{
    OWNED(cJSON) *vectors = vectors_load("acts");
    bool seen[ACT_TYPE_COUNT] = {0};
    FOR_EACH (item, vectors, "acts") {
        OWNED(event) *event = vector_event(item, "act");
        struct act act;
        if (!act_from_event(&act, event)) {
            assert_verdict(item, "malformed");
        } else if (!act_is_signed(&act, event)) {
            assert_verdict(item, "unsigned");
        } else {
            assert_verdict(item, "signed");
            assert_string_equal(act_type_name(act.type), vector_text(item, "type"));
            assert_rewritten(act_to_event(&act), event);
            seen[act.type] = true;
        }
    }
    assert_null(memchr(seen, false, sizeof seen));
}

TEST(a_token_gives_the_invitations_key)
{
    OWNED(cJSON) *vectors = vectors_load("acts");
    const cJSON *item = vector_at(vectors, "invitation");
    struct digest circle = vector_digest(item, "circle");
    struct invite token;
    assert_true(hex_decode(token.bytes, INVITE_SIZE, vector_text(item, "token")));
    OWNED(signer) *signer = signer_of_invite(&circle, &token);
    assert_string_equal(key_hex(signer_key(signer)).text, vector_text(item, "key"));
}

TEST(a_title_is_short_and_safe_to_show)
{
    OWNED(cJSON) *vectors = vectors_load("acts");
    OWNED(event) *event = vector_event(vectors, "title");
    struct title title;
    assert_true(title_from_event(&title, event));
    SCOPED(filter) filter = query_titles(&title.project, 1);
    assert_true(filter_matches(&filter, event));
    assert_rewritten(title_to_event(&title.circle, &title.project, &title.author,
                                    " A bench\nby the\x07 Soča ", event->created_at, NULL),
                     event);
    char longest[TITLE_SIZE + 1] = {0};
    memset(longest, 'x', TITLE_SIZE);
    assert_null(title_to_event(&title.circle, &title.project, &title.author, longest, 1, NULL));
    assert_null(title_to_event(&title.circle, &title.project, &title.author, " ", 1, NULL));
    event->signature.bytes[0]++;
    assert_false(title_from_event(&title, event));
}

TEST(an_offer_is_for_one_circle)
{
    OWNED(cJSON) *vectors = vectors_load("acts");
    OWNED(event) *event = vector_event(vectors, "offer");
    struct digest circle = vector_digest(vector_at(vectors, "invitation"), "circle");
    struct seat seat;
    assert_true(offer_from_event(&seat, event, &circle));
    assert_string_equal(seat.api, "https://node.example");
    SCOPED(filter) filter = query_offers(&circle, 1);
    assert_true(filter_matches(&filter, event));
    circle.bytes[0]++;
    assert_false(offer_from_event(&seat, event, &circle));
}

static void follow(struct state *state, const struct replay *replay)
{
    for (size_t i = 0; i < replay->block_count; i++)
        if (block_line(replay->blocks[i], &ACCOUNT_ORIGIN))
            assert_true(heart_follow(state, replay->blocks[i], NULL));
}

TEST(a_wallet_finds_every_proposal_and_misses_no_block_unawares)
{
    OWNED(cJSON) *vectors = vectors_load("heart");
    SCOPED(replay) commune = replay_of("commune");
    SCOPED(state) followed = {0};
    struct error error;
    assert_true(heart_follow(&followed, commune.blocks[0], NULL));
    assert_false(heart_follow(&followed, commune.blocks[3], &error));
    assert_int_equal(error.code, ERROR_INCOMPLETE);
    state_clear(&followed);

    follow(&followed, &commune);
    size_t count;
    AUTO_FREE struct heart_proposal *proposals = heart_proposals(&followed, &count);
    assert_int_equal(count, json_count(vector_at(vectors, "proposals")));
    const struct heart_proposal *proposal = proposals;
    FOR_EACH (item, vectors, "proposals") {
        assert_string_equal(digest_hex(&proposal->act.id).text, vector_text(item, "id"));
        assert_string_equal(proposal_status_name(proposal->status), vector_text(item, "status"));
        assert_int_equal(proposal_votes(proposal, true), vector_int(item, "for"));
        assert_int_equal(proposal_votes(proposal, false), vector_int(item, "against"));
        assert_int_equal(proposal->due, vector_int(item, "due"));
        proposal++;
    }

    OWNED(event) *event = vector_event(vectors, "reference");
    struct reference reference;
    assert_true(reference_from_event(&reference, event));
    assert_true(reference_holds(&reference, commune.office, commune.blocks[reference.height - 1]));
    assert_false(reference_holds(&reference, commune.office, commune.blocks[reference.height]));
}

TEST(an_entry_without_authority_breaks_its_block)
{
    OWNED(cJSON) *vectors = vectors_load("heart");
    SCOPED(replay) commune = replay_of("commune");
    SCOPED(state) followed = {0};
    follow(&followed, &commune);
    FOR_EACH (item, vectors, "cases") {
        OWNED(event) *event = vector_event(item, "block");
        SCOPED(judgement) judgement = block_verify(commune.office, event, NULL);
        const struct block *block = judgement.block;
        SCOPED(effect) effect = {0};
        SCOPED(state) reader = {
            .tip = followed.tip, .office = office_share(followed.office), .below = &followed};
        bool passes_audit = block && rules_judge(&commune.state, block, &effect, NULL);
        bool passes_wallet =
            block && (!block_line(block, &ACCOUNT_ORIGIN) || heart_follow(&reader, block, NULL));
        assert_true(judgement.verdict != BLOCK_NOISE && (passes_wallet || !passes_audit));
        assert_verdict(item, passes_audit ? "valid" : passes_wallet ? "broken_in_audit" : "broken");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_act_gets_its_verdict_and_every_type_is_written_back),
        cmocka_unit_test(a_token_gives_the_invitations_key),
        cmocka_unit_test(a_title_is_short_and_safe_to_show),
        cmocka_unit_test(an_offer_is_for_one_circle),
        cmocka_unit_test(a_wallet_finds_every_proposal_and_misses_no_block_unawares),
        cmocka_unit_test(an_entry_without_authority_breaks_its_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
