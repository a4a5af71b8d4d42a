#include "base/console.h"

#include "base/ascii.h"
#include "base/i18n.h"
#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void output_line_of(FILE *stream, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal(error_text(ERROR_SYSTEM));
    bool needs_ascii = !locale_is_unicode() && isatty(fileno(stream));
    AUTO_FREE char *ascii = needs_ascii ? text_as_ascii(text) : NULL;
    fprintf(stream, "%s\n", ascii ? ascii : text);
    free(text);
}

void remark(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    output_line_of(stderr, format, arguments);
    va_end(arguments);
}

void output_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_line_of(stream, format, arguments);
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
