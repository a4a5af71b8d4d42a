#include "cli/io/output.h"

#include "base/ascii.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "cli/io/json_values.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Files and pipes always get UTF-8; a terminal gets what it can show. */
PRINTF_LIKE(2, 0)
static void print_line(FILE *stream, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal(error_text(ERROR_SYSTEM));
    bool needs_ascii = !locale_is_unicode() && isatty(fileno(stream));
    AUTO_FREE char *ascii = needs_ascii ? text_as_ascii(text) : NULL;
    fprintf(stream, "%s\n", ascii ? ascii : text);
    free(text);
}

void say(const struct call *call, const char *format, ...)
{
    if (call->json)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, format, arguments);
    va_end(arguments);
}

void say_lines(const struct call *call, const struct phrases *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        say(call, "%s", lines->lines[i].text);
}

void remark(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

void output_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stream, format, arguments);
    va_end(arguments);
}

bool output_flush(struct error *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return failf(error, ERROR_SYSTEM,
                 _("Can't write the output: %s. Check where it goes, and the free space."),
                 strerror(errno));
}

bool output_write(struct call *call, const char *bytes, size_t length, struct error *error)
{
    call->has_printed = true;
    fwrite(bytes, 1, length, stdout);
    return output_flush(error);
}

static void show_failure(struct call *call, const struct error *error)
{
    call->outcome = call->may_have_note ? payment_doubt(error->code) : error_outcome(error->code);
    call->has_printed = false;
    buf_truncate(&call->out, 0);
    json_open_object(&call->out, NULL);
    json_put_error(&call->out, error);
    if (!call->json)
        remark("krog: %s", error->message);
}

enum outcome output_finish(struct call *call, const struct error *error)
{
    if (error)
        show_failure(call, error);
    if (call->json && !call->has_printed) {
        json_close_object(&call->out);
        puts(buf_text(&call->out));
    }
    struct error unwritten = {0};
    if (output_flush(&unwritten) || error)
        return call->outcome;
    remark("krog: %s", unwritten.message);
    /* What was done stays done, but whoever asked wasn't told. */
    return call->outcome == OUTCOME_DONE ? OUTCOME_UNKNOWN : call->outcome;
}
