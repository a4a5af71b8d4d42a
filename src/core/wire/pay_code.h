/*
 * The code that a customer types beside a shop's name: 6 characters of a random number, from which
 * the ref follows, at least 3 of the amount, and 2 that check all of it, the shop and its circle.
 */
#pragma once

#include "core/ledger/link.h"

/* As printed, such as "7K2MQ4-0PG9X"; empty for none. */
struct pay_code {
    char text[24];
};

/* The ref that a code can carry. Of the number, the lowest 30 bits count. */
struct ref pay_code_ref(uint32_t random);

/* The code of a request's link. It has none unless pay_code_ref() made its ref. */
struct pay_code pay_code_of(const struct link *request);

/* Whether typed text is a code, even a mistyped one, rather than an amount. */
bool pay_code_is_meant(const char *typed);

/* Gives a link to a member the code's amount and ref. Case, spaces and dashes don't matter. */
MUST_USE bool pay_code_read(struct link *request, const char *typed, struct error *error);

/* What a small QR code holds: all of a request but its memo and the way to its circle. */
struct short_link {
    struct key receiver;
    struct hex_text scope;
    struct pay_code code;
    int64_t expires; /* or 0 */
};

/* NULL if the request has no code. */
MUST_USE char *short_link_text(const struct link *request);
bool short_link_is_meant(const char *text);
MUST_USE bool short_link_parse(struct short_link *link, const char *text, struct error *error);
