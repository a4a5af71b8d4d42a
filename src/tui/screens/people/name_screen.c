#include "tui/screens/people/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/own_name.h"
#include "tui/parts/unlock.h"
#include "wallet/people/naming.h"
#include "wallet/people/people.h"

struct name_screen {
    struct person me;
    struct field name;
    struct field about;
    struct field passphrase;
    struct error error;
};

static void name_free(void *state)
{
    struct name_screen *screen = state;
    field_clear(&screen->name);
    field_clear(&screen->about);
    field_clear(&screen->passphrase);
    free(screen);
}

static void refresh(void *state)
{
    struct name_screen *screen = state;
    struct wallet *wallet = session_wallet();
    screen->me = person_recall(wallet, &wallet->link.pin.id, &wallet->key);
}

static bool publish(void *state, struct job *job, struct error *error)
{
    struct name_screen *screen = state;
    OWNED(signer) *signer = unlock_signer(job, &screen->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    SCOPED(event_list) naming = {0};
    if (!wallet || !naming_describe(&naming, wallet, field_text(&screen->name),
                                    field_text_if_any(&screen->about), job_patience(job), error))
        return false;
    signer_sign_events(signer, &naming);
    return naming_publish(&naming, wallet, job_patience(job), error);
}

static void published(void *state, const struct error *error)
{
    struct name_screen *screen = state;
    job_keep_error(&screen->error, error);
    if (error)
        return;
    refresh(screen);
    screen_close();
    screen_notice(STYLE_GOOD, _("Members find you as %s."), person_label(&screen->me).text);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = publish, .done = published};
    job_run(&type, _("Having your name attested, and publishing it…"));
}

static void describe(void *state, struct view *view)
{
    struct name_screen *screen = state;
    view_title(view, _("Your name"));
    view_text(view, STYLE_WARNING, "%s", naming_caution());
    view_gap(view);
    if (*screen->me.attested)
        view_pair(view, _("Now"), STYLE_PLAIN, "%s", person_label(&screen->me).text);
    view_field(view, _("Name"), &screen->name);
    view_field(view, _("About"), &screen->about);
    unlock_describe(view, &screen->passphrase);
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER, _("publish"), submit);
}

void name_open(void)
{
    static const struct screen_type type = {describe, refresh, name_free};
    struct name_screen *screen = xcalloc(1, sizeof *screen);
    field_set(&screen->name, naming_suggested(session_wallet()));
    screen->about = (struct field){.is_optional = true, .hint = _("optional, and public too")};
    screen_open(&type, screen);
    own_name_fetch();
}
