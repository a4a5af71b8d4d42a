/* Text, JSON, files and waiting. */
#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/thread.h"
#include "support/unit.h"

#include <sys/stat.h>
#include <unistd.h>

static void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    free(made);
}

TEST(safe_text_cannot_steer_a_terminal)
{
    assert_made(text_safe("Ana\x1b[2J\a"), "Ana[2J");
    assert_made(text_safe("a\r\nb\tc\xe2\x80\xa8-"), "a  b c -");
    assert_made(text_safe("\xc2\x9b-31m"), "-31m");
    assert_made(text_safe("a\xff-"), "a\xef\xbf\xbd-");
    assert_made(text_safe("\u0301e\u0301\u0301\u0301\u0301\u0301"), "e\u0301\u0301\u0301");
    assert_made(text_safe("Soča 山田"), "Soča 山田");

    const char override[] = {'a', '\xe2', '\x80', '\xae', 'b', '\xe2', '\x80', '\x8b', '\0'};
    assert_made(text_safe(override), "ab");
}

TEST(text_is_cut_by_columns_and_whole_characters)
{
    assert_int_equal(text_width("山田č"), 5);
    assert_made(text_fitted("山田č", 5), "山田č");
    assert_made(text_fitted("山田č", 4), "山…");
    assert_made(text_fitted("山田č", 1), "…");
    assert_made(text_fitted("山田č", 0), "");

    char small[4];
    text_copy(small, sizeof small, "abč");
    assert_string_equal(small, "ab");
}

TEST(text_is_trimmed_and_folded)
{
    assert_made(text_trimmed("\ufeff a b\u00a0\r\n"), "a b");
    assert_made(text_trimmed(" \n"), "");
    assert_made(text_folded("ŽIGA Šuštar"), "ziga sustar");
    assert_made(text_folded("Bike SHOP [2]"), "bike shop [2]");
}

TEST(numbers_have_one_spelling)
{
    int64_t value;
    assert_true(text_to_int("0", 5, &value) && value == 0);
    assert_true(text_to_int("9223372036854775807", INT64_MAX, &value) && value == INT64_MAX);
    const char *bad[] = {NULL, "", "01", "+1", "-1", "1 ", "1.0", "9223372036854775808"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(text_to_int(bad[i], INT64_MAX, &value));
    assert_false(text_to_int("6", 5, &value));
}

static bool parses(const char *text)
{
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    return json != NULL;
}

TEST(json_that_could_mean_two_things_is_refused)
{
    assert_true(parses(" {\"b\":[1,\"\\\\u0000\"],\"a\":{}}\n"));
    const char *bad[] = {"",          "[1] 2",       "\"\\u0000\"",
                         "\"\\u12\"", "\"\\uzzzz\"", "\"a\nb\"",
                         "\"\xff\"",  "[\x01 1]",    "[{\"a\":1,\"b\":2,\"a\":3}]"};
    for (size_t i = 0; i < ARRAY_LEN(bad); i++)
        assert_false(parses(bad[i]));
}

TEST(json_nests_only_so_deep)
{
    for (size_t depth = JSON_DEPTH_MAX; depth <= JSON_DEPTH_MAX + 1; depth++) {
        SCOPED(buf) text = {0};
        for (size_t i = 0; i < 2 * depth; i++)
            buf_add_char(&text, i < depth ? '[' : ']');
        assert_int_equal(parses(text.data), depth == JSON_DEPTH_MAX);
    }
}

TEST(json_is_written_canonically)
{
    SCOPED(buf) out = {0};
    json_open_object(&out, NULL);
    json_put_int(&out, "a", INT64_MIN);
    json_open_array(&out, "b");
    json_put_text(&out, NULL, "\"\\\n\x01/č[");
    json_put_text(&out, NULL, NULL);
    json_put_hex(&out, NULL, "\x00\xfe", 2);
    json_close_array(&out);
    json_close_object(&out);
    assert_string_equal(
        out.data, "{\"a\":-9223372036854775808,\"b\":[\"\\\"\\\\\\n\\u0001/č[\",null,\"00fe\"]}");
}

TEST(every_error_has_a_name_of_its_own)
{
    for (enum error_code code = ERROR_NONE; code < ERROR_CODE_COUNT; code++) {
        assert_int_equal(error_from_name(error_name(code)), code);
        assert_int_not_equal(error_outcome(code), OUTCOME_DONE);
    }
    struct error error;
    error_setf(&error, ERROR_USAGE, "No %s.", "\x1b]0;x\a");
    error_setf(&error, ERROR_USAGE, "Row 2: %s", error.message);
    assert_string_equal(error.message, "Row 2: No ]0;x.");
}

TEST(files_are_private_and_never_overwritten_unasked)
{
    char root[] = "/tmp/krog-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    AUTO_FREE char *folder = xasprintf("%s/a/b", root);
    AUTO_FREE char *path = xasprintf("%s/file", folder);
    struct error error;
    struct stat status;
    assert_true(folder_create(folder, &error) && file_create(path, "old", 3, &error));
    assert_true(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);
    assert_true(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);

    SCOPED(buf) text = {0};
    assert_true(!file_create(path, "new", 3, &error) && error.code == ERROR_EXISTS);
    assert_true(file_read(path, 3, &text, &error));
    assert_true(file_replace(path, "newer", 5, &error) && file_read(path, 5, &text, &error));
    assert_string_equal(text.data, "oldnewer");
    assert_true(!file_read(path, 4, &text, &error) && error.code == ERROR_TOO_LARGE);
    assert_false(file_replace(folder, "", 0, &error));

    folder_remove(root);
    assert_false(file_exists(root));
}

static void *raise_cancel(void *cancel)
{
    cancel_raise(cancel);
    return NULL;
}

TEST(a_wait_without_end_can_be_cancelled)
{
    OWNED(cancel) *cancel = cancel_new();
    struct patience patience = patience_for(NEVER, cancel);
    pthread_t thread = thread_start(raise_cancel, cancel);
    assert_false(patience_sleep(patience, NEVER));
    pthread_join(thread, NULL);
    cancel_lower(cancel);
    assert_true(patience_sleep(patience, 1));
}

TEST(backoff_doubles_up_to_its_cap)
{
    assert_in_range(backoff_ms(1, 100, 1000), 50, 100);
    assert_in_range(backoff_ms(3, 100, 1000), 200, 400);
    assert_in_range(backoff_ms(500, 100, 1000), 500, 1000);
}

static void count_call(void *calls, size_t index)
{
    ((int *)calls)[index]++;
}

TEST(spread_work_is_done_once_each)
{
    int calls[1000] = {0};
    thread_spread(ARRAY_LEN(calls), count_call, calls);
    for (size_t i = 0; i < ARRAY_LEN(calls); i++)
        assert_int_equal(calls[i], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(safe_text_cannot_steer_a_terminal),
        cmocka_unit_test(text_is_cut_by_columns_and_whole_characters),
        cmocka_unit_test(text_is_trimmed_and_folded),
        cmocka_unit_test(numbers_have_one_spelling),
        cmocka_unit_test(json_that_could_mean_two_things_is_refused),
        cmocka_unit_test(json_nests_only_so_deep),
        cmocka_unit_test(json_is_written_canonically),
        cmocka_unit_test(every_error_has_a_name_of_its_own),
        cmocka_unit_test(files_are_private_and_never_overwritten_unasked),
        cmocka_unit_test(a_wait_without_end_can_be_cancelled),
        cmocka_unit_test(backoff_doubles_up_to_its_cap),
        cmocka_unit_test(spread_work_is_done_once_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
