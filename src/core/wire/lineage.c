#include "core/wire/lineage.h"

#include "base/json_write.h"

void lineage_clear(struct lineage *lineage)
{
    event_list_clear(&lineage->offices);
    if (lineage->block)
        event_free(TAKE(lineage->block));
}

bool lineage_from_json(struct lineage *lineage, const cJSON *json)
{
    lineage->block = event_from_json(json_get(json, "block"));
    return lineage->block && digest_from_hex(&lineage->pin.id, json_text(json_get(json, "id"))) &&
           digest_from_hex(&lineage->pin.genesis, json_text(json_get(json, "genesis"))) &&
           event_list_from_json(&lineage->offices, json_get(json, "offices")) &&
           lineage->offices.count > 0;
}

void json_put_lineage(struct buf *out, const struct lineage *lineage)
{
    json_put_text(out, "id", digest_hex(&lineage->pin.id).text);
    json_put_text(out, "genesis", digest_hex(&lineage->pin.genesis).text);
    json_put_event_list(out, "offices", &lineage->offices);
    json_put_event(out, "block", lineage->block);
}

/* The block, if it is valid and follows the office; without an office, if it is block 1. */
static struct block *verify_next(const struct pin *pin, const struct office *office,
                                 const struct event *event)
{
    if (office && block_claimed_height(event, &pin->id) <= office->height)
        return NULL;
    SCOPED(judgement) judgement =
        office ? block_verify(office, event, NULL) : block_verify_first(pin, event);
    return TAKE(judgement.block);
}

static struct office *follow_offices(const struct lineage *lineage)
{
    OWNED(office) *office = NULL;
    for (size_t i = 0; i < lineage->offices.count; i++) {
        OWNED(block) *block = verify_next(&lineage->pin, office, lineage->offices.items[i]);
        if (!block || !block->office)
            return NULL;
        office_release(&office);
        office = office_share(block->office);
    }
    return TAKE(office);
}

struct block *lineage_verify(const struct lineage *lineage, struct office **office)
{
    *office = follow_offices(lineage);
    if (!*office)
        return NULL;
    bool is_first = block_claimed_height(lineage->block, &lineage->pin.id) == 1;
    return verify_next(&lineage->pin, is_first && (*office)->height == 1 ? NULL : *office,
                       lineage->block);
}
