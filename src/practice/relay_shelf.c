#include "practice/relay_shelf.h"

#include "base/memory.h"
#include "base/text.h"

#include <sodium.h>

enum {
    FIRST_SLOTS = 1024,
    KIND_CONTACTS = 3,
    REPLACEABLE_FIRST = 10000,
    REPLACEABLE_LAST = 19999,
    ADDRESSABLE_FIRST = 30000,
    ADDRESSABLE_LAST = 39999,
};

/* What an index is of. A tag's is its letter. */
enum facet {
    FACET_ALL = 256,
    FACET_ID,
    FACET_AUTHOR,
    FACET_KIND,
    FACET_PLACE
};

/* A keyed hash of a facet and a value, which stands for them: 64 secret bits don't collide. */
typedef uint64_t term;

/* Only its text and its terms are kept, which takes half the memory of a parsed event beside. */
struct shelved {
    int64_t created_at;
    size_t arrival;
    struct digest id;
    bool is_replaced;
    char *json;
    size_t term_count;
    term terms[]; /* sorted */
};

/* The events that have a term, oldest first. */
struct posting {
    term term;
    struct shelved **items;
    size_t count;
};

struct shelf {
    uint8_t key[crypto_shorthash_KEYBYTES];
    struct posting *slots; /* open addressing; a power of two, at most three quarters full */
    size_t slot_count;
    size_t used;
    size_t arrivals;
};

struct terms {
    term *items;
    size_t count;
};

static term term_of(const struct shelf *shelf, int facet, const void *value, size_t length)
{
    term hash;
    crypto_shorthash((uint8_t *)&hash, value, length, shelf->key);
    return hash + (term)facet;
}

static void terms_add(struct terms *terms, term item)
{
    ARRAY_PUSH(terms->items, terms->count, item);
}

static void terms_clear(struct terms *terms)
{
    free(terms->items);
}

static int compare_terms(const void *a, const void *b)
{
    term left = *(const term *)a;
    term right = *(const term *)b;
    return (left > right) - (left < right);
}

/* An empty one if nothing has the term. */
static struct posting *posting_of(const struct shelf *shelf, term wanted)
{
    size_t slot = wanted & (shelf->slot_count - 1);
    while (shelf->slots[slot].count > 0 && shelf->slots[slot].term != wanted)
        slot = (slot + 1) & (shelf->slot_count - 1);
    return &shelf->slots[slot];
}

static struct posting *everything(const struct shelf *shelf)
{
    return posting_of(shelf, term_of(shelf, FACET_ALL, "", 0));
}

struct shelf *shelf_new(void)
{
    struct shelf *shelf = xcalloc(1, sizeof *shelf);
    crypto_shorthash_keygen(shelf->key);
    shelf->slot_count = FIRST_SLOTS;
    shelf->slots = xcalloc(FIRST_SLOTS, sizeof *shelf->slots);
    return shelf;
}

void shelf_free(struct shelf *shelf)
{
    const struct posting *all = everything(shelf);
    for (size_t i = 0; i < all->count; i++) {
        free(all->items[i]->json);
        free(all->items[i]);
    }
    for (size_t i = 0; i < shelf->slot_count; i++)
        free(shelf->slots[i].items);
    free(shelf->slots);
    free(shelf);
}

static void grow(struct shelf *shelf)
{
    AUTO_FREE struct posting *old = shelf->slots;
    size_t old_count = shelf->slot_count;
    shelf->slot_count *= 2;
    shelf->slots = xcalloc(shelf->slot_count, sizeof *shelf->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].count > 0)
            *posting_of(shelf, old[i].term) = old[i];
}

/* How many of its events were made at or before the time. */
static size_t count_until(const struct posting *posting, int64_t time)
{
    size_t low = 0;
    size_t high = posting->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (posting->items[middle]->created_at <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void index_under(struct shelf *shelf, term key, struct shelved *shelved)
{
    if (4 * shelf->used >= 3 * shelf->slot_count)
        grow(shelf);
    struct posting *posting = posting_of(shelf, key);
    shelf->used += posting->count == 0;
    posting->term = key;
    size_t place = count_until(posting, shelved->created_at);
    ARRAY_PUSH(posting->items, posting->count, shelved);
    memmove(posting->items + place + 1, posting->items + place,
            (posting->count - 1 - place) * sizeof *posting->items);
    posting->items[place] = shelved;
}

static const char *identifier(const struct event *event)
{
    for (size_t i = 0; i < event->tag_count; i++)
        if (event->tags[i].count > 0 && text_equal(event->tags[i].values[0], "d"))
            return event->tags[i].count > 1 ? event->tags[i].values[1] : "";
    return "";
}

/* False unless the event competes with others for one place. */
static bool place_of(const struct shelf *shelf, const struct event *event, term *place)
{
    int kind = event->kind;
    bool is_addressable = kind >= ADDRESSABLE_FIRST && kind <= ADDRESSABLE_LAST;
    if (!is_addressable && kind != KIND_PROFILE && kind != KIND_CONTACTS &&
        (kind < REPLACEABLE_FIRST || kind > REPLACEABLE_LAST))
        return false;
    SCOPED(buf) name = {0};
    buf_addf(&name, "%d:%s:%s", kind, key_hex(&event->author).text,
             is_addressable ? identifier(event) : "");
    *place = term_of(shelf, FACET_PLACE, name.data, name.length);
    return true;
}

/* False if the one that holds the place keeps it. */
static bool take_place(const struct shelf *shelf, term place, const struct event *event)
{
    const struct posting *rivals = posting_of(shelf, place);
    if (rivals->count == 0)
        return true;
    struct shelved *holder = rivals->items[rivals->count - 1];
    holder->is_replaced = event->created_at > holder->created_at ||
                          (event->created_at == holder->created_at &&
                           memcmp(&event->id, &holder->id, DIGEST_SIZE) < 0);
    return holder->is_replaced;
}

static void add_terms_of(const struct shelf *shelf, const struct event *event, struct terms *terms)
{
    terms_add(terms, term_of(shelf, FACET_ALL, "", 0));
    terms_add(terms, term_of(shelf, FACET_ID, &event->id, DIGEST_SIZE));
    terms_add(terms, term_of(shelf, FACET_AUTHOR, &event->author, KEY_SIZE));
    terms_add(terms, term_of(shelf, FACET_KIND, &event->kind, sizeof event->kind));
    for (size_t i = 0; i < event->tag_count; i++) {
        const char **values = event->tags[i].values;
        if (event->tags[i].count > 1 && strlen(values[0]) == 1)
            terms_add(terms, term_of(shelf, values[0][0], values[1], strlen(values[1])));
    }
    array_sort(terms->items, terms->count, sizeof *terms->items, compare_terms);
}

enum shelving shelf_add(struct shelf *shelf, const struct event *event, const struct buf *json)
{
    if (posting_of(shelf, term_of(shelf, FACET_ID, &event->id, DIGEST_SIZE))->count > 0)
        return SHELVED_BEFORE;
    SCOPED(terms) terms = {0};
    term place;
    if (place_of(shelf, event, &place)) {
        if (!take_place(shelf, place, event))
            return SHELVED_OUTDATED;
        terms_add(&terms, place);
    }
    add_terms_of(shelf, event, &terms);

    struct shelved *shelved = xmalloc(sizeof *shelved + terms.count * sizeof(term));
    *shelved = (struct shelved){.created_at = event->created_at,
                                .arrival = shelf->arrivals++,
                                .id = event->id,
                                .json = xstrdup(buf_text(json))};
    for (size_t i = 0; i < terms.count; i++) {
        if (i > 0 && terms.items[i] == terms.items[i - 1])
            continue;
        shelved->terms[shelved->term_count++] = terms.items[i];
        index_under(shelf, terms.items[i], shelved);
    }
    return SHELVED_NEW;
}

/* A filter as lists of terms: a match has a term of each. */
struct conditions {
    struct terms *lists;
    size_t count;
};

static void conditions_clear(struct conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++)
        terms_clear(&conditions->lists[i]);
    free(conditions->lists);
}

static void require(struct conditions *conditions, struct terms any_of)
{
    array_sort(any_of.items, any_of.count, sizeof *any_of.items, compare_terms);
    if (any_of.count > 0)
        ARRAY_PUSH(conditions->lists, conditions->count, any_of);
}

static struct terms terms_of_values(const struct shelf *shelf, enum facet facet, const void *values,
                                    size_t count, size_t size)
{
    struct terms terms = {0};
    for (size_t i = 0; i < count; i++)
        terms_add(&terms, term_of(shelf, (int)facet, (const char *)values + i * size, size));
    return terms;
}

static struct conditions conditions_of(const struct shelf *shelf, const struct filter *filter)
{
    struct conditions all = {0};
    require(&all, terms_of_values(shelf, FACET_ALL, "", 1, 0));
    require(&all, terms_of_values(shelf, FACET_ID, filter->ids, filter->id_count, DIGEST_SIZE));
    require(&all,
            terms_of_values(shelf, FACET_AUTHOR, filter->authors, filter->author_count, KEY_SIZE));
    require(&all, terms_of_values(shelf, FACET_KIND, filter->kinds, filter->kind_count,
                                  sizeof *filter->kinds));
    for (size_t i = 0; i < filter->tag_count; i++) {
        const struct tag_filter *tag = &filter->tags[i];
        struct terms terms = {0};
        for (size_t k = 0; k < tag->count; k++)
            terms_add(&terms, term_of(shelf, tag->name, tag->values[k], strlen(tag->values[k])));
        require(&all, terms);
    }
    return all;
}

static bool has_any(const struct shelved *shelved, const struct terms *terms)
{
    for (size_t i = 0; i < shelved->term_count; i++)
        if (bsearch(&shelved->terms[i], terms->items, terms->count, sizeof(term), compare_terms))
            return true;
    return false;
}

static bool meets(const struct shelved *shelved, const struct conditions *conditions)
{
    for (size_t i = 0; i < conditions->count; i++)
        if (!has_any(shelved, &conditions->lists[i]))
            return false;
    return !shelved->is_replaced;
}

/* The condition that the fewest events meet. */
static struct terms narrowest(const struct shelf *shelf, const struct conditions *conditions)
{
    struct terms best = {0};
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < conditions->count; i++) {
        size_t events = 0;
        for (size_t k = 0; k < conditions->lists[i].count; k++)
            events += posting_of(shelf, conditions->lists[i].items[k])->count;
        if (events < fewest) {
            fewest = events;
            best = conditions->lists[i];
        }
    }
    return best;
}

static int compare_newest_first(const void *a, const void *b)
{
    const struct shelved *left = *(const struct shelved *const *)a;
    const struct shelved *right = *(const struct shelved *const *)b;
    if (left->created_at != right->created_at)
        return left->created_at < right->created_at ? 1 : -1;
    return (left->arrival < right->arrival) - (left->arrival > right->arrival);
}

static void keep_newest(struct shelved_list *list, size_t limit)
{
    array_sort(list->items, list->count, sizeof *list->items, compare_newest_first);
    size_t kept = 0;
    for (size_t i = 0; i < list->count && kept < limit; i++)
        if (kept == 0 || list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static void find_matches(const struct shelf *shelf, const struct filter *filter,
                         struct shelved_list *found)
{
    SCOPED(conditions) conditions = conditions_of(shelf, filter);
    struct terms walked = narrowest(shelf, &conditions);
    size_t limit = min_size(filter->limit, FILTER_LIMIT_MAX);
    for (size_t i = 0; i < walked.count; i++) {
        const struct posting *posting = posting_of(shelf, walked.items[i]);
        size_t enough = found->count + limit;
        size_t left = filter->until ? count_until(posting, filter->until) : posting->count;
        while (left-- > 0 && found->count < enough &&
               posting->items[left]->created_at >= filter->since)
            if (meets(posting->items[left], &conditions))
                ARRAY_PUSH(found->items, found->count, posting->items[left]);
    }
    keep_newest(found, limit);
}

void shelf_find(const struct shelf *shelf, const struct filter *filters, size_t count,
                struct shelved_list *found)
{
    for (size_t i = 0; i < count; i++) {
        struct shelved_list matches = {0};
        find_matches(shelf, &filters[i], &matches);
        for (size_t k = 0; k < matches.count; k++)
            ARRAY_PUSH(found->items, found->count, matches.items[k]);
        free(matches.items);
    }
    keep_newest(found, SIZE_MAX);
}

const char *shelved_json(const struct shelved *shelved)
{
    return shelved->json;
}
