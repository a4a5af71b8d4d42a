#include "tui/header.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/glyphs.h"
#include "tui/live.h"
#include "tui/session.h"
#include "tui/view_parts.h"
#include "wallet/phrase.h"

static struct balance recalled;

static void describe_circle(struct view *view, const struct office *office, int64_t height)
{
    AUTO_FREE char *name = glyphs_adapted(office->name);
    AUTO_FREE char *fitted = glyphs_fitted(name, view->width / 2);
    row_add(&view->header, STYLE_PLAIN, " · %s · %s", fitted, office->currency.code);
    row_right(&view->header, office->signer_count > 1 ? STYLE_QUIET : STYLE_WARNING, "%s",
              phrase_witnesses(office).text);
    if (height > 0 && !view->is_plain) {
        row_right(&view->header, STYLE_QUIET, " · ");
        row_right(&view->header, STYLE_QUIET, _("block %lld"), (long long)height);
    }
}

static void refresh(void *state)
{
    (void)state;
    recalled = live_recall();
}

static void describe(void *state, struct view *view)
{
    (void)state;
    const struct office *office = wallet_office(session_wallet());
    row_add(&view->header, STYLE_KEY, "Krog");
    if (office)
        describe_circle(view, office, recalled.height);
    else if (session_request()->is_demo)
        row_right(&view->header, STYLE_QUIET, _("practice: no real money"));
    if (recalled.status == BALANCE_FORK)
        row_add(&view->banner, STYLE_BANNER,
                _("FORK ALARM: the witnesses signed two ledgers. Payments are stopped."));
    else if (recalled.alarm)
        row_add(&view->banner, STYLE_BANNER,
                _("FORK ALARM, dismissed: others may see a different ledger."));
}

const struct screen_type header_frame = {.describe = describe, .refresh = refresh};
