#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/unlock.h"
#include "wallet/pay/signing_log.h"

struct log_screen {
    struct list list;
    size_t count;
    struct phrase cap;
};

static void refresh_log(void *state)
{
    struct log_screen *log = state;
    log->count = signing_log_count(session_wallet());
    log->cap = signing_log_cap_phrase(session_wallet());
}

/* The newest comes first. */
static void describe_entry(void *state, size_t index, struct row *row)
{
    const struct log_screen *log = state;
    struct signing_log_entry entry;
    if (signing_log_entry(session_wallet(), log->count - index, &entry))
        row_add(row, STYLE_PLAIN, "%s", signing_log_line(session_wallet(), &entry).text);
}

static void describe_log(void *state, struct view *view)
{
    struct log_screen *log = state;
    view_title(view, _("What was signed here"));
    view_text(view, STYLE_QUIET, "%s", log->cap.text);
    view_gap(view);
    view_list(view, &log->list, log->count);
}

void signing_log_open(void)
{
    static const struct screen_type type = {describe_log, refresh_log, free};
    struct log_screen *log = xcalloc(1, sizeof *log);
    log->list.describe = describe_entry;
    screen_open(&type, log);
}

struct cap_form {
    struct field typed;
    struct field passphrase;
    struct amount cap;
    bool needs_key;
    struct error error;
};

static void cap_form_free(void *state)
{
    struct cap_form *form = state;
    field_clear(&form->typed);
    field_clear(&form->passphrase);
    free(form);
}

static bool set_cap(void *state, struct job *job, struct error *error)
{
    struct cap_form *form = state;
    OWNED(signer) *signer = form->needs_key ? unlock_signer(job, &form->passphrase, error) : NULL;
    struct wallet *wallet = signer || !form->needs_key ? job_wallet(job, error) : NULL;
    return wallet && signing_log_set_cap(wallet, form->cap, signer, error);
}

static void cap_was_set(void *state, const struct error *error)
{
    struct cap_form *form = state;
    job_keep_error(&form->error, error);
    if (error)
        return;
    screen_close();
    screen_notice(STYLE_GOOD, "%s", signing_log_cap_phrase(session_wallet()).text);
}

static void submit_cap(void *state)
{
    static const struct job_type type = {.work = set_cap, .done = cap_was_set};
    struct cap_form *form = state;
    if (signing_log_read_cap(&form->cap, session_wallet(), field_text(&form->typed), &form->error))
        job_run(&type, _("Setting the cap…"));
}

static void cap_was_typed(void *state)
{
    struct cap_form *form = state;
    struct wallet *wallet = session_wallet();
    form->needs_key = signing_log_read_cap(&form->cap, wallet, field_text(&form->typed), NULL) &&
                      signing_log_cap_needs_key(wallet, form->cap);
}

static void describe_cap(void *state, struct view *view)
{
    struct cap_form *form = state;
    view_title(view, _("The most to sign within 24 hours"));
    view_text(view, STYLE_PLAIN, "%s", signing_log_cap_phrase(session_wallet()).text);
    view_gap(view);
    view_field(view, _("An amount, or off"), &form->typed);
    if (form->needs_key)
        unlock_describe(view, &form->passphrase);
    view_error(view, &form->error);
    view_action(view, PRESS_ENTER, _("set it"), submit_cap);
}

void signing_log_open_cap(void)
{
    static const struct screen_type type = {.describe = describe_cap, .free = cap_form_free};
    struct cap_form *form = xcalloc(1, sizeof *form);
    form->typed.changed = cap_was_typed;
    form->passphrase.is_secret = true;
    screen_open(&type, form);
}
