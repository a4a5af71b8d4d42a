#include "cli/cli.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/runner.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/output.h"
#include "core/nostr/key_text.h"
#include "wallet/pay/payment.h"

enum {
    HELP_COLUMNS = 24,
    TIMEOUT_MAX_S = 366 * SECONDS_PER_DAY
};

/* Describes the commands that start with the first argument, or everything if none does. */
static void help(void *context)
{
    const struct call *call = context;
    size_t shown = 0;
    for (size_t i = 0; command_at(i); i++) {
        const struct syntax *syntax = &command_at(i)->syntax;
        if (!syntax_starts_with(syntax, call->line.arguments[0]))
            continue;
        AUTO_FREE char *usage = syntax_usage(syntax);
        say(call, _("Usage: krog %s"), usage);
        say(call, "  %s", _(syntax->help));
        help_options(HELP_COLUMNS, syntax->options, COMMAND_OPTIONS_MAX);
        say(call, "%s", "");
        shown++;
    }
    if (shown > 0) {
        say(call, "%s", _("\"krog --help\" shows the options that every command takes."));
        return;
    }
    say(call, "%s",
        _("Usage: krog [OPTION]... [COMMAND]\n"
          "A wallet for mutual-credit circles. With no command, or with only a link,\n"
          "it opens the full screen. \"krog COMMAND --help\" shows a command's options."));
    for (const struct command_group *const *group = command_groups; *group; group++) {
        say(call, "\n%s", _((*group)->title));
        for (size_t i = 0; i < (*group)->count; i++)
            help_command(HELP_COLUMNS, &(*group)->commands[i].syntax);
    }
    say(call, "\n%s", _("Options, before or after the command"));
    help_options(HELP_COLUMNS, global_options, SIZE_MAX);
    say(call, "\n%s",
        _("Exit status: 0 done and proven; 1 failed for certain; 2 wrong usage;\n"
          "3 not known yet; 4 fork alarm."));
}

/* A listing has several categories, and its commands are those that take a price. */
static bool is_repeatable(const struct call *call, const char *name)
{
    for (size_t i = 0; call->command && i < COMMAND_OPTIONS_MAX; i++)
        if (text_equal(call->command->syntax.options[i].name, "price"))
            return text_equal(name, "category");
    return false;
}

/* The last of a global option wins, so that an alias can be overridden. Of others, none does. */
static bool check_arguments(const struct call *call, struct error *error)
{
    for (size_t i = 0; i < call->line.option_count; i++) {
        const struct given_option *option = &call->line.options[i];
        if (!text_equal(option->value, call_option(call, option->name)) &&
            !grammar_common_option(&command_grammar, option->name) &&
            !is_repeatable(call, option->name))
            return failf(error, ERROR_USAGE, _("--%s is given twice. Give it only once."),
                         option->name);
    }
    return command_line_check(&call->line, call->command ? &call->command->syntax : NULL, error);
}

static bool set_deadline(struct call *call, struct error *error)
{
    const char *typed = call_option(call, "timeout");
    double seconds = DEFAULT_TIMEOUT_S;
    if (typed) {
        char *end = NULL;
        seconds = strtod(typed, &end);
        if (*end || !(seconds > 0 && seconds <= TIMEOUT_MAX_S))
            return failf(
                error, ERROR_USAGE,
                _("--timeout takes seconds, above 0 and up to a year, as in --timeout 30."));
    }
    bool is_endless = !typed && (call->command->is_endless || call_flag(call, "wait"));
    call->patience = patience_for(is_endless ? NEVER : (int64_t)(seconds * MS_PER_SECOND),
                                  call->patience.cancel);
    return true;
}

static bool read_directory(struct call *call, struct error *error)
{
    struct hints *relays = &call->directory.relays;
    for (size_t i = 0; i < call->line.option_count; i++) {
        if (!text_equal(call->line.options[i].name, "directory"))
            continue;
        if (relays->count == ARRAY_LEN(relays->urls))
            return failf(error, ERROR_USAGE, _("Give --directory at most %d times."), RELAYS_MAX);
        struct error why = {0};
        if (!url_parse(&relays->urls[relays->count++], call->line.options[i].value, URL_RELAY,
                       &why))
            return failf(error, ERROR_USAGE, "%s", why.message);
    }
    call->directory.root = directory_root_key();
    const char *key = call_option(call, "directory-key");
    return !key || key_from_typed(&call->directory.root, key, error);
}

static bool meet_needs(struct call *call, struct error *error)
{
    enum command_needs needs = call->command->needs;
    if (needs == NEEDS_NOTHING)
        return true;
    if (!call_open_home(call, needs == NEEDS_NEW_HOME ? HOME_CREATE : HOME_OPEN, error))
        return false;
    if (needs == NEEDS_CIRCLE)
        return call->wallet->has_circle || fail(error, ERROR_NO_CIRCLE);
    return needs != NEEDS_MEMBER || wallet_is_ready(call->wallet, error);
}

static bool run_command(struct call *call, struct error *error)
{
    /* A secret key must not be repeated in a message, not even in part. */
    if (key_is_meant(call->line.arguments[0]))
        return failf(error, ERROR_USAGE, _("A key is no command. See \"krog --help\"."));
    size_t index = 0;
    if (!command_line_find(&call->line, &index, error))
        return false;
    call->command = command_at(index);
    if (!check_arguments(call, error) || !set_deadline(call, error))
        return false;
    call->may_have_note = call_flag(call, "once");
    if (call->command->uses_network && !call_open_net(call, error))
        return false;
    return meet_needs(call, error) && call->command->run(call, error);
}

static bool run(void *context, struct error *error)
{
    struct call *call = context;
    const char *first = call->line.arguments[0];
    if (!read_directory(call, error))
        return false;
    if (first && !(call->line.argument_count == 1 && link_is_meant(first)))
        return run_command(call, error);
    struct screen_request request = call_screen_request(call);
    request.link = first;
    return check_arguments(call, error) && call_screens(call, &request, error);
}

/* Half an answer is dropped, and a note that may be on disk makes the failure uncertain. */
static void amend_failure(void *context, const struct error *error)
{
    struct call *call = context;
    if (call->may_have_note)
        call->outcome = payment_doubt(error->code);
    call->has_printed = false;
    buf_truncate(&call->out, 0);
    json_open_object(&call->out, NULL);
}

static void call_clear(struct call *call)
{
    if (call->wallet)
        wallet_free(call->wallet);
    if (call->net)
        net_free(call->net);
    buf_clear(&call->out);
}

int cli_main(int count, char **arguments, screen_runner *screens)
{
    SCOPED(call) call = {
        .line.grammar = &command_grammar,
        .screens = screens,
        /* A signal only ends the waiting, so that the command still says what it knows. */
        .patience.cancel = process_catch_interrupts(),
        .json = command_line_wants_json(count, arguments),
    };
    const struct runner runner = {
        &call, &call.line, call.json, &call.out, &call.has_printed, &call.outcome,
        /* What was done stays done, but whoever asked wasn't told. */
        .unwritten = OUTCOME_UNKNOWN, .help = help, .run = run, .amend_failure = amend_failure};
    return runner_main(&runner, count, arguments);
}
