#include "core/nostr/url.h"

#include "base/character.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <stdio.h>

enum {
    LABEL_LENGTH_MAX = 63,
    PLAIN_PORT = 80,
    TLS_PORT = 443
};

/* Returns what follows the scheme, or NULL. */
static const char *read_scheme(struct url *url, const char *text, enum url_use use)
{
    const char *plain = use == URL_RELAY ? "ws" : "http";
    if (strncasecmp(text, plain, strlen(plain)) != 0)
        return NULL;
    text += strlen(plain);
    url->tls = *text == 's' || *text == 'S';
    url->port = url->tls ? TLS_PORT : PLAIN_PORT;
    text += url->tls;
    return text_starts_with(text, "://") ? text + strlen("://") : NULL;
}

static bool is_dns_name(const char *host)
{
    for (;;) {
        size_t length = strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        if (length == 0 || length > LABEL_LENGTH_MAX)
            return false;
        host += length;
        if (*host != '.')
            return *host == '\0';
        host++;
    }
}

/* Returns what follows the host, or NULL. */
static const char *read_host(struct url *url, const char *text)
{
    bool bracketed = *text == '[';
    text += bracketed;
    size_t length = strcspn(text, bracketed ? "]" : ":/?");
    for (size_t i = 0; i < length; i++)
        url->host[i] = to_lower_case(text[i]);
    if (bracketed) {
        struct in6_addr address;
        bool holds = text[length] == ']' && inet_pton(AF_INET6, url->host, &address) == 1;
        return holds ? text + length + 1 : NULL;
    }
    if (length > 0 && url->host[length - 1] == '.')
        url->host[length - 1] = '\0';
    return is_dns_name(url->host) ? text + length : NULL;
}

/* Returns what follows the port, if there is one, or NULL. */
static const char *read_port(struct url *url, const char *text)
{
    if (*text != ':')
        return text;
    size_t length = strcspn(++text, "/?");
    AUTO_FREE char *digits = xstrndup(text, length);
    int64_t port;
    if (!text_to_int(digits, UINT16_MAX, &port) || port == 0)
        return NULL;
    url->port = (uint16_t)port;
    return text + length;
}

static bool read_url(struct url *url, const char *text, enum url_use use)
{
    if (!text || strlen(text) >= URL_SIZE)
        return false;
    for (const char *cursor = text; *cursor; cursor++)
        if ((uint8_t)*cursor <= ' ' || (uint8_t)*cursor > '~' || strchr("\"#<>\\`", *cursor))
            return false;
    const char *rest = read_scheme(url, text, use);
    rest = rest ? read_host(url, rest) : NULL;
    rest = rest ? read_port(url, rest) : NULL;
    if (!rest || (*rest && *rest != '/' && *rest != '?'))
        return false;
    text_copy(url->text, URL_SIZE, text);
    snprintf(url->path, URL_SIZE, "%s%s", *rest == '/' ? "" : "/", rest);
    return true;
}

bool url_parse(struct url *url, const char *text, enum url_use use, struct error *error)
{
    *url = (struct url){0};
    if (read_url(url, text, use))
        return true;
    if (use == URL_RELAY)
        return failf(error, ERROR_USAGE,
                     _("That isn't a relay's address. Write it like wss://relay.example.org."));
    return failf(error, ERROR_USAGE,
                 _("That isn't a web address. Write it like https://circle.example.org/api."));
}

static size_t length_without_slash(const char *path)
{
    size_t length = strlen(path);
    return length > 0 && path[length - 1] == '/' ? length - 1 : length;
}

bool url_equal(const struct url *a, const struct url *b)
{
    size_t length = length_without_slash(a->path);
    return a->tls == b->tls && a->port == b->port && text_equal(a->host, b->host) &&
           length == length_without_slash(b->path) && memcmp(a->path, b->path, length) == 0;
}

static const char *last_label(const char *host)
{
    const char *dot = strrchr(host, '.');
    return dot ? dot + 1 : host;
}

static bool is_loopback(const char *host)
{
    uint8_t four[sizeof(struct in_addr)];
    struct in6_addr six;
    if (inet_pton(AF_INET, host, four) == 1)
        return four[0] == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    return text_equal(last_label(host), "localhost");
}

/* No top-level domain starts with a digit, but resolvers read "10.1" or "0xa.1" as an address. */
static bool is_public_name(const char *host)
{
    const char *top = last_label(host);
    return top != host && is_lower_case(*top) && !strchr(host, ':');
}

bool url_is_allowed(const struct url *url, bool allow_local, struct error *error)
{
    bool loopback = is_loopback(url->host);
    if (loopback && !allow_local)
        return failf(error, ERROR_ADDRESS_REFUSED,
                     _("%s is on this machine. If that is meant, add --allow-local."), url->text);
    if (!loopback && !is_public_name(url->host))
        return failf(error, ERROR_ADDRESS_REFUSED,
                     _("%s has no public name, so Krog won't connect to it. Use the server's "
                       "full domain name."),
                     url->text);
    if (!url->tls && !allow_local)
        return failf(error, ERROR_ADDRESS_REFUSED,
                     _("%s isn't encrypted. Use wss: or https:, or --allow-local for a trial."),
                     url->text);
    return true;
}
