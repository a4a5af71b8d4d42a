#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/meter.h"
#include "cli/io/output.h"
#include "reader/sample/sample.h"
#include "wallet/text/phrase_audit.h"

static void put_relays(struct buf *out, const struct audit *audit)
{
    json_open_array(out, "relays");
    for (size_t i = 0; i < audit->relay_count; i++) {
        const struct audit_relay *relay = &audit->relays[i];
        json_open_object(out, NULL);
        json_put_text(out, "url", relay->url.text);
        json_put_int(out, "held", relay->held);
        json_put_int(out, "lacking", relay->lacking.count);
        json_put_height(out, "first_lacking", relay->lacking.first);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_audit(struct buf *out, const struct audit *audit)
{
    json_put_text(out, "status", audit_status_name(audit->status));
    json_put_int(out, "height", audit->height);
    json_put_int(out, "blocks", audit->blocks);
    json_put_int(out, "resumed", audit->resumed);
    json_put_int(out, "entries", audit->entries);
    json_put_int(out, "seals", audit->seals);
    json_put_int(out, "unsealed_days", audit->unsealed_days);
    json_put_int(out, "not_final", audit->thin.count);
    json_put_height(out, "first_not_final", audit->thin.first);
    put_relays(out, audit);
    if (audit->status != AUDIT_OK)
        json_put_error(out, &audit->why);
}

static void say_audit(const struct call *call, const struct audit *audit)
{
    struct phrases verdict = phrase_audit(audit);
    struct phrases warnings = phrase_audit_warnings(audit);
    say_lines(call, &verdict);
    for (size_t i = 0; audit->blocks > 0 && i < audit->relay_count; i++)
        say(call, "  %s  %s", audit->relays[i].url.text,
            phrase_audit_relay(audit, &audit->relays[i]).text);
    say_lines(call, &warnings);
}

static bool audit_with_meter(struct call *call, struct audit *audit, struct error *error)
{
    struct reader *reader = wallet_reader(call->wallet, error);
    SCOPED(meter) meter = meter_for(call);
    struct audit_setup setup = {call->wallet->folder, call_flag(call, "full"), meter_show, &meter};
    return reader && audit_run(reader, &setup, call->patience, audit, error);
}

static bool run_audit(struct call *call, struct error *error)
{
    static const enum outcome outcomes[] = {[AUDIT_INCOMPLETE] = OUTCOME_UNKNOWN,
                                            [AUDIT_BROKEN] = OUTCOME_FAILED,
                                            [AUDIT_FORK] = OUTCOME_FORK,
                                            [AUDIT_OK] = OUTCOME_DONE};
    struct audit audit;
    if (!audit_with_meter(call, &audit, error))
        return false;
    put_audit(&call->out, &audit);
    say_audit(call, &audit);
    call->outcome = outcomes[audit.status];
    return true;
}

static void show_sampled(struct call *call, const struct sample *sample,
                         const struct sampled_relay *relay)
{
    AUTO_FREE char *operator_name = relay->operator_name ? text_safe(relay->operator_name) : NULL;
    AUTO_FREE char *verdict = sample_text(sample, relay);
    json_open_object(&call->out, NULL);
    json_put_text(&call->out, "url", relay->url.text);
    json_put_text(&call->out, "operator", operator_name);
    json_put_count(&call->out, "asked", sample->asked, true);
    json_put_count(&call->out, "held", relay->held, true);
    json_put_height(&call->out, "first_lacking", relay->first_lacking);
    json_put_text(&call->out, "fault", relay->fault ? fault_name(relay->fault) : NULL);
    json_close_object(&call->out);
    say(call, "  %s · %s · %s", relay->url.text, operator_name ? operator_name : _("archive"),
        verdict);
}

static bool run_copies(struct call *call, struct error *error)
{
    int64_t size = SAMPLE_USUAL;
    const char *typed = call_option(call, "sample");
    if (typed && (!text_to_int(typed, SAMPLE_MAX, &size) || size == 0))
        return failf(error, ERROR_USAGE, _("--sample is a number from 1 to %d."), SAMPLE_MAX);
    struct reader *reader = wallet_reader(call->wallet, error);
    AUTO_FREE struct sample *sample = xmalloc(sizeof *sample);
    if (!reader || !sample_take(reader, (size_t)size, call->patience, sample, error))
        return false;

    say(call, _("Drawn at random. Blocks: %zu. Seals: %zu. Parts of the snapshot: %zu."),
        sample->blocks, sample->seals, sample->chunks);
    json_open_array(&call->out, "relays");
    for (size_t i = 0; i < sample->relay_count; i++) {
        show_sampled(call, sample, &sample->relays[i]);
        if (sample->relays[i].held < sample->asked)
            call->outcome = OUTCOME_FAILED;
    }
    json_close_array(&call->out);
    json_put_text(&call->out, "status", call->outcome == OUTCOME_DONE ? "ok" : "short");
    say(call, "%s",
        call->outcome == OUTCOME_DONE ? _("Every relay gave all of them.")
                                      : _("A relay falls short. Tell the circle's stewards."));
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "audit",
        .syntax.help = N_("check the whole ledger, going on from the last audit"),
        .syntax.options = {{"full", NULL, N_("start again from block 1")}},
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .is_endless = true,
        .run = run_audit,
    },
    {
        .syntax.name = "copies",
        .syntax.help = N_("see by a random sample what each relay really keeps"),
        .syntax.options = {{"sample", "N", N_("draw this many blocks (default 20)")}},
        .needs = NEEDS_CIRCLE,
        .uses_network = true,
        .run = run_copies,
    },
};

const struct command_group audit_commands = {N_("Auditing"), commands, ARRAY_LEN(commands)};
