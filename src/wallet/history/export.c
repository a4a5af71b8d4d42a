#include "wallet/history/export.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "formats/csv.h"
#include "wallet/history/books.h"
#include "wallet/history/pages.h"

#include <strings.h>

enum {
    PIECE_SIZE = 65536
};

struct export_writer {
    const struct export_setup *setup;
    const struct office *office;
    struct csv csv;        /* whose text serves the journal too */
    struct amount balance; /* after what has been written */
    struct books books;
    struct buf declared; /* the journal's accounts so far */
    struct html_table table;
};

static void export_writer_clear(struct export_writer *writer)
{
    csv_clear(&writer->csv);
    books_clear(&writer->books);
    buf_clear(&writer->declared);
}

bool export_format_parse(enum export_format *format, const char *text, struct error *error)
{
    static const char *const names[] = {
        [EXPORT_CSV] = "csv", [EXPORT_JOURNAL] = "hledger", [EXPORT_PAGE] = "html"};
    for (*format = EXPORT_CSV; *format < ARRAY_LEN(names); ++*format)
        if (text_equal(text, names[*format]))
            return true;
    return failf(error, ERROR_USAGE, _("--format is csv, hledger or html."));
}

enum export_format export_format_of(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (text_equal(ending, ".journal") || text_equal(ending, ".hledger"))
        return EXPORT_JOURNAL;
    return text_equal(ending, ".html") ? EXPORT_PAGE : EXPORT_CSV;
}

static struct day_text date_of(const struct export_writer *writer, int64_t at)
{
    return day_text(calendar_day(writer->setup->calendar, at));
}

static void add_csv_header(struct csv *csv)
{
    static const char *const columns[] = {"date",    "seq",    "height",  "at",      "type",
                                          "note",    "amount", "balance", "other",   "other_circle",
                                          "name",    "memo",   "ref",     "message", "category",
                                          "request", "account"};
    for (size_t i = 0; i < ARRAY_LEN(columns); i++)
        csv_put_text(csv, columns[i]);
    csv_end_row(csv);
}

static void add_csv_row(struct export_writer *writer, const struct posting *posting)
{
    struct csv *csv = &writer->csv;
    csv_put_text(csv, date_of(writer, posting->at).text);
    csv_put_int(csv, posting->seq);
    csv_put_int(csv, posting->height);
    csv_put_int(csv, posting->at);
    csv_put_text(csv, posting->type);
    csv_put_text(csv, posting->has_note ? digest_hex(&posting->note).text : NULL);
    csv_put_amount(csv, posting->amount);
    csv_put_amount(csv, posting->balance);
    csv_put_text(csv, posting->other.name);
    csv_put_text(csv, posting->has_other_circle ? digest_hex(&posting->other_circle).text : NULL);
    csv_put_text(csv, posting->name);
    csv_put_text(csv, posting->memo);
    csv_put_text(csv, posting->ref.text);
    csv_put_text(csv, posting->message);
    csv_put_text(csv, posting->category);
    csv_put_text(csv, posting->sale.text);
    csv_put_text(csv, books_place(&writer->books, posting).account);
    csv_end_row(csv);
}

#define MISSING_ACCOUNT "equity:missing"

/* In a description, ";" would start a comment with tags, and "|" would end the payee. */
static void add_description(struct buf *out, const char *text)
{
    for (; *text; text++)
        buf_add_char(out, (char)(*text == ';' ? ',' : *text == '|' ? '/' : *text));
}

/* Sets the balance outright, so that consecutive statements can be read together. */
static void add_assignment(struct export_writer *writer, const char *date, const char *description,
                           struct amount balance, const char *account)
{
    buf_addf(&writer->csv.text, "\n%s * %s\n    " OWN_ACCOUNT "  = %s %s\n    %s\n", date,
             description, amount_decimal(balance).text, writer->office->currency.code, account);
    writer->balance = balance;
}

static void add_journal_header(struct export_writer *writer)
{
    static const char *const accounts[] = {OWN_ACCOUNT, OPENING_ACCOUNT, MISSING_ACCOUNT};
    const struct export_setup *setup = writer->setup;
    struct buf *out = &writer->csv.text;
    buf_addf(out, "; %s, %s\n", writer->office->name, period_phrase(setup->period).text);
    if (!setup->coverage->is_complete)
        buf_addf(out, "; %s\n", _("Incomplete: some entries may be missing."));
    buf_addf(out, "decimal-mark .\ncommodity 1000.00 %s\n", writer->office->currency.code);
    for (size_t i = 0; i < ARRAY_LEN(accounts); i++)
        buf_addf(out, "account %s\n", accounts[i]);
    if (setup->period.has_first && setup->coverage->has_opening)
        add_assignment(writer, day_text(setup->period.first).text, _("Opening balance"),
                       setup->coverage->opening, OPENING_ACCOUNT);
}

/* For hledger's --strict, before the first use. */
static void declare(struct export_writer *writer, const char *account)
{
    AUTO_FREE char *line = xasprintf("\naccount %s\n", account);
    if (strstr(buf_text(&writer->declared), line))
        return;
    buf_add_text(&writer->declared, line);
    buf_add_text(&writer->csv.text, line);
}

static void add_transaction(struct export_writer *writer, const struct posting *posting)
{
    struct buf *out = &writer->csv.text;
    const char *code = writer->office->currency.code;
    struct day_text date = date_of(writer, posting->at);
    struct amount before = {posting->balance.minor - posting->amount.minor};
    if (before.minor != writer->balance.minor)
        add_assignment(writer, date.text, _("Missing entries"), before, MISSING_ACCOUNT);

    struct allocation allocation = books_place(&writer->books, posting);
    declare(writer, allocation.account);
    buf_addf(out, "\n%s * (%lld) ", date.text, (long long)posting->seq);
    add_description(out, phrase_party(&posting->other, posting->name).text);
    buf_add_text(out, " | ");
    add_description(out, allocation_words(&allocation, posting).text);
    buf_addf(out, "\n    ; block: %lld", (long long)posting->height);
    if (posting->has_note)
        buf_addf(out, ", note: %s", digest_hex(&posting->note).text);
    if (*posting->ref.text)
        buf_addf(out, ", ref: %s", posting->ref.text);
    buf_addf(out, "\n    " OWN_ACCOUNT "  %s %s = %s %s\n    %s\n",
             amount_decimal(posting->amount).text, code, amount_decimal(posting->balance).text,
             code, allocation.account);
    writer->balance = posting->balance;
}

bool export_write(struct wallet *wallet, const struct export_setup *setup,
                  bool (*write)(void *context, const struct buf *text, struct error *error),
                  void *context, struct error *error)
{
    SCOPED(export_writer) writer = {.setup = setup, .office = wallet_office(wallet)};
    struct buf *text = &writer.csv.text;
    struct interval interval = calendar_interval(setup->calendar, setup->period);
    writer.books = books_open(wallet, interval);
    if (setup->format == EXPORT_CSV)
        add_csv_header(&writer.csv);
    else if (setup->format == EXPORT_JOURNAL)
        add_journal_header(&writer);
    else
        writer.table = page_begin_statement(text, wallet, setup);
    SCOPED(rows) rows = history_rows(wallet, interval);
    while (rows_next(&rows)) {
        struct posting posting = posting_from_row(wallet, &rows);
        if (setup->format == EXPORT_PAGE)
            page_add_entry(&writer.table, &writer.books, setup->calendar, &posting);
        else
            (setup->format == EXPORT_CSV ? add_csv_row : add_transaction)(&writer, &posting);
        if (text->length < PIECE_SIZE)
            continue;
        if (!write(context, text, error))
            return false;
        buf_truncate(text, 0);
    }
    if (setup->format == EXPORT_PAGE) {
        html_table_end(&writer.table);
        html_end(text);
    }
    return db_check(wallet->db, error) && write(context, text, error);
}

static bool collect(void *whole, const struct buf *text, struct error *error)
{
    (void)error;
    buf_add(whole, buf_text(text), text->length);
    return true;
}

/* Excel refuses a CSV that is named as one of its own files. */
static bool check_name(const char *path, struct error *error)
{
    const char *ending = strrchr(path, '.');
    static const char *const endings[] = {".xlsx", ".xls", ".ods"};
    for (size_t i = 0; ending && i < ARRAY_LEN(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return failf(error, ERROR_USAGE,
                         _("Krog writes CSV, which spreadsheets open. End the name in .csv."));
    return true;
}

bool export_save_csv(const struct buf *csv, const char *path, struct error *error)
{
    SCOPED(buf) whole = {0};
    buf_add_text(&whole, BYTE_ORDER_MARK);
    buf_add(&whole, buf_text(csv), csv->length);
    return check_name(path, error) && file_create(path, whole.data, whole.length, error);
}

bool export_save(struct wallet *wallet, const struct export_setup *setup, const char *path,
                 struct error *error)
{
    SCOPED(buf) whole = {0};
    if (!export_write(wallet, setup, collect, &whole, error))
        return false;
    if (setup->format == EXPORT_CSV)
        return export_save_csv(&whole, path, error);
    return check_name(path, error) && file_create(path, whole.data, whole.length, error);
}
