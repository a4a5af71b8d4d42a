/* Checking a carried file's blocks, proofs and quotes, against the box's pin and its memory. */
#include "wallet/airgap/unsigned_file.h"

#include "base/i18n.h"
#include "store/evidence.h"
#include "wallet/payroll/receivers.h"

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
    SCOPED(receivers) receivers = {0};
    receivers_of_circle(&receivers, batch, index, payer);
    for (size_t i = 0; i < circle->proof_count; i++) {
        struct receiver *member = receivers_find(&receivers, &circle->proofs[i].key);
        struct line line;
        enum proof_verdict verdict = carried_check_proof(&circle->proofs[i], block, &line);
        if (!member || member->is_proven || verdict == PROOF_INVALID)
            return false;
        receiver_mark(member, verdict, &line);
        if (payer && key_equal(&member->key, payer) && verdict == PROOF_PRESENT) {
            batch->payer.has_line = true;
            batch->payer.line = line;
        }
    }
    receivers_apply(&receivers, batch, index);
    return circle->proof_count == receivers.count && (index == 0 || receivers.count > 0);
}

static bool check_quote(struct plan *shared, const struct event *quote, struct reader *reader,
                        struct error *error)
{
    bool is_needed = !currency_equal(&shared->from->currency, &shared->to->currency);
    if (is_needed != (quote != NULL))
        return fail_as_unproven(error);
    return !quote || plan_take_quote(shared, quote, plan_quoting_office(reader, quote), error);
}

static void take_own_block(struct unsigned_file *unsigned_file, const struct block *block,
                           struct reader *reader)
{
    unsigned_file->batch.payer.height = block->head.height;
    unsigned_file->batch.payer.at = unsigned_file->circle_time = block->at;
    int64_t newest = evidence_tip(reader_evidence(reader));
    unsigned_file->newer_block = newest > block->head.height ? newest : 0;
}

static bool check_circle(struct unsigned_file *unsigned_file, struct wallet *wallet, size_t index,
                         const struct carried_circle *circle, struct error *error)
{
    struct batch *batch = &unsigned_file->batch;
    struct plan *shared = &batch->circles[index];
    OWNED(office) *office = NULL;
    OWNED(block) *block = lineage_verify(&circle->lineage, &office);
    const struct key *payer = index == 0 && unsigned_file->kind->pays ? &wallet->key : NULL;
    if (!block || shared->to || !check_proofs(batch, index, circle, block, payer))
        return fail_as_unproven(error);
    struct reader *reader = wallet_reader_for(wallet, &shared->order.to, error);
    if (!reader || !remember(reader, &circle->lineage, error))
        return false;
    if (index == 0)
        take_own_block(unsigned_file, block, reader);
    shared->receiver.height = block->head.height;
    shared->to = office_share(block->office ? block->office : office);
    shared->from = office_share(batch->circles[0].to);
    return check_quote(shared, circle->quote, reader, error);
}

bool unsigned_file_check_circles(struct unsigned_file *unsigned_file, struct wallet *wallet,
                                 struct error *error)
{
    const struct carried *carried = &unsigned_file->carried;
    if (!pin_equal(&carried->circles[0].lineage.pin, &wallet->link.pin))
        return failf(error, ERROR_WRONG_CIRCLE,
                     _("The file is for another circle than the one pinned here, so nothing was "
                       "signed. Check which home each machine uses."));
    for (size_t i = 0; i < carried->circle_count; i++) {
        const struct carried_circle *circle = &carried->circles[i];
        size_t index = 0;
        if (!batch_find_circle(&unsigned_file->batch, wallet,
                               &(struct link){.pin = circle->lineage.pin}, &index, NULL))
            return fail_as_unproven(error);
        if (!check_circle(unsigned_file, wallet, index, circle, error))
            return false;
    }
    return unsigned_file->batch.circle_count == carried->circle_count || fail_as_unproven(error);
}
