#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/chooser.h"
#include "tui/parts/dialog.h"
#include "wallet/shop/labels.h"

static bool save(void *state, const char *path, struct error *error)
{
    (void)state;
    if (!labels_save(session_wallet(), path, &(size_t){0}, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s"), path);
    return true;
}

static bool load(void *state, const char *path, struct error *error)
{
    (void)state;
    size_t count;
    if (!labels_load(session_wallet(), path, &count, error))
        return false;
    screen_notice(STYLE_GOOD, "%s", labels_taken_phrase(count).text);
    return true;
}

static void ask(const char *verb, bool (*accept)(void *, const char *, struct error *))
{
    dialog_ask_file(&(struct dialog_question){
        .title = _("Labels"), .value = "~/krog-labels.json", .verb = verb, .accept = accept});
}

static void ask_save(void)
{
    ask(_("save"), save);
}

static void ask_load(void)
{
    ask(_("take in"), load);
}

static void introduce(struct view *view)
{
    view_title(view, _("Labels"));
    view_text(view, STYLE_PLAIN,
              _("A till knows its sales, and the key's home its labels and categories. Carry one's "
                "to the other, and its statements are complete."));
}

void labels_open(void)
{
    static const struct choice choices[] = {
        {'s', N_("save"), N_("Write this home's to a file"), ask_save, NULL},
        {'t', N_("take in"), N_("Add those of another home of this key"), ask_load, NULL},
    };
    static const struct chooser chooser = {introduce, choices, ARRAY_LEN(choices)};
    chooser_open(&chooser);
}
