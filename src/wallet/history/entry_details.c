#include "wallet/history/entry_details.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/query.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"
#include "store/copies.h"
#include "wallet/history/history.h"
#include "wallet/history/refund.h"
#include "wallet/pay/facts.h"
#include "wallet/pay/plan.h"
#include "wallet/people/people.h"

enum {
    FINALITY_MS = 1500,
    OPERATOR_WIDTH = 20,
    SOURCE_WIDTH = 40
};

/* What is at hand while the list is made. */
struct reading {
    struct entry_details *details;
    struct wallet *wallet;
    struct reader *reader;
    const struct posting *posting;
    const struct currency *currency;
};

void entry_details_clear(struct entry_details *details)
{
    free(details->items);
    *details = (struct entry_details){0};
}

static struct entry_detail *add(const struct reading *reading, const char *label,
                                struct phrase value)
{
    struct entry_details *details = reading->details;
    struct entry_detail item = {.label = label, .value = value};
    ARRAY_PUSH(details->items, details->count, item);
    return &details->items[details->count - 1];
}

static void add_party(const struct reading *reading)
{
    const struct posting *posting = reading->posting;
    struct phrase party = phrase_party(&posting->other, posting->name);
    if (posting->has_other_circle)
        party = phrase_format("%s · %s", party.text,
                              circle_label(reading->wallet, &posting->other_circle).text);
    add(reading, posting->amount.minor < 0 ? _("To") : _("From"), party);
    struct key key;
    if (!account_key(&posting->other, &key))
        return;
    struct person person =
        person_recall(reading->wallet, posting_circle(posting, reading->wallet), &key);
    struct phrases warnings = person_warnings(&person);
    for (size_t i = 0; i < warnings.count; i++)
        add(reading, "", warnings.lines[i])->is_warning = true;
}

static void add_money(const struct reading *reading)
{
    const struct posting *posting = reading->posting;
    if (posting->is_unsigned)
        add(reading, _("Warning"),
            phrase_format(
                _("No note of yours orders this entry of the type \"%s\". Ask your circle "
                  "why it was booked."),
                posting->type))
            ->is_warning = true;
    add(reading, _("When"),
        phrase_format("%s %s", phrase_date(posting->at).text, phrase_time(posting->at).text));
    add(reading, _("Balance"), phrase_money(posting->balance, reading->currency));
    if (*posting->memo)
        add(reading, _("Memo"), phrase_of(posting->memo));
    if (*posting->message)
        add(reading, _("Message"), phrase_of(posting->message));
    if (*posting->category)
        add(reading, _("Category"), phrase_of(posting->category));
    if (*posting->sale.text || *posting->ref.text)
        add(reading, _("Request"),
            phrase_of(*posting->sale.text ? posting->sale.text : posting->ref.text));
    struct refunds refunds = refunds_recall(reading->wallet, &posting->note);
    if (refund_is_possible(posting) && refunds.paid.minor > 0)
        add(reading, _("Refunded"), phrase_money(refunds.paid, reading->currency));
}

static void add_operator(struct buf *list, const char *name)
{
    AUTO_FREE char *safe = text_safe(name);
    AUTO_FREE char *fitted = text_fitted(safe, OPERATOR_WIDTH);
    buf_addf(list, "%s%s", list->length > 0 ? ", " : "", fitted);
}

static void add_witnesses(const struct reading *reading)
{
    const struct office *office = reader_office_at(reading->reader, reading->posting->height);
    SCOPED(buf) operators = {0};
    for (size_t i = 0; i < office->signer_count; i++)
        add_operator(&operators, office->signer_operators[i]);
    reading->details->witnesses = office->signer_count;
    struct block_head *head = &reading->details->block.head;
    head->confirmed = reader_confirmed(reading->reader, head);
    add(reading, _("Witnesses"),
        phrase_format(_("confirmed by %zu of %zu (in office: %s)"), head->confirmed,
                      office->signer_count, buf_text(&operators)));
}

static void add_copies(const struct reading *reading)
{
    int64_t height = reading->posting->height;
    const struct office *office = reader_office(reading->reader);
    relay_set holders = copies_holders(reader_evidence(reading->reader), office, height);
    SCOPED(buf) operators = {0};
    for (size_t i = 0; i < office->relay_count; i++)
        if (holders & (relay_set)1 << i)
            add_operator(&operators, office->relays[i].operator_name);
    struct copies copies = reader_copies(reading->reader, height);
    reading->details->copies = copies;
    add(reading, _("Copies"),
        phrase_format(copies.final ? _("final · public on %zu of %zu relays (%s)")
                                   : _("not known to be final · seen on %zu of %zu relays (%s)"),
                      copies.count, copies.relays, buf_text(&operators)))
        ->is_warning = !copies.final;
}

/* The block elsewhere that an entry of this circle rests on, or 0. */
static int64_t leg_height(const struct reading *reading, int64_t height, enum entry_type type)
{
    OWNED(block) *block = reader_block(reading->reader, height);
    const struct entry *entry = block ? block_entry(block, type, &reading->posting->note) : NULL;
    return entry ? entry->leg.height : 0;
}

/* NULL unless the home has read that circle. */
static struct reader *receivers_reader(const struct reading *reading, const struct note *note)
{
    struct reader *reader = facts_other_reader(reading->wallet, note, NULL);
    return reader && reader_office(reader) ? reader : NULL;
}

static void add_outward_legs(const struct reading *reading, const struct note *note,
                             struct bookings here)
{
    struct reader *other = receivers_reader(reading, note);
    int64_t seen = other ? evidence_bookings(reader_evidence(other), &note->id).xin : 0;
    int64_t arrived = seen > 0 ? seen : leg_height(reading, here.xdone, ENTRY_XDONE);
    if (other)
        add(reading, _("They get"), phrase_money(note->to_amount, &reader_office(other)->currency));
    add(reading, _("Legs"), phrase_format(_("held here in block %lld"), (long long)here.xout));
    if (arrived > 0)
        add(reading, "", phrase_format(_("paid there in block %lld"), (long long)arrived));
    if (here.xdone > 0)
        add(reading, "", phrase_format(_("settled here in block %lld"), (long long)here.xdone));
    else if (here.xundo > 0)
        add(reading, "", phrase_format(_("returned here in block %lld"), (long long)here.xundo));
    else if (arrived == 0)
        add(reading, "", phrase_of(_("waiting for their circle")))->is_warning = true;
}

static void add_inward_legs(const struct reading *reading, const struct note *note,
                            struct bookings here)
{
    if (note->has_quote)
        add(reading, _("They paid"),
            phrase_format(_("%s in their currency"),
                          phrase_amount(note->amount, &(struct currency){0}).text));
    add(reading, _("Legs"),
        phrase_format(_("sent there in block %lld"),
                      (long long)leg_height(reading, here.xin, ENTRY_XIN)));
    add(reading, "", phrase_format(_("paid here in block %lld"), (long long)here.xin));
}

static void add_quote(const struct reading *reading, const struct note *note,
                      const struct event *event)
{
    struct reader *quoting = receivers_reader(reading, note);
    const struct office *office = event && quoting ? plan_quoting_office(quoting, event) : NULL;
    struct quote quote;
    bool is_verified = office && digest_equal(&event->id, &note->quote) &&
                       quote_verify(&quote, event, office, NULL);
    add(reading, _("Quote"), phrase_of(digest_hex(&note->quote).text));
    if (!is_verified)
        return;
    AUTO_FREE char *source = text_fitted(office->rate_description, SOURCE_WIDTH);
    add(reading, "",
        phrase_format(_("rates of %s, from %s"), phrase_date(quote.source_at).text, source));
}

static void add_note(const struct reading *reading, const struct event *fetched)
{
    const struct posting *posting = reading->posting;
    struct note note;
    if (!booked_note(reading->reader, posting->height, &posting->note, &note))
        return;
    struct bookings here = evidence_bookings(reader_evidence(reading->reader), &note.id);
    if (note.crosses)
        (here.xin > 0 ? add_inward_legs : add_outward_legs)(reading, &note, here);
    OWNED(event) *kept = payment_quote(reading->wallet, &note.id);
    if (note.has_quote)
        add_quote(reading, &note, kept ? kept : fetched);
    add(reading, _("Note"), phrase_of(digest_hex(&note.id).text));
}

bool entry_details_read(struct entry_details *details, struct wallet *wallet, int64_t seq,
                        const struct event *quote, struct error *error)
{
    struct posting *posting = &details->posting;
    if (!history_posting(wallet, seq, posting) ||
        !evidence_find(reader_evidence(wallet->own_reader), posting->height, &details->block))
        return db_check(wallet->db, error) &&
               failf(error, ERROR_NOT_FOUND, _("That is no entry of yours in a block."));
    struct reading reading = {details, wallet, wallet->own_reader, posting,
                              &wallet_office(wallet)->currency};
    add_party(&reading);
    add_money(&reading);
    add(&reading, _("Block"),
        phrase_format(_("%lld, entry %lld"), (long long)posting->height, (long long)posting->seq));
    add(&reading, _("Digest"), phrase_of(digest_hex(&details->block.head.digest).text));
    add_witnesses(&reading);
    add_copies(&reading);
    add_note(&reading, quote);
    return db_check(wallet->db, error);
}

struct event *entry_details_fetch(struct wallet *wallet, int64_t seq, struct patience patience)
{
    struct posting posting;
    if (!wallet->net || !history_posting(wallet, seq, &posting))
        return NULL;
    struct reader *reader = wallet->own_reader;
    bool is_final =
        blocks_await_final(reader, posting.height, patience_within(patience, FINALITY_MS), NULL);
    struct note note;
    if (!is_final || !booked_note(reader, posting.height, &posting.note, &note) || !note.has_quote)
        return NULL;
    /* Each circle republishes the quote that it relied on. */
    SCOPED(filter) filter = query_event(&note.quote);
    SCOPED(event_list) found = {0};
    if (!relays_query(reader, &filter, 1, patience_within(patience, STEP_MS), &found, NULL))
        return NULL;
    return found.count > 0 ? event_copy(found.items[0]) : NULL;
}
