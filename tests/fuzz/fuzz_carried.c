/* A carried file, as a box with that file's own circle and key checks it; and signed events. */
#include "core/nostr/tags.h"
#include "fuzz/fuzz.h"
#include "wallet/airgap/transport.h"
#include "wallet/airgap/unsigned_file.h"

static void check_rewritten(const struct carried *carried)
{
    SCOPED(buf) written = {0};
    SCOPED(buf) again = {0};
    SCOPED(carried) read = {0};
    carried_write(&written, carried);
    INSIST(carried_parse(&read, written.data, written.length, NULL));
    carried_write(&again, &read);
    INSIST(text_equal(written.data, again.data));
}

static void review_on_box(const struct carried *carried, const struct buf *file)
{
    OWNED(wallet) *box = wallet_open("/nonexistent/krog", HOME_OPEN, NULL, NULL);
    INSIST(box != NULL);
    box->has_circle = box->has_key = true;
    box->link.pin = carried->circles[0].lineage.pin;
    if (carried->unsigned_events.count > 0)
        box->key = carried->unsigned_events.items[0]->author;

    SCOPED(unsigned_file) unsigned_file = {0};
    struct error error = {0};
    if (!unsigned_file_read(&unsigned_file, box, file, &error)) {
        INSIST(error.code != ERROR_NONE && value_is_plain(error.message));
        return;
    }
    for (size_t i = 0; i < unsigned_file.batch.row_count; i++)
        INSIST(unsigned_file.batch.rows[i].is_member &&
               value_is_plain(summary_row(&unsigned_file.batch, i).text));
    INSIST(unsigned_file.batch.total.minor <=
           line_spendable(&unsigned_file.batch.payer.line).minor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED(buf) file = {0};
    struct error error;
    if (!transport_decode(&file, (const char *)data, size, &error))
        return 0;
    SCOPED(event_list) events = {0};
    if (carried_parse_signed(&events, buf_text(&file), file.length, &error))
        INSIST(events.count > 0);
    SCOPED(carried) carried = {0};
    if (carried_parse(&carried, buf_text(&file), file.length, &error)) {
        check_rewritten(&carried);
        review_on_box(&carried, &file);
    }
    return 0;
}
