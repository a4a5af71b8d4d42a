#include "wallet/airgap/unsigned_file.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/wire/home_record.h"
#include "keys/signer.h"
#include "wallet/airgap/signing_log.h"
#include "wallet/people/members.h"
#include "wallet/text/moment.h"

#include <string.h>

void unsigned_file_clear(struct unsigned_file *unsigned_file)
{
    carried_clear(&unsigned_file->carried);
    batch_clear(&unsigned_file->batch);
    *unsigned_file = (struct unsigned_file){0};
}

bool unsigned_file_needs_key(const struct unsigned_file *unsigned_file)
{
    return unsigned_file->carried.unsigned_events.count > 0;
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

/* The box needn't know the invitation. The review shows the opening balance that it brings. */
static bool check_join(struct unsigned_file *unsigned_file, struct error *error)
{
    const struct event *event = unsigned_file->carried.unsigned_events.items[0];
    struct act act;
    if (!act_from_event(&act, event) || act.replaces || act.reference > 0)
        return check_same(event, NULL, error);
    unsigned_file->opening = act.opening;
    return check_same(event, act_to_event(&act), error);
}

/* The profile's other fields are the owner's, so the review shows them all. */
static bool check_name(struct unsigned_file *unsigned_file, struct wallet *wallet,
                       struct error *error)
{
    const struct event *profile = unsigned_file->carried.unsigned_events.items[0];
    const struct event *given = unsigned_file->carried.unsigned_events.items[1];
    struct home_record home;
    if (!profile_from_event(&unsigned_file->profile, profile) ||
        !home_record_from_event(&home, given))
        return check_same(profile, NULL, error);
    home.words = unsigned_file->profile.words;
    bool is_attested = members_vouched_for(wallet->own_reader, &home);
    return check_same(given, is_attested ? home_record_to_event(&home, given->created_at) : NULL,
                      error);
}

static bool add_rows(struct unsigned_file *unsigned_file, struct wallet *wallet,
                     struct error *error)
{
    const struct event_list *notes = &unsigned_file->carried.unsigned_events;
    unsigned_file->batch.is_single = notes->count == 1;
    for (size_t i = 0; i < notes->count; i++) {
        struct note note;
        if (!note_from_event(&note, notes->items[i], error))
            return false;
        struct order order = order_of_note(&note, wallet);
        if (!batch_add(&unsigned_file->batch, wallet, &order, i + 1, error))
            return batch_blame(&unsigned_file->batch, i + 1, error);
    }
    return true;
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

static bool check_passengers(const struct unsigned_file *unsigned_file, const struct wallet *wallet,
                             struct error *error)
{
    const struct event_list *notes = &unsigned_file->carried.signed_events;
    enum purpose purpose;
    if (!purpose_of(&purpose, notes, wallet, error) || !signatures_check(notes, error))
        return false;
    return notes->count == 0 || (purpose == PURPOSE_PAY && unsigned_file->purpose == PURPOSE_PAY) ||
           fail(error, ERROR_BAD_EVIDENCE);
}

static bool check_start(const struct unsigned_file *unsigned_file, struct error *error)
{
    const struct event_list *events = &unsigned_file->carried.unsigned_events;
    for (size_t i = 0; i < events->count; i++)
        if (!moment_is_showable(events->items[i]->created_at))
            return check_same(events->items[i], NULL, error);
    return true;
}

bool unsigned_file_read(struct unsigned_file *unsigned_file, struct wallet *wallet,
                        const struct buf *file, struct error *error)
{
    if (!wallet_is_ready(wallet, error) ||
        !carried_parse(&unsigned_file->carried, buf_text(file), file->length, error) ||
        !purpose_of(&unsigned_file->purpose, &unsigned_file->carried.unsigned_events, wallet,
                    error) ||
        !check_start(unsigned_file, error) || !check_passengers(unsigned_file, wallet, error) ||
        (unsigned_file->purpose == PURPOSE_PAY && !add_rows(unsigned_file, wallet, error)) ||
        !unsigned_file_check_circles(unsigned_file, wallet, error))
        return false;
    if (unsigned_file->purpose == PURPOSE_JOIN)
        return check_join(unsigned_file, error);
    if (unsigned_file->purpose == PURPOSE_NAME)
        return check_name(unsigned_file, wallet, error);
    return check_notes(unsigned_file, wallet, error);
}

bool unsigned_file_sign(struct unsigned_file *unsigned_file, struct wallet *wallet,
                        const struct signer *signer, struct buf *out, struct error *error)
{
    struct event_list *events = &unsigned_file->carried.unsigned_events;
    struct allowance allowance = signing_log_begin(wallet);
    for (size_t i = 0; i < events->count; i++)
        signing_log_add(wallet, events->items[i]);
    if (!signing_log_commit(wallet, allowance, error))
        return false;
    for (size_t i = 0; i < events->count; i++)
        signer_sign_event(signer, events->items[i]);
    carried_write_signed(out, &unsigned_file->carried.signed_events);
    carried_write_signed(out, events);
    return true;
}
