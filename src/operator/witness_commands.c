/* The command witness, and what status says of the witnesses. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "node/witness/enlist.h"
#include "node/witness/journal.h"
#include "operator/typed.h"

#include <string.h>

static bool read_seat(const struct task *task, struct seat *seat, const struct digest *circle,
                      struct error *error)
{
    const char *name = task_option(task, "operator");
    const char *typed_api = task_option(task, "api");
    struct url api = {0};
    if (typed_api && !typed_url(&api, task, typed_api, URL_API, error))
        return false;
    text_copy(seat->api, sizeof seat->api, api.text);
    text_copy(seat->operator_name, sizeof seat->operator_name, name ? name : "");
    OWNED(event) *offer = offer_to_event(seat, circle);
    return (name && *name && text_equal(name, seat->operator_name) &&
            event_keeps_rules(offer, KIND_ACT)) ||
           failf(error, ERROR_USAGE,
                 _("Say who keeps this machine with --operator NAME, in at most %d bytes. If the "
                   "circle lists its relay, use that relay's operator."),
                 ACT_OPERATOR_SIZE - 1);
}

bool task_witness(struct task *task, struct error *error)
{
    struct link link;
    struct seat seat = {0};
    if (!link_parse(&link, task->line.arguments[0], task->setup.allow_local, error) ||
        !read_seat(task, &seat, &link.pin.id, error) ||
        (!task_home_has_circle(task) && !enlist_home(&task->setup, &link, task->cancel, error)) ||
        !task_open_circle(task, error))
        return false;
    if (!pin_equal(&task->office->pin, &link.pin))
        return failf(error, ERROR_OTHER_CIRCLE,
                     _("%s belongs to %s, and a home signs for one circle. Use another --home."),
                     task->home->path, task->office->name);
    if (!enlist_offer(&task->setup, task->office, &seat, task->cancel, error))
        return false;
    json_put_text(&task->out, "key", key_hex(&seat.key).text);
    task_say(task, _("Verified %s up to block %lld, and offered to witness it with this key:"),
             task->office->name, (long long)books_tip(task->db, NEWEST).height);
    task_say(task, "%s", key_hex(&seat.key).text);
    task_say(task,
             _("Give it to a steward, for \"krog heart propose witnesses\". Back up %s/keys."),
             task->home->path);
    return task_host(task, error);
}

static void put_time(struct buf *out, const char *key, int64_t value)
{
    if (value > 0)
        json_put_int(out, key, value);
    else
        json_put_null(out, key);
}

static void show_witness(struct task *task, size_t place, const struct leaders *leaders,
                         const struct key *me, int64_t tip)
{
    const struct key *key = &task->office->signers[place];
    struct attendance seen = journal_attendance(task->db, key);
    int64_t held = key_equal(key, me) ? tip : max_int64(seen.voted_height, seen.held_height);
    int64_t lag = max_int64(tip - held, 0);
    bool is_barred = leaders->barred >> place & 1;
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "key", key_hex(key).text);
    json_put_text(&task->out, "operator", task->office->signer_operators[place]);
    json_put_bool(&task->out, "leads", place == leaders->first);
    json_put_bool(&task->out, "barred", is_barred);
    put_time(&task->out, "last_vote", seen.voted_height);
    put_time(&task->out, "last_seen", max_int64(seen.voted_at, seen.pinged_at));
    if (held > 0)
        json_put_int(&task->out, "lag", lag);
    else
        json_put_null(&task->out, "lag");
    json_close_object(&task->out);
    if (task->office->signer_count == 1)
        return;

    AUTO_FREE char *keeper = text_safe(task->office->signer_operators[place]);
    const char *mark = place == leaders->first ? _(" It leads.") : "";
    if (is_barred)
        mark = _(" It is barred from leading.");
    if (held == 0)
        task_say(task, _("  %s (%s) hasn't been heard.%s"), key_fingerprint(key).text, keeper,
                 mark);
    else if (seen.voted_height == 0)
        task_say(task, _("  %s (%s): no vote yet, lag %lld.%s"), key_fingerprint(key).text, keeper,
                 (long long)lag, mark);
    else
        task_say(task, _("  %s (%s): last vote on block %lld, lag %lld.%s"),
                 key_fingerprint(key).text, keeper, (long long)seen.voted_height, (long long)lag,
                 mark);
}

/* With the texts that were signed, so that anyone can check them. */
static void show_double_vote(struct task *task, const struct double_vote *pair)
{
    const struct slot *slot = &pair->slot;
    struct tag_text about = slot_text(slot);
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "key", key_hex(&pair->witness).text);
    json_put_text(&task->out, "slot", about.text);
    json_open_array(&task->out, "votes");
    for (size_t i = 0; i < ARRAY_LEN(pair->votes); i++) {
        AUTO_FREE char *text = vote_text(&task->office->pin.id, slot, &pair->votes[i]);
        json_open_object(&task->out, NULL);
        json_put_text(&task->out, "text", text);
        json_put_text(&task->out, "sig", signature_hex(&pair->votes[i].signature).text);
        json_close_object(&task->out);
    }
    json_close_array(&task->out);
    json_close_object(&task->out);
    task_say(task,
             _("Witness %s has voted in two ways on %s. Its key runs twice, or it lies: tell the "
               "stewards."),
             key_fingerprint(&pair->witness).text, about.text);
}

void task_show_witnesses(struct task *task)
{
    const struct office *office = task->office;
    struct key me = {0};
    bool has_key = keyset_witness_key(&me, task->home);
    struct state state = books_state(task->db);
    state.office = task->office;
    struct leaders leaders = rules_leaders(&state, NULL);
    size_t place = office_signer_index(office, &me);
    const char *role = place == leaders.first ? "leader" : "witness";
    json_put_text(&task->out, "key", has_key ? key_hex(&me).text : NULL);
    json_put_text(&task->out, "role", place < office->signer_count ? role : "candidate");
    if (has_key && place == office->signer_count)
        task_say(task, _("This home's key isn't in office. The stewards can vote it in: %s"),
                 key_hex(&me).text);
    else if (has_key && office_is_governed(office))
        task_say(task, _("This home witnesses with the key %s."), key_hex(&me).text);

    int64_t tip = books_tip(task->db, NEWEST).height;
    json_open_array(&task->out, "signers");
    for (size_t i = 0; i < office->signer_count; i++)
        show_witness(task, i, &leaders, &me, tip);
    json_close_array(&task->out);

    size_t count;
    AUTO_FREE struct double_vote *pairs = journal_double_votes(task->db, &count);
    json_open_array(&task->out, "double_votes");
    for (size_t i = 0; i < count; i++)
        show_double_vote(task, &pairs[i]);
    json_close_array(&task->out);
}
