#include "wallet/history/pages.h"

#include "base/i18n.h"
#include "base/qr.h"
#include "formats/bbqr.h"
#include "wallet/history/receipts.h"

#include <string.h>

enum {
    FRAME_LENGTH = 1200, /* makes a code that scans well at 55 mm */
    PRINTED_FRAMES_MAX = 24
};

/* By their public name: a contact's is the user's own business. */
static struct phrase party_of(struct wallet *wallet, const struct digest *circle,
                              const struct key *key)
{
    struct person person = person_recall(wallet, circle, key);
    struct account account = account_of_key(key);
    return phrase_party(&account, person.attested);
}

void page_begin(struct buf *out, struct wallet *wallet, const char *title, struct period period)
{
    html_begin(out, phrase_format("%s · %s", title, period_phrase(period).text).text,
               "td:first-child { white-space: nowrap }\n");
    html_element(out, "h1", NULL, title);
    html_element(out, "p", NULL,
                 phrase_format("%s · %s · %s",
                               party_of(wallet, &wallet->link.pin.id, &wallet->key).text,
                               wallet_office(wallet)->name, period_phrase(period).text)
                     .text);
    html_element(out, "p", "key quiet", key_hex(&wallet->key).text);
}

void page_add_figure(struct buf *out, const char *label, const char *text)
{
    buf_add_text(out, "<div>");
    html_element(out, "dt", NULL, label);
    html_element(out, "dd", NULL, text);
    buf_add_text(out, "</div>\n");
}

struct html_table page_begin_entries(struct buf *out)
{
    static _Thread_local struct html_column columns[6];
    const struct html_column translated[ARRAY_LEN(columns)] = {
        {_("Day"), false},  {_("Entry"), true},  {_("Who"), false},
        {_("What"), false}, {_("Amount"), true}, {_("Balance"), true}};
    memcpy(columns, translated, sizeof columns);
    html_element(out, "h2", NULL, _("Entries"));
    return html_table_begin(out, columns, ARRAY_LEN(columns));
}

void page_add_entry(const struct html_table *table, const struct books *books,
                    const struct calendar *calendar, const struct posting *posting)
{
    struct currency currency = wallet_currency(books->wallet);
    struct allocation allocation = books_place(books, posting);
    struct phrase words = allocation_words(&allocation, posting);
    if (*posting->category)
        words = phrase_format("%s · %s", posting->category, words.text);
    if (posting->height > history_final_height(books->wallet))
        words = phrase_format("%s · %s", _("not final yet"), words.text);
    html_table_row(table, posting->is_unsigned ? "warning" : NULL,
                   (const char *[]){day_text(calendar_day(calendar, posting->at)).text,
                                    phrase_format("%lld", (long long)posting->seq).text,
                                    phrase_party(&posting->other, posting->name).text, words.text,
                                    phrase_change(posting->amount, &currency).text,
                                    phrase_amount(posting->balance, &currency).text});
}

static void add_totals(struct buf *out, const struct totals *totals,
                       const struct currency *currency)
{
    const struct html_column columns[] = {{_("In all"), false}, {currency->code, true}};
    struct html_table table = html_table_begin(out, columns, ARRAY_LEN(columns));
    for (enum heading heading = 0; heading < HEADING_COUNT; heading++) {
        if (totals->of[heading].minor != 0)
            html_table_row(&table, NULL,
                           (const char *[]){heading_phrase(heading),
                                            phrase_change(totals->of[heading], currency).text});
        if (heading == HEADING_PROJECTS)
            html_table_row(&table, "total",
                           (const char *[]){_("Revenue"),
                                            phrase_change(totals_revenue(totals), currency).text});
    }
    html_table_end(&table);
}

struct html_table page_begin_statement(struct buf *out, struct wallet *wallet,
                                       const struct export_setup *setup)
{
    const struct coverage *coverage = setup->coverage;
    struct currency currency = wallet_currency(wallet);
    struct interval interval = calendar_interval(setup->calendar, setup->period);
    struct turnover turnover = history_turnover(wallet, interval);
    struct totals totals = books_totals(wallet, interval);
    page_begin(out, wallet, _("Statement"), setup->period);
    if (!coverage->is_complete)
        html_element(out, "p", "warning", _("Incomplete: some entries may be missing."));
    buf_add_text(out, "<dl class=\"figures\">\n");
    page_add_figure(out, _("Opening balance"),
                    coverage->has_opening ? phrase_money(coverage->opening, &currency).text
                                          : _("not known"));
    page_add_figure(out, _("Money in"), phrase_money(turnover.in, &currency).text);
    page_add_figure(out, _("Money out"), phrase_money(turnover.out, &currency).text);
    page_add_figure(out, _("Closing balance"),
                    coverage->has_closing ? phrase_money(coverage->closing, &currency).text
                                          : _("not known"));
    buf_add_text(out, "</dl>\n");
    add_totals(out, &totals, &currency);
    return page_begin_entries(out);
}

static void add_fact(struct buf *out, const char *label, const char *class_name, const char *text)
{
    buf_add_text(out, "<tr>");
    html_element(out, "th", NULL, label);
    html_element(out, "td", class_name, text);
    buf_add_text(out, "</tr>\n");
}

/* The home's own labels stay off it, since it is made to be handed over. */
static void add_facts(struct buf *out, struct wallet *wallet, const struct checked_receipt *checked)
{
    const struct note *note = &checked->facts.note;
    const struct receipt_side *side = receipt_pinned_side(&checked->facts);
    struct amount amount = checked->facts.is_payers_pin ? note->amount : note->to_amount;
    buf_add_text(out, "<dl class=\"figures\">\n");
    page_add_figure(out, _("Amount"), phrase_money(amount, &side->office->currency).text);
    page_add_figure(out, _("From"), party_of(wallet, &note->from_circle, &note->payer).text);
    page_add_figure(out, _("To"), party_of(wallet, &note->to_circle.id, &note->receiver).text);
    buf_add_text(out, "</dl>\n<table>\n");
    SCOPED(summary) summary = {0};
    summary_of_receipt(&summary, checked);
    for (size_t i = 0; i < summary.count; i++)
        if (summary.lines[i].label)
            add_fact(out, summary.lines[i].label, NULL, summary.lines[i].text);
    buf_add_text(out, "</table>\n");
}

/* A carried file may be any text with frames on lines of their own. */
static void add_proof(struct buf *out, const struct bbqr *series)
{
    html_element(out, "h2", NULL, _("The proof"));
    html_element(out, "p", "quiet",
                 _("Anyone can edit the words above, but not the proof. To see what it proves, run "
                   "\"krog verify\" on this file, or scan the codes into \"krog verify -\"."));
    buf_add_text(out, "<div class=\"proof\">\n");
    for (size_t i = 0; i < series->count && series->count <= PRINTED_FRAMES_MAX; i++) {
        SCOPED(qr) qr = {0};
        if (qr_encode(&qr, series->frames[i], NULL))
            qr_add_svg(out, &qr);
    }
    buf_add_text(out, "</div>\n<pre hidden>\n");
    for (size_t i = 0; i < series->count; i++)
        buf_addf(out, "%s\n", series->frames[i]);
    buf_add_text(out, "</pre>\n");
}

bool page_of_receipt(struct buf *out, struct wallet *wallet, const struct buf *receipt,
                     struct error *error)
{
    SCOPED(checked_receipt) checked = {0};
    SCOPED(bbqr) series = {0};
    if (!receipt_check(&checked, receipt, &wallet->link.pin, NULL, (struct patience){0}, error) ||
        !bbqr_split(&series, receipt->data, receipt->length, BBQR_OWN_JSON, FRAME_LENGTH, error))
        return false;
    html_begin(out, _("Receipt"),
               "th { white-space: nowrap; border-bottom-color: #d9dedc }\n"
               ".proof svg { width: 57mm; height: 57mm }\n");
    html_element(out, "h1", NULL, _("Receipt"));
    add_facts(out, wallet, &checked);
    add_proof(out, &series);
    html_end(out);
    return true;
}
