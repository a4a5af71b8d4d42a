#include "operator/arguments.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "operator/commands.h"

#include <ctype.h>

static const struct task_option *find_in(const struct task_option *options, const char *name)
{
    for (size_t i = 0; i < TASK_OPTIONS_MAX && options[i].name; i++)
        if (text_equal(options[i].name, name))
            return &options[i];
    return NULL;
}

static const struct task_option *find_anywhere(const char *name)
{
    const struct task_option *option = find_in(task_common_options, name);
    for (const struct task_kind *kind = task_kinds; kind->name && !option; kind++)
        option = find_in(kind->options, name);
    return option;
}

/* Reads the option at *words, and moves past its value. */
static bool read_option(struct task *task, char ***words, struct error *error)
{
    const char *word = text_equal(**words, "-h") ? "--help" : **words;
    const char *equals = strchr(word, '=');
    AUTO_FREE char *spelled = xstrndup(word, equals ? (size_t)(equals - word) : strlen(word));
    const struct task_option *option = spelled[1] == '-' ? find_anywhere(spelled + 2) : NULL;
    if (!option)
        return failf(error, ERROR_USAGE, _("There is no option %s. See \"krog-node --help\"."),
                     spelled);
    if (equals && !option->value)
        return failf(error, ERROR_USAGE, _("%s takes no value."), spelled);

    const char *value = equals ? equals + 1 : "";
    if (option->value && !equals) {
        value = *++*words;
        if (!value || text_starts_with(value, "--"))
            return failf(error, ERROR_USAGE, _("%s needs a value: %s."), spelled, option->value);
    }
    task->options[task->option_count++] = (struct task_given){option->name, value};
    return true;
}

/* A lone dash names standard input, and "-5" is an amount to be refused with its own reason. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]);
}

static bool split_words(struct task *task, char **words, struct error *error)
{
    for (bool options_ended = false; *words; words++) {
        if (options_ended || !is_option(*words))
            task->arguments[task->argument_count++] = *words;
        else if (text_equal(*words, "--"))
            options_ended = true;
        else if (!read_option(task, &words, error))
            return false;
    }
    return true;
}

static void drop_arguments(struct task *task, size_t count)
{
    task->argument_count -= count;
    memmove(task->arguments, task->arguments + count,
            (task->argument_count + 1) * sizeof *task->arguments);
}

static const struct task_kind *kind_named(const char *name)
{
    for (const struct task_kind *kind = task_kinds; kind->name; kind++)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

/* The first command of two words that starts with this one, or NULL. */
static const struct task_kind *kind_starting(const char *word)
{
    AUTO_FREE char *start = xasprintf("%s ", word);
    for (const struct task_kind *kind = task_kinds; kind->name; kind++)
        if (text_starts_with(kind->name, start))
            return kind;
    return NULL;
}

static bool explain_unknown(const char *word, struct error *error)
{
    const struct task_kind *longer = kind_starting(word);
    if (longer)
        return failf(error, ERROR_USAGE,
                     _("\"%s\" needs its second word, as in \"%s\". See \"krog-node --help\"."),
                     word, longer->name);
    return failf(error, ERROR_USAGE, _("There is no command \"%s\". See \"krog-node --help\"."),
                 word);
}

static bool find_kind(struct task *task, struct error *error)
{
    if (text_equal(task->arguments[0], "help")) {
        task->options[task->option_count++] = (struct task_given){"help", ""};
        drop_arguments(task, 1);
    }
    if (task->argument_count == 0)
        return true;

    const char *second = task->argument_count > 1 ? task->arguments[1] : "";
    AUTO_FREE char *pair = xasprintf("%s %s", task->arguments[0], second);
    task->kind = kind_named(pair) ? kind_named(pair) : kind_named(task->arguments[0]);
    if (task->kind)
        drop_arguments(task, strchr(task->kind->name, ' ') ? 2 : 1);
    return task->kind || task_flag(task, "help") || explain_unknown(task->arguments[0], error);
}

static bool check_use(const struct task *task, struct error *error)
{
    const struct task_kind *kind = task->kind;
    for (size_t i = 0; i < task->option_count; i++) {
        const char *name = task->options[i].name;
        if (!find_in(task_common_options, name) && !find_in(kind->options, name))
            return failf(error, ERROR_USAGE,
                         _("\"%1$s\" has no option --%2$s. See \"krog-node %1$s --help\"."),
                         kind->name, name);
    }
    if (task->argument_count >= kind->least && task->argument_count <= kind->most)
        return true;
    if (!kind->arguments)
        return failf(error, ERROR_USAGE, _("\"%s\" takes no arguments."), kind->name);
    return failf(error, ERROR_USAGE, _("Use it so: krog-node %s %s"), kind->name, kind->arguments);
}

bool task_parse(struct task *task, int count, char **words, struct error *error)
{
    for (int i = 1; i < count; i++)
        task->json = task->json || text_equal(words[i], "--json");
    if (count >= TASK_WORDS_MAX)
        return failf(error, ERROR_USAGE, _("A command has at most %d words."), TASK_WORDS_MAX - 1);
    if (count > 0 && (!split_words(task, words + 1, error) || !find_kind(task, error)))
        return false;
    if (task_flag(task, "help") || task_flag(task, "version"))
        return true;
    if (!task->kind)
        return failf(error, ERROR_USAGE, _("Name a command. See \"krog-node --help\"."));
    return check_use(task, error);
}
