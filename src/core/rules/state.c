#include "core/rules/state.h"

#include "base/memory.h"

#include <string.h>

void state_clear(struct state *state)
{
    office_free(state->office);
    tree_free(state->tree);
    trace_set_clear(&state->traces);
    *state = (struct state){0};
}

void effect_clear(struct effect *effect)
{
    office_free(effect->office);
    tree_free(effect->tree);
    free(effect->lines);
    trace_set_clear(&effect->traces);
    *effect = (struct effect){0};
}

/* Of one kind, or of all for 0. */
static void copy_traces(struct trace_set *to, const struct trace_set *from, enum trace_kind kind)
{
    for (size_t i = 0; i < from->capacity; i++) {
        const struct trace *trace = &from->slots[i];
        if (trace->name.bytes[0] && (!kind || trace->name.bytes[0] == kind))
            trace_set_put(to, &trace->name, trace->bytes, trace->size);
    }
}

void state_advance(struct state *state, const struct effect *effect)
{
    OWNED(tree) *old_tree = state->tree;
    OWNED(office) *old_office = effect->office ? state->office : NULL;
    state->tip = effect->tip;
    state->tree = tree_share(effect->tree);
    if (effect->office)
        state->office = office_share(effect->office);
    copy_traces(&state->traces, &effect->traces, 0);
}

struct state state_after(const struct state *state, const struct effect *effect)
{
    return (struct state){.tip = effect->tip,
                          .office = effect->office ? effect->office : state->office,
                          .tree = effect->tree,
                          .traces = effect->traces,
                          .below = state};
}

struct codec state_read(const struct state *state, struct trace_name name)
{
    struct codec codec = {.is_reading = true};
    for (; state; state = state->below) {
        const struct trace *trace = trace_set_get(&state->traces, &name);
        if (trace) {
            if (trace->size > 0)
                buf_add(&codec.bytes, trace->bytes, trace->size);
            break;
        }
        if (state->archive.recall)
            state->archive.recall(state->archive.context, &name, &codec.bytes);
    }
    return codec;
}

void state_write(struct state *state, struct trace_name name, const struct codec *codec)
{
    trace_set_put(&state->traces, &name, codec->bytes.data, codec->bytes.length);
}

static void gather(const struct state *state, enum trace_kind kind, struct trace_set *set)
{
    if (state->below)
        gather(state->below, kind, set);
    if (state->archive.list)
        state->archive.list(state->archive.context, kind, set);
    copy_traces(set, &state->traces, kind);
}

void state_each(const struct state *state, enum trace_kind kind,
                void (*visit)(struct codec *codec, void *context), void *context)
{
    SCOPED(trace_set) set = {0};
    gather(state, kind, &set);
    for (size_t i = 0; i < set.capacity; i++) {
        if (set.slots[i].size == 0)
            continue;
        SCOPED(codec) codec = {.is_reading = true};
        buf_add(&codec.bytes, set.slots[i].bytes, set.slots[i].size);
        visit(&codec, context);
    }
}

int64_t state_number(const struct state *state, struct trace_name name)
{
    SCOPED(codec) codec = state_read(state, name);
    int64_t number = 0;
    codec_int(&codec, &number);
    return number;
}

void state_set_number(struct state *state, struct trace_name name, int64_t number)
{
    SCOPED(codec) codec = {0};
    codec_int(&codec, &number);
    state_write(state, name, &codec);
}

static struct booked code_booked(struct codec *codec, struct booked booked)
{
    codec_int(codec, &booked.height);
    codec_bytes(codec, &booked.id, sizeof booked.id);
    return booked;
}

struct booked state_booked(const struct state *state, struct trace_name name)
{
    SCOPED(codec) codec = state_read(state, name);
    return code_booked(&codec, (struct booked){0});
}

void state_set_booked(struct state *state, struct trace_name name, struct booked booked)
{
    SCOPED(codec) codec = {0};
    code_booked(&codec, booked);
    state_write(state, name, &codec);
}

struct trace_name trace_of_note(enum trace_kind kind, const struct note *note)
{
    return kind == TRACE_SALT ? trace_name(kind, note->payer.bytes, &note->salt)
                              : trace_name(kind, note->id.bytes, NULL);
}

int64_t state_act_height(const struct state *state, const struct digest *act)
{
    return state_number(state, trace_name(TRACE_ACT, act->bytes, NULL));
}

struct amount state_trade(const struct state *state, const struct digest *circle)
{
    return (struct amount){state_number(state, trace_name(TRACE_TRADE, circle->bytes, NULL))};
}

void state_set_open_leg(struct state *state, const struct event *note, int64_t height, int64_t at)
{
    SCOPED(codec) codec = {0};
    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, note);
    codec_int(&codec, &height);
    codec_int(&codec, &at);
    codec_text(&codec, &json);
    state_write(state, trace_name(TRACE_OPEN_LEG, note->id.bytes, NULL), &codec);
}

struct leg_list {
    struct open_leg *items;
    size_t count;
};

static void list_leg(struct codec *codec, void *context)
{
    struct leg_list *list = context;
    struct open_leg leg = {0};
    SCOPED(buf) json = {0};
    codec_int(codec, &leg.height);
    codec_int(codec, &leg.at);
    codec_text(codec, &json);
    if ((leg.note = event_parse(json.data, json.length)))
        ARRAY_PUSH(list->items, list->count, leg);
}

static int compare_legs(const void *a, const void *b)
{
    int64_t first = ((const struct open_leg *)a)->height;
    int64_t second = ((const struct open_leg *)b)->height;
    return (first > second) - (first < second);
}

struct open_leg *state_open_legs(const struct state *state, size_t *count)
{
    struct leg_list list = {0};
    state_each(state, TRACE_OPEN_LEG, list_leg, &list);
    array_sort(list.items, list.count, sizeof *list.items, compare_legs);
    *count = list.count;
    return list.items;
}

void open_legs_free(struct open_leg *legs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        event_free(legs[i].note);
    free(legs);
}

static struct tenure code_tenure(struct codec *codec, struct tenure tenure)
{
    codec_int(codec, &tenure.join_height);
    codec_int(codec, &tenure.join_at);
    codec_int(codec, &tenure.since_height);
    codec_int(codec, &tenure.since_at);
    codec_int(codec, &tenure.open_legs);
    codec_int(codec, &tenure.reference_height);
    codec_bool(codec, &tenure.is_retired);
    codec_bool(codec, &tenure.has_successor);
    if (tenure.has_successor)
        codec_bytes(codec, &tenure.successor, sizeof tenure.successor);
    return tenure;
}

struct tenure state_tenure(const struct state *state, const struct key *key)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_TENURE, key->bytes, NULL));
    return code_tenure(&codec, (struct tenure){.key = *key});
}

void state_set_tenure(struct state *state, struct tenure tenure)
{
    SCOPED(codec) codec = {0};
    code_tenure(&codec, tenure);
    state_write(state, trace_name(TRACE_TENURE, tenure.key.bytes, NULL), &codec);
}

struct key *effect_references(const struct effect *effect, size_t *count)
{
    struct state changed = {.traces = effect->traces};
    struct key *keys = NULL;
    *count = 0;
    for (size_t i = 0; i < effect->line_count; i++) {
        struct key key;
        if (effect->lines[i].left && account_key(&effect->lines[i].account, &key) &&
            state_tenure(&changed, &key).reference_height == effect->tip.height)
            ARRAY_PUSH(keys, *count, key);
    }
    return keys;
}

/* A successor has never had a line, so no chain of them comes round. */
struct key state_heir(const struct state *state, const struct key *key)
{
    struct tenure tenure = state_tenure(state, key);
    while (tenure.has_successor) {
        struct key successor = tenure.successor;
        tenure = state_tenure(state, &successor);
    }
    return tenure.key;
}

static void code_project_list(struct codec *codec, struct project_list *list)
{
    codec_int(codec, &list->count);
    codec_bytes(codec, list->newest,
                min_size((size_t)list->count, PROJECTS_LISTED_MAX) * sizeof *list->newest);
}

struct project_lists state_project_lists(const struct state *state, const struct key *key)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_SERVICE, key->bytes, NULL));
    struct project_lists lists = {0};
    code_project_list(&codec, &lists.published);
    code_project_list(&codec, &lists.took_part);
    return lists;
}

void state_set_project_lists(struct state *state, const struct key *key,
                             struct project_lists *lists)
{
    SCOPED(codec) codec = {0};
    code_project_list(&codec, &lists->published);
    code_project_list(&codec, &lists->took_part);
    state_write(state, trace_name(TRACE_SERVICE, key->bytes, NULL), &codec);
}
