#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "wallet/airgap/signing_log.h"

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

static bool accept_cap(void *state, const char *answer, struct error *error)
{
    (void)state;
    return signing_log_set_cap(session_wallet(), answer, error);
}

static void cap_was_set(void *state)
{
    (void)state;
    screen_notice(STYLE_GOOD, "%s", signing_log_cap_phrase(session_wallet()).text);
}

void signing_log_open_cap(void)
{
    dialog_ask(&(struct dialog_question){
        .title = _("The most to sign within 24 hours"),
        .text = signing_log_cap_phrase(session_wallet()).text,
        .label = _("An amount, or off"),
        .verb = _("set it"),
        .accept = accept_cap,
        .then = cap_was_set,
    });
}
