/* Secrets, signers and the files that hold them. */
#include "base/file.h"
#include "base/memory.h"
#include "core/nostr/bech32.h"
#include "keys/key_file.h"
#include "keys/vault.h"
#include "support/verdicts.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The examples of NIP-49 and NIP-19. */
#define NIP49_LOCKED                                                                               \
    "ncryptsec1qgg9947rlpvqu76pj5ecreduf9jxhselq2nae2kghhvd5g7dgjtcxfqtd67p9m0w57lspw8gsq6yphnm86" \
    "23nsl8xn9j4jdzz84zm3frztj3z7s35vpzmqf6ksu8r89qk5z2zxfmu5gv8th8wclt0h4p"
#define NIP49_SECRET "3501454135014541350145413501453fefb02227e449e57cf4d3a3ce05378683"
#define NIP19_NSEC "nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5"
#define NIP19_PUBLIC "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e"

/* The path of a file that doesn't exist yet, in a folder of its own. */
struct scratch {
    char folder[32];
    char *path;
};

static struct scratch scratch_new(void)
{
    struct scratch scratch = {.folder = "/tmp/krog-keys-XXXXXX"};
    assert_non_null(mkdtemp(scratch.folder));
    scratch.path = xasprintf("%s/key", scratch.folder);
    return scratch;
}

static void scratch_clear(struct scratch *scratch)
{
    folder_remove(scratch->folder);
    free(scratch->path);
}

static struct signer *imported(const char *text)
{
    OWNED(secret) *pasted = secret_of(text);
    return signer_import(pasted, NULL, NULL);
}

static void assert_next_line(int fd, const char *expected)
{
    OWNED(secret) *line = secret_read(fd, NULL);
    OWNED(secret) *wanted = secret_of(expected);
    assert_true(secret_equal(line, wanted));
}

TEST(a_secret_is_one_line_as_editors_save_it)
{
    static const char lines[] = "\xef\xbb\xbf pass ž \r\nsecond\n\xff\xfep\0\n";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], lines, sizeof lines - 1), sizeof lines - 1);
    close(ends[1]);
    assert_next_line(ends[0], " pass ž ");
    assert_next_line(ends[0], "second");
    assert_null(secret_read(ends[0], NULL));
    assert_next_line(ends[0], "");
    close(ends[0]);
    assert_int_equal(prctl(PR_GET_DUMPABLE), 0);
}

TEST(a_prompt_edits_whole_characters)
{
    OWNED(secret) *secret = secret_of("až🙂");
    OWNED(secret) *shorter = secret_of("až");
    assert_int_equal(secret_length(secret), 3);
    assert_false(secret_equal(secret, shorter));
    secret_erase_last(secret);
    assert_true(secret_equal(secret, shorter));
    secret_erase_all(secret);
    secret_erase_last(secret);
    while (secret_append(secret, 'x'))
        continue;
    assert_int_equal(secret_length(secret), SECRET_LENGTH_MAX);
}

TEST(a_key_is_imported_as_it_is_pasted)
{
    OWNED(signer) *signer = imported("  nostr:" NIP19_NSEC "\r");
    assert_string_equal(key_hex(signer_key(signer)).text, NIP19_PUBLIC);
    struct digest message = {{1}};
    struct signature signature = signer_sign(signer, &message);
    assert_true(signature_holds(&signature, signer_key(signer), &message));
    assert_false(signature_holds(&signature, signer_key(signer), &(struct digest){{2}}));
    assert_null(imported(&NIP49_SECRET[2]));
    assert_null(imported(NIP49_SECRET "0"));
    assert_null(imported(NIP19_NSEC "q"));
    assert_null(imported("0000000000000000000000000000000000000000000000000000000000000000"));
    assert_null(imported(NIP49_LOCKED));
}

TEST(dice_never_replace_the_systems_randomness)
{
    OWNED(secret) *dice = secret_of("3 1 4 1 5");
    OWNED(signer) *one = signer_generate(dice);
    OWNED(signer) *other = signer_generate(dice);
    assert_false(key_equal(signer_key(one), signer_key(other)));
}

TEST(the_example_of_nip_49_opens)
{
    OWNED(secret) *pasted = secret_of(" " NIP49_LOCKED);
    OWNED(secret) *passphrase = secret_of("nostr");
    OWNED(signer) *expected = imported(NIP49_SECRET);
    struct key_file file;
    assert_true(key_file_import(&file, pasted, passphrase, NULL));
    assert_true(key_equal(&file.key, signer_key(expected)));
    assert_string_equal(file.locked.text, NIP49_LOCKED);
}

TEST(a_high_cost_is_refused_before_any_work)
{
    uint8_t payload[91];
    assert_true(bech32_decode(payload, sizeof payload, NCRYPTSEC_PREFIX, NIP49_LOCKED));
    payload[1] = SCRYPT_COST_MAX + 1;
    char text[NCRYPTSEC_SIZE];
    bech32_encode(text, NCRYPTSEC_PREFIX, payload, sizeof payload);
    struct ncryptsec locked;
    struct error error;
    assert_false(ncryptsec_parse(&locked, text, &error));
    assert_int_equal(error.code, ERROR_TOO_LARGE);
}

TEST(a_key_file_opens_with_any_spelling_of_its_passphrase)
{
    SCOPED(scratch) scratch = scratch_new();
    OWNED(signer) *signer = signer_generate(NULL);
    OWNED(secret) *typed = secret_of("\u212b\u2126\u1e9b\u0323");
    OWNED(secret) *normal = secret_of("\u00c5\u03a9\u1e69");
    struct key_file file;
    struct error error;
    assert_true(key_file_lock(&file, signer, typed, NULL));
    assert_true(key_file_create(&file, scratch.path, NULL));
    assert_false(key_file_create(&file, scratch.path, &error));
    assert_int_equal(error.code, ERROR_KEY_EXISTS);
    assert_false(key_file_replace(&(struct key_file){.key = file.key}, scratch.path, NULL));
    assert_true(key_file_read(&file, scratch.path, NULL));
    OWNED(signer) *again = key_file_unlock(&file, normal, NULL);
    assert_true(key_equal(signer_key(again), signer_key(signer)));
    secret_erase_last(normal);
    assert_null(key_file_unlock(&file, normal, &error));
    assert_int_equal(error.code, ERROR_WRONG_PASSPHRASE);
}

static void assert_left_alone(const char *path, const char *text, size_t length,
                              enum error_code code)
{
    assert_true(file_replace(path, text, length, NULL));
    struct key_file file = {0};
    struct error error;
    assert_false(key_file_replace(&file, path, &error));
    assert_int_equal(error.code, code);
    SCOPED(buf) after = {0};
    assert_true(file_read(path, length, &after, NULL));
    assert_memory_equal(buf_text(&after), text, length);
}

TEST(an_empty_cut_or_newer_key_file_is_left_alone)
{
    SCOPED(scratch) scratch = scratch_new();
    struct key_file file = {0};
    struct error error;
    SCOPED(buf) text = {0};
    json_put_key_file(&text, NULL, &file);
    assert_null(key_file_unlock(&file, NULL, &error));
    assert_int_equal(error.code, ERROR_WATCH_ONLY);
    assert_false(key_file_read(&file, scratch.path, &error));
    assert_int_equal(error.code, ERROR_NO_KEY);
    assert_left_alone(scratch.path, "", 0, ERROR_BAD_FILE);
    assert_left_alone(scratch.path, text.data, text.length - 1, ERROR_BAD_FILE);
    *strchr(text.data, '1') = '2';
    assert_left_alone(scratch.path, text.data, text.length, ERROR_NEWER_FORMAT);
}

TEST(a_nodes_key_is_stored_for_its_owner_alone)
{
    SCOPED(scratch) scratch = scratch_new();
    OWNED(signer) *signer = signer_generate(NULL);
    assert_true(signer_save(signer, scratch.path, NULL));
    assert_false(signer_save(signer, scratch.path, NULL));
    struct stat status;
    assert_true(stat(scratch.path, &status) == 0 && (status.st_mode & 0777) == 0600);
    OWNED(signer) *again = signer_load(scratch.path, NULL);
    assert_true(key_equal(signer_key(again), signer_key(signer)));
    assert_int_equal(truncate(scratch.path, status.st_size - 3), 0);
    assert_null(signer_load(scratch.path, NULL));
}

TEST(a_vault_opens_whole_or_not_at_all)
{
    OWNED(secret) *passphrase = secret_of("right");
    OWNED(secret) *wrong = secret_of("wrong");
    SCOPED(buf) file = {0};
    SCOPED(buf) plain = {0};
    struct error error;
    assert_true(vault_lock(&file, "contacts", 8, passphrase, NULL));
    assert_null(memmem(file.data, file.length, "contacts", 8));
    for (size_t i = 0; i < file.length; i++) {
        assert_false(vault_check(file.data, i, NULL));
        file.data[i] ^= 2;
        assert_false(vault_check(file.data, file.length, NULL));
        file.data[i] ^= 2;
    }
    assert_false(vault_unlock(&plain, file.data, file.length, wrong, &error));
    assert_int_equal(error.code, ERROR_WRONG_PASSPHRASE);
    assert_true(vault_unlock(&plain, file.data, file.length, passphrase, NULL));
    assert_string_equal(plain.data, "contacts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_is_one_line_as_editors_save_it),
        cmocka_unit_test(a_prompt_edits_whole_characters),
        cmocka_unit_test(a_key_is_imported_as_it_is_pasted),
        cmocka_unit_test(dice_never_replace_the_systems_randomness),
        cmocka_unit_test(the_example_of_nip_49_opens),
        cmocka_unit_test(a_high_cost_is_refused_before_any_work),
        cmocka_unit_test(a_key_file_opens_with_any_spelling_of_its_passphrase),
        cmocka_unit_test(an_empty_cut_or_newer_key_file_is_left_alone),
        cmocka_unit_test(a_nodes_key_is_stored_for_its_owner_alone),
        cmocka_unit_test(a_vault_opens_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
