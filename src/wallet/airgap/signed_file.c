#include "wallet/airgap/signed_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "wallet/airgap/prepare.h"

void signed_file_clear(struct signed_file *signed_file)
{
    event_list_clear(&signed_file->events);
    batch_clear(&signed_file->batch);
    *signed_file = (struct signed_file){0};
}

struct placed_event {
    struct event *event; /* NULL once it is dropped */
    size_t number;       /* of its row, or 0 */
    size_t place;        /* in the file */
};

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_ids(const void *first, const void *second)
{
    const struct placed_event *a = first;
    const struct placed_event *b = second;
    int order = memcmp(&a->event->id, &b->event->id, DIGEST_SIZE);
    return order ? order : compare_sizes(a->place, b->place);
}

static int compare_rows(const void *first, const void *second)
{
    const struct placed_event *a = first;
    const struct placed_event *b = second;
    int order = compare_sizes(a->number, b->number);
    return order ? order : compare_sizes(a->place, b->place);
}

/* Drops what was pasted twice, and restores the order of the payroll. */
static void tidy(struct event_list *events, struct wallet *wallet)
{
    AUTO_FREE struct placed_event *placed = xcalloc(events->count, sizeof *placed);
    for (size_t i = 0; i < events->count; i++) {
        SCOPED(prepared) prepared = prepared_recall(wallet, &events->items[i]->id);
        placed[i] = (struct placed_event){events->items[i], prepared.number, i};
    }
    array_sort(placed, events->count, sizeof *placed, compare_ids);
    for (size_t i = events->count - 1; i > 0; i--)
        if (digest_equal(&placed[i].event->id, &placed[i - 1].event->id))
            event_free(TAKE(placed[i].event));
    array_sort(placed, events->count, sizeof *placed, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < events->count; i++)
        if (placed[i].event)
            events->items[kept++] = placed[i].event;
    events->count = kept;
}

static bool add_row(struct signed_file *signed_file, struct wallet *wallet, size_t index,
                    struct error *error)
{
    struct note note;
    if (!note_from_event(&note, signed_file->events.items[index], error))
        return false;
    SCOPED(prepared) prepared = prepared_recall(wallet, &note.id);
    struct order order = order_of_note(&note, wallet);
    if (prepared.price.minor > 0)
        order.price = prepared.price;
    text_copy(order.memo, sizeof order.memo, prepared.memo);
    signed_file->batch.is_single = signed_file->events.count == 1 && prepared.number == 0;
    signed_file->starts = max_int64(signed_file->starts, note.created_at);
    if (!batch_add(&signed_file->batch, wallet, &order, index + 1, error))
        return false;
    if (prepared.number > 0)
        signed_file->batch.rows[index].number = prepared.number;
    return true;
}

bool signed_file_read(struct signed_file *signed_file, struct wallet *wallet,
                      const struct buf *file, struct error *error)
{
    if (!wallet_is_ready(wallet, error) ||
        !carried_parse_signed(&signed_file->events, buf_text(file), file->length, error) ||
        !signatures_check(&signed_file->events, error))
        return false;
    tidy(&signed_file->events, wallet);
    signed_file->kind = signable_of(&signed_file->events, wallet, error);
    if (!signed_file->kind)
        return false;
    for (size_t i = 0; signed_file->kind->pays && i < signed_file->events.count; i++)
        if (!add_row(signed_file, wallet, i, error))
            return false;
    return db_check(wallet->db, error);
}

struct storing {
    const struct signed_file *signed_file;
    struct wallet *wallet;
};

static bool store_row(const void *context, size_t index, struct payment *payment,
                      struct error *error)
{
    const struct storing *storing = context;
    const struct event *note = storing->signed_file->events.items[index];
    SCOPED(prepared) prepared = prepared_recall(storing->wallet, &note->id);
    struct order order = batch_order(&storing->signed_file->batch, index);
    text_copy(order.token, sizeof order.token, prepared.token);
    order.again = true; /* the time to ask was before it was signed */
    return order_record(&order, storing->wallet, note, prepared.quote, payment, error);
}

bool signed_file_store(struct signed_file *signed_file, struct wallet *wallet, struct error *error)
{
    return batch_store(&signed_file->batch, wallet, 0, signed_file->batch.row_count, store_row,
                       &(struct storing){signed_file, wallet}, error);
}

static int64_t seconds_left(const struct signed_file *signed_file, struct wallet *wallet)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    return signed_file->starts - max_int64(clock_now(), reader ? circle_time(reader) : 0);
}

bool signed_file_is_early(const struct signed_file *signed_file, struct wallet *wallet)
{
    return seconds_left(signed_file, wallet) > NOTE_EARLY_S;
}

/* In steps, since the clock may be set or the machine may sleep meanwhile. */
bool signed_file_await(const struct signed_file *signed_file, struct wallet *wallet,
                       struct patience patience)
{
    for (int64_t left; (left = seconds_left(signed_file, wallet)) > 0;)
        if (!patience_sleep(patience, min_int64(left, STEP_MS / MS_PER_SECOND) * MS_PER_SECOND))
            return false;
    return true;
}
