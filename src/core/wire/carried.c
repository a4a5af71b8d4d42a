#include "core/wire/carried.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "core/wire/envelope.h"

#include <stdio.h>
#include <string.h>

static const struct envelope envelope = {"krog-carried", 1};

static void circle_clear(struct carried_circle *circle)
{
    lineage_clear(&circle->lineage);
    if (circle->quote)
        event_free(circle->quote);
    for (size_t i = 0; i < circle->proof_count; i++)
        free(circle->proofs[i].json);
    free(circle->proofs);
}

void carried_clear(struct carried *carried)
{
    event_list_clear(&carried->unsigned_events);
    event_list_clear(&carried->signed_events);
    for (size_t i = 0; i < carried->circle_count; i++)
        circle_clear(&carried->circles[i]);
    free(carried->circles);
    *carried = (struct carried){0};
}

struct carried_circle *carried_add_circle(struct carried *carried)
{
    ARRAY_PUSH(carried->circles, carried->circle_count, (struct carried_circle){0});
    return &carried->circles[carried->circle_count - 1];
}

void carried_add_proof(struct carried_circle *circle, const struct key *key,
                       const struct proof *proof)
{
    SCOPED(buf) json = {0};
    json_put_proof(&json, NULL, proof);
    struct carried_proof kept = {*key, xstrdup(buf_text(&json))};
    ARRAY_PUSH(circle->proofs, circle->proof_count, kept);
}

enum proof_verdict carried_check_proof(const struct carried_proof *proof, const struct block *block,
                                       struct line *line)
{
    OWNED(cJSON) *json = json_parse(proof->json, strlen(proof->json));
    struct proof read;
    if (!proof_from_json(&read, json) || read.height != block->head.height)
        return PROOF_INVALID;
    *line = read.line;
    struct account account = account_of_key(&proof->key);
    return proof_check(&read, &account, &block->root);
}

static void put_circle(struct buf *out, const struct carried_circle *circle)
{
    json_open_object(out, NULL);
    json_put_lineage(out, &circle->lineage);
    if (circle->quote)
        json_put_event(out, "quote", circle->quote);
    json_open_array(out, "proofs");
    for (size_t i = 0; i < circle->proof_count; i++) {
        json_open_object(out, NULL);
        json_put_text(out, "key", key_hex(&circle->proofs[i].key).text);
        json_put_raw(out, "proof", circle->proofs[i].json);
        json_close_object(out);
    }
    json_close_array(out);
    json_close_object(out);
}

void carried_write(struct buf *out, const struct carried *carried)
{
    envelope_open(out, envelope);
    json_open_array(out, "unsigned");
    for (size_t i = 0; i < carried->unsigned_events.count; i++)
        json_put_unsigned_event(out, NULL, carried->unsigned_events.items[i]);
    json_close_array(out);
    json_put_event_list(out, "signed", &carried->signed_events);
    json_open_array(out, "circles");
    for (size_t i = 0; i < carried->circle_count; i++)
        put_circle(out, &carried->circles[i]);
    json_close_array(out);
    envelope_close(out);
}

static bool read_unsigned(struct event_list *events, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array) {
        struct event *event = event_from_unsigned_json(item);
        if (!event)
            return false;
        event_list_add(events, event);
        struct digest claimed;
        const cJSON *id = json_get(item, "id");
        if (id && !(digest_from_hex(&claimed, json_text(id)) && event_id_holds(event)))
            return false;
    }
    return cJSON_IsArray(array);
}

static bool read_proofs(struct carried_circle *circle, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array) {
        struct key key;
        struct proof proof;
        if (!key_from_hex(&key, json_text(json_get(item, "key"))) ||
            !proof_from_json(&proof, json_get(item, "proof")))
            return false;
        carried_add_proof(circle, &key, &proof);
    }
    return cJSON_IsArray(array);
}

static bool read_circles(struct carried *carried, const cJSON *array)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, array) {
        struct carried_circle *circle = carried_add_circle(carried);
        const cJSON *quote = json_get(item, "quote");
        circle->quote = event_from_json(quote);
        if ((quote && !circle->quote) || !lineage_from_json(&circle->lineage, item) ||
            !read_proofs(circle, json_get(item, "proofs")))
            return false;
    }
    return cJSON_IsArray(array) && carried->circle_count > 0;
}

static bool check_counts(size_t events, size_t circles, struct error *error)
{
    if (events <= CARRIED_EVENTS_MAX && circles <= CARRIED_CIRCLES_MAX)
        return true;
    return failf(error, ERROR_TOO_LARGE,
                 _("One trip takes at most %d payments, to %d circles. Split them."),
                 CARRIED_EVENTS_MAX, CARRIED_CIRCLES_MAX);
}

bool carried_parse(struct carried *carried, const char *text, size_t length, struct error *error)
{
    OWNED(cJSON) *json = envelope_parse(text, length);
    if (length == 0)
        return failf(error, ERROR_BAD_FILE,
                     _("The file is empty. See whether \"krog prepare\" refused, and why."));
    if (!envelope_names(json, envelope))
        return failf(error, ERROR_BAD_FILE,
                     _("That isn't a whole file from \"krog prepare\". Copy all of it again; what "
                       "is signed already goes to \"krog send\"."));
    const cJSON *to_sign = json_get(json, "unsigned");
    const cJSON *done = json_get(json, "signed");
    const cJSON *circles = json_get(json, "circles");
    size_t count = json_count(to_sign) + json_count(done);
    if (!envelope_check(json, envelope, error) || !check_counts(count, json_count(circles), error))
        return false;
    if (count == 0 || !read_unsigned(&carried->unsigned_events, to_sign) ||
        !event_list_from_json(&carried->signed_events, done) || !read_circles(carried, circles))
        return failf(error, ERROR_BAD_EVIDENCE,
                     _("The file was changed or damaged after it was prepared, so nothing was "
                       "signed. Prepare it again."));
    return true;
}

struct hex_text carried_code(const struct carried *carried)
{
    SCOPED(buf) ids = {0};
    for (size_t i = 0; i < carried->unsigned_events.count; i++)
        buf_add(&ids, &carried->unsigned_events.items[i]->id, DIGEST_SIZE);
    struct digest digest = digest_of(buf_text(&ids), ids.length);
    struct hex_text hex = digest_hex(&digest);
    struct hex_text code;
    snprintf(code.text, sizeof code.text, "%.4s %.4s %.4s %.4s", hex.text, hex.text + 4,
             hex.text + 8, hex.text + 12);
    return code;
}

void carried_write_signed(struct buf *out, const struct event_list *events)
{
    for (size_t i = 0; i < events->count; i++) {
        SCOPED(buf) line = {0};
        json_put_event(&line, NULL, events->items[i]);
        buf_addf(out, "%s\n", buf_text(&line));
    }
}

static bool is_blank(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] != ' ' && text[i] != '\t' && text[i] != '\r')
            return false;
    return true;
}

static bool add_signed(struct event_list *events, const cJSON *json)
{
    if (cJSON_IsArray(json))
        return event_list_from_json(events, json);
    struct event *event = event_from_json(json);
    if (event)
        event_list_add(events, event);
    return event != NULL;
}

static bool read_lines(struct event_list *events, const char *text, size_t length,
                       struct error *error)
{
    for (size_t start = 0, number = 1; start < length; number++) {
        const char *line = text + start;
        const char *end = memchr(line, '\n', length - start);
        size_t size = end ? (size_t)(end - line) : length - start;
        start += size + 1;
        if (is_blank(line, size))
            continue;
        OWNED(cJSON) *json = envelope_parse(line, size);
        if (!add_signed(events, json))
            return failf(error, ERROR_BAD_FILE,
                         _("Line %zu isn't a whole signed event, so nothing was sent. Copy all "
                           "that \"krog sign\" printed again."),
                         number);
        if (!check_counts(events->count, 0, error))
            return false;
    }
    return true;
}

bool carried_parse_signed(struct event_list *events, const char *text, size_t length,
                          struct error *error)
{
    OWNED(cJSON) *whole = envelope_parse(text, length);
    if (envelope_names(whole, envelope))
        return failf(error, ERROR_BAD_FILE,
                     _("That file isn't signed yet. Take it to \"krog sign\", and send what that "
                       "prints."));
    if (!add_signed(events, whole) && !read_lines(events, text, length, error))
        return false;
    if (events->count == 0)
        return failf(error, ERROR_BAD_FILE,
                     _("The file is empty, so nothing was sent. See whether \"krog sign\" "
                       "refused, and why."));
    return check_counts(events->count, 0, error);
}
