#include "tui/parts/frames_screen.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "wallet/airgap/transport.h"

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
    view_bare(view);
    fit(frames, view_qr_room(view));
    view_error(view, &frames->error);
    if (frames->series.count == 0)
        return;
    int64_t elapsed_ms = view_is_plain(view) ? 0 : clock_ms() - frames->started_ms;
    size_t index = ((size_t)(elapsed_ms / FRAME_MS) + frames->skipped) % frames->series.count;
    view_text(view, STYLE_STRONG, _("Frame %zu of %zu"), index + 1, frames->series.count);
    view_text(view, STYLE_QUIET,
              _("They repeat, and can be scanned in any order. A larger window needs fewer."));
    SCOPED(qr) qr = {0};
    if (qr_encode(&qr, frames->series.frames[index], NULL))
        view_qr(view, &qr);
    view_tick(view, FRAME_MS - elapsed_ms % FRAME_MS);
    view_action(view, PRESS_ENTER, _("next frame"), skip_frame);
}

void frames_open(const struct buf *file)
{
    static const struct screen_type type = {.describe = describe_frames, .free = frames_free};
    struct frames *frames = xcalloc(1, sizeof *frames);
    frames->file = file;
    frames->room = SIZE_MAX;
    screen_open(&type, frames);
}
