#include "node/trade/remote.h"

#include "core/wire/query.h"
#include "reader/prove/blocks.h"
#include "store/evidence.h"

struct db *remote_scratch(struct error *error)
{
    static const struct migration steps[] = {{1, evidence_schema_1}};
    return db_open(":memory:", steps, ARRAY_LEN(steps), error);
}

struct reader *remote_reader(const struct node_setup *setup, struct db *db, const struct link *link,
                             struct patience patience, struct error *error)
{
    struct reader_setup reading = {
        .net = setup->net, .db = db, .link = link, .allow_local = setup->allow_local};
    OWNED(reader) *reader = reader_new(&reading, error);
    return reader && reader_discover(reader, patience, error) ? TAKE(reader) : NULL;
}

struct block *remote_final_block(struct reader *reader, int64_t height, struct patience patience,
                                 struct error *error)
{
    if (!blocks_await_final(reader, height, patience, error))
        return NULL;
    struct block *block = reader_block(reader, height);
    if (!block)
        error_set(error, ERROR_BROKEN);
    return block;
}

void findings_rest_on(struct findings *findings, struct reader *reader, const struct block *block)
{
    findings->leg = (struct leg){
        .circle = reader_office(reader)->pin,
        .digest = block->head.digest,
        .height = block->head.height,
    };
    findings->block = event_copy(block->event);
}

static const struct office *office_at_time(struct reader *reader, int64_t at)
{
    const struct office *office = reader_office(reader);
    while (office->at > at && office->height > 1)
        office = reader_office_at(reader, office->height);
    return office;
}

static enum error_code judge_quote(struct reader *reader, const struct event *event,
                                   const struct note *note, const struct currency *paid_in,
                                   struct findings *findings)
{
    const struct office *office = office_at_time(reader, event->created_at);
    struct quote quote;
    struct exchange exchange;
    struct amount arrives;
    if (!quote_verify(&quote, event, office, NULL))
        return ERROR_BAD_QUOTE;
    if (!quote_exchange(&exchange, &quote, paid_in, &office->currency))
        return ERROR_NO_RATE;
    if (!exchange_convert(&arrives, exchange, note->amount) ||
        arrives.minor != note->to_amount.minor)
        return ERROR_BAD_QUOTE;
    findings->quote = event_copy(event);
    findings->quote_expires = quote.expires;
    return ERROR_NONE;
}

bool remote_judge_price(struct reader *reader, const struct note *note,
                        const struct currency *paid_in, struct patience patience,
                        struct findings *findings, struct error *error)
{
    bool needs_quote = !currency_equal(paid_in, &reader_office(reader)->currency);
    findings->reason = needs_quote == note->has_quote ? ERROR_NONE : ERROR_BAD_QUOTE;
    if (!needs_quote || findings->reason)
        return true;

    SCOPED(filter) filter = query_event(&note->quote);
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, patience, &found, error) && found.count == 0)
        return false;
    findings->reason = found.count > 0
                           ? judge_quote(reader, found.items[0], note, paid_in, findings)
                           : ERROR_BAD_QUOTE;
    return true;
}

bool remote_seal(struct reader *reader, const struct event *event, struct seal *seal)
{
    int64_t height = seal_claimed_height(event);
    return height > 0 && seal_verify(seal, event, reader_office_at(reader, height + 1));
}
