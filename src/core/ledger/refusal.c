#include "core/ledger/refusal.h"

#include "base/i18n.h"
#include "base/text.h"

static const struct {
    const char *name;
    enum error_code code;
    const char *text;
} table[REFUSAL_COUNT] = {
    [REFUSAL_NEXT_BLOCK] = {"next_block", ERROR_BUSY,
                            N_("It has no place in this block, and must wait for the next.")},
    [REFUSAL_DUE_FIRST] = {"due_first", ERROR_BUSY,
                           N_("A decision that is due must be booked first.")},
    [REFUSAL_MALFORMED] = {"malformed", ERROR_BAD_REQUEST,
                           N_("It is malformed, or a signature in it doesn't hold.")},
    [REFUSAL_WRONG_CIRCLE] = {"wrong_circle", ERROR_WRONG_CIRCLE,
                              N_("It is meant for another circle.")},
    [REFUSAL_REPEAT] = {"repeat", ERROR_DUPLICATE,
                        N_("It is booked already, and can't be a second time.")},
    [REFUSAL_DUPLICATE] = {"duplicate", ERROR_DUPLICATE,
                           N_("That payment is booked already, and can't be a second time.")},
    [REFUSAL_EXPIRED] = {"expired", ERROR_EXPIRED, N_("It is out of date. Sign it again.")},
    [REFUSAL_EARLY] = {"early", ERROR_CLOCK,
                       N_("It is dated ahead of the circle's time. Check the clock.")},
    [REFUSAL_LIFETIME] = {"lifetime", ERROR_BAD_NOTE,
                          N_("It would stay valid for longer than the circle allows.")},
    [REFUSAL_NOT_MEMBER] = {"not_member", ERROR_NOT_MEMBER, N_("That key isn't a member's.")},
    [REFUSAL_UNKNOWN_RECEIVER] = {"unknown_receiver", ERROR_UNKNOWN_RECEIVER,
                                  N_("The receiver isn't a member.")},
    [REFUSAL_NO_COVER] = {"no_cover", ERROR_NO_COVER,
                          N_("It would take the payer past their limit.")},
    [REFUSAL_OVERFLOW] = {"overflow", ERROR_NO_COVER, N_("A balance would pass 15 digits.")},
    [REFUSAL_NO_PARTNER] =
        {"no_partner", ERROR_NO_PARTNER,
         N_("The other circle isn't a partner, or trade with it is at its limit.")},
    [REFUSAL_NEVER_SENT] = {"never_sent", ERROR_BAD_NOTE,
                            N_("It settles a payment that was never sent.")},
    [REFUSAL_NOT_ADMITTED] = {"not_admitted", ERROR_NOT_MEMBER,
                              N_("The applicant must wait to be admitted.")},
    [REFUSAL_IS_MEMBER] = {"is_member", ERROR_BAD_REQUEST, N_("That key is a member's already.")},
    [REFUSAL_KEY_USED] = {"key_used", ERROR_BAD_REQUEST,
                          N_("That key has been used in this circle before. Make a new one.")},
    [REFUSAL_INVITATION_UNKNOWN] =
        {"invitation_unknown", ERROR_BAD_REQUEST,
         N_("The circle doesn't know that invitation. Ask for a new one.")},
    [REFUSAL_INVITATION_USED] = {"invitation_used", ERROR_BAD_REQUEST,
                                 N_("That invitation has been used. Ask for a new one.")},
    [REFUSAL_INVITATION_WITHDRAWN] = {"invitation_withdrawn", ERROR_BAD_REQUEST,
                                      N_("That invitation was withdrawn. Ask for a new one.")},
    [REFUSAL_INVITATION_EXPIRED] = {"invitation_expired", ERROR_BAD_REQUEST,
                                    N_("That invitation has expired. Ask for a new one.")},
    [REFUSAL_WRONG_OPENING] =
        {"wrong_opening", ERROR_BAD_REQUEST,
         N_("The opening balance isn't the invitation's. Ask for its link again.")},
    [REFUSAL_HAS_BALANCE] = {"has_balance", ERROR_BAD_REQUEST,
                             N_("A member leaves only at balance 0. Have them settle it first.")},
    [REFUSAL_HAS_DEBT] = {"has_debt", ERROR_BAD_REQUEST,
                          N_("A member can't leave with a debt. Settle it first.")},
    [REFUSAL_WRONG_CREDIT] = {"wrong_credit", ERROR_BAD_REQUEST,
                              N_("The balance has changed since this was signed. Sign it again.")},
    [REFUSAL_OPEN_LEG] = {"open_leg", ERROR_BAD_REQUEST,
                          N_("A payment of this member is on its way to another circle, and may "
                             "come back. Try again when it has ended.")},
    [REFUSAL_NO_AUTHORITY] = {"no_authority", ERROR_BAD_REQUEST,
                              N_("The circle has a Heart, and no act or decision calls for this.")},
    [REFUSAL_NOT_GOVERNED] = {"not_governed", ERROR_BAD_REQUEST,
                              N_("The circle has no Heart: its operator decides.")},
    [REFUSAL_NOT_STEWARD] = {"not_steward", ERROR_BAD_REQUEST, N_("Only a steward may sign this.")},
    [REFUSAL_IS_STEWARD] =
        {"is_steward", ERROR_BAD_REQUEST,
         N_("A steward stays a member until they are replaced. Propose other stewards first.")},
    [REFUSAL_OUT_OF_ORDER] = {"out_of_order", ERROR_BAD_REQUEST,
                              N_("The steward has signed a later act since. Sign it again.")},
    [REFUSAL_OVER_BUDGET] = {"over_budget", ERROR_BAD_REQUEST,
                             N_("That is more than one steward may grant in 30 days. Grant less, "
                                "and propose a higher limit.")},
    [REFUSAL_NO_PROPOSAL] = {"no_proposal", ERROR_BAD_REQUEST,
                             N_("The circle has no such proposal.")},
    [REFUSAL_VOTING_OVER] = {"voting_over", ERROR_BAD_REQUEST,
                             N_("That proposal is no longer open.")},
    [REFUSAL_NOT_YOURS] = {"not_yours", ERROR_BAD_REQUEST,
                           N_("Only the member whom it concerns may sign this.")},
    [REFUSAL_TOO_MANY] = {"too_many", ERROR_BAD_REQUEST,
                          N_("Too many proposals are open. Wait until some are decided.")},
    [REFUSAL_NO_MAJORITY] =
        {"no_majority", ERROR_BAD_REQUEST,
         N_("The votes required must be more than half of the stewards, and no more than all.")},
    [REFUSAL_OUT_OF_BOUNDS] = {"out_of_bounds", ERROR_BAD_REQUEST,
                               N_("That value is outside its bounds.")},
    [REFUSAL_OVER_FEE] = {"over_fee", ERROR_BAD_REQUEST,
                          N_("The fees of 30 days may be at most a tenth of a newcomer's limit.")},
    [REFUSAL_BAD_OFFICE] = {"bad_office", ERROR_BAD_REQUEST,
                            N_("That would leave the circle with too few or too many relays, or "
                               "give the circle key a second role.")},
    [REFUSAL_NOT_FILLED] = {"not_filled", ERROR_BAD_REQUEST,
                            N_("The relay could not be filled in time.")},
    [REFUSAL_RESERVE_SHORT] = {"reserve_short", ERROR_NO_COVER,
                               N_("The reserve holds less than that.")},
    [REFUSAL_NO_PROJECT] = {"no_project", ERROR_BAD_REQUEST,
                            N_("The circle has no such project, or it is closed.")},
    [REFUSAL_PROJECT_SHORT] = {"project_short", ERROR_NO_COVER,
                               N_("The project holds less than that.")},
    [REFUSAL_FEW_STEWARDS] = {"few_stewards", ERROR_BAD_REQUEST,
                              N_("Changing witnesses takes 3 stewards. Several witnesses need 4, "
                                 "of whom not all are required.")},
    [REFUSAL_NO_OFFER] =
        {"no_offer", ERROR_BAD_REQUEST,
         N_("A new witness must have offered to serve. Run \"krog-node witness\" on its machine.")},
    [REFUSAL_BAD_WITNESSES] =
        {"bad_witnesses", ERROR_BAD_REQUEST,
         N_("A circle needs 1, 4, 7 or up to 31 witnesses, each of another operator. A new "
            "proposer needs an API, and one witness must be left to lead.")},
    [REFUSAL_NOT_READY] = {"not_ready", ERROR_BAD_REQUEST,
                           N_("The new witnesses didn't show in time that they hold the ledger.")},
    [REFUSAL_NOT_STALLED] = {"not_stalled", ERROR_BAD_REQUEST,
                             N_("A recovery is booked only in the place of the block that it "
                                "names, with all its votes.")},
    [REFUSAL_NOT_PASSED] = {"not_passed", ERROR_BAD_REQUEST,
                            N_("The recovery has too few votes, or one against.")},
    [REFUSAL_DEPUTY_TODAY] = {"deputy_today", ERROR_BAD_REQUEST,
                              N_("A deputy has taken over within the last day.")},
};

const char *refusal_name(enum refusal refusal)
{
    return table[refusal].name;
}

enum refusal refusal_from_name(const char *name)
{
    for (enum refusal refusal = 0; refusal < REFUSAL_COUNT; refusal++)
        if (text_equal(table[refusal].name, name))
            return refusal;
    return REFUSAL_NONE;
}

enum error_code refusal_code(enum refusal refusal)
{
    return table[refusal].code;
}

const char *refusal_text(enum refusal refusal)
{
    return refusal ? _(table[refusal].text) : "";
}

bool refusal_check(enum refusal refusal, struct error *error)
{
    return !refusal || failf(error, refusal_code(refusal), "%s", refusal_text(refusal));
}
