/* Judging a block that exists: each entry is planned again, and must come out as it stands. */
#include "core/rules/trial.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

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

static bool refuse(const struct entry *entry, enum refusal refusal, struct error *error)
{
    return failf(error, ERROR_BROKEN, _("Its \"%s\" entry is against the rules: %s"),
                 entry->type_name, refusal_text(refusal));
}

static bool is_same_entry(const struct entry *planned, const struct entry *booked)
{
    if (planned->type != booked->type || planned->move_count != booked->move_count)
        return false;
    for (size_t i = 0; i < planned->move_count; i++) {
        const struct move *a = &planned->moves[i];
        const struct move *b = &booked->moves[i];
        if (!account_equal(&a->from, &b->from) || !account_equal(&a->to, &b->to) ||
            a->amount.minor != b->amount.minor)
            return false;
    }
    if (planned->note)
        return true;

    /* What is written of them is all that they have. */
    SCOPED(buf) first = {0};
    SCOPED(buf) second = {0};
    json_put_entry(&first, NULL, planned);
    json_put_entry(&second, NULL, booked);
    return strcmp(first.data, second.data) == 0;
}

/*
 * Under an operator the Heart's types mean nothing, and are as valid as any unknown one. An
 * operator's own type is not, though the reader takes a malformed one for unknown.
 */
static bool is_foreign(const struct office *office, const struct entry *entry)
{
    static const char *const own[] = {"opening",    "resign",  "reference", "withdraw",
                                      "invitation", "partner", "clearing"};
    if (office_is_governed(office) || (entry->type != ENTRY_UNKNOWN && entry->type < ENTRY_ACT))
        return false;
    for (size_t i = 0; i < ARRAY_LEN(own); i++)
        if (text_equal(entry->type_name, own[i]))
            return false;
    return true;
}

/* Books the entries that come of the one at *index, and moves on past them. */
static bool judge_step(struct trial *trial, const struct block *block, size_t *index,
                       struct error *error)
{
    const struct entry *booked = &block->entries[*index];
    size_t left = block->entry_count - *index;
    struct entry wish = *booked;
    if (!office_is_governed(trial->office) && entry_sets_line(wish.type)) {
        bool has_opening = left > 1 && booked[1].type == ENTRY_OPENING;
        wish.act = has_opening ? booked[1].act : NULL;
        wish.act_event = has_opening ? booked[1].act_event : NULL;
    }
    SCOPED(step) step = {0};
    enum refusal refusal = REFUSAL_NONE;
    if (is_foreign(trial->office, booked)) {
        step.entries[step.count++] =
            (struct entry){.moves = booked->moves, .move_count = booked->move_count};
    } else {
        refusal = trial_plan(trial, &wish, NULL, &step);
        for (size_t i = 0; !refusal && i < step.count; i++)
            if (i == left || !is_same_entry(&step.entries[i], &booked[i]))
                return failf(error, ERROR_BROKEN,
                             _("Its \"%s\" entry isn't booked as the rules say."),
                             booked->type_name);
    }
    if (!refusal)
        refusal = trial_take(trial, &step);
    *index += step.count;
    return !refusal || refuse(booked, refusal, error);
}

/* Under an operator, an entry of an unknown type may explain any limit. */
static bool check_lines(const struct trial *trial, const struct block *block, struct error *error)
{
    bool is_governed = office_is_governed(trial->office);
    bool is_lenient = false;
    for (size_t i = 0; i < block->entry_count; i++)
        is_lenient |= is_foreign(trial->office, &block->entries[i]);
    size_t explained = 0;
    for (size_t i = 0; i < block->line_count; i++) {
        const struct line *line = &block->lines[i];
        const struct line *ours = trial_line(trial, &line->account);
        struct line derived = ours ? *ours : (struct line){0};
        bool is_explained = derived.height == trial->height;
        explained += is_explained;
        if (line->prev != (is_explained ? derived.prev : derived.height) ||
            line->balance.minor != derived.balance.minor)
            return failf(error, ERROR_BROKEN,
                         _("The block starts from another balance than the account had."));
        if (line->left != derived.left ||
            (line->limit.minor != derived.limit.minor && !is_lenient) ||
            (is_governed && !is_explained))
            return failf(error, ERROR_BROKEN, _("The block has a line that no entry explains."));
    }
    if (explained != builder_line_count(trial->builder))
        return failf(error, ERROR_BROKEN,
                     _("The block lacks the balance of an account that it changes."));
    return true;
}

static struct effect effect_of(struct trial *trial, const struct block *block)
{
    struct effect effect = {.tip = chain_tip_of(block),
                            .office = block->office ? office_share(block->office) : NULL,
                            .traces = trial->state.traces};
    trial->state.traces = (struct trace_set){0};
    return effect;
}

bool rules_judge(const struct state *state, const struct block *block, struct effect *effect,
                 struct error *error)
{
    if (!follows(&state->tip, block, error))
        return false;
    SCOPED(trial) trial = trial_over(state, block->head.height, block->at);
    if (!trial.office)
        trial.office = block->office;
    trial.builder = builder_new(trial.office, &state->tip, state->tree, block->at, (struct day){0});
    for (size_t index = 0; index < block->entry_count;)
        if (!judge_step(&trial, block, &index, error))
            return false;
    if (trial_owes_decision(&trial))
        return failf(error, ERROR_BROKEN, _("The block leaves out a decision that is due."));
    if (!check_lines(&trial, block, error))
        return false;

    OWNED(tree) *tree = tree_with(state->tree, block->lines, block->line_count);
    struct digest root = tree_root(tree);
    if (!digest_equal(&root, &block->root))
        return failf(error, ERROR_BROKEN, _("The block's root isn't that of the balances."));
    enter_author(&trial, &block->event->author);
    *effect = effect_of(&trial, block);
    effect->tree = TAKE(tree);
    effect->line_count = block->line_count;
    effect->lines = xcalloc(block->line_count, sizeof *effect->lines);
    memcpy(effect->lines, block->lines, block->line_count * sizeof *effect->lines);
    return true;
}

bool rules_apply(struct state *state, const struct block *block, struct error *error)
{
    SCOPED(effect) effect = {0};
    if (!rules_judge(state, block, &effect, error))
        return false;
    state_advance(state, &effect);
    return true;
}

enum refusal rules_try_instead(const struct state *state, const struct block *block,
                               const struct entry *place, const struct entry *other)
{
    SCOPED(trial) trial = trial_over(state, block->head.height, block->at);
    trial.builder = builder_new(trial.office, &state->tip, state->tree, block->at, (struct day){0});
    for (size_t index = 0; &block->entries[index] < place;)
        if (!judge_step(&trial, block, &index, NULL))
            return REFUSAL_MALFORMED;
    return rules_try(&trial, other, NULL);
}

/* `decided` is the office that the block's last decision calls for, until its roles entry. */
static enum refusal authorise(const struct trial *trial, const struct entry *entry,
                              struct office **decided)
{
    if (entry->type == ENTRY_ROLES) {
        OWNED(office) *office = TAKE(*decided);
        if (!office && deputy_office(trial, &entry->office->proposer, &office))
            return REFUSAL_NO_AUTHORITY;
        return office_says_the_same(office, entry->office) ? REFUSAL_NONE : REFUSAL_NO_AUTHORITY;
    }
    if (*decided)
        return REFUSAL_NO_AUTHORITY;
    if (entry->act) {
        const struct act *act = entry->act;
        bool is_its_use = act->has_invite && key_equal(&act->invite, &entry->invite) &&
                          key_equal(&act->author, &entry->key);
        return entry->has_invite == is_its_use ? authorise_act(trial, act) : REFUSAL_NO_AUTHORITY;
    }
    if (entry->type != ENTRY_DECISION)
        return REFUSAL_NO_AUTHORITY;
    struct heart_proposal proposal;
    enum refusal refusal = authorise_decision(trial, entry, &proposal);
    if (!refusal && entry->result == DECISION_DONE)
        *decided = motion_office(trial, &proposal.act);
    return refusal;
}

bool heart_follow(struct state *state, const struct block *block, struct error *error)
{
    const struct line *origin = block_line(block, &ACCOUNT_ORIGIN);
    if (!origin || origin->prev != state->tip.height || (!state->office && block->head.height > 1))
        return failf(error, ERROR_INCOMPLETE, _("Block %lld is missing. Try again later."),
                     (long long)(origin && origin->prev > 0 ? origin->prev : 1));
    SCOPED(trial) trial = trial_over(state, block->head.height, block->at);
    if (!trial.office)
        trial.office = block->office;
    bool is_governed = office_is_governed(trial.office);
    if (is_governed && block->mirror_of != trial.office->height)
        return failf(error, ERROR_BROKEN, _("The block names other roles than those in force."));

    OWNED(office) *decided = NULL;
    for (size_t i = 0; i < block->entry_count; i++) {
        struct entry entry = block->entries[i];
        if (!(entry_concerns_heart(&entry) || entry.office) || is_foreign(trial.office, &entry))
            continue;
        enum refusal refusal = is_governed ? authorise(&trial, &entry, &decided) : REFUSAL_NONE;
        if (refusal)
            return refuse(&entry, refusal, error);
        if (!is_governed)
            entry.act = NULL;
        trial.number = block->seq + (int64_t)i;
        trial_enter(&trial, &entry);
    }
    if (decided)
        return failf(error, ERROR_BROKEN, _("The block leaves out a decision that is due."));
    SCOPED(effect) effect = effect_of(&trial, block);
    state_advance(state, &effect);
    return true;
}

enum refusal heart_try(const struct state *state, const struct act *act, int64_t at)
{
    SCOPED(trial) trial = trial_over(state, state->tip.height + 1, at);
    return authorise_act(&trial, act);
}
