/* The server, with the test as its clients. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "net/server/server.h"
#include "support/puppet.h"
#include "support/unit.h"

#include <unistd.h>

#define POST "POST /echo HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"
#define GET "GET /echo?a=1 HTTP/1.1\r\n\r\n"
#define PARK "POST /park HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"

/* Echoes a body or the parameter `a`, and hands the replies of /park to the test. */
struct stage {
    struct server *server;
    uint16_t port;
    int parked[2];
};

static void on_request(void *context, const struct http_request *request, struct reply *reply)
{
    const struct stage *stage = context;
    char value[8];
    enum cost cost = text_equal(request->path, "/full")    ? COST_FULL
                     : text_equal(request->path, "/light") ? COST_LIGHT
                                                           : COST_NONE;
    if (!reply_afford(reply, cost))
        reply_send(reply, 429, "{}");
    else if (text_equal(request->path, "/park"))
        assert_int_equal(write(stage->parked[1], &reply, sizeof reply), sizeof reply);
    else if (request->method == HTTP_POST)
        reply_send(reply, 200, request->body);
    else if (http_parameter(request, "a", value, sizeof value))
        reply_send(reply, 200, value);
    else
        reply_send(reply, 404, "{}");
}

static void *on_opened(void *context, struct peer *peer)
{
    (void)context;
    return peer;
}

static void echo_thrice(void *session, const char *text, size_t length)
{
    for (size_t i = 0; i < 3; i++)
        peer_send(session, text, length);
}

static void ignore(void *session)
{
    (void)session;
}

static void stage_start(struct stage *stage, struct server_limits limits)
{
    assert_int_equal(pipe(stage->parked), 0);
    stage->server = server_new(
        &(struct server_setup){
            "127.0.0.1",
            0,
            limits,
            on_request,
            stage,
            {.opened = on_opened, .message = echo_thrice, .drained = ignore, .closed = ignore},
            false},
        NULL);
    assert_non_null(stage->server);
    stage->port = server_port(stage->server);
}

static void stage_clear(struct stage *stage)
{
    if (stage->server)
        server_free(stage->server);
    close(stage->parked[0]);
    close(stage->parked[1]);
}

static struct reply *take_parked(const struct stage *stage)
{
    struct reply *reply = NULL;
    assert_true(patience_wait(patience_for(PUPPET_PATIENCE_MS, NULL), stage->parked[0]));
    assert_int_equal(read(stage->parked[0], &reply, sizeof reply), sizeof reply);
    return reply;
}

static int ask(struct talk *talk, const char *request)
{
    talk_say(talk, "%s", request);
    return talk_read_response(talk);
}

TEST(one_connection_carries_many_requests)
{
    SCOPED(stage) stage = {0};
    stage_start(&stage, server_usual_limits());
    SCOPED(talk) talk = talk_connect(stage.port);
    assert_int_equal(ask(&talk, POST), 200);
    assert_string_equal(talk.heard.data, "{}");
    /* From 4.4 the library picks a vhost by this header, and may pick one of its own. */
    assert_int_equal(ask(&talk, "GET /?a=1 HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"), 200);
    assert_int_equal(ask(&talk, "GET /?ab=1&a=x%3A%26y HTTP/1.1\r\n\r\n"), 200);
    assert_string_equal(talk.heard.data, "x:&y");
    assert_int_equal(ask(&talk, "GET /?a=1&a=2 HTTP/1.1\r\n\r\n"), 404);
    assert_int_equal(ask(&talk, "GET /?a=12345678 HTTP/1.1\r\n\r\n"), 404);
    assert_int_equal(ask(&talk, "POST / HTTP/1.1\r\nContent-Length: 0\r\n\r\n"), 200);
    assert_int_equal(ask(&talk, "GET /?a=1 HTTP/1.1\r\nConnection: close\r\n\r\n"), 200);
    assert_true(talk_ends(&talk));
}

TEST(hundreds_of_parked_requests_each_get_their_own_answer)
{
    SCOPED(stage) stage = {0};
    stage_start(&stage, server_usual_limits());
    struct talk talks[300];
    struct reply *replies[ARRAY_LEN(talks)];
    for (size_t i = 0; i < ARRAY_LEN(talks); i++) {
        talks[i] = talk_connect(stage.port);
        talk_say(&talks[i], i % 2 ? PARK : "GET /park HTTP/1.1\r\n\r\n");
        replies[i] = take_parked(&stage);
    }
    for (size_t i = ARRAY_LEN(talks); i-- > 0;)
        reply_send(replies[i], 200 + (int)i, "{}");
    for (size_t i = 0; i < ARRAY_LEN(talks); i++) {
        assert_int_equal(talk_read_response(&talks[i]), 200 + i);
        talk_clear(&talks[i]);
    }
}

TEST(a_reply_may_outlive_its_client_its_deadline_and_the_server)
{
    struct server_limits limits = server_usual_limits();
    limits.answer_s = 1;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) gone = talk_connect(stage.port);
    talk_say(&gone, PARK);
    struct reply *orphan = take_parked(&stage);
    talk_clear(&gone);
    reply_send(orphan, 200, "{}");

    SCOPED(talk) talk = talk_connect(stage.port);
    assert_int_equal(ask(&talk, PARK), 503);
    reply_send(take_parked(&stage), 201, "{}");
    talk_say(&talk, PARK);
    struct reply *last = take_parked(&stage);
    server_free(TAKE(stage.server));
    reply_send(last, 202, "{}");
    assert_true(talk_ends(&talk));
}

TEST(malformed_requests_are_refused_at_once)
{
    static const struct {
        const char *request;
        int status;
    } cases[] = {
        {"POST / HTTP/1.1\r\n\r\n", 411},
        {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n", 411},
        {"POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n{", 413},
        {"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400},
        {"POST / HTTP/1.1\r\nContent-Length: x\r\n\r\n", 400},
        {"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 400},
        {"GET / HTTP/1.1\r\nContent-Length: 1\r\n\r\nx", 400},
        {"DELETE / HTTP/1.1\r\n\r\n", 405},
    };
    SCOPED(stage) stage = {0};
    stage_start(&stage, server_usual_limits());
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(talk) talk = talk_connect(stage.port);
        talk_say(&talk, "%s", cases[i].request);
        const char *head = talk_read_head(&talk);
        /* Newer versions of the library refuse some of them before we see them. */
        if (text_starts_with(head, "HTTP/1.0 4"))
            continue;
        AUTO_FREE char *first = xasprintf("HTTP/1.1 %d ", cases[i].status);
        assert_true(text_starts_with(head, first));
        static const char refusal[] = "{\"error\":\"bad_request\"}";
        assert_string_equal(talk_read(&talk, strlen(refusal)), refusal);
        assert_true(talk_ends(&talk));
    }
}

TEST(other_protocols_and_pipelining_end_the_connection)
{
    static const char *const answered[] = {POST POST, GET POST, POST GET};
    static const char *const unanswered[] = {
        "CONNECT one.test:1 HTTP/1.1\r\n\r\n",
        "GET / HTTP/1.1\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n\r\n"};
    SCOPED(stage) stage = {0};
    stage_start(&stage, server_usual_limits());
    for (size_t i = 0; i < ARRAY_LEN(answered); i++) {
        SCOPED(talk) talk = talk_connect(stage.port);
        talk_say(&talk, "%s", answered[i]);
        if (talk_ends(&talk)) /* as newer versions of the library have it */
            continue;
        assert_non_null(strstr(talk_read_head(&talk), " 200 "));
        talk_read(&talk, text_starts_with(answered[i], "GET") ? strlen("1") : strlen("{}"));
        assert_true(talk_ends(&talk));
    }
    for (size_t i = 0; i < ARRAY_LEN(unanswered); i++) {
        SCOPED(talk) talk = talk_connect(stage.port);
        talk_say(&talk, "%s", unanswered[i]);
        assert_true(talk_ends(&talk));
    }
    SCOPED(talk) talk = talk_connect(stage.port);
    talk_say(&talk, "\x16\x03\x01 rubbish\r\n\r\n");
    assert_non_null(strstr(talk_read_head(&talk), " 403 "));
}

TEST(a_trickle_is_cut_off_and_frees_its_place)
{
    struct server_limits limits = server_usual_limits();
    limits.receive_s = 1;
    limits.connections_max = 1;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) slow = talk_connect(stage.port);
    talk_write(&slow, POST, strlen("POST /echo HTTP/1.1\r\n"));
    struct patience patience = patience_for(PUPPET_PATIENCE_MS, NULL);
    while (talk_write(&slow, "x", 1))
        assert_true(patience_sleep(patience, 100));
    SCOPED(talk) next = talk_connect(stage.port);
    assert_int_equal(ask(&next, POST), 200);
}

static int ask_for(struct talk *talk, const char *forwarded)
{
    talk_say(talk, "GET /full?a=1 HTTP/1.1\r\nX-Forwarded-For: %s\r\n\r\n", forwarded);
    return talk_read_response(talk);
}

TEST(behind_a_proxy_the_last_forwarded_address_is_limited)
{
    struct server_limits limits = server_usual_limits();
    limits.client_requests_per_s = limits.client_burst = 1;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) talk = talk_connect(stage.port);
    size_t refused = 0;
    for (size_t i = 0; i < 20; i++) {
        AUTO_FREE char *header = xasprintf(
            i % 2 ? "192.0.2.%zu, 203.0.113.1" : "192.0.2.%zu\r\nX-Forwarded-For: 203.0.113.1", i);
        refused += ask_for(&talk, header) == 429;
        assert_int_equal(ask(&talk, GET), 200);
    }
    assert_in_range(refused, 11, 19);
}

TEST(behind_a_proxy_requests_under_way_count_as_connections)
{
    struct server_limits limits = server_usual_limits();
    limits.client_connections_max = 1;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) first = talk_connect(stage.port);
    SCOPED(talk) second = talk_connect(stage.port);
    talk_say(&first, "GET /park HTTP/1.1\r\nX-Forwarded-For: 203.0.113.1\r\n\r\n");
    struct reply *reply = take_parked(&stage);
    assert_int_equal(ask_for(&second, "203.0.113.1"), 429);
    reply_send(reply, 200, "{}");
    assert_int_equal(talk_read_response(&first), 200);
    assert_int_equal(ask_for(&second, "203.0.113.1"), 200);
}

TEST(unnamed_clients_share_a_budget_that_counts_cost)
{
    struct server_limits limits = server_usual_limits();
    limits.client_requests_per_s = limits.client_burst = 1;
    limits.unnamed_share = 2;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) talk = talk_connect(stage.port);
    for (size_t i = 0; i < COST_FULL; i++)
        assert_int_equal(ask(&talk, "GET /light?a=1 HTTP/1.1\r\n\r\n"), 200);
    size_t served = 0;
    while (ask(&talk, "GET /full?a=1 HTTP/1.1\r\n\r\n") == 200)
        assert_in_range(++served, 1, 1000);
    assert_true(served > 0);
    SCOPED(talk) other = talk_connect(stage.port);
    assert_int_equal(ask(&other, GET), 200);
    assert_int_equal(ask_for(&other, "203.0.113.1"), 200);
}

/* More of them than there is room for: in all, for one client, and in memory. */
TEST(unfinished_posts_shut_nobody_out)
{
    static const struct {
        size_t connections, of_a_client, memory;
        const char *header;
    } cases[] = {
        {8, 64, 1 << 20, ""},
        {8, 64, 1 << 20, "X-Forwarded-For: 203.0.113.1\r\n"},
        {64, 8, 1 << 20, "X-Forwarded-For: 203.0.113.1\r\n"},
        {64, 64, 20000, ""},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct server_limits limits = server_usual_limits();
        limits.connections_max = cases[i].connections;
        limits.client_connections_max = cases[i].of_a_client;
        limits.memory_max = cases[i].memory;
        limits.receive_s = 1000;
        SCOPED(stage) stage = {0};
        stage_start(&stage, limits);
        SCOPED(talk) parked = talk_connect(stage.port);
        talk_say(&parked, PARK);
        struct reply *reply = take_parked(&stage);
        struct talk idlers[20];
        for (size_t k = 0; k < ARRAY_LEN(idlers); k++) {
            idlers[k] = talk_connect(stage.port);
            talk_say(&idlers[k], "POST / HTTP/1.1\r\n%sContent-Length: 9000\r\n\r\n%3000d",
                     cases[i].header, 1);
            SCOPED(talk) honest = talk_connect(stage.port);
            talk_say(&honest, "POST / HTTP/1.1\r\n%sContent-Length: 2\r\n\r\n{}", cases[i].header);
            assert_int_equal(talk_read_response(&honest), 200);
        }
        assert_true(talk_ends(&idlers[0]));
        reply_send(reply, 200, "{}");
        assert_int_equal(talk_read_response(&parked), 200);
        for (size_t k = 0; k < ARRAY_LEN(idlers); k++)
            talk_clear(&idlers[k]);
    }
}

TEST(a_websocket_is_dropped_past_its_limits)
{
    struct server_limits limits = server_usual_limits();
    limits.message_max = 20;
    limits.backlog_max = 12;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    static const char *const too_much[] = {"echoed twice", "longer than twenty bytes"};
    for (size_t i = 0; i < ARRAY_LEN(too_much); i++) {
        SCOPED(talk) talk = talk_connect(stage.port);
        talk_ask_upgrade(&talk);
        assert_non_null(strstr(talk_read_head(&talk), " 101 "));
        talk_send_masked(&talk, "hello");
        for (size_t k = 0; k < 3; k++)
            assert_string_equal(talk_receive(&talk, OPCODE_TEXT), "hello");
        talk_send_masked(&talk, too_much[i]);
        assert_true(talk_ends(&talk));
    }
}

TEST(a_client_that_reads_nothing_does_not_hold_up_the_end)
{
    struct server_limits limits = server_usual_limits();
    limits.message_max = limits.backlog_max = 16 << 20;
    SCOPED(stage) stage = {0};
    stage_start(&stage, limits);
    SCOPED(talk) talk = talk_connect(stage.port);
    talk_ask_upgrade(&talk);
    talk_read_head(&talk);
    AUTO_FREE char *large = xasprintf("%4000000d", 7);
    talk_send_masked(&talk, large);
    assert_int_equal((uint8_t)*talk_read(&talk, 1), OPCODE_TEXT);
    server_free(TAKE(stage.server));
}

TEST(only_the_given_address_is_bound)
{
    SCOPED(stage) stage = {0};
    stage_start(&stage, server_usual_limits());
    SCOPED(puppet) beside = puppet_bind("127.0.0.2", stage.port);
    struct server_setup setup = {.address = "127.0.0.1", .port = stage.port};
    struct error error;
    assert_null(server_new(&setup, &error));
    assert_int_equal(error.code, ERROR_IN_USE);
    setup.address = "localhost";
    assert_null(server_new(&setup, &error));
    assert_int_equal(error.code, ERROR_USAGE);
}

int main(void)
{
    process_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_connection_carries_many_requests),
        cmocka_unit_test(hundreds_of_parked_requests_each_get_their_own_answer),
        cmocka_unit_test(a_reply_may_outlive_its_client_its_deadline_and_the_server),
        cmocka_unit_test(malformed_requests_are_refused_at_once),
        cmocka_unit_test(other_protocols_and_pipelining_end_the_connection),
        cmocka_unit_test(a_trickle_is_cut_off_and_frees_its_place),
        cmocka_unit_test(behind_a_proxy_the_last_forwarded_address_is_limited),
        cmocka_unit_test(behind_a_proxy_requests_under_way_count_as_connections),
        cmocka_unit_test(unnamed_clients_share_a_budget_that_counts_cost),
        cmocka_unit_test(unfinished_posts_shut_nobody_out),
        cmocka_unit_test(a_websocket_is_dropped_past_its_limits),
        cmocka_unit_test(a_client_that_reads_nothing_does_not_hold_up_the_end),
        cmocka_unit_test(only_the_given_address_is_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
