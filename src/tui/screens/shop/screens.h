/* The screens for requests, the till and refunds. */
#pragma once

#include "tui/view/row.h"
#include "wallet/history/posting.h"
#include "wallet/shop/requests.h"

/* Paying back a payment that was received. */
void refund_open(const struct posting *posting);

/* Asking for a payment. */
void request_form_open(void);

/* One request: its link and code, and what has become of it. */
void request_open(const struct payment_request *request);
enum style style_of_request(const struct payment_request *request);

/* The list of the requests that were made. */
void requests_open(void);

/* The shop's counter: type a price, show the code, and see it paid. It never needs a secret. */
void till_open(void);
