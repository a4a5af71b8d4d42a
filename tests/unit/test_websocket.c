/* The WebSocket client, from bytes to bytes. */
#include "base/memory.h"
#include "base/text.h"
#include "net/websocket.h"
#include "support/puppet.h"
#include "support/unit.h"

#define BYTES(literal) literal, sizeof(literal) - 1

struct client {
    struct websocket websocket;
    struct buf heard; /* each message, and "|" after it */
};

static void client_clear(struct client *client)
{
    websocket_clear(&client->websocket);
    buf_clear(&client->heard);
}

static void hear(void *heard, const char *piece, size_t length, bool is_last)
{
    buf_add(heard, piece, length);
    if (is_last)
        buf_add_char(heard, '|');
}

/* Answers the upgrade with this head, in which the right value follows `before_accept`. */
static enum fault answer(struct client *client, const char *before_accept)
{
    client->websocket = (struct websocket){.read = hear, .owner = &client->heard};
    websocket_start(&client->websocket, "one.test", "/a?b");
    SCOPED(buf) request = websocket_take_output(&client->websocket);
    assert_true(text_starts_with(request.data, "GET /a?b HTTP/1.1\r\nHost: one.test\r\n"));
    AUTO_FREE char *head = xasprintf("%s%s\r\n\r\n", before_accept, client->websocket.accept);
    return websocket_receive(&client->websocket, head, strlen(head));
}

static void open_client(struct client *client)
{
    assert_int_equal(answer(client, "HTTP/1.1 101 Go\r\nsec-websocket-accept:\t "), FAULT_NONE);
    assert_true(client->websocket.is_open);
}

static enum fault fault_of_head(const char *before_accept)
{
    SCOPED(client) client = {0};
    return answer(&client, before_accept);
}

static enum fault fault_of_frames(const char *bytes, size_t length)
{
    SCOPED(client) client = {0};
    open_client(&client);
    return websocket_receive(&client.websocket, bytes, length);
}

TEST(only_the_right_answer_opens_it)
{
    assert_int_equal(fault_of_head("HTTP/1.1 101\r\nSec-WebSocket-Accept: x"), FAULT_PROTOCOL);
    assert_int_equal(fault_of_head("HTTP/1.1 101\r\nOther: "), FAULT_PROTOCOL);
    assert_int_equal(fault_of_head("HTTP/1.1 200\r\nSec-WebSocket-Accept: "), FAULT_PROTOCOL);
    assert_int_equal(fault_of_head("HTTP/1.0 429 Wait\r\nOther: "), FAULT_BUSY);
    AUTO_FREE char *endless =
        xasprintf("HTTP/1.1 101%*s\r\nSec-WebSocket-Accept: ", WEBSOCKET_HEAD_MAX, "");
    assert_int_equal(fault_of_head(endless), FAULT_PROTOCOL);
}

TEST(messages_are_the_same_wherever_the_bytes_are_cut)
{
    SCOPED(buf) bytes = {0};
    SCOPED(buf) expected = {0};
    static const int lengths[] = {0, 1, 125, 126, UINT16_MAX, UINT16_MAX + 1};
    for (size_t i = 0; i < ARRAY_LEN(lengths); i++) {
        AUTO_FREE char *text = xasprintf("%*s", lengths[i], "");
        frame_add(&bytes, OPCODE_TEXT, false, text, strlen(text));
        buf_addf(&expected, "%s|", text);
    }
    frame_add(&bytes, OPCODE_TEXT_START, false, BYTES("ab"));
    frame_add(&bytes, OPCODE_PONG, false, BYTES("unasked"));
    frame_add(&bytes, OPCODE_END, false, BYTES(""));
    buf_add_text(&expected, "ab|");

    for (size_t step = 1; step < 2 * bytes.length; step += step / 2 + 1) {
        SCOPED(client) client = {0};
        open_client(&client);
        for (size_t at = 0; at < bytes.length; at += step)
            assert_int_equal(websocket_receive(&client.websocket, bytes.data + at,
                                               min_size(step, bytes.length - at)),
                             FAULT_NONE);
        assert_string_equal(client.heard.data, expected.data);
        assert_false(websocket_has_output(&client.websocket));
    }
}

TEST(of_waiting_pings_the_last_is_answered)
{
    SCOPED(client) client = {0};
    open_client(&client);
    assert_int_equal(websocket_receive(&client.websocket, BYTES("\x89\x00\x89\2hi\x89\1z")),
                     FAULT_NONE);
    SCOPED(buf) pong = websocket_take_output(&client.websocket);
    assert_int_equal(pong.length, 7);
    assert_memory_equal(pong.data, "\x8a\x81", 2);
    assert_int_equal(pong.data[6] ^ pong.data[2], 'z');
}

TEST(a_frame_against_the_rules_ends_it)
{
    assert_int_equal(fault_of_frames(BYTES("\x81\x81")), FAULT_PROTOCOL);         /* masked */
    assert_int_equal(fault_of_frames(BYTES("\xc1\x01")), FAULT_PROTOCOL);         /* compressed */
    assert_int_equal(fault_of_frames(BYTES("\x80\x00")), FAULT_PROTOCOL);         /* a lone end */
    assert_int_equal(fault_of_frames(BYTES("\x01\x00\x81\x00")), FAULT_PROTOCOL); /* two starts */
    assert_int_equal(fault_of_frames(BYTES("\x09\x00")), FAULT_PROTOCOL);         /* half a ping */
    assert_int_equal(fault_of_frames(BYTES("\x89\x7e\x00\x7e")), FAULT_PROTOCOL); /* a long one */
    assert_int_equal(fault_of_frames(BYTES("\x88\x00")), FAULT_DROPPED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_right_answer_opens_it),
        cmocka_unit_test(messages_are_the_same_wherever_the_bytes_are_cut),
        cmocka_unit_test(of_waiting_pings_the_last_is_answered),
        cmocka_unit_test(a_frame_against_the_rules_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
