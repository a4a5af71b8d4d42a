#include "practice/stewards.h"

#include "base/memory.h"

enum {
    MADE_UP_STEWARDS = 2,
    NOTICE_S = 30,
    FEE = 200
};

static bool sign_and_send(struct desk *desk, const struct actor *steward, struct act act)
{
    act.circle = desk->pin.id;
    act.author = *signer_key(steward->signer);
    act.created_at = clock_now();
    OWNED(event) *event = act_to_event(&act);
    signer_sign_event(steward->signer, event);
    struct errand *errand =
        errand_of_act(&(struct api_request){API_ACT, .event = event}, &act.circle, NULL);
    return errand && !desk_ask(desk, errand).error.code;
}

void stewards_react(struct desk *desk, const struct actor *actors, const struct entry *entry)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    if (entry->type == ENTRY_JOIN && !office_is_governed(office)) {
        struct errand *errand = errand_new(ERRAND_APPOINT);
        errand->appointment = xmalloc(sizeof *errand->appointment);
        *errand->appointment = (struct appointment){
            .stewards = {{*signer_key(actors[0].signer), *signer_key(actors[1].signer), entry->key},
                         .count = MADE_UP_STEWARDS + 1,
                         .required = MADE_UP_STEWARDS},
            .notice_s = NOTICE_S};
        if (!desk_ask(desk, errand).error.code)
            sign_and_send(desk, actors, (struct act){ACT_FEE, .amount = {FEE}});
    }
    if (entry->type != ENTRY_ACT || !act_is_proposal(entry->act->type))
        return;
    for (size_t i = 0; i < MADE_UP_STEWARDS; i++)
        sign_and_send(desk, &actors[i],
                      (struct act){ACT_VOTE, .subject = entry->act->id, .is_for = true});
}
