#include "core/ledger/chain.h"

#include "base/i18n.h"
#include "base/memory.h"

void chain_clear(struct chain *chain)
{
    tree_free(chain->tree);
    mark_set_clear(&chain->marks);
    *chain = (struct chain){0};
}

static bool follows(const struct chain_tip *tip, const struct block *block, struct error *error)
{
    if (block->head.height != tip->height + 1)
        return failf(error, ERROR_INCOMPLETE, _("Block %lld is missing. Try again later."),
                     (long long)tip->height + 1);
    if (tip->height > 0 && !digest_equal(&block->head.prev, &tip->digest))
        return fail(error, ERROR_FORK);
    if (tip->height > 0 && block->mirror_of != tip->mirror_of)
        return failf(error, ERROR_BROKEN, _("The block names other roles than those in force."));
    if (block->seq != tip->entries + 1)
        return failf(error, ERROR_BROKEN, _("The block miscounts the entries before it."));
    if (block->at < tip->at)
        return failf(error, ERROR_BROKEN, _("The block is dated before the one that it follows."));
    return true;
}

static bool lines_continue(const struct tree *tree, const struct block *block, struct error *error)
{
    for (size_t i = 0; i < block->line_count; i++) {
        const struct line *line = &block->lines[i];
        const struct line *old = tree_line(tree, &line->account);
        if (line->prev != (old ? old->height : 0) || (old && line->was.minor != old->balance.minor))
            return failf(error, ERROR_BROKEN,
                         _("The block starts from another balance than the account had."));
    }
    return true;
}

static bool is_covered(const struct block *block, struct error *error)
{
    AUTO_FREE int64_t *changes = xcalloc(block->line_count, sizeof *changes);
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        for (size_t j = 0; j < entry->move_count; j++) {
            const struct move *move = &entry->moves[j];
            const struct line *from = block_line(block, &move->from);
            int64_t *change = &changes[from - block->lines];
            *change -= move->amount.minor;
            changes[block_line(block, &move->to) - block->lines] += move->amount.minor;
            if ((entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT) &&
                from->was.minor + *change < -from->limit.minor)
                return failf(error, ERROR_BROKEN,
                             _("The block lets a member pay past their limit."));
        }
    }
    return true;
}

static bool is_marked(const struct chain *chain, const struct mark_set *fresh, struct mark mark)
{
    return mark_set_has(fresh, &mark) || mark_set_has(&chain->marks, &mark) ||
           (chain->is_archived && chain->is_archived(chain->archive, &mark));
}

/* Which mark an entry with a note may be the only one to leave. */
static enum mark_kind sole_mark(enum entry_type type)
{
    if (type == ENTRY_PAY || type == ENTRY_XOUT)
        return MARK_SALT;
    return type == ENTRY_XIN || type == ENTRY_REJ ? MARK_ANSWERED : MARK_SETTLED;
}

static bool mark_entry(const struct chain *chain, const struct entry *entry, struct mark_set *fresh,
                       struct error *error)
{
    enum mark_kind kind = sole_mark(entry->type);
    struct mark mark = mark_of(kind, entry->note);
    if (is_marked(chain, fresh, mark))
        return failf(error, ERROR_BROKEN, _("The block books a payment a second time."));
    mark_set_add(fresh, &mark);
    if (kind == MARK_SETTLED && !is_marked(chain, fresh, mark_of(MARK_SENT, entry->note)))
        return failf(error, ERROR_BROKEN, _("The block settles a payment that was never sent."));
    if (entry->type == ENTRY_XOUT) {
        struct mark sent = mark_of(MARK_SENT, entry->note);
        mark_set_add(fresh, &sent);
    }
    return true;
}

bool chain_apply(struct chain *chain, const struct block *block, struct error *error)
{
    if (!follows(&chain->tip, block, error) || !lines_continue(chain->tree, block, error) ||
        !is_covered(block, error))
        return false;
    SCOPED(mark_set) fresh = {0};
    for (size_t i = 0; i < block->entry_count; i++)
        if (block->entries[i].note && !mark_entry(chain, &block->entries[i], &fresh, error))
            return false;
    OWNED(tree) *tree = tree_with(chain->tree, block->lines, block->line_count);
    struct digest root = tree_root(tree);
    if (!digest_equal(&root, &block->root))
        return failf(error, ERROR_BROKEN, _("The block's root isn't that of the balances."));
    tree_free(chain->tree);
    chain->tree = TAKE(tree);
    chain->tip = chain_tip_of(block);
    mark_set_add_all(&chain->marks, &fresh);
    return true;
}
