#include "relay/writer.h"

#include "base/memory.h"
#include "base/thread.h"

enum {
    URGENT_AT_ONCE = 256,
    OTHERS_AT_ONCE = 64,
    LANE_BYTES_MAX = 16 << 20,
    TIDY_EVERY_MS = SECONDS_PER_HOUR * MS_PER_SECOND
};

STAILQ_HEAD(writings, writing);

struct writer_lane {
    struct writings writings;
    size_t bytes;
};

struct copying {
    size_t left;
    size_t held;
    bool has_failed;
};

struct writer {
    struct writer_setup setup;
    struct shelf shelf;
    struct gate *gate;
    pthread_t thread;
    struct cancel *stirred;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t copied;
    struct writer_lane urgent;
    struct writer_lane others;
    struct writings finished;
    struct error trouble;
    bool stopping;
};

struct writing *writing_new(struct event *event, size_t size, struct bearer bearer)
{
    struct writing *writing = xmalloc(sizeof *writing);
    *writing = (struct writing){.event = event, .size = size, .bearer = bearer};
    return writing;
}

void writing_free(struct writing *writing)
{
    event_free(writing->event);
    buf_clear(&writing->json);
    terms_clear(&writing->terms);
    free(writing);
}

static struct write_verdict judge(struct writer *writer, const struct writing *writing, int64_t now)
{
    if (!writer->setup.takes_all)
        return gate_admit(writer->gate, writing->event, writing->bearer, now);
    return write_policy_take_any(writing->event, now);
}

static void write_one(struct writer *writer, struct writing *writing, int64_t now)
{
    static const char *const reasons[] = {
        [SHELF_HAS_IT] = "duplicate: it is stored already",
        [SHELF_HAS_NEWER] = "duplicate: a newer one has replaced it",
        [SHELF_DELETED_IT] = "blocked: its author has deleted it",
    };
    const struct event *event = writing->event;
    enum shelf_objection objection = shelf_consider(&writer->shelf, event);
    if (objection) {
        /* It may have come as a partner's block, before its own circle was hosted. */
        if (objection == SHELF_HAS_IT && writing->copying && event->kind == KIND_BLOCK)
            judge(writer, writing, now);
        writing->outcome = objection == SHELF_HAS_IT ? WRITING_KNOWN : WRITING_REFUSED;
        writing->reason = reasons[objection];
        return;
    }
    struct write_verdict verdict = judge(writer, writing, now);
    writing->outcome = verdict.type ? WRITING_NEW : WRITING_REFUSED;
    writing->reason = verdict.type ? "" : verdict.reason;
    if (!verdict.type || writer->setup.keeps_nothing)
        return;

    writing->is_of_office = verdict.ration == RATION_NONE;
    json_put_event(&writing->json, NULL, event);
    writing->terms = terms_of_event(&writer->shelf.key, event);
    if (!kind_is_ephemeral(event->kind))
        shelf_add(&writer->shelf, event, &writing->terms, writing->json.data, verdict.expires);
}

static void take_from(struct writer_lane *lane, struct writings *batch, size_t most)
{
    for (struct writing *writing; most > 0 && (writing = STAILQ_FIRST(&lane->writings)); most--) {
        STAILQ_REMOVE_HEAD(&lane->writings, link);
        lane->bytes -= writing->size;
        STAILQ_INSERT_TAIL(batch, writing, link);
    }
}

/* False when it is to stop, and nothing is left. */
static bool take_batch(struct writer *writer, struct writings *batch)
{
    LOCKED(&writer->lock);
    take_from(&writer->urgent, batch, URGENT_AT_ONCE);
    take_from(&writer->others, batch, OTHERS_AT_ONCE);
    if (!STAILQ_EMPTY(batch))
        return true;
    cancel_lower(writer->stirred);
    return !writer->stopping;
}

static void hand_back(struct writer *writer, struct writings *batch, const struct error *trouble)
{
    LOCKED(&writer->lock);
    for (struct writing *writing; (writing = STAILQ_FIRST(batch));) {
        STAILQ_REMOVE_HEAD(batch, link);
        if (trouble->code || writing->outcome == WRITING_NEW)
            writer->trouble = kind_is_ephemeral(writing->event->kind) ? writer->trouble : *trouble;
        if (trouble->code) {
            writing->outcome = WRITING_FAILED;
            writing->reason = "error: this relay can't write to its disk";
        }
        struct copying *copying = TAKE(writing->copying);
        if (copying) {
            copying->has_failed |= trouble->code != ERROR_NONE;
            copying->held += writing->outcome >= WRITING_KNOWN;
            if (--copying->left == 0)
                pthread_cond_broadcast(&writer->copied);
        }
        if (writer->setup.bell)
            STAILQ_INSERT_TAIL(&writer->finished, writing, link);
        else
            writing_free(writing);
    }
    if (writer->setup.bell)
        cancel_raise(writer->setup.bell);
}

/* Gives the time for the next round. */
static int64_t tidy(struct writer *writer)
{
    struct db *db = writer->shelf.db;
    db_begin(db, DB_REPEATABLE);
    bool has_more = shelf_expire(&writer->shelf, clock_now());
    if (!has_more)
        gate_tidy(writer->gate, clock_now());
    return clock_ms() + (db_commit(db, NULL) && has_more ? 0 : TIDY_EVERY_MS);
}

static void *run(void *argument)
{
    struct writer *writer = argument;
    struct db *db = writer->shelf.db;
    struct writings batch = STAILQ_HEAD_INITIALIZER(batch);
    for (int64_t tidy_at = 0; take_batch(writer, &batch);) {
        if (clock_ms() >= tidy_at)
            tidy_at = tidy(writer);
        if (STAILQ_EMPTY(&batch)) {
            patience_wait((struct patience){.deadline = tidy_at}, cancel_fd(writer->stirred));
            continue;
        }
        struct writing *writing;
        struct error trouble = {0};
        db_begin(db, writer->setup.durability);
        STAILQ_FOREACH(writing, &batch, link)
        write_one(writer, writing, clock_now());
        if (db_commit(db, &trouble))
            trouble.code = ERROR_NONE;
        hand_back(writer, &batch, &trouble);
    }
    return NULL;
}

struct writer *writer_new(const struct writer_setup *setup, struct error *error)
{
    OWNED(db) *db = relay_db_open(setup->path, error);
    if (!db)
        return NULL;
    /* A block's postings land all over the index, whose pages are worth keeping: 8 MB of them. */
    db_run(db, "PRAGMA cache_size = -8192");
    struct shelf shelf = shelf_of(db);
    if (!db_check(db, error))
        return NULL;
    struct writer *writer = xmalloc(sizeof *writer);
    *writer = (struct writer){
        .setup = *setup,
        .shelf = shelf,
        .gate = gate_new(TAKE(db), (struct write_rules){0}, !setup->keeps_nothing),
        .stirred = cancel_new(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .copied = PTHREAD_COND_INITIALIZER,
    };
    STAILQ_INIT(&writer->urgent.writings);
    STAILQ_INIT(&writer->others.writings);
    STAILQ_INIT(&writer->finished);
    writer->thread = thread_start(run, writer);
    return writer;
}

void writer_stop(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    bool was_running = !writer->stopping;
    writer->stopping = true;
    cancel_raise(writer->stirred);
    pthread_mutex_unlock(&writer->lock);
    if (was_running)
        pthread_join(writer->thread, NULL);
}

void writer_free(struct writer *writer)
{
    writer_stop(writer);
    for (struct writing *writing; (writing = writer_take(writer));)
        writing_free(writing);
    gate_free(writer->gate);
    db_free(writer->shelf.db);
    cancel_free(writer->stirred);
    pthread_cond_destroy(&writer->copied);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

static void enqueue(struct writer *writer, struct writer_lane *lane, struct writing *writing)
{
    if (STAILQ_EMPTY(&lane->writings))
        cancel_raise(writer->stirred);
    STAILQ_INSERT_TAIL(&lane->writings, writing, link);
    lane->bytes += writing->size;
}

bool writer_put(struct writer *writer, struct writing *writing, bool is_urgent)
{
    LOCKED(&writer->lock);
    struct writer_lane *lane = is_urgent ? &writer->urgent : &writer->others;
    if (lane->bytes > LANE_BYTES_MAX)
        return false;
    enqueue(writer, lane, writing);
    return true;
}

struct writing *writer_take(struct writer *writer)
{
    LOCKED(&writer->lock);
    struct writing *writing = STAILQ_FIRST(&writer->finished);
    if (writing)
        STAILQ_REMOVE_HEAD(&writer->finished, link);
    return writing;
}

bool writer_copy(struct writer *writer, struct event *const *events, size_t count, size_t *held,
                 struct error *error)
{
    struct copying copying = {.left = count};
    LOCKED(&writer->lock);
    for (size_t i = 0; i < count; i++) {
        struct writing *writing =
            writing_new(event_copy(events[i]), 0, (struct bearer){.is_own = true});
        writing->copying = &copying;
        enqueue(writer, &writer->others, writing);
    }
    while (copying.left > 0)
        pthread_cond_wait(&writer->copied, &writer->lock);
    if (held)
        *held = copying.held;
    return !copying.has_failed ||
           (writer->trouble.code ? fail_as(error, &writer->trouble) : fail(error, ERROR_STORAGE));
}

bool writer_is_well(struct writer *writer, struct error *error)
{
    LOCKED(&writer->lock);
    return !writer->trouble.code || fail_as(error, &writer->trouble);
}
