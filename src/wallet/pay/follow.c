#include "wallet/pay/follow.h"

#include "base/memory.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "reader/prove/lines.h"
#include "reader/prove/relays.h"
#include "store/forks.h"
#include "wallet/pay/facts.h"
#include "wallet/pay/order.h"

enum {
    NODE_MS = 7000, /* a node answers within five seconds */
    NODE_ALONE_MS = 1000,
    FIRST_PAUSE_MS = 40,
    LONGEST_PAUSE_MS = 2000,
    REPUBLISH_ROUNDS = 8, /* a relay may say OK and keep nothing */
    MANY_OPEN = 8,
    JUDGED_AT_ONCE = 500, /* in one transaction */
    BULK_COPIES_MS = 250,
    LAST_COPIES_MS = 25, /* for the relays that answer just after a block became final */
};

/* Nothing here decides: each step only fetches evidence, and refresh() judges it. */
struct pursuit {
    struct wallet *wallet;
    struct reader *reader;
    struct payment *payment;
    const struct payment_progress *progress;
    struct patience patience;
    enum error_code trouble; /* the first of this round */
    size_t rounds;
    bool is_published;
    bool is_refused;
    bool is_stuck; /* more rounds wouldn't help */
};

bool trouble_is_grave(enum error_code code)
{
    return code == ERROR_FORK || code == ERROR_STORAGE || code == ERROR_OFFLINE;
}

static struct patience one_step(const struct pursuit *pursuit)
{
    return patience_within(pursuit->patience, STEP_MS);
}

static bool has_status(const struct pursuit *pursuit, enum payment_status status)
{
    return pursuit->payment->status == status && !pursuit->is_stuck;
}

static void meet_trouble(struct pursuit *pursuit, enum error_code code)
{
    bool is_grave = trouble_is_grave(code);
    bool says_something = code != ERROR_CANCELLED && code != ERROR_TIMEOUT;
    if (is_grave || (says_something && pursuit->trouble == ERROR_NONE))
        pursuit->trouble = code;
    pursuit->is_stuck |= is_grave;
}

/* Judges the payment again by what is stored now. */
static void refresh(struct pursuit *pursuit)
{
    struct payment *payment = pursuit->payment;
    enum payment_status status = payment->status;
    enum error_code reason = payment->reason;
    struct error error = {0};
    struct digest note = payment->note.id;
    if (!payment_load(pursuit->wallet, &note, payment, &error))
        meet_trouble(pursuit, ERROR_STORAGE);
    else if (forks_alarm(reader_evidence(pursuit->reader)) == ALARM_RAISED)
        meet_trouble(pursuit, ERROR_FORK);

    bool needs_reason = payment->reason == ERROR_NONE || pursuit->is_stuck;
    if (payment_status_is_open(payment->status) && needs_reason)
        payment->reason = pursuit->trouble;
    if (pursuit->progress && (payment->status != status || payment->reason != reason))
        pursuit->progress->report(pursuit->progress->context, payment);
}

static void await_final(struct pursuit *pursuit, struct reader *reader, int64_t height)
{
    struct error error = {0};
    if (height > 0 && !blocks_await_final(reader, height, one_step(pursuit), &error))
        meet_trouble(pursuit, error.code);
    refresh(pursuit);
}

/* A height from a node, or from another circle, only says where to look. */
static void look_at(struct pursuit *pursuit, struct reader *reader, int64_t height)
{
    struct error error = {0};
    if (height > 0 &&
        !blocks_fetch(reader, &height, 1, patience_share(pursuit->patience, STEP_MS), &error))
        meet_trouble(pursuit, error.code);
    refresh(pursuit);
}

static void publish(struct pursuit *pursuit, const struct event *note, enum error_code why)
{
    struct error error = {0};
    struct patience patience = patience_share(pursuit->patience, STEP_MS);
    if (!pursuit->is_published || pursuit->rounds % REPUBLISH_ROUNDS == 0)
        pursuit->is_published = relays_publish(pursuit->reader, note, patience, NULL, &error);
    if (!pursuit->is_published)
        meet_trouble(pursuit, error.code);
    meet_trouble(pursuit, why == ERROR_TIMEOUT ? ERROR_UNREACHABLE : why);
}

static void take_refusal(struct pursuit *pursuit, const struct api_answer *answer)
{
    if (answer->refusal == ERROR_BUSY) {
        meet_trouble(pursuit, ERROR_BUSY);
        return;
    }
    pursuit->is_refused = true;
    /* That only means "not yet", and must not become the name of the note's end. */
    if (answer->refusal == ERROR_CLOCK && pursuit->payment->is_post_dated)
        return;
    payment_note_refusal(pursuit->wallet, &pursuit->payment->note.id, answer->refusal);
    if (!db_check(pursuit->wallet->db, NULL))
        meet_trouble(pursuit, ERROR_STORAGE);
    look_at(pursuit, pursuit->reader, answer->refusal == ERROR_DUPLICATE ? answer->height : 0);
}

static void take_booking(struct pursuit *pursuit, const struct api_answer *answer)
{
    pursuit->is_refused = false;
    struct error error = {0};
    struct patience patience = patience_share(pursuit->patience, STEP_MS);
    if (!answer->final)
        look_at(pursuit, pursuit->reader, answer->height);
    else if (!blocks_await_final(pursuit->reader, answer->height, patience, &error))
        meet_trouble(pursuit, error.code);
    refresh(pursuit);
}

static void find_note(struct pursuit *pursuit, struct reader *reader)
{
    struct error error = {0};
    if (!blocks_find_note(reader, &pursuit->payment->note.id, one_step(pursuit), &error))
        meet_trouble(pursuit, error.code);
    refresh(pursuit);
}

/* With several witnesses, the others get the note too if this one is slow or won't take it. */
static bool ask_node(struct pursuit *pursuit, const struct api_request *request,
                     struct patience patience, struct api_answer *answer, struct error *error)
{
    const struct office *office = reader_office(pursuit->reader);
    if (office->signer_count == 1 || !office_is_governed(office))
        return call_node(pursuit->reader, request, patience, answer, error);
    OWNED(node_call) *call = node_call_new(pursuit->reader, request, error);
    while (call && !node_call_wait(call, patience_within(patience, NODE_ALONE_MS), answer, error)) {
        if (error->code != ERROR_TIMEOUT || patience_is_over(patience))
            return false;
        publish(pursuit, request->event, ERROR_NONE);
        find_note(pursuit, pursuit->reader);
        if (!has_status(pursuit, PAYMENT_PENDING))
            return false;
    }
    if (answer->type == ANSWER_REFUSAL)
        publish(pursuit, request->event, ERROR_NONE);
    return call != NULL;
}

/* Also after the note's end: that makes the node put out the block that proves it dead. */
static void send_note(struct pursuit *pursuit)
{
    OWNED(event) *note = payment_event(pursuit->wallet, &pursuit->payment->note.id);
    struct error error = {.code = ERROR_STORAGE};
    if (!note || !circle_office(pursuit->reader, one_step(pursuit), &error)) {
        meet_trouble(pursuit, error.code);
        return;
    }
    struct api_request request = {.call = API_NOTE, .event = note};
    SCOPED(api_answer) answer = {0};
    struct patience patience = patience_share(pursuit->patience, NODE_MS);
    if (!ask_node(pursuit, &request, patience, &answer, &error))
        publish(pursuit, note, error.code);
    else if (answer.type == ANSWER_REFUSAL)
        take_refusal(pursuit, &answer);
    else if (answer.type == ANSWER_BOOKED)
        take_booking(pursuit, &answer);
    else
        publish(pursuit, note, ERROR_BAD_ANSWER);
}

/* Relays can hide a block that is sought by its note, but not a link of the chain of lines. */
static struct balance read_own_lines(struct pursuit *pursuit)
{
    const struct payment *payment = pursuit->payment;
    struct balance balance = balance_prove(pursuit->reader, &payment->note.payer,
                                           patience_within(pursuit->patience, PROOF_STEP_MS));
    if (!balance_is_present(&balance))
        meet_trouble(pursuit, balance.why.code);
    struct error error = {0};
    if (balance.has_line && !lines_fetch(pursuit->reader, balance.line.height,
                                         facts_lines_since(&payment->note, payment->has_token),
                                         NULL, one_step(pursuit), &error))
        meet_trouble(pursuit, error.code);
    refresh(pursuit);
    return balance;
}

static void seek_booking_or_death(struct pursuit *pursuit)
{
    const struct note *note = &pursuit->payment->note;
    find_note(pursuit, pursuit->reader);
    if (!has_status(pursuit, PAYMENT_PENDING))
        return;
    struct balance balance = read_own_lines(pursuit);
    if (!has_status(pursuit, PAYMENT_PENDING))
        return;
    int64_t rival = evidence_salt_booking(reader_evidence(pursuit->reader), &note->payer,
                                          &note->salt, &(struct digest){0});
    if (rival > 0)
        await_final(pursuit, pursuit->reader, rival);
    else if (balance.at > note->expires)
        await_final(pursuit, pursuit->reader, balance.height);
}

static struct bookings bookings_in(const struct pursuit *pursuit, struct reader *reader)
{
    return evidence_bookings(reader_evidence(reader), &pursuit->payment->note.id);
}

/* Where my own circle's `xdone` says that the `xin` is, or 0. */
static int64_t height_named_by_xdone(const struct pursuit *pursuit)
{
    int64_t height = bookings_in(pursuit, pursuit->reader).xdone;
    OWNED(block) *block = height > 0 ? reader_block(pursuit->reader, height) : NULL;
    const struct entry *entry =
        block ? block_entry(block, ENTRY_XDONE, &pursuit->payment->note.id) : NULL;
    return entry ? entry->leg.height : 0;
}

static void seek_arrival(struct pursuit *pursuit)
{
    struct error error = {0};
    struct reader *other = facts_other_reader(pursuit->wallet, &pursuit->payment->note, &error);
    if (!other || !circle_office(other, one_step(pursuit), &error)) {
        meet_trouble(pursuit, error.code);
        return;
    }
    find_note(pursuit, other);
    if (bookings_in(pursuit, other).xin == 0)
        look_at(pursuit, other, height_named_by_xdone(pursuit));
    if (has_status(pursuit, PAYMENT_HELD))
        await_final(pursuit, other, bookings_in(pursuit, other).xin);
}

static void seek_return(struct pursuit *pursuit)
{
    read_own_lines(pursuit);
    if (pursuit->payment->status == PAYMENT_HELD)
        await_final(pursuit, pursuit->reader, bookings_in(pursuit, pursuit->reader).xundo);
}

/* Turns to the payment that another copy of the wallet made with the same token. */
static void turn_to_rival(struct pursuit *pursuit)
{
    struct payment *payment = pursuit->payment;
    struct order order = order_of_note(&payment->note, pursuit->wallet);
    if (payment->price.minor > 0)
        order.price = payment->price;
    struct payment rival;
    bool found = false;
    if (!payment_adopt(pursuit->wallet, &payment->note.salt, NULL, &found, &rival, NULL) ||
        !found) {
        /* "Refused" would say that the token hasn't paid. */
        payment->status = PAYMENT_PENDING;
        payment->reason = ERROR_STORAGE;
        pursuit->is_stuck = true;
    } else if (order_matches(&order, &rival.note, rival.price)) {
        *payment = rival;
        pursuit->is_refused = false;
    } else {
        payment->reason = ERROR_TOKEN_REUSED;
    }
}

static void run_round(struct pursuit *pursuit)
{
    enum error_code earlier_trouble = pursuit->trouble;
    pursuit->trouble = ERROR_NONE;
    if (has_status(pursuit, PAYMENT_PENDING))
        send_note(pursuit);
    if (has_status(pursuit, PAYMENT_PENDING))
        seek_booking_or_death(pursuit);
    if (has_status(pursuit, PAYMENT_BOOKED))
        await_final(pursuit, pursuit->reader, pursuit->payment->height);
    if (has_status(pursuit, PAYMENT_HELD)) {
        pursuit->trouble = ERROR_NONE;
        seek_arrival(pursuit);
        /* The money may come back even from a circle that has forked. */
        if (pursuit->payment->status == PAYMENT_HELD)
            seek_return(pursuit);
    }
    /* Relays that turn everyone away hold the node up too, which is then not to blame. */
    if (pursuit->trouble && !pursuit->is_stuck && relays_are_rate_limited(pursuit->reader))
        pursuit->trouble = ERROR_RATE_LIMITED;
    /* A round that was cut short would blame the relays for not answering in no time. */
    if (pursuit->rounds++ > 0 && patience_is_over(pursuit->patience) && !pursuit->is_stuck)
        pursuit->trouble = earlier_trouble;
    refresh(pursuit);
}

/* False if nothing can be done. */
static bool start(struct pursuit *pursuit)
{
    struct error error = {0};
    pursuit->reader = wallet_reader(pursuit->wallet, &error);
    if (!pursuit->reader) {
        if (payment_status_is_open(pursuit->payment->status))
            pursuit->payment->reason = error.code;
        return false;
    }
    if (!pursuit->wallet->net)
        meet_trouble(pursuit, ERROR_OFFLINE);
    refresh(pursuit);
    return true;
}

/* A refused note stays open to its end. Waiting is worth it only if that end comes in time. */
static bool is_worth_waiting(const struct pursuit *pursuit)
{
    const struct payment *payment = pursuit->payment;
    if (!payment_status_is_open(payment->status) || pursuit->is_stuck)
        return false;
    int64_t seconds_left = (pursuit->patience.deadline - clock_ms()) / MS_PER_SECOND;
    return !pursuit->is_refused || payment->status != PAYMENT_PENDING ||
           payment->note.expires - clock_now() < seconds_left;
}

static void count_last_copies(struct pursuit *pursuit)
{
    const struct payment *payment = pursuit->payment;
    if (payment->status != PAYMENT_PAID || payment->copies.count == payment->copies.relays)
        return;
    relays_settle(pursuit->reader, patience_within(pursuit->patience, LAST_COPIES_MS));
    refresh(pursuit);
}

void payment_follow(struct wallet *wallet, struct payment *payment,
                    const struct payment_progress *progress, struct patience patience)
{
    struct pursuit pursuit = {
        .wallet = wallet, .payment = payment, .progress = progress, .patience = patience};
    if (!start(&pursuit))
        return;
    do {
        run_round(&pursuit);
        if (payment->is_superseded)
            turn_to_rival(&pursuit);
    } while (
        is_worth_waiting(&pursuit) &&
        patience_sleep(patience, backoff_ms(pursuit.rounds, FIRST_PAUSE_MS, LONGEST_PAUSE_MS)));
    if (wallet->net)
        count_last_copies(&pursuit);
}

void payment_move_on(struct wallet *wallet, struct payment *payment, struct patience patience)
{
    struct pursuit pursuit = {.wallet = wallet, .payment = payment, .patience = patience};
    if (start(&pursuit))
        run_round(&pursuit);
    if (payment->is_superseded)
        turn_to_rival(&pursuit);
}

/* My lines lead to every block that books a note of mine, and they come by the page. */
static void read_lines_since(struct wallet *wallet, const struct digest *oldest,
                             struct patience patience)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    struct payment payment;
    if (!reader || !wallet->net || !payment_load(wallet, oldest, &payment, NULL))
        return;
    struct balance balance = balance_prove(reader, &payment.note.payer, patience);
    if (balance.has_line &&
        lines_fetch(reader, balance.line.height, facts_lines_since(&payment.note, false), NULL,
                    patience, NULL))
        relays_settle(reader, patience_within(patience, BULK_COPIES_MS));
}

/* Takes off the list those that the stored evidence ends. */
static bool drop_ended(struct wallet *wallet, struct payment_list *open, struct error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count;) {
        db_begin(wallet->db, DB_REPEATABLE);
        for (size_t end = min_size(i + JUDGED_AT_ONCE, open->count); i < end; i++) {
            struct payment payment;
            if (!payment_load(wallet, &open->notes[i], &payment, NULL) ||
                payment_status_is_open(payment.status) || payment.is_superseded)
                open->notes[kept++] = open->notes[i];
        }
        if (!db_commit(wallet->db, error))
            return false;
    }
    open->count = kept;
    return true;
}

bool payments_move_on(struct wallet *wallet, struct patience patience, size_t *still_open,
                      struct error *error)
{
    SCOPED(payment_list) open = {0};
    if (!payments_list(wallet, PAYMENTS_OPEN, SIZE_MAX, &open, error))
        return false;
    if (open.count > MANY_OPEN) {
        read_lines_since(wallet, &open.notes[0], patience_share(patience, NEVER));
        if (!drop_ended(wallet, &open, error))
            return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < open.count; i++) {
        struct payment payment;
        if (!payment_load(wallet, &open.notes[i], &payment, error))
            return false;
        /* One payment that is stuck must leave time for the others. */
        bool is_last = i + 1 == open.count;
        if (!patience_is_over(patience))
            payment_move_on(wallet, &payment, is_last ? patience : patience_share(patience, NEVER));
        count += payment_status_is_open(payment.status);
    }
    if (still_open)
        *still_open = count;
    return true;
}
