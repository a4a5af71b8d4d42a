#include "tui/screens/history/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"

enum {
    LABEL_WIDTH = -22
};

static const struct preset {
    const char *label;
    enum period_unit unit;
    int back;
} presets[] = {
    {N_("Today"), PERIOD_DAY, 0},
    {N_("Yesterday"), PERIOD_DAY, 1},
    {N_("This month"), PERIOD_MONTH, 0},
    {N_("Last month"), PERIOD_MONTH, 1},
    {N_("This quarter"), PERIOD_QUARTER, 0},
    {N_("Last quarter"), PERIOD_QUARTER, 1},
    {N_("This year"), PERIOD_YEAR, 0},
    {N_("Last year"), PERIOD_YEAR, 1},
};

struct period_picker {
    const char *title;
    void (*open)(struct period period);
    struct day today;
    struct field typed;
    struct list list;
    struct error error;
};

static void picker_free(void *state)
{
    struct period_picker *picker = state;
    field_clear(&picker->typed);
    free(picker);
}

/* The row after the presets stands for all time. */
static struct period period_at(const struct period_picker *picker, size_t index)
{
    return index < ARRAY_LEN(presets)
               ? period_around(picker->today, presets[index].unit, presets[index].back)
               : (struct period){0};
}

static void describe_preset(void *state, size_t index, struct row *row)
{
    row_column(row, LABEL_WIDTH, STYLE_PLAIN, "%s",
               index < ARRAY_LEN(presets) ? _(presets[index].label) : _("Everything"));
    row_add(row, STYLE_QUIET, "%s", period_phrase(period_at(state, index)).text);
}

static void choose_preset(void *state, size_t index)
{
    const struct period_picker *picker = state;
    picker->open(period_at(picker, index));
}

static void take_typed(void *state)
{
    struct period_picker *picker = state;
    struct period period;
    picker->error.code = ERROR_NONE;
    if (period_parse(&period, field_text(&picker->typed), picker->today, &picker->error))
        picker->open(period);
}

static void describe_picker(void *state, struct view *view)
{
    struct period_picker *picker = state;
    view_title(view, "%s", picker->title);
    view_field(view, _("Period"), &picker->typed);
    view_error(view, &picker->error);
    view_gap(view);
    if (field_is_empty(&picker->typed))
        view_list(view, &picker->list, ARRAY_LEN(presets) + 1);
    else
        view_onward(view, _("show"), take_typed);
    const struct office *office = wallet_office(session_wallet());
    row_add(view_status(view), STYLE_QUIET, _("The circle's days start at %d:00 in %s."),
            office->morning, office->tz);
}

void period_pick(const char *title, void (*open)(struct period period))
{
    static const struct screen_type type = {.describe = describe_picker, .free = picker_free};
    SCOPED(calendar) calendar = {0};
    struct error error;
    if (!calendar_load(&calendar, session_wallet(), &error)) {
        dialog_error(&error);
        return;
    }
    struct period_picker *picker = xcalloc(1, sizeof *picker);
    picker->title = title;
    picker->open = open;
    picker->today = calendar_day(&calendar, clock_now());
    picker->typed.hint = _("pick one, or type 2026-Q4 or 2026-12-01..2026-12-24");
    picker->list =
        (struct list){.describe = describe_preset, .choose = choose_preset, .verb = _("show")};
    screen_open(&type, picker);
}

void periods_open(void)
{
    period_pick(_("A statement for which days?"), statement_open);
}
