/* A key file, a pasted secret key, and a backup's envelope. */
#include "core/nostr/bech32.h"
#include "fuzz/fuzz.h"
#include "keys/key_file.h"
#include "keys/vault.h"
#include "support/vectors.h"

enum {
    PAYLOAD_SIZE = 91,
    QUICK_COST_MAX = 4
};

static void read_file(const uint8_t *data, size_t size)
{
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    struct key_file file;
    if (!key_file_from_json(&file, json, NULL))
        return;
    SCOPED(buf) text = {0};
    json_put_key_file(&text, NULL, &file);
    OWNED(cJSON) *written = json_parse(text.data, text.length);
    struct key_file again;
    INSIST(key_file_from_json(&again, written, NULL) && key_equal(&again.key, &file.key));
    INSIST(text_equal(again.locked.text, file.locked.text));
}

/* Takes the input as an ncryptsec's bytes, which gets it past the checksum. */
static void unlock(const uint8_t *payload, const struct secret *passphrase)
{
    char text[NCRYPTSEC_SIZE];
    bech32_encode(text, NCRYPTSEC_PREFIX, payload, PAYLOAD_SIZE);
    struct ncryptsec locked;
    if (ncryptsec_parse(&locked, text, NULL) && payload[1] <= QUICK_COST_MAX)
        INSIST(text_equal(locked.text, text) && !ncryptsec_unlock(&locked, passphrase, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_file(data, size);
    AUTO_FREE char *text = fuzz_text(data, size);
    OWNED(secret) *pasted = secret_of(text);
    signer_free(signer_import(pasted, NULL, NULL));
    if (size >= PAYLOAD_SIZE)
        unlock(data + size - PAYLOAD_SIZE, pasted);
    struct error error;
    if (!vault_check(data, size, &error))
        INSIST(error_outcome(error.code) == OUTCOME_USAGE);
    return 0;
}
