#include "net/client/response.h"

#include "base/hex.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    STATUS_FIRST = 100,
    STATUS_SUCCESS = 200,
    STATUS_NO_CONTENT = 204,
    STATUS_NOT_MODIFIED = 304,
    STATUS_LAST = 999,
    HEX = 16
};

void response_clear(struct response *response)
{
    buf_clear(&response->body);
    *response = (struct response){0};
}

static bool read_status(struct response *response, char *line)
{
    response->closes = text_starts_with(line, "HTTP/1.0 ");
    if (!response->closes && !text_starts_with(line, "HTTP/1.1 "))
        return false;
    char *code = line + strlen("HTTP/1.1 ");
    code[strcspn(code, " ")] = '\0';
    int64_t status;
    if (!text_to_int(code, STATUS_LAST, &status) || status < STATUS_FIRST)
        return false;
    response->status = (int)status;
    return true;
}

static bool read_header(struct response *response, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon)
        return false;
    *colon = '\0';
    const char *value = colon + 1 + strspn(colon + 1, " \t");
    if (strcasecmp(line, "Content-Length") == 0) {
        int64_t length;
        if (response->has_length || !text_to_int(value, INT64_MAX, &length))
            return false;
        response->has_length = true;
        response->owed = (size_t)min_int64(length, RESPONSE_BODY_MAX + 1);
    } else if (strcasecmp(line, "Transfer-Encoding") == 0) {
        return response->is_chunked = strcasecmp(value, "chunked") == 0;
    } else if (strcasecmp(line, "Connection") == 0) {
        response->closes |= strcasestr(value, "close") != NULL;
    } else if (strcasecmp(line, "Date") == 0) {
        struct http_date date;
        text_copy(date.text, sizeof date.text, value);
        response->date = clock_from_http(&date);
    } else if (strcasecmp(line, "Sec-WebSocket-Accept") == 0) {
        text_copy(response->websocket_proof, sizeof response->websocket_proof, value);
    }
    return true;
}

static enum response_stage after_head(struct response *response)
{
    if (response->status < STATUS_SUCCESS || response->status == STATUS_NO_CONTENT ||
        response->status == STATUS_NOT_MODIFIED)
        return RESPONSE_WHOLE;
    if (response->is_chunked)
        return RESPONSE_CHUNK_SIZE;
    response->closes |= !response->has_length;
    if (!response->has_length)
        return RESPONSE_UNCOUNTED;
    if (response->owed > RESPONSE_BODY_MAX)
        return RESPONSE_HUGE;
    return response->owed > 0 ? RESPONSE_COUNTED : RESPONSE_WHOLE;
}

static enum response_stage read_chunk_size(struct response *response, const char *line)
{
    const char *digit = line;
    for (response->owed = 0; hex_digit(*digit) >= 0; digit++) {
        response->owed = response->owed * HEX + (size_t)hex_digit(*digit);
        if (response->owed > RESPONSE_BODY_MAX - response->body.length)
            return RESPONSE_HUGE;
    }
    if (digit == line || (*digit && *digit != ';'))
        return RESPONSE_MALFORMED;
    return response->owed > 0 ? RESPONSE_CHUNK : RESPONSE_TRAILER;
}

static enum response_stage read_line(struct response *response, char *line)
{
    switch (response->stage) {
    case RESPONSE_CHUNK_SIZE:
        return read_chunk_size(response, line);
    case RESPONSE_CHUNK_END:
        return *line ? RESPONSE_MALFORMED : RESPONSE_CHUNK_SIZE;
    case RESPONSE_TRAILER:
        return *line ? RESPONSE_TRAILER : RESPONSE_WHOLE;
    default:
        if (response->status && !*line)
            return after_head(response);
        bool holds = response->status ? read_header(response, line) : read_status(response, line);
        return holds ? RESPONSE_HEAD : RESPONSE_MALFORMED;
    }
}

/* The head and the trailer share one limit, and what frames each chunk has it anew. */
static size_t take_line(struct response *response, const char *bytes, size_t length)
{
    size_t room = RESPONSE_HEAD_MAX - response->head_bytes;
    const char *end = memchr(bytes, '\n', min_size(length, room));
    if (!end) {
        if (length >= room)
            response->stage = RESPONSE_MALFORMED;
        return 0;
    }
    size_t used = (size_t)(end - bytes) + 1;
    while (end > bytes && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
        end--;
    AUTO_FREE char *line = xstrndup(bytes, (size_t)(end - bytes));
    response->stage = read_line(response, line);
    response->head_bytes = response->stage == RESPONSE_CHUNK ? 0 : response->head_bytes + used;
    return used;
}

static size_t take_body(struct response *response, const char *bytes, size_t length)
{
    if (response->stage != RESPONSE_UNCOUNTED) {
        length = min_size(length, response->owed);
        response->owed -= length;
        if (response->owed == 0)
            response->stage =
                response->stage == RESPONSE_CHUNK ? RESPONSE_CHUNK_END : RESPONSE_WHOLE;
    } else if (length > RESPONSE_BODY_MAX - response->body.length) {
        response->stage = RESPONSE_HUGE;
        return 0;
    }
    buf_add(&response->body, bytes, length);
    return length;
}

size_t response_read(struct response *response, const char *bytes, size_t length)
{
    size_t total = 0;
    for (size_t used = 1; used > 0 && total < length && response->stage < RESPONSE_WHOLE;) {
        bool is_body = response->stage == RESPONSE_COUNTED || response->stage == RESPONSE_CHUNK ||
                       response->stage == RESPONSE_UNCOUNTED;
        used = (is_body ? take_body : take_line)(response, bytes + total, length - total);
        total += used;
    }
    return total;
}
