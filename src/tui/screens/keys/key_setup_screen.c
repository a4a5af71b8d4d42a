#include "tui/screens/keys/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/nostr/key_text.h"
#include "keys/signer.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/unlock.h"
#include "tui/screens/home/start.h"
#include "tui/screens/people/screens.h"
#include "wallet/home/keyring.h"

enum {
    WAY_WIDTH = -28
};

struct key_form {
    bool imports;
    struct field pasted;
    struct field passphrase;
    struct field again;
    struct field dice;
    struct signer *signer; /* once a new key is stored */
    struct error error;
};

static void key_form_free(void *state)
{
    struct key_form *form = state;
    field_clear(&form->pasted);
    field_clear(&form->passphrase);
    field_clear(&form->again);
    field_clear(&form->dice);
    if (form->signer)
        signer_free(form->signer);
    free(form);
}

static bool store(void *state, struct job *job, struct error *error)
{
    struct key_form *form = state;
    OWNED(secret) *passphrase = session_request()->demo
                                    ? secret_read_file(session_request()->passphrase_file, error)
                                    : secret_copy(field_secret(&form->passphrase));
    struct wallet *wallet = passphrase ? job_wallet(job, error) : NULL;
    if (!wallet)
        return false;
    if (form->imports)
        return keyring_import(wallet, field_secret(&form->pasted), passphrase, error);
    OWNED(signer) *signer =
        signer_generate(field_is_empty(&form->dice) ? NULL : field_secret(&form->dice));
    if (!keyring_store(wallet, signer, passphrase, error))
        return false;
    form->signer = TAKE(signer);
    return true;
}

static void ask_again(struct key_form *form)
{
    if (form->error.code == ERROR_BAD_KEY)
        field_clear(&form->pasted);
    field_clear(&form->passphrase);
    field_clear(&form->again);
    screen_focus(form->imports && !field_is_empty(&form->pasted) ? 1 : 0);
}

/* The steps that are left go on top of the home screen, the last one first. */
static void stored(void *state, const struct error *error)
{
    struct key_form *form = state;
    job_keep_error(&form->error, error);
    if (error) {
        ask_again(form);
        return;
    }
    start_over();
    if (form->imports)
        return;
    if (session_net())
        join_open(TAKE(form->signer));
    if (!session_request()->demo)
        backup_open();
}

static bool is_locked_already(struct key_form *form)
{
    return form->imports && signer_import_is_locked(field_secret(&form->pasted));
}

static void submit(void *state)
{
    static const struct job_type type = {.work = store, .done = stored};
    struct key_form *form = state;
    if (session_request()->demo)
        job_run(&type, _("Making a key for practice…"));
    else if (is_locked_already(form) ||
             unlock_check_new(&form->passphrase, &form->again, &form->error))
        job_run(&type, _("Locking the key with your passphrase…"));
    else
        ask_again(form);
}

static void describe_form(void *state, struct view *view)
{
    struct key_form *form = state;
    view_title(view, form->imports ? _("Import a key") : _("Choose a passphrase"));
    if (is_locked_already(form))
        view_text(view, STYLE_PLAIN, _("This key is encrypted. Type the passphrase that it has."));
    else
        view_text(view, STYLE_PLAIN,
                  _("The passphrase locks your key on this computer, and you type it to pay. "
                    "Nobody can reset it, so write it down somewhere safe."));
    view_gap(view);
    if (form->imports)
        view_field(view, _("Secret key"), &form->pasted);
    view_field(view, _("Passphrase"), &form->passphrase);
    if (!is_locked_already(form))
        view_field(view, _("Once more"), &form->again);
    if (!form->imports)
        view_field(view, _("Dice rolls"), &form->dice);
    view_error(view, &form->error);
    view_action(view, PRESS_ENTER, form->imports ? _("import the key") : _("make the key"), submit);
}

static void open_form(bool imports)
{
    static const struct screen_type type = {.describe = describe_form, .free = key_form_free};
    struct key_form *form = xcalloc(1, sizeof *form);
    form->imports = imports;
    form->pasted = (struct field){.is_secret = true, .hint = _("nsec, ncryptsec or hex")};
    form->dice = (struct field){
        .is_secret = true, .is_optional = true, .hint = _("optional, to mix into the key")};
    form->passphrase.is_secret = form->again.is_secret = true;
    screen_open(&type, form);
    if (session_request()->demo)
        submit(form);
}

static void make_new(void)
{
    open_form(false);
}

static void import(void)
{
    open_form(true);
}

static bool accept_watched(void *state, const char *answer, struct error *error)
{
    (void)state;
    struct key key;
    return key_from_typed(&key, answer, error) && keyring_watch(session_wallet(), &key, error);
}

static void watched(void *state)
{
    (void)state;
    start_over();
}

static void watch(void)
{
    dialog_ask(&(struct dialog_question){
        .title = _("Watch a key"),
        .text = _("This home will show the key's balance and what it receives, and hold no "
                  "secret. Paste the public key, as an npub or in hex."),
        .label = _("Public key"),
        .verb = _("watch"),
        .accept = accept_watched,
        .then = watched,
    });
}

static const struct {
    const char *name;
    const char *use;
    void (*open)(void);
} ways[] = {
    {N_("Make a new key"), N_("if you are new here"), make_new},
    {N_("Import a key"), N_("if you have a secret key already"), import},
    {N_("Watch a key"), N_("for a till, or with the key kept offline"), watch},
    {N_("Restore a backup"), N_("if you made one with Krog"), restore_open},
};

static void describe_way(void *state, size_t index, struct row *row)
{
    (void)state;
    row_column(row, WAY_WIDTH, STYLE_PLAIN, "%s", _(ways[index].name));
    row_add(row, STYLE_QUIET, "%s", _(ways[index].use));
}

static void choose_way(void *state, size_t index)
{
    (void)state;
    ways[index].open();
}

static void describe_ways(void *list, struct view *view)
{
    view_title(view, _("Your key"));
    view_text(view, STYLE_PLAIN,
              _("A key is your account in the circle. It stays on this computer, and only it can "
                "sign your payments."));
    view_gap(view);
    view_list(view, list, ARRAY_LEN(ways));
}

void key_setup_open(void)
{
    static const struct screen_type type = {.describe = describe_ways, .free = free};
    if (session_request()->demo) {
        make_new();
        return;
    }
    struct list *list = xmalloc(sizeof *list);
    *list = (struct list){.describe = describe_way, .choose = choose_way, .verb = _("choose")};
    screen_open(&type, list);
}
