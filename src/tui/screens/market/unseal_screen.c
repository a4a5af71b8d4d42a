#include "tui/screens/market/unseal_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "keys/signer.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "wallet/market/inbox.h"

void postman_describe_unlock(struct postman *postman, struct view *view, struct field *passphrase)
{
    if (!postman_holds_key(postman))
        unlock_describe(view, passphrase);
}

struct signer *postman_signer(struct postman *postman, struct job *job, struct field *passphrase,
                              struct error *error)
{
    struct signer *signer = postman_copy_key(postman);
    if (!signer)
        signer = unlock_signer(job, passphrase, error);
    if (signer)
        postman_hold_key(postman, signer);
    return signer;
}

struct unsealing {
    struct postman *postman;
    struct field passphrase;
    struct error error;
};

static void unsealing_free(void *state)
{
    struct unsealing *unsealing = state;
    postman_give_back(unsealing->postman);
    field_clear(&unsealing->passphrase);
    free(unsealing);
}

/* Who wrote them is asked at once, lest members pass for strangers; the postman tries again. */
static bool unseal(void *state, struct job *job, struct error *error)
{
    struct unsealing *unsealing = state;
    struct patience patience = job_patience(job);
    OWNED(signer) *signer = postman_signer(unsealing->postman, job, &unsealing->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    if (!wallet || !inbox_open(wallet, signer, patience.cancel, error))
        return false;
    return inbox_place_senders(wallet, patience_within(patience, STEP_MS), NULL) ||
           db_check(wallet->db, error);
}

static void unsealed(void *state, const struct error *error)
{
    job_keep_error(&((struct unsealing *)state)->error, error);
    if (!error)
        screen_close();
}

static void start_unsealing(void *state)
{
    (void)state;
    static const struct job_type type = {.work = unseal, .done = unsealed};
    job_run(&type, _("Opening your messages…"));
}

static void describe_unsealing(void *state, struct view *view)
{
    struct unsealing *unsealing = state;
    view_title(view, _("Open your new messages"));
    view_text(view, STYLE_PLAIN,
              _("Only your key can open them. It stays unlocked until you leave the messages, or "
                "for five minutes."));
    view_gap(view);
    postman_describe_unlock(unsealing->postman, view, &unsealing->passphrase);
    view_error(view, &unsealing->error);
    view_action(view, PRESS_ENTER, _("open"), start_unsealing);
}

void unseal_open(void)
{
    static const struct screen_type type = {.describe = describe_unsealing, .free = unsealing_free};
    struct unsealing *unsealing = xcalloc(1, sizeof *unsealing);
    unsealing->postman = postman_borrow();
    screen_open(&type, unsealing);
    if (session_request()->passphrase_file)
        start_unsealing(unsealing);
}
