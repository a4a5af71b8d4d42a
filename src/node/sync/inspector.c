/*
 * The thread that sees that one relay keeps what it was sent. It stays subscribed, so that it
 * knows when the relay is gone or back, and learns of new names. It draws samples, and checks and
 * refills the whole relay after a start, a reconnection or a sample that fell short, and each day.
 */
#include "base/i18n.h"
#include "core/wire/query.h"
#include "node/sync/names.h"
#include "node/sync/post.h"
#include "node/sync/repair.h"

#include <sodium.h>
#include <string.h>

enum {
    ANSWER_MS = 10000,
    SAMPLE_EVERY_MS = SECONDS_PER_MINUTE * MS_PER_SECOND,
    SAMPLE_AFTER_NEWS_MS = 2000,
    CHECK_EVERY_MS = SECONDS_PER_DAY * MS_PER_SECOND,
    RETRY_FIRST_MS = 200,
    RECONNECT_MOST_MS = 5000,
    RECHECK_MOST_MS = SECONDS_PER_MINUTE * MS_PER_SECOND,
    REST_FACTOR = 10, /* a relay that keeps failing is checked for a tenth of the time at most */
    DRAWN_BLOCKS = 2
};

struct inspector {
    struct post *post;
    struct db *db;
    struct mailbox *mailbox;
    int64_t held[TRACK_COUNT]; /* what the relay should have */

    /* By clock_ms() */
    int64_t sample_due;
    int64_t tally_due;
    int64_t check_due;
    int64_t rest_until;

    enum repair_method method;
    bool fell_short;        /* a sample did, and no check has gone well since */
    size_t failed_checks;   /* in a row */
    enum fault check_fault; /* why the last one failed */
};

static void report(struct post *post, enum fault fault, const struct relay_tally *tally)
{
    LOCKED(post->lock);
    post->inspector_fault = fault;
    if (tally)
        tally_add(&post->tally, tally);
    post->report(post->context, post);
}

static void report_lacking(void *context, int64_t height)
{
    struct post *post = context;
    LOCKED(post->lock);
    post->lacking = height;
    post->report(post->context, post);
}

/* Gathers one member's name, or all if `home` is NULL. */
static enum fault gather_names(const struct inspector *inspector, const struct event *home)
{
    struct post *post = inspector->post;
    struct name_source source = {inspector->db, &post->office->pin, inspector->mailbox,
                                 &post->relay,  post->stop,         0};
    enum fault fault = home ? names_follow(&source, home) : names_gather(&source);
    if (source.stored > 0) {
        int64_t end = track_end(inspector->db, TRACK_NOTICES);
        LOCKED(post->lock);
        post->announce(post->context, end);
    }
    return fault;
}

static void check(struct inspector *inspector)
{
    struct post *post = inspector->post;
    struct repair repair = {
        .method = inspector->method,
        .circle = &post->office->pin.id,
        .db = inspector->db,
        .mailbox = inspector->mailbox,
        .relay = &post->relay,
        .cancel = post->stop,
        .repairs = true,
        .last = {inspector->held[TRACK_BLOCKS], inspector->held[TRACK_NOTICES]},
        .gives_way = true,
        .report_lacking = report_lacking,
        .context = post,
    };
    int64_t start = clock_ms();
    struct repair_result result = repair_relay(&repair);
    if (inspector->fell_short && !result.has_read && !result.fault && result.missing == 0) {
        /* Its word says otherwise than the sample did. */
        repair.method = REPAIR_READ;
        result = repair_relay(&repair);
    }
    enum fault fault = result.fault;
    if (!fault && (result.may_have_names || names_lack_profiles(inspector->db)))
        fault = gather_names(inspector, NULL);
    if (cancel_is_raised(post->stop))
        return;
    bool is_read = db_check(inspector->db, NULL);
    if (is_read && !result.fault)
        report_lacking(post, result.first_lacking);
    if (result.restored > 0)
        setup_log(post->setup,
                  ngettext("Sent %2$s %1$zu event that it had lost.",
                           "Sent %2$s %1$zu events that it had lost.", result.restored),
                  result.restored, post->relay.text);
    inspector->check_fault = fault ? fault : result.refusal;
    report(post, inspector->check_fault, NULL);

    bool is_sound = !inspector->check_fault && is_read;
    inspector->fell_short &= !is_sound;
    if (is_sound)
        inspector->method = REPAIR_COMPARE_BRIEFLY;

    int64_t now = clock_ms();
    inspector->failed_checks = is_sound ? 0 : inspector->failed_checks + 1;
    inspector->rest_until = now + REST_FACTOR * (now - start);
    inspector->check_due =
        inspector->failed_checks == 0
            ? now + CHECK_EVERY_MS
            : max_int64(
                  now + backoff_ms(inspector->failed_checks, RETRY_FIRST_MS, RECHECK_MOST_MS),
                  result.restored > 0 || inspector->failed_checks == 1 ? 0 : inspector->rest_until);
}

/* Adds the first stored event from `position` on. */
static void draw(struct parcel *sample, const struct inspector *inspector, enum track track,
                 int64_t position)
{
    size_t before = sample->count;
    parcel_load_some(sample, inspector->db, track, position - 1, inspector->held[track], 1);
    if (sample->count > before && parcel_may_be_replaced(sample->events[before]))
        event_free(sample->events[--sample->count]);
}

static int64_t any_position(int64_t last)
{
    return 1 + randombytes_uniform((uint32_t)min_int64(last, UINT32_MAX));
}

/* Only the samples that come by the clock count in the record, so that each minute weighs alike. */
static void count_sample(struct inspector *inspector, enum fault fault, struct relay_tally tally)
{
    bool counts = clock_ms() >= inspector->tally_due;
    if (counts)
        inspector->tally_due = clock_ms() + SAMPLE_EVERY_MS;
    inspector->sample_due = inspector->tally_due;
    if (!cancel_is_raised(inspector->post->stop))
        report(inspector->post, fault ? fault : inspector->check_fault, counts ? &tally : NULL);
}

/* A loss is told as soon as it is seen, though the check may find a lower one. */
static void suspect(struct post *post, int64_t height)
{
    LOCKED(post->lock);
    post->lacking = post->lacking ? min_int64(post->lacking, height) : height;
}

/* A wiped relay lacks the first block, and one from a backup the last. */
static enum fault take_sample(struct inspector *inspector)
{
    struct post *post = inspector->post;
    SCOPED(parcel) sample = {0};
    draw(&sample, inspector, TRACK_BLOCKS, 1);
    draw(&sample, inspector, TRACK_BLOCKS, inspector->held[TRACK_BLOCKS]);
    for (int i = 0; i < DRAWN_BLOCKS; i++)
        draw(&sample, inspector, TRACK_BLOCKS, any_position(inspector->held[TRACK_BLOCKS]));
    size_t blocks = sample.count;
    draw(&sample, inspector, TRACK_NOTICES, any_position(inspector->held[TRACK_NOTICES]));

    int64_t start = clock_ms();
    enum fault fault = parcel_look_up(&sample, inspector->mailbox, &post->relay, post->stop);
    size_t missing = parcel_missing(&sample);
    if (fault)
        return fault;
    struct relay_tally tally = {
        .calls = sample.count > 0,
        .answered = sample.count > 0,
        .asked = (int64_t)sample.count,
        .held = (int64_t)(sample.count - missing),
        .round_trip_ms = clock_ms() - start,
    };
    for (size_t i = 0; i < blocks; i++)
        if (!sample.held[i])
            suspect(post, sample.positions[i]);
    count_sample(inspector, FAULT_NONE, tally);
    inspector->fell_short |= missing > 0;
    if (missing > 0 && inspector->failed_checks == 0)
        inspector->check_due = 0;
    return FAULT_NONE;
}

/* Sees how far the feeder has come. */
static void take_news(struct inspector *inspector)
{
    struct post *post = inspector->post;
    cancel_lower(post->alert);
    LOCKED(post->lock);
    if (memcmp(inspector->held, post->held, sizeof post->held) != 0)
        inspector->sample_due = min_int64(inspector->sample_due, clock_ms() + SAMPLE_AFTER_NEWS_MS);
    if (post->passed_over)
        inspector->check_due = min_int64(inspector->check_due, inspector->rest_until);
    post->passed_over = false;
    memcpy(inspector->held, post->held, sizeof post->held);
}

/* Does what is due, or waits for it. Gives the fault that ends the subscription. */
static enum fault take_step(struct inspector *inspector, struct mailbox *watch)
{
    if (clock_ms() >= inspector->sample_due)
        return take_sample(inspector);
    if (clock_ms() >= inspector->check_due) {
        check(inspector);
        return FAULT_NONE;
    }
    SCOPED(message) message = {0};
    struct patience patience = {min_int64(inspector->sample_due, inspector->check_due),
                                inspector->post->alert};
    if (net_wait(watch, patience, &message) && message.type == MESSAGE_EVENT)
        return gather_names(inspector, message.event);
    return message.fault;
}

static enum fault subscribe(const struct post *post, struct mailbox *watch)
{
    SCOPED(filter) homes = query_homes_in(&post->office->pin.id);
    homes.limit = 1;
    net_subscribe(watch, &post->relay, &homes, 1);
    for (struct patience patience = patience_for(ANSWER_MS, post->stop);;) {
        SCOPED(message) message = {0};
        if (!net_wait(watch, patience, &message))
            return FAULT_SILENT;
        if (message.type != MESSAGE_EVENT)
            return message.fault;
    }
}

/* Lasts as long as one subscription does. False if the relay never answered it. */
static bool attend(struct inspector *inspector)
{
    struct post *post = inspector->post;
    OWNED(mailbox) *watch = mailbox_new(post->setup->net, post->setup->allow_local);
    enum fault fault = subscribe(post, watch);
    bool has_answered = !fault;
    inspector->sample_due = 0;
    for (take_news(inspector); !fault && !cancel_is_raised(post->stop); take_news(inspector))
        fault = take_step(inspector, watch);

    /* Connections are dropped now and then; only one that can't be made again is a trouble. */
    if (fault != FAULT_DROPPED || !has_answered)
        count_sample(inspector, fault, (struct relay_tally){.calls = 1});
    if (fault == FAULT_SILENT && !has_answered && !cancel_is_raised(post->stop))
        net_hang_up(watch, &post->relay);
    return has_answered;
}

void *inspector_run(void *argument)
{
    struct post *post = argument;
    OWNED(db) *db = setup_connect(post->setup);
    OWNED(mailbox) *mailbox = mailbox_new(post->setup->net, post->setup->allow_local);
    struct inspector inspector = {
        .post = post, .db = db, .mailbox = mailbox, .method = REPAIR_COMPARE};
    struct patience patience = {.deadline = NEVER, .cancel = post->stop};
    for (size_t failures = 0; db && !patience_is_over(patience);) {
        failures = attend(&inspector) ? 1 : failures + 1;
        inspector.check_due = min_int64(inspector.check_due, inspector.rest_until);
        patience_sleep(patience, backoff_ms(failures, RETRY_FIRST_MS, RECONNECT_MOST_MS));
    }
    return NULL;
}
