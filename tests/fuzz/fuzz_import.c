/* A LETS spreadsheet. Whatever is taken sums to zero, and has names that are safe to show. */
#include "core/nostr/tags.h"
#include "formats/member_sheet.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(member_sheet) members = {0};
    struct sheet_file file = {(const char *)data, size, NULL};
    struct error error;
    if (!member_sheet_parse(&members, file, &(struct currency){"EUR"}, &error))
        return 0;
    int64_t sum = 0;
    for (size_t i = 0; i < members.count; i++) {
        INSIST(*members.rows[i].name && value_is_plain(members.rows[i].name));
        INSIST(members.rows[i].limit.minor >= 0);
        sum += members.rows[i].balance.minor;
    }
    INSIST(sum == 0);
    return 0;
}
