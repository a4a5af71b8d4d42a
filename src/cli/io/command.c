#include "cli/io/command.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/process.h"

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

void call_renew_patience(struct call *call)
{
    if (!call_flag(call, "timeout") && call->patience.deadline != NEVER)
        call->patience =
            patience_for((int64_t)DEFAULT_TIMEOUT_S * MS_PER_SECOND, call->patience.cancel);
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
