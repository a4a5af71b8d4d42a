/* A file of labels, taken into a home in memory whose key and circle are zeros. */
#include "fuzz/fuzz.h"
#include "wallet/home/schema.h"
#include "wallet/shop/labels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct wallet wallet;
    if (!wallet.db)
        wallet.db = schema_open(":memory:", NULL);
    SCOPED(buf) file = {0};
    size_t count = 0;
    buf_add(&file, data, size);
    db_begin(wallet.db, DB_REPEATABLE);
    if (labels_take(&wallet, &file, &count, NULL))
        INSIST(labels_take(&wallet, &file, &count, NULL) && count == 0);
    db_rollback(wallet.db);
    (void)!db_check(wallet.db, NULL);
    return 0;
}
