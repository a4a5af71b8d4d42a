/* Connections to relays, with the test in the relay's place. */
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "net/client/connection.h"
#include "net/client/websocket.h"
#include "support/caller.h"
#include "support/puppet.h"
#include "support/unit.h"

#include <stdatomic.h>

#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"
#define EVENT_FORMAT                                                                         \
    "{\"id\":\"" ZEROS "\",\"pubkey\":\"" ZEROS "\",\"sig\":\"" ZEROS ZEROS "\",\"kind\":1," \
    "\"created_at\":1,\"tags\":[],\"content\":\"%*s\"}"

/* A caller whose query "1" has reached the relay. */
struct scene {
    struct caller caller;
    struct puppet puppet;
    struct url url;
    struct talk talk;
    net_ticket ticket;
};

static void accept_query(struct scene *scene)
{
    talk_clear(&scene->talk);
    scene->talk = talk_accept(&scene->puppet);
    talk_upgrade(&scene->talk);
    assert_true(text_starts_with(talk_receive(&scene->talk, OPCODE_TEXT), "[\"REQ\",\"1\",{"));
}

static struct scene scene_start(const struct net_setup *changes, size_t limit)
{
    struct scene scene = {caller_start(changes), puppet_listen(), .talk.socket = -1};
    scene.url = puppet_url(scene.puppet.port, "ws://127.0.0.1", "/");
    scene.ticket = net_query(scene.caller.mailbox, &scene.url, &(struct filter){.limit = limit}, 1);
    accept_query(&scene);
    return scene;
}

static void scene_clear(struct scene *scene)
{
    caller_clear(&scene->caller);
    talk_clear(&scene->talk);
    puppet_clear(&scene->puppet);
}

static void hear(struct scene *scene, const char *start)
{
    const char *heard = talk_receive(&scene->talk, OPCODE_TEXT);
    if (!text_starts_with(heard, start))
        fail_msg("heard %s in place of %s", heard, start);
}

static void finish_query(struct scene *scene)
{
    talk_send(&scene->talk, "[\"EOSE\",\"1\"]");
    caller_expect(&scene->caller, scene->ticket, MESSAGE_EOSE);
    hear(scene, "[\"CLOSE\",\"1\"]");
}

/* Writes the same bytes again and again on a thread, until the other end goes. */
struct flood {
    struct talk *talk;
    struct buf bytes;
    size_t times;
    atomic_size_t written;
    pthread_t thread;
};

static void *pour(void *argument)
{
    struct flood *flood = argument;
    while (flood->written < flood->times &&
           talk_write(flood->talk, flood->bytes.data, flood->bytes.length))
        flood->written++;
    return NULL;
}

static void flood_with_events(struct flood *flood, struct scene *scene, int size, size_t times)
{
    AUTO_FREE char *text = xasprintf("[\"EVENT\",\"1\"," EVENT_FORMAT "]", size, "");
    frame_add(&flood->bytes, OPCODE_TEXT, false, text, strlen(text));
    flood->talk = &scene->talk;
    flood->times = times;
    flood->thread = thread_start(pour, flood);
}

static void flood_finish(struct flood *flood)
{
    pthread_join(flood->thread, NULL);
    buf_clear(&flood->bytes);
}

/* Takes events until something else comes, and counts them. */
static size_t count_events(struct caller *caller)
{
    for (size_t count = 0;; count++) {
        message_clear(&caller->message);
        assert_true(
            net_wait(caller->mailbox, patience_for(PUPPET_PATIENCE_MS, NULL), &caller->message));
        if (caller->message.type != MESSAGE_EVENT)
            return count;
    }
}

TEST(rubbish_and_huge_frames_are_skipped)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    talk_send(&scene.talk, "\xff\xfe{{{");
    talk_send(&scene.talk, "%s", "");
    talk_send(&scene.talk, "[\"EVENT\",\"1\",{\"id\":7}]");
    talk_send(&scene.talk, "[\"EVENT\",\"9\"," EVENT_FORMAT "]", 1, "");
    talk_send(&scene.talk, "[\"EVENT\",\"1\"," EVENT_FORMAT "]", WEBSOCKET_MESSAGE_MAX, "");
    char nested[10000] = "";
    memset(nested, '[', sizeof nested - 1);
    talk_send(&scene.talk, "[\"EVENT\",\"1\",%s]", nested);
    talk_send(&scene.talk, "[\"EVENT\",\"1\"," EVENT_FORMAT "]", 90000, "");
    const struct message *message = caller_expect(&scene.caller, scene.ticket, MESSAGE_EVENT);
    assert_int_equal(strlen(message->event->content), 90000);
    finish_query(&scene);
}

TEST(an_answer_after_a_notice_counts_only_when_it_comes_again_without_one)
{
    for (int notices = 1; notices <= 2; notices++) {
        SCOPED(scene) scene = scene_start(NULL, 1);
        talk_send(&scene.talk, "[\"NOTICE\",\"hello\"]");
        talk_send(&scene.talk, "[\"EOSE\",\"1\"]");
        hear(&scene, "[\"CLOSE\",\"1\"]");
        hear(&scene, "[\"REQ\",\"2\",");
        if (notices == 2)
            talk_send(&scene.talk, "[\"NOTICE\",\"hello\"]");
        talk_send(&scene.talk, "[\"EOSE\",\"2\"]");
        const struct message *end =
            caller_expect(&scene.caller, scene.ticket, notices == 2 ? MESSAGE_FAULT : MESSAGE_EOSE);
        assert_int_equal(end->fault, notices == 2 ? FAULT_NOTICE : FAULT_NONE);
    }
}

TEST(a_message_in_pieces_is_joined_and_the_latest_ping_is_answered)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    SCOPED(buf) bytes = {0};
    frame_add(&bytes, OPCODE_TEXT_START, false, "[\"EO", 4);
    frame_add(&bytes, OPCODE_PING, false, "ho", 2);
    frame_add(&bytes, OPCODE_PING, false, "hi", 2);
    assert_true(talk_write(&scene.talk, bytes.data, bytes.length));
    assert_string_equal(talk_receive(&scene.talk, OPCODE_PONG), "hi");
    buf_truncate(&bytes, 0);
    frame_add(&bytes, OPCODE_END, false, "SE\",\"1\"]", 8);
    assert_true(talk_write(&scene.talk, bytes.data, bytes.length));
    caller_expect(&scene.caller, scene.ticket, MESSAGE_EOSE);
}

TEST(a_subscription_too_many_waits_for_a_close)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    for (size_t i = 0; i < SUBSCRIPTIONS_MAX; i++)
        caller_query(&scene.caller, &scene.url);
    for (size_t i = 1; i < SUBSCRIPTIONS_MAX; i++)
        hear(&scene, "[\"REQ\"");
    net_close(scene.caller.mailbox, scene.ticket);
    hear(&scene, "[\"CLOSE\",\"1\"]");
    hear(&scene, "[\"REQ\",\"11\"");
    talk_send(&scene.talk, "[\"EOSE\",\"1\"]");
    talk_send(&scene.talk, "[\"CLOSED\",\"2\",\"blocked\"]");
    assert_int_equal(caller_fault(&scene.caller, scene.ticket + 1), FAULT_CLOSED);
}

TEST(a_dead_reused_connection_is_replaced_once)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    finish_query(&scene);
    net_ticket second = caller_query(&scene.caller, &scene.url);
    hear(&scene, "[\"REQ\",\"2\"");
    accept_query(&scene);
    talk_clear(&scene.talk);
    assert_int_equal(caller_fault(&scene.caller, second), FAULT_DROPPED);
    assert_false(puppet_has_visitor(&scene.puppet));
}

TEST(hanging_up_makes_the_next_request_connect_again)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    net_hang_up(scene.caller.mailbox, &scene.url);
    assert_int_equal(caller_fault(&scene.caller, scene.ticket), FAULT_DROPPED);
    assert_true(talk_ends(&scene.talk));
    scene.ticket = caller_query(&scene.caller, &scene.url);
    accept_query(&scene);
    finish_query(&scene);
}

TEST(an_unused_connection_is_closed)
{
    SCOPED(scene) scene = scene_start(&(struct net_setup){.idle_ms = 200}, 1);
    talk_send(&scene.talk, "[\"EOSE\",\"1\"]");
    hear(&scene, "[\"CLOSE\",\"1\"]");
    assert_true(talk_ends(&scene.talk));
}

TEST(a_local_connection_never_serves_a_mailbox_without_that_right)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    struct caller strict = {scene.caller.net, mailbox_new(scene.caller.net, false), {0}};
    assert_int_equal(caller_fault(&strict, caller_query(&strict, &scene.url)), FAULT_ADDRESS);
    mailbox_free(strict.mailbox);
    finish_query(&scene);
}

TEST(too_many_events_are_a_flood)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    struct flood flood = {0};
    flood_with_events(&flood, &scene, 1, 1000);
    assert_int_equal(count_events(&scene.caller), 1 + FILTER_LIMIT_MAX);
    assert_int_equal(scene.caller.message.fault, FAULT_FLOOD);
    flood_finish(&flood);
    hear(&scene, "[\"CLOSE\",\"1\"]");
}

TEST(too_many_bytes_are_a_flood)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    struct flood flood = {0};
    mailbox_keep_text(scene.caller.mailbox);
    flood_with_events(&flood, &scene, 400000, 45);
    assert_in_range(count_events(&scene.caller), 40, 44);
    assert_int_equal(scene.caller.message.fault, FAULT_FLOOD);
    flood_finish(&flood);
}

TEST(an_endless_frame_is_a_flood_and_delays_no_other_relay)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    SCOPED(puppet) other = puppet_listen();
    assert_true(talk_write(&scene.talk, "\x81\x7f\x00\x00\x00\x00\x7f\x00\x00\x00", 10));
    struct url url = puppet_url(other.port, "ws://127.0.0.1", "/");
    net_ticket ticket = caller_query(&scene.caller, &url);
    SCOPED(talk) talk = talk_accept(&other);
    talk_upgrade(&talk);
    talk_receive(&talk, OPCODE_TEXT);

    struct flood flood = {.talk = &scene.talk, .times = SIZE_MAX};
    buf_addf(&flood.bytes, "%65536s", "");
    talk_send(&talk, "[\"EOSE\",\"1\"]");
    flood.thread = thread_start(pour, &flood);
    caller_expect(&scene.caller, ticket, MESSAGE_EOSE);
    assert_int_equal(caller_fault(&scene.caller, scene.ticket), FAULT_FLOOD);
    flood_finish(&flood);
}

TEST(a_bulk_answer_is_held_back_and_arrives_whole)
{
    SCOPED(scene) scene = scene_start(&(struct net_setup){.clogged_ms = 1}, FILTER_LIMIT_MAX);
    struct flood flood = {0};
    mailbox_keep_text(scene.caller.mailbox);
    flood_with_events(&flood, &scene, 99000, FILTER_LIMIT_MAX);
    size_t before;
    do {
        before = flood.written;
        patience_sleep(patience_for(PUPPET_PATIENCE_MS, NULL), 200);
    } while (flood.written > before);
    assert_true(flood.written < FILTER_LIMIT_MAX);
    for (size_t i = 0; i < FILTER_LIMIT_MAX; i++)
        caller_expect(&scene.caller, scene.ticket, MESSAGE_EVENT);
    flood_finish(&flood);
    finish_query(&scene);
}

TEST(a_mailbox_that_nobody_empties_starves_no_other)
{
    SCOPED(scene) scene = scene_start(&(struct net_setup){.clogged_ms = 50}, FILTER_LIMIT_MAX);
    struct caller other = {scene.caller.net, mailbox_new(scene.caller.net, true), {0}};
    net_ticket ticket = caller_query(&other, &scene.url);
    hear(&scene, "[\"REQ\",\"2\"");
    struct flood flood = {0};
    flood_with_events(&flood, &scene, 99000, 40);
    flood_finish(&flood);
    talk_send(&scene.talk, "[\"EOSE\",\"2\"]");
    caller_expect(&other, ticket, MESSAGE_EOSE);
    mailbox_free(other.mailbox);
    assert_in_range(count_events(&scene.caller), 1, 39);
    assert_int_equal(scene.caller.message.fault, FAULT_FLOOD);
}

TEST(relays_take_turns_by_bytes_and_polling_gives_up_amid_rubbish)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    SCOPED(scene) small = {caller_start(NULL), puppet_listen(), .talk.socket = -1};
    small.url = puppet_url(small.puppet.port, "ws://127.0.0.1", "/");
    small.ticket = caller_query(&scene.caller, &small.url);
    accept_query(&small);
    for (size_t i = 0; i < 5; i++) {
        talk_send(&scene.talk, "[\"EVENT\",\"1\",%70000d]", 7);
        talk_send(&small.talk, "[\"EVENT\",\"1\"," EVENT_FORMAT "]", 1, "");
    }
    talk_send(&scene.talk, "[\"EOSE\",\"1\"]");
    talk_send(&small.talk, "[\"EOSE\",\"1\"]");
    hear(&scene, "[\"CLOSE\"");
    hear(&small, "[\"CLOSE\"");

    assert_false(net_poll(scene.caller.mailbox, &scene.caller.message));
    for (size_t i = 0; i < 6; i++) {
        SCOPED(message) message = {0};
        assert_true(net_poll(scene.caller.mailbox, &message));
        assert_int_equal(message.ticket, small.ticket);
    }
    caller_expect(&scene.caller, scene.ticket, MESSAGE_EOSE);
}

TEST(waiting_ends_with_the_patience_even_if_messages_wait)
{
    SCOPED(scene) scene = scene_start(NULL, 1);
    talk_send(&scene.talk, "[\"EOSE\",\"1\"]");
    hear(&scene, "[\"CLOSE\",\"1\"]");
    assert_false(net_wait(scene.caller.mailbox, patience_for(0, NULL), &scene.caller.message));
    assert_true(net_poll(scene.caller.mailbox, &scene.caller.message));
    assert_false(net_poll(scene.caller.mailbox, &scene.caller.message));
}

int main(void)
{
    process_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rubbish_and_huge_frames_are_skipped),
        cmocka_unit_test(an_answer_after_a_notice_counts_only_when_it_comes_again_without_one),
        cmocka_unit_test(a_message_in_pieces_is_joined_and_the_latest_ping_is_answered),
        cmocka_unit_test(a_subscription_too_many_waits_for_a_close),
        cmocka_unit_test(a_dead_reused_connection_is_replaced_once),
        cmocka_unit_test(hanging_up_makes_the_next_request_connect_again),
        cmocka_unit_test(an_unused_connection_is_closed),
        cmocka_unit_test(a_local_connection_never_serves_a_mailbox_without_that_right),
        cmocka_unit_test(too_many_events_are_a_flood),
        cmocka_unit_test(too_many_bytes_are_a_flood),
        cmocka_unit_test(an_endless_frame_is_a_flood_and_delays_no_other_relay),
        cmocka_unit_test(a_bulk_answer_is_held_back_and_arrives_whole),
        cmocka_unit_test(a_mailbox_that_nobody_empties_starves_no_other),
        cmocka_unit_test(relays_take_turns_by_bytes_and_polling_gives_up_amid_rubbish),
        cmocka_unit_test(waiting_ends_with_the_patience_even_if_messages_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
