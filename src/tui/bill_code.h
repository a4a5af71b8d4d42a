/* A request's link and QR code, as the request screen and the till both show them. */
#pragma once

#include "tui/view.h"
#include "wallet/bill.h"

/* Starts as `{0}`. */
struct bill_code {
    char *link;
    char *picture; /* the file with the same code, or NULL */
    size_t size;   /* in modules across */
};

void bill_code_clear(struct bill_code *code);

/* Follows the request, whose link changes when part of it is paid. */
void bill_code_update(struct bill_code *code, const struct bill *bill);

/* The code where it fits, and otherwise the picture's name and the link. */
void bill_code_describe(struct view *view, const struct bill_code *code);

/* Stores a new request. In the demo, a made-up member then pays it. */
MUST_USE bool bill_issue(struct bill *bill, const struct bill_terms *terms, struct error *error);
