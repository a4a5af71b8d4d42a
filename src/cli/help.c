#include "cli/help.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/output.h"

enum {
    NAME_COLUMNS = 24
};

static void say_row(const struct call *call, const char *name, const char *help)
{
    if (strlen(name) > NAME_COLUMNS) {
        say(call, "  %s", name);
        name = "";
    }
    say(call, "  %-*s %s", NAME_COLUMNS, name, _(help));
}

static void say_options(const struct call *call, const struct option_spec *options, size_t most)
{
    for (size_t i = 0; i < most && options[i].name; i++) {
        const char *value = options[i].value;
        AUTO_FREE char *name =
            xasprintf("--%s%s%s", options[i].name, value ? " " : "", value ? value : "");
        say_row(call, name, options[i].help);
    }
}

static void say_command(const struct call *call, const struct syntax *syntax)
{
    AUTO_FREE char *usage = syntax_usage(syntax);
    say(call, _("Usage: krog %s"), usage);
    say(call, "  %s", _(syntax->help));
    say_options(call, syntax->options, COMMAND_OPTIONS_MAX);
    say(call, "%s", "");
}

static void say_group(const struct call *call, const struct command_group *group)
{
    say(call, "\n%s", _(group->title));
    for (size_t i = 0; i < group->count; i++) {
        AUTO_FREE char *usage = syntax_usage(&group->commands[i].syntax);
        say_row(call, usage, group->commands[i].syntax.help);
    }
}

static void say_everything(const struct call *call)
{
    say(call, "%s",
        _("Usage: krog [OPTION]... [COMMAND]\n"
          "A wallet for mutual-credit circles. With no command, or with only a link,\n"
          "it opens the full screen. \"krog COMMAND --help\" shows a command's options."));
    for (const struct command_group *const *group = command_groups; *group; group++)
        say_group(call, *group);
    say(call, "\n%s", _("Options, before or after the command"));
    say_options(call, global_options, SIZE_MAX);
    say(call, "\n%s",
        _("Exit status: 0 done and proven; 1 failed for certain; 2 wrong usage;\n"
          "3 not known yet; 4 fork alarm."));
}

void help_show(struct call *call, const char *word)
{
    json_put_grammar(&call->out, &command_grammar);
    size_t shown = 0;
    for (size_t i = 0; command_at(i); i++) {
        if (syntax_starts_with(&command_at(i)->syntax, word)) {
            say_command(call, &command_at(i)->syntax);
            shown++;
        }
    }
    if (shown == 0)
        say_everything(call);
    else
        say(call, "%s", _("\"krog --help\" shows the options that every command takes."));
}
