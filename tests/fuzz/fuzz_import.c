/* A LETS spreadsheet. Whatever is taken sums to zero, and has names that are safe to show. */
#include "core/nostr/tags.h"
#include "fuzz/fuzz.h"
#include "node/admin/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(import) import = {0};
    struct error error;
    if (!import_parse(&import, (const char *)data, size, &(struct currency){"EUR"}, &error))
        return 0;
    int64_t sum = 0;
    for (size_t i = 0; i < import.count; i++) {
        INSIST(*import.rows[i].name && value_is_plain(import.rows[i].name));
        INSIST(import.rows[i].limit.minor >= 0);
        sum += import.rows[i].balance.minor;
    }
    INSIST(sum == 0);
    return 0;
}
