#include "cli/arguments.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands.h"
#include "core/nostr/key_text.h"

const char *call_option(const struct call *call, const char *name)
{
    return command_line_option(&call->line, name);
}

bool call_flag(const struct call *call, const char *name)
{
    return call_option(call, name) != NULL;
}

char *call_joined_arguments(const struct call *call, size_t count)
{
    struct buf joined = {0};
    for (size_t i = 0; i < count; i++)
        buf_addf(&joined, "%s%s", i > 0 ? " " : "", call->line.arguments[i]);
    return buf_take(&joined);
}

bool arguments_find_command(struct call *call, struct error *error)
{
    /* A secret key must not be repeated in a message, not even in part. */
    if (key_is_meant(call->line.arguments[0]))
        return failf(error, ERROR_USAGE, _("A key is no command. See \"krog --help\"."));
    size_t index = 0;
    if (!command_line_find(&call->line, &index, error))
        return false;
    call->command = command_at(index);
    return true;
}

/* The last of a global option wins, so that an alias can be overridden. Of others, none does. */
bool arguments_check(const struct call *call, struct error *error)
{
    for (size_t i = 0; i < call->line.option_count; i++) {
        const struct given_option *option = &call->line.options[i];
        if (!text_equal(option->value, call_option(call, option->name)) &&
            !grammar_common_option(&command_grammar, option->name))
            return failf(error, ERROR_USAGE, _("--%s is given twice. Give it only once."),
                         option->name);
    }
    return command_line_check(&call->line, call->command ? &call->command->syntax : NULL, error);
}
