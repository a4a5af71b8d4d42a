#include "wallet/posting.h"

#include "base/text.h"

struct posting posting_from_row(struct wallet *wallet, const struct rows *rows)
{
    (void)wallet;
    struct posting posting = {
        .seq = rows_int(rows, 0),
        .height = rows_int(rows, 1),
        .at = rows_int(rows, 2),
        .has_note = !rows_is_null(rows, 4),
        .note = rows_digest(rows, 4),
        .amount = rows_amount(rows, 5),
        .balance = rows_amount(rows, 6),
        .has_other_circle = !rows_is_null(rows, 8),
        .other_circle = rows_digest(rows, 8),
        .is_unsigned = rows_int(rows, 10) == 0,
    };
    text_copy(posting.type, sizeof posting.type, rows_text(rows, 3));
    text_copy(posting.other.name, sizeof posting.other.name, rows_text(rows, 7));
    text_copy(posting.ref.text, sizeof posting.ref.text, rows_text(rows, 9));
    text_copy(posting.memo, sizeof posting.memo, rows_text(rows, 11));
    return posting;
}
