#include "node/admin/founding.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/rules/rules.h"
#include "node/follow/commit.h"
#include "node/ledger/notices.h"

#include <ctype.h>
#include <stdio.h>

enum {
    CODE_SIZE = 25
};

/* The name in a form that fits anywhere, such as "soca-valley-circle". */
static void make_code(char code[CODE_SIZE], const char *name)
{
    AUTO_FREE char *folded = text_folded(name);
    size_t length = 0;
    for (const char *c = folded; *c && length + 1 < CODE_SIZE; c++) {
        if (isascii(*c) && isalnum(*c))
            code[length++] = *c;
        else if (length > 0 && code[length - 1] != '-')
            code[length++] = '-';
    }
    if (length > 0 && code[length - 1] == '-')
        length--;
    code[length] = '\0';
    if (length == 0)
        text_copy(code, CODE_SIZE, "circle");
}

static struct event *sign_found_act(const struct keyset *keyset, int64_t now)
{
    struct event *act =
        act_found(signer_key(keyset->founder), signer_key(keyset_proposer(keyset)), now);
    signer_sign_event(keyset->founder, act);
    return act;
}

static struct office *first_office(const struct founding *founding, const struct keyset *keyset,
                                   const struct event *act, struct error *error)
{
    char code[CODE_SIZE];
    char operators[SIGNERS_MAX][CODE_SIZE + sizeof "-31"];
    make_code(code, founding->name);
    AUTO_FREE char *tzdata = zone_database_version();
    struct charter charter = {
        .code = code,
        .name = founding->name,
        .currency = founding->currency,
        .tz = founding->tz,
        .tzdata = tzdata,
        .morning = founding->morning,
        .circle_key = *signer_key(keyset->circle),
        .rate_source = founding->rate_source,
        .rate_description = founding->rate_description,
        .roster = founding->roster,
    };
    for (size_t i = 0; i < charter.roster.signer_count; i++) {
        snprintf(operators[i], sizeof operators[i], "%s-%d", code, (int)(i % SIGNERS_MAX) + 1);
        charter.roster.signers[i] =
            (struct roster_signer){*signer_key(keyset->witnesses[i]), operators[i]};
    }
    charter.roster.proposer = *signer_key(keyset_proposer(keyset));
    return mirror_found(act, &charter, error);
}

bool founding_check(const struct founding *founding, struct error *error)
{
    SCOPED(keyset) trial = {.founder = signer_generate(NULL), .circle = signer_generate(NULL)};
    while (trial.witness_count < founding->roster.signer_count)
        trial.witnesses[trial.witness_count++] = signer_generate(NULL);
    OWNED(event) *act = sign_found_act(&trial, clock_now());
    OWNED(zone) *zone = zone_load(founding->tz, error);
    OWNED(office) *office = zone ? first_office(founding, &trial, act, error) : NULL;
    return office != NULL;
}

static bool store_first_block(struct ledger *ledger, const struct keyset *keyset,
                              const struct office *office, const struct event *act,
                              const struct builder *builder, struct error *error)
{
    SCOPED(proposal) proposal = builder_close_by(builder, &office->proposer);
    OWNED(event) *event =
        keyset_witness(keyset, office, &proposal.author, &proposal.draft, &proposal.to_sign, error);
    struct pin pin = {.id = act->id, .genesis = proposal.tip.digest};
    OWNED(block) *block = event ? block_reopen(&pin, event, 0) : NULL;
    SCOPED(effect) effect = {0};
    if (!block)
        return event && fail(error, ERROR_BROKEN);
    notices_add(ledger->db, act);
    return rules_judge(&ledger->state, block, &effect, error) &&
           commit_block(ledger, keyset, &(struct commit){event, &effect, block, DB_DURABLE}, error);
}

bool founding_carry_out(const struct founding *founding, const struct policy *policy,
                        const struct node_home *home, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    if (!keyset_create(&keyset, home, founding->roster.signer_count, error) ||
        !policy_save(policy, home, error))
        return false;

    int64_t now = clock_now();
    OWNED(event) *act = sign_found_act(&keyset, now);
    OWNED(zone) *zone = zone_load(founding->tz, error);
    OWNED(office) *office = zone ? first_office(founding, &keyset, act, error) : NULL;
    struct db *db = office ? node_home_ledger(home, error) : NULL;
    OWNED(ledger) *ledger = db ? ledger_open(db, error) : NULL;
    if (!ledger)
        return false;
    OWNED(builder) *builder =
        builder_new_first(office, act, now, day_of(zone, founding->morning, now));
    return store_first_block(ledger, &keyset, office, act, builder, error);
}
