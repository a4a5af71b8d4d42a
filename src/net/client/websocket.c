/* The EVP calls of OpenSSL would load its providers, which takes longer than a plain command. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "net/client/websocket.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sodium.h>

enum {
    NONCE_SIZE = 16,
    CONTROL_MAX = 125
};

struct websocket {
    char key[sizeof "dGhlIHNhbXBsZSBub25jZQ=="];
    wslay_frame_context_ptr frames;
    struct buf *out;
    const char *unread;
    size_t unread_length;

    struct buf message;
    struct buf control;
    struct buf ping; /* the latest */
    bool owes_pong;
    uint64_t of_frame; /* how much of its payload has come */
    bool is_in_frame;
    bool is_in_message;
    bool is_huge;
};

static ssize_t send_bytes(const uint8_t *bytes, size_t length, int flags, void *context)
{
    (void)flags;
    buf_add(((struct websocket *)context)->out, bytes, length);
    return (ssize_t)length;
}

static ssize_t receive_bytes(uint8_t *room, size_t size, int flags, void *context)
{
    (void)flags;
    struct websocket *websocket = context;
    size_t length = min_size(size, websocket->unread_length);
    if (length == 0)
        return -1;
    memcpy(room, websocket->unread, length);
    websocket_feed(websocket, websocket->unread + length, websocket->unread_length - length);
    return (ssize_t)length;
}

static int make_mask(uint8_t *mask, size_t size, void *context)
{
    (void)context;
    randombytes_buf(mask, size);
    return 0;
}

struct websocket *websocket_new(struct buf *out)
{
    static const struct wslay_frame_callbacks callbacks = {send_bytes, receive_bytes, make_mask};
    struct websocket *websocket = xcalloc(1, sizeof *websocket);
    websocket->out = out;
    if (wslay_frame_context_init(&websocket->frames, &callbacks, websocket) != 0)
        fatal(error_text(ERROR_SYSTEM));
    uint8_t nonce[NONCE_SIZE];
    randombytes_buf(nonce, sizeof nonce);
    EVP_EncodeBlock((uint8_t *)websocket->key, nonce, sizeof nonce);
    buf_addf(out,
             "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: %s\r\n"
             "Sec-WebSocket-Version: 13\r\n\r\n",
             websocket->key);
    return websocket;
}

void websocket_free(struct websocket *websocket)
{
    if (!websocket)
        return;
    wslay_frame_context_free(websocket->frames);
    buf_clear(&websocket->message);
    buf_clear(&websocket->control);
    buf_clear(&websocket->ping);
    free(websocket);
}

bool websocket_is_accepted(const struct websocket *websocket, const struct response *response)
{
    AUTO_FREE char *salted = xasprintf("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", websocket->key);
    SHA_CTX sha;
    uint8_t hash[SHA_DIGEST_LENGTH];
    SHA1_Init(&sha);
    SHA1_Update(&sha, salted, strlen(salted));
    SHA1_Final(hash, &sha);
    char due[2 * SHA_DIGEST_LENGTH];
    EVP_EncodeBlock((uint8_t *)due, hash, sizeof hash);
    AUTO_FREE char *proof = response_header(response, "Sec-WebSocket-Accept");
    return response->stage == RESPONSE_WHOLE && response->status == RESPONSE_SWITCHING &&
           text_equal(proof, due);
}

void websocket_write(struct websocket *websocket, enum wslay_opcode opcode, const char *bytes,
                     size_t length)
{
    wslay_frame_send(websocket->frames, &(struct wslay_frame_iocb){.fin = true,
                                                                   .opcode = (uint8_t)opcode,
                                                                   .payload_length = length,
                                                                   .mask = true,
                                                                   .data = (const uint8_t *)bytes,
                                                                   .data_length = length});
}

void websocket_feed(struct websocket *websocket, const char *bytes, size_t length)
{
    websocket->unread = bytes;
    websocket->unread_length = length;
}

static bool may_begin(const struct websocket *websocket, const struct wslay_frame_iocb *frame)
{
    if (frame->rsv || frame->mask)
        return false;
    if (frame->opcode == WSLAY_PING || frame->opcode == WSLAY_PONG)
        return frame->fin && frame->payload_length <= CONTROL_MAX;
    return frame->opcode <= WSLAY_BINARY_FRAME &&
           (frame->opcode == WSLAY_CONTINUATION_FRAME) == websocket->is_in_message;
}

static void take_control(struct websocket *websocket, const struct wslay_frame_iocb *frame)
{
    struct buf *control = &websocket->control;
    buf_add(control, frame->data, frame->data_length);
    if (websocket->is_in_frame)
        return;
    if (frame->opcode == WSLAY_PING) {
        buf_truncate(&websocket->ping, 0);
        buf_add(&websocket->ping, control->data, control->length);
        websocket->owes_pong = true;
    }
    buf_truncate(control, 0);
}

/*
 * Of pings that come together only the latest is answered, as RFC 6455 allows, so that a flood of
 * them is cheap. A peer that never reads gets no more pongs, or they would fill the memory.
 */
static void answer_ping(struct websocket *websocket)
{
    if (websocket->owes_pong && websocket->out->length < WEBSOCKET_MESSAGE_MAX)
        websocket_write(websocket, WSLAY_PONG, buf_text(&websocket->ping), websocket->ping.length);
    websocket->owes_pong = false;
}

struct websocket_piece websocket_next(struct websocket *websocket)
{
    struct wslay_frame_iocb frame;
    ssize_t result = wslay_frame_recv(websocket->frames, &frame);
    if (result == WSLAY_ERR_WANT_READ) {
        answer_ping(websocket);
        return (struct websocket_piece){.type = PIECE_NONE};
    }
    if (result < 0 || (!websocket->is_in_frame && !may_begin(websocket, &frame)))
        return (struct websocket_piece){.type = PIECE_END};
    websocket->of_frame = (websocket->is_in_frame ? websocket->of_frame : 0) + frame.data_length;
    websocket->is_in_frame = websocket->of_frame < frame.payload_length;
    struct websocket_piece part = {.type = PIECE_PART, .size = frame.data_length};
    if (wslay_is_ctrl_frame(frame.opcode)) {
        take_control(websocket, &frame);
        return part;
    }

    struct buf *message = &websocket->message;
    if (!websocket->is_in_message) {
        buf_truncate(message, 0);
        websocket->is_huge = false;
    }
    websocket->is_in_message = websocket->is_in_frame || !frame.fin;
    websocket->is_huge |= frame.data_length > WEBSOCKET_MESSAGE_MAX - message->length;
    if (!websocket->is_huge)
        buf_add(message, frame.data, frame.data_length);
    if (websocket->is_in_message || websocket->is_huge)
        return part;
    return (struct websocket_piece){PIECE_MESSAGE, part.size, buf_text(message), message->length};
}
