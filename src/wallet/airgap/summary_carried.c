/* What is said of files that cross the gap: on preparing, before signing, and of a receipt. */
#include "wallet/airgap/summary.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "wallet/airgap/signing_log.h"
#include "wallet/text/moment.h"

static void add_window(struct summary *summary, struct send_window window)
{
    summary_add(summary, TONE_FACT, _("Window"), _("from %s until %s"),
                moment_phrase(window.starts).text, phrase_when(window.ends, window.starts).text);
    if (window.send_by < window.ends)
        summary_add(summary, TONE_WARNING, _("Send by"), _("%s, when a quote or a note runs out"),
                    phrase_when(window.send_by, window.starts).text);
}

static void add_code(struct summary *summary, const struct carried *carried)
{
    summary_add(summary, TONE_FACT, _("Code"), _("%s, the same on both machines"),
                carried_code(carried).text);
}

void summary_of_prepared(struct summary *summary, const struct carried *carried,
                         const struct batch *batch)
{
    if (batch)
        summary_of_batch(summary, batch);
    else
        summary->title = xstrdup(_("Ready to be signed"));
    if (carried->unsigned_events.count == 0)
        return;
    int64_t start = carried->unsigned_events.items[0]->created_at;
    if (batch)
        add_window(summary, prepare_window(batch, start));
    add_code(summary, carried);
    if (batch && start <= max_int64(dating_now(batch->dating), batch->payer.at))
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("Sign it and send it within that window. For a longer walk, post-date it."));
    else if (batch)
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("Once signed it can't be called back: whoever holds it can send it then."));
}

/* A box without a network drifts, so its clock only ever warns. */
static void add_clock_warning(struct summary *summary, const struct unsigned_file *unsigned_file,
                              int64_t now)
{
    struct phrase clock = moment_phrase(now);
    if (now < unsigned_file->circle_time - NOTE_EARLY_S)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock is behind: it says %s, and the circle has passed that. "
                      "Go by your watch."),
                    clock.text);
    else if (unsigned_file->purpose == PURPOSE_PAY && now > unsigned_file->window.send_by)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock says %s, past the window. Either the clock is wrong, "
                      "or it is too late to send this."),
                    clock.text);
    else if (unsigned_file->purpose == PURPOSE_PAY &&
             now < unsigned_file->window.starts - NOTE_EARLY_S)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This machine's clock says %s, before the window. Either this is post-dated, "
                      "or the clock is wrong."),
                    clock.text);
}

static size_t count_repeats(const struct batch *batch, enum repeat repeat)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->row_count; i++)
        count += batch->rows[i].repeat == repeat;
    return count;
}

static void add_repeats(struct summary *summary, const struct batch *batch)
{
    size_t alike = count_repeats(batch, REPEAT_LOOK_ALIKE);
    size_t same = count_repeats(batch, REPEAT_SAME_SALT);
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

static void add_payments(struct summary *summary, const struct unsigned_file *unsigned_file)
{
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
    add_window(summary, unsigned_file->window);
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

static void add_name(struct summary *summary, const struct unsigned_file *unsigned_file)
{
    const struct event *profile = unsigned_file->carried.unsigned_events.items[0];
    summary->title = xasprintf(_("Take the public name %s"), unsigned_file->profile.name);
    summary_add(summary, TONE_FACT, _("Profile"), "%s", profile->content);
    if (profile->tag_count > 0) {
        SCOPED(buf) tags = {0};
        json_put_tags(&tags, NULL, event_tags(profile));
        summary_add(summary, TONE_FACT, _("Its tags"), "%s", buf_text(&tags));
    }
}

void summary_of_unsigned_file(struct summary *summary, const struct unsigned_file *unsigned_file,
                              int64_t now)
{
    const struct office *office = unsigned_file->batch.circles[0].to;
    if (unsigned_file->purpose == PURPOSE_PAY)
        add_payments(summary, unsigned_file);
    else if (unsigned_file->purpose == PURPOSE_NAME)
        add_name(summary, unsigned_file);
    else
        summary->title = xstrdup(_("Ask to join the circle"));
    if (unsigned_file->opening.minor != 0)
        summary_add(summary, TONE_FIGURE, _("Opening balance"), "%s",
                    phrase_money(unsigned_file->opening, &office->currency).text);
    if (!unsigned_file_needs_key(unsigned_file))
        return;
    if (unsigned_file->purpose != PURPOSE_PAY)
        summary_add(
            summary, TONE_FACT, _("Dated"), "%s",
            moment_phrase(unsigned_file->carried.unsigned_events.items[0]->created_at).text);
    summary_add(summary, TONE_FACT, _("Your circle"), "%s · %s", office->name,
                phrase_witnesses(office).text);
    add_code(summary, &unsigned_file->carried);
    add_clock_warning(summary, unsigned_file, now);
    summary_add(summary, TONE_ASIDE, NULL, "%s",
                unsigned_file->purpose == PURPOSE_PAY
                    ? _("A signed note can't be called back, and is public for ever once sent.")
                    : _("Once it is sent, this is public for ever."));
}

void summary_of_signed(struct summary *summary, const struct unsigned_file *unsigned_file)
{
    summary->title = xstrdup(_("Signed"));
    if (unsigned_file->batch.row_count > 0)
        add_window(summary, unsigned_file->window);
    summary_add(summary, TONE_FACT, NULL, "%s",
                _("Carry this back to the online machine, and send it there. It holds no secret."));
}

static void add_side(struct summary *summary, const char *label, const struct receipt_side *side)
{
    const struct office *office = side->office;
    if (!office)
        return;
    summary_add(summary, TONE_FACT, label, _("%s, block %lld, %s · confirmed by %zu of %zu"),
                office->name, (long long)side->head.height, moment_phrase(side->at).text,
                side->head.confirmed, office->signer_count);
    if (office->signer_count == 1)
        summary_add(summary, TONE_WARNING, "", "%s", phrase_witnesses(office).text);
}

static void add_doubts(struct summary *summary, const struct checked_receipt *checked)
{
    if (checked->is_office_confirmed)
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("This home has followed the circle past that block, and knows its witnesses "
                      "to have been in office."));
    else
        summary_add(summary, TONE_WARNING, NULL, "%s",
                    _("An offline check can't know of a later change of witnesses that the receipt "
                      "leaves out: retired ones could have forged it."));
    if (checked->copies.final)
        summary_add(summary, TONE_ASIDE, NULL, _("This home saw the block on %zu of %zu relays."),
                    checked->copies.count, checked->copies.relays);
    else
        summary_add(summary, TONE_WARNING, NULL, "%s",
                    _("The number of copies on the relays isn't known offline, so neither is "
                      "whether the block is final."));
}

void summary_of_receipt(struct summary *summary, const struct checked_receipt *checked)
{
    const struct receipt_facts *facts = &checked->facts;
    const struct note *note = &facts->note;
    summary->title = xstrdup(_("The receipt holds"));
    if (facts->paid.office)
        summary_add(summary, TONE_FIGURE, _("Paid"), "%s",
                    phrase_money(note->amount, &facts->paid.office->currency).text);
    if (facts->arrived.office)
        summary_add(summary, TONE_FIGURE, _("Arrived"), "%s",
                    phrase_money(note->to_amount, &facts->arrived.office->currency).text);
    summary_add(summary, TONE_FACT, _("From"), "%s", key_hex(&note->payer).text);
    summary_add(summary, TONE_FACT, _("To"), "%s", key_hex(&note->receiver).text);
    if (*note->ref.text)
        summary_add(summary, TONE_FACT, _("Request"), "%s", note->ref.text);
    summary_add(summary, TONE_FACT, _("Note"), "%s", digest_hex(&note->id).text);
    add_side(summary, _("Paid in"), &facts->paid);
    add_side(summary, _("Arrived in"), &facts->arrived);
    add_doubts(summary, checked);
}
