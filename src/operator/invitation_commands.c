/* The commands invite, invitations, withdraw, correct and import. */
#include "operator/commands.h"

#include "base/console.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "formats/csv.h"
#include "node/home/keyset.h"
#include "node/ledger/books.h"
#include "node/members/import.h"
#include "operator/typed.h"

#include <ctype.h>
#include <unistd.h>

enum {
    SAMPLES_SAID_MAX = 3 /* in an error */
};

/* Each is NULL where there is none, or none is needed any more. */
struct invitation_links {
    char *link;
    char *request;
};

static void invitation_links_clear(struct invitation_links *links)
{
    free(links->link);
    free(links->request);
}

static struct invitation_links links_of(const struct task *task,
                                        const struct invitation *invitation)
{
    struct invitation_links links = {0};
    enum invitation_state state = invitation_state(invitation, clock_now());
    if (task_flag(task, "dry-run") || (state != INVITATION_OPEN && state != INVITATION_USED))
        return links;
    struct link link = invitation_link(invitation, task->office);
    if (!invitation->is_used)
        links.link = link_text(&link);
    if (invitation_request(&link, invitation, task->db, task->office))
        links.request = link_text(&link);
    return links;
}

static struct amount limit_of(const struct task *task, const struct invitation *invitation)
{
    return invitation->has_limit ? invitation->limit : task->policy.limit;
}

/* In UTC: the link works for at least part of that day. */
static struct day_text last_day(const struct invitation *invitation)
{
    return day_text((struct day){invitation->expires / SECONDS_PER_DAY});
}

static void put_invitation(struct task *task, const struct invitation *invitation,
                           const struct invitation_links *links)
{
    struct buf *out = &task->out;
    json_put_text(out, "name", *invitation->name ? invitation->name : NULL);
    if (invitation->is_imported) {
        json_put_amount(out, "balance", invitation->balance);
        json_put_amount(out, "remaining", invitation->remaining);
    }
    json_put_amount(out, "limit", limit_of(task, invitation));
    json_put_text(out, "key", invitation->is_used ? key_hex(&invitation->member).text : NULL);
    json_put_text(out, "status", invitation_state_name(invitation_state(invitation, clock_now())));
    json_put_int(out, "expires", invitation->expires);
    json_put_text(out, "email", *invitation->email ? invitation->email : NULL);
    json_put_text(out, "phone", *invitation->phone ? invitation->phone : NULL);
    json_put_text(out, "link", links->link);
    json_put_text(out, "request", links->request);
}

static void say_invitation(const struct task *task, const struct invitation *invitation,
                           const struct invitation_links *links)
{
    const char *name = *invitation->name ? invitation->name : _("(no name)");
    struct amount limit = limit_of(task, invitation);
    if (invitation->is_imported)
        task_say(task, _("%s · balance %s · limit %s"), name,
                 amount_decimal(invitation->balance).text, amount_decimal(limit).text);
    else
        task_say(task, _("%s · limit %s"), name, amount_decimal(limit).text);
    enum invitation_state state = invitation_state(invitation, clock_now());
    if (state == INVITATION_USED)
        task_say(task, _("  Joined as %s."), key_fingerprint(&invitation->member).text);
    else if (state == INVITATION_WITHDRAWN)
        task_say(task, _("  Withdrawn."));
    else if (state == INVITATION_EXPIRED)
        task_say(task, _("  Expired on %s. \"krog-node correct NAME\" gives a new link."),
                 last_day(invitation).text);
    if (links->link)
        task_say(task, _("  To join, until %s: %s"), last_day(invitation).text, links->link);
    else if (links->request)
        task_say(task, _("  To pay: %s"), links->request);
}

/* For a mail merge, so withdrawn ones are left out. */
static void print_as_csv(struct task *task, const struct invitation *invitations, size_t count)
{
    static const char *const header[] = {"name",  "balance", "limit",  "link",   "request",
                                         "email", "phone",   "status", "expires"};
    SCOPED(csv) csv = {0};
    for (size_t i = 0; i < ARRAY_LEN(header); i++)
        csv_put_text(&csv, header[i]);
    csv_end_row(&csv);
    for (size_t i = 0; i < count; i++) {
        if (invitations[i].is_withdrawn)
            continue;
        SCOPED(invitation_links) links = links_of(task, &invitations[i]);
        csv_put_text(&csv, invitations[i].name);
        csv_put_amount(&csv, invitations[i].balance);
        csv_put_amount(&csv, limit_of(task, &invitations[i]));
        csv_put_text(&csv, links.link);
        csv_put_text(&csv, links.request);
        csv_put_text(&csv, invitations[i].email);
        csv_put_text(&csv, invitations[i].phone);
        csv_put_text(&csv, invitation_state_name(invitation_state(&invitations[i], clock_now())));
        csv_put_text(&csv, last_day(&invitations[i]).text);
        csv_end_row(&csv);
    }
    task_write(task, &csv.text);
}

static void show_list(struct task *task, const struct invitation *invitations, size_t count)
{
    json_open_array(&task->out, "invitations");
    for (size_t i = 0; i < count; i++) {
        SCOPED(invitation_links) links = links_of(task, &invitations[i]);
        json_open_object(&task->out, NULL);
        put_invitation(task, &invitations[i], &links);
        json_close_object(&task->out);
        say_invitation(task, &invitations[i], &links);
    }
    json_close_array(&task->out);
}

static bool read_expiry(int64_t *expires, const struct task *task, struct error *error)
{
    const char *typed = task_option(task, "days");
    int64_t days = INVITATION_DAYS;
    if (typed && (!text_to_int(typed, INVITATION_DAYS_MAX, &days) || days == 0))
        return failf(error, ERROR_USAGE, _("--days takes a number from 1 to %d."),
                     INVITATION_DAYS_MAX);
    *expires = clock_now() + days * SECONDS_PER_DAY;
    return true;
}

/* What isn't given stays as it is, but for the expiry. `name` may be NULL. */
static bool read_terms(struct invitation *invitation, const struct task *task, const char *name,
                       struct error *error)
{
    if (name) {
        AUTO_FREE char *safe = text_safe(name);
        text_copy(invitation->name, sizeof invitation->name, safe);
    }
    invitation->has_limit |= task_flag(task, "limit");
    return typed_limit(&invitation->limit, task_option(task, "limit"), &task->office->currency,
                       error) &&
           read_expiry(&invitation->expires, task, error);
}

static bool instruct(struct task *task, enum errand_type type, struct error *error)
{
    int64_t height;
    return instruction_carry_out(&(struct instruction){.type = type}, task->home, task->db,
                                 &task->setup, task->cancel, &height, error);
}

/* The links work whether or not this does, so a failure is only a warning. */
static void publish(struct task *task)
{
    bool is_published = instruct(task, ERRAND_REGISTER, &(struct error){0});
    json_put_bool(&task->out, "published", is_published);
    if (!is_published && !task->json)
        fprintf(stderr, "%s\n",
                _("The relays have no copy of this yet, so \"restore\" couldn't bring it back. The "
                  "node sends one when it can: see \"krog-node status\"."));
}

static void show_issued(struct task *task, const struct invitation *invitation)
{
    publish(task);
    SCOPED(invitation_links) links = links_of(task, invitation);
    put_invitation(task, invitation, &links);
    task_say(task, "%s", links.link);
}

bool task_invite(struct task *task, struct error *error)
{
    struct invitation invitation = {0};
    const char *name = task->line.argument_count > 0 ? task->line.arguments[0] : NULL;
    if (!read_terms(&invitation, task, name, error))
        return false;
    db_begin(task->db, DB_DURABLE);
    invitation_issue(task->db, &invitation);
    if (!db_commit(task->db, error))
        return false;
    show_issued(task, &invitation);
    return true;
}

static bool withdraw_typed(struct task *task, struct invitation *invitation, struct error *error)
{
    if (!invitation_find_typed(task->db, task->line.arguments[0], invitation, error))
        return false;
    if (invitation->is_used)
        return failf(error, ERROR_EXISTS,
                     _("%s has joined with that invitation. If that is the wrong person, stop them "
                       "with \"krog-node limit KEY 0\"."),
                     key_fingerprint(&invitation->member).text);
    if (invitation_is_begun(invitation))
        return failf(error, ERROR_EXISTS,
                     _("A payment has been made towards that invitation's balance, so it can't be "
                       "changed. Its link works until it is used."));
    invitation_withdraw(task->db, &invitation->key);
    return true;
}

/* It waits for no relay: a stolen link must stop working at once. */
bool task_withdraw(struct task *task, struct error *error)
{
    struct invitation invitation;
    db_begin(task->db, DB_DURABLE);
    if (!withdraw_typed(task, &invitation, error)) {
        db_rollback(task->db);
        return false;
    }
    if (!db_commit(task->db, error))
        return false;
    if (!instruct(task, ERRAND_WITHDRAW, error))
        return failf(error, ERROR_NOT_FINAL,
                     _("This node won't honour the link, but a backup of it would until the relays "
                       "have heard. The node tells them when it can: see \"krog-node status\"."));
    struct key key = invitation.key;
    if (!invitation_find(task->db, &key, &invitation) || invitation.is_used)
        return failf(error, ERROR_EXISTS, _("The ledger shows that the invitation was used."));
    show_list(task, &invitation, 1);
    return true;
}

static bool has_namesake(struct task *task, const struct invitation *invitation)
{
    return invitation->is_imported && db_number(task->db,
                                                "SELECT 1 FROM invitations WHERE name = ?1 AND "
                                                "balance IS NOT NULL AND NOT withdrawn",
                                                db_text(invitation->name));
}

/* The node is asked first, since only a home that has caught up knows who has joined. */
bool task_correct(struct task *task, struct error *error)
{
    struct invitation invitation;
    if (!instruct(task, ERRAND_WITHDRAW, error))
        return false;
    db_begin(task->db, DB_DURABLE);
    if (!withdraw_typed(task, &invitation, error) ||
        !read_terms(&invitation, task, task_option(task, "name"), error) ||
        (has_namesake(task, &invitation) &&
         !failf(error, ERROR_EXISTS,
                _("Another imported member has that name. Tell them apart.")))) {
        db_rollback(task->db);
        return false;
    }
    invitation_issue(task->db, &invitation);
    if (!db_commit(task->db, error))
        return false;
    show_issued(task, &invitation);
    return true;
}

bool task_invitations(struct task *task, struct error *error)
{
    bool as_csv;
    if (!typed_format(&as_csv, task, error))
        return false;
    size_t count;
    AUTO_FREE struct invitation *invitations = invitations_recall(task->db, &count);
    if (as_csv) {
        print_as_csv(task, invitations, count);
        return true;
    }
    show_list(task, invitations, count);
    if (count == 0)
        task_say(task, _("There are no invitations. Make one with \"krog-node invite NAME\"."));
    return true;
}

/*
 * The clearing member is in, with room for every payout, before any invitation exists. That also
 * has the home catch up, so the plan is made again.
 */
static bool carry_out(struct task *task, struct import *import, const struct member_sheet *sheet,
                      int64_t expires, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    struct instruction admit = {.type = ERRAND_ADMIT, .has_limit = true};
    if (!keyset_load(&keyset, task->home, error) ||
        !import_clearing_limit(import, task->db, &admit.limit, error))
        return false;
    admit.key = *signer_key(keyset.clearing);
    if (import_was_lost(task->db, &admit.key) && !task->setup.force)
        return failf(error, ERROR_EXISTS,
                     _("Balances were imported before this home was restored. Leave out everyone "
                       "who has been paid or has paid, and add --force."));
    if (import->changed_count > 0 && !task_instruct(task, &admit, error))
        return false;
    db_begin(task->db, DB_DURABLE);
    if (!import_plan(import, sheet, task->db, expires, error)) {
        db_rollback(task->db);
        return false;
    }
    import_store(import, task->db, &admit.key);
    if (!db_commit(task->db, error))
        return false;
    publish(task);
    return true;
}

static void show_changes(struct task *task, const struct import *import)
{
    json_open_array(&task->out, "replaced");
    for (size_t i = 0; i < import->count; i++) {
        if (import->changes[i] != IMPORT_REPLACED)
            continue;
        json_put_text(&task->out, NULL, import->rows[i].name);
        task_say(task, _("%s gets a new link, in the place of the earlier one."),
                 import->rows[i].name);
    }
    json_close_array(&task->out);
}

static void show_reading(struct task *task, const struct sheet_reading *reading)
{
    AUTO_FREE char *encoding = sheet_reading_say_encoding(reading);
    AUTO_FREE char *left_out = sheet_reading_say_left_out(reading);
    sheet_reading_put_json(&task->out, reading);
    if (encoding)
        task_say(task, "%s", encoding);
    if (left_out)
        task_say(task, "%s", left_out);
}

/* Lists at most so many of the sheet's texts that another encoding would spell differently. */
static void list_doubtful(struct buf *out, const struct member_sheet *sheet, size_t most)
{
    for (const struct member_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        const char *texts[] = {row->name, row->email, row->phone};
        for (size_t i = 0; i < ARRAY_LEN(texts) && most > 0; i++) {
            const char *c = texts[i];
            while (*c && isascii(*c))
                c++;
            if (*c) {
                buf_addf(out, "%s\"%s\"", out->length > 0 ? ", " : "", texts[i]);
                most--;
            }
        }
    }
}

/* A name that a guess has spelled is stored only after the operator has seen it. */
static bool confirm_guess(const struct task *task, const struct member_sheet *sheet,
                          struct error *error)
{
    const char *guess = sheet->reading.encoding.name;
    if (!*guess || task_flag(task, "encoding"))
        return true;
    bool may_ask = !task->json && isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
    SCOPED(buf) names = {0};
    list_doubtful(&names, sheet, may_ask ? SIZE_MAX : SAMPLES_SAID_MAX);
    if (names.length == 0)
        return true;
    if (!may_ask)
        return failf(error, ERROR_NEEDS_TERMINAL,
                     _("Nothing was imported: the file's encoding is a guess. If these are spelled "
                       "right, add --encoding %s, or else name another: %s."),
                     guess, names.data);
    remark(_("The file seems to be in %s, which gives: %s."), guess, names.data);
    fprintf(stderr, _("%s [y/N]"), _("Is every letter right?"));
    fputc(' ', stderr);
    AUTO_FREE char *line = NULL;
    AUTO_FREE char *answer = text_trimmed(getline(&line, &(size_t){0}, stdin) < 0 ? "" : line);
    const char *const agreeing[] = {"y", "yes", _("y"), _("yes")};
    for (size_t i = 0; i < ARRAY_LEN(agreeing); i++)
        if (strcasecmp(answer, agreeing[i]) == 0)
            return true;
    return failf(error, ERROR_DECLINED,
                 _("Nothing was imported. Name the file's encoding, as with --encoding "
                   "windows-1252, or save it as CSV in UTF-8."));
}

bool task_import(struct task *task, struct error *error)
{
    const struct currency *currency = &task->office->currency;
    bool is_dry = task_flag(task, "dry-run");
    SCOPED(buf) file = {0};
    SCOPED(member_sheet) sheet = {0};
    SCOPED(import) import = {0};
    int64_t expires;
    if (!read_expiry(&expires, task, error) ||
        !file_read(task->line.arguments[0], SHEET_SIZE_MAX, &file, error))
        return false;
    struct sheet_file given = {buf_text(&file), file.length, task_option(task, "encoding")};
    if (!member_sheet_parse(&sheet, given, currency, error) ||
        (!is_dry && !confirm_guess(task, &sheet, error)) ||
        !import_plan(&import, &sheet, task->db, expires, error) ||
        (!is_dry && !carry_out(task, &import, &sheet, expires, error)))
        return false;

    json_put_bool(&task->out, "dry_run", is_dry);
    json_put_int(&task->out, "rows", (int64_t)import.count);
    json_put_amount(&task->out, "credit", sheet.credit);
    show_list(task, import.rows, import.count);
    task_say(task,
             ngettext("%zu member, with %s %s in credit and as much in debt.",
                      "%zu members, with %s %s in credit and as much in debt.", import.count),
             import.count, amount_decimal(sheet.credit).text, currency->code);
    show_reading(task, &sheet.reading);
    show_changes(task, &import);
    if (import.changed_count == 0)
        task_say(task, _("This file was imported before, so every link stands."));
    else if (is_dry)
        task_say(task, _("Nothing has changed. Run it without --dry-run to make the invitations."));
    else
        task_say(task, _("Send each person their own link, and nobody else's: an invitation is "
                         "worth its balance. \"krog-node status\" shows who remains."));
    return true;
}
