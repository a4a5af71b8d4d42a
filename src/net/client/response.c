#include "net/client/response.h"

#include "base/memory.h"
#include "base/text.h"

void response_clear(struct response *response)
{
    buf_clear(&response->body);
    buf_clear(&response->headers);
    *response = (struct response){0};
}

static int add_to_headers(http_parser *parser, const char *bytes, size_t length, bool is_name)
{
    struct response *response = parser->data;
    if (response->stage != RESPONSE_HEAD)
        return 0;
    if (is_name != response->is_in_name)
        buf_add_char(&response->headers, is_name ? '\n' : ':');
    response->is_in_name = is_name;
    buf_add(&response->headers, bytes, length);
    return 0;
}

static int on_name(http_parser *parser, const char *bytes, size_t length)
{
    return add_to_headers(parser, bytes, length, true);
}

static int on_value(http_parser *parser, const char *bytes, size_t length)
{
    return add_to_headers(parser, bytes, length, false);
}

static int on_head(http_parser *parser)
{
    struct response *response = parser->data;
    response->stage = RESPONSE_BODY;
    response->status = parser->status_code;
    return 0;
}

/* Nonzero, which stops the parser, unless the body has room for so many more bytes. */
static int refuse_if_huge(struct response *response, uint64_t more)
{
    if (more > RESPONSE_BODY_MAX - response->body.length)
        response->stage = RESPONSE_HUGE;
    return response->stage == RESPONSE_HUGE;
}

static int on_chunk(http_parser *parser)
{
    return refuse_if_huge(parser->data, parser->content_length);
}

static int on_body(http_parser *parser, const char *bytes, size_t length)
{
    struct response *response = parser->data;
    if (refuse_if_huge(response, length))
        return 1;
    buf_add(&response->body, bytes, length);
    return 0;
}

static int on_whole(http_parser *parser)
{
    struct response *response = parser->data;
    response->stage = RESPONSE_WHOLE;
    response->keeps_alive = http_should_keep_alive(parser);
    http_parser_pause(parser, true);
    return 0;
}

size_t response_read(struct response *response, const char *bytes, size_t length)
{
    static const http_parser_settings callbacks = {.on_header_field = on_name,
                                                   .on_header_value = on_value,
                                                   .on_headers_complete = on_head,
                                                   .on_chunk_header = on_chunk,
                                                   .on_body = on_body,
                                                   .on_message_complete = on_whole};
    if (response->stage >= RESPONSE_WHOLE)
        return 0;
    if (!response->parser.data) {
        http_parser_init(&response->parser, HTTP_RESPONSE);
        response->parser.data = response;
    }
    size_t used = http_parser_execute(&response->parser, &callbacks, bytes, length);
    if (response->stage < RESPONSE_WHOLE && response->parser.http_errno != HPE_OK)
        response->stage = RESPONSE_MALFORMED;
    return min_size(used, length);
}

char *response_header(const struct response *response, const char *name)
{
    AUTO_FREE char *start = xasprintf("\n%s:", name);
    const char *line = strcasestr(buf_text(&response->headers), start);
    const char *value = line ? line + strlen(start) : "";
    AUTO_FREE char *padded = xstrndup(value, strcspn(value, "\n"));
    return text_trimmed(padded);
}
