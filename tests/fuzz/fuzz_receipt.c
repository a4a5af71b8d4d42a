/* A receipt, checked against the circle that it names itself. */
#include "core/wire/receipt.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(receipt) receipt = {0};
    SCOPED(receipt_facts) facts = {0};
    struct error error;
    if (!receipt_parse(&receipt, (const char *)data, size, &error))
        return 0;
    SCOPED(buf) written = {0};
    SCOPED(receipt) again = {0};
    receipt_write(&written, &receipt);
    INSIST(receipt_parse(&again, written.data, written.length, NULL));
    if (receipt_verify(&receipt, &receipt.sides[0].pin, &facts, &error)) {
        INSIST(digest_equal(&facts.note.id, &receipt.note));
        INSIST(facts.note.crosses ? facts.arrived.office != NULL : facts.paid.office != NULL);
    }
    return 0;
}
