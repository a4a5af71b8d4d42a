#include "core/ledger/block.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/block_read.h"
#include "core/ledger/witness.h"

void block_free(struct block *block)
{
    if (!block)
        return;
    for (size_t i = 0; i < block->entry_count; i++)
        entry_clear(&block->entries[i]);
    free(block->entries);
    free(block->lines);
    office_free(block->office);
    event_free(block->event);
    free(block);
}

void judgement_clear(struct judgement *judgement)
{
    block_free(judgement->block);
    *judgement = (struct judgement){0};
}

int64_t block_claimed_height(const struct event *event, const struct digest *circle)
{
    struct tags tags = event_tags(event);
    int64_t height;
    bool claims = event->kind == KIND_BLOCK && tags_name_digest(tags, "c", circle) &&
                  text_to_int(tag_unscoped(circle, tags_text(tags, "h")), JSON_INT_MAX, &height);
    return claims ? height : 0;
}

struct digest block_digest(const struct event *event)
{
    return witness_digest(event);
}

static struct block_head read_head(const struct event *event, int64_t height, struct digest digest)
{
    struct block_head head = {.height = height, .digest = digest};
    const struct tag *prev = tags_one(event_tags(event), "prev");
    int64_t below;
    head.has_prev = height > 1 && tag_int(prev, 1, &below) && below == height - 1 &&
                    digest_from_hex(&head.prev, tag_value(prev, 2));
    return head;
}

/* Whose notes have their signatures checked, and by what. Either may be NULL. */
struct note_checks {
    const struct key *only;
    struct verifiers *payers;
};

static bool is_signed_by_payer(const struct event *note, struct verifiers *payers)
{
    struct verifier payer = verifiers_get(payers, &note->author);
    return event_id_holds(note) && verifier_accepts(&payer, &note->signature, &note->id);
}

static bool note_holds(const struct entry *entry, const struct block *block,
                       const struct office *office, struct note_checks checks, struct error *error)
{
    const struct note *note = entry->note;
    bool is_timed =
        entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT || entry->type == ENTRY_XIN;
    if (is_timed &&
        !(note_is_due(note, block->at) && note_lives_within(note, office->params.note_ttl_s)))
        return failf(error, ERROR_BROKEN, _("The block books a note outside its time."));
    const struct key *only = checks.only;
    bool matters = !only || key_equal(only, &note->payer) || key_equal(only, &note->receiver);
    if (matters && !is_signed_by_payer(entry->note_event, checks.payers))
        return failf(error, ERROR_BROKEN, _("The block books a note that its payer didn't sign."));
    return true;
}

static bool suits_office(const struct block *block, const struct office *office,
                         struct note_checks checks, struct error *error)
{
    if (block->mirror_of != office->height)
        return failf(error, ERROR_BROKEN, _("The block names other roles than those in force."));
    if (block->office && !office_may_succeed(block->office, office))
        return failf(
            error, ERROR_BROKEN,
            _("The block changes the circle's currency, founder or day, which are fixed."));
    for (size_t i = 0; i < block->entry_count; i++)
        if (block->entries[i].note && !note_holds(&block->entries[i], block, office, checks, error))
            return false;
    return true;
}

static struct judgement judge(const struct pin *pin, const struct office *office,
                              const struct event *event, int64_t height, struct note_checks checks)
{
    struct digest digest;
    if (!witness_wrote_digest(event, office, &digest))
        return (struct judgement){BLOCK_NOISE};
    struct judgement judgement = {BLOCK_BROKEN, .head = read_head(event, height, digest)};
    struct digest message = witness_message(KIND_BLOCK, &judgement.head.digest);
    judgement.head.confirmed = witness_count(event, office, &message);
    if (judgement.head.confirmed < office->quorum)
        return (struct judgement){BLOCK_NOISE};
    OWNED(block) *block = block_read(pin, event, &judgement.head, &judgement.why);
    if (block && suits_office(block, office, checks, &judgement.why)) {
        judgement.verdict = BLOCK_VALID;
        judgement.block = TAKE(block);
    }
    return judgement;
}

static struct judgement judge_in_office(const struct office *office, const struct event *event,
                                        struct note_checks checks)
{
    int64_t height = block_claimed_height(event, &office->pin.id);
    bool in_office = height > office->height || (height == 1 && office->height == 1);
    if (!in_office)
        return (struct judgement){BLOCK_NOISE};
    return judge(&office->pin, office, event, height, checks);
}

struct judgement block_verify(const struct office *office, const struct event *event,
                              const struct key *only)
{
    return judge_in_office(office, event, (struct note_checks){.only = only});
}

struct judgement block_verify_all(const struct office *office, const struct event *event,
                                  struct verifiers *payers)
{
    return judge_in_office(office, event, (struct note_checks){.payers = payers});
}

struct judgement block_verify_first(const struct pin *pin, const struct event *event)
{
    if (block_claimed_height(event, &pin->id) != 1)
        return (struct judgement){BLOCK_NOISE};
    struct judgement broken = {BLOCK_BROKEN, .head = read_head(event, 1, block_digest(event))};
    if (!digest_equal(&broken.head.digest, &pin->genesis))
        return (struct judgement){BLOCK_NOISE};
    OWNED(office) *office = block_read_first_office(pin, event, &broken.why);
    if (office)
        return judge(pin, office, event, 1, (struct note_checks){0});
    /* There are no signers to count, but the link itself vouches for this content. */
    return event_is_authentic(event) ? broken : (struct judgement){BLOCK_NOISE};
}

struct block *block_reopen(const struct pin *pin, const struct event *event, size_t confirmed)
{
    int64_t height = block_claimed_height(event, &pin->id);
    if (height == 0)
        return NULL;
    struct block_head head = read_head(event, height, block_digest(event));
    head.confirmed = confirmed;
    return block_read(pin, event, &head, NULL);
}

static int compare_account_to_line(const void *account, const void *line)
{
    return strcmp(((const struct account *)account)->name,
                  ((const struct line *)line)->account.name);
}

const struct line *block_line(const struct block *block, const struct account *account)
{
    return bsearch(account, block->lines, block->line_count, sizeof *block->lines,
                   compare_account_to_line);
}

const struct entry *block_entry(const struct block *block, enum entry_type type,
                                const struct digest *note)
{
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->type == type && entry->note && digest_equal(&entry->note->id, note))
            return entry;
    }
    return NULL;
}
