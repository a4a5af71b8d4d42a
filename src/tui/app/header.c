#include "tui/app/header.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/live.h"
#include "tui/app/session.h"
#include "tui/term/glyphs.h"
#include "tui/view/view_parts.h"
#include "wallet/text/phrase.h"

enum {
    DOT = 3,           /* the columns of " · " */
    SURROUNDINGS = 14, /* "Krog", two dots, the margins and a gap */
    NAME_WIDTH_MIN = 7,
};

static struct balance recalled;

/* The witnesses must always be named, so first the block gives way, and then the circle's name. */
static void describe_circle(struct view *view, const struct office *office, int64_t height)
{
    struct phrase witnesses = phrase_witnesses(office);
    struct phrase block = phrase_format(_("block %lld"), (long long)height);
    AUTO_FREE char *name = glyphs_adapted(office->name);
    size_t taken = SURROUNDINGS + strlen(office->currency.code) + text_width(witnesses.text);
    size_t room = max_size(view->width, taken + NAME_WIDTH_MIN) - taken;
    AUTO_FREE char *fitted = glyphs_fitted(name, view->is_plain ? SIZE_MAX : room);
    row_add(&view->header, STYLE_PLAIN, " · %s · %s", fitted, office->currency.code);
    row_right(&view->header, office->signer_count > 1 ? STYLE_QUIET : STYLE_WARNING, "%s",
              witnesses.text);
    if (height > 0 && !view->is_plain && text_width(name) + DOT + text_width(block.text) <= room)
        row_right(&view->header, STYLE_QUIET, " · %s", block.text);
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
    else if (session_request()->demo)
        row_right(&view->header, STYLE_QUIET, _("practice: no real money"));
    if (recalled.status == BALANCE_FORK)
        row_add(&view->banner, STYLE_BANNER,
                _("FORK ALARM: the witnesses signed two ledgers. Payments are stopped."));
    else if (recalled.alarm)
        row_add(&view->banner, STYLE_BANNER,
                _("FORK ALARM, dismissed: others may see a different ledger."));
}

const struct screen_type header_frame = {.describe = describe, .refresh = refresh};
