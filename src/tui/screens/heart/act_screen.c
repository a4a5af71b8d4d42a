/* Any act: its fields, its review and its result. */
#include "tui/screens/heart/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/file_output_screen.h"
#include "tui/parts/unlock.h"
#include "wallet/airgap/prepare.h"
#include "wallet/heart/intent.h"
#include "wallet/heart/invitations.h"

struct result_screen {
    struct summary summary;
    char *link; /* of an invitation, or NULL */
};

static void result_free(void *state)
{
    struct result_screen *screen = state;
    summary_clear(&screen->summary);
    free(screen->link);
    free(screen);
}

static void copy_link(void *state)
{
    dialog_copy(_("The invitation"), ((struct result_screen *)state)->link);
}

static void show_code(void *state)
{
    dialog_qr(_("The invitation"), ((struct result_screen *)state)->link);
}

static void describe_result(void *state, struct view *view)
{
    struct result_screen *screen = state;
    summary_describe(view, &screen->summary);
    if (screen->link) {
        view_link(view, screen->link);
        view_action(view, 'c', _("copy"), copy_link);
        view_action(view, 'q', _("QR code"), show_code);
    }
    view_onward(view, _("done"), screen_back);
}

void act_open_result(const struct act_result *result)
{
    static const struct screen_type type = {.describe = describe_result, .free = result_free};
    struct result_screen *screen = xcalloc(1, sizeof *screen);
    summary_of_result(&screen->summary, session_wallet(), result);
    if (result->act.type == ACT_INVITE && result->status == ACT_BOOKED)
        screen->link = invitation_link(session_wallet(), &result->act.invite);
    screen_open(&type, screen);
}

struct act_screen {
    const struct form *form;
    size_t given_count;
    struct field fields[FORM_FIELDS_MAX];
    bool again;

    bool is_reviewed; /* the intent is read, and the review shown in the place of the fields */
    struct intent intent;
    struct event_list events; /* once it is signed */
    struct field passphrase;
    struct buf file;
    struct act_result result;
    struct error error;
};

static void act_free(void *state)
{
    struct act_screen *screen = state;
    for (size_t i = 0; i < FORM_FIELDS_MAX; i++)
        field_clear(&screen->fields[i]);
    intent_clear(&screen->intent);
    event_list_clear(&screen->events);
    field_clear(&screen->passphrase);
    buf_clear(&screen->file);
    free(screen);
}

static bool has_fields(const struct act_screen *screen)
{
    return screen->given_count < FORM_FIELDS_MAX && screen->form->fields[screen->given_count].label;
}

static bool prepare(struct act_screen *screen, struct wallet *wallet, struct error *error)
{
    SCOPED(carried) carried = {0};
    if (!prepare_act(&carried, &screen->intent, wallet, error))
        return false;
    carried_write(&screen->file, &carried);
    summary_add_code(&screen->intent.review, &carried);
    return true;
}

static bool sign_and_send(void *state, struct job *job, struct error *error)
{
    struct act_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet)
        return false;
    if (screen->events.count == 0 && !wallet->can_sign)
        return prepare(screen, wallet, error);
    if (screen->events.count == 0) {
        OWNED(signer) *signer = unlock_signer(job, &screen->passphrase, error);
        if (!signer || !intent_sign(&screen->events, &screen->intent, wallet, signer, error))
            return false;
    }
    return act_send(&screen->result, wallet, &screen->events, job_patience(job), error);
}

static void was_sent(void *state, const struct error *error)
{
    struct act_screen *screen = state;
    job_keep_error(&screen->error, error);
    if (error)
        return;
    screen_close();
    screen_close_steps();
    if (screen->file.length > 0)
        file_output_open(&screen->intent.review, &screen->file, "act.json");
    else
        act_open_result(&screen->result);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = sign_and_send, .done = was_sent};
    job_run(&type, _("Sending…"));
}

static bool read_intent(void *state, struct job *job, struct error *error)
{
    struct act_screen *screen = state;
    const char *values[FORM_FIELDS_MAX];
    for (size_t i = 0; i < FORM_FIELDS_MAX; i++)
        values[i] = field_text_if_any(&screen->fields[i]);
    intent_clear(&screen->intent);
    event_list_clear(&screen->events);
    screen->intent.again = screen->again;
    struct wallet *wallet = job_wallet(job, error);
    return wallet && intent_read(&screen->intent, &screen->events, wallet, screen->form, values,
                                 job_patience(job), error);
}

static void was_read(void *state, const struct error *error)
{
    struct act_screen *screen = state;
    job_keep_error(&screen->error, error);
    screen->is_reviewed = !error;
    screen->again = false;
    if (error && error->code == ERROR_CANCELLED && !has_fields(screen))
        screen_close();
    else
        screen_focus(0);
}

static void review(void *state)
{
    (void)state;
    static const struct job_type type = {.work = read_intent, .done = was_read};
    job_run(&type, _("Checking it against the ledger…"));
}

static void review_again(void *state)
{
    ((struct act_screen *)state)->again = true;
    review(state);
}

static void back_to_fields(void *state)
{
    struct act_screen *screen = state;
    screen->is_reviewed = false;
    screen->error = (struct error){0};
    field_clear(&screen->passphrase);
}

static void describe_review(struct act_screen *screen, struct view *view)
{
    summary_describe(view, &screen->intent.review);
    bool is_signed = screen->events.count > 0;
    if (is_signed)
        view_text(view, STYLE_WARNING, _("This was signed before, and is only sent again."));
    else if (session_wallet()->can_sign)
        unlock_describe(view, &screen->passphrase);
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER,
                is_signed                    ? _("send")
                : session_wallet()->can_sign ? _("sign")
                                             : _("prepare"),
                submit);
    if (has_fields(screen))
        view_action(view, PRESS_ESCAPE, _("back"), back_to_fields);
}

static void describe(void *state, struct view *view)
{
    struct act_screen *screen = state;
    if (screen->is_reviewed) {
        describe_review(screen, view);
        return;
    }
    view_title(view, "%s", _(screen->form->purpose));
    for (size_t i = screen->given_count; i < FORM_FIELDS_MAX && screen->form->fields[i].label; i++)
        view_field(view, _(screen->form->fields[i].label), &screen->fields[i]);
    view_error(view, &screen->error);
    view_onward(view, has_fields(screen) ? _("review") : _("try again"), review);
    if (screen->error.code == ERROR_REPEAT)
        view_action(view, PRESS_CONTROL('r'), _("do it a second time"), review_again);
}

void act_open(enum act_type type, const char *const *given, size_t given_count)
{
    static const struct screen_type screen_type = {.describe = describe, .free = act_free};
    struct act_screen *screen = xcalloc(1, sizeof *screen);
    screen->form = form_of(type);
    screen->given_count = given_count;
    for (size_t i = 0; i < FORM_FIELDS_MAX; i++) {
        const struct form_field *field = &screen->form->fields[i];
        screen->fields[i].hint = field->hint ? _(field->hint) : NULL;
        screen->fields[i].is_optional = field->is_optional && i > given_count;
        if (i < given_count)
            field_set(&screen->fields[i], given[i]);
    }
    screen_open(&screen_type, screen);
    if (!has_fields(screen))
        review(screen);
}

void leave_open(void)
{
    act_open(ACT_LEAVE, NULL, 0);
}
