/* The screens for requests, the till and refunds. */
#pragma once

#include "tui/view/view.h"
#include "wallet/history/posting.h"
#include "wallet/shop/requests.h"

/* Paying back a payment that was received. */
void refund_open(const struct posting *posting);

/* Asking for a payment. */
void request_form_open(void);

/* One request: its link and code, and what has become of it. */
void request_open(const struct payment_request *request);
enum style style_of_request(const struct payment_request *request);

/* A request as a row of a table, and all about it but its code. */
void request_describe_row(struct row *row, const struct payment_request *request);
void request_describe(struct view *view, const struct payment_request *request);

/* Choosing the open request that a payment was for. */
void match_open(int64_t seq);

/* Today's figures, with what is still open or unmatched. */
void takings_open(void);

/* The standing orders, with the first that is due selected. */
void standing_open(void);

/* Passing labels between two homes of one key. */
void labels_open(void);

/* The list of the requests that were made. */
void requests_open(void);

/* The shop's counter: type a price, show the code, and see it paid. It never needs a secret. */
void till_open(void);
