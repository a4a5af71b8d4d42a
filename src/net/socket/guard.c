#include "net/socket/guard.h"

#include <arpa/inet.h>
#include <limits.h>
#include <string.h>

enum {
    IPV4_SIZE = 4,
    IPV4_OFFSET = ADDRESS_SIZE - IPV4_SIZE,
    SIX_TO_FOUR_OFFSET = 2,
    IPV4_LOOPBACK = 127
};

struct range {
    uint8_t start[ADDRESS_SIZE];
    size_t bits;
};

/* What IANA's special-purpose registries list as not globally reachable, and multicast. */
static const struct range special_ipv4[] = {
    {{0}, 8},             /* this network */
    {{10}, 8},            /* private */
    {{100, 64}, 10},      /* carrier NAT */
    {{127}, 8},           /* loopback */
    {{169, 254}, 16},     /* link-local */
    {{172, 16}, 12},      /* private */
    {{192, 0, 0}, 24},    /* protocol assignments */
    {{192, 0, 2}, 24},    /* documentation */
    {{192, 88, 99}, 24},  /* 6to4 relays */
    {{192, 168}, 16},     /* private */
    {{198, 18}, 15},      /* benchmarking */
    {{198, 51, 100}, 24}, /* documentation */
    {{203, 0, 113}, 24},  /* documentation */
    {{224}, 3},           /* multicast, reserved and broadcast */
};

static const struct range special_ipv6[] = {
    {{0x20, 0x01}, 23},             /* protocol assignments, Teredo among them */
    {{0x20, 0x01, 0x0d, 0xb8}, 32}, /* documentation */
    {{0x3f, 0xff}, 20},             /* documentation */
};

static const struct range global_unicast = {{0x20}, 3};
static const struct range ipv6_loopback = {{[15] = 1}, 128};
static const struct range ipv4_mapped = {{[10] = 0xff, 0xff}, 96};
static const struct range nat64 = {{0x00, 0x64, 0xff, 0x9b}, 96};
static const struct range six_to_four = {{0x20, 0x02}, 16};

static bool is_within(const uint8_t *bytes, const struct range *range)
{
    size_t whole = range->bits / CHAR_BIT;
    size_t rest = range->bits % CHAR_BIT;
    if (memcmp(bytes, range->start, whole) != 0)
        return false;
    return rest == 0 || (bytes[whole] ^ range->start[whole]) >> (CHAR_BIT - rest) == 0;
}

static enum address_class public_unless(const uint8_t *bytes, const struct range *ranges,
                                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_within(bytes, &ranges[i]))
            return ADDRESS_REFUSED;
    return ADDRESS_PUBLIC;
}

static enum address_class classify_ipv4(const uint8_t *bytes)
{
    return public_unless(bytes, special_ipv4, ARRAY_LEN(special_ipv4));
}

enum address_class address_classify(const struct address *address)
{
    const uint8_t *bytes = address->bytes;
    bool is_ipv4 = address_is_ipv4(address);
    if (is_within(bytes, &ipv6_loopback) || (is_ipv4 && bytes[IPV4_OFFSET] == IPV4_LOOPBACK))
        return ADDRESS_LOOPBACK;
    if (is_ipv4 || is_within(bytes, &nat64))
        return classify_ipv4(bytes + IPV4_OFFSET);
    if (is_within(bytes, &six_to_four))
        return classify_ipv4(bytes + SIX_TO_FOUR_OFFSET);
    if (!is_within(bytes, &global_unicast))
        return ADDRESS_REFUSED;
    return public_unless(bytes, special_ipv6, ARRAY_LEN(special_ipv6));
}

bool address_is_ipv4(const struct address *address)
{
    return is_within(address->bytes, &ipv4_mapped);
}

bool address_parse(struct address *address, const char *text)
{
    memcpy(address->bytes, ipv4_mapped.start, ADDRESS_SIZE);
    return inet_pton(AF_INET, text, address->bytes + IPV4_OFFSET) == 1 ||
           inet_pton(AF_INET6, text, address->bytes) == 1;
}

bool address_of_socket(struct address *address, const struct sockaddr *socket)
{
    if (socket->sa_family == AF_INET6) {
        memcpy(address->bytes, &((const struct sockaddr_in6 *)socket)->sin6_addr, ADDRESS_SIZE);
        return true;
    }
    if (socket->sa_family != AF_INET)
        return false;
    memcpy(address->bytes, ipv4_mapped.start, IPV4_OFFSET);
    memcpy(address->bytes + IPV4_OFFSET, &((const struct sockaddr_in *)socket)->sin_addr,
           IPV4_SIZE);
    return true;
}

struct address_text address_text(const struct address *address)
{
    struct address_text out = {""};
    if (address_is_ipv4(address))
        inet_ntop(AF_INET, address->bytes + IPV4_OFFSET, out.text, sizeof out.text);
    else
        inet_ntop(AF_INET6, address->bytes, out.text, sizeof out.text);
    return out;
}

struct address_list addresses_allowed(const struct address_list *found, bool allow_local)
{
    struct address_list families[2] = {0};
    for (size_t i = 0; i < found->count; i++) {
        const struct address *address = &found->items[i];
        enum address_class class = address_classify(address);
        if (class == ADDRESS_REFUSED || (class == ADDRESS_LOOPBACK && !allow_local))
            continue;
        struct address_list *family =
            &families[address_is_ipv4(address) != address_is_ipv4(&found->items[0])];
        family->items[family->count++] = *address;
    }

    struct address_list allowed = {0};
    for (size_t turn = 0; turn < ADDRESSES_MAX; turn++)
        for (size_t i = 0; i < ARRAY_LEN(families); i++)
            if (turn < families[i].count)
                allowed.items[allowed.count++] = families[i].items[turn];
    return allowed;
}
