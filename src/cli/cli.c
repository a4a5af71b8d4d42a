#include "cli/cli.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/io/output.h"
#include "core/nostr/key_text.h"

enum {
    DEFAULT_TIMEOUT_S = 30,
    TIMEOUT_MAX_S = 366 * SECONDS_PER_DAY
};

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

void call_renew_patience(struct call *call)
{
    if (!call_flag(call, "timeout") && call->patience.deadline != NEVER)
        call->patience =
            patience_for((int64_t)DEFAULT_TIMEOUT_S * MS_PER_SECOND, call->patience.cancel);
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

static struct home_choice chosen_home(const struct call *call)
{
    return (struct home_choice){call_option(call, "home"), call_option(call, "circle")};
}

struct screen_request call_screen_request(const struct call *call)
{
    return (struct screen_request){
        .home = chosen_home(call),
        .passphrase_file = call_option(call, "passphrase-file"),
        .directory = &call->directory,
        .offline = call_flag(call, "offline"),
        .allow_local = call_flag(call, "allow-local"),
        .plain = call_flag(call, "plain"),
    };
}

bool call_screens(struct call *call, const struct screen_request *request, struct error *error)
{
    if (call->json)
        return failf(error, ERROR_USAGE,
                     _("The screens have no JSON form. Name a command; see \"krog --help\"."));
    process_release_interrupts();
    call->outcome = (enum outcome)call->screens(request);
    process_catch_interrupts();
    call->has_printed = true;
    return true;
}

bool call_open_net(struct call *call, struct error *error)
{
    if (call_flag(call, "offline"))
        return true;
    call->net = net_new(error);
    return call->net != NULL;
}

bool call_open_home(struct call *call, enum home_access access, struct error *error)
{
    AUTO_FREE char *folder = homes_choose(chosen_home(call), access, error);
    call->wallet = folder ? wallet_open(folder, access, call->net, error) : NULL;
    if (call->wallet)
        call->wallet->directory = &call->directory;
    return call->wallet != NULL;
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
    if (!arguments_find_command(call, error) || !arguments_check(call, error) ||
        !set_deadline(call, error))
        return false;
    call->may_have_note = call_flag(call, "once");
    if (call->command->uses_network && !call_open_net(call, error))
        return false;
    return meet_needs(call, error) && call->command->run(call, error);
}

static bool run(struct call *call, struct error *error)
{
    const char *first = call->line.arguments[0];
    if (call_flag(call, "help") || text_equal(first, "help")) {
        help_show(call, text_equal(first, "help") ? call->line.arguments[1] : first);
        return true;
    }
    if (call_flag(call, "version")) {
        json_put_text(&call->out, "version", PACKAGE_VERSION);
        say(call, "krog %s", PACKAGE_VERSION);
        return true;
    }
    if (!read_directory(call, error))
        return false;
    if (first && !(call->line.argument_count == 1 && link_is_meant(first)))
        return run_command(call, error);
    struct screen_request request = call_screen_request(call);
    request.link = first;
    return arguments_check(call, error) && call_screens(call, &request, error);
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
    json_open_object(&call.out, NULL);
    struct error error = {0};
    bool done = command_line_split(&call.line, count, arguments, &error) && run(&call, &error);
    return (int)output_finish(&call, done ? NULL : &error);
}
