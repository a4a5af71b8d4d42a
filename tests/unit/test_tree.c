/* The state tree and its proofs. */
#include "base/memory.h"
#include "support/seeded.h"
#include "support/verdicts.h"

enum {
    ACCOUNTS = 300,
    VERSIONS = 40
};

TEST(roots_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("tree");
    const cJSON *next_line = vector_at(vectors, "lines")->child;
    OWNED(tree) *tree = NULL;
    FOR_EACH (expected, vectors, "roots") {
        struct digest root = tree_root(tree);
        assert_string_equal(digest_hex(&root).text, json_text(expected));
        struct line line;
        if (!line_from_json(&line, next_line))
            continue;
        OWNED(tree) *before = tree;
        tree = tree_with(before, &line, 1);
        next_line = next_line->next;
    }
    assert_null(next_line);
}

TEST(proofs_match_the_vectors)
{
    static const char *const names[] = {
        [PROOF_INVALID] = "invalid", [PROOF_ABSENT] = "absent", [PROOF_PRESENT] = "present"};
    OWNED(cJSON) *vectors = vectors_load("tree");
    struct digest root;
    FOR_EACH (item, vectors, "roots")
        assert_true(digest_from_hex(&root, json_text(item)));
    FOR_EACH (item, vectors, "proofs") {
        struct account account;
        struct proof proof;
        assert_true(account_parse(&account, vector_text(item, "acct")));
        bool is_read = proof_from_json(&proof, vector_at(item, "proof"));
        assert_verdict(item, names[is_read ? proof_check(&proof, &account, &root) : PROOF_INVALID]);
    }
}

static struct proof carried(const struct proof *proof)
{
    SCOPED(buf) text = {0};
    json_put_proof(&text, NULL, proof);
    OWNED(cJSON) *json = json_parse(text.data, text.length);
    struct proof again;
    assert_true(proof_from_json(&again, json));
    return again;
}

TEST(a_carried_proof_keeps_a_lines_unknown_keys)
{
    static const char text[] =
        "{\"height\":1,\"siblings\":[],\"other\":null,\"line\":{\"was\":\"0\","
        "\"step\":[2],\"acct\":\"world\",\"bal\":\"5\",\"h\":1,\"prev\":0}}";
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    struct proof proof;
    assert_true(proof_from_json(&proof, json));
    OWNED(tree) *tree = tree_with(NULL, &proof.line, 1);
    struct digest root = tree_root(tree);
    proof = carried(&proof);
    assert_int_equal(proof_check(&proof, &proof.line.account, &root), PROOF_PRESENT);
    line_set_value(&proof.line);
    assert_int_equal(proof_check(&proof, &proof.line.account, &root), PROOF_INVALID);
}

static struct account account_number(size_t number)
{
    return account_of_key(&(struct key){{(uint8_t)(number >> 8), (uint8_t)number}});
}

/* `newest` is by account number, with a height of 0 where there is no line. */
static void assert_holds(const struct tree *tree, const struct line *newest)
{
    struct digest root = tree_root(tree);
    size_t count;
    AUTO_FREE const struct line **listed = tree_lines(tree, &count);
    AUTO_FREE struct line *present = xcalloc(ACCOUNTS, sizeof *present);
    size_t found = 0;
    for (size_t i = 0; i < ACCOUNTS; i++) {
        struct account account = account_number(i);
        struct proof proof;
        tree_prove(&proof, tree, &account, 1);
        proof = carried(&proof);
        assert_int_equal(proof_check(&proof, &account, &root),
                         newest[i].height ? PROOF_PRESENT : PROOF_ABSENT);
        assert_ptr_equal(tree_line(tree, &account), newest[i].height ? listed[found] : NULL);
        if (newest[i].height)
            present[found++] = newest[i];
    }
    assert_int_equal(found, count);
    OWNED(tree) *loaded = tree_with(NULL, present, count);
    assert_true(digest_equal(&root, (struct digest[]){tree_root(loaded)}));
}

TEST(every_version_stays_as_it_was_made)
{
    uint64_t seed = 4;
    struct tree *versions[VERSIONS] = {NULL};
    AUTO_FREE struct line(*newest)[ACCOUNTS] = xcalloc(VERSIONS, sizeof *newest);
    for (int64_t height = 1; height < VERSIONS; height++) {
        memcpy(newest[height], newest[height - 1], sizeof *newest);
        struct line batch[ACCOUNTS];
        size_t count = 0;
        for (size_t i = 0; i < ACCOUNTS; i++) {
            if (seeded_below(&seed, ACCOUNTS) >= height)
                continue;
            batch[count] =
                (struct line){account_number(i), {seeded_below(&seed, 1000)}, .height = height};
            line_set_value(&batch[count]);
            newest[height][i] = batch[count++];
        }
        versions[height] = tree_with(versions[height - 1], batch, count);
    }
    /* Seven shares no factor with the count, so this frees each once, out of order. */
    for (size_t i = 0; i < VERSIONS; i++) {
        size_t height = i * 7 % VERSIONS;
        assert_holds(versions[height], newest[height]);
        tree_free(versions[height]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_match_the_vectors),
        cmocka_unit_test(proofs_match_the_vectors),
        cmocka_unit_test(a_carried_proof_keeps_a_lines_unknown_keys),
        cmocka_unit_test(every_version_stays_as_it_was_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
