#include "reader/prove/discover.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/wire/query.h"
#include "reader/ask/sources.h"
#include "reader/prove/dig.h"
#include "reader/prove/directory.h"
#include "reader/prove/intake.h"
#include "store/forks.h"

enum {
    FIRST_BLOCK_LIMIT = 20
};

/* What the hints have shown, for when block 1 isn't among it. */
struct hint_search {
    struct reader *reader;
    struct sources hints;
    bool has_proposer;
    struct key proposer;
    bool saw_other_genesis;
    bool answered;
    struct error why; /* if none has answered */
};

static bool is_other_genesis(const struct pin *pin, const struct event *event)
{
    struct pin other = {pin->id, block_digest(event)};
    if (event->kind != KIND_BLOCK || pin_equal(pin, &other))
        return false;
    SCOPED(judgement) judgement = block_verify_first(&other, event);
    return judgement.verdict == BLOCK_VALID;
}

static void look_through(struct hint_search *search, const struct question *question)
{
    const struct pin *pin = &search->reader->link.pin;
    for (size_t i = 0; i < question->answer_count; i++) {
        const struct relay_answer *answer = &question->answers[i];
        search->answered |= answer->state == ANSWER_GIVEN;
        for (size_t j = 0; answer->state != ANSWER_OWED && j < answer->events.count; j++) {
            const struct event *event = answer->events.items[j];
            if (!search->has_proposer)
                search->has_proposer = act_is_found(event, &pin->id, &search->proposer);
            if (!search->saw_other_genesis)
                search->saw_other_genesis = is_other_genesis(pin, event);
        }
    }
}

static bool has_first_block(struct reader *reader)
{
    return evidence_tip(&reader->evidence) > 0;
}

static bool fail_for_hints(const struct question *question, struct patience patience,
                           struct error *error)
{
    for (size_t i = 0; i < question->answer_count; i++)
        if (question->answers[i].fault != FAULT_ADDRESS)
            return question_fail(question, 1, patience, error);
    return failf(error, ERROR_ADDRESS_REFUSED,
                 _("The link's relays aren't at public addresses, so Krog won't connect to them. "
                   "For a circle on this machine, add --allow-local."));
}

/* One relay is enough, since the digest is pinned. It stops early at news of the proposer. */
static bool ask_hints(struct hint_search *search, const struct filter *filters, size_t count,
                      struct patience patience, struct error *error)
{
    struct reader *reader = search->reader;
    bool had_proposer = search->has_proposer;
    OWNED(question) *question = question_new(reader, &search->hints, filters, count, count);
    question->use = USE_ALL;
    for (size_t given = 1; question_await(question, given, patience); given++) {
        look_through(search, question);
        if (!intake_answers(reader, error))
            return false;
        if (has_first_block(reader) || search->has_proposer != had_proposer)
            return true;
    }
    if (!search->answered)
        fail_for_hints(question, patience, &search->why);
    if (had_proposer && dig_is_needed(question, 0, 1))
        return dig(question, 0, 1, patience, error) || has_first_block(reader);
    return true;
}

/* Anyone can bury block 1 under junk, but not among the events of its own author. */
static bool search_hints(struct hint_search *search, struct patience patience, struct error *error)
{
    const struct digest *circle = &search->reader->link.pin.id;
    const int64_t first = 1;
    struct filter filters[] = {query_heights(circle, &first, 1, FIRST_BLOCK_LIMIT),
                               query_event(circle)};
    bool asked = ask_hints(search, filters, ARRAY_LEN(filters), patience, error);
    if (asked && !has_first_block(search->reader) && search->has_proposer) {
        filter_add_author(&filters[0], &search->proposer);
        filters[0].limit = FILTER_LIMIT_MAX;
        asked = ask_hints(search, filters, 1, patience, error);
    }
    for (size_t i = 0; i < ARRAY_LEN(filters); i++)
        filter_clear(&filters[i]);
    return asked;
}

static bool find_first_block(struct reader *reader, struct patience patience, struct error *error)
{
    struct hint_search search = {
        .reader = reader,
        .hints = sources_unlisted(reader, reader->link.hints, reader->link.hint_count),
    };
    if (!has_first_block(reader) && !search_hints(&search, patience, error))
        return false;
    if (!has_first_block(reader)) {
        search.hints = directory_find(reader, patience);
        if (search.hints.count > 0 && !search_hints(&search, patience, error))
            return false;
    }

    if (has_first_block(reader))
        return reader_office(reader) || fail_as_broken(reader, 1, error);
    if (search.saw_other_genesis)
        return fail(error, ERROR_WRONG_GENESIS);
    if (search.answered)
        return patience_is_over(patience) ? fail_to_wait(patience, error)
                                          : fail(error, ERROR_CIRCLE_NOT_FOUND);
    return fail_as(error, &search.why);
}

bool discover_circle(struct reader *reader, struct patience patience, struct error *error)
{
    reader_load_offices(reader);
    if (!forks_check(&reader->evidence, error))
        return false;
    if (!reader->net)
        return fail(error, ERROR_OFFLINE);
    return reader_office(reader) || find_first_block(reader, patience, error);
}

struct filter discover_roles_filter(struct reader *reader)
{
    struct filter filter = query_roles(&reader->link.pin.id, FILTER_LIMIT_MAX);
    filter.since = reader_office(reader)->at;
    reader_add_signers(reader, &filter, INT64_MAX);
    return filter;
}

static bool seek_succession(struct reader *reader, struct sources sources, struct patience patience,
                            struct error *error)
{
    SCOPED(filter) roles = discover_roles_filter(reader);
    OWNED(question) *question = question_new(reader, &sources, &roles, 1, 1);
    question->use = USE_KNOWN;
    for (size_t given = 1; !reader->succession.event && question_await(question, given, patience);
         given++)
        if (!intake_answers(reader, error))
            return false;
    if (reader->succession.event)
        reader->succession.witnessed_by = sources;
    return true;
}

bool discover_elsewhere(struct reader *reader, struct patience patience, struct error *error)
{
    struct sources hints = sources_unlisted(reader, reader->link.hints, reader->link.hint_count);
    if (!seek_succession(reader, hints, patience, error))
        return false;
    return reader->succession.event ||
           seek_succession(reader, directory_find(reader, patience), patience, error);
}

/*
 * Retired signers could forge a change below the real one, and list relays of their own in it. So
 * the relays that brought it are asked for a rival before it is believed, and the new ones after.
 */
bool discover_succeed(struct reader *reader, size_t answered, struct patience patience,
                      struct error *error)
{
    struct succession *succession = &reader->succession;
    while (succession->event) {
        int64_t height = succession->judgement.head.height;
        SCOPED(filter) rivals = query_heights(&reader->link.pin.id, &height, 1, FILTER_LIMIT_MAX);
        reader_add_signers(reader, &rivals, height);
        bool elsewhere = succession->witnessed_by.count > 0;
        struct sources sources = elsewhere ? succession->witnessed_by : sources_listed(reader);
        size_t needed = min_size(answered, office_answers_needed(reader_office(reader)));
        needed = elsewhere ? 1 : max_size(needed, 1);

        OWNED(question) *question = question_new(reader, &sources, &rivals, 1, 1);
        if (!question_await(question, needed, patience))
            return question_fail(question, needed, patience, error);
        if (!elsewhere)
            question_await_most(question, patience);
        question_linger(question, patience);
        question->use = USE_ALL;
        if (!intake_answers(reader, error) ||
            (dig_is_needed(question, 0, needed) && !dig(question, 0, needed, patience, error)))
            return false;
        if (succession->judgement.head.height == height)
            return intake_succession(reader, error);
    }
    return true;
}
