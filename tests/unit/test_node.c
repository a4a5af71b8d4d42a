/* The node's parts that end-to-end tests reach only slowly: rates, and the window of proofs. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/rules/rules.h"
#include "node/follow/commit.h"
#include "node/home/keyset.h"
#include "node/ledger/ledger.h"
#include "node/trade/ecb.h"
#include "practice/local.h"

#include "support/unit.h"

enum {
    MEMBER_COUNT = 3,
    BLOCK_COUNT = API_PROOF_HEIGHTS + 20
};

static bool parse_cubes(struct quote *rates, const char *cubes, struct error *error)
{
    AUTO_FREE char *xml = xasprintf("\n<?xml version='1.0'?><Cube>\n%s</Cube>", cubes);
    return ecb_parse(rates, xml, strlen(xml), error);
}

static int64_t ppm_of(const char *rate)
{
    struct quote rates;
    AUTO_FREE char *cubes =
        xasprintf("<Cube time='2026-12-23'><Cube currency='USD' rate='%s'/></Cube>", rate);
    return parse_cubes(&rates, cubes, NULL) ? rates.rates[0].ppm : -1;
}

TEST(rates_are_exact_millionths)
{
    assert_int_equal(ppm_of("1.0850"), 1085000);
    assert_int_equal(ppm_of("17234.57"), 17234570000);
    assert_int_equal(ppm_of(" 163 "), 163000000);
    assert_int_equal(ppm_of("0.000001"), 1);
    assert_int_equal(ppm_of("0.1234564"), 123456);
    assert_int_equal(ppm_of("0.1234565"), 123457);
    assert_int_equal(ppm_of("999999999.999999"), AMOUNT_MAX);
}

TEST(what_is_no_rate_is_refused)
{
    static const char *const wrong[] = {
        "",    "0",   "0.0000004", "-1.2",       "1,085",
        "1e3", "N/A", "1.2.3",     "1000000000", "999999999.9999999"};
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_int_equal(ppm_of(wrong[i]), -1);
}

TEST(the_newest_day_counts_in_any_order)
{
    struct quote rates;
    assert_true(parse_cubes(&rates,
                            "<Cube time='1970-01-02'><Cube currency='GBP' rate='1'/></Cube>"
                            "<Cube time='1970-01-04'><Cube currency='USD' rate='2'/></Cube>"
                            "<Cube time='1970-01-03'><Cube currency='USD' rate='3'/></Cube>",
                            NULL));
    assert_int_equal(rates.rate_count, 1);
    assert_int_equal(rates.rates[0].ppm, 2000000);
    assert_int_equal(rates.source_at / SECONDS_PER_DAY, 3);
}

TEST(a_bad_file_of_rates_says_why)
{
    static const char *const cases[][2] = {
        {"", "no day"},
        {"<Cube time='23.12.2026'/>", "23.12.2026"},
        {"<Cube time='2026-12-23'>", "cut short"},
        {"<Cube time='2026-12-23'><Cube currency='EUR' rate='2'/></Cube>", "second rate"},
        {"<Cube time='2026-12-23'><Cube currency='USD'/></Cube>", "Line 3"},
    };
    struct quote rates;
    struct error error;
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_false(parse_cubes(&rates, cases[i][0], &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
    static const char bomb[] = "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>";
    assert_false(ecb_parse(&rates, bomb, strlen(bomb), &error));
    assert_non_null(strstr(error.message, "DOCTYPE"));
}

static void add_block(struct ledger *ledger, const struct keyset *keyset, const struct entry *entry)
{
    const struct office *office = ledger->state.office;
    int64_t at = ledger->state.tip.at;
    OWNED(trial) *trial = trial_new(&ledger->state, at, ledger_day(ledger, at));
    assert_int_equal(rules_book(trial, entry, NULL), REFUSAL_NONE);
    SCOPED(effect) effect = {0};
    SCOPED(proposal) proposal = trial_close(trial, &office->proposer, &effect);
    OWNED(event) *event =
        keyset_witness(keyset, office, &proposal.author, &proposal.draft, &proposal.to_sign, NULL);
    assert_true(
        commit_block(ledger, keyset, &(struct commit){event, &effect, NULL, DB_REPEATABLE}, NULL));
}

/* Member 0 has only an old line, and the others take turns to get a new one. */
static void grow(const struct node_home *home)
{
    SCOPED(keyset) keyset = {0};
    assert_true(keyset_load(&keyset, home, NULL));
    OWNED(ledger) *ledger = ledger_open(node_home_open(home, NULL), NULL);
    db_begin(ledger->db, DB_REPEATABLE);
    for (int64_t i = 0; ledger->state.tip.height < BLOCK_COUNT; i++) {
        struct entry entry = {.type = i < MEMBER_COUNT ? ENTRY_JOIN : ENTRY_LIMIT, .limit = {i}};
        entry.key.bytes[0] = (uint8_t)(i == 0 ? 0 : 1 + i % (MEMBER_COUNT - 1));
        add_block(ledger, &keyset, &entry);
    }
    assert_true(db_commit(ledger->db, NULL));
}

static void check_proofs(struct ledger *ledger, int64_t height)
{
    SCOPED(rows) rows =
        db_query(ledger->db, "SELECT root FROM blocks WHERE height = ?1", db_int(height));
    assert_true(rows_next(&rows));
    struct digest root = rows_digest(&rows, 0);
    for (size_t member = 0; member < MEMBER_COUNT; member++) {
        struct account account = account_of_key(&(struct key){{(uint8_t)member}});
        struct proof proof;
        assert_true(ledger_prove(ledger, &account, height, &proof, NULL));
        assert_int_equal(proof_check(&proof, &account, &root), PROOF_PRESENT);
    }
}

TEST(a_restarted_node_proves_the_last_1024_heights)
{
    char folder[] = "/tmp/krog-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    OWNED(node_home) *home = node_home_new(folder, NULL);
    SCOPED(local_relays) relays = {0};
    struct local_circle circle = {"Window", {"EUR"}, 1};
    assert_true(local_relays_start(&relays, NULL));
    assert_true(local_circle_found(&circle, &relays, 1, home, NULL));
    grow(home);

    OWNED(ledger) *ledger = ledger_open(node_home_open(home, NULL), NULL);
    assert_non_null(ledger);
    int64_t oldest = BLOCK_COUNT - API_PROOF_HEIGHTS;
    for (int64_t height = oldest; height <= BLOCK_COUNT; height++)
        check_proofs(ledger, height);
    struct proof proof;
    struct error error;
    assert_false(ledger_prove(ledger, &(struct account){"reserve"}, oldest - 1, &proof, &error));
    assert_int_equal(error.code, ERROR_TOO_OLD);
    assert_true(db_number(ledger->db, "SELECT count(*) FROM lines") < BLOCK_COUNT);

    db_run(ledger->db, "UPDATE lines SET balance = balance + 1 WHERE account = 'reserve'");
    assert_null(ledger_open(node_home_open(home, NULL), &error));
    assert_non_null(strstr(error.message, "restore"));
    folder_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rates_are_exact_millionths),
        cmocka_unit_test(what_is_no_rate_is_refused),
        cmocka_unit_test(the_newest_day_counts_in_any_order),
        cmocka_unit_test(a_bad_file_of_rates_says_why),
        cmocka_unit_test(a_restarted_node_proves_the_last_1024_heights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
