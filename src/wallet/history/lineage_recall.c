#include "wallet/history/lineage_recall.h"

#include "store/evidence.h"

bool lineage_recall(struct lineage *lineage, struct reader *reader, int64_t height,
                    struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    lineage->pin = evidence->pin;
    int64_t below = max_int64(height, 2);
    for (int64_t at = 1; at > 0 && at < below; at = evidence_next_office(evidence, at)) {
        struct event *event = evidence_event(evidence, at);
        if (!event)
            return fail(error, ERROR_STORAGE);
        event_list_add(&lineage->offices, event);
    }
    lineage->block = evidence_event(evidence, height);
    return db_check(evidence->db, error) && (lineage->block || fail(error, ERROR_STORAGE));
}
