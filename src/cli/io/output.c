#include "cli/io/output.h"

void say(const struct call *call, const char *format, ...)
{
    if (call->json)
        return;
    va_list arguments;
    va_start(arguments, format);
    output_line_of(stdout, format, arguments);
    va_end(arguments);
}

void say_lines(const struct call *call, const struct phrases *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        say(call, "%s", lines->lines[i].text);
}

bool output_write(struct call *call, const char *bytes, size_t length, struct error *error)
{
    call->has_printed = true;
    fwrite(bytes, 1, length, stdout);
    return output_flush(error);
}
