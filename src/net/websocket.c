/* OpenSSL's newer EVP calls would load providers for this one hash. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "net/websocket.h"

#include "base/text.h"

#include <limits.h>
#include <openssl/sha.h>
#include <sodium.h>

#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define HEAD_END "\r\n\r\n"

enum opcode {
    OPCODE_CONTINUATION = 0,
    OPCODE_TEXT = 1,
    OPCODE_BINARY = 2,
    OPCODE_CLOSE = 8,
    OPCODE_PING = 9,
    OPCODE_PONG = 10,
};

enum {
    NONCE_SIZE = 16,
    MASK_SIZE = 4,
    SHORTEST_HEADER = 2,

    FINAL_BIT = 0x80, /* of a header's first byte */
    CONTROL_BIT = 0x08,
    MASKED_BIT = 0x80, /* of its second, whose other bits are the length or one of these codes */
    LENGTH_IN_TWO = 126,
    LENGTH_IN_EIGHT = 127,
};

void websocket_clear(struct websocket *websocket)
{
    buf_clear(&websocket->head);
    buf_clear(&websocket->control);
    buf_clear(&websocket->output);
    buf_clear(&websocket->pong);
    *websocket = (struct websocket){0};
}

/* SHA-1 protects nothing here: it shows that the server speaks this protocol. */
static void expect_accept(struct websocket *websocket, const char *key)
{
    uint8_t hash[SHA_DIGEST_LENGTH];
    SHA_CTX state;
    SHA1_Init(&state);
    SHA1_Update(&state, key, strlen(key));
    SHA1_Update(&state, ACCEPT_SUFFIX, strlen(ACCEPT_SUFFIX));
    SHA1_Final(hash, &state);
    sodium_bin2base64(websocket->accept, sizeof websocket->accept, hash, sizeof hash,
                      sodium_base64_VARIANT_ORIGINAL);
}

void websocket_start(struct websocket *websocket, const char *host, const char *target)
{
    uint8_t nonce[NONCE_SIZE];
    char key[sodium_base64_ENCODED_LEN(NONCE_SIZE, sodium_base64_VARIANT_ORIGINAL)];
    randombytes_buf(nonce, sizeof nonce);
    sodium_bin2base64(key, sizeof key, nonce, sizeof nonce, sodium_base64_VARIANT_ORIGINAL);
    expect_accept(websocket, key);
    buf_addf(&websocket->output,
             "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: " PACKAGE "\r\n"
             "Upgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Version: 13" HEAD_END,
             target, host, key);
}

static bool has_status(const char *head, const char *status)
{
    const char *space = strchr(head, ' ');
    return text_starts_with(head, "HTTP/1.") && space && text_starts_with(space + 1, status);
}

static bool accepts(const char *head, const char *expected)
{
    static const char name[] = "\r\nSec-WebSocket-Accept:";
    const char *line = strcasestr(head, name);
    if (!line)
        return false;
    const char *value = line + strlen(name);
    return text_starts_with(value + strspn(value, " \t"), expected);
}

static enum fault judge_head(struct websocket *websocket)
{
    SCOPED(buf) head = websocket->head;
    websocket->head = (struct buf){0};
    if (has_status(head.data, "429"))
        return FAULT_BUSY;
    websocket->is_open = has_status(head.data, "101") && accepts(head.data, websocket->accept);
    return websocket->is_open ? FAULT_NONE : FAULT_PROTOCOL;
}

static enum fault take_head_byte(struct websocket *websocket, char byte)
{
    struct buf *head = &websocket->head;
    buf_add_char(head, byte);
    if (head->length >= strlen(HEAD_END) &&
        text_equal(head->data + head->length - strlen(HEAD_END), HEAD_END))
        return judge_head(websocket);
    return head->length < WEBSOCKET_HEAD_MAX ? FAULT_NONE : FAULT_PROTOCOL;
}

/* How many bytes of length follow this second byte of a header. */
static size_t length_size(size_t code)
{
    if (code == LENGTH_IN_EIGHT)
        return sizeof(uint64_t);
    return code == LENGTH_IN_TWO ? sizeof(uint16_t) : 0;
}

static void add_frame(struct buf *out, enum opcode opcode, const char *payload, size_t length)
{
    size_t code = length > UINT16_MAX ? LENGTH_IN_EIGHT : min_size(length, LENGTH_IN_TWO);
    buf_add_char(out, (char)(FINAL_BIT | opcode));
    buf_add_char(out, (char)(MASKED_BIT | code));
    for (size_t i = length_size(code); i-- > 0;)
        buf_add_char(out, (char)((uint64_t)length >> (CHAR_BIT * i)));

    char mask[MASK_SIZE];
    randombytes_buf(mask, sizeof mask);
    buf_add(out, mask, sizeof mask);
    char *masked = buf_extend(out, length);
    for (size_t i = 0; i < length; i++)
        masked[i] = (char)(payload[i] ^ mask[i % MASK_SIZE]);
}

static bool has_header(const struct websocket *websocket)
{
    return websocket->header_length == SHORTEST_HEADER + length_size(websocket->header[1]);
}

static bool is_final(const struct websocket *websocket)
{
    return websocket->header[0] & FINAL_BIT;
}

/* With the bits that only extensions may set, so that these make it unknown. */
static int opcode_of(const struct websocket *websocket)
{
    return websocket->header[0] & ~FINAL_BIT;
}

static enum fault judge_header(const struct websocket *websocket)
{
    if (websocket->header[1] & MASKED_BIT)
        return FAULT_PROTOCOL;
    switch (opcode_of(websocket)) {
    case OPCODE_CONTINUATION:
        return websocket->is_amid_message ? FAULT_NONE : FAULT_PROTOCOL;
    case OPCODE_TEXT:
    case OPCODE_BINARY:
        return websocket->is_amid_message ? FAULT_PROTOCOL : FAULT_NONE;
    case OPCODE_PING:
    case OPCODE_PONG:
        return is_final(websocket) && websocket->payload_left < LENGTH_IN_TWO ? FAULT_NONE
                                                                              : FAULT_PROTOCOL;
    case OPCODE_CLOSE:
        return FAULT_DROPPED;
    default:
        return FAULT_PROTOCOL;
    }
}

static void end_frame(struct websocket *websocket)
{
    struct buf *control = &websocket->control;
    if (opcode_of(websocket) == OPCODE_PING) {
        buf_truncate(&websocket->pong, 0);
        add_frame(&websocket->pong, OPCODE_PONG, control->data, control->length);
    }
    buf_truncate(control, 0);
    websocket->header_length = 0;
}

static void take_payload(struct websocket *websocket, const char *bytes, size_t length)
{
    websocket->payload_left -= length;
    if (opcode_of(websocket) & CONTROL_BIT) {
        buf_add(&websocket->control, bytes, length);
    } else {
        websocket->is_amid_message = websocket->payload_left > 0 || !is_final(websocket);
        websocket->read(websocket->owner, bytes, length, !websocket->is_amid_message);
    }
    if (websocket->payload_left == 0)
        end_frame(websocket);
}

static enum fault take_header_byte(struct websocket *websocket, char byte)
{
    const uint8_t *header = websocket->header;
    websocket->header[websocket->header_length++] = (uint8_t)byte;
    if (!has_header(websocket))
        return FAULT_NONE;
    websocket->payload_left = length_size(header[1]) ? 0 : header[1];
    for (size_t i = SHORTEST_HEADER; i < websocket->header_length; i++)
        websocket->payload_left = websocket->payload_left << CHAR_BIT | header[i];

    enum fault fault = judge_header(websocket);
    if (!fault && websocket->payload_left == 0)
        take_payload(websocket, "", 0);
    return fault;
}

enum fault websocket_receive(struct websocket *websocket, const char *bytes, size_t length)
{
    enum fault fault = FAULT_NONE;
    for (const char *end = bytes + length; bytes < end && !fault;) {
        if (!websocket->is_open) {
            fault = take_head_byte(websocket, *bytes++);
        } else if (!has_header(websocket)) {
            fault = take_header_byte(websocket, *bytes++);
        } else {
            size_t here = (size_t)(end - bytes);
            size_t piece = websocket->payload_left < here ? (size_t)websocket->payload_left : here;
            take_payload(websocket, bytes, piece);
            bytes += piece;
        }
    }
    return fault;
}

void websocket_send(struct websocket *websocket, const char *text, size_t length)
{
    add_frame(&websocket->output, OPCODE_TEXT, text, length);
}

bool websocket_has_output(const struct websocket *websocket)
{
    return websocket->output.length > 0 || websocket->pong.length > 0;
}

struct buf websocket_take_output(struct websocket *websocket)
{
    struct buf output = websocket->output;
    buf_add(&output, websocket->pong.data, websocket->pong.length);
    buf_truncate(&websocket->pong, 0);
    websocket->output = (struct buf){0};
    return output;
}
