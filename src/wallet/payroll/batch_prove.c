/* Proving a batch: one tip and one quote for each circle, and the members' proofs all at once. */
#include "wallet/payroll/batch.h"

#include "base/i18n.h"
#include "reader/ask/calls.h"
#include "reader/prove/blocks.h"
#include "store/evidence.h"
#include "wallet/history/receipts.h"
#include "wallet/pay/follow.h"
#include "wallet/pay/signing_log.h"
#include "wallet/payroll/receivers.h"

static bool recall_rows(struct batch *batch, struct wallet *wallet, struct error *error)
{
    for (size_t i = 0; i < batch->row_count; i++) {
        struct batch_row *row = &batch->rows[i];
        struct order order = batch_order(batch, i);
        struct payment earlier;
        if (!order_recall_stored(&order, wallet, &row->has_note, &earlier, error))
            return batch_blame(batch, row->line, error);
        row->reason = ERROR_NONE;
        if (row->has_note) {
            row->note = earlier.note.id;
            row->status = earlier.status;
        }
    }
    return true;
}

/* Reads what other copies of the wallet have paid, and gives open rows the chance to end. */
static bool recall(struct batch *batch, struct wallet *wallet, struct patience patience,
                   struct error *error)
{
    struct order first = batch_order(batch, 0);
    if (!order_read_ledger(&first, wallet, patience, &batch->payer, error) ||
        !recall_rows(batch, wallet, error))
        return false;
    if (batch_tally(batch).open == 0)
        return true;
    batch->payer = (struct balance){0}; /* a row that is booked now changes it */
    batch_move_on(batch, wallet, patience_share(patience, NEVER));
    return recall_rows(batch, wallet, error);
}

/* The members of one circle who are to be proven against its tip. */
struct inquiry {
    struct batch *batch;
    struct receivers receivers;
    int64_t height;
    struct digest root;
    struct carried_circle *carried; /* or NULL */
    size_t proven;
};

static void inquiry_clear(struct inquiry *inquiry)
{
    receivers_clear(&inquiry->receivers);
}

static struct api_request ask_for_proof(void *context, size_t index)
{
    const struct inquiry *inquiry = context;
    return (struct api_request){.call = API_PROOF,
                                .account = account_of_key(&inquiry->receivers.items[index].key),
                                .height = inquiry->height};
}

static void take_proof(void *context, size_t index, const struct api_answer *answer)
{
    struct inquiry *inquiry = context;
    struct receiver *member = &inquiry->receivers.items[index];
    struct account account = account_of_key(&member->key);
    if (answer->type != ANSWER_PROOF || answer->proof->height != inquiry->height)
        return;
    receiver_mark(member, proof_check(answer->proof, &account, &inquiry->root),
                  &answer->proof->line);
    if (member->is_proven && inquiry->carried)
        carried_add_proof(inquiry->carried, &member->key, answer->proof);
    batch_report(inquiry->batch, _("Proving the receivers"), ++inquiry->proven,
                 inquiry->receivers.count);
}

static bool prove_by_blocks(struct receiver *member, struct reader *reader,
                            struct patience patience, struct error *error)
{
    struct balance balance = balance_prove(reader, &member->key, patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    receiver_mark(member, balance.has_line ? PROOF_PRESENT : PROOF_ABSENT, &balance.line);
    return true;
}

static bool prove_members(struct inquiry *inquiry, struct reader *reader, struct patience patience,
                          struct error *error)
{
    struct calls calls = {inquiry->receivers.count, inquiry, ask_for_proof, take_proof};
    struct error why = {0};
    if (calls_run(reader, &calls, inquiry->carried ? patience : patience_share(patience, NEVER),
                  &why))
        error_set(&why, ERROR_BAD_PROOF);
    for (size_t i = 0; i < inquiry->receivers.count; i++) {
        struct receiver *member = &inquiry->receivers.items[i];
        if (member->is_proven)
            continue;
        /* Blocks can prove what the node won't, but they are too many to carry. */
        if (inquiry->carried)
            return fail_as(error, &why);
        if (!prove_by_blocks(member, reader, patience, error))
            return false;
    }
    return true;
}

static bool find_tip(struct inquiry *inquiry, struct reader *reader, size_t circle,
                     struct patience patience, struct error *error)
{
    inquiry->height = inquiry->batch->payer.height;
    if (circle > 0 && !blocks_find_tip(reader, patience, &inquiry->height, error))
        return false;
    struct stored_block tip;
    if (!evidence_find(reader_evidence(reader), inquiry->height, &tip) || !tip.valid)
        return fail(error, ERROR_BROKEN);
    inquiry->root = tip.root;
    return !inquiry->carried ||
           lineage_recall(&inquiry->carried->lineage, reader, inquiry->height, error);
}

static bool prove_circle(struct batch *batch, struct wallet *wallet, size_t circle,
                         struct carried *carried, struct patience patience, struct error *error)
{
    struct plan *shared = &batch->circles[circle];
    SCOPED(inquiry) inquiry = {.batch = batch};
    receivers_of_circle(&inquiry.receivers, batch, circle,
                        carried && circle == 0 ? &wallet->key : NULL);
    if (circle > 0 && inquiry.receivers.count == 0)
        return true;
    inquiry.carried = carried ? carried_add_circle(carried) : NULL;
    struct reader *reader = wallet_reader_for(wallet, &shared->order.to, error);
    if (!reader || !find_tip(&inquiry, reader, circle, patience, error) ||
        !prove_members(&inquiry, reader, patience, error))
        return false;
    receivers_apply(&inquiry.receivers, batch, circle);
    shared->receiver.height = inquiry.height;
    shared->from = office_share(wallet_office(wallet));
    shared->to = office_share(reader_office(reader));
    if (currency_equal(&shared->from->currency, &shared->to->currency))
        return true;
    if (!plan_fetch_quote(shared, reader, patience, error))
        return false;
    if (inquiry.carried)
        inquiry.carried->quote = event_copy(shared->rate.event);
    return true;
}

/* A token that another copy has paid may be why there is no cover, and that is no refusal. */
static bool fail_unless_token_is_unread(const struct batch *batch, struct wallet *wallet,
                                        struct error *error)
{
    struct plan plan = batch_plan(batch, 0);
    return plan_fail_unless_token_is_unread(&plan, wallet->own_reader, error);
}

static bool fits_cap(const struct batch *batch, struct wallet *wallet, struct error *error)
{
    if (signing_log_cap(wallet).minor == 0)
        return db_check(wallet->db, error);
    SCOPED(event_list) notes = {0};
    for (size_t i = 0; i < batch->row_count; i++) {
        if (batch->rows[i].has_note)
            continue;
        struct event *note = batch_carried_note(batch, i, batch->judged_at, error);
        if (!note)
            return false;
        event_list_add(&notes, note);
    }
    return signing_log_try(wallet, &notes, &(struct amount){0}, error);
}

bool batch_prove(struct batch *batch, struct wallet *wallet, struct carried *carried,
                 struct patience patience, struct error *error)
{
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    if (!recall(batch, wallet, patience, error))
        return false;
    batch->payer = wallet_balance_again(wallet, &batch->payer, patience);
    if (!balance_is_present(&batch->payer))
        return fail_as(error, &batch->payer.why);
    for (size_t i = 0; i < batch->circle_count; i++)
        if (!prove_circle(batch, wallet, i, carried, patience, error))
            return false;
    if (!dating_learn(&batch->dating, wallet->own_reader, &wallet->key, patience, error))
        return false;
    return (batch_judge(batch, dating_now(batch->dating), error) &&
            (carried || fits_cap(batch, wallet, error))) ||
           fail_unless_token_is_unread(batch, wallet, error);
}
