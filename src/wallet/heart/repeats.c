#include "wallet/heart/repeats.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "reader/ask/call.h"
#include "wallet/heart/labels.h"
#include "wallet/home/dating.h"
#include "wallet/pay/order.h"

/* What an act says, without who says it or when. A project is its proposer's, and has a title. */
static struct digest likeness(const struct act *act, const char *title)
{
    struct act bare = *act;
    bare.created_at = bare.asked_at = 1;
    bare.expires = 2;
    bare.salt = (struct salt){0};
    bare.proof = (struct signature){0};
    if (act->type != ACT_PROJECT)
        bare.author = (struct key){0};
    OWNED(event) *event = act_to_event(&bare);
    return digest_of_fields(digest_hex(&event->id).text, act->type == ACT_PROJECT ? title : "",
                            NULL);
}

void repeats_record(struct wallet *wallet, const struct event_list *events)
{
    struct act act;
    struct title title = {0};
    if (!act_from_event(&act, events->items[0]))
        return;
    if (events->count > 1 && title_from_event(&title, events->items[1]))
        project_set_title(wallet, &act.id, title.text);
    SCOPED(buf) json = {0};
    json_put_event_list(&json, NULL, events);
    struct digest like = likeness(&act, title.text);
    db_run(wallet->db, "INSERT OR IGNORE INTO acts VALUES (?1, ?2, ?3, ?4, 0)", db_digest(&act.id),
           db_text(json.data), db_digest(&like),
           db_blob(act.type == ACT_PROJECT_PAY ? act.salt.bytes : NULL, SALT_SIZE));
}

void repeats_note_booked(struct wallet *wallet, const struct digest *act)
{
    db_run(wallet->db, "UPDATE acts SET stored_at = ?2 WHERE id = ?1 AND stored_at = 0",
           db_digest(act), db_int(clock_now()));
}

bool act_is_dead(const struct act *act, const struct heart *heart)
{
    if (act->type == ACT_LEAVE || state_act_height(&heart->state, &act->id) > 0)
        return false;
    if (act->type == ACT_PROJECT_PAY &&
        heart_project_payment(&heart->state, &act->subject, &act->salt).height > 0)
        return true;
    return act->expires > 0 && heart->at > act->expires;
}

/* The stored acts that have the intent's token, or without one its likeness; the newest first. */
static struct rows stored_rows(const struct intent *intent, struct wallet *wallet)
{
    struct digest like = likeness(&intent->act, intent->text);
    return intent->has_salt
               ? db_query(wallet->db,
                          "SELECT event, stored_at FROM acts WHERE salt = ?1 ORDER BY rowid DESC",
                          db_blob(intent->act.salt.bytes, SALT_SIZE))
               : db_query(wallet->db,
                          "SELECT event, stored_at FROM acts WHERE likeness = ?1"
                          " ORDER BY rowid DESC",
                          db_digest(&like));
}

static bool read_row(struct event_list *events, struct act *act, const struct rows *rows)
{
    OWNED(cJSON) *json = json_parse(rows_text(rows, 0), strlen(rows_text(rows, 0)));
    return event_list_from_json(events, json) && events->count > 0 &&
           act_from_event(act, events->items[0]);
}

static bool is_open(const struct act *act, const struct heart *heart)
{
    return state_act_height(&heart->state, &act->id) == 0 && !act_is_dead(act, heart);
}

static struct event *find_overdue(const struct intent *intent, struct wallet *wallet,
                                  const struct heart *heart)
{
    SCOPED(rows) rows = stored_rows(intent, wallet);
    while (rows_next(&rows)) {
        SCOPED(event_list) events = {0};
        struct act act;
        if (read_row(&events, &act, &rows) && is_open(&act, heart) &&
            act.expires < dating_now((struct dating){intent->node_epoch_ms}) - 1)
            return event_copy(events.items[0]);
    }
    return NULL;
}

bool repeats_settle(const struct intent *intent, struct wallet *wallet, struct heart *heart,
                    struct patience patience, struct error *error)
{
    OWNED(event) *overdue =
        intent->act.type == ACT_PROJECT_PAY ? find_overdue(intent, wallet, heart) : NULL;
    SCOPED(api_answer) answer = {0};
    if (!overdue || !call_node(wallet->own_reader, &(struct api_request){API_ACT, .event = overdue},
                               patience_share(patience, STEP_MS), &answer, NULL))
        return true;
    heart_clear(heart);
    *heart = heart_read(wallet, patience);
    return heart->is_complete || fail_as(error, &heart->why);
}

static bool is_like(const struct act *act, const char *title, const struct intent *intent)
{
    struct digest first = likeness(act, title);
    struct digest second = likeness(&intent->act, intent->text);
    return digest_equal(&first, &second);
}

static bool take_for_token(struct event_list *earlier, const struct event *event,
                           const struct intent *intent, struct error *error)
{
    struct act act;
    if (!event || !act_from_event(&act, event))
        return fail(error, ERROR_STORAGE);
    if (!is_like(&act, "", intent))
        return fail(error, ERROR_TOKEN_REUSED);
    event_list_add(earlier, event_copy(event));
    return true;
}

static bool check_token(struct event_list *earlier, const struct intent *intent,
                        struct wallet *wallet, const struct heart *heart, struct error *error)
{
    size_t count;
    AUTO_FREE struct heart_project *projects = heart_projects(&heart->state, &count);
    for (size_t i = 0; i < count; i++) {
        struct booked paid =
            heart_project_payment(&heart->state, &projects[i].id, &intent->act.salt);
        if (paid.height == 0)
            continue;
        OWNED(block) *block = reader_block(wallet->own_reader, paid.height);
        const struct event *event = NULL;
        for (size_t j = 0; block && j < block->entry_count; j++)
            if (block->entries[j].act && digest_equal(&block->entries[j].act->id, &paid.id))
                event = block->entries[j].act_event;
        /* Another lead may have copied the salt, which says nothing of this token. */
        if (!event || key_equal(&event->author, &wallet->key))
            return take_for_token(earlier, event, intent, error);
    }
    SCOPED(rows) rows = stored_rows(intent, wallet);
    while (rows_next(&rows)) {
        SCOPED(event_list) events = {0};
        struct act act;
        if (read_row(&events, &act, &rows) && !act_is_dead(&act, heart))
            return take_for_token(earlier, events.items[0], intent, error);
    }
    return true;
}

/* By any copy of this wallet. */
static bool was_just_paid(const struct intent *intent, struct wallet *wallet,
                          const struct heart *heart)
{
    int64_t since = dating_now((struct dating){intent->node_epoch_ms}) - REPEAT_WINDOW_S;
    for (int64_t height = heart->state.tip.height; height > 0;) {
        OWNED(block) *block = reader_block(wallet->own_reader, height);
        if (!block || block->at < since)
            break;
        for (size_t i = 0; i < block->entry_count; i++)
            if (block->entries[i].type == ENTRY_PROJECT_PAY &&
                is_like(block->entries[i].act, "", intent))
                return true;
        height = block_line(block, &ACCOUNT_ORIGIN)->prev;
    }
    return false;
}

/* The two minutes count from when this home learned that one was paid, as for a note. */
static bool check_payment(const struct intent *intent, struct wallet *wallet,
                          const struct heart *heart, struct error *error)
{
    bool repeats = was_just_paid(intent, wallet, heart);
    SCOPED(rows) rows = stored_rows(intent, wallet);
    while (rows_next(&rows)) {
        SCOPED(event_list) events = {0};
        struct act act;
        if (!read_row(&events, &act, &rows))
            continue;
        int64_t learned_at = rows_int(&rows, 1);
        bool is_news = learned_at == 0 && state_act_height(&heart->state, &act.id) > 0;
        if (is_news)
            repeats_note_booked(wallet, &act.id);
        repeats |= is_news || learned_at >= clock_now() - REPEAT_WINDOW_S || is_open(&act, heart);
    }
    return !repeats ||
           failf(error, ERROR_REPEAT,
                 _("The same was just paid from this project, or is still on its way. Look at "
                   "\"krog projects\"; to pay it a second time, add --again."));
}

static bool check_agenda(const struct intent *intent, struct wallet *wallet,
                         const struct heart *heart, struct error *error)
{
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&heart->state, &count);
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal proposal;
        if (agenda[i].type == intent->act.type &&
            heart_proposal(&proposal, &heart->state, &agenda[i].id) &&
            is_like(&proposal.act, project_title(wallet, &agenda[i].id).text, intent))
            return failf(error, ERROR_REPEAT,
                         _("The same is proposed already, as %.8s. To propose it a second time, "
                           "add --again."),
                         digest_hex(&agenda[i].id).text);
    }
    return true;
}

bool repeats_check(struct event_list *earlier, const struct intent *intent, struct wallet *wallet,
                   const struct heart *heart, struct error *error)
{
    if (intent->has_salt)
        return check_token(earlier, intent, wallet, heart, error) && db_check(wallet->db, error);
    if (intent->again)
        return true;
    if (intent->act.type == ACT_PROJECT_PAY)
        return check_payment(intent, wallet, heart, error) && db_check(wallet->db, error);
    if (!act_is_proposal(intent->act.type))
        return true;
    if (!check_agenda(intent, wallet, heart, error))
        return false;
    /* One that waits on the relays would be booked beside a new one. */
    int64_t now = max_int64(dating_now((struct dating){intent->node_epoch_ms}), heart->at);
    SCOPED(rows) rows = stored_rows(intent, wallet);
    while (earlier->count == 0 && rows_next(&rows)) {
        struct act act;
        if (!read_row(earlier, &act, &rows) || heart_try(&heart->state, &act, now))
            event_list_clear(earlier);
    }
    return true;
}
