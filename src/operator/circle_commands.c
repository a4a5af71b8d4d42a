/* The commands init, link and restore. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "keys/signer.h"
#include "node/admin/founding.h"
#include "node/follow/catch_up.h"
#include "node/sync/clock_check.h"
#include "node/sync/probe.h"
#include "operator/typed.h"

enum {
    LAST_HOUR = 23,
    SURELY_PAST_S = 2 * 365 * SECONDS_PER_DAY,
    NAME_BYTES_MAX = 200
};

/* What the founding's strings point into. */
struct init_options {
    struct founding founding;
    struct url api;
    struct typed_relay relays[RELAYS_MAX];
};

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

/* A mistyped relay, or a wrong time, would stand in block 1 for ever. */
static bool reach_relays(const struct init_options *options, const struct task *task,
                         struct error *error)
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
        .relay_count = task->setup.force ? 0 : options->founding.roster.relay_count,
    };
    for (size_t i = 0; i < clock.relay_count; i++) {
        urls[i] = &options->relays[i].url;
        struct relay_probe probe = {mailbox, urls[i], task->cancel};
        if (!probe_candidate(&probe, visitor, error))
            return failf(error, error->code, _("Nothing was founded. %s"), error->message);
    }
    clock.now = clock_now();
    clock.past = clock.now - SURELY_PAST_S;
    struct clock_votes votes = clock_check_ask(&clock);
    return votes.ahead <= votes.right || clock_check_fail(error);
}

static bool check_unused(const struct task *task, struct error *error)
{
    AUTO_FREE char *keys = node_home_file(task->home, "keys");
    AUTO_FREE char *ledger = node_home_file(task->home, "ledger.db");
    return (!file_exists(keys) && !file_exists(ledger)) ||
           failf(error, ERROR_EXISTS,
                 _("%s has a circle or its keys already, and was left untouched. Use another "
                   "--home."),
                 task->home->path);
}

static void show_circle(struct task *task)
{
    const struct office *office = task->office;
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    json_put_text(&task->out, "circle", digest_hex(&office->pin.id).text);
    json_put_text(&task->out, "genesis", digest_hex(&office->pin.genesis).text);
    json_put_text(&task->out, "name", office->name);
    json_put_text(&task->out, "currency", office->currency.code);
    AUTO_FREE char *text = task_put_link(task, "link", &link);
    task_say(task, "%s", text);
}

bool task_link(struct task *task, struct error *error)
{
    (void)error;
    show_circle(task);
    return true;
}

bool task_init(struct task *task, struct error *error)
{
    AUTO_FREE struct init_options *options = xcalloc(1, sizeof *options);
    struct policy policy = {.open = task_flag(task, "open"),
                            .allow_local = task->setup.allow_local};
    if (!read_options(options, task, error) ||
        !typed_limit(&policy.limit, task_option(task, "limit"), &options->founding.currency,
                     error) ||
        !check_unused(task, error) || !reach_relays(options, task, error) ||
        !folder_create(task->home->path, error) || !task_lock(task, error) ||
        !check_unused(task, error) ||
        !founding_carry_out(&options->founding, &policy, task->home, error) ||
        !task_open_circle(task, error))
        return false;

    task_say(task, _("Founded %s (one witness · not yet decentralised). Its link is:"),
             task->office->name);
    task_say(task, "%s", "");
    show_circle(task);
    task_say(task, "%s", "");
    if (task->office->bootstrap)
        task_say(task, _("With --bootstrap two operators together can lose the ledger. Add a "
                         "third one's relay soon."));
    task_say(task,
             _("Back up %s/keys now: it can't be rebuilt. Then start \"krog-node run "
               "--listen 127.0.0.1:8471\"."),
             task->home->path);
    return node_publish_all(&task->setup, task->cancel, error);
}

static bool restore(struct task *task, const struct link *link, struct error *error)
{
    AUTO_FREE char *keys = node_home_file(task->home, "keys");
    if (!file_exists(keys))
        return failf(error, ERROR_NO_KEY, _("%s is missing. Put it back from your backup."), keys);
    return task_lock(task, error) && catch_up_restore(&task->setup, link, task->cancel, error);
}

bool task_restore(struct task *task, struct error *error)
{
    struct link link;
    if (!link_parse(&link, task->line.arguments[0], task->setup.allow_local, error))
        return false;
    bool restored = restore(task, &link, error);
    if (!task_open_circle(task, restored ? error : NULL))
        return false;

    int64_t height = books_tip(task->db, NEWEST).height;
    json_put_int(&task->out, "height", height);
    if (!restored && error->code == ERROR_INCOMPLETE)
        json_put_int(&task->out, "missing", height + 1);
    if (!restored)
        return false;
    task_say(task, _("Restored %s up to block %lld. Start it with \"krog-node run\". Its link is:"),
             task->office->name, (long long)height);
    show_circle(task);
    return true;
}
