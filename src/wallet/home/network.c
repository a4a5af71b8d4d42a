#include "wallet/home/network.h"

#include "base/i18n.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"

enum {
    SHARES_MS = 1000,
    LAST_RELAY_MS = 250 /* the balance has waited for all but one */
};

void network_report_clear(struct network_report *report)
{
    if (report->office)
        office_free(TAKE(report->office));
}

bool network_recall(struct wallet *wallet, const struct balance *balance,
                    struct network_report *report, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    const struct office *office = reader_office(reader);
    if (!office)
        return fail(error, wallet->net ? ERROR_TOO_FEW_ANSWERS : ERROR_OFFLINE);
    struct network_report made = {.office = office_share(office), .balance = *balance};
    struct evidence *evidence = reader_evidence(reader);
    for (size_t i = 0; i < office->relay_count; i++) {
        made.relays[i].health = health_recall(wallet->db, &office->relays[i].url);
        made.relays[i].newest_block = health_newest_block(evidence, &office->relays[i].url);
    }
    made.shares = shares_recall(reader);
    struct stored_block block;
    if (evidence_find(evidence, balance->height, &block)) {
        made.confirmed = block.head.confirmed;
        made.copies = reader_copies(reader, balance->height);
    }
    network_report_clear(report);
    *report = made;
    return db_check(wallet->db, error);
}

/* A home without a key has no balance, but its relays can still be asked for the tip. */
static struct balance ask_relays(struct wallet *wallet, struct reader *reader,
                                 struct patience patience)
{
    if (wallet->has_key)
        return wallet_balance(wallet, patience);
    struct balance balance = {0};
    int64_t tip;
    if (blocks_find_tip(reader, patience, &tip, &balance.why))
        error_set(&balance.why, ERROR_NO_KEY);
    return balance;
}

bool network_probe(struct wallet *wallet, bool awaits_all, struct patience patience,
                   struct network_report *report, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    int64_t start_ms = clock_ms();
    struct balance balance = ask_relays(wallet, reader, patience_within(patience, PROOF_STEP_MS));
    bool is_proven = balance_is_present(&balance) || balance.why.code == ERROR_NO_KEY;
    if (wallet->net && (awaits_all || !is_proven))
        relays_settle(reader, awaits_all ? patience : patience_within(patience, 0));
    relay_set unheard =
        wallet->net ? relays_unheard(reader, start_ms, patience_within(patience, LAST_RELAY_MS))
                    : 0;
    if (balance_is_present(&balance))
        shares_fetch(reader, patience_within(patience, SHARES_MS));
    if (!network_recall(wallet, &balance, report, error))
        return false;
    size_t answering = 0;
    for (size_t i = 0; i < report->office->relay_count; i++) {
        report->relays[i].is_awaited = unheard >> i & 1;
        answering += relay_is_answering(&report->relays[i]);
    }
    if (balance_is_present(&balance))
        report->balance.answered = max_size(balance.answered, answering);
    return true;
}

bool relay_is_answering(const struct relay_report *relay)
{
    return !relay->is_awaited && relay->health.failures == 0 && relay->health.round_trip_ms >= 0;
}

static struct phrase method_phrase(const struct balance *balance)
{
    long long line = balance->line.height;
    if (!balance->has_line)
        return phrase_of(_("Your key is proven absent from that block's accounts."));
    if (balance->method == BY_TIP)
        return phrase_of(_("That block holds your line itself."));
    if (balance->method == BY_PROOF)
        return phrase_format(_("A Merkle proof ties your line from block %lld to its root."), line);
    if (balance->method == BY_SNAPSHOT)
        return phrase_of(_("A sealed snapshot and the blocks after it give your line."));
    return phrase_format(_("The blocks after %lld, read whole, hold no newer line of yours."),
                         line);
}

struct phrases phrase_proof_steps(const struct network_report *report)
{
    struct phrases steps = {0};
    const struct balance *balance = &report->balance;
    const struct office *office = report->office;
    phrases_add(&steps, phrase_format(_("Block 1 has the digest that the link pins (%.8s…)."),
                                      digest_hex(&office->pin.genesis).text));
    phrases_add(&steps,
                phrase_format(_("Block %lld names today's witnesses: %zu of %zu must sign."),
                              (long long)office->height, office->quorum, office->signer_count));
    if (balance->height > 0) {
        phrases_add(&steps, phrase_format(
                                _("Block %lld is signed by %zu, and public on %zu of %zu relays."),
                                (long long)balance->height, report->confirmed, report->copies.count,
                                report->copies.relays));
        phrases_add(&steps, method_phrase(balance));
    }
    if (balance_is_present(balance))
        phrases_add(&steps, phrase_format(_("%zu of %zu relays answered, and have nothing newer."),
                                          balance->answered, balance->relays));
    else
        phrases_add(&steps, phrase_of(balance->why.message));
    return steps;
}
