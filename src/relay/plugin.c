#include "relay/plugin.h"

#include "base/json_write.h"
#include "base/text.h"
#include "net/socket/guard.h"

enum {
    IPV6_NETWORK_SIZE = 8,
    ID_LENGTH_MAX = 256
};

/* An import, a sync or a stream is the operator's own doing. */
static struct bearer bearer_of(const cJSON *request)
{
    const char *type = json_text(json_get(request, "sourceType"));
    const char *source = json_text(json_get(request, "sourceInfo"));
    struct bearer bearer = {.is_own = text_equal(type, "Import") || text_equal(type, "Sync") ||
                                      text_equal(type, "Stream") || text_equal(type, "Stored")};
    struct address address;
    if (source && address_parse(&address, source)) {
        struct digest hash =
            digest_of(address.bytes, address_is_ipv4(&address) ? ADDRESS_SIZE : IPV6_NETWORK_SIZE);
        memcpy(&bearer.client, hash.bytes, sizeof bearer.client);
    }
    return bearer;
}

static struct write_verdict judge(struct gate *gate, struct db *db, const cJSON *request,
                                  int64_t now)
{
    OWNED(event) *event = event_from_json(json_get(request, "event"));
    if (!event)
        return (struct write_verdict){.reason = "invalid: the write policy can't read it"};
    db_begin(db, DB_DURABLE);
    struct write_verdict verdict = gate_admit(gate, event, bearer_of(request), now);
    if (!db_commit(db, NULL))
        return (struct write_verdict){.reason = "error: the write policy can't use its database"};
    return verdict;
}

/*
 * strfry waits for an answer with the event's id, so that is sought even in a line that is no JSON.
 */
static void put_id(struct buf *out, const cJSON *request, const char *line, size_t length)
{
    static const char key[] = "\"id\":\"";
    const char *id = json_text(json_get(json_get(request, "event"), "id"));
    const char *found = id ? NULL : memmem(line, length, key, strlen(key));
    struct hex_text hex = {""};
    struct digest digest;
    if (found && (size_t)(line + length - found) >= strlen(key) + sizeof hex.text)
        memcpy(hex.text, found + strlen(key), sizeof hex.text - 1);
    if (!id || strlen(id) > ID_LENGTH_MAX)
        id = digest_from_hex(&digest, hex.text) ? hex.text : "";
    json_put_text(out, "id", id);
}

void plugin_answer(struct gate *gate, struct db *db, const char *line, size_t length, int64_t now,
                   struct buf *out)
{
    OWNED(cJSON) *request = length < PLUGIN_LINE_MAX ? json_parse(line, length) : NULL;
    struct write_verdict verdict = judge(gate, db, request, now);
    json_open_object(out, NULL);
    put_id(out, request, line, length);
    json_put_text(out, "action", verdict.type ? "accept" : "reject");
    json_put_text(out, "msg", verdict.type ? "" : verdict.reason);
    json_close_object(out);
}
