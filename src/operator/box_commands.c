/* The commands host, host remove and policy, and what status says of the box. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/query.h"
#include "node/admin/health.h"
#include "node/serve/box.h"
#include "node/sync/progress.h"
#include "relay/plugin.h"

enum {
    LOOK_EVERY_MS = 50,
    ASK_MS = 3000,
    ID_START_MIN = 8
};

/* Writes its members into an object that is open, and says how far it is. */
static void show_hosted(struct task *task, struct db *db, const struct hosted_circle *circle)
{
    OWNED(office) *office = hosted_office(db, circle);
    AUTO_FREE char *trouble = hosted_trouble(db, circle);
    struct hex_text scope = scope_hex(&circle->pin.id);
    const char *name = office ? office->name : "?";
    long long height = hosted_height(db, circle);
    json_put_text(&task->out, "circle", digest_hex(&circle->pin.id).text);
    json_put_text(&task->out, "name", office ? name : NULL);
    json_put_bool(&task->out, "filled", circle->hosting == HOSTING_FILLED);
    json_put_bool(&task->out, "policy_only", circle->hosting == HOSTING_POLICY_ONLY);
    json_put_int(&task->out, "height", height);
    json_put_text(&task->out, "trouble", *trouble ? trouble : NULL);
    if (circle->hosting == HOSTING_FILLED)
        task_say(task, _("This box hosts %s (%s), up to block %lld."), name, scope.text, height);
    else if (circle->hosting == HOSTING_POLICY_ONLY && !office)
        task_say(task, _("The write policy will take circle %s from its block 1 on."), scope.text);
    else if (circle->hosting == HOSTING_POLICY_ONLY)
        task_say(task, _("The write policy knows %s (%s), up to block %lld."), name, scope.text,
                 height);
    else if (*trouble)
        task_say(task, _("This box will host circle %s, and keeps trying while it runs. %s"),
                 scope.text, trouble);
    else
        task_say(task, _("This box is fetching circle %s, and has reached block %lld."), scope.text,
                 height);
}

/* A running box fills it by itself, and notes how that went. */
static bool await_fill(struct task *task, struct db *db, struct hosted_circle *circle,
                       struct error *error)
{
    struct patience patience = {NEVER, task->cancel};
    while (circle->hosting != HOSTING_POLICY_ONLY && bell_ring(task->home).runs) {
        AUTO_FREE char *trouble = hosted_trouble(db, circle);
        if (*trouble || !hosted_find(db, &circle->pin.id, circle) ||
            circle->hosting != HOSTING_FILLING)
            return true;
        if (!patience_sleep(patience, LOOK_EVERY_MS))
            return fail(error, ERROR_CANCELLED);
    }
    if (box_fill(&task->setup, circle, task->cancel, error))
        return true;
    bool may_pass = error->code == ERROR_CIRCLE_NOT_FOUND || error->code == ERROR_INCOMPLETE;
    if (may_pass && circle->hosting != HOSTING_FILLING)
        fprintf(stderr, "krog-node: %s\n", error->message);
    return may_pass;
}

bool task_host(struct task *task, struct error *error)
{
    struct link link;
    if (!link_parse(&link, task->line.arguments[0], task->setup.allow_local, error) ||
        !folder_create(task->home->path, error))
        return false;
    OWNED(db) *db = box_open(task->home, error);
    enum hosting hosting = task_flag(task, "policy-only") ? HOSTING_POLICY_ONLY : HOSTING_FILLING;
    struct hosted_circle circle;
    if (!db || !box_pin(db, &link, task->setup.allow_local, hosting, &circle, error) ||
        !await_fill(task, db, &circle, error))
        return false;
    if (hosted_find(db, &link.pin.id, &circle))
        show_hosted(task, db, &circle);
    if (hosting != HOSTING_POLICY_ONLY && !bell_ring(task->home).runs)
        task_say(task, _("Start it with \"krog-node run --listen 127.0.0.1:8471\"."));
    return db_check(db, error);
}

/* By its link, its id, or the start of that. */
static bool find_typed(struct db *db, const char *text, struct hosted_circle *found,
                       struct error *error)
{
    struct link link;
    struct hex_text id;
    if (link_is_meant(text)) {
        if (!link_parse(&link, text, true, error))
            return false;
        id = digest_hex(&link.pin.id);
        text = id.text;
    }
    size_t count = 0;
    for (struct hosted_circle circle = {0}; db && hosted_next(db, &circle);) {
        if (strlen(text) >= ID_START_MIN &&
            text_starts_with(digest_hex(&circle.pin.id).text, text)) {
            *found = circle;
            count++;
        }
    }
    return count == 1 || failf(error, ERROR_NOT_FOUND,
                               _("This box hosts no such circle. See \"krog-node status\"."));
}

bool task_host_remove(struct task *task, struct error *error)
{
    OWNED(db) *db = NULL;
    struct hosted_circle circle;
    if ((box_exists(task->home) && !(db = box_open(task->home, error))) ||
        !find_typed(db, task->line.arguments[0], &circle, error))
        return false;
    if (task_home_has_circle(task) && task_open_circle(task, NULL) && !task->setup.force &&
        pin_equal(&task->office->pin, &circle.pin) && box_own_relay(task->home, task->office))
        return failf(error, ERROR_USAGE,
                     _("This box is a listed relay of its own circle. Use \"krog-node relay "
                       "remove\" first, or --force."));
    hosted_set(db, circle.number, HOSTING_ENDED, NULL);
    if (!db_check(db, error))
        return false;
    json_put_text(&task->out, "circle", digest_hex(&circle.pin.id).text);
    task_say(task, _("This box takes no more events of circle %s. What it holds stays."),
             scope_hex(&circle.pin.id).text);
    return true;
}

/* Keeps at most PLUGIN_LINE_MAX bytes of it. False at the end of the input, or on a signal. */
static bool read_line(struct buf *line)
{
    buf_truncate(line, 0);
    int byte;
    while ((byte = getchar_unlocked()) != EOF && byte != '\n')
        if (line->length < PLUGIN_LINE_MAX)
            buf_add_char(line, (char)byte);
    return byte == '\n' || (line->length > 0 && feof(stdin));
}

bool task_policy(struct task *task, struct error *error)
{
    const char *others = task_option(task, "others");
    if (others && !text_equal(others, "accept") && !text_equal(others, "reject"))
        return failf(error, ERROR_USAGE, _("--others is accept or reject."));
    OWNED(db) *db = folder_create(task->home->path, error) ? box_open(task->home, error) : NULL;
    if (!db)
        return false;
    struct write_rules rules = {task_flag(task, "root"), !text_equal(others, "reject")};
    OWNED(gate) *gate = gate_new(db, rules, false);
    task->has_printed = true;
    SCOPED(buf) line = {0};
    for (int64_t tidy_at = 0; !cancel_is_raised(task->cancel) && read_line(&line);) {
        SCOPED(buf) answer = {0};
        plugin_answer(gate, db, buf_text(&line), line.length, clock_now(), &answer);
        if (puts(answer.data) == EOF || fflush(stdout) != 0)
            break;
        if (clock_ms() < tidy_at)
            continue;
        db_begin(db, DB_REPEATABLE);
        gate_tidy(gate, clock_now());
        tidy_at = clock_ms() + (db_commit(db, NULL) ? SECONDS_PER_HOUR : 1L) * MS_PER_SECOND;
    }
    return true;
}

/* Those that the node has never seen hold block 1 are asked, since it may not have begun. */
static relay_set relays_awaited(const struct task *task)
{
    const struct office *office = task->office;
    const struct url *own = box_own_relay(task->home, office);
    OWNED(mailbox) *mailbox = mailbox_new(task->setup.net, task->setup.allow_local);
    SCOPED(filter) first = query_heights(&office->pin.id, (int64_t[]){1}, 1, 1);
    net_ticket tickets[RELAYS_MAX] = {0};
    relay_set awaited = 0;
    relay_set refusing = 0;
    for (size_t i = 0; i < office->relay_count; i++) {
        const struct url *relay = &office->relays[i].url;
        if (relay != own && progress_recall(task->db, relay).held[TRACK_BLOCKS] == 0) {
            tickets[i] = net_query(mailbox, relay, &first, 1);
            awaited |= 1U << i;
        }
    }
    struct patience patience = patience_for(ASK_MS, task->cancel);
    for (relay_set owing = awaited; owing;) {
        SCOPED(message) message = {0};
        if (!net_wait(mailbox, patience, &message))
            break;
        for (size_t i = 0; i < office->relay_count && message.type != MESSAGE_EVENT; i++) {
            relay_set bit = (relay_set)(tickets[i] == message.ticket) << i;
            owing &= ~bit;
            awaited &= message.type == MESSAGE_EOSE ? ~bit : awaited;
            refusing |= message.fault == FAULT_RESTRICTED ? bit : 0;
        }
    }
    /* Only beside its own relay may a circle be founded on boxes that are off. */
    return own ? awaited : refusing;
}

static bool show_awaited(struct task *task)
{
    relay_set awaited = relays_awaited(task);
    json_open_array(&task->out, "waiting_for");
    for (size_t i = 0; i < task->office->relay_count; i++) {
        const struct office_relay *relay = &task->office->relays[i];
        if (!(awaited & (1U << i)))
            continue;
        json_put_text(&task->out, NULL, relay->url.text);
        task_say(task, _("Waiting for %s (%s) to host the circle."), relay->url.text,
                 relay->operator_name);
    }
    json_close_array(&task->out);
    return awaited != 0;
}

static void name_next_step(struct task *task, const char *name, const char *advice)
{
    json_put_text(&task->out, "next", name);
    if (advice)
        task_say(task, _("Next: %s"), advice);
}

bool task_show_box(struct task *task, struct error *error)
{
    OWNED(db) *db = NULL;
    if (box_exists(task->home) && !(db = box_open(task->home, error)))
        return false;
    struct bell_answer process = bell_ring(task->home);
    bool runs = process.runs;
    if (!task->office) {
        bool is_well = !process.trouble.code && health_check_disk(task->home, &process.trouble);
        json_put_bool(&task->out, "running", runs);
        json_put_text(&task->out, "trouble", is_well ? NULL : process.trouble.message);
        task_say(task, "%s", runs ? _("The box is running.") : _("The box isn't running."));
        if (!is_well)
            task_say(task, _("Trouble: %s"), process.trouble.message);
    }
    size_t count = 0;
    bool needs_relay = false;
    json_open_array(&task->out, "hosted");
    for (struct hosted_circle circle = {0}; db && hosted_next(db, &circle); count++) {
        json_open_object(&task->out, NULL);
        show_hosted(task, db, &circle);
        json_close_object(&task->out);
        needs_relay |= circle.hosting != HOSTING_POLICY_ONLY;
    }
    json_close_array(&task->out);

    bool waits = task->office && show_awaited(task);
    if (!runs && (task->office || needs_relay))
        name_next_step(task, "run", _("start \"krog-node run --listen 127.0.0.1:8471\"."));
    else if (!task->office && count == 0)
        name_next_step(task, "host", _("run \"krog-node host LINK\" with the link of a circle."));
    else if (waits)
        name_next_step(task, "host",
                       _("have those keepers run \"krog-node host LINK\", with the link that "
                         "\"krog-node link\" prints."));
    else if (task->office && !db_number(task->db, "SELECT 1 FROM joins"))
        name_next_step(task, "invite",
                       _("let the first members in, with \"krog-node invite NAME\"."));
    else if (task->office && !office_is_governed(task->office))
        name_next_step(task, "appoint",
                       _("once the members have chosen stewards, hand over to them with "
                         "\"krog-node heart appoint\"."));
    else if (task->office && task->office->signer_count == 1)
        name_next_step(task, "witness",
                       _("with four or more stewards, have four keepers run \"krog-node witness "
                         "LINK --operator NAME\", and "
                         "a steward \"krog heart propose witnesses\" with their keys."));
    else
        name_next_step(task, NULL, NULL);
    return !db || db_check(db, error);
}
