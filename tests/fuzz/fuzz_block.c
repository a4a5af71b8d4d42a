/* A block's tags on one line and its content on the next, which a quorum then signs. */
#include "core/nostr/canonical.h"
#include "fuzz/fuzz.h"
#include "fuzz/valley.h"

/* Our reader must take just what cJSON reads and we write again to the same bytes. */
static void compare_readers(const char *text)
{
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    SCOPED(buf) written = {0};
    bool is_canonical =
        json && json_put_canonical(&written, NULL, json) && text_equal(written.data, text);
    SCOPED(canonical) parsed = canonical_parse(text);
    INSIST(is_canonical == (parsed.root != NULL));
    buf_truncate(&written, 0);
    if (parsed.root)
        INSIST(json_put_canonical(&written, NULL, parsed.root) && text_equal(written.data, text));
}

static bool read_draft(struct draft *draft, const char *text)
{
    size_t length = strcspn(text, "\n");
    OWNED(cJSON) *json = json_parse(text, length);
    size_t count = 0;
    AUTO_FREE struct tag *tags = tags_from_json(json, &count);
    for (size_t i = 0; i < count; i++)
        draft_copy_tag(draft, &tags[i]);
    buf_add_text(&draft->content, text + length + (text[length] != '\0'));
    return tags && tags_int(draft_tags(draft), "at", &draft->created_at);
}

static void apply(const struct replay *replay, const struct block *block)
{
    int64_t change = 0;
    for (size_t i = 0; i < block->line_count; i++)
        change += block->lines[i].balance.minor - block->lines[i].was.minor;
    INSIST(change == 0);
    SCOPED(effect) effect = {0};
    bool follows = rules_judge(&replay->state, block, &effect, NULL);
    INSIST(effect.tip.height == (follows ? replay->state.tip.height + 1 : 0));
}

static struct state state_above(const struct state *state)
{
    return (struct state){.tip = state->tip,
                          .office = state->office ? office_share(state->office) : NULL,
                          .tree = tree_share(state->tree),
                          .below = state};
}

/*
 * A governed circle's block, at any of its heights, is judged as a witness and as a wallet would.
 */
static void judge_in_commune(struct draft *draft)
{
    static struct replay commune;
    static struct state *states;
    static struct state *followed;
    if (!states) {
        commune = replay_of("commune");
        states = xcalloc(commune.block_count + 1, sizeof *states);
        followed = xcalloc(commune.block_count + 1, sizeof *followed);
        for (size_t i = 0; i < commune.block_count; i++) {
            states[i + 1] = state_above(&states[i]);
            followed[i + 1] = state_above(&followed[i]);
            INSIST(rules_apply(&states[i + 1], commune.blocks[i], NULL));
            if (block_line(commune.blocks[i], &ACCOUNT_ORIGIN))
                INSIST(heart_follow(&followed[i + 1], commune.blocks[i], NULL));
        }
    }
    OWNED(event) *event = draft_event(draft, &commune.office->proposer);
    int64_t height = block_claimed_height(event, &commune.office->pin.id);
    if (height < 2 || height > commune.state.tip.height + 1)
        return;
    OWNED(block) *block = block_verify_proposed(states[height - 1].office, event, NULL, NULL);
    if (!block)
        return;
    SCOPED(effect) effect = {0};
    SCOPED(state) reader = state_above(&followed[height - 1]);
    bool is_followed = !block_line(block, &ACCOUNT_ORIGIN) || heart_follow(&reader, block, NULL);
    INSIST(!rules_judge(&states[height - 1], block, &effect, NULL) || is_followed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct valley *valley = valley_once();
    const struct office *office = valley->replay.office;
    AUTO_FREE char *text = fuzz_text(data, size);
    SCOPED(draft) draft = {.kind = KIND_BLOCK};
    if (!read_draft(&draft, text))
        return 0;
    compare_readers(buf_text(&draft.content));
    judge_in_commune(&draft);

    OWNED(event) *bare = draft_event(&draft, &office->proposer);
    bool is_first = block_claimed_height(bare, &office->pin.id) == 1;
    struct pin pin = {office->pin.id, is_first ? block_digest(bare) : office->pin.genesis};
    OWNED(block) *reopened = block_reopen(&pin, bare, 0);
    /* Signing is slow, and reopening has already tried every rule that needs no office. */
    if (!reopened && !is_first)
        return 0;
    OWNED(event) *event = valley_witness(valley, &draft);
    SCOPED(judgement) judgement =
        is_first ? block_verify_first(&pin, event) : block_verify(office, event, &office->founder);
    if (judgement.block)
        apply(&valley->replay, judgement.block);
    return 0;
}
