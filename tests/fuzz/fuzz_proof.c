/* A proof, which must never prove a falsehood, and every other body of the node's API. */
#include "core/wire/api.h"
#include "fuzz/fuzz.h"
#include "support/vectors.h"

/* The tree that the vectors' proofs are about. */
static const struct tree *tree_once(void)
{
    static struct tree *tree;
    if (tree)
        return tree;
    OWNED(cJSON) *vectors = vectors_load("tree");
    FOR_EACH (json, vectors, "lines") {
        struct line line;
        INSIST(line_from_json(&line, json));
        OWNED(tree) *before = tree;
        tree = tree_with(before, &line, 1);
    }
    return tree;
}

static void check_against(const struct proof *proof, const struct tree *tree)
{
    struct digest root = tree_root(tree);
    size_t count;
    AUTO_FREE const struct line **lines = tree_lines(tree, &count);
    for (size_t i = 0; i < count; i++) {
        enum proof_verdict verdict = proof_check(proof, &lines[i]->account, &root);
        INSIST(verdict != PROOF_ABSENT);
        INSIST(verdict != PROOF_PRESENT || proof->line.balance.minor == lines[i]->balance.minor);
    }
}

static void read_answer(enum api_call call, int status, const char *body, size_t size)
{
    SCOPED(api_answer) answer = api_answer_parse(call, status, body, size);
    if (answer.type == ANSWER_NONE)
        return;
    AUTO_FREE char *written = api_answer_body(&answer);
    SCOPED(api_answer) again = api_answer_parse(call, status, written, strlen(written));
    INSIST(again.type == answer.type);
    if (answer.type == ANSWER_PROOF)
        check_against(answer.proof, tree_once());
}

static void read_request(bool is_post, const char *path, const char *body, size_t size)
{
    SCOPED(api_request) request;
    if (api_request_parse(&request, is_post, path, body, size))
        free(api_request_body(&request));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"/note", "/quote", "/act", "/attest", "/leg"};
    const char *body = (const char *)data;
    for (enum api_call call = API_PROOF; call <= API_LEG; call++)
        read_answer(call, API_OK, body, size);
    read_answer(API_NOTE, API_REFUSED, body, size);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        read_request(true, paths[i], body, size);
    AUTO_FREE char *path = fuzz_text(data, size);
    read_request(false, path, "", 0);
    return 0;
}
