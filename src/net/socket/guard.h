/* The address guard: where a URL from a link or a ledger may lead. Pure. */
#pragma once

#include "base/lang.h"

enum {
    ADDRESS_SIZE = 16,
    ADDRESS_TEXT_SIZE = 46,
    ADDRESSES_MAX = 16
};

/* An IPv6 address, or an IPv4 address as ::ffff:a.b.c.d. */
struct address {
    uint8_t bytes[ADDRESS_SIZE];
};

struct address_list {
    struct address items[ADDRESSES_MAX];
    size_t count;
};

struct address_text {
    char text[ADDRESS_TEXT_SIZE];
};

struct sockaddr;

/* Takes the dotted or the colon form, and no name. */
MUST_USE bool address_parse(struct address *address, const char *text);
MUST_USE bool address_of_socket(struct address *address, const struct sockaddr *socket);
struct address_text address_text(const struct address *address);
bool address_is_ipv4(const struct address *address);

enum address_class {
    ADDRESS_REFUSED,
    ADDRESS_LOOPBACK,
    ADDRESS_PUBLIC
};

enum address_class address_classify(const struct address *address);

/* Those that may be dialled. The two families take turns, in case one of them has no route. */
struct address_list addresses_allowed(const struct address_list *found, bool allow_local);
