#include "core/wire/envelope.h"

#include "base/encoding.h"
#include "base/json_write.h"
#include "base/text.h"

void envelope_open(struct buf *out, struct envelope envelope)
{
    json_open_object(out, NULL);
    json_put_text(out, "format", envelope.format);
    json_put_int(out, "version", envelope.version);
}

void envelope_close(struct buf *out)
{
    json_close_object(out);
    buf_add_char(out, '\n');
}

cJSON *envelope_parse(const char *text, size_t length)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (length >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0)
        return json_parse(text + mark, length - mark);
    return json_parse(text, length);
}

bool envelope_names(const cJSON *json, struct envelope envelope)
{
    return text_equal(json_text(json_get(json, "format")), envelope.format);
}

bool envelope_check(const cJSON *json, struct envelope envelope, struct error *error)
{
    int64_t version = 0;
    if (!envelope_names(json, envelope) || !json_int(json_get(json, "version"), &version) ||
        version == 0)
        return fail(error, ERROR_BAD_FILE);
    return version <= envelope.version || fail(error, ERROR_NEWER_FORMAT);
}
