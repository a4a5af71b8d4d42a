/* Payments, as a signing box checks and shows them. */
#include "wallet/airgap/unsigned_file.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "wallet/text/moment.h"

#include <string.h>

static enum recognition recognise(const struct event_list *events, const struct pin *own)
{
    for (size_t i = 0; i < events->count; i++) {
        struct note note;
        if (!note_from_event(&note, events->items[i], NULL))
            return OTHER_KIND;
        if (!digest_equal(&note.from_circle, &own->id))
            return FOR_OTHER_CIRCLE;
    }
    return FOR_OWN_CIRCLE;
}

/* The salt is the one thing that the box takes as it is given. */
static bool check_note(struct unsigned_file *unsigned_file, struct wallet *wallet, size_t index,
                       struct salt *salt, struct error *error)
{
    const struct event *event = unsigned_file->carried.unsigned_events.items[index];
    OWNED(event) *model =
        batch_carried_note(&unsigned_file->batch, index, unsigned_file->window.starts, error);
    struct note given;
    struct note own;
    if (!model || !note_from_event(&given, event, error) || !note_from_event(&own, model, error))
        return false;
    if (given.amount.minor != own.amount.minor || given.to_amount.minor != own.to_amount.minor)
        return failf(error, ERROR_BAD_QUOTE,
                     _("The amounts don't follow from the quote, so nothing was signed. Don't "
                       "trust the machine that prepared the file."));
    *salt = own.salt = given.salt;
    unsigned_file->batch.rows[index].repeat = signing_log_repeat(wallet, &given);
    return check_same(event, note_to_event(&own), error);
}

static int compare_salts(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct salt));
}

static bool check_distinct(struct salt *salts, size_t count, struct error *error)
{
    array_sort(salts, count, sizeof *salts, compare_salts);
    for (size_t i = 1; i < count; i++)
        if (salt_equal(&salts[i - 1], &salts[i]))
            return failf(error, ERROR_BAD_NOTE,
                         _("Two rows are the same payment, of which the circle would book one. "
                           "Nothing was signed. Prepare the file again."));
    return true;
}

static bool check_notes(struct unsigned_file *unsigned_file, struct wallet *wallet,
                        struct error *error)
{
    struct batch *batch = &unsigned_file->batch;
    if (batch->row_count == 0)
        return true;
    unsigned_file->window =
        prepare_window(batch, unsigned_file->carried.unsigned_events.items[0]->created_at);
    if (unsigned_file->window.send_by < unsigned_file->circle_time)
        return failf(error, ERROR_EXPIRED,
                     _("Its time ran out at %s, as the file's own evidence shows. Prepare it "
                       "again."),
                     moment_phrase(unsigned_file->window.send_by).text);
    if (!batch_judge(batch, unsigned_file->window.starts, error))
        return false;
    AUTO_FREE struct salt *salts = xcalloc(batch->row_count, sizeof *salts);
    for (size_t i = 0; i < batch->row_count; i++)
        if (!check_note(unsigned_file, wallet, i, &salts[i], error))
            return batch_blame(batch, i + 1, error);
    unsigned_file->cap = signing_log_cap(wallet);
    return check_distinct(salts, batch->row_count, error) &&
           signing_log_try(wallet, &unsigned_file->carried.unsigned_events,
                           &unsigned_file->cap_used, error);
}

static void add_repeats(struct summary *summary, const struct batch *batch)
{
    size_t alike = 0;
    size_t same = 0;
    for (size_t i = 0; i < batch->row_count; i++) {
        alike += batch->rows[i].repeat == REPEAT_LOOK_ALIKE;
        same += batch->rows[i].repeat == REPEAT_SAME_SALT;
    }
    if (alike > 0)
        summary_add(summary, TONE_WARNING, NULL,
                    ngettext("REPEAT: %zu payment has the receiver and amount of one signed here "
                             "in the last %d days. If that was sent, this pays twice.",
                             "REPEAT: %zu payments have the receiver and amount of one signed here "
                             "in the last %d days. If those were sent, this pays twice.",
                             alike),
                    alike, LOOK_ALIKE_DAYS);
    if (same > 0)
        summary_add(summary, TONE_WARNING, NULL,
                    ngettext("%zu payment is a repeat: it was signed here before. The circle books "
                             "it only once.",
                             "%zu payments are repeats: they were signed here before. The circle "
                             "books each only once.",
                             same),
                    same);
}

static void review(struct unsigned_file *unsigned_file)
{
    struct summary *summary = &unsigned_file->summary;
    const struct currency *currency = &unsigned_file->batch.circles[0].from->currency;
    size_t earlier = unsigned_file->carried.signed_events.count;
    summary_of_batch(summary, &unsigned_file->batch);
    if (earlier > 0)
        summary_add(summary, TONE_FACT, _("Earlier"),
                    ngettext("%zu note is signed already, and is passed on as it is",
                             "%zu notes are signed already, and are passed on as they are",
                             earlier),
                    earlier);
    if (!unsigned_file_needs_key(unsigned_file))
        return;
    summary_add_window(summary, unsigned_file->window);
    if (unsigned_file->cap.minor > 0)
        summary_add(summary, TONE_FACT, _("Daily cap"), _("%s of %s, with this"),
                    phrase_amount(unsigned_file->cap_used, currency).text,
                    phrase_money(unsigned_file->cap, currency).text);
    add_repeats(summary, &unsigned_file->batch);
    if (unsigned_file->newer_block > 0)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This box has seen block %lld, so the file's balance is out of date."),
                    (long long)unsigned_file->newer_block);
}

static bool check(struct unsigned_file *file, struct wallet *wallet, struct error *error)
{
    if (!check_notes(file, wallet, error))
        return false;
    review(file);
    return true;
}

const struct signable signable_notes = {.recognise = recognise, .check = check, .pays = true};
