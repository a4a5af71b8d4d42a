#include "tui/file_output_screen.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/batch_view.h"
#include "tui/dialog.h"
#include "tui/field.h"
#include "tui/screen.h"
#include "wallet/transport.h"

/* The frames are cut to the window, and cut anew when that changes. */
struct frames {
    const struct buf *file; /* the opener's */
    size_t room;
    struct bbqr series;
    struct error error;
    int64_t started_ms;
    size_t skipped; /* by the user */
};

static void frames_free(void *state)
{
    struct frames *frames = state;
    bbqr_clear(&frames->series);
    free(frames);
}

static void fit(struct frames *frames, size_t room)
{
    room = min_size(room, FRAME_MODULES_MAX);
    if (room == frames->room)
        return;
    bbqr_clear(&frames->series);
    *frames = (struct frames){.file = frames->file, .room = room, .started_ms = clock_ms()};
    if (!transport_split(&frames->series, frames->file, room, &frames->error))
        bbqr_clear(&frames->series);
}

static void skip_frame(void *state)
{
    struct frames *frames = state;
    frames->skipped++;
}

static void describe_frames(void *state, struct view *view)
{
    struct frames *frames = state;
    fit(frames, view_qr_room(view));
    view_error(view, &frames->error);
    if (frames->series.count == 0)
        return;
    int64_t elapsed_ms = view_is_plain(view) ? 0 : clock_ms() - frames->started_ms;
    size_t index = ((size_t)(elapsed_ms / FRAME_MS) + frames->skipped) % frames->series.count;
    view_text(view, STYLE_STRONG, _("Frame %zu of %zu"), index + 1, frames->series.count);
    view_text(view, STYLE_QUIET,
              _("They repeat, and can be scanned in any order. A larger window needs fewer."));
    view_qr(view, frames->series.frames[index]);
    view_tick(view, FRAME_MS - elapsed_ms % FRAME_MS);
    view_action(view, PRESS_ENTER, _("next frame"), skip_frame);
}

struct file_output {
    struct summary summary;
    struct buf file;
    struct field name;
    struct error error;
};

static void file_output_free(void *state)
{
    struct file_output *file_output = state;
    summary_clear(&file_output->summary);
    buf_clear(&file_output->file);
    field_clear(&file_output->name);
    free(file_output);
}

static void show_frames(void *state)
{
    static const struct screen_type type = {.describe = describe_frames, .free = frames_free};
    struct file_output *file_output = state;
    struct frames *frames = xcalloc(1, sizeof *frames);
    frames->file = &file_output->file;
    frames->room = SIZE_MAX;
    screen_open(&type, frames);
}

static void copy(void *state)
{
    struct file_output *file_output = state;
    screen_copy(buf_text(&file_output->file));
    screen_notice(STYLE_PLAIN, _("Copied, if this terminal has a clipboard."));
}

static bool write_file(struct file_output *file_output, bool replaces)
{
    AUTO_FREE char *path = dialog_path(field_text(&file_output->name));
    const struct buf *file = &file_output->file;
    if (!(replaces ? file_replace : file_create)(path, file->data, file->length,
                                                 &file_output->error))
        return false;
    file_output->error.code = ERROR_NONE;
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
    struct file_output *file_output = state;
    if (write_file(file_output, false) || file_output->error.code != ERROR_EXISTS)
        return;
    file_output->error.code = ERROR_NONE;
    dialog_confirm(_("Replace the file?"), _("There is a file of that name already."),
                   _("replace it"), replace);
}

static void describe(void *state, struct view *view)
{
    struct file_output *file_output = state;
    summary_describe(view, &file_output->summary);
    view_gap(view);
    view_field(view, _("Save as"), &file_output->name);
    view_error(view, &file_output->error);
    view_action(view, PRESS_ENTER, _("save"), save);
    view_action(view, PRESS_CONTROL('g'), _("QR frames"), show_frames);
    view_action(view, PRESS_CONTROL('o'), _("copy"), copy);
    view_action(view, PRESS_ESCAPE, _("done"), screen_back);
}

void file_output_open(struct summary *summary, struct buf *file, const char *name)
{
    static const struct screen_type type = {.describe = describe, .free = file_output_free};
    struct file_output *file_output = xcalloc(1, sizeof *file_output);
    file_output->summary = *summary;
    file_output->file = *file;
    *summary = (struct summary){0};
    *file = (struct buf){0};
    field_set(&file_output->name, name);
    screen_open(&type, file_output);
}
