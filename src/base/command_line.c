#include "base/command_line.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    QUOTED_MAX = 40 /* bytes of a word that a message repeats; shorter than any secret key */
};

static const char option_mark[] = "--";

static const struct option_spec *find_option(const struct option_spec *options, size_t most,
                                             const char *name)
{
    for (size_t i = 0; i < most && options[i].name; i++)
        if (text_equal(options[i].name, name))
            return &options[i];
    return NULL;
}

const struct option_spec *grammar_common_option(const struct grammar *grammar, const char *name)
{
    return find_option(grammar->options, SIZE_MAX, name);
}

static const struct option_spec *find_anywhere(const struct grammar *grammar, const char *name)
{
    const struct option_spec *option = grammar_common_option(grammar, name);
    for (size_t i = 0; !option && grammar->syntax_at(i); i++)
        option = find_option(grammar->syntax_at(i)->options, COMMAND_OPTIONS_MAX, name);
    return option;
}

static void put_options(struct buf *out, const struct option_spec *options, size_t most)
{
    json_open_array(out, "options");
    for (size_t i = 0; i < most && options[i].name; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "name", options[i].name);
        json_put_text(out, "value", options[i].value);
        json_put_text(out, "help", options[i].help);
        json_close_object(out);
    }
    json_close_array(out);
}

void json_put_grammar(struct buf *out, const struct grammar *grammar)
{
    json_open_array(out, "commands");
    for (size_t i = 0; grammar->syntax_at(i); i++) {
        const struct syntax *syntax = grammar->syntax_at(i);
        json_open_object(out, NULL);
        json_put_text(out, "name", syntax->name);
        json_put_text(out, "arguments", syntax->arguments);
        json_put_text(out, "help", syntax->help);
        put_options(out, syntax->options, COMMAND_OPTIONS_MAX);
        json_close_object(out);
    }
    json_close_array(out);
    put_options(out, grammar->options, SIZE_MAX);
}

char *syntax_usage(const struct syntax *syntax)
{
    if (!syntax->arguments)
        return xstrdup(syntax->name);
    return xasprintf("%s %s", syntax->name, syntax->arguments);
}

bool syntax_starts_with(const struct syntax *syntax, const char *word)
{
    if (!word || !text_starts_with(syntax->name, word))
        return false;
    char next = syntax->name[strlen(word)];
    return next == '\0' || next == ' ';
}

const char *command_line_option(const struct command_line *line, const char *name)
{
    for (size_t i = line->option_count; i-- > 0;)
        if (text_equal(line->options[i].name, name))
            return line->options[i].value;
    return NULL;
}

bool command_line_wants_json(int count, char **words)
{
    for (int i = 1; i < count && !text_equal(words[i], option_mark); i++)
        if (text_equal(words[i], "--json"))
            return true;
    return false;
}

/* Takes "--name", "--name=value", or "--name" and the next word, moving `words` past it. */
static bool take_option(struct command_line *line, char ***words, struct error *error)
{
    const char *word = text_equal(**words, "-h") ? "help" : **words + strlen(option_mark);
    const char *equals = strchrnul(word, '=');
    AUTO_FREE char *name = xstrndup(word, (size_t)(equals - word));
    const struct option_spec *option = find_anywhere(line->grammar, name);
    if (!option)
        return failf(error, ERROR_USAGE, _("There is no option --%.*s. See \"%s --help\"."),
                     QUOTED_MAX, name, line->grammar->program);
    if (!option->value && *equals)
        return failf(error, ERROR_USAGE, _("--%s takes no value. Leave that out."), name);

    const char *value = *equals ? equals + 1 : "";
    if (option->value && !*equals) {
        value = *++*words;
        /* An empty variable in a script must not turn the next option into a token or a home. */
        if (!value || text_starts_with(value, option_mark))
            return failf(error, ERROR_USAGE, _("--%s needs a value, as in --%s %s."), name, name,
                         option->value);
    }
    line->options[line->option_count++] = (struct given_option){option->name, value};
    return true;
}

bool command_line_split(struct command_line *line, int count, char **words, struct error *error)
{
    if (count > COMMAND_WORDS_MAX)
        return failf(error, ERROR_USAGE,
                     _("Krog takes at most %d arguments. Quote text with spaces."),
                     COMMAND_WORDS_MAX - 1);
    bool options_ended = false;
    for (char **word = words + (count > 0); *word; word++) {
        if (options_ended || !(text_starts_with(*word, option_mark) || text_equal(*word, "-h")))
            line->arguments[line->argument_count++] = *word;
        else if (text_equal(*word, option_mark))
            options_ended = true;
        else if (!take_option(line, &word, error))
            return false;
    }
    return true;
}

struct name_match {
    size_t words;     /* of the command's name; 0 unless all were given */
    size_t arguments; /* how many of them are arguments, and not options */
};

static struct name_match match_name(const struct command_line *line, const char *command)
{
    struct name_match match = {0};
    AUTO_FREE char *name = xstrdup(command);
    char *rest = name;
    for (const char *word = strsep(&rest, " "); word; word = strsep(&rest, " ")) {
        bool is_given = text_starts_with(word, option_mark)
                            ? command_line_option(line, word + strlen(option_mark)) != NULL
                            : text_equal(word, line->arguments[match.arguments++]);
        if (!is_given)
            return (struct name_match){0};
        match.words++;
    }
    return match;
}

static bool fail_as_unknown(const struct grammar *grammar, const char *word, struct error *error)
{
    SCOPED(buf) family = {0};
    for (size_t i = 0; grammar->syntax_at(i); i++)
        if (syntax_starts_with(grammar->syntax_at(i), word))
            buf_addf(&family, "%s\"%s\"", family.length ? ", " : "", grammar->syntax_at(i)->name);
    if (family.length > 0)
        return failf(error, ERROR_USAGE, _("That command needs another word. Choose from %s."),
                     buf_text(&family));
    return failf(error, ERROR_USAGE, _("There is no command \"%.*s\". See \"%s --help\"."),
                 QUOTED_MAX, word, grammar->program);
}

bool command_line_find(struct command_line *line, size_t *index, struct error *error)
{
    struct name_match best = {0};
    for (size_t i = 0; line->grammar->syntax_at(i); i++) {
        struct name_match match = match_name(line, line->grammar->syntax_at(i)->name);
        if (match.words > best.words) {
            best = match;
            *index = i;
        }
    }
    if (best.words == 0)
        return fail_as_unknown(line->grammar, line->arguments[0], error);
    line->argument_count -= best.arguments;
    for (size_t i = 0; i < COMMAND_WORDS_MAX; i++)
        line->arguments[i] = i < line->argument_count ? line->arguments[i + best.arguments] : NULL;
    return true;
}

bool command_line_check(const struct command_line *line, const struct syntax *syntax,
                        struct error *error)
{
    const char *program = line->grammar->program;
    for (size_t i = 0; i < line->option_count; i++) {
        const char *name = line->options[i].name;
        if (!grammar_common_option(line->grammar, name) &&
            !(syntax && find_option(syntax->options, COMMAND_OPTIONS_MAX, name)))
            return failf(error, ERROR_USAGE,
                         _("--%s doesn't go with this command. See \"%s --help\"."), name, program);
    }
    if (!syntax || (line->argument_count >= syntax->least && line->argument_count <= syntax->most))
        return true;
    AUTO_FREE char *usage = syntax_usage(syntax);
    if (line->argument_count < syntax->least)
        return failf(error, ERROR_USAGE, _("Something is missing. Type it as \"%s %s\"."), program,
                     usage);
    return failf(error, ERROR_USAGE,
                 _("That is too many arguments. Type it as \"%s %s\", and quote text with spaces."),
                 program, usage);
}
