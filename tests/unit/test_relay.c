/* The built-in relay, through the net. */
#include "base/memory.h"
#include "base/process.h"
#include "core/nostr/draft.h"
#include "keys/signer.h"
#include "practice/local_relay.h"
#include "support/caller.h"
#include "support/puppet.h"
#include "support/unit.h"

struct scene {
    struct caller caller;
    struct local_relay *relay;
    struct signer *signer;
};

static struct scene scene_start(void)
{
    return (struct scene){caller_start(NULL), local_relay_new(NULL), signer_generate(NULL)};
}

static void scene_clear(struct scene *scene)
{
    caller_clear(&scene->caller);
    local_relay_free(scene->relay);
    signer_free(scene->signer);
}

static struct event *signed_event(struct scene *scene, enum kind kind, int64_t time,
                                  const char *name, const char *value)
{
    SCOPED(draft) draft = {.kind = kind, .created_at = time};
    draft_tag(&draft, name, value, NULL);
    struct event *event = draft_event(&draft, signer_key(scene->signer));
    signer_sign_event(scene->signer, event);
    return event;
}

static bool is_accepted(struct scene *scene, const struct event *event)
{
    net_ticket ticket = net_publish(scene->caller.mailbox, local_relay_url(scene->relay), event);
    return caller_expect(&scene->caller, ticket, MESSAGE_OK)->accepted;
}

static bool publish(struct scene *scene, enum kind kind, int64_t time, const char *name,
                    const char *value)
{
    OWNED(event) *event = signed_event(scene, kind, time, name, value);
    return is_accepted(scene, event);
}

/* The answer must be events of these times, which end with 0. */
static void assert_answer(struct scene *scene, const struct filter *filters, size_t count,
                          const int64_t *times)
{
    net_ticket ticket =
        net_query(scene->caller.mailbox, local_relay_url(scene->relay), filters, count);
    for (; *times; times++)
        assert_int_equal(caller_expect(&scene->caller, ticket, MESSAGE_EVENT)->event->created_at,
                         *times);
    caller_expect(&scene->caller, ticket, MESSAGE_EOSE);
}

TEST(only_authentic_events_within_the_limits_are_stored)
{
    SCOPED(scene) scene = scene_start();
    OWNED(event) *event = signed_event(&scene, KIND_NOTE, 5, "t", "a");
    event->signature.bytes[9] ^= 1;
    assert_false(is_accepted(&scene, event));
    event->signature.bytes[9] ^= 1;
    assert_true(is_accepted(&scene, event));
    assert_true(is_accepted(&scene, event));
    AUTO_FREE char *large = xasprintf("%100000d", 1);
    assert_false(publish(&scene, KIND_NOTE, 6, "t", large));
    assert_false(publish(&scene, KIND_NOTE, clock_now() + SECONDS_PER_HOUR, "t", "a"));
    assert_answer(&scene, &(struct filter){.limit = 9}, 1, (int64_t[]){5, 0});
}

TEST(filters_give_the_newest_matches_once)
{
    SCOPED(scene) scene = scene_start();
    static const int64_t times[] = {3, 1, 5, 4, 2, 6};
    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        assert_true(publish(&scene, times[i] == 5 ? KIND_NOTE : KIND_BLOCK, times[i], "h",
                            times[i] % 2 ? "odd" : "even"));
    SCOPED(filter) odd = {.limit = 9};
    filter_add_tag(&odd, 'h', "odd");
    assert_answer(&scene, &odd, 1, (int64_t[]){5, 3, 1, 0});
    filter_add_kind(&odd, KIND_BLOCK);
    filter_add_author(&odd, signer_key(scene.signer));
    assert_answer(&scene, &odd, 1, (int64_t[]){3, 1, 0});
    assert_answer(&scene, (struct filter[]){odd, {.since = 3, .until = 4, .limit = 9}}, 2,
                  (int64_t[]){4, 3, 1, 0});
    filter_add_tag(&odd, 'h', "even");
    odd.limit = 3;
    assert_answer(&scene, &odd, 1, (int64_t[]){6, 4, 3, 0});
    filter_add_tag(&odd, 'e', "odd");
    assert_answer(&scene, &odd, 1, (int64_t[]){0});

    OWNED(event) *event = signed_event(&scene, KIND_BLOCK, 2, "h", "even");
    assert_answer(&scene, &(struct filter){.ids = &event->id, .id_count = 1, .limit = 9}, 1,
                  (int64_t[]){2, 0});
}

TEST(a_newer_event_takes_the_place_of_an_older)
{
    SCOPED(scene) scene = scene_start();
    assert_true(publish(&scene, KIND_PROFILE, 2, "d", "a"));
    assert_true(publish(&scene, KIND_PROFILE, 3, "d", "b"));
    assert_false(publish(&scene, KIND_PROFILE, 1, "d", "c"));
    assert_true(publish(&scene, KIND_HOME, 4, "d", "a"));
    assert_true(publish(&scene, KIND_HOME, 5, "d", "b"));
    assert_true(publish(&scene, KIND_HOME, 6, "d", "a"));
    assert_answer(&scene, &(struct filter){.limit = 9}, 1, (int64_t[]){6, 5, 3, 0});

    OWNED(event) *one = signed_event(&scene, KIND_HEAD, 7, "t", "one");
    OWNED(event) *other = signed_event(&scene, KIND_HEAD, 7, "t", "other");
    assert_true(is_accepted(&scene, one));
    assert_int_equal(is_accepted(&scene, other), memcmp(&other->id, &one->id, DIGEST_SIZE) < 0);
}

TEST(a_subscription_gets_what_comes_later)
{
    SCOPED(scene) scene = scene_start();
    assert_true(publish(&scene, KIND_NOTE, 1, "p", "me"));
    SCOPED(caller) listener = caller_start(NULL);
    SCOPED(filter) mine = {0};
    filter_add_tag(&mine, 'p', "me");
    net_ticket ticket = net_subscribe(listener.mailbox, local_relay_url(scene.relay), &mine, 1);
    caller_expect(&listener, ticket, MESSAGE_EOSE);
    assert_true(publish(&scene, KIND_NOTE, 2, "p", "you"));
    assert_true(publish(&scene, KIND_NOTE, 3, "p", "me"));
    assert_int_equal(caller_expect(&listener, ticket, MESSAGE_EVENT)->event->created_at, 3);
}

TEST(publications_keep_their_order_and_a_limit_is_cut_to_500)
{
    SCOPED(scene) scene = scene_start();
    int64_t times[FILTER_LIMIT_MAX + 1] = {0};
    for (int64_t time = 1; time <= 600; time++) {
        AUTO_FREE char *value = xasprintf("%2000d", (int)time);
        OWNED(event) *event = signed_event(&scene, KIND_BLOCK, time, "h", value);
        net_publish(scene.caller.mailbox, local_relay_url(scene.relay), event);
        if (time > 100)
            times[600 - time] = time;
    }
    for (net_ticket ticket = 1; ticket <= 600; ticket++)
        assert_true(caller_expect(&scene.caller, ticket, MESSAGE_OK)->accepted);
    assert_answer(&scene, &(struct filter){.limit = 9999}, 1, times);
}

TEST(bad_messages_get_a_notice_and_it_describes_itself)
{
    SCOPED(scene) scene = scene_start();
    SCOPED(talk) talk = talk_connect(local_relay_url(scene.relay)->port);
    talk_ask_upgrade(&talk);
    talk_read_head(&talk);
    talk_send_masked(&talk, "[\"EVENT\",{}]");
    assert_non_null(strstr(talk_receive(&talk, OPCODE_TEXT), "[\"NOTICE\","));
    talk_send_masked(&talk, "[\"REQ\",\"a\",7]");
    assert_non_null(strstr(talk_receive(&talk, OPCODE_TEXT), "[\"CLOSED\",\"a\","));

    net_ticket ticket = net_describe(scene.caller.mailbox, local_relay_url(scene.relay));
    const struct message *response = caller_expect(&scene.caller, ticket, MESSAGE_RESPONSE);
    assert_non_null(strstr(buf_text(&response->body), "\"max_limit\":500"));
}

int main(void)
{
    process_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_authentic_events_within_the_limits_are_stored),
        cmocka_unit_test(filters_give_the_newest_matches_once),
        cmocka_unit_test(a_newer_event_takes_the_place_of_an_older),
        cmocka_unit_test(a_subscription_gets_what_comes_later),
        cmocka_unit_test(publications_keep_their_order_and_a_limit_is_cut_to_500),
        cmocka_unit_test(bad_messages_get_a_notice_and_it_describes_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
