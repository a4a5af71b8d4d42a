#include "tui/outbound.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/batch_view.h"
#include "tui/dialog.h"
#include "tui/field.h"
#include "tui/screen.h"
#include "wallet/transport.h"

/* The frames are cut to the window, and cut anew when that changes. */
struct film {
    const struct buf *file; /* the opener's */
    size_t room;
    struct bbqr series;
    struct error error;
    int64_t started_ms;
    size_t skipped; /* by the user */
};

static void film_free(void *state)
{
    struct film *film = state;
    bbqr_clear(&film->series);
    free(film);
}

static void fit(struct film *film, size_t room)
{
    room = min_size(room, FRAME_MODULES_MAX);
    if (room == film->room)
        return;
    bbqr_clear(&film->series);
    *film = (struct film){.file = film->file, .room = room, .started_ms = clock_ms()};
    if (!transport_split(&film->series, film->file, room, &film->error))
        bbqr_clear(&film->series);
}

static void skip_frame(void *state)
{
    struct film *film = state;
    film->skipped++;
}

static void describe_film(void *state, struct view *view)
{
    struct film *film = state;
    fit(film, view_qr_room(view));
    view_error(view, &film->error);
    if (film->series.count == 0)
        return;
    int64_t elapsed_ms = view_is_plain(view) ? 0 : clock_ms() - film->started_ms;
    size_t index = ((size_t)(elapsed_ms / FRAME_MS) + film->skipped) % film->series.count;
    view_text(view, STYLE_STRONG, _("Frame %zu of %zu"), index + 1, film->series.count);
    view_text(view, STYLE_QUIET,
              _("They repeat, and can be scanned in any order. A larger window needs fewer."));
    view_qr(view, film->series.frames[index]);
    view_tick(view, FRAME_MS - elapsed_ms % FRAME_MS);
    view_action(view, PRESS_ENTER, _("next frame"), skip_frame);
}

struct outbound {
    struct summary summary;
    struct buf file;
    struct field name;
    struct error error;
};

static void outbound_free(void *state)
{
    struct outbound *outbound = state;
    summary_clear(&outbound->summary);
    buf_clear(&outbound->file);
    field_clear(&outbound->name);
    free(outbound);
}

static void show_frames(void *state)
{
    static const struct screen_type type = {.describe = describe_film, .free = film_free};
    struct outbound *outbound = state;
    struct film *film = xcalloc(1, sizeof *film);
    film->file = &outbound->file;
    film->room = SIZE_MAX;
    screen_open(&type, film);
}

static void copy(void *state)
{
    struct outbound *outbound = state;
    screen_copy(buf_text(&outbound->file));
    screen_notice(STYLE_PLAIN, _("Copied, if this terminal has a clipboard."));
}

static bool write_file(struct outbound *outbound, bool replaces)
{
    AUTO_FREE char *path = dialog_path(field_text(&outbound->name));
    const struct buf *file = &outbound->file;
    if (!(replaces ? file_replace : file_create)(path, file->data, file->length, &outbound->error))
        return false;
    outbound->error.code = ERROR_NONE;
    AUTO_FREE char *whole = realpath(path, NULL);
    screen_notice(STYLE_GOOD, _("Saved as %s"), whole ? whole : path);
    return true;
}

static void replace(void *state)
{
    write_file(state, true);
}

static void save(void *state)
{
    struct outbound *outbound = state;
    if (write_file(outbound, false) || outbound->error.code != ERROR_EXISTS)
        return;
    outbound->error.code = ERROR_NONE;
    dialog_confirm(_("Replace the file?"), _("There is a file of that name already."),
                   _("replace it"), replace);
}

static void describe(void *state, struct view *view)
{
    struct outbound *outbound = state;
    summary_describe(view, &outbound->summary);
    view_gap(view);
    view_field(view, _("Save as"), &outbound->name);
    view_error(view, &outbound->error);
    view_action(view, PRESS_ENTER, _("save"), save);
    view_action(view, PRESS_CONTROL('g'), _("QR frames"), show_frames);
    view_action(view, PRESS_CONTROL('o'), _("copy"), copy);
    view_action(view, PRESS_ESCAPE, _("done"), screen_back);
}

void outbound_open(struct summary *summary, struct buf *file, const char *name)
{
    static const struct screen_type type = {.describe = describe, .free = outbound_free};
    struct outbound *outbound = xcalloc(1, sizeof *outbound);
    outbound->summary = *summary;
    outbound->file = *file;
    *summary = (struct summary){0};
    *file = (struct buf){0};
    field_set(&outbound->name, name);
    screen_open(&type, outbound);
}
