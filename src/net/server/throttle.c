#include "net/server/throttle.h"

#include "base/memory.h"
#include "base/text.h"

#include <sodium.h>

enum {
    IPV6_NETWORK_SIZE = 8,
    NS_PER_MS = 1000000,
    NS_PER_SECOND = 1000000000
};

struct client {
    size_t connections;
    int64_t paid_until_ns; /* each charge moves it on by its share of a second */
};

/* Clients that hash alike share their limits. The key is secret, so nobody can aim at that. */
struct throttle {
    struct server_limits limits;
    uint8_t key[crypto_shorthash_KEYBYTES];
    struct client unnamed;
    struct client clients[UINT16_MAX + 1];
};

struct throttle *throttle_new(const struct server_limits *limits)
{
    struct throttle *throttle = xcalloc(1, sizeof *throttle);
    throttle->limits = *limits;
    crypto_shorthash_keygen(throttle->key);
    return throttle;
}

void throttle_free(struct throttle *throttle)
{
    free(throttle);
}

struct client *throttle_client(struct throttle *throttle, const struct address *address)
{
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, address->bytes,
                     address_is_ipv4(address) ? ADDRESS_SIZE : IPV6_NETWORK_SIZE, throttle->key);
    uint16_t slot;
    memcpy(&slot, hash, sizeof slot);
    return &throttle->clients[slot];
}

struct client *throttle_forwarded_client(struct throttle *throttle, const char *header)
{
    const char *comma = strrchr(header, ',');
    AUTO_FREE char *last = text_trimmed(comma ? comma + 1 : header);
    struct address address;
    if (!address_parse(&address, last))
        address = (struct address){0};
    return throttle_client(throttle, &address);
}

struct client *throttle_unnamed_client(struct throttle *throttle)
{
    return &throttle->unnamed;
}

uint16_t throttle_client_number(const struct throttle *throttle, const struct client *client)
{
    return client == &throttle->unnamed ? 0 : (uint16_t)(client - throttle->clients);
}

bool throttle_enter(const struct throttle *throttle, struct client *client)
{
    size_t most = throttle->limits.client_connections_max;
    if (most > 0 && client != &throttle->unnamed && client->connections >= most)
        return false;
    client->connections++;
    return true;
}

void throttle_leave(struct client *client)
{
    client->connections--;
}

bool throttle_charge(const struct throttle *throttle, struct client *client, enum cost cost,
                     int64_t now_ms)
{
    const struct server_limits *limits = &throttle->limits;
    size_t share = client == &throttle->unnamed ? limits->unnamed_share : 1;
    int64_t per_second = (int64_t)(limits->client_requests_per_s * share) * COST_FULL;
    if (per_second == 0 || cost == COST_NONE)
        return true;
    int64_t unit_ns = NS_PER_SECOND / per_second;
    int64_t now_ns = now_ms * NS_PER_MS;
    int64_t paid_until_ns = max_int64(client->paid_until_ns, now_ns) + unit_ns * cost;
    int64_t burst = (int64_t)(max_size(limits->client_burst, 1) * share) * COST_FULL;
    if (paid_until_ns - now_ns > unit_ns * burst)
        return false;
    client->paid_until_ns = paid_until_ns;
    return true;
}
