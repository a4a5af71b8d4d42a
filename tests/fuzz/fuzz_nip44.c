/* Any payload, and any text that is encrypted, opened, and then damaged. */
#include "fuzz/fuzz.h"
#include "keys/derived.h"
#include "keys/nip44.h"

static struct signer *fixed_signer(uint8_t number)
{
    return signer_of_invite(&(struct digest){0}, &(struct invite){.bytes = {number}});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct signer *ana;
    static struct signer *bor;
    if (!ana) {
        ana = fixed_signer(1);
        bor = fixed_signer(2);
    }
    OWNED(conversation) *writing = conversation_new(ana);
    OWNED(conversation) *reading = conversation_new(bor);
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO_FREE char *read = conversation_decrypt(reading, signer_key(ana), text);
    INSIST(!read || strlen(read) < strlen(text));

    AUTO_FREE char *payload = conversation_encrypt(writing, signer_key(bor), text);
    INSIST((payload != NULL) == (*text && strlen(text) <= NIP44_TEXT_MAX));
    if (!payload)
        return 0;
    AUTO_FREE char *opened = conversation_decrypt(reading, signer_key(ana), payload);
    INSIST(opened && strcmp(opened, text) == 0);
    char *damaged = &payload[(size_t)data[0] * size % strlen(payload)];
    *damaged = *damaged == 'A' ? 'B' : 'A';
    AUTO_FREE char *forged = conversation_decrypt(reading, signer_key(ana), payload);
    INSIST(!forged);
    return 0;
}
