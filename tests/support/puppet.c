#include "support/puppet.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/sha.h>
#include <poll.h>
#include <unistd.h>

enum {
    MASK_BIT = 0x80,
    LENGTH_IN_TWO = 126,
    LENGTH_IN_EIGHT = 127,
    MASK_SIZE = 4
};

static void insist(bool condition, const char *what)
{
    if (!condition)
        fatal(what);
}

static struct sockaddr_in place_of(const char *address, uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = inet_addr(address)};
}

struct puppet puppet_bind(const char *address, uint16_t port)
{
    struct sockaddr_in place = place_of(address, port);
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    insist(bind(bound, (struct sockaddr *)&place, sizeof place) == 0, "can't bind");
    getsockname(bound, (struct sockaddr *)&place, &(socklen_t){sizeof place});
    return (struct puppet){bound, ntohs(place.sin_port)};
}

struct puppet puppet_listen(void)
{
    struct puppet puppet = puppet_bind("127.0.0.1", 0);
    insist(listen(puppet.socket, SOMAXCONN) == 0, "can't listen");
    return puppet;
}

void puppet_clear(struct puppet *puppet)
{
    close(puppet->socket);
}

struct url puppet_url(uint16_t port, const char *origin, const char *path)
{
    AUTO_FREE char *text = xasprintf("%s:%d%s", origin, port, path);
    struct url url;
    insist(url_parse(&url, text, *origin == 'w' ? URL_RELAY : URL_API, NULL), text);
    return url;
}

bool puppet_has_visitor(const struct puppet *puppet)
{
    return poll(&(struct pollfd){puppet->socket, POLLIN, 0}, 1, 0) > 0;
}

static struct talk talk_on(int socket)
{
    struct timeval patience = {.tv_sec = PUPPET_PATIENCE_MS / MS_PER_SECOND};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return (struct talk){.socket = socket};
}

struct talk talk_accept(const struct puppet *puppet)
{
    insist(patience_wait(patience_for(PUPPET_PATIENCE_MS, NULL), puppet->socket), "nobody came");
    return talk_on(accept(puppet->socket, NULL, NULL));
}

struct talk talk_connect(uint16_t port)
{
    struct sockaddr_in place = place_of("127.0.0.1", port);
    struct talk talk = talk_on(socket(AF_INET, SOCK_STREAM, 0));
    insist(connect(talk.socket, (struct sockaddr *)&place, sizeof place) == 0, "can't connect");
    return talk;
}

void talk_clear(struct talk *talk)
{
    SSL_free(talk->tls);
    if (talk->socket >= 0)
        close(talk->socket);
    buf_clear(&talk->heard);
    *talk = (struct talk){.socket = -1};
}

bool talk_secure(struct talk *talk, SSL_CTX *identity)
{
    talk->tls = SSL_new(identity);
    SSL_set_fd(talk->tls, talk->socket);
    return SSL_accept(talk->tls) == 1;
}

bool talk_write(struct talk *talk, const void *bytes, size_t length)
{
    if (talk->tls)
        return SSL_write(talk->tls, bytes, (int)length) == (int)length;
    return send(talk->socket, bytes, length, MSG_NOSIGNAL) == (ssize_t)length;
}

static char *formatted(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
static char *formatted(const char *format, va_list arguments)
{
    char *text;
    insist(vasprintf(&text, format, arguments) >= 0, format);
    return text;
}

void talk_say(struct talk *talk, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = formatted(format, arguments);
    va_end(arguments);
    insist(talk_write(talk, text, strlen(text)), "can't write");
}

static void read_more(struct talk *talk, size_t length)
{
    while (length > 0) {
        char piece[4096];
        size_t most = min_size(length, sizeof piece);
        ssize_t got =
            talk->tls ? SSL_read(talk->tls, piece, (int)most) : read(talk->socket, piece, most);
        insist(got > 0, "the other end said too little");
        buf_add(&talk->heard, piece, (size_t)got);
        length -= (size_t)got;
    }
}

const char *talk_read(struct talk *talk, size_t length)
{
    buf_truncate(&talk->heard, 0);
    read_more(talk, length);
    return buf_text(&talk->heard);
}

const char *talk_read_head(struct talk *talk)
{
    talk_read(talk, 1);
    while (!strstr(buf_text(&talk->heard), "\r\n\r\n"))
        read_more(talk, 1);
    return buf_text(&talk->heard);
}

static const char *header_value(const char *head, const char *name)
{
    const char *line = strcasestr(head, name);
    insist(line != NULL, name);
    return line + strlen(name);
}

int talk_read_response(struct talk *talk)
{
    const char *head = talk_read_head(talk);
    int status = (int)strtol(header_value(head, "HTTP/1.1 "), NULL, 10);
    talk_read(talk, strtoul(header_value(head, "Content-Length: "), NULL, 10));
    return status;
}

bool talk_ends(struct talk *talk)
{
    char byte;
    return patience_wait(patience_for(PUPPET_PATIENCE_MS, NULL), talk->socket) &&
           read(talk->socket, &byte, 1) <= 0;
}

void talk_upgrade(struct talk *talk)
{
    const char *key = header_value(talk_read_head(talk), "Sec-WebSocket-Key: ");
    AUTO_FREE char *salted =
        xasprintf("%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", (int)strcspn(key, "\r"), key);
    uint8_t hash[SHA_DIGEST_LENGTH];
    uint8_t proof[2 * SHA_DIGEST_LENGTH];
    EVP_EncodeBlock(proof, SHA1((uint8_t *)salted, strlen(salted), hash), sizeof hash);
    talk_say(talk,
             "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
             "Sec-WebSocket-Accept: %s\r\n\r\n",
             proof);
}

void talk_ask_upgrade(struct talk *talk)
{
    talk_say(talk, "GET / HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
                   "Sec-WebSocket-Version: 13\r\n\r\n");
}

static size_t extra_length_bytes(size_t code)
{
    if (code < LENGTH_IN_TWO)
        return 0;
    return code == LENGTH_IN_TWO ? 2 : 8;
}

void frame_add(struct buf *out, enum opcode opcode, bool masked, const char *bytes, size_t length)
{
    size_t code = length > UINT16_MAX ? LENGTH_IN_EIGHT : min_size(length, LENGTH_IN_TWO);
    buf_add_char(out, (char)opcode);
    buf_add_char(out, (char)(code | (masked ? MASK_BIT : 0)));
    for (size_t i = extra_length_bytes(code); i-- > 0;)
        buf_add_char(out, (char)(length >> (8 * i)));
    if (masked)
        buf_add(out, (char[MASK_SIZE]){0}, MASK_SIZE);
    buf_add(out, bytes, length);
}

static void send_text(struct talk *talk, bool masked, const char *text)
{
    SCOPED(buf) frame = {0};
    frame_add(&frame, OPCODE_TEXT, masked, text, strlen(text));
    insist(talk_write(talk, frame.data, frame.length), "can't send");
}

void talk_send(struct talk *talk, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = formatted(format, arguments);
    va_end(arguments);
    send_text(talk, false, text);
}

void talk_send_masked(struct talk *talk, const char *text)
{
    send_text(talk, true, text);
}

const char *talk_receive(struct talk *talk, enum opcode opcode)
{
    uint8_t start[2];
    memcpy(start, talk_read(talk, sizeof start), sizeof start);
    insist(start[0] == opcode, "another kind of frame came");
    size_t code = start[1] & (MASK_BIT - 1);
    size_t length = extra_length_bytes(code) ? 0 : code;
    for (size_t i = 0; i < extra_length_bytes(code); i++)
        length = length << 8 | (uint8_t)*talk_read(talk, 1);
    char mask[MASK_SIZE] = {0};
    if (start[1] & MASK_BIT)
        memcpy(mask, talk_read(talk, sizeof mask), sizeof mask);
    talk_read(talk, length);
    for (size_t i = 0; i < length; i++)
        talk->heard.data[i] = (char)(talk->heard.data[i] ^ mask[i % MASK_SIZE]);
    return buf_text(&talk->heard);
}
