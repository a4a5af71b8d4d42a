/* The EVP calls of OpenSSL would load its providers, which takes longer than a plain command. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "net/client/websocket.h"

#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sodium.h>

enum {
    NONCE_SIZE = 16,
    MASK_SIZE = 4,

    /* The first byte of a frame */
    LAST = 0x80,
    RESERVED = 0x70,
    OPCODE = 0x0f,
    CONTINUATION = 0x0,
    BINARY = 0x2,
    CONTROL = 0x8,

    /* The second */
    MASKED = 0x80,
    SHORT_MAX = 125,
    TWO_BYTES = 126,
    EIGHT_BYTES = 127,
};

void websocket_clear(struct websocket *websocket)
{
    buf_clear(&websocket->message);
}

void websocket_ask(struct websocket *websocket, struct buf *out)
{
    uint8_t nonce[NONCE_SIZE];
    randombytes_buf(nonce, sizeof nonce);
    EVP_EncodeBlock((uint8_t *)websocket->key, nonce, sizeof nonce);
    buf_addf(out,
             "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: %s\r\n"
             "Sec-WebSocket-Version: 13\r\n\r\n",
             websocket->key);
}

bool websocket_is_accepted(const struct websocket *websocket, const struct response *response)
{
    AUTO_FREE char *salted = xasprintf("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", websocket->key);
    SHA_CTX sha;
    uint8_t hash[SHA_DIGEST_LENGTH];
    SHA1_Init(&sha);
    SHA1_Update(&sha, salted, strlen(salted));
    SHA1_Final(hash, &sha);
    char proof[sizeof response->websocket_proof];
    EVP_EncodeBlock((uint8_t *)proof, hash, sizeof hash);
    return response->status == RESPONSE_SWITCHING && text_equal(proof, response->websocket_proof);
}

static size_t length_bytes(size_t code)
{
    return code == EIGHT_BYTES ? sizeof(uint64_t) : code == TWO_BYTES ? sizeof(uint16_t) : 0;
}

void websocket_write(struct buf *out, enum websocket_opcode opcode, const char *bytes,
                     size_t length)
{
    size_t code = length <= SHORT_MAX ? length : length <= UINT16_MAX ? TWO_BYTES : EIGHT_BYTES;
    buf_add_char(out, (char)(LAST | opcode));
    buf_add_char(out, (char)(MASKED | code));
    for (size_t i = length_bytes(code); i-- > 0;)
        buf_add_char(out, (char)((uint64_t)length >> (CHAR_BIT * i)));

    char mask[2 * MASK_SIZE];
    randombytes_buf(mask, MASK_SIZE);
    memcpy(mask + MASK_SIZE, mask, MASK_SIZE);
    buf_add(out, mask, MASK_SIZE);
    char *masked = buf_extend(out, length);
    uint64_t wide;
    memcpy(&wide, mask, sizeof wide);
    size_t done = 0;
    for (uint64_t word; length - done >= sizeof word; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        word ^= wide;
        memcpy(masked + done, &word, sizeof word);
    }
    for (; done < length; done++)
        masked[done] = (char)(bytes[done] ^ mask[done % MASK_SIZE]);
}

/* Takes what there is of a data frame's payload. A message that is all here isn't copied. */
static struct websocket_piece read_payload(struct websocket *websocket, const char *bytes,
                                           size_t length)
{
    struct buf *message = &websocket->message;
    size_t used = websocket->owed < length ? (size_t)websocket->owed : length;
    websocket->owed -= used;
    websocket->is_in_message = websocket->owed > 0 || !websocket->is_last_frame;
    websocket->is_huge |= used > WEBSOCKET_MESSAGE_MAX - message->length;
    if (websocket->is_huge)
        return (struct websocket_piece){PIECE_NOTHING, used, NULL, 0};
    if (!websocket->is_in_message && message->length == 0)
        return (struct websocket_piece){PIECE_MESSAGE, used, bytes, used};
    buf_add(message, bytes, used);
    return (struct websocket_piece){websocket->is_in_message ? PIECE_NOTHING : PIECE_MESSAGE, used,
                                    buf_text(message), message->length};
}

struct websocket_piece websocket_read(struct websocket *websocket, const char *bytes, size_t length)
{
    static const struct websocket_piece incomplete = {.type = PIECE_NOTHING};
    static const struct websocket_piece end = {.type = PIECE_END};
    if (websocket->owed > 0)
        return read_payload(websocket, bytes, length);
    const uint8_t *head = (const uint8_t *)bytes;
    if (length < 2 || length < 2 + length_bytes(head[1]))
        return incomplete;
    if (head[0] & RESERVED || head[1] & MASKED)
        return end;
    size_t head_size = 2 + length_bytes(head[1]);
    uint64_t size = head_size == 2 ? head[1] : 0;
    for (size_t i = 2; i < head_size; i++)
        size = size << CHAR_BIT | head[i];

    int opcode = head[0] & OPCODE;
    if (opcode & CONTROL) {
        if ((opcode != WEBSOCKET_PING && opcode != WEBSOCKET_PONG) || !(head[0] & LAST) ||
            size > SHORT_MAX)
            return end;
        if (length - head_size < size)
            return incomplete;
        return (struct websocket_piece){opcode == WEBSOCKET_PING ? PIECE_PING : PIECE_NOTHING,
                                        head_size + (size_t)size, bytes + head_size, (size_t)size};
    }
    if (opcode > BINARY || (opcode == CONTINUATION) != websocket->is_in_message)
        return end;
    if (opcode != CONTINUATION) {
        buf_truncate(&websocket->message, 0);
        websocket->is_huge = false;
    }
    websocket->owed = size;
    websocket->is_last_frame = head[0] & LAST;
    struct websocket_piece piece = read_payload(websocket, bytes + head_size, length - head_size);
    piece.used += head_size;
    return piece;
}
