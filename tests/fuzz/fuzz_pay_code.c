/* A shop's code as typed, and the short link of its QR code. */
#include "base/text.h"
#include "core/wire/pay_code.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    struct short_link scanned;
    struct link request = {0};
    struct link again = {0};
    bool is_scanned = short_link_is_meant(text) && short_link_parse(&scanned, text, NULL);
    if (!is_scanned && !pay_code_is_meant(text))
        return 0;
    if (!pay_code_read(&request, is_scanned ? scanned.code.text : text, NULL))
        return 0;
    INSIST(request.amount.minor >= 0 && request.amount.minor <= AMOUNT_MAX);
    INSIST(pay_code_read(&again, pay_code_of(&request).text, NULL));
    INSIST(again.amount.minor == request.amount.minor);
    INSIST(text_equal(again.ref.text, request.ref.text));
    return 0;
}
