/* The command init. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "core/wire/query.h"
#include "keys/signer.h"
#include "node/admin/founding.h"
#include "node/serve/box.h"
#include "node/sync/clock_check.h"
#include "node/sync/parcel.h"
#include "node/sync/probe.h"
#include "operator/typed.h"

#include <strings.h>
#include <unistd.h>

enum {
    ANSWER_MS = 20000,
    LAST_HOUR = 23,
    SURELY_PAST_S = 2 * 365 * SECONDS_PER_DAY,
    NAME_BYTES_MAX = 200,
    ISO_CODE_LENGTH = 3
};

/* What the founding's strings point into. */
struct init_options {
    struct founding founding;
    struct url api;
    struct typed_relay relays[RELAYS_MAX];
    char *answers[COMMAND_WORDS_MAX]; /* that were typed in the place of options */
    size_t answer_count;
    bool has_own_relay;
    size_t box_count; /* of the relays that answer, those that serve only what they host */
};

static void init_options_free(struct init_options *options)
{
    for (size_t i = 0; i < options->answer_count; i++)
        free(options->answers[i]);
    free(options);
}
DEFINE_OWNED(init_options)

static bool require(const struct task *task, const char *name, struct error *error)
{
    return task_flag(task, name) ||
           failf(error, ERROR_USAGE, _("--%s is missing. See \"krog-node init --help\"."), name);
}

static bool read_name(const char *name, struct error *error)
{
    AUTO_FREE char *safe = text_safe(name);
    AUTO_FREE char *trimmed = text_trimmed(name);
    if (*trimmed == '\0' || strlen(name) > NAME_BYTES_MAX || !text_equal(safe, name))
        return failf(error, ERROR_BAD_NAME,
                     _("A circle's name is one line of plain text, of at most %d bytes."),
                     NAME_BYTES_MAX);
    return text_keeps_secrets(name, NULL, error);
}

static bool read_currency(struct currency *currency, const char *typed, struct error *error)
{
    AUTO_FREE char *code = text_trimmed(typed);
    for (char *c = code; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    return currency_parse(currency, code) ||
           failf(error, ERROR_USAGE,
                 _("A currency is three to eight letters, such as EUR or HOUR."));
}

static bool read_morning(int *morning, const char *typed, struct error *error)
{
    int64_t hour = USUAL_MORNING;
    if (typed && !text_to_int(typed + (typed[0] == '0' && typed[1]), LAST_HOUR, &hour))
        return failf(error, ERROR_USAGE, _("--morning is an hour from 0 to 23."));
    *morning = (int)hour;
    return true;
}

static bool add_relay(struct init_options *options, const struct task *task, const char *text,
                      struct error *error)
{
    struct roster *roster = &options->founding.roster;
    if (roster->relay_count == RELAYS_MAX)
        return failf(error, ERROR_USAGE, _("A circle lists at most %d relays."), RELAYS_MAX);
    struct typed_relay *relay = &options->relays[roster->relay_count];
    if (!typed_relay(relay, task, text, NULL, error))
        return false;
    roster->relays[roster->relay_count++] =
        (struct roster_relay){relay->url.text, relay->operator_name};
    options->has_own_relay |= box_serves(&options->api, &relay->url);
    return true;
}

/* One --relay may be followed by several. */
static bool read_relays(struct init_options *options, const struct task *task, struct error *error)
{
    for (size_t i = 0; i < task->line.option_count; i++)
        if (text_equal(task->line.options[i].name, "relay") &&
            !add_relay(options, task, task->line.options[i].value, error))
            return false;
    for (size_t i = 0; i < task->line.argument_count; i++) {
        if (!strstr(task->line.arguments[i], "://"))
            return failf(error, ERROR_USAGE,
                         _("\"%s\" belongs to no option. Put a name with spaces in quotes."),
                         task->line.arguments[i]);
        if (!add_relay(options, task, task->line.arguments[i], error))
            return false;
    }
    return true;
}

static bool may_ask(const struct task *task)
{
    return !task->json && !task_flag(task, "yes") && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

/* A trimmed line, or NULL at the end of the input or on a signal. */
static char *ask(const char *question)
{
    AUTO_FREE char *line = NULL;
    fprintf(stderr, "%s ", question);
    if (getline(&line, &(size_t){0}, stdin) >= 0)
        return text_trimmed(line);
    fputc('\n', stderr);
    return NULL;
}

static bool check_answer(const struct task *task, const char *option, const char *answer,
                         struct error *error)
{
    struct currency currency;
    struct amount limit;
    struct typed_relay relay;
    if (text_equal(option, "name"))
        return read_name(answer, error);
    if (text_equal(option, "currency"))
        return read_currency(&currency, answer, error);
    if (text_equal(option, "api"))
        return typed_url(&relay.url, task, answer, URL_API, error);
    if (text_equal(option, "relay"))
        return typed_relay(&relay, task, answer, NULL, error);
    if (text_equal(option, "limit"))
        return !read_currency(&currency, task_option(task, "currency"), NULL) ||
               typed_limit(&limit, answer, &currency, error);
    OWNED(zone) *zone = zone_load(answer, error);
    return zone != NULL;
}

struct init_question {
    const char *option;
    const char *text;
    bool is_optional;
    const char *start; /* of the option's value, which the answer completes; or NULL */
};

/* Asks until the answer will do, and gives it to the task as an option. False if input ends. */
static bool ask_option(struct init_options *options, struct task *task,
                       const struct init_question *question)
{
    for (struct error error; task->line.option_count < COMMAND_WORDS_MAX;
         fprintf(stderr, "%s\n", error.message)) {
        AUTO_FREE char *typed = ask(_(question->text));
        if (!typed || (!*typed && question->is_optional))
            return typed != NULL;
        AUTO_FREE char *answer = xasprintf("%s%s", question->start ? question->start : "", typed);
        if (!check_answer(task, question->option, answer, &error))
            continue;
        task->line.options[task->line.option_count++] =
            (struct given_option){question->option, answer};
        options->answers[options->answer_count++] = TAKE(answer);
        break;
    }
    return true;
}

static bool ask_relays(struct init_options *options, struct task *task)
{
    struct url api;
    if (!typed_url(&api, task, task_option(task, "api"), URL_API, NULL))
        return true;
    AUTO_FREE char *own = xasprintf("ws%s=", api.text + strlen("http"));
    if (!ask_option(options, task,
                    &(struct init_question){"relay", N_("Who keeps this box?"), false, own}))
        return false;
    fprintf(stderr, "%s\n",
            _("Now three or more other boxes, which needn't run yet. End with an empty line."));
    static const struct init_question another = {
        "relay", N_("A box and its keeper, as in wss://box.example.net=Ana:"), true, NULL};
    for (size_t before = 0; before < options->answer_count;) {
        before = options->answer_count;
        if (!ask_option(options, task, &another))
            return false;
    }
    return true;
}

static bool ask_missing(struct init_options *options, struct task *task, struct error *error)
{
    static const struct init_question questions[] = {
        {"name", N_("What is the circle called?"), false, NULL},
        {"currency", N_("Its currency, such as EUR or HOUR:"), false, NULL},
        {"limit", N_("What may a new member owe? [0]"), true, NULL},
        {"tz", N_("Its time zone, such as Europe/Ljubljana: [UTC]"), true, NULL},
        {"api", N_("This box's address, such as https://box.example.org:"), false, NULL},
    };
    bool is_whole = task_flag(task, "relay");
    for (size_t i = 0; i < ARRAY_LEN(questions); i++)
        is_whole &= questions[i].is_optional || task_flag(task, questions[i].option);
    if (is_whole || !may_ask(task))
        return true;
    bool goes_on = true;
    for (size_t i = 0; i < ARRAY_LEN(questions) && goes_on; i++)
        goes_on = task_flag(task, questions[i].option) || ask_option(options, task, &questions[i]);
    return (goes_on && (task_flag(task, "relay") || ask_relays(options, task))) ||
           failf(error, ERROR_DECLINED, _("Nothing was founded."));
}

static bool confirm(const struct founding *founding, const struct task *task, struct error *error)
{
    const char *code = founding->currency.code;
    if (strlen(code) != ISO_CODE_LENGTH && !text_equal(code, "HOUR"))
        fprintf(stderr,
                _("%s is no ISO code, as EUR and USD are, so it has no rate against any other "
                  "currency.\n"),
                code);
    if (!may_ask(task))
        return true;
    fprintf(stderr,
            _("\nThese can never be changed:\n  Name      %s\n  Currency  %s\n  A day starts at "
              "%02d:00, %s\n"),
            founding->name, code, founding->morning, founding->tz);
    AUTO_FREE char *answer = ask(_("Found this circle? [y/N]"));
    const char *const words[] = {"y", "yes", _("y"), _("yes")};
    for (size_t i = 0; answer && i < ARRAY_LEN(words); i++)
        if (strcasecmp(answer, words[i]) == 0)
            return true;
    return failf(error, ERROR_DECLINED, _("Nothing was founded."));
}

static bool read_options(struct init_options *options, const struct task *task, struct error *error)
{
    struct founding *founding = &options->founding;
    *founding = (struct founding){
        .name = task_option(task, "name"),
        .tz = task_flag(task, "tz") ? task_option(task, "tz") : "UTC",
        .rate_source = "ecb",
        .rate_description = "ECB",
        .roster = {.signer_count = 1,
                   .bootstrap = task_flag(task, "bootstrap"),
                   .api = options->api.text,
                   .params = PARAMS_DEFAULT},
    };
    return require(task, "name", error) && require(task, "currency", error) &&
           require(task, "api", error) && require(task, "relay", error) &&
           read_name(founding->name, error) &&
           read_currency(&founding->currency, task_option(task, "currency"), error) &&
           read_morning(&founding->morning, task_option(task, "morning"), error) &&
           typed_url(&options->api, task, task_option(task, "api"), URL_API, error) &&
           read_relays(options, task, error) &&
           (founding_check(founding, error) || failf(error, ERROR_USAGE, "%s", error->message));
}

/* A box answers for no circle that it doesn't host. */
static bool is_box(const struct relay_probe *probe)
{
    struct digest unknown = digest_of(probe->relay->text, strlen(probe->relay->text));
    SCOPED(filter) first = query_heights(&unknown, (int64_t[]){1}, 1, 1);
    net_ticket ticket = net_query(probe->mailbox, probe->relay, &first, 1);
    SCOPED(message) answer = {0};
    bool is_answered = net_wait(probe->mailbox, patience_for(ANSWER_MS, probe->cancel), &answer);
    net_close(probe->mailbox, ticket);
    return is_answered && answer.fault == FAULT_RESTRICTED;
}

/*
 * A mistyped relay, or a wrong time, would stand in block 1 for ever. Other boxes can fill
 * themselves from the circle's own relay, so beside that one they may be off.
 */
static bool reach_relays(struct init_options *options, const struct task *task, struct error *error)
{
    OWNED(mailbox) *mailbox = mailbox_new(task->setup.net, task->setup.allow_local);
    OWNED(signer) *visitor = signer_generate(NULL);
    const struct url *urls[RELAYS_MAX];
    struct clock_check clock = {
        .net = task->setup.net,
        .allow_local = task->setup.allow_local,
        .cancel = task->cancel,
        .signer = visitor,
        .relays = urls,
    };
    for (size_t i = 0; i < options->founding.roster.relay_count && !task->setup.force; i++) {
        struct relay_probe probe = {mailbox, &options->relays[i].url, task->cancel};
        if (box_serves(&options->api, probe.relay))
            continue;
        enum fault fault = options->has_own_relay ? probe_reach(&probe, NULL) : FAULT_NONE;
        if (fault) {
            fprintf(stderr, _("%s doesn't answer yet. %s Check that its address is right.\n"),
                    probe.relay->text, fault_text(fault));
            continue;
        }
        urls[clock.relay_count++] = probe.relay;
        if (!probe_candidate(&probe, visitor, error))
            return failf(error, error->code, _("Nothing was founded. %s"), error->message);
        options->box_count += is_box(&probe);
    }
    if (options->box_count == options->founding.roster.relay_count)
        return failf(error, ERROR_USAGE,
                     _("Nothing was founded. These relays take a circle only from a relay that "
                       "has it, so one must be this box's own. Add --relay ws%s=YOU."),
                     options->api.text + strlen("http"));
    clock.now = clock_now();
    clock.past = clock.now - SURELY_PAST_S;
    struct clock_votes votes = clock_check_ask(&clock);
    return votes.ahead <= votes.right || clock_check_fail(error);
}

bool task_home_has_circle(const struct task *task)
{
    AUTO_FREE char *keys = node_home_file(task->home, "keys");
    AUTO_FREE char *ledger = node_home_file(task->home, "ledger.db");
    return file_exists(keys) || file_exists(ledger);
}

static bool check_unused(const struct task *task, struct error *error)
{
    return !task_home_has_circle(task) ||
           failf(error, ERROR_EXISTS,
                 _("%s has a circle or its keys already, and was left untouched. Use another "
                   "--home."),
                 task->home->path);
}

static bool fill_own_relay(const struct task *task, struct error *error)
{
    struct link link = link_of_office(task->office, LINK_HINTS_MAX);
    struct hosted_circle circle;
    OWNED(db) *db = box_open(task->home, error);
    return db && box_pin(db, &link, task->setup.allow_local, HOSTING_FILLING, &circle, error) &&
           box_fill(&task->setup, &circle, task->cancel, error);
}

/*
 * A node publishes only once the boxes answer, and they answer only once they have found block 1.
 */
static bool seed_open_relays(const struct task *task, struct error *error)
{
    OWNED(mailbox) *mailbox = mailbox_new(task->setup.net, task->setup.allow_local);
    bool is_held = false;
    for (size_t i = 0; i < task->office->relay_count; i++) {
        SCOPED(parcel) parcel = {0};
        parcel_load_some(&parcel, task->db, TRACK_BLOCKS, 0, 1, 1);
        parcel_load_some(&parcel, task->db, TRACK_NOTICES, 0, NEVER, PARCEL_MAX - 1);
        is_held |= !parcel_deliver(&parcel, mailbox, &task->office->relays[i].url, task->cancel) &&
                   parcel.held[0];
    }
    return is_held || failf(error, ERROR_NOT_PUBLISHED,
                            _("No relay has taken block 1, so the boxes can't copy it. Found the "
                              "circle again in another home, with this box's own relay."));
}

bool task_init(struct task *task, struct error *error)
{
    OWNED(init_options) *options = xcalloc(1, sizeof *options);
    struct policy policy = {.open = task_flag(task, "open"),
                            .allow_local = task->setup.allow_local};
    if ((may_ask(task) && !check_unused(task, error)) || !ask_missing(options, task, error) ||
        !read_options(options, task, error) ||
        !typed_limit(&policy.limit, task_option(task, "limit"), &options->founding.currency,
                     error) ||
        !check_unused(task, error) || !reach_relays(options, task, error) ||
        !confirm(&options->founding, task, error) || !folder_create(task->home->path, error) ||
        !task_lock(task, error) || !check_unused(task, error) ||
        !founding_carry_out(&options->founding, &policy, task->home, error) ||
        !task_open_circle(task, error))
        return false;

    task_say(task, _("Founded %s (one witness · not yet decentralised). Its link is:"),
             task->office->name);
    task_say(task, "%s", "");
    task_link(task, error);
    task_say(task, "%s", "");
    if (task->office->bootstrap)
        task_say(task, _("With --bootstrap two operators together can lose the ledger. Add a "
                         "third one's relay soon."));
    task_say(task,
             _("Back up %s/keys now: it can't be rebuilt. Then start \"krog-node run "
               "--listen 127.0.0.1:8471\"."),
             task->home->path);
    if (!options->has_own_relay && options->box_count == 0)
        return node_publish_all(&task->setup, task->cancel, error);
    if (!(options->has_own_relay ? fill_own_relay(task, error) : seed_open_relays(task, error)))
        return false;
    task_say(task, _("Then give the link to the keepers of the other boxes, for \"krog-node host "
                     "LINK\". \"krog-node status\" says for whom the circle waits."));
    return true;
}
