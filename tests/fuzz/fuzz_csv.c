/* A spreadsheet's file, whose cells are then written out and read again. */
#include "formats/csv.h"
#include "formats/sheet.h"
#include "fuzz/fuzz.h"

static const struct sheet_form form = {
    .columns = {{.name = "to"},
                {.name = "amount", .is_amount = true},
                {.name = "memo", .optional = true}},
    .may_lack_header = true,
    .is_summed = true,
};

enum {
    WANTED = 3
};

static void write_and_read(const struct sheet *sheet)
{
    SCOPED(csv) csv = {0};
    buf_add_text(&csv.text, "to,amount,memo,row\r\n");
    for (size_t i = 0; i < sheet->row_count; i++) {
        for (size_t j = 0; j < WANTED; j++) {
            const char *cell = sheet->rows[i].cells[j];
            INSIST(text_is_utf8(cell, strlen(cell)));
            csv_put_text(&csv, cell);
        }
        csv_put_int(&csv, (int64_t)sheet->rows[i].number);
        csv_end_row(&csv);
    }
    SCOPED(sheet) again = {0};
    INSIST(sheet_read(&again, (struct sheet_file){csv.text.data, csv.text.length, "UTF-8"}, &form,
                      NULL));
    INSIST(again.row_count <= sheet->row_count); /* a row of invisible letters goes */
    for (size_t i = 0; i < again.row_count; i++)
        for (size_t j = 0; j < WANTED; j++)
            INSIST(strspn(again.rows[i].cells[j], "=+-@") == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(sheet) sheet = {0};
    if (sheet_read(&sheet, (struct sheet_file){(const char *)data, size, NULL}, &form, NULL))
        write_and_read(&sheet);
    return 0;
}
