/* A LETS spreadsheet of names, balances and limits. */
#pragma once

#include "core/ledger/amount.h"
#include "formats/sheet.h"

enum {
    MEMBER_TEXT_SIZE = 256
};

/* Its texts are safe to show. Only the name is never empty. */
struct member_row {
    size_t number; /* as the spreadsheet shows it */
    char name[MEMBER_TEXT_SIZE];
    char email[MEMBER_TEXT_SIZE];
    char phone[MEMBER_TEXT_SIZE];
    struct amount balance;
    bool has_limit;
    struct amount limit; /* 0 or above */
};

/* `{0}` is an empty one. The names differ, and the balances sum to zero. */
struct member_sheet {
    struct member_row *rows;
    size_t count;
    struct amount credit; /* all the balances above 0 together */
    struct sheet_reading reading;
};

void member_sheet_clear(struct member_sheet *members);

/* Checks the whole file, to be cleared either way. An error names its row. */
MUST_USE bool member_sheet_parse(struct member_sheet *members, struct sheet_file file,
                                 const struct currency *currency, struct error *error);
