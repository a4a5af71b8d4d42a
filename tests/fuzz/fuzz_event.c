/* An event, which is then signed anew and given to the reader of every kind but the block. */
#include "core/ledger/act.h"
#include "core/ledger/quote.h"
#include "core/ledger/snapshot.h"
#include "core/wire/directory.h"
#include "core/wire/home_record.h"
#include "core/wire/record.h"
#include "core/wire/statement.h"
#include "fuzz/fuzz.h"
#include "fuzz/valley.h"

static void write_and_read(const struct event *event)
{
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, event);
    INSIST(text.length == event_size(event));
    OWNED(event) *again = event_parse(text.data, text.length);
    INSIST(again && text_equal(again->content, event->content));
    for (size_t i = 0; i < event->tag_count; i++)
        INSIST(tag_equal(&again->tags[i], &event->tags[i]));
}

static void read_unsigned(const struct event *event, const struct office *office)
{
    struct note note;
    if (note_from_event(&note, event, NULL)) {
        OWNED(event) *written = note_to_event(&note);
        INSIST(event_size(written) == event_size(event) && event_size(event) <= NOTE_SIZE_MAX);
    }
    struct profile profile;
    if (profile_from_event(&profile, event)) {
        INSIST(text_is_utf8(profile.name, strlen(profile.name)) && value_is_plain(profile.name));
        event_free(profile_to_event(&event->author, profile.name, event, 0));
    }
    struct home_record home;
    if (home_record_from_event(&home, event))
        home_record_is_attested(&home, office);
    struct statement statement;
    if (statement_from_event(&statement, event, &office->pin.id))
        INSIST(statement.heights[0] > 0 && statement.heights[1] > 0);
    act_is_join(event, &office->pin.id);
}

static void read_chunk(const struct event *event, const struct office *office)
{
    struct seal seal = {.chunk_count = 1};
    INSIST(day_parse(&seal.name.day, "2026-12-23"));
    OWNED(snapshot) *snapshot = snapshot_new(&seal, office);
    snapshot_add(snapshot, event);
    INSIST(!snapshot_tree(snapshot, NULL));
}

static void read_signed(const struct event *event, const struct office *office)
{
    struct quote quote;
    struct seal seal;
    struct hints hints;
    struct key key;
    if (event->kind == KIND_QUOTE && quote_verify(&quote, event, office, NULL))
        INSIST(quote.created_at < quote.expires);
    if (seal_claimed_height(event) > 0 && seal_verify(&seal, event, office))
        INSIST(seal.last_height == seal_claimed_height(event));
    if (head_circle_key(&key, event, &office->pin))
        INSIST(event->kind == KIND_HEAD);
    if (record_holds(event, office))
        INSIST(directory_circle_relays(&hints, event, &office->pin, &office->circle_key));
    if (event->kind == KIND_ACT && act_is_found(event, &event->id, &key))
        INSIST(!act_is_join(event, &office->pin.id));
    if (directory_relays(&hints, event, &event->author))
        INSIST(hints.count > 0);
    read_chunk(event, office);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct valley *valley = valley_once();
    OWNED(event) *event = event_parse((const char *)data, size);
    if (!event)
        return 0;
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    OWNED(event) *by_tree = event_from_json(json);
    INSIST(!json || (by_tree && event_equal(event, by_tree)));
    write_and_read(event);
    read_unsigned(event, valley->replay.office);
    const struct signer *signer =
        event->kind == KIND_RECORD ? valley->circle : valley->witnesses[0];
    event->author = *signer_key(signer);
    signer_sign_event(signer, event);
    read_signed(event, valley->replay.office);
    return 0;
}
