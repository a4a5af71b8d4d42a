#include "core/nostr/negentropy.h"

#include "base/hex.h"
#include "base/memory.h"

#include <string.h>

enum {
    VERSION_1 = 0x61,
    VERSION_BITS = 0x0f,
    FINGERPRINT_SIZE = 16,
    BYTE_BITS = 8,
    DIGIT_BITS = 7,
    MORE_DIGITS = 0x80,
    NUMBER_DIGITS_MAX = 10,

    /* A range that differs is cut into so many, or is listed if it has fewer items than this. */
    PARTS = 16,
    LISTED_BELOW = 2 * PARTS,

    /* Room for the answer to one more range, and for the range that ends a full message. */
    RESERVE = 2048,
    FULL_AT = NEGENTROPY_TEXT_MAX / 2 - RESERVE
};

#define END_OF_TIME UINT64_MAX

enum mode {
    MODE_SKIP,
    MODE_FINGERPRINT,
    MODE_IDS
};

/* Where a range ends: before this time and id, of which only `length` bytes are written. */
struct bound {
    uint64_t time;
    struct digest id;
    size_t length;
};

/* A message on its way in. A failure sticks. Times are counted from the one before. */
struct incoming {
    const uint8_t *next;
    size_t left;
    uint64_t time;
    bool has_failed;
};

struct output {
    const struct negentropy_set *set;
    struct buf bytes;
    uint64_t time;
    size_t covered; /* the items that lie before the last bound written */
};

void negentropy_set_clear(struct negentropy_set *set)
{
    free(set->items);
    *set = (struct negentropy_set){0};
}

void negentropy_set_add(struct negentropy_set *set, struct negentropy_item item)
{
    ARRAY_PUSH(set->items, set->count, item);
}

static int compare_ids(const void *a, const void *b)
{
    return memcmp(a, b, DIGEST_SIZE);
}

static int compare_items(const void *first, const void *second)
{
    const struct negentropy_item *a = first;
    const struct negentropy_item *b = second;
    if (a->created_at != b->created_at)
        return a->created_at < b->created_at ? -1 : 1;
    return compare_ids(&a->id, &b->id);
}

void negentropy_set_sort(struct negentropy_set *set)
{
    array_sort(set->items, set->count, sizeof *set->items, compare_items);
}

void negentropy_difference_clear(struct negentropy_difference *difference)
{
    negentropy_set_clear(&difference->only_ours);
    free(difference->only_theirs);
    *difference = (struct negentropy_difference){0};
}

/* NULL, and a failure, if there are not so many. */
static const uint8_t *take_bytes(struct incoming *input, uint64_t count, size_t size)
{
    input->has_failed |= count > input->left / size;
    if (input->has_failed)
        return NULL;
    const uint8_t *bytes = input->next;
    input->next += count * size;
    input->left -= count * size;
    return bytes;
}

static uint64_t take_number(struct incoming *input)
{
    uint64_t number = 0;
    for (const uint8_t *digit; (digit = take_bytes(input, 1, 1));) {
        input->has_failed |= number > UINT64_MAX >> DIGIT_BITS;
        number = number << DIGIT_BITS | (*digit & (MORE_DIGITS - 1));
        if (!(*digit & MORE_DIGITS))
            break;
    }
    return number;
}

static struct bound take_bound(struct incoming *input)
{
    uint64_t step = take_number(input);
    if (step == 0 || __builtin_add_overflow(input->time, step - 1, &input->time))
        input->time = END_OF_TIME;
    struct bound bound = {.time = input->time};
    uint64_t length = take_number(input);
    input->has_failed |= length > DIGEST_SIZE;
    const uint8_t *prefix = take_bytes(input, length, 1);
    if (prefix) {
        bound.length = (size_t)length;
        memcpy(bound.id.bytes, prefix, bound.length);
    }
    return bound;
}

static void put_number(struct buf *bytes, uint64_t number)
{
    uint8_t digits[NUMBER_DIGITS_MAX];
    size_t first = NUMBER_DIGITS_MAX;
    for (uint8_t more = 0; !more || number > 0; more = MORE_DIGITS, number >>= DIGIT_BITS)
        digits[--first] = (uint8_t)(number & (MORE_DIGITS - 1)) | more;
    buf_add(bytes, digits + first, NUMBER_DIGITS_MAX - first);
}

/* The hash of the ids' sum, as little-endian numbers, and of their count. */
static struct digest fingerprint(const struct negentropy_set *set, size_t first, size_t end)
{
    uint64_t columns[DIGEST_SIZE] = {0};
    for (size_t i = first; i < end; i++)
        for (size_t byte = 0; byte < DIGEST_SIZE; byte++)
            columns[byte] += set->items[i].id.bytes[byte];
    SCOPED(buf) sum = {0};
    uint64_t carry = 0;
    for (size_t byte = 0; byte < DIGEST_SIZE; byte++, carry >>= BYTE_BITS) {
        carry += columns[byte];
        buf_add(&sum, &(uint8_t){(uint8_t)carry}, 1);
    }
    put_number(&sum, end - first);
    return digest_of(sum.data, sum.length);
}

/* Writes the range of the items from the last one written up to `end`, which is at `bound`. */
static void put_range(struct output *output, struct bound bound, size_t end, enum mode mode)
{
    struct buf *bytes = &output->bytes;
    put_number(bytes, bound.time == END_OF_TIME ? 0 : bound.time - output->time + 1);
    put_number(bytes, bound.length);
    buf_add(bytes, bound.id.bytes, bound.length);
    put_number(bytes, mode);
    if (mode == MODE_FINGERPRINT)
        buf_add(bytes, fingerprint(output->set, output->covered, end).bytes, FINGERPRINT_SIZE);
    if (mode == MODE_IDS)
        put_number(bytes, end - output->covered);
    for (size_t i = output->covered; mode == MODE_IDS && i < end; i++)
        buf_add(bytes, output->set->items[i].id.bytes, DIGEST_SIZE);
    output->time = bound.time;
    output->covered = end;
}

/* The shortest bound that parts an item from the one before it. */
static struct bound bound_before(const struct negentropy_set *set, size_t index)
{
    const struct negentropy_item *item = &set->items[index];
    const struct negentropy_item *before = item - 1;
    struct bound bound = {.time = (uint64_t)item->created_at, .id = item->id};
    while (item->created_at == before->created_at && bound.length < DIGEST_SIZE &&
           memcmp(&item->id, &before->id, bound.length) == 0)
        bound.length++;
    return bound;
}

/* The first item from `low` on that isn't before the bound. */
static size_t find_bound(const struct negentropy_set *set, size_t low, const struct bound *bound)
{
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t time = (uint64_t)set->items[middle].created_at;
        if (time < bound->time ||
            (time == bound->time && compare_ids(&set->items[middle].id, &bound->id) < 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void put_parts(struct output *output, struct bound bound, size_t end)
{
    size_t first = output->covered;
    size_t count = end - first;
    for (size_t part = 1; count >= LISTED_BELOW && part < PARTS; part++) {
        size_t cut = first + (size_t)((uint64_t)count * part / PARTS);
        put_range(output, bound_before(output->set, cut), cut, MODE_FINGERPRINT);
    }
    put_range(output, bound, end, count >= LISTED_BELOW ? MODE_FINGERPRINT : MODE_IDS);
}

/* Lists as many as fit; the message is full if that isn't all. */
static void put_ids(struct output *output, struct bound bound, size_t end)
{
    size_t used = min_size(output->bytes.length, FULL_AT);
    size_t cut = min_size(end, output->covered + (FULL_AT - used) / DIGEST_SIZE + 1);
    put_range(output, cut < end ? bound_before(output->set, cut) : bound, cut, MODE_IDS);
}

static void compare_lists(struct negentropy_difference *difference,
                          const struct negentropy_set *set, size_t first, size_t end,
                          const uint8_t *ids, size_t count)
{
    AUTO_FREE struct digest *theirs = xcalloc(count + 1, sizeof *theirs);
    AUTO_FREE bool *shared = xcalloc(count + 1, sizeof *shared);
    memcpy(theirs, ids, count * sizeof *theirs);
    array_sort(theirs, count, sizeof *theirs, compare_ids);
    for (size_t i = first; i < end; i++) {
        const struct digest *found =
            bsearch(&set->items[i].id, theirs, count, sizeof *theirs, compare_ids);
        if (found)
            shared[found - theirs] = true;
        else
            negentropy_set_add(&difference->only_ours, set->items[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (!shared[i])
            ARRAY_PUSH(difference->only_theirs, difference->only_theirs_count, theirs[i]);
}

/* Answers each range of the input. The client has a `difference`, and the relay has none. */
static void reconcile(struct incoming *input, struct output *output,
                      struct negentropy_difference *difference)
{
    const struct negentropy_set *set = output->set;
    struct bound start = {0};
    bool has_skipped = false;
    for (size_t first = 0; input->left > 0 && output->bytes.length < FULL_AT;) {
        struct bound bound = take_bound(input);
        uint64_t mode = take_number(input);
        uint64_t count = mode == MODE_IDS ? take_number(input) : mode == MODE_FINGERPRINT;
        const uint8_t *payload =
            take_bytes(input, count, mode == MODE_IDS ? DIGEST_SIZE : FINGERPRINT_SIZE);
        input->has_failed |= mode > MODE_IDS;
        if (!payload || input->has_failed)
            return;

        size_t end = find_bound(set, first, &bound);
        bool is_settled =
            mode == MODE_SKIP || (mode == MODE_IDS && difference) ||
            (mode == MODE_FINGERPRINT &&
             memcmp(payload, fingerprint(set, first, end).bytes, FINGERPRINT_SIZE) == 0);
        if (mode == MODE_IDS && difference)
            compare_lists(difference, set, first, end, payload, (size_t)count);
        if (!is_settled && has_skipped)
            put_range(output, start, first, MODE_SKIP);
        if (!is_settled)
            (mode == MODE_IDS ? put_ids : put_parts)(output, bound, end);
        has_skipped = is_settled;
        start = bound;
        first = end;
    }
    /* What there was no room for is one range, which the next message takes up again. */
    if (output->bytes.length >= FULL_AT && output->time != END_OF_TIME)
        put_range(output, (struct bound){.time = END_OF_TIME}, set->count, MODE_FINGERPRINT);
}

static bool reply(const struct negentropy_set *set, const char *message,
                  struct negentropy_difference *difference, struct buf *out)
{
    size_t length = strlen(message) / 2;
    AUTO_FREE uint8_t *bytes = xcalloc(length + 1, 1);
    if (length == 0 || !hex_decode(bytes, length, message) ||
        (bytes[0] | VERSION_BITS) != (VERSION_1 | VERSION_BITS) ||
        (difference && bytes[0] != VERSION_1))
        return false;

    struct incoming input = {.next = bytes + 1, .left = bytes[0] == VERSION_1 ? length - 1 : 0};
    struct output output = {.set = set};
    buf_add_char(&output.bytes, VERSION_1);
    reconcile(&input, &output, difference);
    if (!input.has_failed && (!difference || output.bytes.length > 1))
        buf_add_hex(out, output.bytes.data, output.bytes.length);
    buf_clear(&output.bytes);
    return !input.has_failed;
}

/* One fingerprint of all, since the sets are nearly always the same. */
void negentropy_open(const struct negentropy_set *set, struct buf *out)
{
    struct output output = {.set = set};
    buf_add_char(&output.bytes, VERSION_1);
    put_range(&output, (struct bound){.time = END_OF_TIME}, set->count,
              set->count > 0 ? MODE_FINGERPRINT : MODE_IDS);
    buf_add_hex(out, output.bytes.data, output.bytes.length);
    buf_clear(&output.bytes);
}

bool negentropy_answer(const struct negentropy_set *set, const char *message, struct buf *out)
{
    return reply(set, message, NULL, out);
}

bool negentropy_follow(const struct negentropy_set *set, const char *answer,
                       struct negentropy_difference *difference, struct buf *out)
{
    return reply(set, answer, difference, out);
}
