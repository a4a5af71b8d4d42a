#include "node/booking/errand.h"

#include "base/memory.h"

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

void errand_free(struct errand *errand)
{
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
