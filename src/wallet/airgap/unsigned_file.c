#include "wallet/airgap/unsigned_file.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "keys/signer.h"
#include "wallet/text/moment.h"

void unsigned_file_clear(struct unsigned_file *unsigned_file)
{
    carried_clear(&unsigned_file->carried);
    summary_clear(&unsigned_file->summary);
    batch_clear(&unsigned_file->batch);
    *unsigned_file = (struct unsigned_file){0};
}

bool unsigned_file_needs_key(const struct unsigned_file *unsigned_file)
{
    return unsigned_file->carried.unsigned_events.count > 0;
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

static bool check_passengers(const struct unsigned_file *unsigned_file, const struct wallet *wallet,
                             struct error *error)
{
    const struct event_list *notes = &unsigned_file->carried.signed_events;
    /* The recovery that a vote is on. Its id vouches for it, and it doesn't travel back. */
    if (unsigned_file->kind == &signable_act)
        return signatures_check(notes, error);
    const struct signable *kind = signable_of(notes, wallet, error);
    return kind && signatures_check(notes, error) &&
           (notes->count == 0 || (kind->pays && unsigned_file->kind->pays) ||
            fail(error, ERROR_BAD_EVIDENCE));
}

static bool check_start(const struct unsigned_file *unsigned_file, struct error *error)
{
    const struct event_list *events = &unsigned_file->carried.unsigned_events;
    for (size_t i = 0; i < events->count; i++)
        if (!moment_is_showable(events->items[i]->created_at))
            return check_same(events->items[i], NULL, error);
    return true;
}

/* A box without a network drifts, so its clock only ever warns. */
static void add_clock_warning(struct unsigned_file *unsigned_file)
{
    struct summary *summary = &unsigned_file->summary;
    int64_t now = clock_now();
    struct phrase clock = moment_phrase(now);
    if (now < unsigned_file->circle_time - NOTE_EARLY_S)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock is behind: it says %s, and the circle has passed that. "
                      "Go by your watch."),
                    clock.text);
    else if (unsigned_file->kind->pays && now > unsigned_file->window.send_by)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock says %s, past the window. Either the clock is wrong, "
                      "or it is too late to send this."),
                    clock.text);
    else if (unsigned_file->kind->pays && now < unsigned_file->window.starts - NOTE_EARLY_S)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock says %s, before the window. Either this is post-dated, "
                      "or the clock is wrong."),
                    clock.text);
}

static void end_summary(struct unsigned_file *unsigned_file)
{
    struct summary *summary = &unsigned_file->summary;
    const struct office *office = unsigned_file->batch.circles[0].to;
    if (!unsigned_file->kind->pays)
        summary_add(
            summary, TONE_FACT, _("Dated"), "%s",
            moment_phrase(unsigned_file->carried.unsigned_events.items[0]->created_at).text);
    summary_add(summary, TONE_FACT, _("Your circle"), "%s · %s", office->name,
                phrase_witnesses(office).text);
    summary_add_code(summary, &unsigned_file->carried);
    add_clock_warning(unsigned_file);
    summary_add(summary, TONE_ASIDE, NULL, "%s",
                unsigned_file->kind->pays
                    ? _("A signed note can't be called back, and is public for ever once sent.")
                    : _("Once it is sent, this is public for ever."));
}

bool unsigned_file_read(struct unsigned_file *unsigned_file, struct wallet *wallet,
                        const struct buf *file, struct error *error)
{
    if (!wallet_is_ready(wallet, error) ||
        !carried_parse(&unsigned_file->carried, buf_text(file), file->length, error))
        return false;
    const struct signable *kind = unsigned_file->kind =
        signable_of(&unsigned_file->carried.unsigned_events, wallet, error);
    if (!kind || !check_start(unsigned_file, error) ||
        !check_passengers(unsigned_file, wallet, error) ||
        (kind->pays && !add_rows(unsigned_file, wallet, error)) ||
        !unsigned_file_check_circles(unsigned_file, wallet, error) ||
        !kind->check(unsigned_file, wallet, error))
        return false;
    if (unsigned_file_needs_key(unsigned_file))
        end_summary(unsigned_file);
    return true;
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
    signer_sign_events(signer, events);
    if (unsigned_file->kind->pays)
        carried_write_signed(out, &unsigned_file->carried.signed_events);
    carried_write_signed(out, events);
    return true;
}

void summary_of_signed(struct summary *summary, const struct unsigned_file *unsigned_file)
{
    summary->title = xstrdup(_("Signed"));
    if (unsigned_file->batch.row_count > 0)
        summary_add_window(summary, unsigned_file->window);
    summary_add(summary, TONE_FACT, NULL, "%s",
                _("Carry this back to the online machine, and send it there. It holds no secret."));
}
