/* A spreadsheet's file, whose cells are then written out and read again. */
#include "formats/csv.h"
#include "formats/sheet.h"
#include "fuzz/fuzz.h"

static const struct sheet_column wanted[] = {
    {.name = "to"}, {.name = "amount"}, {.name = "memo", .optional = true}};

static void write_and_read(const struct sheet *sheet)
{
    SCOPED(csv) csv = {0};
    buf_add_text(&csv.text, "to,amount,memo,row\r\n");
    for (size_t i = 0; i < sheet->row_count; i++) {
        for (size_t j = 0; j < ARRAY_LEN(wanted); j++) {
            const char *cell = sheet->rows[i].cells[j];
            INSIST(text_is_utf8(cell, strlen(cell)));
            csv_put_text(&csv, cell);
        }
        csv_put_int(&csv, (int64_t)sheet->rows[i].number);
        csv_end_row(&csv);
    }
    SCOPED(sheet) again = {0};
    INSIST(sheet_parse(&again, csv.text.data, csv.text.length, wanted, ARRAY_LEN(wanted), NULL));
    INSIST(again.row_count == sheet->row_count);
    for (size_t i = 0; i < again.row_count; i++)
        for (size_t j = 0; j < ARRAY_LEN(wanted); j++)
            INSIST(strspn(again.rows[i].cells[j], "=+-@") == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(sheet) sheet = {0};
    if (sheet_parse(&sheet, (const char *)data, size, wanted, ARRAY_LEN(wanted), NULL))
        write_and_read(&sheet);
    return 0;
}
