/* A block in the making: which subject judges an entry, and in what order entries may come. */
#include "core/rules/trial.h"

#include "base/memory.h"

enum {
    /* What acts leave of a block holds the largest decision. */
    ROOM_FOR_ACTS = 20000
};

struct trial trial_over(const struct state *state, int64_t height, int64_t at)
{
    return (struct trial){
        .state = {.tip = state->tip, .office = state->office, .tree = state->tree, .below = state},
        .office = state->office,
        .height = height,
        .at = at,
        .number = state->tip.entries + 1};
}

void trial_clear(struct trial *trial)
{
    trace_set_clear(&trial->state.traces);
    builder_free(trial->builder);
    office_free(trial->next_office);
}

struct trial *trial_new(const struct state *state, int64_t at, struct day day)
{
    struct trial *trial = xmalloc(sizeof *trial);
    *trial = trial_over(state, state->tip.height + 1, at);
    trial->builder = builder_new(state->office, &state->tip, state->tree, at, day);
    trial->is_written = true;
    return trial;
}

void trial_free(struct trial *trial)
{
    if (trial)
        trial_clear(trial);
    free(trial);
}

const struct state *trial_state(const struct trial *trial)
{
    return &trial->state;
}

const struct line *trial_line(const struct trial *trial, const struct account *account)
{
    return builder_line(trial->builder, account);
}

const struct line *trial_member(const struct trial *trial, const struct key *key)
{
    struct account account = account_of_key(key);
    const struct line *line = trial_line(trial, &account);
    return line && !line->left ? line : NULL;
}

struct amount trial_balance(const struct trial *trial, struct account account)
{
    const struct line *line = trial_line(trial, &account);
    return line ? line->balance : (struct amount){0};
}

size_t trial_entry_count(const struct trial *trial)
{
    return builder_entry_count(trial->builder);
}

void step_clear(struct step *step)
{
    free(step->moves);
    office_free(step->office);
}

static void add_move(struct step *step, struct move move)
{
    ARRAY_PUSH(step->moves, step->move_count, move);
    step->entries[step->count - 1].move_count++;
    const struct move *moves = step->moves;
    for (size_t i = 0; i < step->count; i++) {
        step->entries[i].moves = moves;
        moves += step->entries[i].move_count;
    }
}

void step_add(struct step *step, struct entry entry)
{
    entry.moves = NULL;
    entry.move_count = 0;
    step->entries[step->count++] = entry;
    struct move move;
    if (entry_move(&move, &entry))
        add_move(step, move);
}

void step_move(struct step *step, struct account from, struct account to, struct amount balance)
{
    struct move move;
    if (move_of_balance(&move, from, to, balance))
        add_move(step, move);
}

enum refusal trial_plan(const struct trial *trial, const struct entry *wish,
                        const struct operator_terms *terms, struct step *step)
{
    bool is_governed = office_is_governed(trial->office);
    if (wish->note) {
        step->phase = PHASE_NOTES;
        return plan_payment(trial, wish, terms, step);
    }
    bool is_by_operator = !is_governed && entry_sets_line(wish->type);
    if (wish->act && !is_by_operator)
        return plan_act(trial, wish, terms, step);
    if (!is_governed)
        return plan_instruction(trial, wish, step);
    step->phase = PHASE_DUE;
    if (wish->type == ENTRY_ROLES) {
        enum refusal refusal = deputy_office(trial, &wish->office->proposer, &step->office);
        if (refusal)
            return refusal;
        step_add(step, (struct entry){ENTRY_ROLES, .office = step->office});
        return office_says_the_same(step->office, wish->office) ? REFUSAL_NONE
                                                                : REFUSAL_NO_AUTHORITY;
    }
    bool is_due = wish->type == ENTRY_DECISION || wish->type == ENTRY_FEE;
    return is_due ? plan_decision(trial, &wish->proposal, step) : REFUSAL_NO_AUTHORITY;
}

bool trial_owes_decision(const struct trial *trial)
{
    return trial->phase == PHASE_ACTS &&
           (trial->is_recovery || rules_next_due(&trial->state) <= trial->at);
}

void trial_enter(struct trial *trial, const struct entry *entry)
{
    const struct office *office = entry->office;
    if (entry->note) {
        enter_note(trial, entry);
    } else if (office) {
        trial->next_office = office_from_mirror(office->mirror, office->params,
                                                &office->pin.genesis, trial->at, NULL);
        trial->has_last_decision = true;
        if (office_is_governed(trial->office) && !trial->awaits_roles)
            enter_deputy(trial);
        recount_votes(trial);
    } else if (entry->type == ENTRY_DECISION || entry->type == ENTRY_FEE) {
        enter_decision(trial, entry);
    } else if (entry->type == ENTRY_PARTNER) {
        heart_set_partner(&trial->state, entry->partner, entry->limit);
    } else {
        if (entry->act)
            enter_act(trial, entry->act);
        enter_membership(trial, entry);
    }
    trial->number++;
}

static enum refusal check_place(const struct trial *trial, enum phase phase)
{
    /* Nothing follows the appointing of a Heart, since the operator would still judge it. */
    if (!office_is_governed(trial->office))
        return trial->next_office && office_is_governed(trial->next_office) ? REFUSAL_NEXT_BLOCK
                                                                            : REFUSAL_NONE;
    if (phase < trial->phase || (phase == PHASE_DUE && trial->has_last_decision))
        return REFUSAL_NEXT_BLOCK;
    return phase == PHASE_NOTES && trial_owes_decision(trial) ? REFUSAL_DUE_FIRST : REFUSAL_NONE;
}

enum refusal trial_take(struct trial *trial, struct step *step)
{
    enum refusal refusal = recovery_place_fault(trial, step->entries);
    if (refusal || (refusal = check_place(trial, step->phase)))
        return refusal;
    bool leaves_room =
        office_is_governed(trial->office) && step->phase == PHASE_ACTS && !trial->is_recovery;
    size_t room = leaves_room ? ROOM_FOR_ACTS : EVENT_WRITTEN_MAX;
    enum builder_result result = builder_put(trial->builder, step->entries, step->count,
                                             trial->is_written ? room : BUILDER_UNWRITTEN);
    if (result == BUILDER_FULL && trial_entry_count(trial) == 0)
        return REFUSAL_OUT_OF_BOUNDS;
    if (result != BUILDER_ADDED)
        return result == BUILDER_FULL ? REFUSAL_NEXT_BLOCK : REFUSAL_OVERFLOW;
    trial->phase = step->phase;
    for (size_t i = 0; i < step->count; i++)
        trial_enter(trial, &step->entries[i]);
    return REFUSAL_NONE;
}

enum refusal rules_try(const struct trial *trial, const struct entry *entry,
                       const struct operator_terms *terms)
{
    SCOPED(step) step = {0};
    return trial_plan(trial, entry, terms, &step);
}

enum refusal rules_book(struct trial *trial, const struct entry *entry,
                        const struct operator_terms *terms)
{
    SCOPED(step) step = {0};
    enum refusal refusal = trial_plan(trial, entry, terms, &step);
    return refusal ? refusal : trial_take(trial, &step);
}

enum refusal rules_book_act(struct trial *trial, const struct event *event,
                            const struct operator_terms *terms)
{
    struct act act;
    if (!act_from_event(&act, event) || !act_is_signed(&act, event))
        return REFUSAL_MALFORMED;
    if (act.type == ACT_RECOVERY)
        return REFUSAL_NOT_STALLED;
    return rules_book(trial, &(struct entry){ENTRY_ACT, .act = &act, .act_event = event}, terms);
}

int64_t rules_next_due(const struct state *state)
{
    struct digest unused;
    return first_deadline(state, &unused);
}

enum refusal rules_book_decision(struct trial *trial, const struct digest *proposal)
{
    if (!office_is_governed(trial->office))
        return REFUSAL_NOT_GOVERNED;
    return rules_book(trial, &(struct entry){ENTRY_DECISION, .proposal = *proposal}, NULL);
}

void rules_book_due(struct trial *trial)
{
    struct digest proposal;
    while (first_deadline(&trial->state, &proposal) <= trial->at)
        if (rules_book_decision(trial, &proposal))
            break;
}

struct proposal trial_close(struct trial *trial, const struct key *author, struct effect *effect)
{
    if (trial->phase == PHASE_ACTS)
        rules_book_due(trial);
    enter_author(trial, author);
    struct proposal proposal = builder_close_by(trial->builder, author);
    *effect = (struct effect){.tip = proposal.tip,
                              .office = TAKE(trial->next_office),
                              .tree = TAKE(proposal.tree),
                              .lines = TAKE(proposal.lines),
                              .line_count = proposal.line_count,
                              .traces = trial->state.traces};
    trial->state.traces = (struct trace_set){0};
    proposal.line_count = 0;
    return proposal;
}
