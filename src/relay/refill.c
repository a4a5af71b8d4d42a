#include "relay/refill.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/act.h"
#include "core/ledger/block.h"
#include "core/nostr/event.h"
#include "core/wire/query.h"
#include "net/client/compare.h"

enum {
    ANSWER_MS = 6000,
    PAGE_SIZE = 100, /* that any relay gives */
    TIPS_ASKED = 5,
    BARREN_PAGES_MAX = 40,
    COMPARED_MAX = 200000,
    SOURCES_MAX = 64
};

/* One relay to copy from. Once it has failed, every step does nothing. */
struct refill_source {
    const struct refill *refill;
    const struct url *url;
    struct mailbox *mailbox;
    enum fault fault;
    bool lacks_nip77;
    struct error *trouble; /* of our own disk */
};

static bool is_sound(const struct refill_source *source)
{
    return !source->fault && !source->trouble->code;
}

/* Adds the answer's events to the page, even if it then fails. */
static enum fault ask(struct refill_source *source, const struct filter *filter,
                      struct event_list *page)
{
    struct cancel *cancel = source->refill->cancel;
    net_ticket ticket = net_query(source->mailbox, source->url, filter, 1);
    for (struct patience patience = patience_for(ANSWER_MS, cancel);;) {
        SCOPED(message) message = {0};
        if (!net_wait(source->mailbox, patience, &message))
            break;
        if (message.type != MESSAGE_EVENT)
            return message.fault;
        if (page->count < filter->limit && filter_matches(filter, message.event)) {
            event_list_add(page, TAKE(message.event));
            patience = patience_for(ANSWER_MS, cancel);
        }
    }
    net_close(source->mailbox, ticket);
    return FAULT_SILENT;
}

static int64_t sequence_of(const struct event *event)
{
    int64_t height = 0;
    const char *scoped = tags_text(event_tags(event), "h");
    const char *colon = scoped ? strchr(scoped, ':') : NULL;
    return colon && text_to_int(colon + 1, JSON_INT_MAX, &height) ? height : 0;
}

static int compare_heights(const void *a, const void *b)
{
    int64_t left = sequence_of(*(struct event *const *)a);
    int64_t right = sequence_of(*(struct event *const *)b);
    return (left > right) - (left < right);
}

/* What came of one request. */
struct refill_haul {
    size_t count;
    size_t held; /* by our relay, now */
    int64_t oldest;
};

/* Blocks go in by height, so that each office is known before it is needed. */
static struct refill_haul copy_page(struct refill_source *source, const struct filter *filter)
{
    struct refill_haul haul = {.oldest = INT64_MAX};
    SCOPED(event_list) page = {0};
    if (!is_sound(source))
        return haul;
    source->fault = ask(source, filter, &page);
    array_sort(page.items, page.count, sizeof *page.items, compare_heights);
    if (writer_copy(source->refill->writer, page.items, page.count, &haul.held, source->trouble))
        haul.count = page.count;
    for (size_t i = 0; i < page.count; i++)
        haul.oldest = min_int64(haul.oldest, page.items[i]->created_at);
    return haul;
}

/* Back by time. What passes a page within one second is left to the node's repair. */
static void copy_by_pages(struct refill_source *source, struct filter *filter)
{
    filter->limit = PAGE_SIZE;
    for (size_t barren = 0; barren < BARREN_PAGES_MAX;) {
        struct refill_haul haul = copy_page(source, filter);
        if (haul.count < PAGE_SIZE || haul.oldest <= 1)
            return;
        barren += haul.held == 0;
        filter->until = haul.oldest - (haul.oldest == filter->until);
    }
}

/* By NIP-77, so that it costs only what is missing. False if the relay can't do that. */
static bool copy_difference(struct refill_source *source, struct filter *filter)
{
    const struct refill *refill = source->refill;
    struct shelf shelf = shelf_of(refill->db);
    filter->limit = COMPARED_MAX;
    SCOPED(sieve) sieve = sieve_of(&shelf.key, filter);
    SCOPED(shelf_search) ours = {0};
    search_step(&ours, &shelf, &sieve, clock_now(), SIZE_MAX);
    negentropy_set_sort(&ours.found);
    SCOPED(negentropy_difference) difference = {0};
    if (ours.found.count == COMPARED_MAX ||
        compare_with_relay(source->mailbox, source->url, filter, &ours.found, refill->cancel,
                           &difference))
        return false;
    for (size_t first = 0; first < difference.only_theirs_count; first += FILTER_VALUES_MAX) {
        SCOPED(filter) missing = {.limit = FILTER_VALUES_MAX};
        for (size_t i = first;
             i < min_size(difference.only_theirs_count, first + FILTER_VALUES_MAX); i++)
            filter_add_id(&missing, &difference.only_theirs[i]);
        copy_page(source, &missing);
    }
    return true;
}

static void copy_all(struct refill_source *source, struct filter *filter)
{
    if (!is_sound(source))
        return;
    source->lacks_nip77 = source->lacks_nip77 || !copy_difference(source, filter);
    if (source->lacks_nip77)
        copy_by_pages(source, filter);
}

/* Anyone can bury a height under junk, so events are asked for by who may have signed them. */
static void add_authors(const struct refill_source *source, struct filter *filter, enum role role)
{
    size_t count;
    AUTO_FREE struct key *keys =
        hosted_keys(source->refill->db, &source->refill->circle, role, &count);
    for (size_t i = 0; i < count && count <= FILTER_VALUES_MAX; i++)
        filter_add_author(filter, &keys[i]);
}

static void copy_first_block(struct refill_source *source)
{
    const struct pin *pin = &source->refill->circle.pin;
    SCOPED(filter) found = query_event(&pin->id);
    SCOPED(filter) first = query_heights(&pin->id, (int64_t[]){1}, 1, PAGE_SIZE);
    SCOPED(event_list) acts = {0};
    struct key proposer;
    source->fault = ask(source, &found, &acts);
    if (acts.count > 0 && act_is_found(acts.items[0], &pin->id, &proposer))
        filter_add_author(&first, &proposer);
    if (copy_page(source, &first).held == 0 && !source->fault)
        source->fault = FAULT_NOT_KEPT;
    copy_page(source, &found);
}

/* Goes on from the first gap, until a short page brings no new signer to ask for. */
static void climb(struct refill_source *source)
{
    const struct hosted_circle *circle = &source->refill->circle;
    size_t signers = 0;
    bool was_full = true;
    for (int64_t gap = 0; is_sound(source);) {
        int64_t heights[PAGE_SIZE] = {
            hosted_first_gap(source->refill->db, circle, max_int64(gap, 1))};
        for (size_t i = 1; i < PAGE_SIZE; i++)
            heights[i] = heights[i - 1] + 1;
        SCOPED(filter) page = query_heights(&circle->pin.id, heights, PAGE_SIZE, 2L * PAGE_SIZE);
        add_authors(source, &page, ROLE_SIGNER);
        if (heights[0] == gap || (!was_full && page.author_count == signers))
            return;
        gap = heights[0];
        signers = page.author_count;
        was_full = copy_page(source, &page).count >= PAGE_SIZE;
    }
}

/* Gives the highest block that is known to exist. The tip shows a gap that stopped the climb. */
static int64_t copy_blocks(struct refill_source *source)
{
    const struct hosted_circle *circle = &source->refill->circle;
    climb(source);
    SCOPED(filter) tip = query_tip(&circle->pin.id, TIPS_ASKED);
    add_authors(source, &tip, ROLE_SIGNER);
    copy_page(source, &tip);
    int64_t highest = hosted_height(source->refill->db, circle);
    climb(source);
    return highest;
}

static void copy_circle_events(struct refill_source *source)
{
    static const int kinds[] = {
        KIND_RECORD, KIND_HEAD,      KIND_SEAL, KIND_SNAPSHOT,         KIND_QUOTE,  KIND_REFERENCE,
        KIND_ACT,    KIND_STATEMENT, KIND_HOME, KIND_APPLICATION_DATA, KIND_LISTING};
    struct hex_text id = digest_hex(&source->refill->circle.pin.id);
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        SCOPED(filter) filter = {0};
        filter_add_kind(&filter, kinds[i]);
        filter_add_tag(&filter, kinds[i] == KIND_RECORD ? 'd' : 'c', id.text);
        copy_all(source, &filter);
    }
    SCOPED(filter) of_nodes = {0};
    filter_add_kind(&of_nodes, KIND_APPLICATION_DATA);
    add_authors(source, &of_nodes, ROLE_SIGNER);
    add_authors(source, &of_nodes, ROLE_CIRCLE_KEY);
    if (of_nodes.author_count > 0)
        copy_all(source, &of_nodes);
}

static void copy_members_events(struct refill_source *source)
{
    size_t count;
    AUTO_FREE struct key *members =
        hosted_keys(source->refill->db, &source->refill->circle, ROLE_MEMBER, &count);
    for (size_t first = 0; first < count && is_sound(source); first += FILTER_VALUES_MAX) {
        SCOPED(filter) theirs = {0};
        SCOPED(filter) wraps = {0};
        filter_add_kind(&theirs, KIND_PROFILE);
        filter_add_kind(&theirs, KIND_INBOX);
        filter_add_kind(&theirs, KIND_DELETION);
        filter_add_kind(&wraps, KIND_WRAP);
        for (size_t i = first; i < min_size(count, first + FILTER_VALUES_MAX); i++) {
            filter_add_author(&theirs, &members[i]);
            filter_add_tag(&wraps, 'p', key_hex(&members[i]).text);
        }
        copy_all(source, &theirs);
        /* Some relays give wraps only to their receivers. */
        struct refill_source optional = *source;
        copy_all(&optional, &wraps);
    }
}

/* A box doesn't answer for a partner that it doesn't host, but sends what it holds. */
static void copy_reliances(struct refill_source *source)
{
    size_t count;
    AUTO_FREE struct reliance *missing =
        hosted_missing_reliances(source->refill->db, &source->refill->circle, &count);
    for (size_t first = 0; first < count && is_sound(source); first += PAGE_SIZE) {
        SCOPED(filter) quotes = {.limit = PAGE_SIZE};
        SCOPED(filter) blocks = {.limit = FILTER_LIMIT_MAX};
        filter_add_kind(&blocks, KIND_BLOCK);
        for (size_t i = first; i < min_size(count, first + PAGE_SIZE); i++) {
            if (missing[i].height == 0)
                filter_add_id(&quotes, &missing[i].digest);
            else
                filter_add_tag(
                    &blocks, 'h',
                    tag_scoped(&missing[i].partner, tag_number(missing[i].height).text).text);
        }
        if (quotes.id_count > 0)
            copy_page(source, &quotes);
        struct refill_source optional = *source;
        if (blocks.tag_count > 0)
            copy_page(&optional, &blocks);
    }
}

struct refill_sources {
    struct url urls[SOURCES_MAX];
    size_t count;
};

static void add_source(struct refill_sources *sources, const struct url *url)
{
    for (size_t i = 0; i < sources->count; i++)
        if (url_equal(&sources->urls[i], url))
            return;
    if (sources->count < SOURCES_MAX)
        sources->urls[sources->count++] = *url;
}

static void add_listed(struct refill_sources *sources, const struct refill *refill)
{
    OWNED(office) *office = hosted_office(refill->db, &refill->circle);
    for (size_t i = 0; office && i < office->relay_count; i++)
        add_source(sources, &office->relays[i].url);
}

bool refill_run(const struct refill *refill, struct error *error)
{
    AUTO_FREE struct refill_sources *sources = xcalloc(1, sizeof *sources);
    struct link link;
    if (hosted_link(refill->db, &refill->circle, &link))
        for (size_t i = 0; i < link.hint_count; i++)
            add_source(sources, &link.hints[i]);
    add_listed(sources, refill);

    OWNED(mailbox) *mailbox = mailbox_new(refill->net, refill->circle.allow_local);
    struct error trouble = {0};
    enum fault first_fault = FAULT_NONE;
    bool has_copied = false;
    int64_t highest = 0;
    for (size_t i = 0; i < sources->count && !trouble.code; i++) {
        struct refill_source source = {refill, &sources->urls[i], mailbox, .trouble = &trouble};
        copy_first_block(&source);
        highest = max_int64(highest, copy_blocks(&source));
        if (refill->circle.hosting != HOSTING_POLICY_ONLY) {
            copy_circle_events(&source);
            copy_members_events(&source);
            copy_reliances(&source);
        }
        has_copied |= is_sound(&source);
        first_fault = i == 0 ? source.fault : first_fault;
        add_listed(sources, refill);
    }
    int64_t gap = hosted_first_gap(refill->db, &refill->circle, 1);
    if (cancel_is_raised(refill->cancel))
        return fail(error, ERROR_CANCELLED);
    if (trouble.code || !db_check(refill->db, &trouble))
        return fail_as(error, &trouble);
    if (!has_copied)
        return failf(error, ERROR_CIRCLE_NOT_FOUND,
                     _("No relay of the link gives the circle yet, such as %s. %s Check that the "
                       "circle's first box runs."),
                     sources->urls[0].text,
                     first_fault == FAULT_NOT_KEPT ? _("It doesn't hold block 1.")
                                                   : fault_text(first_fault));
    return gap > highest ||
           failf(error, ERROR_INCOMPLETE,
                 _("Block %lld is missing from the relays that answered. Wait for the others."),
                 (long long)gap);
}
