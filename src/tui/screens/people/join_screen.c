#include "tui/screens/people/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/act.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/unlock.h"
#include "tui/screens/heart/screens.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/people/membership.h"
#include "wallet/people/naming.h"

enum {
    LOCK_AFTER_MS = 2 * SECONDS_PER_MINUTE * MS_PER_SECOND
};

struct joining {
    struct signer *signer; /* or NULL, and the passphrase is asked for */
    struct signer *in_use; /* the same once the work has it */
    struct field passphrase;
    char *typed; /* a lost key or a reference, while it is checked; NULL takes it back */
    bool is_lost_key;
    struct amount opening; /* as shown */
    enum membership membership;
    struct error error;
};

static void joining_free(void *state)
{
    struct joining *joining = state;
    OWNED(signer) *unused = joining->signer;
    field_clear(&joining->passphrase);
    free(joining->typed);
    free(joining);
}

static bool join(void *state, struct job *job, struct error *error)
{
    struct joining *joining = state;
    OWNED(signer) *signer =
        joining->in_use ? TAKE(joining->in_use) : unlock_signer(job, &joining->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    return wallet && membership_ask(wallet, signer, joining->opening, job_patience(job),
                                    &joining->membership, error);
}

void join_show_result(enum membership membership)
{
    struct wallet *wallet = session_wallet();
    const char *advice = membership_invitation_advice(membership_invitation(wallet));
    if (membership == MEMBERSHIP_PROVEN) {
        screen_notice(STYLE_GOOD, _("You are a member. Welcome!"));
        if (advice)
            dialog_page(STYLE_PLAIN, _("Your invitation wasn't honoured"), advice);
        else if (wallet->can_sign && *naming_suggested(wallet))
            name_open();
        return;
    }
    struct waiting_code code = act_waiting_code(&wallet->link.pin.id, &wallet->key);
    AUTO_FREE char *text =
        xasprintf("%s%s%s\n\n%s", advice ? advice : "", advice ? "\n\n" : "",
                  phrase_format(_("Tell the stewards your code, %s."), code.text).text,
                  _("The circle has your request, and its stewards decide on it. Your balance "
                    "appears by itself once they have admitted you. You can close Krog "
                    "meanwhile."));
    dialog_page(STYLE_PLAIN, _("Waiting to be admitted"), text);
}

static void joined(void *state, const struct error *error)
{
    struct joining *joining = state;
    job_keep_error(&joining->error, error);
    joining->opening = membership_opening(session_wallet());
    if (error)
        return;
    screen_close();
    join_show_result(joining->membership);
}

static void submit(void *state)
{
    static const struct job_type type = {.work = join, .done = joined};
    struct joining *joining = state;
    joining->in_use = TAKE(joining->signer);
    job_run(&type, _("Asking to join…"));
}

static bool check_typed(void *state, struct job *job, struct error *error)
{
    struct joining *joining = state;
    struct wallet *wallet = job_wallet(job, error);
    struct patience patience = job_patience(job);
    struct key lost;
    if (wallet && !joining->is_lost_key)
        return membership_set_reference(wallet, joining->typed, patience, error);
    return wallet &&
           (!joining->typed || member_from_typed(&lost, wallet, joining->typed, patience, error)) &&
           membership_set_replaced(wallet, joining->typed ? &lost : NULL, patience, error);
}

static void checked(void *state, const struct error *error)
{
    struct joining *joining = state;
    job_keep_error(&joining->error, error);
    joining->opening = membership_opening(session_wallet());
    if (!error && joining->typed && !joining->is_lost_key)
        screen_notice(STYLE_GOOD, _("Your reference is proven, and goes with your request."));
}

static bool take_typed(void *state, const char *answer, struct error *error)
{
    (void)error;
    struct joining *joining = state;
    free(joining->typed);
    joining->typed = *answer ? xstrdup(answer) : NULL;
    return true;
}

static void check(void *state)
{
    (void)state;
    static const struct job_type type = {.work = check_typed, .done = checked};
    job_run(&type, _("Checking it against the ledger…"));
}

static void ask_for_lost_key(void *state)
{
    ((struct joining *)state)->is_lost_key = true;
    dialog_ask(&(struct dialog_question){
        .title = _("Replace a lost key"),
        .text = _("The stewards can move your account to this new key. Give the name that you "
                  "had, or the old key; or nothing, to join as someone new."),
        .label = _("Member"),
        .verb = _("check"),
        .accept = take_typed,
        .then = check});
}

static void ask_for_reference(void *state)
{
    ((struct joining *)state)->is_lost_key = false;
    dialog_ask(&(struct dialog_question){
        .title = _("Bring a reference"),
        .text = _("Give the link of the circle that you have left with this key."),
        .label = _("Its link"),
        .verb = _("check"),
        .accept = take_typed,
        .then = check});
}

static void describe(void *state, struct view *view)
{
    struct joining *joining = state;
    view_title(view, _("Join the circle"));
    struct currency currency = wallet_currency(session_wallet());
    struct key lost;
    if (membership_replaced(session_wallet(), &lost)) {
        view_text(view, STYLE_PLAIN,
                  _("You ask for the account of %s. Show a steward your new key in person: %s"),
                  member_label(session_wallet(), &lost).text, key_hex(&session_wallet()->key).text);
        view_gap(view);
    } else if (joining->opening.minor == 0) {
        view_text(
            view, STYLE_PLAIN,
            _("Joining puts your key in the circle's public ledger, without a name. You start "
              "at zero, and may go below it as far as the limit that the circle gives you."));
        view_gap(view);
    } else {
        view_text(view, STYLE_PLAIN, "%s %s",
                  _("Joining puts your key in the circle's public ledger, without a name."),
                  membership_opening_phrase(joining->opening, &currency).text);
        view_gap(view);
        view_pair(view, _("Opening balance"),
                  joining->opening.minor < 0 ? STYLE_WARNING : STYLE_GOOD, "%s",
                  phrase_money(joining->opening, &currency).text);
    }
    view_pair(view, _("Your key"), STYLE_PLAIN, "%s", key_fingerprint(&session_wallet()->key).text);
    view_uses_key(view);
    if (!joining->signer)
        unlock_describe(view, &joining->passphrase);
    view_error(view, &joining->error);
    view_action(view, PRESS_ENTER, _("join"), submit);
    if (heart_applies()) {
        view_action(view, PRESS_CONTROL('r'), _("lost key"), ask_for_lost_key);
        view_action(view, PRESS_CONTROL('o'), _("reference"), ask_for_reference);
    }
    view_action(view, PRESS_ESCAPE, _("later"), screen_back);
}

static void lock(void *state)
{
    struct joining *joining = state;
    OWNED(signer) *unused = TAKE(joining->signer);
}

void join_open(struct signer *signer)
{
    static const struct screen_type type = {.describe = describe, .free = joining_free};
    struct joining *joining = xcalloc(1, sizeof *joining);
    joining->signer = signer;
    joining->opening = membership_opening(session_wallet());
    screen_open(&type, joining);
    if (signer)
        job_after(LOCK_AFTER_MS, lock, joining);
}
