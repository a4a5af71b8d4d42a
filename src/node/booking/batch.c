#include "node/booking/batch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "node/admin/roll.h"
#include "node/ledger/notices.h"
#include "node/serve/node.h"
#include "node/sync/publisher.h"
#include "node/sync/recent.h"
#include "node/trade/leg_closer.h"

void batch_begin(struct batch *batch, struct node *node, int64_t at)
{
    const struct ledger *ledger = node->ledger;
    *batch = (struct batch){
        .node = node,
        .keyset = &node->keyset,
        .ledger = ledger,
        .db = ledger->db,
        .office = ledger->office,
        .height = ledger->tip.height + 1,
        .at = at,
        .builder = builder_new(ledger->office, &ledger->tip, ledger_tree(ledger), at,
                               ledger_day(ledger, at)),
    };
    db_begin(batch->db, DB_DURABLE);
}

static void log_block(const struct batch *batch)
{
    node_log(batch->node,
             ngettext("Booked block %lld with %zu entry.", "Booked block %lld with %zu entries.",
                      batch->entry_count),
             (long long)batch->height, batch->entry_count);
}

/* If the commit fails, the signed block has never left this function. */
static bool commit_block(struct batch *batch, struct error *error)
{
    struct node *node = batch->node;
    SCOPED(proposal) proposal = builder_close(batch->builder);
    OWNED(event) *event = keyset_witness(&node->keyset, &proposal.draft, &proposal.to_sign);
    books_add_proposal(batch->db, event, &proposal);

    OWNED(office) *office = batch->changes_office ? books_office(batch->db, error) : NULL;
    if (batch->changes_office && !office) {
        db_rollback(batch->db);
        return false;
    }
    if (office)
        notices_add_record(batch->db, &node->keyset, office);
    if (!db_commit(batch->db, error))
        return false;

    ledger_advance(node->ledger, &proposal.tip, proposal.tree, office);
    recent_blocks_add(node->recent, proposal.tip.height, TAKE(event));
    if (office)
        publisher_set_office(node->publisher, office, batch->db);
    log_block(batch);
    return true;
}

/* Payments within the circle are too many for a line each. */
static void log_entry(const struct batch *batch, const struct errand *errand)
{
    enum entry_type type = errand->booked_as;
    if (type == ENTRY_UNKNOWN || type == ENTRY_PAY || !batch->node->setup.log)
        return;
    bool has_note = errand->event && !errand->act;
    struct hex_text name = has_note ? digest_hex(&errand->note.id) : key_hex(&errand->key);
    enum error_code reason = errand->findings.reason;
    node_log(batch->node, _("Block %lld: %s %s%s%s"), (long long)batch->height,
             entry_type_name(type), type == ENTRY_ROLES ? errand->url.text : name.text,
             reason ? " " : "", reason ? error_name(reason) : "");
}

static void give_answer(struct batch *batch, struct errand *errand)
{
    struct answer *answer = &errand->answer;
    const struct chain_tip *tip = &batch->node->ledger->tip;
    log_entry(batch, errand);
    if (answer->height > 0)
        answer->digest = answer->height == tip->height
                             ? tip->digest
                             : books_tip(batch->db, answer->height).digest;
    if (errand->report)
        publisher_await(batch->node->publisher, errand);
    else
        errand_finish(errand);
}

bool batch_commit(struct batch *batch, struct error *error)
{
    bool done = batch->needs_block ? commit_block(batch, error) : db_commit(batch->db, error);
    if (done)
        publisher_announce(batch->node->publisher, batch->db);
    for (size_t i = 0; i < batch->answered_count; i++) {
        if (done)
            give_answer(batch, batch->answered[i]);
        else
            errand_refuse(batch->answered[i], ERROR_BUSY);
    }
    if (done && batch->opens_legs)
        leg_closers_wake(batch->node->leg_closers, batch->db);

    builder_free(batch->builder);
    policy_clear(&batch->policy);
    free(batch->answered);
    return done;
}

const struct line *batch_member(const struct batch *batch, const struct key *key)
{
    struct account account = account_of_key(key);
    const struct line *line = builder_line(batch->builder, &account);
    return line && !line->left ? line : NULL;
}

const struct policy *batch_policy(struct batch *batch)
{
    if (batch->has_policy)
        return &batch->policy;
    struct error error;
    policy_clear(&batch->policy);
    batch->has_policy = policy_load(&batch->policy, batch->node->setup.home, &error);
    if (!batch->has_policy)
        node_log(batch->node, "%s", error.message);
    return batch->has_policy ? &batch->policy : NULL;
}

enum ruling batch_book_all(struct batch *batch, struct errand *errand,
                           const struct booking *bookings, size_t count)
{
    enum builder_result result = builder_add_all(batch->builder, bookings, count);
    if (result == BUILDER_FULL && batch->entry_count > 0)
        return RULING_NEXT_BLOCK;
    if (result != BUILDER_ADDED)
        return answer_refused(errand, ERROR_NO_COVER);

    for (const struct booking *booking = bookings; booking < bookings + count; booking++) {
        books_enter(batch->db, booking, batch->height, batch->at);
        roll_enter(batch->db, booking);
        batch->opens_legs |= booking->type == ENTRY_XOUT;
        batch->changes_office |= booking->type == ENTRY_ROLES;
    }
    errand->booked_as = bookings[0].type;
    batch->entry_count += count;
    batch->needs_block = true;
    return answer_booked(errand, batch->height);
}

enum ruling batch_book(struct batch *batch, struct errand *errand, const struct booking *booking)
{
    return batch_book_all(batch, errand, booking, 1);
}

void batch_log_applicant(const struct batch *batch, const struct key *key)
{
    node_log(batch->node, _("%s asks to join. See \"krog-node pending\"."),
             key_fingerprint(key).text);
}

enum ruling answer_booked(struct errand *errand, int64_t height)
{
    errand->answer.height = height;
    errand->answer.position = height;
    return RULING_ANSWERED;
}

enum ruling answer_refused(struct errand *errand, enum error_code code)
{
    error_set(&errand->answer.error, code);
    return RULING_ANSWERED;
}
