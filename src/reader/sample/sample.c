#include "reader/sample/sample.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/snapshot.h"
#include "core/wire/query.h"
#include "reader/ask/state.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"

#include <sodium.h>

enum {
    SILENCE_MS = 6000,
    SECOND_CHANCE_MS = 500, /* for the newest, which may be on their way */
    ITEMS_AT_ONCE = 25,
    NEWEST_SEALS = 20,
    BLOCKS_A_SEAL = 4
};

struct item {
    enum kind kind;
    int64_t number;    /* a height, a day, or a chunk's index */
    relay_set holders; /* by their places in the sample */
};

struct sampling {
    struct reader *reader;
    struct sample *sample;
    struct patience patience;
    struct seal newest; /* all 0 if there is none */
    struct item *items;
    size_t count;
    struct snapshot *snapshots[RELAYS_MAX + ARCHIVES_MAX]; /* by relay, if every chunk is drawn */
};

static void sampling_clear(struct sampling *sampling)
{
    free(sampling->items);
    for (size_t i = 0; i < ARRAY_LEN(sampling->snapshots); i++)
        snapshot_release(&sampling->snapshots[i]);
}

/* Adds different numbers from `first` to `last`, by Floyd's method, and says how many. */
static size_t draw(struct sampling *sampling, enum kind kind, int64_t first, int64_t last,
                   size_t wanted)
{
    size_t before = sampling->count;
    for (int64_t top = max_int64(first, last - (int64_t)wanted + 1); top <= last; top++) {
        int64_t number =
            first + randombytes_uniform((uint32_t)min_int64(top - first + 1, UINT32_MAX));
        for (size_t i = before; i < sampling->count; i++)
            if (sampling->items[i].number == number)
                number = top;
        ARRAY_PUSH(sampling->items, sampling->count, ((struct item){kind, number, 0}));
    }
    return sampling->count - before;
}

static bool read_seal(struct reader *reader, const struct event *event, struct seal *seal)
{
    return seal_verify(seal, event, reader_office_at(reader, seal_claimed_height(event) + 1));
}

static bool draw_all(struct sampling *sampling, size_t size, struct error *error)
{
    struct reader *reader = sampling->reader;
    struct sample *sample = sampling->sample;
    int64_t tip;
    if (!blocks_find_tip(reader, sampling->patience, &tip, error))
        return false;
    sample->blocks = draw(sampling, KIND_BLOCK, 1, tip, size);

    SCOPED(filter) filter = query_newest_seals(&reader->link.pin.id, NEWEST_SEALS);
    reader_add_signers(reader, &filter, tip);
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, sampling->patience, &found, error))
        return false;
    struct seal seal;
    for (size_t i = 0; i < found.count; i++)
        if (read_seal(reader, found.items[i], &seal) && seal.until > sampling->newest.until)
            sampling->newest = seal;
    if (sampling->newest.until == 0)
        return true;

    const struct office *first = reader_office_at(reader, 1);
    OWNED(zone) *zone = zone_load(first->tz, error);
    if (!zone)
        return false;
    size_t few = (size + BLOCKS_A_SEAL - 1) / BLOCKS_A_SEAL;
    sample->seals = draw(sampling, KIND_SEAL, day_of(zone, first->morning, first->at).number,
                         sampling->newest.name.day.number, few);
    sample->chunks =
        draw(sampling, KIND_SNAPSHOT, 0, (int64_t)sampling->newest.chunk_count - 1, few);
    return true;
}

/* The tag that finds it, whose name is one letter. */
static struct tag_text tag_of(const struct sampling *sampling, const struct item *item, char *name)
{
    const struct digest *circle = &sampling->reader->link.pin.id;
    *name = (char)(item->kind == KIND_BLOCK ? 'h' : item->kind == KIND_SEAL ? 'm' : 'i');
    if (item->kind == KIND_SNAPSHOT)
        return snapshot_chunk_name(circle, sampling->newest.name.day, (size_t)item->number);
    return tag_scoped(circle, item->kind == KIND_BLOCK ? tag_number(item->number).text
                                                       : day_text((struct day){item->number}).text);
}

/* Marks the item that the event is a true copy of. A block is stored, so that a fork shows. */
static bool judge(const struct sampling *sampling, struct item *items, size_t count, size_t relay,
                  const struct event *event, struct error *error)
{
    struct reader *reader = sampling->reader;
    for (struct item *item = items; item < items + count; item++) {
        char name[2] = "";
        struct tag_text value = tag_of(sampling, item, name);
        if (event->kind != (int)item->kind ||
            !text_equal(tags_text(event_tags(event), name), value.text))
            continue;
        struct seal seal;
        enum block_verdict verdict = BLOCK_NOISE;
        if (item->kind == KIND_BLOCK && !reader_take(reader, event, &verdict, error))
            return false;
        if (verdict == BLOCK_VALID ||
            (item->kind == KIND_SEAL && read_seal(reader, event, &seal)) ||
            (item->kind == KIND_SNAPSHOT && event_keeps_rules(event, KIND_SNAPSHOT) &&
             witness_wrote(event, reader_office_at(reader, sampling->newest.last_height + 1))))
            item->holders |= 1U << relay;
        if (item->kind == KIND_SNAPSHOT && sampling->snapshots[relay])
            snapshot_add(sampling->snapshots[relay], event);
    }
    return true;
}

/* Asks for those of some items of one kind that the relay hasn't given. 0 if there are none. */
static net_ticket ask(const struct sampling *sampling, struct mailbox *mailbox,
                      const struct item *items, size_t count, size_t relay)
{
    SCOPED(filter) filter = {.limit = FILTER_LIMIT_MAX};
    for (size_t i = 0; i < count; i++) {
        char name;
        struct tag_text value = tag_of(sampling, &items[i], &name);
        if (!(items[i].holders >> relay & 1))
            filter_add_tag(&filter, name, value.text);
    }
    if (filter.tag_count == 0 || sampling->sample->relays[relay].fault)
        return 0;
    filter_add_kind(&filter, (int)items->kind);
    reader_add_signers(sampling->reader, &filter, 1);
    return net_query(mailbox, &sampling->sample->relays[relay].url, &filter, 1);
}

static bool ask_all(const struct sampling *sampling, struct item *items, size_t count,
                    struct error *error)
{
    struct sample *sample = sampling->sample;
    OWNED(mailbox) *mailbox = reader_new_mailbox(sampling->reader, error);
    if (!mailbox)
        return false;
    net_ticket tickets[ARRAY_LEN(sample->relays)] = {0};
    size_t owed = 0;
    int64_t start = clock_ms();
    for (size_t relay = 0; relay < sample->relay_count; relay++) {
        tickets[relay] = ask(sampling, mailbox, items, count, relay);
        owed += tickets[relay] != 0;
    }
    while (owed > 0) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience_within(sampling->patience, SILENCE_MS), &message))
            break;
        size_t relay = 0;
        while (tickets[relay] != message.ticket)
            relay++;
        if (sample->relays[relay].round_trip_ms < 0 && !message.fault)
            sample->relays[relay].round_trip_ms = clock_ms() - start;
        if (message.type != MESSAGE_EVENT) {
            sample->relays[relay].fault = message.fault;
            tickets[relay] = 0;
            owed--;
        } else if (!judge(sampling, items, count, relay, message.event, error)) {
            return false;
        }
    }
    for (size_t relay = 0; relay < sample->relay_count; relay++)
        if (tickets[relay])
            sample->relays[relay].fault = FAULT_SILENT;
    return !patience_is_over(sampling->patience) || fail_to_wait(sampling->patience, error);
}

/* Only all chunks together can be held against the seal's root. If they miss it, none counts. */
static void check_root(const struct sampling *sampling, size_t relay)
{
    struct item *end = sampling->items + sampling->count;
    struct item *chunks = end - sampling->sample->chunks;
    for (const struct item *item = chunks; item < end; item++)
        if (!(item->holders >> relay & 1))
            return;
    OWNED(tree) *tree = snapshot_tree(sampling->snapshots[relay], NULL);
    for (struct item *item = chunks; item < end && !tree; item++)
        item->holders &= ~(1U << relay);
}

/* One round over all items. `is_whole` says whether each relay that answers has given each. */
static bool go_round(const struct sampling *sampling, bool *is_whole, struct error *error)
{
    struct item *end = sampling->items + sampling->count;
    for (struct item *first = sampling->items, *next = first; first < end; first = next) {
        while (next < end && next < first + ITEMS_AT_ONCE && next->kind == first->kind)
            next++;
        if (!ask_all(sampling, first, (size_t)(next - first), error))
            return false;
    }
    *is_whole = true;
    for (size_t i = 0; i < sampling->sample->relay_count; i++) {
        struct sampled_relay *relay = &sampling->sample->relays[i];
        if (sampling->snapshots[i])
            check_root(sampling, i);
        relay->held = 0;
        relay->first_lacking = 0;
        for (const struct item *item = sampling->items; item < end; item++) {
            if (item->holders >> i & 1)
                relay->held++;
            else if (item->kind == KIND_BLOCK && !relay->fault &&
                     (relay->first_lacking == 0 || item->number < relay->first_lacking))
                relay->first_lacking = item->number;
        }
        *is_whole &= relay->fault || relay->held == sampling->count;
    }
    return true;
}

static bool record(struct db *db, const struct sample *sample, struct error *error)
{
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < sample->relay_count; i++) {
        const struct sampled_relay *relay = &sample->relays[i];
        struct relay_tally answered = {1, 1, (int64_t)sample->asked, (int64_t)relay->held,
                                       relay->round_trip_ms};
        tally_store(db, &relay->url, relay->fault ? &(struct relay_tally){.calls = 1} : &answered);
    }
    return db_commit(db, error);
}

bool sample_take(struct reader *reader, size_t size, struct patience patience,
                 struct sample *sample, struct error *error)
{
    *sample = (struct sample){0};
    SCOPED(sampling) sampling = {.reader = reader, .sample = sample, .patience = patience};
    if (!draw_all(&sampling, size, error) || !sampling.items)
        return false;
    sample->asked = sampling.count;

    const struct office *office = reader_office(reader);
    struct archives archives = archives_of(office);
    for (size_t i = 0; i < office->relay_count + archives.count; i++) {
        bool is_listed = i < office->relay_count;
        sample->relays[sample->relay_count++] = (struct sampled_relay){
            .url = is_listed ? office->relays[i].url : archives.urls[i - office->relay_count],
            .operator_name = is_listed ? office->relays[i].operator_name : NULL,
            .round_trip_ms = -1,
        };
        if (sample->chunks > 0 && sample->chunks == sampling.newest.chunk_count)
            sampling.snapshots[i] = snapshot_new(
                &sampling.newest, reader_office_at(reader, sampling.newest.last_height + 1));
    }
    bool is_whole;
    if (!go_round(&sampling, &is_whole, error))
        return false;
    if (!is_whole)
        patience_sleep(patience, SECOND_CHANCE_MS);
    return (is_whole || go_round(&sampling, &is_whole, error)) &&
           record(reader->evidence.db, sample, error);
}

char *sample_text(const struct sample *sample, const struct sampled_relay *relay)
{
    if (relay->fault)
        return xstrdup(fault_text(relay->fault));
    if (relay->first_lacking > 0)
        return xasprintf(_("holds %zu of %zu, and lacks block %lld"), relay->held, sample->asked,
                         (long long)relay->first_lacking);
    return xasprintf(_("holds %zu of %zu"), relay->held, sample->asked);
}
