#include "wallet/heart/applicants.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "core/wire/query.h"
#include "core/wire/reference.h"
#include "keys/signer.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

#include <stdio.h>

void applicants_clear(struct applicants *applicants)
{
    event_list_clear(&applicants->joins);
}

static bool is_sought(const struct act *join, const char *find)
{
    return !*find || text_equal(find, key_hex(&join->author).text) ||
           text_equal(find, act_waiting_code(&join->circle, &join->author).text);
}

static void consider(struct event_list *joins, const struct heart *heart, const struct event *event,
                     const char *find)
{
    struct act join;
    if (!act_from_event(&join, event) || join.type != ACT_JOIN ||
        !digest_equal(&join.circle, &heart->state.office->pin.id) || !is_sought(&join, find) ||
        !act_is_signed(&join, event))
        return;
    struct tenure tenure = state_tenure(&heart->state, &join.author);
    if (tenure.is_retired || (tenure.join_height > 0 && tenure.join_at >= join.created_at))
        return;
    for (size_t i = 0; i < joins->count; i++) {
        if (!key_equal(&joins->items[i]->author, &join.author))
            continue;
        if (event_replaces(event, joins->items[i])) {
            event_free(joins->items[i]);
            joins->items[i] = event_copy(event);
        }
        return;
    }
    event_list_add(joins, event_copy(event));
}

static bool ask_node(struct applicants *applicants, struct reader *reader,
                     const struct heart *heart, const char *find, struct patience patience)
{
    struct api_request request = {.call = API_PENDING};
    text_copy(request.search.find, sizeof request.search.find, find);
    while (!applicants->is_complete && request.search.skip < APPLICANTS_LISTED_MAX) {
        SCOPED(api_answer) answer = {0};
        if (!call_node(reader, &request, patience, &answer, NULL) ||
            answer.type != ANSWER_APPLICANTS)
            return false;
        for (size_t i = 0; i < min_size(answer.applicants.count, API_APPLICANTS_MAX); i++)
            consider(&applicants->joins, heart, answer.applicants.items[i].act, find);
        applicants->is_complete = !answer.applicants.has_more;
        request.search.skip += API_APPLICANTS_MAX;
    }
    return true;
}

static int compare_newest_first(const void *first, const void *second)
{
    const struct event *a = *(struct event *const *)first;
    const struct event *b = *(struct event *const *)second;
    return event_replaces(b, a) - event_replaces(a, b);
}

bool applicants_fetch(struct applicants *applicants, struct wallet *wallet,
                      const struct heart *heart, const char *find, struct patience patience,
                      struct error *error)
{
    struct reader *reader = wallet->own_reader;
    if (!heart_governs(heart))
        return refusal_check(REFUSAL_NOT_GOVERNED, error);
    if (!ask_node(applicants, reader, heart, find, patience_share(patience, STEP_MS))) {
        SCOPED(filter) filter = {.limit = APPLICANTS_LISTED_MAX};
        filter_add_kind(&filter, KIND_ACT);
        filter_add_tag(&filter, 'c', digest_hex(&wallet->link.pin.id).text);
        filter_add_tag(&filter, 't', "join");
        struct key author;
        if (key_from_hex(&author, find))
            filter_add_author(&filter, &author);
        SCOPED(event_list) found = {0};
        if (!relays_query(reader, &filter, 1, patience, &found, error))
            return false;
        for (size_t i = 0; i < found.count; i++)
            consider(&applicants->joins, heart, found.items[i], find);
    }
    array_sort(applicants->joins.items, applicants->joins.count, sizeof(struct event *),
               compare_newest_first);
    return true;
}

/* Three digits twice, with or without something between them. */
static bool code_from_typed(struct waiting_code *code, const char *text)
{
    char halves[2][4];
    int end = 0;
    if ((sscanf(text, "%3[0-9]%*1[- ]%3[0-9]%n", halves[0], halves[1], &end) != 2 &&
         sscanf(text, "%3[0-9]%3[0-9]%n", halves[0], halves[1], &end) != 2) ||
        text[end] || strlen(halves[0]) != 3 || strlen(halves[1]) != 3)
        return false;
    snprintf(code->text, sizeof code->text, "%s-%s", halves[0], halves[1]);
    return true;
}

bool applicant_from_typed(struct key *key, struct event **join, struct wallet *wallet,
                          const struct heart *heart, const char *typed, struct patience patience,
                          struct error *error)
{
    AUTO_FREE char *text = text_trimmed(typed);
    struct waiting_code code = {0};
    bool is_code = code_from_typed(&code, text);
    bool is_whole = !is_code && strlen(text) > KEY_SIZE;
    if (!text_keeps_secrets(text, &wallet->key, error) ||
        (is_whole && !key_from_typed(key, text, error)))
        return false;
    SCOPED(applicants) found = {0};
    if (!applicants_fetch(&found, wallet, heart, is_whole ? key_hex(key).text : code.text, patience,
                          error))
        return false;
    const struct event *fit = NULL;
    for (size_t i = 0; i < found.joins.count; i++) {
        const struct event *event = found.joins.items[i];
        if (!is_code && !is_whole && !is_start_of(text, key_hex(&event->author).text))
            continue;
        if (fit)
            return failf(error, ERROR_BAD_KEY,
                         _("That fits more than one applicant. Ask yours for their whole key."));
        fit = event;
    }
    *join = fit ? event_copy(fit) : NULL;
    if (fit)
        *key = fit->author;
    return fit || is_whole ||
           failf(error, ERROR_NOT_FOUND,
                 _("No applicant has that code or key. \"krog heart pending\" lists them."));
}

struct phrase applicant_line(struct wallet *wallet, const struct act *join)
{
    struct phrase line = phrase_format("%s · %s", key_fingerprint(&join->author).text,
                                       phrase_date(join->created_at).text);
    if (join->replaces)
        return phrase_format(_("%s · asks to replace the lost key of %s"), line.text,
                             member_label(wallet, &join->member).text);
    if (join->has_invite)
        return phrase_format(_("%s · came with an invitation that is no good"), line.text);
    return join->reference > 0 ? phrase_format(_("%s · brings a reference"), line.text) : line;
}

const char *reference_verdict_name(enum reference_verdict verdict)
{
    static const char *const names[] = {[REFERENCE_NONE] = "none",
                                        [REFERENCE_UNCHECKED] = "unchecked",
                                        [REFERENCE_FALSE] = "false",
                                        [REFERENCE_PROVEN] = "proven"};
    return names[verdict];
}

static void check_reference(struct background *background, struct wallet *wallet,
                            const struct act *join, struct patience patience)
{
    background->circle = join->link.pin.id;
    struct error why = {0};
    struct reader *reader = wallet_reader_for(wallet, &join->link, &why);
    if (!reader || !reader_discover(reader, patience, &why) ||
        !blocks_fetch(reader, &join->reference, 1, patience, &why)) {
        background->verdict = REFERENCE_UNCHECKED;
        background->warning =
            phrase_format(_("Their reference can't be checked now. %s"), why.message);
        return;
    }
    OWNED(block) *block = reader_block(reader, join->reference);
    const struct entry *entry = block ? block_reference(block, &join->author) : NULL;
    if (!entry) {
        background->verdict = REFERENCE_FALSE;
        background->warning =
            phrase_of(_("Their reference is false: that circle's ledger doesn't have it."));
        return;
    }
    background->verdict = REFERENCE_PROVEN;
    background->service = entry->service;
    background->left_at = block->at;
    background->finding = phrase_format(
        _("A member of %s (%.8s) from %s to %s, who left without debt. Projects proposed: %lld; "
          "taken part in: %lld. Anyone can found a circle, so ask whether you know this one."),
        reader_office(reader)->name, digest_hex(&background->circle).text,
        phrase_date(entry->service.joined_at).text, phrase_date(block->at).text,
        (long long)entry->service.published, (long long)entry->service.took_part);
}

struct background applicant_background(struct wallet *wallet, const struct key *key,
                                       const struct event *join, struct patience patience)
{
    struct background background = {0};
    struct act act;
    if (join && act_from_event(&act, join) && act.reference > 0)
        check_reference(&background, wallet, &act, patience_share(patience, STEP_MS));

    SCOPED(filter) filter = query_homes(key, 1);
    SCOPED(event_list) homes = {0};
    if (!relays_query(wallet->own_reader, &filter, 1, patience_share(patience, STEP_MS), &homes,
                      NULL))
        return background;
    for (size_t i = 0; i < homes.count; i++) {
        struct home_record home;
        if (!home_record_from_event(&home, homes.items[i]) ||
            digest_equal(&home.pin.id, &wallet->link.pin.id) ||
            (background.verdict == REFERENCE_PROVEN &&
             digest_equal(&home.pin.id, &background.circle)))
            continue;
        background.has_other_home = true;
        if (!*background.warning.text)
            background.warning = phrase_format(
                _("This key has a name in another circle, %s, and brings no reference from it. It "
                  "may have left a debt there: ask."),
                circle_label(wallet, &home.pin.id).text);
    }
    return background;
}
