#include "reader/stream/stream_pager.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/wire/query.h"
#include "reader/ask/question.h"
#include "reader/ask/sources.h"
#include "reader/stream/stream_judges.h"

#include <sodium.h>

enum {
    SILENCE_MS = 10000,
    TRICKLE_MS = 60000,
    /* How long a relay may keep the others waiting: at first, and when it has just failed. */
    GRACE_MS = 5000,
    SECOND_CHANCE_MS = 200,
    FIRST_WORD_MS = 150, /* from the start, for one that hasn't answered about the tip either */
    REST_MS_FIRST = 300,
    REST_MS_MAX = 60000,
    FAILURES_MAX = 3,
};

/* A relay. Only the time for which we really waited counts against it. */
struct supplier {
    const struct source *source;
    bool has_spoken;
    size_t failures; /* in a row */
    int64_t rests_until;
    int64_t quiet_ms;  /* since its last message */
    int64_t owing_ms;  /* since its last EOSE */
    int64_t behind_ms; /* in all, while enough others had answered */
    net_ticket trial;  /* of NIP-77, which nothing waits for */
    bool can_list;
};

struct flight {
    struct stream_page page;
    net_ticket tickets[RELAYS_MAX]; /* 0 unless an answer is owed */
    size_t asked[RELAYS_MAX];       /* for how many heights, the last time */
    relay_set listers;              /* who are asked for their ids, and not for the blocks */
    bool is_with_judges;
};

struct pager {
    struct reader *reader;
    const struct office *office; /* whose relays are asked */
    struct mailbox *mailbox;
    struct judges *judges;
    struct supplier suppliers[RELAYS_MAX];
    int64_t started_ms;

    int64_t next; /* the first height that no flight has */
    int64_t last;
    struct flight flights[PAGES_AT_ONCE]; /* a ring; one that is unused has no heights */
    size_t front;
};

static struct filter filter_for(const struct office *office, const int64_t *heights, size_t count)
{
    struct filter filter = query_heights(&office->pin.id, heights, count, FILTER_LIMIT_MAX);
    for (size_t i = 0; i < office->signer_count; i++)
        filter_add_author(&filter, &office->signers[i]);
    return filter;
}

/* To one who has nothing, a relay lists all that it has, in one round trip. */
static net_ticket ask_for_list(const struct pager *pager, size_t relay, const struct filter *filter)
{
    SCOPED(buf) opening = {0};
    negentropy_open(&(struct negentropy_set){0}, &opening);
    return net_reconcile(pager->mailbox, &pager->office->relays[relay].url, filter, opening.data);
}

/* Ends that request. False unless the message is a whole list, and not an empty one. */
static bool read_list(const struct pager *pager, const struct message *message,
                      struct negentropy_difference *list)
{
    SCOPED(buf) more = {0};
    net_close(pager->mailbox, message->ticket);
    return message->type == MESSAGE_RANGES &&
           negentropy_follow(&(struct negentropy_set){0}, buf_text(&message->body), list, &more) &&
           more.length == 0 && list->only_theirs_count > 0;
}

/*
 * A relay without NIP-77 may be silent, or complain and so spoil its other answers. Once is enough.
 */
static void try_lists(struct pager *pager)
{
    SCOPED(filter) filter =
        filter_for(reader_office_at(pager->reader, pager->next), &pager->next, 1);
    for (size_t i = 0; i < pager->office->relay_count; i++)
        pager->suppliers[i].trial = ask_for_list(pager, i, &filter);
}

struct pager *pager_new(struct reader *reader, int64_t from, int64_t to, struct error *error)
{
    struct mailbox *mailbox = reader_new_mailbox(reader, error);
    if (!mailbox)
        return NULL;
    mailbox_keep_text(mailbox);
    struct pager *pager = xmalloc(sizeof *pager);
    *pager = (struct pager){.reader = reader,
                            .office = reader_office(reader),
                            .mailbox = mailbox,
                            .judges = judges_new(),
                            .started_ms = clock_ms(),
                            .next = from,
                            .last = to};
    struct sources listed = sources_listed(reader);
    for (size_t i = 0; i < listed.count; i++)
        pager->suppliers[i].source = listed.items[i];
    if (to - from >= (int64_t)PAGES_AT_ONCE * PAGE_HEIGHTS)
        try_lists(pager);
    return pager;
}

void pager_free(struct pager *pager)
{
    judges_free(pager->judges);
    mailbox_free(pager->mailbox);
    for (size_t i = 0; i < PAGES_AT_ONCE; i++)
        stream_page_clear(&pager->flights[i].page);
    free(pager);
}

/* All that can list but one, so that each of them is sampled on pages that it can't foresee. */
static relay_set draw_listers(const struct pager *pager)
{
    size_t able[RELAYS_MAX];
    uint32_t count = 0;
    relay_set listers = 0;
    for (size_t i = 0; i < pager->office->relay_count; i++) {
        if (pager->suppliers[i].can_list && pager->suppliers[i].failures == 0) {
            able[count++] = i;
            listers |= 1U << i;
        }
    }
    return count > 0 ? listers & ~(1U << able[randombytes_uniform(count)]) : 0;
}

static void open_page(struct pager *pager, struct flight *flight)
{
    struct stream_page *page = &flight->page;
    flight->listers = draw_listers(pager);
    page->first = pager->next;
    page->office = reader_office_at(pager->reader, page->first);
    while (page->count < PAGE_HEIGHTS && pager->next <= pager->last &&
           reader_office_at(pager->reader, pager->next) == page->office) {
        page->count++;
        pager->next++;
    }
}

static void ask(struct pager *pager, struct flight *flight, size_t relay)
{
    int64_t heights[PAGE_HEIGHTS];
    flight->asked[relay] = stream_page_lacking(&flight->page, relay, heights);
    if (flight->asked[relay] == 0) {
        flight->page.answered |= 1U << relay;
        return;
    }
    SCOPED(filter) filter = filter_for(flight->page.office, heights, flight->asked[relay]);
    flight->tickets[relay] =
        flight->listers >> relay & 1
            ? ask_for_list(pager, relay, &filter)
            : net_query(pager->mailbox, &pager->office->relays[relay].url, &filter, 1);
}

static bool has_answered(const struct flight *flight, size_t relay)
{
    return flight->page.answered >> relay & 1;
}

static bool has_enough_answers(const struct pager *pager, const struct flight *flight)
{
    return relay_set_count(flight->page.answered) >= office_answers_needed(pager->office);
}

/* Asks whoever can be asked, and hands the page to the judges once nobody owes an answer. */
static void advance(struct pager *pager, struct flight *flight)
{
    if (flight->is_with_judges)
        return;
    if (flight->page.count == 0)
        open_page(pager, flight);
    bool is_owed = false;
    int64_t now = clock_ms();
    for (size_t relay = 0; flight->page.count > 0 && relay < pager->office->relay_count; relay++) {
        if (!flight->tickets[relay] && !has_answered(flight, relay) &&
            now >= pager->suppliers[relay].rests_until)
            ask(pager, flight, relay);
        is_owed |= flight->tickets[relay] != 0;
    }
    flight->is_with_judges = !is_owed && has_enough_answers(pager, flight);
    if (flight->is_with_judges)
        judges_submit(pager->judges, &flight->page);
}

static void give_rest(struct pager *pager, size_t relay)
{
    struct supplier *supplier = &pager->suppliers[relay];
    supplier->failures++;
    supplier->rests_until = clock_ms() + backoff_ms(supplier->failures, REST_MS_FIRST, REST_MS_MAX);
    supplier->quiet_ms = supplier->owing_ms = 0;
    for (size_t i = 0; i < PAGES_AT_ONCE; i++) {
        net_close(pager->mailbox, pager->flights[i].tickets[relay]);
        pager->flights[i].tickets[relay] = 0;
        supplier->can_list &= !(pager->flights[i].listers >> relay & 1);
        pager->flights[i].listers &= ~(1U << relay);
    }
}

static void take_answer(struct pager *pager, struct flight *flight, size_t relay,
                        struct message *message)
{
    struct supplier *supplier = &pager->suppliers[relay];
    supplier->quiet_ms = 0;
    supplier->has_spoken = true;
    if (flight->listers >> relay & 1) {
        flight->tickets[relay] = 0;
        flight->listers &= ~(1U << relay);
        supplier->owing_ms = 0;
        if (read_list(pager, message, &flight->page.lists[relay])) {
            flight->page.listed |= 1U << relay;
            flight->page.answered |= 1U << relay;
        }
        supplier->can_list &= message->type == MESSAGE_RANGES;
    } else if (message->type == MESSAGE_EVENT) {
        stream_page_add(&flight->page, relay, &message->body);
    } else if (message->type == MESSAGE_EOSE) {
        flight->tickets[relay] = 0;
        flight->page.answered |= 1U << relay;
        supplier->failures = 0;
        supplier->owing_ms = 0;
    } else {
        give_rest(pager, relay);
    }
}

static void take_message(struct pager *pager, struct message *message)
{
    for (size_t relay = 0; relay < pager->office->relay_count; relay++) {
        SCOPED(negentropy_difference) list = {0};
        if (pager->suppliers[relay].trial == message->ticket)
            pager->suppliers[relay].can_list = read_list(pager, message, &list);
        for (size_t i = 0; i < PAGES_AT_ONCE; i++)
            if (pager->flights[i].tickets[relay] == message->ticket)
                take_answer(pager, &pager->flights[i], relay, message);
    }
    message_clear(message);
}

/* How much longer its answer is waited for. A slow relay may double the time, and no more. */
static int64_t allowance_ms(const struct pager *pager, const struct supplier *supplier,
                            bool is_behind)
{
    int64_t left = min_int64(SILENCE_MS - supplier->quiet_ms, TRICKLE_MS - supplier->owing_ms);
    if (!is_behind)
        return left;
    if (!supplier->has_spoken && !supplier->source->answered_ms)
        return pager->started_ms + FIRST_WORD_MS - clock_ms();
    if (supplier->failures > 0)
        return SECOND_CHANCE_MS - supplier->owing_ms;
    return min_int64(left, GRACE_MS + clock_ms() - pager->started_ms - 2 * supplier->behind_ms);
}

/* How long until something is due for this page, or NEVER if no relay is worth waiting for. */
static int64_t due_in_ms(const struct pager *pager, const struct flight *flight)
{
    bool enough = has_enough_answers(pager, flight);
    int64_t soonest = NEVER;
    for (size_t relay = 0; relay < pager->office->relay_count; relay++) {
        const struct supplier *supplier = &pager->suppliers[relay];
        if (flight->tickets[relay] && (enough || supplier->failures < FAILURES_MAX))
            soonest = min_int64(soonest, allowance_ms(pager, supplier, enough));
        else if (!enough && !has_answered(flight, relay) && supplier->failures < FAILURES_MAX)
            soonest = min_int64(soonest, supplier->rests_until - clock_ms());
    }
    return soonest;
}

/* A relay is given up only in the round after its time ran out, once the mailbox has been read. */
static void charge_wait(struct pager *pager, const struct flight *flight, int64_t waited_ms)
{
    bool enough = has_enough_answers(pager, flight);
    for (size_t relay = 0; relay < pager->office->relay_count; relay++) {
        struct supplier *supplier = &pager->suppliers[relay];
        if (!flight->tickets[relay])
            continue;
        bool was_overdue = allowance_ms(pager, supplier, enough) <= 0;
        supplier->quiet_ms += waited_ms;
        supplier->owing_ms += waited_ms;
        supplier->behind_ms += enough ? waited_ms : 0;
        if (was_overdue)
            give_rest(pager, relay);
    }
}

static bool await_answers(struct pager *pager, const struct flight *flight,
                          struct patience patience, struct error *error)
{
    int64_t due_ms = due_in_ms(pager, flight);
    if (due_ms == NEVER)
        return failf(error, ERROR_TOO_FEW_ANSWERS,
                     _("Only %zu of %zu relays answered for block %lld. Try again later."),
                     relay_set_count(flight->page.answered), pager->office->relay_count,
                     (long long)flight->page.first);
    int64_t before = clock_ms();
    struct message message;
    bool heard = net_wait(pager->mailbox, patience_within(patience, due_ms), &message);
    charge_wait(pager, flight, clock_ms() - before);
    if (heard)
        take_message(pager, &message);
    return true;
}

/*
 * A relay whose list differs is asked for the blocks. Relays cut their answers, so one that sent
 * some of the heights is asked for the rest. One that then sends none has lost them or withholds
 * them, and from then on is believed only what it sends.
 */
static bool reopen_if_unsettled(struct pager *pager, struct flight *flight)
{
    struct stream_page *page = &flight->page;
    relay_set before = page->answered;
    for (size_t relay = 0; relay < pager->office->relay_count; relay++) {
        int64_t heights[PAGE_HEIGHTS];
        size_t lacking = stream_page_lacking(page, relay, heights);
        if (page->listed >> relay & 1)
            stream_page_settle_list(page, relay);
        else if (lacking > 0 && lacking < flight->asked[relay])
            page->answered &= ~(1U << relay);
        else if (lacking > 0 && has_answered(flight, relay))
            pager->suppliers[relay].can_list = false;
    }
    return page->answered != before;
}

bool pager_next(struct pager *pager, struct patience patience, struct stream_page *page,
                struct error *error)
{
    struct flight *front = &pager->flights[pager->front];
    while (!patience_is_over(patience)) {
        questions_drain(pager->reader); /* for a slow relay's first answer */
        struct message message;
        while (net_poll(pager->mailbox, &message))
            take_message(pager, &message);
        for (size_t i = 0; i < PAGES_AT_ONCE; i++)
            advance(pager, &pager->flights[(pager->front + i) % PAGES_AT_ONCE]);
        if (!front->is_with_judges) {
            if (!await_answers(pager, front, patience, error))
                return false;
            continue;
        }
        /* The mailbox is read meanwhile, or the relays would stall and a core stand idle. */
        if (!judges_await(pager->judges, &front->page))
            continue;
        front->is_with_judges = false;
        if (reopen_if_unsettled(pager, front))
            continue;
        *page = front->page;
        *front = (struct flight){0};
        pager->front = (pager->front + 1) % PAGES_AT_ONCE;
        advance(pager, front);
        return true;
    }
    return fail_to_wait(patience, error);
}
