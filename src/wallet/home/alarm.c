#include "wallet/home/alarm.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "core/wire/envelope.h"
#include "core/wire/query.h"
#include "keys/signer.h"
#include "reader/prove/relays.h"
#include "wallet/home/circle.h"
#include "wallet/home/schema.h"

static const struct envelope fork_file = {"krog-fork", 1};

void alarm_clear(struct alarm *alarm)
{
    fork_clear(&alarm->fork);
    *alarm = (struct alarm){0};
}

static bool read_alarm(struct reader *reader, struct alarm *alarm, struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    alarm_clear(alarm);
    alarm->circle = evidence->pin.id;
    if (forks_first(evidence, &alarm->fork))
        alarm->state = forks_alarm(evidence);
    return db_check(evidence->db, error);
}

bool alarm_read(struct wallet *wallet, struct alarm *alarm, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    return reader && read_alarm(reader, alarm, error);
}

static bool read_existing(struct wallet *wallet, struct alarm *alarm, struct error *error)
{
    if (!alarm_read(wallet, alarm, error))
        return false;
    return alarm->state != ALARM_NONE ||
           failf(error, ERROR_NOT_FOUND, _("This circle has no fork on record."));
}

/* Block 1 and the roles blocks below the fork, which say whose signatures count. */
static void put_offices(struct buf *file, struct evidence *evidence, const struct statement *blocks)
{
    int64_t top = max_int64(blocks->heights[0], blocks->heights[1]);
    int64_t height = 1;
    json_open_array(file, "offices");
    do {
        OWNED(event) *event = evidence_event(evidence, height);
        if (event)
            json_put_event(file, NULL, event);
        height = evidence_next_office(evidence, height);
    } while (height > 0 && height < top);
    json_close_array(file);
}

static void put_evidence(struct buf *out, struct wallet *wallet, const struct fork *fork)
{
    put_offices(out, reader_evidence(wallet->own_reader), &fork->blocks);
    json_open_array(out, "blocks");
    for (size_t i = 0; i < ARRAY_LEN(fork->events); i++)
        json_put_event(out, NULL, fork->events[i]);
    json_close_array(out);
}

bool alarm_export(struct wallet *wallet, struct buf *file, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!read_existing(wallet, &alarm, error))
        return false;
    struct link link = circle_link(wallet);
    AUTO_FREE char *text = link_text(&link);
    envelope_open(file, fork_file);
    json_put_text(file, "link", text);
    put_evidence(file, wallet, &alarm.fork);
    envelope_close(file);
    return db_check(wallet->db, error);
}

bool alarm_back_up(struct wallet *wallet, struct buf *out, const char *key, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!alarm_read(wallet, &alarm, error))
        return false;
    if (alarm.state == ALARM_NONE)
        return true;
    json_open_object(out, key);
    put_evidence(out, wallet, &alarm.fork);
    json_close_object(out);
    return true;
}

static bool read_header(const cJSON *json, struct link *link, struct error *error)
{
    if (!envelope_check(json, fork_file, error))
        return false;
    /* Its hints are never connected to, so they may be local. */
    const char *text = json_text(json_get(json, "link"));
    return (text && link_parse(link, text, true, NULL)) || fail(error, ERROR_BAD_FILE);
}

static bool take_blocks(struct reader *reader, const cJSON *blocks, struct error *error)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, blocks) {
        OWNED(event) *event = event_from_json(item);
        enum block_verdict verdict;
        struct error why = {0};
        if (!event)
            return fail(error, ERROR_BAD_EVIDENCE);
        if (!reader_take(reader, event, &verdict, &why) && why.code == ERROR_STORAGE)
            return fail_as(error, &why);
    }
    return true;
}

static bool take_evidence(struct reader *reader, const cJSON *json, struct alarm *alarm,
                          struct error *error)
{
    if (!take_blocks(reader, json_get(json, "offices"), error) ||
        !take_blocks(reader, json_get(json, "blocks"), error) || !read_alarm(reader, alarm, error))
        return false;
    if (alarm->state == ALARM_NONE)
        return failf(error, ERROR_BAD_EVIDENCE,
                     _("The file shows no fork: its blocks agree, or aren't signed by the "
                       "witnesses in office."));
    return true;
}

static bool take_into(struct db *db, const struct link *link, const cJSON *json,
                      struct alarm *alarm, struct error *error)
{
    OWNED(reader) *reader = reader_new(&(struct reader_setup){.db = db, .link = link}, error);
    return reader && take_evidence(reader, json, alarm, error);
}

bool alarm_restore(struct db *db, const struct link *link, const cJSON *json, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    return take_into(db, link, json, &alarm, error);
}

/* Retired witnesses can sign anything, and a file can leave out the block that retired them. */
static bool check_at_home(struct wallet *wallet, const cJSON *json, struct patience patience,
                          struct alarm *alarm, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    struct error why = {0};
    if (wallet->net && !reader_discover(reader, patience, &why) && why.code != ERROR_FORK)
        return fail_as(error, &why);
    return take_evidence(reader, json, alarm, error);
}

bool alarm_check(struct wallet *wallet, const struct buf *file, struct patience patience,
                 struct alarm *alarm, struct error *error)
{
    OWNED(cJSON) *json = envelope_parse(buf_text(file), file->length);
    struct link link;
    OWNED(db) *scratch = read_header(json, &link, error) ? schema_open(":memory:", error) : NULL;
    if (!scratch || !take_into(scratch, &link, json, alarm, error))
        return false;
    bool is_own = wallet->has_circle && pin_equal(&link.pin, &wallet->link.pin);
    return !is_own || check_at_home(wallet, json, patience, alarm, error);
}

/* A relay's OK may be for an event that it threw away. */
static bool read_back(struct reader *reader, const struct event *event, struct patience patience,
                      struct error *error)
{
    SCOPED(filter) filter = query_event(&event->id);
    SCOPED(event_list) found = {0};
    bool answered = relays_query(reader, &filter, 1, patience, &found, error);
    return found.count > 0 || (answered && fail(error, ERROR_NOT_PUBLISHED));
}

bool alarm_publish(struct wallet *wallet, struct patience patience, size_t *accepted,
                   struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!read_existing(wallet, &alarm, error))
        return false;
    struct reader *reader = wallet->own_reader;
    /* A statement only says where to look, so both blocks must be there to find. */
    for (size_t i = 0; i < ARRAY_LEN(alarm.fork.events); i++)
        if (!relays_publish(reader, alarm.fork.events[i], patience_within(patience, STEP_MS), NULL,
                            error))
            return false;

    OWNED(signer) *signer = signer_generate(NULL);
    OWNED(event) *statement =
        statement_to_event(&alarm.fork.blocks, &alarm.circle, signer_key(signer), clock_now());
    signer_sign_event(signer, statement);
    if (!relays_publish(reader, statement, patience_within(patience, STEP_MS), accepted, error) ||
        !read_back(reader, statement, patience, error))
        return false;
    forks_mark_published(reader_evidence(reader), &alarm.fork);
    return db_check(wallet->db, error);
}

bool alarm_dismiss(struct wallet *wallet, struct error *error)
{
    SCOPED(alarm) alarm = {0};
    if (!read_existing(wallet, &alarm, error))
        return false;
    db_begin(wallet->db, DB_DURABLE);
    forks_dismiss(reader_evidence(wallet->own_reader));
    return db_commit(wallet->db, error);
}
