/* Checking a carried file's blocks, proofs and quotes, against the box's pin and its memory. */
#include "wallet/docket.h"

#include "base/i18n.h"
#include "store/evidence.h"
#include "wallet/roll.h"

static bool fail_as_unproven(struct error *error)
{
    return failf(error, ERROR_BAD_EVIDENCE,
                 _("The file's evidence doesn't hold, so nothing was signed. Prepare it again; if "
                   "this repeats, don't trust the machine that prepared it."));
}

static bool take_block(struct reader *reader, const struct event *event, struct error *error)
{
    enum block_verdict verdict;
    if (!reader_take(reader, event, &verdict, error))
        return false;
    return verdict == BLOCK_VALID ||
           failf(error, ERROR_BAD_EVIDENCE,
                 _("The file rests on witnesses whom this box knows to be retired, so nothing was "
                   "signed. Don't trust the machine that prepared it."));
}

/* The box keeps each block that it is shown, so that a later file can't leave a change out. */
static bool remember(struct reader *reader, const struct lineage *lineage, struct error *error)
{
    for (size_t i = 0; i < lineage->offices.count; i++)
        if (!take_block(reader, lineage->offices.items[i], error))
            return false;
    return take_block(reader, lineage->block, error);
}

static bool check_proofs(struct batch *batch, size_t index, const struct carried_circle *circle,
                         const struct block *block, const struct key *payer)
{
    SCOPED(roll) roll = {0};
    roll_of_circle(&roll, batch, index, payer);
    for (size_t i = 0; i < circle->proof_count; i++) {
        struct roll_member *member = roll_find(&roll, &circle->proofs[i].key);
        struct line line;
        enum proof_verdict verdict = carried_check_proof(&circle->proofs[i], block, &line);
        if (!member || member->is_proven || verdict == PROOF_INVALID)
            return false;
        roll_mark(member, verdict, &line);
        if (payer && key_equal(&member->key, payer) && verdict == PROOF_PRESENT) {
            batch->payer.has_line = true;
            batch->payer.line = line;
        }
    }
    roll_apply(&roll, batch, index);
    return circle->proof_count == roll.count && (index == 0 || roll.count > 0);
}

static bool check_quote(struct plan *shared, const struct event *quote, struct reader *reader,
                        struct error *error)
{
    bool is_needed = !currency_equal(&shared->from->currency, &shared->to->currency);
    if (is_needed != (quote != NULL))
        return fail_as_unproven(error);
    return !quote || plan_take_quote(shared, quote, plan_quoting_office(reader, quote), error);
}

static void take_own_block(struct docket *docket, const struct block *block, struct reader *reader)
{
    docket->batch.payer.height = block->head.height;
    docket->batch.payer.at = docket->circle_time = block->at;
    int64_t newest = evidence_tip(reader_evidence(reader));
    docket->newer_block = newest > block->head.height ? newest : 0;
}

static bool check_circle(struct docket *docket, struct wallet *wallet, size_t index,
                         const struct carried_circle *circle, struct error *error)
{
    struct batch *batch = &docket->batch;
    struct plan *shared = &batch->circles[index];
    OWNED(office) *office = NULL;
    OWNED(block) *block = lineage_verify(&circle->lineage, &office);
    const struct key *payer = index == 0 && docket->errand == ERRAND_PAY ? &wallet->key : NULL;
    if (!block || shared->to || !check_proofs(batch, index, circle, block, payer))
        return fail_as_unproven(error);
    struct reader *reader = wallet_reader_for(wallet, &shared->order.to, error);
    if (!reader || !remember(reader, &circle->lineage, error))
        return false;
    if (index == 0)
        take_own_block(docket, block, reader);
    shared->receiver.height = block->head.height;
    shared->to = office_share(block->office ? block->office : office);
    shared->from = office_share(batch->circles[0].to);
    return check_quote(shared, circle->quote, reader, error);
}

bool docket_check_circles(struct docket *docket, struct wallet *wallet, struct error *error)
{
    const struct carried *carried = &docket->carried;
    if (!pin_equal(&carried->circles[0].lineage.pin, &wallet->link.pin))
        return failf(error, ERROR_WRONG_CIRCLE,
                     _("The file is for another circle than the one pinned here, so nothing was "
                       "signed. Check which home each machine uses."));
    for (size_t i = 0; i < carried->circle_count; i++) {
        const struct carried_circle *circle = &carried->circles[i];
        size_t index = 0;
        if (!batch_find_circle(&docket->batch, wallet, &(struct link){.pin = circle->lineage.pin},
                               &index, NULL))
            return fail_as_unproven(error);
        if (!check_circle(docket, wallet, index, circle, error))
            return false;
    }
    return docket->batch.circle_count == carried->circle_count || fail_as_unproven(error);
}
