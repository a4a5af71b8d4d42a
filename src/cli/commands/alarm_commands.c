#include "base/file.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/airgap/transport.h"
#include "wallet/home/alarm.h"

static void put_alarm(struct buf *out, const struct alarm *alarm)
{
    static const char *const names[] = {
        [ALARM_NONE] = "none", [ALARM_DISMISSED] = "dismissed", [ALARM_RAISED] = "fork"};
    const struct statement *blocks = &alarm->fork.blocks;
    json_put_text(out, "status", names[alarm->state]);
    json_put_digest(out, "circle", &alarm->circle);
    json_put_bool(out, "published", alarm->fork.published);
    json_open_array(out, "blocks");
    for (size_t i = 0; alarm->state != ALARM_NONE && i < ARRAY_LEN(blocks->heights); i++) {
        json_open_object(out, NULL);
        json_put_int(out, "height", blocks->heights[i]);
        json_put_digest(out, "digest", &blocks->digests[i]);
        json_close_object(out);
    }
    json_close_array(out);
}

static void show_fork(struct call *call, const struct alarm *alarm)
{
    struct phrases lines = phrase_fork(&alarm->fork.blocks);
    put_alarm(&call->out, alarm);
    if (alarm->state != ALARM_NONE)
        say_lines(call, &lines);
    if (alarm->state == ALARM_RAISED)
        call->outcome = OUTCOME_FORK;
}

static bool run_alarm(struct call *call, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!alarm_read(call->wallet, &alarm, error))
        return false;
    show_fork(call, &alarm);
    if (alarm.state == ALARM_NONE)
        say(call, "%s", _("This circle has no fork on record."));
    else if (alarm.state == ALARM_DISMISSED)
        say(call, "%s", phrase_dismissed());
    else
        say(call, "%s",
            _("Nothing is paid until \"krog alarm dismiss\". Pass the evidence on with\n"
              "\"krog alarm export FILE\" or \"krog alarm publish\"."));
    return true;
}

static bool put_present_alarm(struct call *call, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!alarm_read(call->wallet, &alarm, error))
        return false;
    put_alarm(&call->out, &alarm);
    return true;
}

static bool run_export(struct call *call, struct error *error)
{
    const char *path = call->line.arguments[0];
    SCOPED(buf) file = {0};
    if (!alarm_export(call->wallet, &file, error))
        return false;
    if (text_equal(path, "-"))
        return output_write(call, file.data, file.length, error);
    if (!file_create(path, file.data, file.length, error))
        return false;
    say(call, "%s",
        _("The evidence is written. Anyone can test it with \"krog alarm check FILE\"."));
    return put_present_alarm(call, error);
}

static bool run_check(struct call *call, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(alarm) alarm = {0};
    if (!file_read(call->line.arguments[0], ALARM_FILE_MAX, &file, error) ||
        !transport_unwrap(&file, error) ||
        !alarm_check(call->wallet, &file, call->patience, &alarm, error))
        return false;
    say(call, _("The evidence holds, for the circle %s."), digest_hex(&alarm.circle).text);
    show_fork(call, &alarm);
    if (!call->wallet->has_circle || !digest_equal(&alarm.circle, &call->wallet->link.pin.id))
        say(call, "%s",
            _("Only a home of that circle can tell whether those witnesses were still in office."));
    return true;
}

static bool run_publish(struct call *call, struct error *error)
{
    size_t accepted = 0;
    if (!alarm_publish(call->wallet, call->patience, &accepted, error))
        return false;
    json_put_count(&call->out, "accepted", accepted, true);
    say(call,
        ngettext("%zu relay accepted the statement.", "%zu relays accepted the statement.",
                 accepted),
        accepted);
    return put_present_alarm(call, error);
}

static bool run_dismiss(struct call *call, struct error *error)
{
    if (!alarm_dismiss(call->wallet, error))
        return false;
    say(call, "%s", phrase_dismissed());
    return put_present_alarm(call, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "alarm",
        .syntax.help = N_("show whether the circle has forked"),
        .needs = NEEDS_CIRCLE,
        .run = run_alarm,
    },
    {
        .syntax.name = "alarm export",
        .syntax.arguments = "FILE",
        .syntax.help = N_("write the fork's evidence to a file"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_CIRCLE,
        .run = run_export,
    },
    {
        .syntax.name = "alarm check",
        .syntax.arguments = "FILE",
        .syntax.help = N_("test someone's evidence of a fork"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_HOME,
        .uses_network = true,
        .run = run_check,
    },
    {
        .syntax.name = "alarm publish",
        .syntax.help = N_("make the fork public on the circle's relays"),
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_publish,
    },
    {
        .syntax.name = "alarm dismiss",
        .syntax.help = N_("go on with the branch that was verified first"),
        .needs = NEEDS_CIRCLE,
        .run = run_dismiss,
    },
};

const struct command_group alarm_commands = {N_("Forks"), commands, ARRAY_LEN(commands)};
