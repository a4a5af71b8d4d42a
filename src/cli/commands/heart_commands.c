#include "base/i18n.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/commands/act_commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/pay_options.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/heart/applicants.h"
#include "wallet/heart/forms.h"
#include "wallet/heart/invitations.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/heart/phrases.h"

enum {
    ENDED_SHOWN = 10 /* proposals, in text and without --all */
};

/* What is stored is shown even if it can't be brought up to date, and is said to be so. */
static bool read_to_show(struct heart *heart, struct call *call, struct error *error)
{
    *heart = heart_read(call->wallet, call->patience);
    if (!heart->state.office || heart->why.code == ERROR_FORK)
        return fail_as(error, &heart->why);
    labels_update(call->wallet, heart, call->patience);
    call->outcome = heart_outcome(heart);
    json_put_bool(&call->out, "governed", heart_governs(heart));
    json_put_bool(&call->out, "complete", heart->is_complete);
    if (!heart->is_complete) {
        json_put_error(&call->out, &heart->why);
        say(call, _("Incomplete. %s"), heart->why.message);
    }
    if (!heart_governs(heart))
        say(call, "%s", refusal_text(REFUSAL_NOT_GOVERNED));
    return true;
}

static void show_office(struct call *call, const struct heart *heart)
{
    const struct office *office = heart->state.office;
    const struct stewards *stewards = &office->stewards;
    if (heart_governs(heart))
        say(call, _("%zu of these %zu stewards decide:"), stewards->required, stewards->count);
    json_open_array(&call->out, "stewards");
    for (size_t i = 0; i < stewards->count; i++) {
        json_put_key(&call->out, NULL, &stewards->keys[i]);
        say(call, "  %s", member_label(call->wallet, &stewards->keys[i]).text);
    }
    json_close_array(&call->out);
    json_put_int(&call->out, "required", (int64_t)stewards->required);
    json_put_params(&call->out, "params", office->params);
    for (enum param param = 0; call_flag(call, "all") && param < PARAM_COUNT; param++)
        say(call, "%s", param_line(call->wallet, &office->params, param).text);

    size_t count;
    AUTO_FREE struct partnership *partners = heart_partners(&heart->state, &count);
    json_open_array(&call->out, "partners");
    for (size_t i = 0; i < count; i++) {
        json_open_object(&call->out, NULL);
        json_put_digest(&call->out, "circle", &partners[i].link.pin.id);
        json_put_amount(&call->out, "limit", partners[i].limit);
        json_close_object(&call->out);
        if (call_flag(call, "all"))
            say(call, _("Partner %s, up to %s"),
                circle_label(call->wallet, &partners[i].link.pin.id).text,
                form_money(call->wallet, partners[i].limit).text);
    }
    json_close_array(&call->out);
}

static void say_proposal(const struct call *call, const struct heart *heart,
                         const struct heart_proposal *proposal)
{
    struct wallet *wallet = call->wallet;
    int64_t now = max_int64(clock_now(), heart->at);
    say(call, "  %.8s  %s", digest_hex(&proposal->act.id).text,
        act_phrase(wallet, &proposal->act).text);
    say(call, "%12s%s", "", proposal_standing(proposal, heart->state.office, now).text);
    if (wallet->has_key && proposal_awaits(proposal, heart, &wallet->key, now))
        say(call, "%12s%s", "", _("It awaits your vote."));
    else if (wallet->has_key && proposal->height > 0 &&
             proposal_touches(proposal, heart, &wallet->key))
        say(call, "%12s%s", "", _("It touches your account."));
    if (wallet->has_key && !proposal_is_over(proposal) && proposal->act.type == ACT_REKEY &&
        key_equal(&proposal->act.member, &wallet->key))
        say(call, _("%12sIf you didn't ask for that, run \"krog heart object %.8s\"."), "",
            digest_hex(&proposal->act.id).text);
}

static bool run_heart(struct call *call, struct error *error)
{
    SCOPED(heart) heart = {0};
    if (!read_to_show(&heart, call, error))
        return false;
    show_office(call, &heart);
    size_t count;
    AUTO_FREE struct heart_proposal *proposals = heart_proposals(&heart.state, &count);
    json_open_array(&call->out, "proposals");
    for (size_t i = 0; i < count && call->json; i++) {
        json_open_object(&call->out, NULL);
        json_put_proposal(&call->out, call->wallet, &proposals[i]);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);

    size_t coming = 0;
    size_t ended = 0;
    for (size_t i = 0; i < count; i++) {
        if (proposal_is_over(&proposals[i]))
            continue;
        if (coming++ == 0)
            say(call, "\n%s", _("Coming:"));
        say_proposal(call, &heart, &proposals[i]);
    }
    for (size_t i = count; i-- > 0 && (ended < ENDED_SHOWN || call_flag(call, "all"));) {
        if (!proposal_is_over(&proposals[i]))
            continue;
        if (ended++ == 0)
            say(call, "\n%s", _("Decided:"));
        say_proposal(call, &heart, &proposals[i]);
    }
    if (coming + ended < count)
        say(call, "%s", _("\"krog heart --all\" shows the older ones too."));
    if (count == 0 && heart.is_complete && heart_governs(&heart))
        say(call, "%s", _("Nothing has been proposed yet."));
    return db_check(call->wallet->db, error);
}

static bool run_show(struct call *call, struct error *error)
{
    SCOPED(heart) heart = {0};
    struct heart_proposal proposal;
    if (!read_to_show(&heart, call, error))
        return false;
    if (!proposal_from_typed(&proposal, &heart, call->line.arguments[0], error))
        return !heart.is_complete && fail_as(error, &heart.why);
    SCOPED(summary) summary = {0};
    summary_of_proposal(&summary, call->wallet, &proposal, max_int64(clock_now(), heart.at));
    say_summary(call, &summary);
    json_put_proposal(&call->out, call->wallet, &proposal);
    return db_check(call->wallet->db, error);
}

static void show_applicant(struct call *call, const struct event *event, bool is_checked)
{
    struct act join;
    if (!act_from_event(&join, event))
        return;
    struct waiting_code code = act_waiting_code(&join.circle, &join.author);
    json_open_object(&call->out, NULL);
    json_put_key(&call->out, "key", &join.author);
    json_put_text(&call->out, "code", code.text);
    json_put_int(&call->out, "asked_at", join.created_at);
    json_put_key(&call->out, "replacing", join.replaces ? &join.member : NULL);
    say(call, "%s  %s", code.text, applicant_line(call->wallet, &join).text);
    struct background background = {.verdict =
                                        join.reference > 0 ? REFERENCE_UNCHECKED : REFERENCE_NONE};
    if (is_checked)
        background = applicant_background(call->wallet, &join.author, event, call->patience);
    json_put_text(&call->out, "reference", reference_verdict_name(background.verdict));
    json_put_optional(&call->out, "warning", background.warning.text);
    json_close_object(&call->out);
    if (*background.finding.text)
        say(call, "  %s", background.finding.text);
    if (*background.warning.text)
        say(call, _("  Warning: %s"), background.warning.text);
}

static bool run_pending(struct call *call, struct error *error)
{
    SCOPED(heart) heart = heart_read(call->wallet, call->patience);
    SCOPED(applicants) applicants = {0};
    if (!heart.is_complete)
        return fail_as(error, &heart.why);
    if (!applicants_fetch(&applicants, call->wallet, &heart, "", call->patience, error))
        return false;
    json_open_array(&call->out, "pending");
    for (size_t i = 0; i < applicants.joins.count; i++)
        show_applicant(call, applicants.joins.items[i], i < APPLICANTS_CHECKED);
    json_close_array(&call->out);
    json_put_bool(&call->out, "complete", applicants.is_complete);
    if (!applicants.is_complete) {
        say(call, "%s", _("There may be more. Any of them can be admitted by their code."));
        call->outcome = OUTCOME_UNKNOWN;
    } else if (applicants.joins.count == 0) {
        say(call, "%s", _("Nobody is waiting."));
    }
    return db_check(call->wallet->db, error);
}

static bool run_invitations(struct call *call, struct error *error)
{
    SCOPED(heart) heart = {0};
    if (!read_to_show(&heart, call, error))
        return false;
    size_t count;
    AUTO_FREE struct heart_invitation *open = invitations_open(&heart, &count);
    json_open_array(&call->out, "invitations");
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *link = invitation_link(call->wallet, &open[i].invite);
        json_open_object(&call->out, NULL);
        json_put_key(&call->out, "invite", &open[i].invite);
        json_put_optional(&call->out, "name", invitation_name(call->wallet, &open[i].invite).text);
        json_put_key(&call->out, "steward", open[i].has_steward ? &open[i].steward : NULL);
        json_put_amount(&call->out, "limit", open[i].limit);
        json_put_int(&call->out, "until", open[i].until);
        json_put_text(&call->out, "link", link);
        json_close_object(&call->out);
        say(call, "%s", invitation_line(call->wallet, &open[i]).text);
        if (link)
            say(call, "  %s", link);
    }
    json_close_array(&call->out);
    if (count == 0 && heart_governs(&heart))
        say(call, "%s", _("No invitation is open."));
    return db_check(call->wallet->db, error);
}

static bool run_projects(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    SCOPED(heart) heart = {0};
    if (!read_to_show(&heart, call, error))
        return false;
    struct balance reserve = {0};
    if (heart.is_complete)
        reserve = balance_prove_account(wallet->own_reader, ACCOUNT_RESERVE, call->patience);
    if (heart.is_complete && !balance_is_present(&reserve))
        return fail_as(error, &reserve.why);
    json_put_amount_if(&call->out, "reserve", reserve.line.balance, heart.is_complete);
    if (heart.is_complete)
        say(call, _("The reserve holds %s."), form_money(wallet, reserve.line.balance).text);
    size_t count;
    AUTO_FREE struct project_view *projects = project_views(&heart, &count);
    json_open_array(&call->out, "projects");
    for (size_t i = count; i-- > 0;) {
        const struct project_view *project = &projects[i];
        json_open_object(&call->out, NULL);
        json_put_digest(&call->out, "id", &project->id);
        json_put_optional(&call->out, "title", project_title(wallet, &project->id).text);
        json_put_key(&call->out, "lead", &project->lead);
        json_put_amount(&call->out, "asked", project->granted);
        json_put_amount(&call->out, "granted",
                        project->is_granted ? project->granted : (struct amount){0});
        json_put_amount(&call->out, "balance", project->balance);
        json_put_text(&call->out, "status", project_status_name(project));
        json_close_object(&call->out);
        say(call, "%.8s  %s", digest_hex(&project->id).text, project_line(wallet, project).text);
    }
    json_close_array(&call->out);
    return db_check(wallet->db, error);
}

#define LIMIT_OPTION OPTION("limit", "AMOUNT", N_("what the newcomer may owe, if not the usual"))
#define DAYS_OPTION OPTION("days", "NUMBER", N_("how long the invitation lasts (default 30)"))
#define REQUIRED_OPTION OPTION("required", "K", N_("how many of the stewards decide"))
#define PROPOSE_AGAIN_OPTION OPTION("again", NULL, N_("do it although it repeats an open one"))

#define SHOWS(function) .needs = NEEDS_CIRCLE, .uses_network = true, .run = function

/* Its arguments are counted by its form. */
#define ACTS(function) \
    .syntax.most = COMMAND_WORDS_MAX, .needs = NEEDS_MEMBER, .uses_network = true, .run = function

static const struct command commands[] = {
    {
        .syntax.name = "heart",
        .syntax.help = N_("show the stewards, their proposals and decisions"),
        .syntax.options = {{"all", NULL, N_("with the parameters, partners and every proposal")}},
        SHOWS(run_heart),
    },
    {
        .syntax.name = "heart show",
        .syntax.arguments = "ID",
        .syntax.help = N_("show one proposal, and who voted how"),
        .syntax.least = 1,
        .syntax.most = 1,
        SHOWS(run_show),
    },
    {
        .syntax.name = "heart propose",
        .syntax.arguments = "TYPE …",
        .syntax.help = N_("propose a decision; without a type, list the types"),
        .syntax.options = {YES_OPTION, REQUIRED_OPTION, PROPOSE_AGAIN_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "heart vote",
        .syntax.arguments = "ID for|against",
        .syntax.help = N_("vote on a proposal, or change your vote"),
        .syntax.options = {YES_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "heart object",
        .syntax.arguments = "ID",
        .syntax.help = N_("stop the replacing of your key"),
        .syntax.options = {YES_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "heart pending",
        .syntax.help = N_("list those who ask to join"),
        SHOWS(run_pending),
    },
    {
        .syntax.name = "heart admit",
        .syntax.arguments = "KEY|CODE",
        .syntax.help = N_("admit an applicant"),
        .syntax.options = {YES_OPTION, LIMIT_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "heart invite",
        .syntax.arguments = "[NAME]",
        .syntax.help = N_("make a link by which one person can join"),
        .syntax.options = {YES_OPTION, LIMIT_OPTION, DAYS_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "heart invitations",
        .syntax.help = N_("list the open invitations"),
        SHOWS(run_invitations),
    },
    {
        .syntax.name = "heart withdraw",
        .syntax.arguments = "INVITATION",
        .syntax.help = N_("withdraw an invitation"),
        .syntax.options = {YES_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "projects",
        .syntax.help = N_("show the reserve and the projects"),
        SHOWS(run_projects),
    },
    {
        .syntax.name = "project propose",
        .syntax.arguments = "TITLE AMOUNT",
        .syntax.help = N_("ask the reserve to fund a project"),
        .syntax.options = {YES_OPTION, PROPOSE_AGAIN_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "project pay",
        .syntax.arguments = "ID TO AMOUNT",
        .syntax.help = N_("pay a member from your project"),
        .syntax.options = {YES_OPTION, ONCE_OPTION, AGAIN_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "project close",
        .syntax.arguments = "ID",
        .syntax.help = N_("close your project, and return the rest"),
        .syntax.options = {YES_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "leave",
        .syntax.help = N_("end your membership, and get a reference"),
        .syntax.options = {YES_OPTION},
        ACTS(run_act),
    },
    {
        .syntax.name = "prepare heart",
        .syntax.arguments = "COMMAND …",
        .syntax.help = N_("print an act of \"heart\" to carry to the signing box"),
        .syntax.options = {REQUIRED_OPTION, LIMIT_OPTION, DAYS_OPTION, PROPOSE_AGAIN_OPTION},
        ACTS(run_prepare_act),
    },
    {
        .syntax.name = "prepare project",
        .syntax.arguments = "COMMAND …",
        .syntax.help = N_("the same for an act of \"project\""),
        .syntax.options = {ONCE_OPTION, AGAIN_OPTION},
        ACTS(run_prepare_act),
    },
    {
        .syntax.name = "prepare leave",
        .syntax.help = N_("the same for leaving"),
        ACTS(run_prepare_act),
    },
};

const struct command_group heart_commands = {N_("The Heart and projects"), commands,
                                             ARRAY_LEN(commands)};
