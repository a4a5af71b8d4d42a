#include "cli/io/carry_input.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/io/output.h"
#include "core/wire/carried.h"
#include "wallet/airgap/transport.h"

#include <errno.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 65536
};

struct scanned_input {
    bool is_terminal;
    struct termios before;
    struct buf bytes;
    size_t scanned; /* the bytes that have been searched for frames */
    struct bbqr series;
    bool has_ended;
};

/* A terminal that edits lines cuts them at 4,095 bytes, and a block is longer. */
static void input_open(struct scanned_input *input)
{
    input->is_terminal = tcgetattr(STDIN_FILENO, &input->before) == 0;
    if (!input->is_terminal)
        return;
    struct termios taking = input->before;
    taking.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    taking.c_iflag |= ICRNL;
    taking.c_cc[VMIN] = 1;
    taking.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &taking);
    remark("%s", _("Scan the frames, or paste the text and press Ctrl-D."));
}

static void scanned_input_clear(struct scanned_input *input)
{
    if (input->is_terminal)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &input->before);
    if (input->series.count > 0 && isatty(STDERR_FILENO))
        fputc('\n', stderr);
    buf_clear(&input->bytes);
    bbqr_clear(&input->series);
}

/* A camera never stops by itself, so each whole line is looked at as it comes. */
static bool scan(struct scanned_input *input, size_t fresh, struct error *error)
{
    char *text = input->bytes.data;
    char *end = memrchr(text + input->bytes.length - fresh, '\n', fresh);
    if (!end)
        return true;
    *end = '\0';
    bool added = transport_add_frames(&input->series, text + input->scanned, error);
    *end = '\n';
    input->scanned = (size_t)(end + 1 - text);
    const struct bbqr *series = &input->series;
    if (series->count > 0 && isatty(STDERR_FILENO)) {
        fputc('\r', stderr);
        fprintf(stderr, _("Frames: %zu of %zu"), series->count - series->missing, series->count);
    }
    input->has_ended |= series->count > 0 && series->missing == 0;
    return added;
}

static bool read_more(struct scanned_input *input, struct error *error)
{
    char chunk[CHUNK_SIZE];
    ssize_t count = read(STDIN_FILENO, chunk, sizeof chunk);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN || fail(error, ERROR_UNREADABLE);
    size_t length = (size_t)count;
    const char *end = input->is_terminal ? memchr(chunk, input->before.c_cc[VEOF], length) : NULL;
    input->has_ended = length == 0 || end;
    length = end ? (size_t)(end - chunk) : length;
    if (length > CARRIED_SIZE_MAX - input->bytes.length)
        return failf(error, ERROR_TOO_LARGE,
                     _("The input is past the limit of %d MB. Check that it is the right one."),
                     CARRIED_SIZE_MAX >> 20);
    buf_add(&input->bytes, chunk, length);
    return length == 0 || scan(input, length, error);
}

bool carry_input_read(struct call *call, const char *path, struct buf *out, struct error *error)
{
    if (!text_equal(path, "-"))
        return transport_read(out, path, error);
    int64_t started_ms = clock_ms();
    SCOPED(scanned_input) input = {0};
    input_open(&input);
    while (!input.has_ended) {
        if (!patience_wait((struct patience){NEVER, call->patience.cancel}, STDIN_FILENO))
            return fail(error, ERROR_DECLINED);
        if (!read_more(&input, error))
            return false;
    }
    if (call->patience.deadline != NEVER)
        call->patience.deadline += clock_ms() - started_ms;
    if (input.series.count > 0 && input.series.missing == 0)
        return bbqr_join(&input.series, out, error);
    *out = input.bytes;
    input.bytes = (struct buf){0};
    return transport_unwrap(out, error);
}
