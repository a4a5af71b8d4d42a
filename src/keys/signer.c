#include "keys/signer.h"

#include "base/memory.h"
#include "keys/guarded.h"

#include <pthread.h>
#include <secp256k1_preallocated.h>
#include <secp256k1_schnorrsig.h>
#include <sodium.h>
#include <string.h>

enum {
    NOISE_SIZE = 32
};

struct signer {
    secp256k1_context *context;
    secp256k1_keypair pair;
    uint8_t bytes[SECRET_KEY_SIZE];
    struct key key;
    max_align_t room[]; /* for the context, whose blinding is a secret too */
};

/* For calls that fail only if the machine does. */
static void insist(bool succeeded)
{
    if (!succeeded)
        fatal(error_text(ERROR_SYSTEM));
}

struct signer *signer_from_bytes(const uint8_t *bytes)
{
    /* Guarded memory is aligned only as far as its size is. */
    size_t units =
        secp256k1_context_preallocated_size(SECP256K1_CONTEXT_NONE) / sizeof(max_align_t) + 1;
    OWNED(signer) *signer = guarded_new(sizeof *signer + units * sizeof(max_align_t));
    signer->context = secp256k1_context_preallocated_create(signer->room, SECP256K1_CONTEXT_NONE);
    /* The blinding's seed passes through the key's place, to stay in guarded memory. */
    randombytes_buf(signer->bytes, SECRET_KEY_SIZE);
    insist(secp256k1_context_randomize(signer->context, signer->bytes));
    memcpy(signer->bytes, bytes, SECRET_KEY_SIZE);
    if (!secp256k1_keypair_create(signer->context, &signer->pair, bytes))
        return NULL;
    secp256k1_xonly_pubkey public;
    insist(secp256k1_keypair_xonly_pub(signer->context, &public, NULL, &signer->pair) &&
           secp256k1_xonly_pubkey_serialize(signer->context, signer->key.bytes, &public));
    return TAKE(signer);
}

/* Only lends its blinded context, and lasts as long as the process. */
static struct signer *lender;

static void make_lender(void)
{
    lender = signer_generate(NULL);
}

bool bytes_are_secret_of(const uint8_t *bytes, const struct key *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_lender);
    secp256k1_pubkey point;
    if (!secp256k1_ec_pubkey_create(lender->context, &point, bytes))
        return false;
    secp256k1_xonly_pubkey public;
    struct key found;
    insist(secp256k1_xonly_pubkey_from_pubkey(lender->context, &public, NULL, &point) &&
           secp256k1_xonly_pubkey_serialize(lender->context, found.bytes, &public));
    return key_equal(&found, key);
}

struct signer *signer_generate(const struct secret *dice)
{
    GUARDED uint8_t *random = guarded_new(SECRET_KEY_SIZE);
    GUARDED uint8_t *mixed = guarded_new(SECRET_KEY_SIZE);
    struct signer *signer = NULL;
    while (!signer) {
        /* A keyed hash is as hard to guess as the better of its two inputs. */
        randombytes_buf(random, SECRET_KEY_SIZE);
        crypto_generichash(mixed, SECRET_KEY_SIZE, (const uint8_t *)(dice ? dice->text : ""),
                           dice ? dice->length : 0, random, SECRET_KEY_SIZE);
        signer = signer_from_bytes(mixed);
    }
    return signer;
}

void signer_free(struct signer *signer)
{
    if (signer)
        secp256k1_context_preallocated_destroy(signer->context);
    guarded_free(signer);
}

const struct key *signer_key(const struct signer *signer)
{
    return &signer->key;
}

const uint8_t *signer_bytes(const struct signer *signer)
{
    return signer->bytes;
}

struct signature signer_sign(const struct signer *signer, const struct digest *message)
{
    uint8_t noise[NOISE_SIZE];
    randombytes_buf(noise, sizeof noise);
    struct signature signature;
    insist(secp256k1_schnorrsig_sign32(signer->context, signature.bytes, message->bytes,
                                       &signer->pair, noise));
    return signature;
}

void signer_sign_event(const struct signer *signer, struct event *event)
{
    event->id = event_hash(event, NULL);
    event->signature = signer_sign(signer, &event->id);
}

void signer_sign_events(const struct signer *signer, struct event_list *events)
{
    for (size_t i = 0; i < events->count; i++)
        signer_sign_event(signer, events->items[i]);
}
