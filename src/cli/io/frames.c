#include "cli/io/frames.h"

#include "base/i18n.h"
#include "base/qr.h"
#include "cli/io/output.h"
#include "wallet/airgap/transport.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MARGINS = 4 /* modules that qr_add_blocks() puts around a code */
};

static const char enter_page[] = "\033[?1049h\033[2J";
static const char leave_page[] = "\033[?1049l";
static const char top_left[] = "\033[H";

/* A line of text holds two rows of modules, and the last is for the caption. */
static size_t room_on_terminal(void)
{
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    size_t across = min_size(window.ws_col, 2 * (max_size(window.ws_row, 1) - 1));
    return max_size(across, MARGINS) - MARGINS;
}

static bool draw(struct call *call, const struct bbqr *series, size_t index, struct error *error)
{
    SCOPED(qr) qr = {0};
    SCOPED(buf) page = {0};
    if (!qr_encode(&qr, series->frames[index], error))
        return false;
    buf_add_text(&page, top_left);
    qr_add_blocks(&page, &qr);
    buf_addf(&page, _("Frame %zu of %zu. Ctrl-C ends."), index + 1, series->count);
    buf_add_text(&page, "\033[J");
    return output_write(call, page.data, page.length, error);
}

static bool animate(struct call *call, const struct bbqr *series, struct error *error)
{
    struct patience until_stopped = {NEVER, call->patience.cancel};
    bool is_shown = output_write(call, enter_page, strlen(enter_page), error);
    for (size_t i = 0; is_shown && !patience_is_over(until_stopped); i++) {
        is_shown = draw(call, series, i % series->count, error);
        patience_sleep(until_stopped, FRAME_MS);
    }
    return output_write(call, leave_page, strlen(leave_page), error) && is_shown;
}

bool frames_show(struct call *call, const struct buf *file, struct error *error)
{
    bool is_terminal = isatty(STDOUT_FILENO) && !call->json;
    SCOPED(bbqr) series = {0};
    if (!transport_split(&series, file, is_terminal ? room_on_terminal() : SIZE_MAX, error))
        return false;
    if (is_terminal)
        return animate(call, &series, error);
    json_open_array(&call->out, "frames");
    for (size_t i = 0; i < series.count; i++) {
        json_put_text(&call->out, NULL, series.frames[i]);
        say(call, "%s", series.frames[i]);
    }
    json_close_array(&call->out);
    return true;
}
