/* An amount as it is typed, and as it stands on the wire. */
#include "core/nostr/tags.h"
#include "formats/amount_typed.h"
#include "fuzz/fuzz.h"

static void read_typed(const char *text, const struct currency *currency)
{
    struct amount amount;
    struct amount again;
    struct error error;
    if (!amount_from_typed(&amount, text, currency, AMOUNT_SIGNED, &error)) {
        INSIST(error.code == ERROR_BAD_AMOUNT && value_is_plain(error.message));
        return;
    }
    INSIST(amount_from_typed(&again, amount_decimal(amount).text, currency, AMOUNT_SIGNED, NULL));
    INSIST(again.minor == amount.minor);
    if (amount_from_typed(&again, text, currency, AMOUNT_POSITIVE, NULL))
        INSIST(again.minor == amount.minor && amount.minor > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    read_typed(text, &(struct currency){"EUR"});
    read_typed(text, &(struct currency){"HOUR"});
    struct amount balance;
    if (balance_from_wire(&balance, text))
        INSIST(text_equal(amount_wire(balance).text, text));
    return 0;
}
