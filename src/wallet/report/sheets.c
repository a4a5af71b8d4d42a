#include "wallet/report/sheets.h"

#include "wallet/history/export.h"

enum {
    PIECE_SIZE = 65536
};

static void put_header(struct csv *csv, const char *const *columns)
{
    for (; *columns; columns++)
        csv_put_text(csv, *columns);
    csv_end_row(csv);
}

void census_to_csv(struct csv *csv, const struct census *census)
{
    put_header(csv,
               (const char *[]){"key", "name", "balance", "limit", "joined", "last_payment", NULL});
    for (size_t i = 0; i < census->members.count; i++) {
        const struct listed_member *member = &census->members.items[i];
        csv_put_text(csv, key_hex(&member->key).text);
        csv_put_text(csv, member->name);
        csv_put_amount(csv, member->balance);
        csv_put_amount(csv, member->limit);
        csv_put_text(csv, day_text(member->joined).text);
        csv_put_text(csv, member->has_paid ? day_text(member->last_payment).text : NULL);
        csv_end_row(csv);
    }
}

static void put_party(struct csv *csv, const struct annals *annals, const struct account *account)
{
    const struct holder *holder = annals_holder(annals, account);
    csv_put_text(csv, account->name);
    csv_put_text(csv, holder ? holder->name : NULL);
}

static void put_amount_if(struct csv *csv, struct amount amount, bool is_there)
{
    if (is_there)
        csv_put_amount(csv, amount);
    else
        csv_put_text(csv, NULL);
}

static void put_entry(struct csv *csv, const struct annals *annals, const struct journal_row *row)
{
    csv_put_text(csv, day_text(calendar_day(&annals->calendar, row->at)).text);
    csv_put_int(csv, row->seq);
    csv_put_int(csv, row->height);
    csv_put_int(csv, row->at);
    csv_put_text(csv, row->type_name);
    put_amount_if(csv, row->move.amount, row->move.amount.minor > 0);
    put_party(csv, annals, &row->move.from);
    put_party(csv, annals, &row->move.to);
    put_party(csv, annals, &row->key);
    put_amount_if(csv, row->limit, row->type == ENTRY_JOIN || row->type == ENTRY_LIMIT);
    csv_put_text(csv, row->has_id ? digest_hex(&row->id).text : NULL);
    csv_put_text(csv, row->has_subject ? digest_hex(&row->subject).text : NULL);
    csv_end_row(csv);
}

bool entries_to_csv(struct wallet *wallet, struct period period, struct annals_wait wait,
                    struct csv_outlet outlet, struct provenance *provenance, struct error *error)
{
    SCOPED(annals) annals = {0};
    if (!annals_open(&annals, wallet, wait, error))
        return false;
    for (size_t i = 0; i < annals.count; i++)
        annals.holders[i].is_wanted = true;
    annals_name(&annals, wait.patience);
    *provenance = annals_provenance(&annals);

    SCOPED(csv) csv = {0};
    put_header(&csv, (const char *[]){"date", "seq", "height", "at", "type", "amount", "from",
                                      "from_name", "to", "to_name", "key", "key_name", "limit",
                                      "id", "subject", NULL});
    struct db *db = audit_file_db(annals.file);
    struct interval interval = calendar_interval(&annals.calendar, period);
    SCOPED(rows) rows = journal_rows(db, interval.from, interval.until);
    for (struct journal_row row; journal_next(&rows, &row);) {
        put_entry(&csv, &annals, &row);
        if (csv.text.length < PIECE_SIZE)
            continue;
        if (!outlet.write(outlet.context, &csv.text, error))
            return false;
        buf_truncate(&csv.text, 0);
    }
    return db_check(db, error) && outlet.write(outlet.context, &csv.text, error);
}

static bool collect(void *whole, const struct buf *text, struct error *error)
{
    (void)error;
    buf_add(whole, buf_text(text), text->length);
    return true;
}

bool entries_save(struct wallet *wallet, struct period period, struct annals_wait wait,
                  const char *path, struct provenance *provenance, struct error *error)
{
    SCOPED(buf) whole = {0};
    return entries_to_csv(wallet, period, wait, (struct csv_outlet){collect, &whole}, provenance,
                          error) &&
           export_save_csv(&whole, path, error);
}
