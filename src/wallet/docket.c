#include "wallet/docket.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/home_record.h"
#include "keys/signer.h"
#include "wallet/circle.h"
#include "wallet/logbook.h"
#include "wallet/members.h"
#include "wallet/moment.h"

#include <string.h>

void docket_clear(struct docket *docket)
{
    carried_clear(&docket->carried);
    batch_clear(&docket->batch);
    *docket = (struct docket){0};
}

bool docket_needs_key(const struct docket *docket)
{
    return docket->carried.unsigned_events.count > 0;
}

/* Takes the event that the box wrote itself, which may be NULL. */
static bool check_same(const struct event *given, struct event *written, struct error *error)
{
    OWNED(event) *own = written;
    return (own && digest_equal(&own->id, &given->id)) ||
           failf(error, ERROR_BAD_NOTE,
                 _("The event isn't what the evidence calls for: a tag or a time differs. Nothing "
                   "was signed. Prepare it again."));
}

static bool check_join(const struct docket *docket, const struct wallet *wallet,
                       struct error *error)
{
    const struct event *act = docket->carried.unsigned_events.items[0];
    return check_same(act, circle_join_act(wallet, act->created_at), error);
}

/* The profile's other fields are the owner's, so the review shows them all. */
static bool check_name(struct docket *docket, struct wallet *wallet, struct error *error)
{
    const struct event *profile = docket->carried.unsigned_events.items[0];
    const struct event *given = docket->carried.unsigned_events.items[1];
    struct home_record home;
    if (!profile_from_event(&docket->profile, profile) || !home_record_from_event(&home, given))
        return check_same(profile, NULL, error);
    home.words = docket->profile.words;
    bool is_attested = members_vouched_for(wallet->own_reader, &home);
    return check_same(given, is_attested ? home_record_to_event(&home, given->created_at) : NULL,
                      error);
}

static bool add_rows(struct docket *docket, struct wallet *wallet, struct error *error)
{
    const struct event_list *notes = &docket->carried.unsigned_events;
    docket->batch.is_single = notes->count == 1;
    for (size_t i = 0; i < notes->count; i++) {
        struct note note;
        if (!note_from_event(&note, notes->items[i], error))
            return false;
        struct order order = order_of_note(&note);
        if (!note.crosses)
            order.to.pin = wallet->link.pin;
        if (!batch_add(&docket->batch, wallet, &order, i + 1, error))
            return batch_blame(&docket->batch, i + 1, error);
    }
    return true;
}

/* The salt is the one thing that the box takes as it is given. */
static bool check_note(struct docket *docket, struct wallet *wallet, size_t index,
                       struct salt *salt, struct error *error)
{
    const struct event *event = docket->carried.unsigned_events.items[index];
    OWNED(event) *model = batch_carried_note(&docket->batch, index, docket->window.starts, error);
    struct note given;
    struct note own;
    if (!model || !note_from_event(&given, event, error) || !note_from_event(&own, model, error))
        return false;
    if (given.amount.minor != own.amount.minor || given.to_amount.minor != own.to_amount.minor)
        return failf(error, ERROR_BAD_QUOTE,
                     _("The amounts don't follow from the quote, so nothing was signed. Don't "
                       "trust the machine that prepared the file."));
    *salt = own.salt = given.salt;
    docket->batch.rows[index].repeat = logbook_repeat(wallet, &given);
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

static bool check_notes(struct docket *docket, struct wallet *wallet, struct error *error)
{
    struct batch *batch = &docket->batch;
    if (batch->row_count == 0)
        return true;
    docket->window = prepare_window(batch, docket->carried.unsigned_events.items[0]->created_at);
    if (docket->window.send_by < docket->circle_time)
        return failf(error, ERROR_EXPIRED,
                     _("Its time ran out at %s, as the file's own evidence shows. Prepare it "
                       "again."),
                     moment_phrase(docket->window.send_by).text);
    if (!batch_judge(batch, docket->window.starts, error))
        return false;
    AUTO_FREE struct salt *salts = xcalloc(batch->row_count, sizeof *salts);
    for (size_t i = 0; i < batch->row_count; i++)
        if (!check_note(docket, wallet, i, &salts[i], error))
            return batch_blame(batch, i + 1, error);
    docket->cap = logbook_cap(wallet);
    return check_distinct(salts, batch->row_count, error) &&
           logbook_try(wallet, &docket->carried.unsigned_events, &docket->cap_used, error);
}

static bool check_passengers(const struct docket *docket, const struct wallet *wallet,
                             struct error *error)
{
    const struct event_list *notes = &docket->carried.signed_events;
    enum errand errand;
    if (!errand_of(&errand, notes, wallet, error) || !errand_check_signatures(notes, error))
        return false;
    return notes->count == 0 || (errand == ERRAND_PAY && docket->errand == ERRAND_PAY) ||
           fail(error, ERROR_BAD_EVIDENCE);
}

static bool check_start(const struct docket *docket, struct error *error)
{
    const struct event_list *events = &docket->carried.unsigned_events;
    for (size_t i = 0; i < events->count; i++)
        if (!moment_is_showable(events->items[i]->created_at))
            return check_same(events->items[i], NULL, error);
    return true;
}

bool docket_read(struct docket *docket, struct wallet *wallet, const struct buf *file,
                 struct error *error)
{
    if (!wallet_is_ready(wallet, error) ||
        !carried_parse(&docket->carried, buf_text(file), file->length, error) ||
        !errand_of(&docket->errand, &docket->carried.unsigned_events, wallet, error) ||
        !check_start(docket, error) || !check_passengers(docket, wallet, error) ||
        (docket->errand == ERRAND_PAY && !add_rows(docket, wallet, error)) ||
        !docket_check_circles(docket, wallet, error))
        return false;
    if (docket->errand == ERRAND_JOIN)
        return check_join(docket, wallet, error);
    if (docket->errand == ERRAND_NAME)
        return check_name(docket, wallet, error);
    return check_notes(docket, wallet, error);
}

bool docket_sign(struct docket *docket, struct wallet *wallet, const struct signer *signer,
                 struct buf *out, struct error *error)
{
    struct event_list *events = &docket->carried.unsigned_events;
    if (!logbook_record(wallet, events, error))
        return false;
    for (size_t i = 0; i < events->count; i++)
        signer_sign_event(signer, events->items[i]);
    carried_write_signed(out, &docket->carried.signed_events);
    carried_write_signed(out, events);
    return true;
}
