#include "reader/prove/intake.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"
#include "core/wire/query.h"
#include "store/copies.h"
#include "store/forks.h"

/* One event as one relay sent it. */
struct arrival {
    const struct event *event;
    int64_t height;
    struct question *question; /* NULL if no relay sent it */
    size_t answer;
};

/* The arrivals of one event, which is judged once. */
struct haul_candidate {
    const struct arrival *arrivals;
    size_t count;
    const struct office *office; /* NULL for block 1 */
    bool known;                  /* stored as it is, so that it needs no judging */
    bool valid;
    const struct event *event;
    struct judgement judgement;
};

struct intake_haul {
    struct reader *reader;
    struct arrival *arrivals;
    size_t arrival_count;
    struct haul_candidate *candidates;
    size_t candidate_count;
};

static void intake_haul_clear(struct intake_haul *haul)
{
    for (size_t i = 0; i < haul->candidate_count; i++)
        judgement_clear(&haul->candidates[i].judgement);
    free(haul->candidates);
    free(haul->arrivals);
}

static void add_arrival(struct intake_haul *haul, const struct event *event,
                        struct question *question, size_t answer)
{
    if (event->kind != KIND_BLOCK)
        return;
    int64_t height = block_claimed_height(event, &haul->reader->link.pin.id);
    bool judgeable = height == 1 || (height > 1 && reader_office(haul->reader));
    if (judgeable)
        ARRAY_PUSH(haul->arrivals, haul->arrival_count,
                   ((struct arrival){event, height, question, .answer = answer}));
    else if (question)
        question->saw_noise = true;
}

static int compare_arrivals(const void *first, const void *second)
{
    const struct arrival *a = first;
    const struct arrival *b = second;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    int order = memcmp(&a->event->id, &b->event->id, sizeof(struct digest));
    return order ? order
                 : memcmp(&a->event->signature, &b->event->signature, sizeof(struct signature));
}

/* The end of the run of arrivals that claim to be the same event as the one at `first`. */
static size_t end_of_copies(const struct intake_haul *haul, size_t first, bool *are_equal)
{
    const struct arrival *model = &haul->arrivals[first];
    size_t end = first + 1;
    *are_equal = true;
    for (; end < haul->arrival_count && compare_arrivals(model, &haul->arrivals[end]) == 0; end++)
        *are_equal = *are_equal && event_equal(model->event, haul->arrivals[end].event);
    return end;
}

/*
 * Every copy must bear out its id, as a relay holds only what it has really sent. Copies that are
 * all alike stand or fall together, when they are judged. It sorts them.
 */
static void drop_false_copies(struct intake_haul *haul)
{
    array_sort(haul->arrivals, haul->arrival_count, sizeof *haul->arrivals, compare_arrivals);
    size_t kept = 0;
    for (size_t i = 0; i < haul->arrival_count;) {
        bool are_equal;
        for (size_t end = end_of_copies(haul, i, &are_equal); i < end; i++) {
            const struct arrival *arrival = &haul->arrivals[i];
            if (are_equal || event_id_holds(arrival->event))
                haul->arrivals[kept++] = *arrival;
            else if (arrival->question)
                arrival->question->saw_noise = true;
        }
    }
    haul->arrival_count = kept;
}

/* A roles block is stored without being applied when it is the kept side of a fork. */
static bool may_await_applying(struct reader *reader, const struct arrival *arrival)
{
    SCOPED(filter) roles = query_roles(&reader->link.pin.id, 0);
    const struct office *office = reader_office(reader);
    return office && arrival->height > office->height && filter_matches(&roles, arrival->event);
}

static struct haul_candidate new_candidate(struct reader *reader, const struct arrival *arrival)
{
    const struct event *event = arrival->event;
    struct stored_block stored;
    bool known = evidence_find(&reader->evidence, arrival->height, &stored) &&
                 digest_equal(&stored.event_id, &event->id) &&
                 memcmp(&stored.event_signature, &event->signature, sizeof event->signature) == 0 &&
                 !may_await_applying(reader, arrival) && event_id_holds(event);
    return (struct haul_candidate){
        .arrivals = arrival,
        .event = event,
        .office = arrival->height > 1 ? reader_office_at(reader, arrival->height) : NULL,
        .known = known,
        .valid = known && stored.valid,
    };
}

/* Of two rivals that come together, the one that more relays hold is stored, and so is kept. */
static int compare_candidates(const void *first, const void *second)
{
    const struct haul_candidate *a = first;
    const struct haul_candidate *b = second;
    if (a->arrivals->height == b->arrivals->height && a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return compare_arrivals(a->arrivals, b->arrivals);
}

static void group_arrivals(struct intake_haul *haul)
{
    SCOPED(rows) still = db_hold_still(haul->reader->evidence.db);
    for (size_t i = 0; i < haul->arrival_count; i++) {
        const struct arrival *arrival = &haul->arrivals[i];
        if (i == 0 || compare_arrivals(arrival - 1, arrival) != 0)
            ARRAY_PUSH(haul->candidates, haul->candidate_count,
                       new_candidate(haul->reader, arrival));
        haul->candidates[haul->candidate_count - 1].count++;
    }
    array_sort(haul->candidates, haul->candidate_count, sizeof *haul->candidates,
               compare_candidates);
}

static void judge(void *context, size_t index)
{
    const struct intake_haul *haul = context;
    const struct reader *reader = haul->reader;
    struct haul_candidate *candidate = &haul->candidates[index];
    if (candidate->known)
        return;
    const struct key *only = reader->has_me ? &reader->me : NULL;
    const struct question *question = candidate->arrivals->question;
    if (!candidate->office)
        candidate->judgement = block_verify_first(&reader->link.pin, candidate->event);
    else if (question && question->is_bulk)
        candidate->judgement = block_verify_quorum(candidate->office, candidate->event, only);
    else
        candidate->judgement = block_verify(candidate->office, candidate->event, only);
    candidate->valid = candidate->judgement.verdict == BLOCK_VALID;
}

static bool succeeds_office(struct reader *reader, const struct haul_candidate *candidate)
{
    const struct block *block = candidate->judgement.block;
    return block && block->office && candidate->office &&
           candidate->office == reader_office(reader) &&
           evidence_admits(&reader->evidence, &block->head);
}

/* Holds the candidate back if it changes the office, or lies above a block that does. */
static bool hold_for_succession(struct reader *reader, struct haul_candidate *candidate)
{
    struct succession *succession = &reader->succession;
    const struct block_head *held = &succession->judgement.head;
    const struct block_head *head = &candidate->judgement.head;
    if (succession->event && head->height >= held->height)
        return head->height > held->height || digest_equal(&head->digest, &held->digest);
    if (!succeeds_office(reader, candidate))
        return false;
    succession_clear(succession);
    *succession = (struct succession){.event = event_copy(candidate->event),
                                      .judgement = candidate->judgement};
    candidate->judgement.block = NULL;
    return true;
}

static bool may_be_stored(const struct haul_candidate *candidate, int64_t tip)
{
    for (size_t i = 0; i < candidate->count; i++) {
        const struct arrival *arrival = &candidate->arrivals[i];
        if (!arrival->question || arrival->question->use == USE_ALL || arrival->height <= tip)
            return true;
    }
    return false;
}

static void credit(const struct arrival *arrival, bool valid)
{
    struct question *question = arrival->question;
    int64_t *newest = &question->newest[arrival->answer];
    *newest = max_int64(*newest, arrival->height);
    for (size_t i = 0; valid && i < question->filter_count; i++)
        if (filter_matches(&question->filters[i], arrival->event))
            question->found[i] = max_int64(question->found[i], arrival->height);
}

static void count_copies(struct reader *reader, const struct haul_candidate *candidate)
{
    bool any_new = false;
    for (size_t i = 0; i < candidate->count; i++) {
        const struct arrival *arrival = &candidate->arrivals[i];
        if (!arrival->question)
            continue;
        credit(arrival, candidate->valid);
        struct source *source = arrival->question->answers[arrival->answer].source;
        if (!source->row)
            source->row = copies_relay_row(reader->evidence.db, &source->url);
        any_new |= copies_add(&reader->evidence, arrival->height, source->row);
    }
    if (any_new && reader_office(reader))
        copies_settle(&reader->evidence, reader_office(reader), candidate->arrivals->height);
}

static bool store_candidate(struct reader *reader, struct haul_candidate *candidate, int64_t tip)
{
    const struct judgement *judgement = &candidate->judgement;
    if (judgement->verdict == BLOCK_NOISE || hold_for_succession(reader, candidate) ||
        !may_be_stored(candidate, tip) ||
        !evidence_put(&reader->evidence, candidate->event, judgement))
        return false;
    struct account mine = account_of_key(&reader->me);
    reader->own_lines_stored += judgement->block && block_line(judgement->block, &mine);
    return true;
}

static void store_candidates(struct intake_haul *haul)
{
    struct reader *reader = haul->reader;
    int64_t tip = evidence_tip(&reader->evidence);
    for (size_t i = 0; i < haul->candidate_count; i++) {
        struct haul_candidate *candidate = &haul->candidates[i];
        if (candidate->known || store_candidate(reader, candidate, tip)) {
            count_copies(reader, candidate);
            continue;
        }
        for (size_t j = 0; j < candidate->count; j++)
            if (candidate->arrivals[j].question)
                candidate->arrivals[j].question->saw_noise = true;
    }
}

/* Nothing but an alarm must outlast a power cut: the rest can be fetched again. */
static bool commit(struct reader *reader, struct error *error)
{
    if (!reader_commit(reader, error))
        return false;
    reader_load_offices(reader);
    if (forks_alarm(&reader->evidence) == ALARM_RAISED)
        db_sync(reader->evidence.db);
    return forks_check(&reader->evidence, error);
}

static bool take_haul(struct intake_haul *haul, struct error *error)
{
    struct reader *reader = haul->reader;
    drop_false_copies(haul);
    if (haul->arrival_count == 0)
        return true;
    group_arrivals(haul);
    thread_spread(haul->candidate_count, judge, haul);

    db_begin(reader->evidence.db, DB_REPEATABLE);
    /* If another reader has applied an office meanwhile, these judgements are out of date. */
    if (!reader_load_offices(reader))
        store_candidates(haul);
    if (reader->has_me)
        evidence_index_for(&reader->evidence, &reader->me);
    return commit(reader, error);
}

static bool is_ripe(const struct question *question, const struct relay_answer *answer)
{
    return question->use != USE_NONE && answer->state != ANSWER_OWED;
}

/* Other events, such as statements, stay for the asker until it leaves. */
static void drop_taken(const struct question *question, struct event_list *events)
{
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i]->kind != KIND_BLOCK && !question->left)
            events->items[kept++] = events->items[i];
        else
            event_free(events->items[i]);
    }
    events->count = kept;
}

bool intake_answers(struct reader *reader, struct error *error)
{
    SCOPED(intake_haul) haul = {.reader = reader};
    for (struct question *question = reader->questions; question; question = question->next) {
        for (size_t i = 0; i < question->answer_count; i++) {
            const struct relay_answer *answer = &question->answers[i];
            for (size_t j = 0; is_ripe(question, answer) && j < answer->events.count; j++)
                add_arrival(&haul, answer->events.items[j], question, i);
        }
    }
    bool taken = take_haul(&haul, error);

    for (struct question *question = reader->questions; question; question = question->next)
        for (size_t i = 0; i < question->answer_count; i++)
            if (is_ripe(question, &question->answers[i]))
                drop_taken(question, &question->answers[i].events);
    questions_sweep(reader, false);
    return taken;
}

bool intake_succession(struct reader *reader, struct error *error)
{
    SCOPED(succession) succession = reader->succession;
    reader->succession = (struct succession){0};
    if (!succession.event)
        return true;
    db_begin(reader->evidence.db, DB_REPEATABLE);
    if (!reader_load_offices(reader) &&
        evidence_put(&reader->evidence, succession.event, &succession.judgement))
        evidence_apply_office(&reader->evidence, succession.judgement.head.height);
    return commit(reader, error);
}

bool reader_take(struct reader *reader, const struct event *event, enum block_verdict *verdict,
                 struct error *error)
{
    reader_load_offices(reader);
    succession_clear(&reader->succession);
    SCOPED(intake_haul) haul = {.reader = reader};
    add_arrival(&haul, event, NULL, 0);
    bool taken = take_haul(&haul, error);
    const struct haul_candidate *candidate = haul.candidates;
    if (candidate && candidate->known)
        *verdict = candidate->valid ? BLOCK_VALID : BLOCK_BROKEN;
    else
        *verdict = candidate ? candidate->judgement.verdict : BLOCK_NOISE;
    return taken && intake_succession(reader, error);
}
