/* What is typed after --at. */
#include "fuzz/fuzz.h"
#include "wallet/text/moment.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int64_t now = 1798000000;
    AUTO_FREE char *text = fuzz_text(data, size);
    int64_t at = 0;
    struct error error;
    if (moment_from_typed(&at, text, now, &error))
        INSIST(at >= now && at <= now + MOMENT_AHEAD_MAX_S);
    else
        INSIST(error.code == ERROR_BAD_TIME);
    return 0;
}
