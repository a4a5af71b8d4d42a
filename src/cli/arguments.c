#include "cli/arguments.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "core/key_text.h"

enum {
    QUOTED_MAX = 40 /* bytes of a word that a message repeats; shorter than any secret key */
};

static const char option_mark[] = "--";

const char *call_option(const struct call *call, const char *name)
{
    for (size_t i = call->option_count; i-- > 0;)
        if (text_equal(call->options[i].name, name))
            return call->options[i].value;
    return NULL;
}

bool call_flag(const struct call *call, const char *name)
{
    return call_option(call, name) != NULL;
}

char *call_joined_arguments(const struct call *call, size_t count)
{
    struct buf joined = {0};
    for (size_t i = 0; i < count; i++)
        buf_addf(&joined, "%s%s", i > 0 ? " " : "", call->arguments[i]);
    return buf_take(&joined);
}

static bool fail_as_too_many(struct error *error)
{
    return failf(error, ERROR_USAGE, _("Krog takes at most %d arguments. Quote text with spaces."),
                 CALL_ARGUMENTS_MAX - 1);
}

static bool add_argument(struct call *call, const char *word, struct error *error)
{
    if (call->argument_count + 1 == CALL_ARGUMENTS_MAX)
        return fail_as_too_many(error);
    call->arguments[call->argument_count++] = word;
    return true;
}

/* The last of a global option wins, so that an alias can be overridden. Of others, none does. */
static bool add_option(struct call *call, const struct option_spec *option, const char *value,
                       struct error *error)
{
    if (call->option_count == CALL_ARGUMENTS_MAX)
        return fail_as_too_many(error);
    const char *earlier = call_option(call, option->name);
    if (earlier && !text_equal(earlier, value) && !option_of_all(option->name))
        return failf(error, ERROR_USAGE, _("--%s is given twice. Give it only once."),
                     option->name);
    call->options[call->option_count++] = (struct given_option){option->name, value};
    return true;
}

/* Takes "--name", "--name=value", or "--name" and the next word, moving `words` past it. */
static bool take_option(struct call *call, char ***words, struct error *error)
{
    const char *word = **words + strlen(option_mark);
    const char *equals = strchrnul(word, '=');
    AUTO_FREE char *name = xstrndup(word, (size_t)(equals - word));
    const struct option_spec *option = option_of_any(name);
    if (!option)
        return failf(error, ERROR_USAGE, _("There is no option --%.*s. See \"krog --help\"."),
                     QUOTED_MAX, name);
    if (!option->value)
        return *equals ? failf(error, ERROR_USAGE, _("--%s takes no value. Leave that out."), name)
                       : add_option(call, option, "", error);

    const char *value = *equals ? equals + 1 : (*words)[1];
    /* An empty variable in a script must not turn the next option into a token or a home. */
    if (!value || (!*equals && text_starts_with(value, option_mark)))
        return failf(error, ERROR_USAGE, _("--%s needs a value, as in --%s %s."), name, name,
                     option->value);
    *words += !*equals;
    return add_option(call, option, value, error);
}

bool arguments_split(struct call *call, int count, char **words, struct error *error)
{
    for (int i = 1; i < count && !text_equal(words[i], option_mark); i++)
        call->json |= text_equal(words[i], "--json");

    bool options_ended = false;
    for (char **word = words + (count > 0); *word; word++) {
        bool taken = true;
        if (!options_ended && text_equal(*word, option_mark))
            options_ended = true;
        else if (!options_ended && text_equal(*word, "-h"))
            taken = add_option(call, option_of_all("help"), "", error);
        else if (!options_ended && text_starts_with(*word, option_mark))
            taken = take_option(call, &word, error);
        else
            taken = add_argument(call, *word, error);
        if (!taken)
            return false;
    }
    return true;
}

struct name_match {
    size_t words;     /* of the command's name; 0 unless all were given */
    size_t arguments; /* how many of them are arguments, and not options */
};

static struct name_match match_name(const struct call *call, const struct command *command)
{
    struct name_match match = {0};
    AUTO_FREE char *name = xstrdup(command->name);
    char *rest = name;
    for (const char *word = strsep(&rest, " "); word; word = strsep(&rest, " ")) {
        bool is_given = text_starts_with(word, option_mark)
                            ? call_flag(call, word + strlen(option_mark))
                            : text_equal(word, call->arguments[match.arguments++]);
        if (!is_given)
            return (struct name_match){0};
        match.words++;
    }
    return match;
}

static bool fail_as_unknown(const char *word, struct error *error)
{
    SCOPED(buf) family = {0};
    for (size_t i = 0; command_at(i); i++)
        if (help_is_about(command_at(i), word))
            buf_addf(&family, "%s\"%s\"", family.length ? ", " : "", command_at(i)->name);
    if (family.length > 0)
        return failf(error, ERROR_USAGE, _("That command needs another word. Choose from %s."),
                     buf_text(&family));
    if (key_is_meant(word))
        return failf(error, ERROR_USAGE, _("A key is no command. See \"krog --help\"."));
    return failf(error, ERROR_USAGE, _("There is no command \"%.*s\". See \"krog --help\"."),
                 QUOTED_MAX, word);
}

bool arguments_find_command(struct call *call, struct error *error)
{
    struct name_match best = {0};
    for (size_t i = 0; command_at(i); i++) {
        struct name_match match = match_name(call, command_at(i));
        if (match.words > best.words) {
            best = match;
            call->command = command_at(i);
        }
    }
    if (!call->command)
        return fail_as_unknown(call->arguments[0], error);
    call->argument_count -= best.arguments;
    for (size_t i = 0; i < CALL_ARGUMENTS_MAX; i++)
        call->arguments[i] = i < call->argument_count ? call->arguments[i + best.arguments] : NULL;
    return true;
}

bool arguments_check(const struct call *call, struct error *error)
{
    const struct command *command = call->command;
    for (size_t i = 0; i < call->option_count; i++) {
        const char *name = call->options[i].name;
        if (!option_of_all(name) && !(command && option_of_command(command, name)))
            return failf(error, ERROR_USAGE,
                         _("--%s doesn't go with this command. See \"krog --help\"."), name);
    }
    if (!command ||
        (call->argument_count >= command->least && call->argument_count <= command->most))
        return true;
    AUTO_FREE char *usage = help_usage(command);
    if (call->argument_count < command->least)
        return failf(error, ERROR_USAGE, _("Something is missing. Type it as \"krog %s\"."), usage);
    return failf(
        error, ERROR_USAGE,
        _("That is too many arguments. Type it as \"krog %s\", and quote text with spaces."),
        usage);
}
