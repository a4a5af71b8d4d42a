/* A request's link and QR code, as the request screen and the till both show them. */
#pragma once

#include "tui/view/view.h"
#include "wallet/shop/requests.h"

/* Starts as `{0}`. */
struct request_code {
    char *link;
    struct qr qr;    /* none if the link is too long for one */
    char *picture;   /* the file with the same code, or NULL */
    struct qr small; /* of the short link, or none */
    struct pay_code typed;
};

void request_code_clear(struct request_code *code);

/* Follows the request, whose link changes when part of it is paid. */
void request_code_update(struct request_code *code, const struct payment_request *request);

/* The code to type, and whom to pay with it. */
void request_code_describe_typed(struct view *view, const struct request_code *code);

/* The largest QR code that fits, and otherwise the picture's name and the link. */
void request_code_describe(struct view *view, const struct request_code *code);

/* Stores a new request. In the demo, a made-up member then pays it. */
MUST_USE bool request_issue(struct payment_request *request, const struct request_terms *terms,
                            struct error *error);
