#include "core/wire/receipt.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "core/wire/envelope.h"

static const struct envelope envelope = {"krog-receipt", 1};

void receipt_clear(struct receipt *receipt)
{
    for (size_t i = 0; i < receipt->side_count; i++)
        lineage_clear(&receipt->sides[i]);
    receipt->side_count = 0;
}

void receipt_facts_clear(struct receipt_facts *facts)
{
    office_release(&facts->paid.office);
    office_release(&facts->arrived.office);
    *facts = (struct receipt_facts){0};
}

void receipt_write(struct buf *out, const struct receipt *receipt)
{
    envelope_open(out, envelope);
    json_put_text(out, "note", digest_hex(&receipt->note).text);
    json_open_array(out, "circles");
    for (size_t i = 0; i < receipt->side_count; i++) {
        json_open_object(out, NULL);
        json_put_lineage(out, &receipt->sides[i]);
        json_close_object(out);
    }
    json_close_array(out);
    envelope_close(out);
}

static bool fail_as_changed(struct error *error)
{
    return failf(error, ERROR_BAD_EVIDENCE,
                 _("The receipt doesn't hold: it was changed or damaged. Ask for a new one."));
}

static bool read_sides(struct receipt *receipt, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array)
        if (receipt->side_count == RECEIPT_SIDES_MAX ||
            !lineage_from_json(&receipt->sides[receipt->side_count++], item))
            return false;
    return cJSON_IsArray(array) && receipt->side_count > 0;
}

bool receipt_parse(struct receipt *receipt, const char *text, size_t length, struct error *error)
{
    OWNED(cJSON) *json = envelope_parse(text, length);
    if (!envelope_names(json, envelope))
        return failf(error, ERROR_BAD_FILE,
                     _("That isn't a whole file from \"krog receipt\". Get a new copy of it."));
    if (!envelope_check(json, envelope, error))
        return false;
    return (digest_from_hex(&receipt->note, json_text(json_get(json, "note"))) &&
            read_sides(receipt, json_get(json, "circles"))) ||
           fail_as_changed(error);
}

static const struct entry *find_entry(const struct block *block, const struct digest *note)
{
    static const enum entry_type types[] = {ENTRY_PAY, ENTRY_XOUT, ENTRY_XIN};
    const struct entry *entry = NULL;
    for (size_t i = 0; !entry && i < ARRAY_LEN(types); i++)
        entry = block_entry(block, types[i], note);
    return entry;
}

/* `leg` is set by an xin. */
static bool verify_side(const struct lineage *lineage, const struct digest *note,
                        struct receipt_facts *facts, struct leg *leg)
{
    OWNED(office) *office = NULL;
    OWNED(block) *block = lineage_verify(lineage, &office);
    const struct entry *entry = block ? find_entry(block, note) : NULL;
    if (!entry)
        return false;
    struct receipt_side *side = entry->type == ENTRY_XIN ? &facts->arrived : &facts->paid;
    if (side->office)
        return false;
    *side = (struct receipt_side){block->head, block->at, TAKE(office)};
    facts->note = *entry->note;
    if (entry->type == ENTRY_XIN)
        *leg = entry->leg;
    return true;
}

/* The note pins the receiver's circle, and the xin the payer's block: so either pin holds both. */
static bool sides_agree(const struct receipt_facts *facts, const struct leg *leg)
{
    if (!facts->note.crosses)
        return true;
    if (!facts->arrived.office || !pin_equal(&facts->arrived.office->pin, &facts->note.to_circle))
        return false;
    return !facts->paid.office || (pin_equal(&facts->paid.office->pin, &leg->circle) &&
                                   digest_equal(&facts->paid.head.digest, &leg->digest));
}

static bool is_of(const struct receipt_side *side, const struct pin *pin)
{
    return side->office && pin_equal(&side->office->pin, pin);
}

bool receipt_verify(const struct receipt *receipt, const struct pin *pin,
                    struct receipt_facts *facts, struct error *error)
{
    struct leg leg = {0};
    for (size_t i = 0; i < receipt->side_count; i++)
        if (!verify_side(&receipt->sides[i], &receipt->note, facts, &leg))
            return fail_as_changed(error);
    if (!sides_agree(facts, &leg))
        return fail_as_changed(error);
    facts->is_payers_pin = is_of(&facts->paid, pin);
    if (!facts->is_payers_pin && !is_of(&facts->arrived, pin))
        return failf(error, ERROR_WRONG_CIRCLE,
                     _("The receipt is of another circle, so it proves nothing here. Check it "
                       "with a link to that circle, from someone you trust."));
    return true;
}

const struct receipt_side *receipt_pinned_side(const struct receipt_facts *facts)
{
    return facts->is_payers_pin ? &facts->paid : &facts->arrived;
}
