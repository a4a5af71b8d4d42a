#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "tui/app/screen.h"
#include "tui/screens/home/menu.h"

struct explanation {
    const char *term;
    const char *meaning;
};

static const struct explanation window_keys[] = {
    {N_("Esc"), N_("Go back, or stop waiting")},
    {N_("↑ ↓ j k"), N_("Move; also PgUp, PgDn, g, G and the wheel")},
    {N_("Tab"), N_("Go to the next field")},
    {N_("^A ^E ^W ^U"), N_("Edit as in a shell; also ^K, ^Y, Alt-B, Alt-F and Alt-D")},
    {N_("^Z ^C"), N_("Suspend, quit")},
};

static const struct explanation plain_keys[] = {
    {N_("A number"), N_("Choose from the menu; 0 goes back")},
    {N_("Only Enter"), N_("Keep a field as it is; at a menu, hear the screen again")},
    {N_("Esc"), N_("Go back, or stop waiting")},
};

static const struct explanation words[] = {
    {N_("Balance"), N_("Below zero is normal: you have had more from the circle than you have "
                       "given so far. All balances add up to zero.")},
    {N_("Proven"), N_("Krog has checked the witnesses' signatures itself. It takes no server's "
                      "word for anything.")},
    {N_("Answered"), N_("How many of the circle's relays replied. Relays are the servers that "
                        "keep copies of the ledger.")},
    {N_("Live"), N_("On how many relays Krog is listening, so that money appears by itself.")},
    {N_("Paid"), N_("Final: signed by the witnesses, and public on at least three relays.")},
    {N_("Pending"), N_("Sent, and not known yet. Don't pay again: Krog follows it until it is "
                       "paid or has provably failed.")},
    {N_("Held"), N_("On its way to another circle. If that refuses it, it comes back.")},
};

static void describe_section(struct view *view, const char *title,
                             const struct explanation *explanations, size_t count)
{
    view_gap(view);
    view_text(view, STYLE_STRONG, "%s", title);
    for (size_t i = 0; i < count; i++)
        view_pair(view, _(explanations[i].term), STYLE_PLAIN, "%s", _(explanations[i].meaning));
}

static void describe(void *state, struct view *view)
{
    (void)state;
    view_text(view, STYLE_STRONG, _("On the home screen"));
    menu_describe_help(view);
    if (view_is_plain(view))
        describe_section(view, _("Everywhere"), plain_keys, ARRAY_LEN(plain_keys));
    else
        describe_section(view, _("Everywhere"), window_keys, ARRAY_LEN(window_keys));
    describe_section(view, _("Words"), words, ARRAY_LEN(words));
    view_gap(view);
    view_text(view, STYLE_QUIET,
              _("A paste never confirms anything. \"krog --help\" lists the same as commands."));
}

void help_open(void *state)
{
    (void)state;
    static const struct screen_type type = {.describe = describe};
    screen_open(&type, NULL);
}
