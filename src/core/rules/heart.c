#include "core/rules/heart.h"

#include "base/memory.h"

#include <string.h>

enum {
    FEES_IN_LIMIT = 10
};

/* What a visitor of state_each() fills. */
struct trace_list {
    const struct state *state;
    void *items;
    size_t count;
};

static void list_add(struct trace_list *list, const void *item, size_t size)
{
    list->items = array_make_room(list->items, list->count, size);
    memcpy((char *)list->items + size * list->count++, item, size);
}

static void *list_of(const struct state *state, enum trace_kind kind,
                     void (*visit)(struct codec *codec, void *list), size_t *count)
{
    struct trace_list list = {.state = state};
    state_each(state, kind, visit, &list);
    *count = list.count;
    return list.items;
}

const char *proposal_status_name(enum proposal_status status)
{
    static const char *const names[] = {
        [PROPOSAL_OPEN] = "open",       [PROPOSAL_NOTICE] = "notice",
        [PROPOSAL_DONE] = "done",       [PROPOSAL_FAILED] = "failed",
        [PROPOSAL_STOPPED] = "stopped", [PROPOSAL_EXPIRED] = "expired"};
    return names[status];
}

bool proposal_is_over(const struct heart_proposal *proposal)
{
    return proposal->status != PROPOSAL_OPEN && proposal->status != PROPOSAL_NOTICE;
}

size_t proposal_votes(const struct heart_proposal *proposal, bool is_for)
{
    size_t count = 0;
    for (size_t i = 0; i < proposal->vote_count; i++)
        count += proposal->votes[i].is_for == is_for;
    return count;
}

const struct vote *proposal_vote(const struct heart_proposal *proposal, const struct key *steward)
{
    for (size_t i = 0; i < proposal->vote_count; i++)
        if (key_equal(&proposal->votes[i].steward, steward))
            return &proposal->votes[i];
    return NULL;
}

/* An act and a refusal are kept as the wire has them, so that their enums may change. */
static bool code_proposal(struct codec *codec, struct heart_proposal *proposal)
{
    SCOPED(buf) act = {0};
    SCOPED(buf) why = {0};
    if (!codec->is_reading) {
        OWNED(event) *event = act_to_event(&proposal->act);
        json_put_event(&act, NULL, event);
        buf_add_text(&why, proposal->why ? refusal_name(proposal->why) : "");
    }
    codec_text(codec, &act);
    codec_text(codec, &why);
    proposal->status = (enum proposal_status)codec_small(codec, proposal->status, PROPOSAL_EXPIRED);
    int64_t *const numbers[] = {
        &proposal->number, &proposal->height,       &proposal->at,       &proposal->expires,
        &proposal->due,    &proposal->ended_height, &proposal->ended_at, &proposal->started_height};
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        codec_int(codec, numbers[i]);
    codec_bool(codec, &proposal->has_cursor);
    codec_bytes(codec, &proposal->cursor, sizeof proposal->cursor);
    proposal->vote_count = codec_small(codec, proposal->vote_count, STEWARDS_MAX);
    for (struct vote *vote = proposal->votes; vote < proposal->votes + proposal->vote_count;
         vote++) {
        codec_bytes(codec, &vote->steward, sizeof vote->steward);
        codec_bool(codec, &vote->is_for);
        codec_int(codec, &vote->created_at);
    }
    if (!codec->is_reading)
        return true;
    proposal->why = refusal_from_name(why.data);
    OWNED(event) *event = event_parse(act.data, act.length);
    return event && act_from_event(&proposal->act, event);
}

bool heart_proposal(struct heart_proposal *proposal, const struct state *state,
                    const struct digest *id)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_PROPOSAL, id->bytes, NULL));
    *proposal = (struct heart_proposal){0};
    return codec_has_more(&codec) && code_proposal(&codec, proposal);
}

static void list_proposal(struct codec *codec, void *list)
{
    struct heart_proposal proposal = {0};
    if (code_proposal(codec, &proposal))
        list_add(list, &proposal, sizeof proposal);
}

static int compare_proposals(const void *a, const void *b)
{
    int64_t first = ((const struct heart_proposal *)a)->number;
    int64_t second = ((const struct heart_proposal *)b)->number;
    return (first > second) - (first < second);
}

struct heart_proposal *heart_proposals(const struct state *state, size_t *count)
{
    struct heart_proposal *proposals = list_of(state, TRACE_PROPOSAL, list_proposal, count);
    array_sort(proposals, *count, sizeof *proposals, compare_proposals);
    return proposals;
}

static struct agendum code_agendum(struct codec *codec, struct agendum item)
{
    codec_bytes(codec, &item.id, sizeof item.id);
    codec_bytes(codec, &item.author, sizeof item.author);
    item.type = (enum act_type)codec_small(codec, item.type, ACT_TYPE_COUNT - 1);
    codec_int(codec, &item.due);
    codec_int(codec, &item.deadline);
    return item;
}

struct agendum *heart_agenda(const struct state *state, size_t *count)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_AGENDA, NULL, NULL));
    struct agendum *agenda = NULL;
    for (*count = 0; codec_has_more(&codec);) {
        struct agendum item = code_agendum(&codec, (struct agendum){0});
        ARRAY_PUSH(agenda, *count, item);
    }
    return agenda;
}

static struct agendum agendum_of(const struct heart_proposal *proposal)
{
    const struct act *act = &proposal->act;
    bool is_required = proposal->status == PROPOSAL_NOTICE && !act_awaits_outside(act->type);
    int64_t deadline = is_required ? proposal->due : proposal->expires + 1;
    return (struct agendum){act->id, act->author, act->type, proposal->due,
                            proposal->started_height ? 0 : deadline};
}

void heart_set_proposal(struct state *state, struct heart_proposal *proposal)
{
    SCOPED(codec) codec = {0};
    code_proposal(&codec, proposal);
    state_write(state, trace_name(TRACE_PROPOSAL, proposal->act.id.bytes, NULL), &codec);

    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(state, &count);
    size_t place = 0;
    while (place < count && !digest_equal(&agenda[place].id, &proposal->act.id))
        place++;
    SCOPED(codec) items = {0};
    for (size_t i = 0; i < max_size(count, place + 1); i++)
        if (i != place || !proposal_is_over(proposal))
            code_agendum(&items, i == place ? agendum_of(proposal) : agenda[i]);
    state_write(state, trace_name(TRACE_AGENDA, NULL, NULL), &items);
}

struct amount project_balance(const struct heart_project *project)
{
    return (struct amount){project->is_open ? project->granted.minor - project->spent.minor : 0};
}

static struct heart_project code_project(struct codec *codec, const struct state *state,
                                         struct heart_project project)
{
    codec_bytes(codec, &project.id, sizeof project.id);
    codec_bytes(codec, &project.proposer, sizeof project.proposer);
    codec_int(codec, &project.granted.minor);
    codec_int(codec, &project.spent.minor);
    codec_bool(codec, &project.is_open);
    codec_int(codec, &project.number);
    codec_int(codec, &project.opened_at);
    project.lead = state_heir(state, &project.proposer);
    return project;
}

bool heart_project(struct heart_project *project, const struct state *state,
                   const struct digest *id)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_PROJECT, id->bytes, NULL));
    bool is_there = codec_has_more(&codec);
    *project = code_project(&codec, state, (struct heart_project){0});
    return is_there;
}

static void list_project(struct codec *codec, void *list)
{
    struct heart_project project =
        code_project(codec, ((struct trace_list *)list)->state, (struct heart_project){0});
    list_add(list, &project, sizeof project);
}

static int compare_projects(const void *a, const void *b)
{
    int64_t first = ((const struct heart_project *)a)->number;
    int64_t second = ((const struct heart_project *)b)->number;
    return (first > second) - (first < second);
}

struct heart_project *heart_projects(const struct state *state, size_t *count)
{
    struct heart_project *projects = list_of(state, TRACE_PROJECT, list_project, count);
    array_sort(projects, *count, sizeof *projects, compare_projects);
    return projects;
}

void heart_set_project(struct state *state, struct heart_project project)
{
    SCOPED(codec) codec = {0};
    code_project(&codec, state, project);
    state_write(state, trace_name(TRACE_PROJECT, project.id.bytes, NULL), &codec);
}

struct booked heart_project_payment(const struct state *state, const struct digest *project,
                                    const struct salt *salt)
{
    return state_booked(state, trace_name(TRACE_PROJECT_SALT, project->bytes, salt));
}

static struct heart_invitation code_invitation(struct codec *codec,
                                               struct heart_invitation invitation)
{
    codec_bytes(codec, &invitation.invite, sizeof invitation.invite);
    codec_int(codec, &invitation.limit.minor);
    codec_int(codec, &invitation.opening.minor);
    codec_int(codec, &invitation.until);
    codec_bool(codec, &invitation.has_steward);
    codec_bytes(codec, &invitation.steward, sizeof invitation.steward);
    codec_bool(codec, &invitation.is_withdrawn);
    codec_bool(codec, &invitation.is_used);
    codec_bytes(codec, &invitation.member, sizeof invitation.member);
    codec_int(codec, &invitation.height);
    return invitation;
}

bool heart_invitation(struct heart_invitation *invitation, const struct state *state,
                      const struct key *invite)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_INVITATION, invite->bytes, NULL));
    bool is_there = codec_has_more(&codec);
    *invitation = is_there ? code_invitation(&codec, (struct heart_invitation){0})
                           : (struct heart_invitation){.invite = *invite};
    return is_there;
}

static void list_invitation(struct codec *codec, void *list)
{
    struct heart_invitation invitation = code_invitation(codec, (struct heart_invitation){0});
    list_add(list, &invitation, sizeof invitation);
}

struct heart_invitation *heart_invitations(const struct state *state, size_t *count)
{
    return list_of(state, TRACE_INVITATION, list_invitation, count);
}

void heart_set_invitation(struct state *state, struct heart_invitation invitation)
{
    SCOPED(codec) codec = {0};
    code_invitation(&codec, invitation);
    state_write(state, trace_name(TRACE_INVITATION, invitation.invite.bytes, NULL), &codec);
}

enum refusal invitation_fault(const struct heart_invitation *invitation,
                              const struct office *office, int64_t at)
{
    if (invitation->is_used)
        return REFUSAL_INVITATION_USED;
    if (invitation->is_withdrawn ||
        (invitation->has_steward && !stewards_have(&office->stewards, &invitation->steward)))
        return REFUSAL_INVITATION_WITHDRAWN;
    return at > invitation->until ? REFUSAL_INVITATION_EXPIRED : REFUSAL_NONE;
}

static bool code_partner(struct codec *codec, struct partnership *partner)
{
    struct link *link = &partner->link;
    codec_bytes(codec, &link->pin, sizeof link->pin);
    codec_int(codec, &partner->limit.minor);
    link->hint_count = codec_small(codec, min_size(link->hint_count, ACT_HINTS_MAX), ACT_HINTS_MAX);
    for (size_t i = 0; i < link->hint_count; i++) {
        SCOPED(buf) url = {0};
        buf_add_text(&url, link->hints[i].text);
        codec_text(codec, &url);
        if (!url_parse(&link->hints[i], url.data, URL_RELAY, NULL))
            return false;
    }
    return link->hint_count > 0;
}

bool heart_partner(struct partnership *partner, const struct state *state,
                   const struct digest *circle)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_PARTNER, circle->bytes, NULL));
    *partner = (struct partnership){0};
    return code_partner(&codec, partner);
}

static void list_partner(struct codec *codec, void *list)
{
    struct partnership partner = {0};
    if (code_partner(codec, &partner))
        list_add(list, &partner, sizeof partner);
}

struct partnership *heart_partners(const struct state *state, size_t *count)
{
    return list_of(state, TRACE_PARTNER, list_partner, count);
}

void heart_set_partner(struct state *state, const struct link *link, struct amount limit)
{
    SCOPED(codec) codec = {0};
    if (link->hint_count > 0)
        code_partner(&codec, &(struct partnership){*link, limit});
    state_write(state, trace_name(TRACE_PARTNER, link->pin.id.bytes, NULL), &codec);
}

static struct trace_name window_name(const struct key *steward)
{
    return steward ? trace_name(TRACE_GRANTS, steward->bytes, NULL)
                   : trace_name(TRACE_FEES, NULL, NULL);
}

/* The sum of the window that ends at `at`, whose items are written to `kept` unless it is NULL. */
static int64_t sum_window(const struct state *state, const struct key *steward, int64_t at,
                          struct codec *kept)
{
    SCOPED(codec) codec = state_read(state, window_name(steward));
    int64_t sum = 0;
    for (int64_t when = 0, minor = 0; codec_has_more(&codec);) {
        codec_int(&codec, &when);
        codec_int(&codec, &minor);
        if (when <= at - HEART_WINDOW_S)
            continue;
        sum += minor;
        if (kept) {
            codec_int(kept, &when);
            codec_int(kept, &minor);
        }
    }
    return sum;
}

void heart_add_to_window(struct state *state, const struct key *steward, struct amount amount,
                         int64_t at)
{
    if (amount.minor == 0)
        return;
    SCOPED(codec) kept = {0};
    sum_window(state, steward, at, &kept);
    codec_int(&kept, &at);
    codec_int(&kept, &amount.minor);
    state_write(state, window_name(steward), &kept);
}

struct amount heart_budget_left(const struct state *state, const struct key *steward, int64_t at)
{
    int64_t budget = state->office->params.steward_budget.minor;
    return (struct amount){max_int64(budget - sum_window(state, steward, at, NULL), 0)};
}

struct amount heart_fee_left(const struct state *state, int64_t at)
{
    int64_t most = state->office->params.member_limit.minor / FEES_IN_LIMIT;
    return (struct amount){max_int64(most - sum_window(state, NULL, at, NULL), 0)};
}

int64_t heart_last_act(const struct state *state, const struct key *steward)
{
    return state_number(state, trace_name(TRACE_LAST_ACT, steward->bytes, NULL));
}

bool heart_explains(const struct state *state, const struct entry *entry, int64_t height,
                    const struct key *key)
{
    if (entry->type == ENTRY_FORWARD)
        return key_equal(&entry->key, key) && state_tenure(state, key).is_retired;
    struct heart_proposal proposal;
    if (!heart_proposal(&proposal, state, &entry->proposal))
        return false;
    const struct act *act = &proposal.act;
    struct account account = account_of_key(key);
    if (entry->type == ENTRY_FEE)
        return proposal.started_height > 0 && height > proposal.started_height &&
               (!proposal_is_over(&proposal) || height <= proposal.ended_height) &&
               entry_change(entry, &account).minor == -act->amount.minor;
    if (proposal.status != PROPOSAL_DONE || proposal.ended_height != height)
        return false;
    if (entry->type == ENTRY_REKEY)
        return act->type == ACT_REKEY &&
               (key_equal(key, &act->member) || key_equal(key, &act->key));
    return entry->type == ENTRY_CLOSE && act->type == ACT_CLOSE && key_equal(key, &act->member);
}
