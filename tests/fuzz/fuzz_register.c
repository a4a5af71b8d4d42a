/* A row of the register of invitations. Whatever is taken has texts that are safe to show. */
#include "core/nostr/tags.h"
#include "fuzz/fuzz.h"
#include "node/members/register.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    struct invitation row;
    if (!register_read_row(&row, json))
        return 0;
    INSIST(value_is_plain(row.name) && value_is_plain(row.email) && value_is_plain(row.phone));
    INSIST(row.limit.minor >= 0 && row.is_imported == (*row.ref.text != '\0'));
    return 0;
}
