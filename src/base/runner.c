#include "base/runner.h"

#include "base/console.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

static bool carry_out(const struct runner *runner, struct error *error)
{
    struct command_line *line = runner->line;
    bool says_help = text_equal(line->arguments[0], "help");
    if (says_help)
        memmove(line->arguments, line->arguments + 1,
                line->argument_count-- * sizeof *line->arguments);
    if (says_help || command_line_option(line, "help")) {
        if (runner->json) {
            json_put_text(runner->out, "version", PACKAGE_VERSION);
            json_put_grammar(runner->out, line->grammar);
        } else {
            runner->help(runner->call);
        }
        return true;
    }
    if (!command_line_option(line, "version"))
        return runner->run(runner->call, error);
    json_put_text(runner->out, "version", PACKAGE_VERSION);
    if (!runner->json)
        output_line(stdout, "%s %s", line->grammar->program, PACKAGE_VERSION);
    return true;
}

int runner_main(const struct runner *runner, int count, char **words)
{
    const char *program = runner->line->grammar->program;
    struct error error = {0};
    json_open_object(runner->out, NULL);
    bool is_done =
        command_line_split(runner->line, count, words, &error) && carry_out(runner, &error);
    if (!is_done) {
        *runner->outcome = error_outcome(error.code);
        if (runner->amend_failure)
            runner->amend_failure(runner->call, &error);
        json_put_text(runner->out, "error", error_name(error.code));
        json_put_text(runner->out, "message", error.message);
        if (!runner->json || *runner->has_printed)
            remark("%s: %s", program, error.message);
    }
    if (runner->json && !*runner->has_printed)
        printf("%s}\n", buf_text(runner->out));
    if (output_flush(&error) || !is_done)
        return (int)*runner->outcome;
    remark("%s: %s", program, error.message);
    return (int)(*runner->outcome == OUTCOME_DONE ? runner->unwritten : *runner->outcome);
}

static void help_row(int width, const char *name, const char *help)
{
    if (strlen(name) > (size_t)width) {
        output_line(stdout, "  %s", name);
        name = "";
    }
    output_line(stdout, "  %-*s %s", width, name, _(help));
}

void help_command(int width, const struct syntax *syntax)
{
    AUTO_FREE char *usage = syntax_usage(syntax);
    help_row(width, usage, syntax->help);
}

void help_options(int width, const struct option_spec *options, size_t most)
{
    for (size_t i = 0; i < most && options[i].name; i++) {
        const char *value = options[i].value;
        AUTO_FREE char *name =
            xasprintf("--%s%s%s", options[i].name, value ? " " : "", value ? value : "");
        help_row(width, name, options[i].help);
    }
}
