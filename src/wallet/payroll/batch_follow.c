/*
 * Sending and following a batch. One block books many of its rows, so evidence that is fetched for
 * one row settles others: the round trips go with the blocks, and not with the rows.
 */
#include "wallet/payroll/batch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/ask/calls.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"
#include "store/forks.h"
#include "wallet/pay/follow.h"

enum {
    JUDGED_AT_ONCE = 500, /* in one transaction */
    COPIES_MS = 250,      /* for the relays that answer after the first */
    FIRST_PAUSE_MS = 40,
    LONGEST_PAUSE_MS = 2000,
};

static bool is_open(const struct batch_row *row)
{
    return row->has_note && payment_status_is_open(row->status);
}

static void copy_status(struct batch_row *row, const struct payment *payment)
{
    if (payment->status != row->status || payment->reason != ERROR_NONE)
        row->reason = payment->reason;
    row->note = payment->note.id;
    row->status = payment->status;
}

/* Judges a row by what is stored now. */
static bool reload(struct batch_row *row, struct wallet *wallet, struct payment *payment,
                   struct patience patience)
{
    if (!payment_load(wallet, &row->note, payment, NULL)) {
        row->reason = ERROR_STORAGE;
        return false;
    }
    if (payment->is_superseded)
        payment_move_on(wallet, payment, patience);
    copy_status(row, payment);
    return true;
}

/*
 * Ends the rows that the stored evidence ends, with one commit for many. The rest stay as they are.
 */
static void close_ended(struct batch *batch, struct wallet *wallet)
{
    for (size_t i = 0; i < batch->row_count;) {
        db_begin(wallet->db, DB_REPEATABLE);
        for (size_t end = min_size(i + JUDGED_AT_ONCE, batch->row_count); i < end; i++) {
            struct batch_row *row = &batch->rows[i];
            struct payment payment;
            if (is_open(row) && payment_load(wallet, &row->note, &payment, NULL) &&
                !payment.is_superseded && !payment_status_is_open(payment.status))
                copy_status(row, &payment);
        }
        if (!db_commit(wallet->db, NULL))
            return;
    }
}

void batch_reload(struct batch *batch, struct wallet *wallet)
{
    struct payment payment;
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_open(&batch->rows[i]))
            reload(&batch->rows[i], wallet, &payment, patience_for(0, NULL));
}

/* Only the node's word on the clock can change before the note has expired. */
static bool stays_refused(const struct payment *payment, int64_t until)
{
    return payment->status == PAYMENT_PENDING && error_is_refusal(payment->reason) &&
           payment->reason != ERROR_CLOCK && payment->reason != ERROR_DUPLICATE &&
           payment->note.expires >= until;
}

struct handed_row {
    size_t index;
    bool is_answered;
};

struct delivery {
    struct batch *batch;
    struct wallet *wallet;
    struct event_list notes;
    struct handed_row *rows; /* one for each note */
    size_t row_count;
    int64_t *heights; /* that the node named */
    size_t height_count;
    size_t done; /* of the whole batch */
};

static void delivery_clear(struct delivery *delivery)
{
    event_list_clear(&delivery->notes);
    free(delivery->rows);
    free(delivery->heights);
}

static void load_row(struct delivery *delivery, size_t index, struct patience patience)
{
    struct batch_row *row = &delivery->batch->rows[index];
    struct payment payment;
    if (!is_open(row) || row->status != PAYMENT_PENDING ||
        !reload(row, delivery->wallet, &payment, patience) || row->status != PAYMENT_PENDING ||
        stays_refused(&payment, clock_now()))
        return;
    struct event *note = payment_event(delivery->wallet, &row->note);
    if (!note)
        return;
    event_list_add(&delivery->notes, note);
    ARRAY_PUSH(delivery->rows, delivery->row_count, (struct handed_row){.index = index});
}

static struct api_request hand_in(void *context, size_t index)
{
    const struct delivery *delivery = context;
    return (struct api_request){.call = API_NOTE, .event = delivery->notes.items[index]};
}

static void add_height(struct delivery *delivery, int64_t height)
{
    for (size_t i = delivery->height_count; i > 0; i--)
        if (delivery->heights[i - 1] == height)
            return;
    ARRAY_PUSH(delivery->heights, delivery->height_count, height);
}

static void take_answer(void *context, size_t index, const struct api_answer *answer)
{
    struct delivery *delivery = context;
    struct batch_row *row = &delivery->batch->rows[delivery->rows[index].index];
    delivery->rows[index].is_answered = true;
    row->reason = ERROR_NONE;
    if (answer->type == ANSWER_REFUSAL)
        payment_note_refusal(delivery->wallet, &row->note, answer->refusal);
    if (answer->height > 0)
        add_height(delivery, answer->height);
    batch_report(delivery->batch, _("Sending"), ++delivery->done, delivery->batch->row_count);
}

/* The node also books the notes that it finds on its relays. */
static void publish_the_rest(struct delivery *delivery, struct reader *reader,
                             struct patience patience)
{
    AUTO_FREE struct event **rest = xcalloc(delivery->row_count, sizeof(struct event *));
    size_t count = 0;
    for (size_t i = 0; i < delivery->row_count; i++)
        if (!delivery->rows[i].is_answered)
            rest[count++] = delivery->notes.items[i];
    bool is_published = calls_publish(reader, rest, count, patience);
    for (size_t i = 0; i < delivery->row_count; i++)
        if (!delivery->rows[i].is_answered)
            delivery->batch->rows[delivery->rows[i].index].reason =
                is_published ? ERROR_UNREACHABLE : ERROR_NOT_PUBLISHED;
}

/* The home's reader, if notes may be sent. Otherwise following one row will tell why not. */
static struct reader *ready_reader(struct wallet *wallet, struct patience patience)
{
    struct reader *reader = wallet->net ? wallet_reader(wallet, NULL) : NULL;
    if (!reader || forks_alarm(reader_evidence(reader)) == ALARM_RAISED)
        return NULL;
    return circle_office(reader, patience, NULL) ? reader : NULL;
}

void batch_deliver(struct batch *batch, struct wallet *wallet, size_t first, size_t end,
                   struct patience patience)
{
    SCOPED(delivery) delivery = {.batch = batch, .wallet = wallet, .done = first};
    for (size_t i = first; i < end; i++)
        load_row(&delivery, i, patience);
    struct reader *reader = delivery.row_count > 0 ? ready_reader(wallet, patience) : NULL;
    if (!reader)
        return;
    struct calls calls = {delivery.row_count, &delivery, hand_in, take_answer};
    if (!calls_run(reader, &calls, patience, NULL) && !patience_is_over(patience))
        publish_the_rest(&delivery, reader, patience);
    if (blocks_fetch(reader, delivery.heights, delivery.height_count,
                     patience_share(patience, NEVER), NULL))
        relays_settle(reader, patience_within(patience, COPIES_MS));
}

/* Rows that wait for the same thing: when one of them can't be moved on, neither can the rest. */
struct holdup {
    enum payment_status status;
    size_t circle;
    enum error_code reason;
};

struct round {
    struct wallet *wallet;
    struct patience patience;
    struct holdup *holdups;
    size_t holdup_count;
    bool is_worth_another;
};

static void round_clear(struct round *round)
{
    free(round->holdups);
}

static const struct holdup *find_holdup(const struct round *round, const struct batch_row *row)
{
    for (size_t i = 0; i < round->holdup_count; i++) {
        const struct holdup *holdup = &round->holdups[i];
        if (holdup->status == row->status &&
            (row->status != PAYMENT_HELD || holdup->circle == row->circle))
            return holdup;
    }
    return NULL;
}

static void move_row_on(struct round *round, struct batch_row *row)
{
    struct payment payment;
    if (!reload(row, round->wallet, &payment, round->patience) || !is_open(row) ||
        find_holdup(round, row) || patience_is_over(round->patience))
        return;
    payment_move_on(round->wallet, &payment, round->patience);
    copy_status(row, &payment);
    if (is_open(row))
        ARRAY_PUSH(round->holdups, round->holdup_count,
                   ((struct holdup){row->status, row->circle, row->reason}));
}

/* A refused note stays open to its end. Waiting is worth it only if that end comes in time. */
static void review_row(struct round *round, struct batch_row *row)
{
    struct payment payment;
    if (!reload(row, round->wallet, &payment, round->patience) || !is_open(row))
        return;
    const struct holdup *holdup = find_holdup(round, row);
    if (holdup && trouble_is_grave(holdup->reason))
        row->reason = holdup->reason;
    int64_t until = clock_now() + (round->patience.deadline - clock_ms()) / MS_PER_SECOND;
    bool is_early = payment.note.created_at - NOTE_EARLY_S > until;
    round->is_worth_another |=
        !trouble_is_grave(row->reason) && !is_early && !stays_refused(&payment, until);
}

static bool run_round(struct batch *batch, struct wallet *wallet, struct patience patience)
{
    SCOPED(round) round = {.wallet = wallet, .patience = patience};
    if (batch->row_count > 1)
        close_ended(batch, wallet);
    batch_deliver(batch, wallet, 0, batch->row_count, patience);
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_open(&batch->rows[i]))
            move_row_on(&round, &batch->rows[i]);
    for (size_t i = 0; i < batch->row_count; i++)
        if (is_open(&batch->rows[i]))
            review_row(&round, &batch->rows[i]);
    batch_report(batch, _("Confirming"), batch->row_count - batch_tally(batch).open,
                 batch->row_count);
    return round.is_worth_another;
}

void batch_move_on(struct batch *batch, struct wallet *wallet, struct patience patience)
{
    run_round(batch, wallet, patience);
}

void batch_follow(struct batch *batch, struct wallet *wallet, struct patience patience)
{
    size_t rounds = 0;
    while (run_round(batch, wallet, patience) &&
           patience_sleep(patience, backoff_ms(++rounds, FIRST_PAUSE_MS, LONGEST_PAUSE_MS)))
        continue;
}
