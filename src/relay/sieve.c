#include "relay/sieve.h"

#include "base/memory.h"

#include <sodium.h>
#include <string.h>

enum {
    KIND_CONTACTS = 3,
    REPLACEABLE_FIRST = 10000,
    REPLACEABLE_LAST = 19999,
    ADDRESSABLE_FIRST = 30000,
    ADDRESSABLE_LAST = 39999,
};

/* What a term is of. A tag's is its letter. Terms are stored: only append. */
enum facet {
    FACET_ID = 256,
    FACET_AUTHOR,
    FACET_PLACE
};

static term term_of(const struct term_key *key, int facet, const void *value, size_t length)
{
    term hash;
    crypto_shorthash((uint8_t *)&hash, value, length, key->bytes);
    return hash + (term)facet;
}

term term_of_id(const struct term_key *key, const struct digest *id)
{
    return term_of(key, FACET_ID, id, DIGEST_SIZE);
}

term term_of_author(const struct term_key *key, const struct key *author)
{
    return term_of(key, FACET_AUTHOR, author, KEY_SIZE);
}

term term_of_tag(const struct term_key *key, char name, const char *value)
{
    return term_of(key, (uint8_t)name, value, strlen(value));
}

term term_of_place(const struct term_key *key, const struct key *author, const char *name)
{
    SCOPED(buf) place = {0};
    buf_add(&place, author, KEY_SIZE);
    buf_add_text(&place, name);
    return term_of(key, FACET_PLACE, place.data, place.length);
}

const char *event_place_name(const struct event *event)
{
    int kind = event->kind;
    if (kind == KIND_PROFILE || kind == KIND_CONTACTS ||
        (kind >= REPLACEABLE_FIRST && kind <= REPLACEABLE_LAST))
        return "";
    if (kind < ADDRESSABLE_FIRST || kind > ADDRESSABLE_LAST)
        return NULL;
    for (size_t i = 0; i < event->tag_count; i++)
        if (tag_is(&event->tags[i], "d"))
            return event->tags[i].count > 1 ? event->tags[i].values[1] : "";
    return "";
}

void terms_clear(struct terms *terms)
{
    free(terms->items);
    *terms = (struct terms){0};
}

static int compare_terms(const void *a, const void *b)
{
    term left = *(const term *)a;
    term right = *(const term *)b;
    return (left > right) - (left < right);
}

static struct terms terms_with_room(size_t count)
{
    return (struct terms){xcalloc(count + 1, sizeof(term)), 0};
}

static struct terms sorted(struct terms terms)
{
    array_sort(terms.items, terms.count, sizeof *terms.items, compare_terms);
    size_t kept = 0;
    for (size_t i = 0; i < terms.count; i++)
        if (kept == 0 || terms.items[i] != terms.items[kept - 1])
            terms.items[kept++] = terms.items[i];
    return (struct terms){terms.items, kept};
}

struct terms terms_of_event(const struct term_key *key, const struct event *event)
{
    struct terms terms = terms_with_room(event->tag_count + 3);
    terms.items[terms.count++] = term_of_id(key, &event->id);
    terms.items[terms.count++] = term_of_author(key, &event->author);
    const char *place = event_place_name(event);
    if (place)
        terms.items[terms.count++] = term_of_place(key, &event->author, place);
    for (size_t i = 0; i < event->tag_count; i++) {
        const char **values = event->tags[i].values;
        if (event->tags[i].count > 1 && strlen(values[0]) == 1)
            terms.items[terms.count++] = term_of_tag(key, values[0][0], values[1]);
    }
    return sorted(terms);
}

/* From the rarest to the commonest: `@` is the authors, and `?` any other tag. */
static size_t rank_of(char name)
{
    static const char order[] = "heinpm?t@cd";
    const char *place = strchr(order, name);
    return (size_t)((place ? place : strchr(order, '?')) - order);
}

static void require(struct sieve *sieve, struct terms any_of, bool is_narrowest)
{
    sieve->lists[sieve->list_count] = sieve->lists[0];
    sieve->lists[is_narrowest ? 0 : sieve->list_count] = sorted(any_of);
    sieve->list_count++;
}

static int compare_kinds(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

struct sieve sieve_of(const struct term_key *key, const struct filter *filter)
{
    struct sieve sieve = {
        .since = filter->since,
        .until = filter->until ? filter->until : INT64_MAX,
        .limit = filter->limit,
        .kinds = xcalloc(filter->kind_count + 1, sizeof *sieve.kinds),
        .kind_count = filter->kind_count,
        .lists = xcalloc(filter->tag_count + 2, sizeof *sieve.lists),
        .is_by_id = filter->id_count > 0,
    };
    for (size_t i = 0; i < filter->kind_count; i++)
        sieve.kinds[i] = filter->kinds[i];
    array_sort(sieve.kinds, sieve.kind_count, sizeof *sieve.kinds, compare_kinds);

    size_t best = SIZE_MAX;
    if (filter->author_count > 0) {
        struct terms authors = terms_with_room(filter->author_count);
        for (; authors.count < filter->author_count; authors.count++)
            authors.items[authors.count] = term_of_author(key, &filter->authors[authors.count]);
        require(&sieve, authors, true);
        best = rank_of('@');
    }
    for (size_t i = 0; i < filter->tag_count; i++) {
        const struct tag_filter *tag = &filter->tags[i];
        struct terms values = terms_with_room(tag->count);
        for (; values.count < tag->count; values.count++)
            values.items[values.count] = term_of_tag(key, tag->name, tag->values[values.count]);
        require(&sieve, values, rank_of(tag->name) < best);
        best = min_size(best, rank_of(tag->name));
    }
    if (sieve.is_by_id) {
        struct terms ids = terms_with_room(filter->id_count);
        for (; ids.count < filter->id_count; ids.count++)
            ids.items[ids.count] = term_of_id(key, &filter->ids[ids.count]);
        require(&sieve, ids, true);
    }
    return sieve;
}

void sieve_clear(struct sieve *sieve)
{
    for (size_t i = 0; i < sieve->list_count; i++)
        terms_clear(&sieve->lists[i]);
    free(sieve->lists);
    free(sieve->kinds);
    *sieve = (struct sieve){0};
}

size_t sieve_size(const struct sieve *sieve)
{
    size_t size = 2 * sizeof *sieve + sieve->kind_count * sizeof *sieve->kinds;
    for (size_t i = 0; i < sieve->list_count; i++)
        size += 3 * sizeof *sieve->lists + sieve->lists[i].count * sizeof(term);
    return size;
}

static bool terms_meet(const struct terms *a, const struct terms *b)
{
    const struct terms *few = a->count < b->count ? a : b;
    const struct terms *many = few == a ? b : a;
    for (size_t i = 0; i < few->count; i++)
        if (bsearch(&few->items[i], many->items, many->count, sizeof(term), compare_terms))
            return true;
    return false;
}

bool sieve_takes_kind(const struct sieve *sieve, int kind)
{
    return sieve->kind_count == 0 ||
           bsearch(&kind, sieve->kinds, sieve->kind_count, sizeof kind, compare_kinds);
}

bool sieve_passes(const struct sieve *sieve, int kind, int64_t created_at,
                  const struct terms *terms)
{
    if (created_at < sieve->since || created_at > sieve->until || !sieve_takes_kind(sieve, kind))
        return false;
    for (size_t i = 0; i < sieve->list_count; i++)
        if (!terms_meet(&sieve->lists[i], terms))
            return false;
    return true;
}
