/* The ECB's XML. Whatever is taken must be fit for a quote. */
#include "fuzz/fuzz.h"
#include "node/trade/ecb.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct quote rates;
    if (!ecb_parse(&rates, (const char *)data, size, NULL))
        return 0;
    INSIST(rates.rate_count > 0 && rates.rate_count <= QUOTE_RATES_MAX && rates.source_at > 0);
    for (size_t i = 0; i < rates.rate_count; i++)
        INSIST(rates.rates[i].ppm > 0 && rates.rates[i].ppm <= AMOUNT_MAX);
    return 0;
}
