#include "wallet/home/network.h"

#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"

enum {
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

static size_t count_answering(const struct network_report *report)
{
    size_t count = 0;
    for (size_t i = 0; i < report->office->relay_count; i++)
        count += relay_is_answering(&report->relays[i]);
    return count;
}

bool network_probe(struct wallet *wallet, struct patience patience, struct network_report *report,
                   struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    int64_t start_ms = clock_ms();
    struct balance balance = ask_relays(wallet, reader, patience_within(patience, PROOF_STEP_MS));
    if (wallet->net)
        relays_settle(reader, patience_within(patience, LAST_RELAY_MS));
    if (balance_is_present(&balance) || balance.why.code == ERROR_NO_KEY)
        relays_mark_silent(reader, start_ms);
    if (!network_recall(wallet, &balance, report, error))
        return false;
    if (balance_is_present(&balance))
        report->balance.answered = max_size(balance.answered, count_answering(report));
    return true;
}

bool relay_is_answering(const struct relay_report *relay)
{
    return relay->health.failures == 0 && relay->health.round_trip_ms >= 0;
}
