#include "node/errands/errand.h"

#include "base/memory.h"
#include "keys/derived.h"

void findings_republish(const struct findings *findings, struct db *db)
{
    notices_add_foreign(db, findings->block);
    notices_add_foreign(db, findings->quote);
}

struct errand *errand_new(enum errand_type type)
{
    struct errand *errand = xcalloc(1, sizeof *errand);
    errand->type = type;
    return errand;
}

struct errand *errand_of_note(enum errand_type type, const struct event *event, struct error *error)
{
    OWNED(errand) *errand = errand_new(type);
    if (!note_from_event(&errand->note, event, NULL) || !event_is_authentic(event)) {
        error_set(error, ERROR_BAD_NOTE);
        return NULL;
    }
    errand->event = event_copy(event);
    return TAKE(errand);
}

struct errand *errand_of_act(const struct api_request *request, const struct digest *circle,
                             struct error *error)
{
    const struct event *event = request->event;
    if (!event_is_authentic(event) || !event_keeps_rules(event, KIND_ACT))
        return NULL;
    if (!tags_name_digest(event_tags(event), "c", circle)) {
        error_set(error, ERROR_WRONG_CIRCLE);
        return NULL;
    }
    bool is_join = act_is_join(event, circle);
    OWNED(errand) *errand = errand_new(is_join ? ERRAND_JOIN : ERRAND_ACT);
    errand->key = event->author;

    /* A join with tags that Krog doesn't know still says who asks. */
    AUTO_FREE struct act *act = xmalloc(sizeof *act);
    if (act_from_event(act, event) && act_is_signed(act, event)) {
        errand->act = TAKE(act);
        errand->event = event_copy(event);
    } else if (!is_join || tags_count(event_tags(event), "invite") > 0) {
        return NULL;
    }
    errand->has_invite = errand->act && errand->act->has_invite;
    if (errand->has_invite) {
        errand->invite = errand->act->invite;
    } else if (request->has_invite) {
        errand->has_invite = true;
        errand->invite = invite_key(circle, &request->invite);
    }
    return TAKE(errand);
}

static struct errand *errand_of_leg(const struct api_request *request, bool allow_local,
                                    struct error *error)
{
    AUTO_FREE struct link *origin = xmalloc(sizeof *origin);
    if (!link_parse(origin, request->link, allow_local, NULL))
        return NULL;
    struct errand *errand = errand_of_note(ERRAND_ARRIVAL, request->event, error);
    if (errand) {
        errand->origin = TAKE(origin);
        errand->origin_height = request->height;
    }
    return errand;
}

struct errand *errand_of_request(const struct api_request *request, const struct digest *circle,
                                 bool allow_local, struct error *error)
{
    struct errand *errand = NULL;
    switch (request->call) {
    case API_NOTE:
        return errand_of_note(ERRAND_NOTE, request->event, error);
    case API_ACT:
        return errand_of_act(request, circle, error);
    case API_LEG:
        return errand_of_leg(request, allow_local, error);
    case API_QUOTE:
        errand = errand_new(ERRAND_QUOTE);
        errand->currency = request->from;
        break;
    case API_ATTEST:
        errand = errand_new(ERRAND_ATTEST);
        errand->event = event_copy(request->event);
        break;
    case API_PENDING:
        errand = errand_new(ERRAND_APPLICANTS);
        errand->search = request->search;
        break;
    case API_PARTNER:
        errand = errand_new(ERRAND_PARTNER);
        errand->origin = xcalloc(1, sizeof *errand->origin);
        errand->origin->pin.id = request->circle;
        break;
    case API_PROOF:
        break;
    }
    return errand;
}

void errand_free(struct errand *errand)
{
    free(errand->act);
    free(errand->appointment);
    api_applicants_clear(&errand->applicants);
    event_free(errand->event);
    event_free(errand->findings.block);
    event_free(errand->findings.quote);
    free(errand->findings.seals);
    free(errand->origin);
    free(errand->relay_operator);
    free(errand);
}

void errand_finish(struct errand *errand)
{
    if (errand->report)
        errand->report(errand->context, errand);
    errand_free(errand);
}

void errand_refuse(struct errand *errand, enum error_code code)
{
    error_set(&errand->answer.error, code);
    errand_finish(errand);
}
